"""A project's members, and invitations."""

from fastapi import APIRouter

from fewmask_server.context import AppContext
from fewmask_server.fields import Id
from fewmask_server.users import links, members
from fewmask_server.users.access import CurrentUser, Role, require_role
from fewmask_server.users.schemas import (
    Invitation,
    InvitationRequest,
    LinkPurpose,
    LinkToken,
    Member,
    NewLink,
    NewMember,
    RoleChange,
)
from fewmask_server.users.tables import LinkKind

router = APIRouter(tags=["members"])


@router.get("/projects/{project_id}/members")
def list_members(context: AppContext, user: CurrentUser, project_id: Id) -> list[Member]:
    with context.database.read() as session:
        require_role(session, user, project_id, Role.ANNOTATOR)
        return members.members_of(session, project_id)


@router.post("/projects/{project_id}/members", status_code=201)
def add_member(context: AppContext, user: CurrentUser, project_id: Id, member: NewMember) -> Member:
    """Add someone who already has an account."""
    with context.database.write() as session:
        require_role(session, user, project_id, Role.ADMIN)
        return members.add_by_name(session, project_id, member.username, member.role)


@router.patch("/projects/{project_id}/members/{user_id}")
def update_member(
    context: AppContext, user: CurrentUser, project_id: Id, user_id: Id, change: RoleChange
) -> Member:
    with context.database.write() as session:
        require_role(session, user, project_id, Role.ADMIN)
        return members.change_role(session, user, project_id, user_id, change.role)


@router.delete("/projects/{project_id}/members/{user_id}", status_code=204)
def remove_member(context: AppContext, user: CurrentUser, project_id: Id, user_id: Id) -> None:
    """Admins remove anybody; anybody may leave. The person's work stays."""
    with context.database.write() as session:
        require_role(session, user, project_id, Role.ANNOTATOR if user_id == user.id else Role.ADMIN)
        members.remove(session, user, project_id, user_id)


@router.get("/invitations")
def list_invitations(
    context: AppContext, user: CurrentUser, project_id: Id | None = None
) -> list[Invitation]:
    """A project's unused invitations; with no project, all of them, for a site admin."""
    with context.database.read() as session:
        return [
            Invitation.model_validate(link) for link in members.open_invitations(session, user, project_id)
        ]


@router.post("/invitations", status_code=201)
def create_invitation(context: AppContext, user: CurrentUser, request: InvitationRequest) -> NewLink:
    """A link for one person, good for seven days."""
    with context.database.write() as session:
        return members.invite(session, user, request)


@router.post("/invitations/accept")
def accept_invitation(context: AppContext, user: CurrentUser, form: LinkToken) -> LinkPurpose:
    """Use an invitation with the account that you already have. It never lowers your role."""
    with context.database.write() as session:
        purpose = links.describe_link(session, form.token)
        members.admit(session, links.use_link(session, form.token, LinkKind.JOIN), user.id)
        return purpose


@router.delete("/invitations/{invitation_id}", status_code=204)
def withdraw_invitation(context: AppContext, user: CurrentUser, invitation_id: Id) -> None:
    with context.database.write() as session:
        members.withdraw_invitation(session, user, invitation_id)
