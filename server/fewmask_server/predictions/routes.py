from collections.abc import Callable, Coroutine
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Form, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute

from fewmask_ml.inference import Prompt
from fewmask_server.context import AppContext
from fewmask_server.fields import Id
from fewmask_server.models.service import STOCK_SLOTS
from fewmask_server.predictions import choice, replies
from fewmask_server.predictions.engine import AppEngine
from fewmask_server.predictions.request import PredictForm, RawPrompts, Target, find_target, read_form
from fewmask_server.predictions.schemas import Predictions, WeightsStatus
from fewmask_server.users.access import CurrentUser, Role, require_role

router = APIRouter(tags=["predictions"])


class _PredictRoute(APIRoute):
    """FastAPI inspects each field's type anew for every request, a quarter of a correction's overhead."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        async def handle(request: Request) -> Response:
            state = request.app.state
            async with read_form(request) as form:
                return await predict(state.context, state.engine, request.scope["user"], form)

        return handle


async def predict(
    context: AppContext,
    engine: AppEngine,
    user: CurrentUser,
    form: Annotated[PredictForm, Form(media_type="multipart/form-data")],
) -> Response:
    """Masks for boxes or points; with no prompt, every object that the automatic model finds."""

    def look_up() -> tuple[RawPrompts, Target, list[Prompt]]:
        raw = RawPrompts.of(form)
        target = find_target(context, engine.predictors, user, form, raw.slot)
        return raw, target, raw.checked(target.picture) if target.picture else []

    raw, target, prompts = await run_in_threadpool(look_up)
    if target.picture:
        picture = engine.cached(target.picture)
    else:
        assert form.image is not None
        picture = await engine.decode(form.image.file, form.image.size or 0)
        prompts = await run_in_threadpool(raw.checked, picture)
    reply = partial(replies.as_png if form.format == "png" else replies.as_json, target, picture)
    return await engine.predict(target.model, picture, prompts, target.class_id, reply)


router.add_api_route(
    "/predict",
    predict,
    methods=["POST"],
    response_model=Predictions,
    responses={200: {"content": {"image/png": {}}}},
    route_class_override=_PredictRoute,
)


@router.post("/api/images/{image_id}/prepare", status_code=204)
def prepare_image(context: AppContext, engine: AppEngine, user: CurrentUser, image_id: Id) -> None:
    """Gets an image ready for its first prompt, in the background. Ask for the most urgent image first."""
    with context.database.read() as session:
        project_id, picture = choice.stored_picture(session, context.storage, image_id)
        require_role(session, user, project_id, Role.ANNOTATOR)
        models = [choice.live_model(session, project_id, slot) for slot in STOCK_SLOTS]
    for model in models:
        engine.prepare(model, engine.cached(picture))


@router.get("/api/weights")
def get_weights(engine: AppEngine) -> WeightsStatus:
    """Whether stock SAM can answer. The first call starts the download, if one is needed."""
    return engine.weights.status()


@router.post("/api/weights")
def fetch_weights(engine: AppEngine) -> WeightsStatus:
    """Looks for missing weights again."""
    engine.weights.fetch(again=True)
    return engine.weights.status()
