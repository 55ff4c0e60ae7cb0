"""The cloth workload, in Blender's cloth."""

import math

import bpy
import numpy as np

import cloth
from blender_scenes import ball, evaluated, play, start
from checks import Check
from harness import Job

# Chosen so that the cloth stretches as much as Floe's does, in the default five steps to a frame.
VERTEX_MASS = 0.03


def drape(job: Job) -> tuple[float, Check]:
    start(job)
    quads = math.isqrt(job.particles) - 1
    gap = cloth.SIDE / quads / 4
    bpy.ops.mesh.primitive_plane_add(size=4 * cloth.SIDE, location=(0, 0, -cloth.RADIUS))
    for obstacle in (bpy.context.object, ball(cloth.RADIUS)):
        obstacle.modifiers.new("collision", "COLLISION")
        obstacle.collision.thickness_outer = gap
    bpy.ops.mesh.primitive_grid_add(
        x_subdivisions=quads,
        y_subdivisions=quads,
        size=cloth.SIDE,
        location=(0, 0, cloth.height(job.particles)),
    )
    bpy.ops.object.transform_apply()
    sheet = bpy.context.object
    modifier = sheet.modifiers.new("cloth", "CLOTH")
    modifier.settings.mass = VERTEX_MASS
    modifier.settings.air_damping *= VERTEX_MASS / 0.3
    modifier.settings.bending_stiffness *= VERTEX_MASS / 0.3
    modifier.point_cache.frame_end = job.frames + 1
    contacts = modifier.collision_settings
    contacts.use_self_collision, contacts.distance_min, contacts.self_distance_min = True, gap, gap
    ms = play(job)
    p = np.empty((len(sheet.data.vertices), 3), np.float32)
    evaluated(sheet).data.vertices.foreach_get("co", p.ravel())
    return ms, cloth.check(p[:, [0, 2, 1]])
