"""A crowd leaves two rows of halls, each by a door in its outer wall. Lengths are in metres."""

import math
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.spatial import KDTree

from checks import Check, length, rounded
from workloads import Floats

Box = tuple[float, float, float, float]  # Left, bottom, right and top.

PER_HALL = 1250
HALL = (30.0, 25.0)
DOOR, PORCH, WALL, EXIT = 4.0, 2.0, 0.4, 0.6
SPEED, WIDTH = 1.34, 0.4
PIXEL = 0.1


class Building:
    def __init__(self, people: int) -> None:
        columns = math.ceil(people / PER_HALL / 2)
        self.size = (columns * (HALL[0] + WALL) + WALL, 2 * (PORCH + HALL[1]) + WALL)
        self.halls: list[Box] = []
        self.porches: list[Box] = []
        self.exits: list[Box] = []
        # Doors between the halls, which nobody needs, make the floor one piece.
        self.passages: list[Box] = []
        for column in range(columns):
            left = WALL + column * (HALL[0] + WALL)
            door, middle = left + (HALL[0] - DOOR) / 2, PORCH + HALL[1]
            self.add(self.halls, (left, PORCH, left + HALL[0], middle))
            self.add(self.porches, (door, 0, door + DOOR, PORCH))
            self.add(self.exits, (door, 0, door + DOOR, EXIT))
            self.passages.append((door, middle - 1, door + DOOR, middle + WALL + 1))
            if column > 0:
                self.add(self.passages, (left - WALL - 1, middle - 3, left + 1, middle - 1))

    def add(self, boxes: list[Box], box: Box) -> None:
        """Also its mirror image in the other row."""
        boxes += [box, (box[0], self.size[1] - box[3], box[2], self.size[1] - box[1])]

    def floor(self) -> list[Box]:
        return self.halls + self.porches + self.passages

    def starts(self) -> list[Box]:
        return [(a + WIDTH, b + WIDTH, c - WIDTH, d - WIDTH) for a, b, c, d in self.halls]

    def write_plan(self, path: Path) -> None:
        picture = Image.new("RGB", (round(self.size[0] / PIXEL), round(self.size[1] / PIXEL)))
        for boxes, colour in (self.floor(), "white"), (self.starts(), "blue"), (self.exits, "lime"):
            for box in boxes:
                left, bottom, right, top = (round(at / PIXEL) for at in box)
                picture.paste(colour, (left, bottom, right, top))
        picture.save(path)

    def check(self, p: Floats, people: int) -> Check:
        """`p` has the places of those who are still inside."""
        boxes, exits = np.array(self.floor()), np.array(self.exits)
        is_between = (p[:, None] >= boxes[:, :2]) & (p[:, None] <= boxes[:, 2:])
        is_on = np.any(np.all(is_between, axis=2), axis=1)
        to_go = np.min([length(p - middle) for middle in (exits[:, :2] + exits[:, 2:]) / 2], 0)
        nearest = KDTree(p).query(p, 2)[0][:, 1]
        figures = {"left": people - len(p), "mean_to_go": to_go.mean()}
        figures["overlapping"] = (nearest < WIDTH / 2).mean()
        return {"escaped": int((~is_on).sum()), **rounded(figures)}
