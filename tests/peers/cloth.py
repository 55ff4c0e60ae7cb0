"""The scene of examples/cloth.floe: a square sheet falls on a sphere that lies on a floor."""

import math

import numpy as np

from checks import Check, length, rounded
from workloads import Floats

RADIUS = 0.5
SIDE = 1.85


def height(particles: int) -> float:
    return RADIUS + SIDE / (math.isqrt(particles) - 1) / 2 + SIDE / 10


def check(p: Floats) -> Check:
    """The points are those of the grid, row by row, with Y up."""
    count = math.isqrt(len(p))
    grid = p.astype(np.float64).reshape(count, count, 3)
    links = np.concatenate([np.diff(grid, axis=axis).reshape(-1, 3) for axis in (0, 1)])
    figures = {"stretch": np.abs(length(links) * (count - 1) / SIDE - 1).mean()}
    figures["mean_drop"] = height(len(p)) - p[:, 1].mean()
    figures["top_gap"] = abs(p[:, 1].max() - RADIUS)
    inside = int((length(p) < RADIUS * 0.99).sum())
    return {"particles": len(p), "escaped": inside, **rounded(figures)}
