"""Arranges the slices of one DICOM series into volumes. It needs no database."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fewmask_server.images.frames import MAX_FRAMES, SequenceOf
from fewmask_server.images.names import natural_key
from fewmask_server.images.slices import Plane, Slice

# Of a pixel's side. Headers may hold only two decimals.
_SAME_PLACE = 0.05
_SAME_STEP = 0.002
# In voxels: how far a slice may lie from its place on the grid.
_NEAR = 0.1

_NO_VOLUME = "so it has no millilitres and no NIfTI export."
_NO_POSITIONS = f"Its files give no positions, and are in the order of their instance numbers, {_NO_VOLUME}"
_NO_SPACING = f"Its files give no pixel spacing, {_NO_VOLUME}"
_UNEVEN = f"Its slices are unevenly spaced or shifted against each other, {_NO_VOLUME}"
_MIXED_THICKNESS = f"Its slices differ in thickness, {_NO_VOLUME}"
_ONE_PLACE = "Its pictures are all of one place, and are in the order of time."
_REPEATS = "Its series repeats positions (time points, echoes or copies): each set is a sequence of its own."
_MIXED = "Its series mixes orientations or picture sizes, which are kept apart."


class Member(NamedTuple):
    name: str
    place: Slice


class Arrangement(NamedTuple):
    name: str
    of: SequenceOf
    notice: str | None
    positions: dict[str, int]
    """By the names of its images. With only one, it is no sequence."""


def arrange(members: Sequence[Member]) -> list[Arrangement]:
    """Largest first. Between slices that nothing else tells apart, the earlier goes to the earlier volume."""
    found = []
    kinds = _of_one_plane(sorted(members, key=lambda member: member.place.moment))
    for alike in kinds:
        sets = list(_without_repeats(alike))
        remarks = [_MIXED] * (len(kinds) > 1) + [_REPEATS] * (len(sets) > 1)
        for its in sets:
            of, remark, positions = _laid_out(its)
            notice = " ".join(filter(None, [remark, *remarks])) or None
            found.append(Arrangement(_name(its), of, notice, positions))
    return sorted(found, key=lambda each: -len(each.positions))


def _name(members: Sequence[Member]) -> str:
    """From the names that people gave the files, and never from a header."""
    names = [member.name for member in members]
    return posixpath.commonpath(map(posixpath.dirname, names)) or min(names, key=natural_key).split("/")[0]


def _of_one_plane(members: Sequence[Member]) -> list[list[Member]]:
    """Equal in size, orientation and pixel spacing, but for the rounding in their headers."""
    groups: list[list[Member]] = []
    known: dict[Hashable, list[Member]] = {}
    for member in members:
        size, plane = member.place.size, member.place.plane
        exactly = size, plane and plane[1:]
        if exactly not in known:
            near = (group for group in groups if _are_parallel(group[0].place, member.place))
            known[exactly] = next(near, [])
            groups += [known[exactly]] * (not known[exactly])
        known[exactly].append(member)
    return groups


def _are_parallel(one: Slice, other: Slice) -> bool:
    if one.size != other.size or one.plane is None or other.plane is None:
        return False
    ours, theirs = (sum(each.plane[1:3], ()) for each in (one, other) if each.plane)
    return max(abs(a - b) for a, b in zip(ours, theirs, strict=True)) <= _SAME_STEP * max(map(abs, ours))


def _origins(members: Sequence[Member]) -> NDArray[np.float64]:
    return np.array([member.place.plane.origin for member in members if member.place.plane])


def _levels(members: Sequence[Member], plane: Plane) -> list[int]:
    """For each, how many places come before its own along the normal."""
    depths = _origins(members) @ plane.normal
    order = depths.argsort()
    levels = np.zeros(len(members), int)
    levels[order[1:]] = np.cumsum(np.diff(depths[order]) > _SAME_PLACE * np.linalg.norm(plane.across))
    return list(map(int, levels))


def _without_repeats(members: list[Member]) -> Iterator[list[Member]]:
    """Sets that have each place once, or that are all of one place."""
    plane = members[0].place.plane
    levels = _levels(members, plane) if plane else [0]
    if (most := int(np.bincount(levels).max())) == 1 or max(levels) == 0:
        yield members
        return
    signs: list[Callable[[Member], str]] = [
        *(_variant(number) for number in range(len(members[0].place.variant))),
        lambda member: posixpath.dirname(member.name),
    ]
    for sign in signs:
        # Some scanners number every slice as an acquisition or a time point of its own.
        if 1 < len(sets := _parted(members, [sign(member) for member in members])) <= most:
            for its in sets:
                yield from _without_repeats(its)
            return
    seen, turns = [0] * len(members), []
    for level in levels:
        turns.append(seen[level])
        seen[level] += 1
    yield from _parted(members, turns)


def _variant(number: int) -> Callable[[Member], str]:
    return lambda member: member.place.variant[number]


def _parted(members: Sequence[Member], keys: Sequence[Hashable]) -> list[list[Member]]:
    sets = defaultdict(list)
    for member, key in zip(members, keys, strict=True):
        sets[key].append(member)
    return list(sets.values())


def _laid_out(members: list[Member]) -> tuple[SequenceOf, str | None, dict[str, int]]:
    plane = members[0].place.plane
    if plane is None:
        members = sorted(members, key=lambda member: (member.place.moment[-1], natural_key(member.name)))
        return SequenceOf("volume"), _NO_POSITIONS, _in_order(members)
    levels = _levels(members, plane)
    if max(levels) == 0:
        return SequenceOf("stack"), _ONE_PLACE, _in_order(members)
    members = [members[index] for index in np.argsort(levels)]
    first = members[0].place
    if np.ptp([member.place.thickness for member in members]) > _NEAR * first.thickness:
        return SequenceOf("volume"), _MIXED_THICKNESS, _in_order(members)
    origins = _origins(members)
    gaps = np.diff(origins @ plane.normal)
    for step in filter(None, (gaps[gaps < 1.5 * gaps.min()].mean(), first.gap or first.thickness)):
        counts = np.rint(gaps / step)
        if counts.min() < 1 or counts.sum() >= MAX_FRAMES:
            continue
        positions = np.append(0, counts.cumsum()).astype(int)
        # From end to end, and not along the normal, so that a tilted gantry's shear is kept.
        onward = (origins[-1] - origins[0]) / positions[-1]
        affine = np.vstack([np.column_stack([plane.across, plane.down, onward, origins[0]]), (0, 0, 0, 1)])
        misfit = np.linalg.solve(affine[:3, :3], (origins - origins[0] - np.outer(positions, onward)).T)
        if np.abs(misfit).max() <= _NEAR:
            placed = {member.name: at for member, at in zip(members, positions.tolist(), strict=True)}
            if not first.has_spacing:
                return SequenceOf("volume"), _NO_SPACING, placed
            missing = positions[-1] + 1 - len(members)
            remark = f"Slices missing between its first and last: {missing:,}." if missing else None
            return SequenceOf("volume", tuple(map(tuple, affine.tolist()))), remark, placed
    return SequenceOf("volume"), _UNEVEN, _in_order(members)


def _in_order(members: Sequence[Member]) -> dict[str, int]:
    return {member.name: position for position, member in enumerate(members)}
