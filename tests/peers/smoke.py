"""The scene of examples/benchmarks/plume.floe: hot smoke rises round a ball, with Y up."""

import numpy as np

from checks import Check, rounded
from workloads import Floats

SIDE = 2.0
SOURCE, SOURCE_RADIUS = (0.01, -0.75, 0.0), 0.18
BALL_RADIUS = 0.2


def check(density: Floats, faces: list[Floats]) -> Check:
    """Arrays go by x, y, z. `faces` has the speed through each voxel's low face on each axis.

    The divergence is what does not balance of the flow through the faces of boxes an eighth of the
    domain wide. It does not depend on where in a voxel a solver keeps its speeds.
    """
    count = len(density)
    step = count // 8
    net, gross = np.zeros((6, 6, 6)), np.zeros((6, 6, 6))
    for axis, speeds in enumerate(faces):
        planes = np.moveaxis(speeds, axis, 0)[step : 8 * step : step, step:-step, step:-step]
        flows = planes.astype(np.float64).reshape(7, 6, step, 6, step).sum((2, 4))
        net += np.moveaxis(np.diff(flows, axis=0), 0, axis)
        gross += np.moveaxis(np.abs(flows[1:]) + np.abs(flows[:-1]), 0, axis)
    heights = (np.arange(count) + 0.5) * SIDE / count - SIDE / 2 - SOURCE[1]
    layers = density.sum((0, 2), np.float64)
    figures = {"divergence": np.abs(net).sum() / gross.sum()}
    figures["mean_rise"] = (layers * heights).sum() / layers.sum()
    return {"particles": density.size, **rounded(figures)}
