"""Where a volume's voxels lie, and how the axes of one volume become those of another.

An index is (i, j, k), with i the fastest in a file. Of a sequence, it is (view column, view row, position).
An array has them the other way round, [k, j, i], so that each of its planes is a picture.
"""

from dataclasses import dataclass
from itertools import permutations, product
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fewmask_server.errors import BadInput
from fewmask_server.images.windowing import Pixels

Affine = NDArray[np.float64]
"""4 x 4, from an index to RAS+ millimetres. Whole numbers are the centres of voxels."""

# For slices across the patient's left-right, back-front and feet-head axes: the axes along which columns and
# rows run. Columns run to the patient's left or back, and rows to the back or the feet, as in DICOM.
_SHOWN_AXES = {0: (1, 2), 1: (0, 2), 2: (0, 1)}
_THICK = 1.1
# In voxels. Headers hold single-precision numbers, and DICOM's may have only two or three decimals.
_NEAR = 0.2


class Turn(NamedTuple):
    """For each new axis, the old one that it is, and whether it runs the other way."""

    axes: tuple[int, ...] = (0, 1, 2)
    flipped: tuple[bool, ...] = (False, False, False)

    def undone(self) -> "Turn":
        axes = tuple(self.axes.index(axis) for axis in range(3))
        return Turn(axes, tuple(self.flipped[axis] for axis in axes))

    def of_block(self, block: Pixels) -> Pixels:
        """A view of [k, j, i], or of that with channels."""
        turned = block.transpose(*(2 - axis for axis in self.axes[::-1]), *range(3, block.ndim))
        return np.flip(turned, tuple(2 - axis for axis in range(3) if self.flipped[axis]))


class Placement(NamedTuple):
    turn: Turn
    start: tuple[int, ...]
    """Once it is turned, the index that its first voxel has in the other grid."""


@dataclass(frozen=True, eq=False)
class Grid:
    shape: tuple[int, ...]
    """Along i, j and k."""
    affine: Affine

    @classmethod
    def of(cls, shape: tuple[int, ...], steps: ArrayLike, origin: ArrayLike = (0, 0, 0)) -> Self:
        """`steps` has a row for each axis. One that a single slice lacks is taken to be 1 mm long."""
        affine = np.eye(4)
        affine[:3] = np.column_stack([np.transpose(steps), origin])
        for axis in range(3) if np.isfinite(affine).all() else ():
            normal = np.cross(affine[:3, (axis + 1) % 3], affine[:3, (axis + 2) % 3])
            if shape[axis] == 1 and not affine[:3, axis].any() and normal.any():
                affine[:3, axis] = normal / np.linalg.norm(normal)
        grid = cls(shape, affine)
        if not (np.isfinite(affine).all() and grid.voxel_volume > 1e-6 * grid.spacing.prod() > 0):
            raise BadInput("The volume's header gives its voxels no size or direction: correct the header.")
        return grid

    @classmethod
    def as_stored(cls, shape: tuple[int, ...], spacing: ArrayLike = (1, 1, 1)) -> Self:
        """For a file that does not say where it lies. As ITK has it, which shows it unturned."""
        return cls.of(shape, np.diag(np.multiply(spacing, (-1, -1, 1))))

    @property
    def spacing(self) -> NDArray[np.float64]:
        return np.asarray(np.linalg.norm(self.affine[:3, :3], axis=0))

    @property
    def voxel_volume(self) -> float:
        """In cubic millimetres. Less than the product of the spacings where a gantry was tilted."""
        return abs(float(np.linalg.det(self.affine[:3, :3])))

    def turned(self, turn: Turn) -> "Grid":
        """The same voxels in the same places, under other indexes."""
        to_old = np.diag([0.0, 0, 0, 1])
        for new, (old, is_flipped) in enumerate(zip(*turn, strict=True)):
            to_old[old, [new, 3]] = (-1, self.shape[old] - 1) if is_flipped else (1, 0)
        return Grid(tuple(self.shape[axis] for axis in turn.axes), self.affine @ to_old)

    def upright(self, stated_slice_axis: int | None = None) -> Turn:
        """To slices as radiologists read them. They keep the order that they have in the file."""
        directions = self.affine[:3, :3] / self.spacing
        across = max(range(3), key=lambda axis: self._signs_of_slices(axis, stated_slice_axis))
        inside = [axis for axis in range(3) if axis != across]
        shown = _SHOWN_AXES[int(np.abs(np.cross(*directions.T[inside])).argmax())]
        column, row = max(permutations(inside), key=lambda pair: np.abs(directions[shown, pair]).sum())
        flipped = (directions[shown, (column, row)] > 0).tolist()
        return Turn((column, row, across), (*flipped, False))

    def placed_in(self, other: "Grid") -> Placement:
        """Raises BadInput, with the cause, unless each of its voxels is one of the other's grid, or would be
        if that went on."""
        cosines = (other.affine[:3, :3] / other.spacing).T @ (self.affine[:3, :3] / self.spacing)
        axes = max(permutations(range(3)), key=lambda order: np.abs(cosines[range(3), order]).sum())
        turn = Turn(axes, tuple((cosines[range(3), axes] < 0).tolist()))
        ours = self.turned(turn)
        mapping = np.linalg.solve(other.affine, ours.affine)[:3]
        corners = np.array(list(product(*((0, size - 1) for size in ours.shape))))
        starts = corners @ (mapping[:, :3] - np.eye(3)).T + mapping[:, 3]
        if np.abs(starts - (start := np.rint(starts.mean(0)))).max() <= _NEAR:
            return Placement(turn, tuple(start.astype(int).tolist()))
        if (np.abs(ours.spacing / other.spacing - 1) * corners[-1]).max() > _NEAR:
            raise BadInput(f"its voxels are {_listed(ours.spacing)} mm, not {_listed(other.spacing)}")
        if np.ptp(starts, axis=0).max() > _NEAR:
            angle = np.degrees(np.arccos(np.abs(cosines[range(3), axes]).min().clip(max=1)))
            raise BadInput(f"its axes are tilted by {angle:.2g} degrees")
        raise BadInput(ours.shift_from(other))

    def shift_from(self, other: "Grid") -> str:
        return f"its origin is {np.linalg.norm(self.affine[:3, 3] - other.affine[:3, 3]):.4g} mm away"

    def _signs_of_slices(self, axis: int, stated: int | None) -> tuple[float, ...]:
        """Most telling first. With no sign of how it was acquired, a volume is read in axial slices."""
        own, first, second = np.roll(self.spacing, -axis)
        _, width, height = np.roll(self.shape, -axis)
        is_square = width == height and np.isclose(first, second, 1e-3) and not np.isclose(own, first, 1e-3)
        is_thick = own > _THICK * max(first, second)
        return self.shape[axis] == 1, is_thick, axis == stated, is_square, abs(self.affine[2, axis]) / own


def _listed(spacing: NDArray[np.float64]) -> str:
    return " x ".join(f"{side:.4g}" for side in spacing)
