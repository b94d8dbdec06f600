"""The `propagate` job: walks away from a frame, and stores each next frame's masks as it goes."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest
from typing import Any

from fewmask_ml.errors import FewmaskError
from fewmask_ml.following import Keyframe, Loss, Propagator, Redraw, Trail
from fewmask_ml.masks import decode_patch
from fewmask_server.annotations import store
from fewmask_server.annotations.schemas import AnnotatedObject
from fewmask_server.following import placing
from fewmask_server.following.frames import Frame, Frames
from fewmask_server.following.placing import Carried, persons_mask
from fewmask_server.following.schemas import Direction, Propagation, PropagationParams, Stop, StopReason
from fewmask_server.images.tables import Image
from fewmask_server.jobs.running import RunningJob

MODEL_NAME = "sam-video"
_LABELLED_FRAMES_SEARCHED = 32
# A blurred frame, or a passing instrument, is not the end of an object.
_MOST_MISSED = 3
# In frames. Further off, a lone object of the same class may well be another one.
_NEAR = 50


@dataclass
class _Followed:
    source_id: str
    track: str
    class_id: int
    is_lone: bool
    """Its first frame has no other object of its class."""
    trail: Trail
    last_seen: Frame
    missed: list[tuple[Loss, Frame]] = field(default_factory=list)
    """The frames since then."""


class Carrying:
    def __init__(
        self, job: RunningJob, propagator: Callable[[], Propagator], redraw: Callable[[int], Redraw | None]
    ) -> None:
        """`propagator` is asked again for each frame. `redraw` takes a class id."""
        self._job, self._propagator, self._redraw = job, propagator, redraw
        self._params = params = PropagationParams.model_validate(job.params)
        self._frames = Frames(job.context, job.project_id, params.sequence_id)
        self._result = Propagation(first=params.position, last=params.position)

    def run(self) -> dict[str, Any]:
        source, direction = self._frames.of_image(self._params.image_id), self._params.direction
        if source is None:
            raise FewmaskError("The frame to carry on from was deleted. Start from another one.")
        directions: list[Direction] = ["forward", "backward"] if direction == "both" else [direction]
        total = sum(self._frames.count_after(source.position, each) for each in directions)
        started, done = time.monotonic(), 0
        # In turns, since the person is looking at the frames near the first one.
        for steps in zip_longest(*(self._walk(source, each) for each in directions)):
            done += sum(step is not None for step in steps)
            left = max(total - done, 0) * (time.monotonic() - started) / done
            self._job.report(done / max(total, done), f"Followed through {done:,} of {total:,} frames", left)
        return self._result.model_dump()

    def _walk(self, source: Frame, direction: Direction) -> Iterator[Frame]:
        followed, last = self._followed_from(source), source
        for frame in self._frames.after(source.position, direction):
            unmarked = [each for each in followed if not _restart(each, frame, _marked(frame, each.track))]
            self._find_goals([each for each in unmarked if not each.trail.memory], last, direction)
            self._store(frame, self._advance(frame, unmarked))
            for each in followed:
                if len(each.missed) == _MOST_MISSED:
                    self._stop(each, direction)
            followed, last = [each for each in followed if len(each.missed) < _MOST_MISSED], frame
            yield frame
            if not followed:
                return
        for each in followed:
            self._stop(each, direction)

    def _followed_from(self, source: Frame) -> list[_Followed]:
        classes, followed = Counter(item.class_id for item in source.objects), []
        for item in source.objects:
            track = self._params.tracks.get(item.id)
            if track and item.mask and (mask := decode_patch(item.mask)).pixels.size:
                trail = Trail(Keyframe(source.picture, mask), redraw=self._redraw(item.class_id))
                is_lone = classes[item.class_id] == 1
                followed.append(_Followed(item.id, track, item.class_id, is_lone, trail, source))
        if not followed:
            raise FewmaskError("The objects to carry on were deleted. Outline one, and try again.")
        return followed

    def _find_goals(self, starting: Sequence[_Followed], start: Frame, direction: Direction) -> None:
        """The next frame on which a person has outlined each, so that those between have both to go by."""
        if not starting:
            return
        labelled = self._frames.after(start.position, direction, Image.mask_count > 0)
        for frame in islice(labelled, _LABELLED_FRAMES_SEARCHED):
            distance = abs(frame.position - start.position)
            for each in starting:
                item = _marked(frame, each.track) or (_lone(frame, each) if distance <= _NEAR else None)
                if item and (mask := persons_mask(item)):
                    each.trail.goal, each.trail.frames_to_goal = Keyframe(frame.picture, mask), distance
            if not (starting := [each for each in starting if not each.trail.goal]):
                return

    def _advance(self, frame: Frame, followed: Sequence[_Followed]) -> list[Carried]:
        masks: list[Carried] = []
        trails = [each.trail for each in followed]
        answers = self._propagator().advance(frame.picture, trails) if trails else []
        for each, answer in zip(followed, answers, strict=True):
            if isinstance(answer, str):
                each.missed.append((answer, frame))
                continue
            each.last_seen, each.missed = frame, []
            masks.append(Carried(each.track, each.class_id, answer.mask, answer.score, MODEL_NAME))
            _restart(each, frame, placing.persons_own(frame.objects, masks[-1]))
        return masks

    def _store(self, frame: Frame, masks: Sequence[Carried], lost: Iterable[str] = ()) -> None:
        result = self._result
        with self._job.write() as session:
            for locked in store.lock_annotations(session, self._job.project_id, [frame.image_id]).values():
                taken = placing.place(locked, masks, lost)
                result.frames, result.masks = result.frames + bool(taken), result.masks + taken
                if locked.document != locked.stored:
                    store.write(session, [locked], None)
            result.first, result.last = min(result.first, frame.position), max(result.last, frame.position)
            self._job.keep(session, result.model_dump())

    def _stop(self, each: _Followed, direction: Direction) -> None:
        reason: StopReason
        reason, frame = each.missed[0] if each.missed else ("end", each.last_seen)
        self._result.stops.append(
            Stop(
                object=each.source_id,
                track=each.track,
                direction=direction,
                reason=reason,
                position=frame.position,
                image_id=frame.image_id,
            )
        )
        self._clear_outdated(each.track, each.last_seen.position, direction)

    def _clear_outdated(self, track: str, last_seen: int, direction: Direction) -> None:
        """An earlier run may have gone on beyond here, on the wrong thing.

        Suggestions that lead up to a person's mask stay, since they may have been carried from there.
        """
        reach = last_seen
        for frame in self._frames.after(last_seen, direction):
            if _marked(frame, track):
                return
            if all(item.track != track for item in frame.objects):
                break
            reach = frame.position
        within = Image.position.between(min(last_seen, reach), max(last_seen, reach))
        for frame in self._frames.after(last_seen, direction, within):
            self._store(frame, [], [track])


def _marked(frame: Frame, track: str) -> AnnotatedObject | None:
    return next((item for item in frame.objects if item.track == track and item.is_persons), None)


def _lone(frame: Frame, followed: _Followed) -> AnnotatedObject | None:
    """Outlined without a track, but neither frame has another of its class."""
    alike = [item for item in frame.objects if item.class_id == followed.class_id and item.is_persons]
    return alike[0] if followed.is_lone and len(alike) == 1 and not alike[0].track else None


def _restart(followed: _Followed, frame: Frame, item: AnnotatedObject | None) -> bool:
    """From a person's mask, if the object has one."""
    mask = persons_mask(item) if item else None
    if mask:
        followed.trail = Trail(Keyframe(frame.picture, mask), redraw=followed.trail.redraw)
        followed.last_seen, followed.missed = frame, []
    return mask is not None
