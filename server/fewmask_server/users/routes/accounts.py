"""Accounts, for site admins, and each person's own API tokens."""

from fastapi import APIRouter
from sqlalchemy import select

from fewmask_server.context import AppContext
from fewmask_server.fields import Id
from fewmask_server.users import accounts, credentials, links
from fewmask_server.users.access import CurrentUser, SiteAdmin
from fewmask_server.users.schemas import Account, AccountChange, NewLink, NewToken, Token, TokenRequest
from fewmask_server.users.tables import User

router = APIRouter(tags=["accounts"])


@router.get("/users")
def list_users(context: AppContext, _: SiteAdmin) -> list[Account]:
    with context.database.read() as session:
        users = session.scalars(select(User).order_by(User.folded_name))
        return [Account.model_validate(user) for user in users]


@router.patch("/users/{user_id}")
def update_user(context: AppContext, _: SiteAdmin, user_id: Id, change: AccountChange) -> Account:
    """Disabling an account ends its sessions, tokens and links for good. Its work stays."""
    with context.database.write() as session:
        return Account.model_validate(accounts.change_account(session, user_id, change))


@router.post("/users/{user_id}/reset-link", status_code=201)
def create_reset_link(context: AppContext, _: SiteAdmin, user_id: Id) -> NewLink:
    """A link, good for one day, with which this person chooses a new password."""
    with context.database.write() as session:
        return links.issue_reset_link(session, accounts.get_user(session, user_id))


@router.get("/tokens")
def list_tokens(context: AppContext, user: CurrentUser) -> list[Token]:
    with context.database.read() as session:
        return [Token.model_validate(token) for token in credentials.tokens_of(session, user.id)]


@router.post("/tokens", status_code=201)
def create_token(context: AppContext, user: CurrentUser, request: TokenRequest) -> NewToken:
    """A token that can do whatever you can."""
    with context.database.write() as session:
        issued = credentials.issue_token(session, user.id, request.name, request.days)
        return NewToken(**dict(Token.model_validate(issued.credential)), token=issued.secret)


@router.delete("/tokens/{token_id}", status_code=204)
def revoke_token(context: AppContext, user: CurrentUser, token_id: Id) -> None:
    with context.database.write() as session:
        credentials.revoke_token(session, user.id, token_id)
