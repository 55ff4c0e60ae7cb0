"""SPlisHSPlasH's divergence-free SPH, set up as its own dam break is."""

import ctypes
import json
import time
from importlib import import_module
from importlib.metadata import version
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

import harness
import liquid
import workloads

# In percent. Its own scene allows 0.05; this lets it be squeezed as much as Floe's liquid is.
MOST_ERROR = 1.0


def write_scene(folder: Path, particles: int) -> Path:
    corners = np.array(list(product((-0.5, 0.5), repeat=3)))
    quads = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    triangles = np.array(quads, np.int32)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    workloads.write_obj(folder / "box.obj", corners, triangles)
    step = liquid.spacing(particles)
    # Its walls keep particles a spacing away, and throw those that start no further than that.
    size = liquid.TANK + 2 * step
    settings = {"particleRadius": step / 2, "simulationMethod": 4}
    settings |= {"cflMethod": 1, "cflFactor": 1, "cflMaxTimeStepSize": 0.005}
    block = [(count + 1) * step for count in liquid.counts(particles)]
    tank = {"geometryFile": "box.obj", "isWall": True, "mapInvert": True}
    tank |= {"mapResolution": [40, 40, 14]}
    scene = {
        "Configuration": settings | {"DFSPH": {"maxError": MOST_ERROR}},
        "Materials": [
            {"id": "Fluid", "viscosityMethod": 1, "Standard viscosity": {"viscosity": 0.01}}
        ],
        "RigidBodies": [tank | {"translation": list(liquid.TANK / 2), "scale": list(size)}],
        "FluidBlocks": [{"start": [0, 0, 0], "end": block}],
    }
    (folder / "scene.json").write_text(json.dumps(scene), encoding="utf-8")
    return folder / "scene.json"


def main() -> None:
    job = harness.parse(["liquid"])
    # The wheel crashes if its own copy of OpenGL's dispatcher is loaded before the system's.
    ctypes.CDLL("libGL.so.1")
    sph: Any = import_module("pysplishsplash")
    with TemporaryDirectory() as folder:
        base, scene = sph.Exec.SimulatorBase(), write_scene(Path(folder), job.particles)
        seconds = job.frames / job.fps
        base.init(sceneFile=str(scene), outputDir=folder, useGui=False, stopAt=seconds)
        base.initSimulation()
        simulation, clock = sph.Simulation.getCurrent(), sph.TimeManager.getCurrent()
        fluid = simulation.getFluidModel(0)
        positions = np.array(fluid.getFieldBuffer("position"), copy=False)
        positions[: fluid.numActiveParticles()] = liquid.lattice(job.particles)
        steps: list[tuple[float, float]] = []
        base.addTimeStepCB(lambda: steps.append((clock.getTime(), time.perf_counter())))
        base.runSimulation()
        simulated, taken = np.transpose(steps)
        first, last = np.interp([harness.WARM_UP / job.fps, seconds], simulated, taken)
        ms = 1000 * (last - first) / (job.frames - harness.WARM_UP)
        end = positions[: fluid.numActiveParticles()].astype(np.float64)
    check = liquid.check(end, job.particles)
    harness.report("splishsplash", version("pysplishsplash"), job, ms, check)


if __name__ == "__main__":
    main()
