"""Gives each part a rectangle of the textures and paints it, with occlusion and worn edges."""

from dataclasses import dataclass

import numpy as np
from glb import Floats, Indices, unit

from figure.armour import Part
from figure.canvas import BRONZE, GOLD, IVORY, VERDIGRIS, Canvas
from figure.maths import MIRROR, ease
from figure.shapes import Surface

SIZE = 1024
# In texels, on every side of a part.
GUTTER = 4
# Samples along a texel's side.
FINE = 3


def distances(points: Floats, axis: int) -> Floats:
    """Along a grid's columns (0) or rows (1), from the first point."""
    steps = np.diff(points, axis=axis, prepend=points.take([0], axis))
    return np.asarray(np.linalg.norm(steps, axis=-1).cumsum(axis))


@dataclass
class Chart:
    """Where a grid's rows and columns lie, in texels from the corner of its rectangle."""

    rows: Floats
    columns: Floats
    corner: tuple[int, int] = (0, 0)

    @property
    def size(self) -> tuple[int, int]:
        return round(self.rows[-1]) + GUTTER, round(self.columns[-1]) + GUTTER

    def coordinates(self) -> Floats:
        across, down = np.meshgrid(self.columns + self.corner[1], self.rows + self.corner[0])
        return np.stack([across, down], -1) / SIZE

    def spread(self, values: Floats, fine: float) -> Floats:
        """A grid's values at `fine` samples a texel, as its triangles blend them."""
        (i, s), (j, t) = (
            between(lines, (np.arange(round(size * fine)) + 0.5) / fine)
            for lines, size in zip((self.rows, self.columns), self.size, strict=True)
        )
        i, s, t = i[:, None], s[:, None, None], t[:, None]
        both = np.minimum(s, t)
        blend = values[i, j] * (1 - np.maximum(s, t)) + values[i + 1, j + 1] * both
        return np.asarray(blend + values[i + 1, j] * (s - both) + values[i, j + 1] * (t - both))


def between(lines: Floats, at: Floats) -> tuple[Indices, Floats]:
    """The line before each place, and the way to the next. The gutter repeats the edge."""
    place = np.interp(at, lines, np.arange(len(lines)))
    before = np.minimum(place.astype(int), len(lines) - 2)
    return before, place - before


def lay_out(parts: list[Part]) -> list[Chart]:
    """Packs the charts, largest first and each as high as it goes, at the best scale that fits."""
    spans = [
        (distances(p.surface.points, 0).mean(1), distances(p.surface.points, 1).max(0))
        for p in parts
    ]
    for scale in range(700, 100, -5):
        charts = [
            Chart(*(GUTTER + s / s[-1] * np.ceil(s[-1] * scale * part.detail) for s in span))
            for part, span in zip(parts, spans, strict=True)
        ]
        skyline = np.zeros(SIZE, int)
        for chart in sorted(charts, key=lambda chart: -chart.size[0] * chart.size[1] ** 0.5):
            height, width = chart.size
            tops = np.lib.stride_tricks.sliding_window_view(skyline, width).max(1)
            left = int(tops.argmin())
            chart.corner = (int(tops[left]), left)
            skyline[left : left + width] = tops[left] + height
        if skyline.max() <= SIZE:
            return charts
    raise ValueError("the parts do not fit in the texture")


def blur(picture: Floats, radius: int) -> Floats:
    """Two passes of a box."""
    for _ in range(4):
        padding = [(radius + 1, radius)] + [(0, 0)] * (picture.ndim - 1)
        sums = np.pad(picture, padding, "edge").cumsum(0, float)
        width = 2 * radius + 1
        picture = ((sums[width:] - sums[:-width]) / width).swapaxes(0, 1)
    return picture


def mottle(points: Floats, size: float) -> Floats:
    """Smooth noise, mostly between -1 and 1."""
    waves = directions(9) * np.linspace(3, 8, 9)[:, None] / size
    bent = points + 0.2 * size * np.sin(points[..., [1, 2, 0]] * 5 / size)
    return np.asarray(np.sin(bent @ waves.T + np.arange(9) ** 2).sum(-1) / 4)


def directions(count: int) -> Floats:
    """Spread evenly over a sphere."""
    y = 1 - (2 * np.arange(count) + 1) / count
    angle = np.arange(count) * np.pi * (3 - 5**0.5)
    return np.stack([np.sqrt(1 - y * y) * np.cos(angle), y, np.sqrt(1 - y * y) * np.sin(angle)], 1)


def openness(points: Floats, normals: Floats) -> Floats:
    """The share of the sky that each of a dense set of points sees past them and their mirror."""
    cell, side = 0.006, 700
    blockers = np.concatenate([points, points * MIRROR])
    seen, whole = np.zeros(len(points)), np.zeros(len(points))
    for toward in directions(64):
        across = unit(np.cross(toward, (0.1, 1, 0)))
        plane = np.stack([across, np.cross(toward, across)], 1) / cell
        lifted = points + normals * cell
        behind, cells = ((p @ plane + side / 2).astype(int) @ (side, 1) for p in (blockers, lifted))
        nearest = np.full(side * side, -np.inf)
        np.maximum.at(nearest, behind, blockers @ toward)
        facing = np.maximum(normals @ toward, 0) * (1 + 0.4 * toward[1])
        # What is far away will have moved, so it counts for less.
        gap = nearest[cells] - lifted @ toward
        seen += facing * np.where(gap < cell / 2, 1, 0.7 * ease(gap, 0.05, 0.3))
        whole += facing
    return seen / whole


def paint(part: Part, chart: Chart) -> tuple[Floats, Floats]:
    """A part's colour and light, by texel."""
    points, (above, below) = part.surface.points, part.surface.hems
    down, along = distances(points, 0), distances(points, 1)
    u = np.broadcast_to(np.linspace(0, 1, points.shape[1]), down.shape)
    edges = [u, down - down[above], down[-1 - below] - down, along, along[:, -1:] - along]
    canvas = Canvas(*chart.spread(np.dstack([points, *edges]), FINE).transpose(2, 0, 1))
    part.paint(canvas)
    canvas.lay((canvas.top < -1e-6) | (canvas.bottom < -1e-6), GOLD)

    def texels(samples: Floats) -> Floats:
        height, width = chart.size
        return np.asarray(samples.reshape(height, FINE, width, FINE, -1).mean((1, 3)))

    colour, relief, light = map(texels, (canvas.colour, canvas.relief, canvas.light))
    places, normals = chart.spread(points, 1), unit(chart.spread(part.surface.normals(), 1))
    broad, middling, speckle = (mottle(places, size)[..., None] for size in (0.13, 0.05, 0.016))
    step = relief - blur(relief, 1)
    bulge = ((places - blur(places, 1)) * normals).sum(-1, keepdims=True)
    crease = 1 - np.linalg.norm(blur(normals, 1), axis=-1, keepdims=True)
    wear = ease(np.minimum(crease * 30, 1) * (bulge > 0) + step * 1.3 + speckle * 0.25, 0.25, 1.1)
    stain = broad * (0.1, 0.07, 0.05) + middling * 0.035 + speckle * 0.02
    # Bronze shows through where its patina is rubbed thin.
    patina = ease(np.linalg.norm(colour - VERDIGRIS, axis=-1, keepdims=True), 0.2, 0.05)
    bare = patina * ease(broad * 0.7 + middling * 0.5 + speckle * 0.25 + wear, 0.1, 1.2)
    aged = colour + (np.add(BRONZE, GOLD) / 2.3 - colour) * bare * 0.7
    aged *= (1 + stain * (1.2 - colour.min(-1, keepdims=True))) * (1 + np.minimum(step, 0) * 1.2)
    aged += (np.add(IVORY, GOLD) / 1.85 - aged) * wear * 0.5
    return aged + (colour - aged) * light, light


def bake(parts: list[Part], charts: list[Chart], bound: list[Surface]) -> tuple[Floats, Floats]:
    """The colour and the strength of the glow. Occlusion is that of the `bound` surfaces."""
    points = [c.spread(s.points, 0.5) for c, s in zip(charts, bound, strict=True)]
    normals = [unit(c.spread(s.normals(), 0.5)) for c, s in zip(charts, bound, strict=True)]
    sky = openness(*(np.concatenate([g.reshape(-1, 3) for g in gs]) for gs in (points, normals)))
    skies = np.split(sky, np.cumsum([grid.size // 3 for grid in points]))
    colours, lights = np.full((SIZE, SIZE, 3), 0.4), np.zeros((SIZE, SIZE, 1))
    for part, chart, grid, seen in zip(parts, charts, points, skies, strict=False):
        colour, light = paint(part, chart)
        (top, left), (height, width) = chart.corner, chart.size
        doubled = seen.reshape(grid.shape[:2]).repeat(2, 0).repeat(2, 1)
        shade = blur(np.pad(doubled, (0, 1), "edge")[:height, :width, None], 2)
        dark = 1 - np.maximum(ease(shade, 0, 1.02), light)
        # Recesses grow richer as they darken, where a plain product would turn ivory grey.
        shaded = colour.clip(0, 1) ** (1 + dark * (0.2, 0.5, 0.7) * colour[..., :1]) * (
            1 - dark / 2
        )
        window = np.s_[top : top + height, left : left + width]
        colours[window], lights[window] = shaded, light
    return colours.clip(0, 1), lights[..., 0]
