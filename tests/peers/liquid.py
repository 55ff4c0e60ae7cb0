"""A dam break: a block of water at one end of a tank, with Y up."""

import numpy as np
from scipy.spatial import KDTree

from checks import Check, rounded
from workloads import Floats

BLOCK = np.array([1.0, 1.25, 1.25])
TANK = np.array([4.0, 4.0, 1.25])
# Three spacings, which is wider than either solver's kernel, so it favours neither.
REACH = 3.0


def spacing(particles: int) -> float:
    return float(BLOCK[0] / round(BLOCK[0] * (particles / BLOCK.prod()) ** (1 / 3)))


def counts(particles: int) -> list[int]:
    return [round(side / spacing(particles)) for side in BLOCK]


def lattice(particles: int) -> Floats:
    return (np.indices(counts(particles)).reshape(3, -1).T + 0.5) * spacing(particles)


def compression(p: Floats, step: float) -> float:
    """How much denser than at rest the liquid is, away from its surface and the walls."""
    sample = p[:: max(len(p) // 10_000, 1)]
    pairs = KDTree(sample).sparse_distance_matrix(KDTree(p), REACH * step, output_type="ndarray")
    weights = (1 - (pairs["v"] / (REACH * step)) ** 2) ** 3
    total = np.bincount(pairs["i"], weights)
    offsets = (p[pairs["j"]] - sample[pairs["i"]]) / step
    lean = np.stack([np.bincount(pairs["i"], weights * along) for along in offsets.T], 1)
    density = total / (64 * np.pi / 315 * REACH**3)
    is_deep = (np.linalg.norm(lean, axis=1) / total < 0.02) & (density > 0.9)
    return float(density[is_deep].mean() - 1)


def check(p: Floats, particles: int) -> Check:
    step = spacing(particles)
    is_out = (p < -step).any(1) | (p > TANK + step)[:, ::2].any(1)
    figures = {"mean_x": p[:, 0].mean(), "mean_y": p[:, 1].mean()}
    figures["compression"] = compression(p, step)
    return {"particles": len(p), "escaped": int(is_out.sum()), **rounded(figures)}
