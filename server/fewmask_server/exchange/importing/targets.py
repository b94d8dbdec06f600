"""The sequences that an import's label volumes and stacks may be for: the project's, and its own."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from sqlalchemy import select

from fewmask_server.exchange.importing.images import Arrival, Sent
from fewmask_server.exchange.importing.sequences import arriving_sequences
from fewmask_server.exchange.importing.sources import SourceFile
from fewmask_server.exchange.importing.stack_pairing import Target
from fewmask_server.exchange.names import suffix
from fewmask_server.exchange.stacks import Stack, series_turn, stored_stacks
from fewmask_server.images.names import VOLUME_SUFFIXES
from fewmask_server.images.tables import Image, live_in
from fewmask_server.images.volumes.reading import open_volume
from fewmask_server.images.volumes.volume import Volume
from fewmask_server.jobs.running import RunningJob


def find_targets(
    job: RunningJob, sent: Sequence[Sent], arrivals: Sequence[Arrival]
) -> list[tuple[str, Target]]:
    """With each name that they answer to. A volume that was refused has no frames, so that its labels do not
    go to a namesake."""
    targets = {target.stack.name: target for target in (*_stored(job), *_arriving(arrivals))}
    opened = {arrival.file for arrival in arrivals}
    for item in sent:
        if item.file not in opened and suffix(item.name) in VOLUME_SUFFIXES:
            targets[item.name] = Target(Stack(item.name, "volume", (0, 0, 0)), {}, "")
    renamed = [item for item in sent if item.sent_as != item.name and item.name in targets]
    return [*targets.items(), *((item.sent_as, targets[item.name]) for item in renamed)]


def _stored(job: RunningJob) -> Iterator[Target]:
    frames: dict[int | None, dict[int, str]] = defaultdict(dict)
    query = select(Image.sequence_id, Image.position, Image.name).where(Image.sequence_id.is_not(None))
    with job.context.database.read() as session:
        stacks = stored_stacks(session, job.context.storage, job.project_id)
        for sequence_id, position, name in session.execute(query.where(live_in(job.project_id))):
            frames[sequence_id][position or 0] = name
    return (Target(stack, frames[sequence_id]) for sequence_id, stack in stacks.items())


def _arriving(arrivals: Sequence[Arrival]) -> Iterator[Target]:
    by_name, uses = {arrival.image.name: arrival for arrival in arrivals}, Counter[str]()
    for name, of, _, positions in arriving_sequences(arrivals):
        own = {position: by_name[image] for image, position in positions.items()}
        first = own[min(own)]
        place = first.membership.place if first.membership else None
        turn = series_turn(place, {position: each.frame for position, each in own.items()})
        source = partial(_header, first.file) if of.kind == "volume" and not place else None
        uses[name] += 1
        shape = first.image.width, first.image.height, max(own) + 1
        stack = Stack(name + f" ({uses[name]})" * (uses[name] > 1), of.kind, shape, of.affine, source, turn)
        yield Target(stack, {position: each.image.name for position, each in own.items()}, first.file.source)


def _header(file: SourceFile) -> Volume:
    with file.open() as stream:
        return open_volume(stream)
