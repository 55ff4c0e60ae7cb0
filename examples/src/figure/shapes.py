"""Surfaces as grids of points. Seen from outside, rows run down and columns to the right.

A row that is given twice makes a hard edge.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from glb import Floats, Indices, Point, unit
from numpy.typing import ArrayLike

from figure.maths import cos, sin, spline

# Angles about Y, from the front through the left. Only the left half of the figure is modelled.
HALF = (0, 180)
ROUND = (-90, 270)


@dataclass
class Surface:
    points: Floats
    # How many rows at the top and at the bottom belong to a hem.
    hems: tuple[int, int] = (0, 0)

    def triangles(self) -> Indices:
        """Those that have an area."""
        rows, columns, _ = self.points.shape
        corners = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
        triangles = (corners + [0, columns, columns + 1, 0, columns + 1, 1]).reshape(-1, 3)
        a, b, c = self.points.reshape(-1, 3)[triangles.T]
        return np.asarray(triangles[np.linalg.norm(np.cross(b - a, c - a), axis=1) > 1e-10])

    def normals(self) -> Floats:
        """Smooth across a seam, round a pole and across the plane of the mirror."""
        flat, triangles = self.points.reshape(-1, 3), self.triangles()
        a, b, c = flat[triangles.T]
        sums = np.zeros_like(flat)
        np.add.at(sums, triangles, unit(np.cross(b - a, c - a))[:, None])
        normals = sums.reshape(self.points.shape)
        if np.allclose(self.points[:, 0], self.points[:, -1]):
            normals[:, 0] = normals[:, -1] = normals[:, 0] + normals[:, -1]
        for row in (0, -1):
            if np.allclose(self.points[row], self.points[row, 0]):
                normals[row] = normals[row].sum(0)
        # A keel, where the halves meet at an angle, stays sharp.
        normals = unit(normals)
        normals[(abs(self.points[..., 0]) < 1e-6) & (abs(normals[..., 0]) < 0.2), 0] = 0
        return unit(normals)

    def placed(self, at: Point | Floats, rotation: Floats | None = None) -> Self:
        turned = self.points if rotation is None else self.points @ rotation.T
        return replace(self, points=turned + at)

    def hemmed(self, top: float = 0, bottom: float = 0, height: float = 0.004) -> Self:
        """Adds raised bands of these widths, which turn under to show a thickness."""
        normals = self.normals()

        def hem(end: int, inner: int, width: float) -> list[Floats]:
            edge, out = self.points[end], normals[end].copy()
            on = unit(edge - self.points[inner]) * width
            out[abs(edge[:, 0]) < 1e-6, 0] = 0
            lip = edge + on + out * height * 0.7
            rows = [edge, edge + on * 0.25 + out * height, lip, lip, edge + on - out * height * 2]
            return rows if width else []

        above, below = hem(0, 1, top)[::-1], hem(-1, -2, bottom)
        points = np.array([*above, *self.points, *below])
        return replace(self, points=points, hems=(len(above), len(below)))


def smooth(rows: Sequence[Sequence[float]], steps: int) -> Floats:
    """Cuts each span of a table into `steps`, along a spline."""
    width = max(map(len, rows))
    table = np.array([[*row, *[0] * (width - len(row))] for row in rows])
    knots = np.cumsum([0, *np.linalg.norm(np.diff(table, axis=0), axis=1) ** 0.5])
    at = np.interp(np.arange((len(rows) - 1) * steps + 1) / steps, range(len(rows)), knots)
    return spline(knots, table, at)


def peak(angle: ArrayLike, centre: float = 0, width: float = 90) -> Floats:
    """A tent of height 1."""
    return np.asarray(
        np.maximum(0, 1 - abs((np.subtract(angle, centre) + 180) % 360 - 180) / width)
    )


def loft(
    rows: Sequence[Sequence[float]],
    arc: tuple[float, float],
    columns: int,
    steps: int = 1,
    square: float = 2,
    keel: float = 0,
    dip: Callable[[Floats], Floats] = peak,
) -> Surface:
    """Rings about Y. A row is a height, half a width, a front, a back, and perhaps a drop.

    `dip` shares the drop out by angle, `square` is the rings' exponent as superellipses, and
    `keel` draws the front out to a ridge.
    """
    table = smooth([(*row, 0)[:5] for row in rows], steps)
    y, wide, front, back, drop = table.T[..., None]
    angle = np.linspace(*arc, columns + 1)
    radius = (abs(sin(angle)) ** square + abs(cos(angle)) ** square) ** (-1 / square)
    depth = radius * cos(angle) + keel * peak(angle, 0, 45) ** 2
    z = (front + back) / 2 + (front - back) / 2 * depth
    return Surface(np.stack([wide * radius * sin(angle), y - drop * dip(angle), z], -1))


def lathe(
    profile: Sequence[tuple[float, float]], arc: tuple[float, float], columns: int
) -> Surface:
    """From heights and radii."""
    y, radius = np.array(profile).T[..., None]
    angle = np.linspace(*arc, columns + 1)
    return Surface(np.stack([radius * sin(angle), y + 0 * angle, radius * cos(angle)], -1))


def boss(radius: float, arc: tuple[float, float], columns: int) -> Surface:
    """A round stud that faces up: a dome within a rim."""
    dome = [(0.4, 0), (0.34, 0.36), (0.2, 0.62)]
    rim = [(0.2, 0.62), (0.3, 0.74), (0.26, 0.92), (-0.2, 1)]
    return lathe([(y * radius, out * radius) for y, out in dome + rim], arc, columns)


def feather(length: float, width: float, sweep: float) -> Surface:
    """A blade that stands on the origin, thin in X, with its tip bent back by `sweep`."""
    profile = [(1, 0), (0.82, 0.42), (0.6, 0.8), (0.32, 1), (0, 0.7)]
    rows = [
        (t * length, w * 0.005, w * width / 2 - sweep * t * t, -w * width / 2 - sweep * t * t)
        for t, w in profile
    ]
    return loft(rows, ROUND, 4)
