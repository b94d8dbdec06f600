import asyncio
from collections.abc import Callable, Coroutine
from dataclasses import replace
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from sqlalchemy.orm import Session
from starlette.background import BackgroundTask

from fewmask_ml.catalogue import Slot
from fewmask_ml.inference import Picture
from fewmask_ml.lookalikes import DEFAULT_THRESHOLD
from fewmask_ml.masks import encode_patch
from fewmask_ml.weights import SAM_REPOSITORY
from fewmask_server.context import AppContext, Context
from fewmask_server.errors import BadInput
from fewmask_server.fields import Id
from fewmask_server.learning.records import Find, record_finds
from fewmask_server.models.live import LOOK_ALIKE_MODEL, STOCK_MODEL, Model
from fewmask_server.models.service import STOCK_SLOTS
from fewmask_server.predictions.engine import Engine, completed
from fewmask_server.predictions.replies import Reply
from fewmask_server.predictions.request import (
    PredictForm,
    Question,
    RawPrompts,
    checked_view,
    parse_view,
    read_form,
)
from fewmask_server.predictions.schemas import Predictions, WeightsStatus
from fewmask_server.predictions.service import Offering, PredictionService
from fewmask_server.predictions.target import Target, find_target, stored_picture
from fewmask_server.users.access import CurrentUser

router = APIRouter(tags=["predictions"])

# As nginx logs it. Nobody is left to receive it.
_CALLER_LEFT = 499


async def _engine_of(request: Request) -> Engine:
    engine: Engine = request.app.state.engine
    return engine


AppEngine = Annotated[Engine, Depends(_engine_of)]


class _PredictRoute(APIRoute):
    """FastAPI inspects each field's type anew for every request, a quarter of a correction's overhead."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        async def handle(request: Request) -> Response:
            state = request.app.state
            async with read_form(request) as form:
                answering = predict(state.context, state.engine, request.scope["user"], form)
                return await _while_connected(request, answering)

        return handle


async def _while_connected(request: Request, answering: Coroutine[Any, Any, Response]) -> Response:
    """The body has been read, so the only message left to come is that the caller has gone."""
    answer, departure = asyncio.ensure_future(answering), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait((answer, departure), return_when=asyncio.FIRST_COMPLETED)
        return answer.result() if answer.done() else Response(status_code=_CALLER_LEFT)
    finally:
        answer.cancel()
        departure.cancel()


async def predict(
    context: AppContext,
    engine: AppEngine,
    user: CurrentUser,
    form: Annotated[PredictForm, Form(media_type="multipart/form-data")],
) -> Response:
    """Masks for boxes or points, or look-alikes of examples. With no prompt, every object that is found."""

    def look_up() -> tuple[RawPrompts, Target, Model | Offering | None, Question | None]:
        raw = RawPrompts.of(form)
        with context.database.read() as session:
            target = find_target(session, context.storage, user, form.query())
            chosen = (
                LOOK_ALIKE_MODEL if raw.like else _choose(session, engine.service, form, raw.slot, target)
            )
        return raw, target, chosen, raw.checked(target.picture) if target.picture else None

    raw, target, chosen, question = await run_in_threadpool(look_up)
    if target.picture:
        picture = engine.cached(target.picture)
    else:
        assert form.image is not None
        picture = await engine.decode(form.image.file, form.image.size or 0, target.window)
    prompts, unlike, view = question or await run_in_threadpool(raw.checked, picture)
    cropped, asked = view.cropped(picture), [view.inward(prompt) for prompt in prompts]
    reply = Reply(STOCK_MODEL.name, picture, target.class_names, form.format, view)
    if isinstance(chosen, Offering):
        return await _offer(context, engine, form, chosen, target, cropped, reply)
    if chosen is None:
        engine.offerer.forget(target.project_id or 0, picture)
        return completed(reply.write([]))
    if raw.like:
        threshold = DEFAULT_THRESHOLD if form.threshold is None else form.threshold
        examples = view.boxes(prompt.box for prompt in prompts if prompt.box)
        write = replace(reply, model_name=chosen.name, default_threshold=DEFAULT_THRESHOLD).write
        return await engine.look_alikes(
            cropped, examples, view.boxes(unlike), threshold, target.class_id, write
        )
    write = replace(reply, model_name=chosen.name, prompts=prompts).write
    return await engine.predict(chosen, cropped, asked, target.class_id, write)


async def _offer(
    context: Context,
    engine: Engine,
    form: PredictForm,
    offering: Offering,
    target: Target,
    picture: Picture,
    reply: Reply,
) -> Response:
    """`picture` is the reply's, or the part of it in view."""
    threshold = offering.threshold
    as_in_the_editor = form.sure and not (form.model or target.class_id or form.view)
    ready = engine.offerer.take_ready(offering, picture) if as_in_the_editor else None
    offering, likely = ready or (
        offering,
        await engine.likely_objects(offering, picture, target.class_id, unasked=form.sure),
    )
    steps = replace(reply, model_name=offering.finder.name).write(
        each for each in likely if each.score >= threshold
    )
    response = await run_in_threadpool(completed, steps)
    if as_in_the_editor and form.image_id:
        size = picture.height, picture.width
        finds = (Find(encode_patch(each.mask, *size), each.score, each.score >= threshold) for each in likely)
        response.background = BackgroundTask(
            record_finds, context.database, offering.project_id, form.image_id, finds
        )
    return response


def _choose(
    session: Session, service: PredictionService, form: PredictForm, slot: Slot, target: Target
) -> Model | Offering | None:
    """None where offers were asked for, and there are none."""
    project_id = target.project_id
    if form.sure:
        if slot != "automatic":
            raise BadInput("`sure` chooses among what is found with no prompt. Leave out one or the other.")
        return service.offering_now(session, project_id, target.class_id, form.model) if project_id else None
    model = service.choose(session, project_id, slot, target.class_id, form.model)
    if project_id and slot == "automatic" and model.method == "finder" and not form.model:
        # A finder's own outlines are rough, so the project's box model goes over them here too.
        return Offering(
            project_id, model, service.choose(session, project_id, "box", None, None), threshold=0
        )
    return model


router.add_api_route(
    "/predict",
    predict,
    methods=["POST"],
    response_model=Predictions,
    responses={200: {"content": {"image/png": {}}}},
    route_class_override=_PredictRoute,
)


@router.post("/api/images/{image_id}/prepare", status_code=204)
def prepare_image(
    context: AppContext,
    engine: AppEngine,
    user: CurrentUser,
    image_id: Id,
    view: Annotated[
        str | None, Query(description="JSON `[x0, y0, x1, y1]`, as /predict will get it.")
    ] = None,
) -> None:
    """Gets an image ready for its offers and its first prompt, in the background. Most urgent first."""
    with context.database.read() as session:
        project_id, picture = stored_picture(session, context.storage, user, image_id)
        models = [engine.service.choose(session, project_id, slot, None, None) for slot in STOCK_SLOTS]
    part = checked_view(parse_view(view), picture)
    for model in models:
        engine.prepare(model, picture, part)
    if view is None:
        engine.offerer.expect(project_id, picture)


@router.get("/api/weights")
def get_weights(engine: AppEngine) -> WeightsStatus:
    """Whether stock SAM can answer. The first call starts the download, if one is needed."""
    return engine.predictors.downloads[SAM_REPOSITORY].status("stock SAM")


@router.post("/api/weights")
def fetch_weights(engine: AppEngine) -> WeightsStatus:
    """Looks for missing weights again."""
    engine.predictors.downloads[SAM_REPOSITORY].fetch(again=True)
    return get_weights(engine)
