"""The least standing that each route needs, and a request that it accepts. A new route needs a line here."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass

from tests.support.api import ok
from tests.support.browsers import PASSWORD
from tests.support.furnished import OBJECTS
from tests.support.pictures import blob, encoded

STANDINGS = NOBODY, ANY_ACCOUNT, ANNOTATOR, REVIEWER, ADMIN, SITE_ADMIN = (
    "nobody",
    "outsider",
    "annotator",
    "reviewer",
    "admin",
    "site admin",
)

PICTURE = ("new.png", encoded(blob(7)[0]))


@dataclass(frozen=True)
class Rule:
    least: str
    request: Callable = lambda project, caller: {}
    """Gives httpx's arguments, and under `path` any path values other than the usual ones."""
    status: int | None = None
    """What an allowed caller gets, where success is tested elsewhere because it needs a secret or a model."""
    hidden: bool = False
    """Members who may not use it get 404, as outsiders do."""


def body(**fields):
    return lambda project, caller: {"json": fields}


def sending(**arguments):
    return lambda project, caller: arguments


def _trashed(project, caller):
    ok(project.admin.delete(project.path))
    return {}


def _promoted(project, caller):
    ok(project.admin.post(f"{project.path}/models/{project.model}/promote"))
    return {}


def _trainable(project, caller):
    assert project.image_id
    return {"json": {"method": "prompt"}}


def _own_token(project, caller):
    owner = caller or project.admin
    return {"path": {"token_id": ok(owner.post("/api/tokens", json={"name": "spare"}))["id"]}}


def _bulk(action):
    return lambda project, caller: {"json": {"action": action, "image_ids": [project.image_id]}}


def _waiting_export(project, caller):
    job = ok(project.admin.post(f"{project.path}/exports", json={"format": "csv"}))
    return {"path": {"job_id": job["id"]}}


def _predict(**fields):
    return lambda project, caller: {
        "data": {name: getattr(project, attribute) for name, attribute in fields.items()},
        "files": {} if "image_id" in fields else {"image": PICTURE},
    }


def _plain(least, names):
    return {name: Rule(least) for name in names.split()}


# A key is an operationId. What follows a space tells apart the uses of a route that need different roles.
RULES = {
    **_plain(NOBODY, "health auth_status"),
    "describe_link": Rule(NOBODY, body(token="wrong"), 404),
    "set_up": Rule(NOBODY, body(token="wrong", username="a", password=PASSWORD), 404),
    "join": Rule(NOBODY, body(token="wrong", username="a", password=PASSWORD), 404),
    "reset_password": Rule(NOBODY, body(token="wrong", password=PASSWORD), 404),
    "sign_in": Rule(NOBODY, body(), 422),
    **_plain(
        ANY_ACCOUNT,
        """get_me sign_out list_tokens list_projects list_trashed_projects list_workers get_weights
        get_trash_policy
        fetch_weights get_readiness get_metrics""",
    ),
    "change_password": Rule(ANY_ACCOUNT, body(), 422),
    "create_token": Rule(ANY_ACCOUNT, body(name="laptop")),
    "revoke_token": Rule(ANY_ACCOUNT, _own_token),
    "accept_invitation": Rule(ANY_ACCOUNT, body(token="wrong"), 404),
    "create_project": Rule(ANY_ACCOUNT, lambda project, caller: {"json": {"name": secrets.token_hex(6)}}),
    "predict with no project": Rule(ANY_ACCOUNT, _predict(), 409),
    **_plain(
        ANNOTATOR,
        """get_project list_classes list_class_usage list_members get_dashboard
        list_class_sizes list_contributors
        list_images count_images get_image get_view get_thumbnail get_original get_overlay list_neighbours
        get_annotation list_history get_revision next_image clear_skips lease_image release_image
        prepare_image list_jobs get_job list_methods get_retraining get_model_report list_models
        finish_sequence list_cards count_cards
        get_sequence list_worst_images get_learning get_learning_effort
        get_values get_pixel_size get_project_window get_sequence_window""",
    ),
    "save_annotation": Rule(ANNOTATOR, body(revision=1, objects=OBJECTS)),
    "propagate": Rule(ANNOTATOR, body(direction="both"), 409),
    "accept_frames": Rule(ANNOTATOR, body(first=0, last=2)),
    "reopen_sequence": Rule(ANNOTATOR, body(image_ids=None)),
    "dismiss_frames": Rule(ANNOTATOR, body(first=0, last=2)),
    "restore_revision": Rule(ANNOTATOR, body(revision=1)),
    "predict on a stored image": Rule(ANNOTATOR, _predict(image_id="image_id"), 409),
    "predict with a project's models": Rule(ANNOTATOR, _predict(project="name"), 409),
    **_plain(
        REVIEWER, "list_image_versions list_card_versions create_import download_model download_model_onnx"
    ),
    "review_image": Rule(REVIEWER, body(revision=1, decision="accept")),
    "withdraw_review": Rule(REVIEWER, status=409),
    "next_image to review": Rule(REVIEWER, body(mode="review")),
    "next_image for a second look": Rule(REVIEWER, body(mode="second_look")),
    "act_on_images to accept": Rule(REVIEWER, _bulk("accept")),
    "act_on_images to assign": Rule(REVIEWER, _bulk("assign")),
    "set_sequence_window": Rule(REVIEWER, body(window=None)),
    "create_class": Rule(REVIEWER, body(name="bubble")),
    "update_class": Rule(REVIEWER, body(name="lesion")),
    "upload_image": Rule(REVIEWER, sending(files={"file": PICTURE})),
    "add_import_files": Rule(REVIEWER, sending(files={"files": PICTURE})),
    "discard_import": Rule(REVIEWER),
    "plan_import": Rule(REVIEWER, body()),
    "get_import_plan": Rule(REVIEWER, status=404),
    "undo_import": Rule(REVIEWER, lambda project, _: {"path": {"import_id": project.finished_import}}),
    "start_import": Rule(REVIEWER, body()),
    "get_import_report": Rule(REVIEWER, lambda project, _: {"path": {"import_id": project.finished_import}}),
    "create_export": Rule(REVIEWER, body(format="masks")),
    "download_export": Rule(REVIEWER, lambda project, _: {"path": {"job_id": project.finished_export}}),
    "get_job of an export": Rule(REVIEWER, _waiting_export),
    "cancel_job of an export": Rule(REVIEWER, _waiting_export),
    **_plain(
        ADMIN,
        """delete_project delete_class delete_image get_trash remove_member
        start_prelabel cancel_job promote_model delete_model""",
    ),
    "set_project_window": Rule(ADMIN, body(window=None)),
    "update_project": Rule(ADMIN, body(description="changed")),
    "merge_class": Rule(ADMIN, body(into=2)),
    "act_on_images to delete": Rule(ADMIN, _bulk("delete")),
    "restore_from_trash": Rule(ADMIN, body(everything=True)),
    "erase_from_trash": Rule(ADMIN, body(everything=True)),
    "restore_project": Rule(ADMIN, _trashed),
    "erase_project": Rule(ADMIN, _trashed),
    "start_training": Rule(ADMIN, _trainable),
    "set_retraining": Rule(ADMIN, body(enabled=False)),
    "switch_learning": Rule(ADMIN, body(enabled=False)),
    "upload_model": Rule(ADMIN, sending(files={"file": PICTURE}), 422),
    "roll_back_models": Rule(ADMIN, _promoted),
    "prune_models": Rule(ADMIN, body(keep=1)),
    "add_member": Rule(
        ADMIN, lambda project, _: {"json": {"username": project.api.person().username, "role": "reviewer"}}
    ),
    "update_member": Rule(ADMIN, body(role="admin")),
    "list_invitations": Rule(ADMIN, lambda project, _: {"params": {"project_id": project.id}}),
    "create_invitation": Rule(ADMIN, lambda project, _: {"json": {"project_id": project.id}}),
    "withdraw_invitation": Rule(ADMIN, hidden=True),
    **_plain(SITE_ADMIN, "list_users create_reset_link"),
    "update_user": Rule(SITE_ADMIN, body(is_admin=True)),
    "list_invitations of every project": Rule(SITE_ADMIN),
    "create_invitation to no project": Rule(SITE_ADMIN, body()),
}

USUAL_PATH_VALUES = {
    "project_id": lambda project: project.id,
    "image_id": lambda project: project.image_id,
    "sequence_id": lambda project: project.sequence_id,
    "class_id": lambda project: 1,
    "revision": lambda project: 1,
    "import_id": lambda project: project.open_import,
    "job_id": lambda project: project.waiting_training,
    "name": lambda project: project.model,
    "user_id": lambda project: project.colleague.id,
    "invitation_id": lambda project: project.invitation["id"],
}
