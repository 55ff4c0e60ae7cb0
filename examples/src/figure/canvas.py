"""What a part is painted on: samples that know where they lie, and the pigments."""

from dataclasses import dataclass

import numpy as np
from glb import Floats, Point
from numpy.typing import NDArray

Mask = NDArray[np.bool_]

# In sRGB.
LAPIS = (0.13, 0.29, 0.72)
NIGHT = (0.08, 0.14, 0.45)
VERDIGRIS = (0.22, 0.63, 0.57)
IVORY = (0.95, 0.9, 0.78)
GOLD = (0.93, 0.7, 0.27)
CARNELIAN = (0.76, 0.17, 0.13)
BRONZE = (0.42, 0.28, 0.16)
SHADOW = (0.06, 0.07, 0.11)
LIGHT = (0.35, 0.93, 1.0)


@dataclass
class Canvas:
    """Lengths are in metres, as modelled."""

    x: Floats
    y: Floats
    z: Floats
    # From 0 in the first column to 1 in the last.
    u: Floats
    # The distances along the surface to its ends, which are negative on a hem, and to its sides.
    top: Floats
    bottom: Floats
    left: Floats
    right: Floats

    def __post_init__(self) -> None:
        self.colour = np.zeros((*self.x.shape, 3), np.float32)
        self.relief = np.zeros(self.x.shape, np.float32)
        self.light = np.zeros(self.x.shape, np.float32)

    def fill(self, colour: Point) -> None:
        self.colour[:] = colour

    def lay(self, where: Mask, colour: Point, relief: float = 1) -> None:
        """Relief is shaded into the colour: 1 is raised and -1 is cut."""
        self.colour[where], self.relief[where], self.light[where] = colour, relief, 0

    def inlay(self, distance: Floats, width: float = 0.002, where: Mask | bool = True) -> None:
        """A glowing line in a dark groove, along which `distance` is zero."""
        self.lay((abs(distance) < width + 0.0016) & where, NIGHT, -0.5)
        self.shine((abs(distance) < width) & where)

    def shine(self, where: Mask) -> None:
        self.colour[where], self.light[where] = LIGHT, 1

    def stripe(self, distance: Floats, start: float, end: float, colour: Point) -> None:
        self.lay((start < distance) & (distance < end), colour)

    def meander(self, along: Floats, across: Floats, colour: Point) -> None:
        """A Greek key that repeats with each unit of `along`, for `across` from 0 to 1."""
        rows = ["#####.", "#...#.", "#.###.", "#.#...", "#.####"]
        key = np.array([[cell == "#" for cell in row] for row in rows])
        cells = key[(across * 5).astype(int).clip(0, 4), np.floor(along * 6).astype(int) % 6]
        self.lay(cells & (across > 0) & (across < 1), colour, 0.6)

    def teeth(self, along: Floats, across: Floats, colour: Point) -> None:
        """Triangles that stand where `across` is 0 and reach to where it is 1."""
        self.lay((across > 0) & (across < zigzag(along)), colour, 0.6)


def zigzag(value: Floats) -> Floats:
    """0 at whole numbers and 1 half way between."""
    return np.asarray(1 - abs(value % 1 * 2 - 1))
