"""The smoke workload, as a script for `peer_mantaflow.py` to run in Blender."""

import gc
import sys
from functools import partial
from tempfile import TemporaryDirectory

import bpy
import numpy as np
from bpy.types import Object

import harness
import smoke
from blender_scenes import ball, evaluated, play, start
from checks import Check
from harness import Job

# Chosen so that the smoke rises as far as Floe's does.
BUOYANCY = 0.45
# Blender asks its pressure solve for 0.001. This lets it leave as much divergence as Floe does.
ACCURACY = 6.0


def fluid(obj: Object, kind: str) -> Object:
    modifier = obj.modifiers.new("fluid", "FLUID")
    modifier.fluid_type = kind
    return modifier


def loosen_pressure() -> None:
    """Blender has no setting for it, so this reaches into the script that it has made for Mantaflow."""
    (names,) = (it for it in gc.get_objects() if type(it) is dict and "smoke_step_1" in it)
    names["solvePressure"] = partial(names["solvePressure"], cgAccuracy=ACCURACY)


def plume(job: Job) -> tuple[float, Check]:
    count = round(job.particles ** (1 / 3))
    fluid(ball(smoke.BALL_RADIUS), "EFFECTOR")
    source = fluid(ball(smoke.SOURCE_RADIUS, smoke.SOURCE), "FLOW").flow_settings
    source.flow_type = "SMOKE"
    source.flow_behavior, source.volume_density, source.surface_distance = "INFLOW", 1, 0.5
    bpy.ops.mesh.primitive_cube_add(size=smoke.SIDE)
    box = bpy.context.object
    domain = fluid(box, "DOMAIN").domain_settings
    domain.domain_type, domain.cache_type = "GAS", "REPLAY"
    domain.resolution_max, domain.alpha, domain.beta = count, 0, BUOYANCY
    for side in ("left", "right", "front", "back", "bottom"):
        setattr(domain, f"use_collision_border_{side}", True)
    # It cannot step without writing a cache, so that is made as cheap as it can be.
    with TemporaryDirectory(dir="/dev/shm") as domain.cache_directory:
        domain.cache_frame_end, domain.openvdb_cache_compress_type = job.frames + 1, "NONE"
        bpy.context.scene.frame_set(1)
        loosen_pressure()
        ms = play(job)
        domain = evaluated(box).modifiers["fluid"].domain_settings
        density = np.array(domain.density_grid[:]).reshape(count, count, count)
        speeds = np.array(domain.velocity_grid[:]).reshape(count, count, count, 3)
    faces = [speeds[..., axis].transpose(2, 0, 1) for axis in (0, 2, 1)]
    return ms, smoke.check(density.transpose(2, 0, 1), faces)


if __name__ == "__main__":
    sys.argv[1:] = sys.argv[sys.argv.index("--") + 1 :]
    job = harness.parse(["smoke"])
    start(job)
    harness.report("mantaflow", bpy.app.version_string, job, *plume(job))
