"""What Blender's cloth and smoke share. Blender has Z up, where the workloads have Y."""

import bpy
from bpy.types import Object

import harness
from harness import Job


def start(job: Job) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.frame_end, bpy.context.scene.render.fps = job.frames + 1, job.fps


def play(job: Job) -> float:
    """Frame 1 is the state at the start."""
    frames = iter(range(2, job.frames + 2))
    bpy.context.scene.frame_set(1)
    return harness.mean_ms(lambda: bpy.context.scene.frame_set(next(frames)), job.frames)


def evaluated(obj: Object) -> Object:
    return obj.evaluated_get(bpy.context.evaluated_depsgraph_get())


def ball(radius: float, centre: tuple[float, float, float] = (0, 0, 0)) -> Object:
    bpy.ops.mesh.primitive_uv_sphere_add(radius=radius, location=(centre[0], centre[2], centre[1]))
    return bpy.context.object
