"""Where each image of an export lies in its sequence, and what that sequence's files are called."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from sqlalchemy import select

from fewmask_server.context import Context
from fewmask_server.exchange.formats.interface import FramePlace
from fewmask_server.exchange.names import stem
from fewmask_server.exchange.stacks import stored_stacks
from fewmask_server.images.frames import RawImage
from fewmask_server.images.names import is_image_name
from fewmask_server.images.tables import Image, live_in
from fewmask_server.images.windowing import Pixels
from fewmask_server.sequences.service import frames_of


def frame_places(
    context: Context, project_id: int, read_raw: Callable[[Image], RawImage]
) -> dict[int, FramePlace]:
    """By the id of each frame. Names are chosen among all sequences, so labelling one renames no other."""

    def values(sequence_id: int) -> Iterator[tuple[int, Pixels]]:
        with context.database.read() as session:
            frames = session.scalars(
                select(Image).where(frames_of(sequence_id)).order_by(Image.position)
            ).all()
        return ((image.position or 0, read_raw(image).values) for image in frames)

    with context.database.read() as session:
        stacks = stored_stacks(session, context.storage, project_id)
        frames = select(Image.id, Image.sequence_id, Image.position, Image.frame).where(live_in(project_id))
        rows = session.execute(frames.order_by(Image.position.desc())).all()
    # The dots in the name of a series or a folder start no suffix.
    stems = {key: stem(its.name) if is_image_name(its.name) else its.name for key, its in stacks.items()}
    uses = Counter(map(str.casefold, stems.values()))
    stems = {key: its if uses[its.casefold()] == 1 else f"{its}~{key}" for key, its in stems.items()}
    stacks = {key: replace(its, read_values=partial(values, key)) for key, its in stacks.items()}
    places, following = {}, dict[int, int]()
    for image_id, key, position, frame in rows:
        if key is not None and key in stacks:
            number = (frame if stacks[key].kind == "video" else position) or 0
            places[image_id] = FramePlace(stacks[key], stems[key], position or 0, number, following.get(key))
            following[key] = number
    return places
