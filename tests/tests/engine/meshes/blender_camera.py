"""Export a moving camera as FOLDER/shot.glb, and say where it is: OUT.json FOLDER sampled|curves."""

import json
import math
import sys
from pathlib import Path

import bpy
from mathutils import Vector

FPS = 24
FRAMES = range(1, 61)


def key(owner: bpy.types.ID, name: str, values: dict[int, object]) -> None:
    for frame, value in values.items():
        setattr(owner, name, value)
        owner.keyframe_insert(name, frame=frame)


def build(*, turns: bool) -> bpy.types.Object:
    """A camera on a crane. Blender can export its turning and zooming only frame by frame."""
    crane = bpy.data.objects.new("Crane", None)
    camera = bpy.data.objects.new("Shot", bpy.data.cameras.new("Lens"))
    camera.parent = crane
    camera.data.sensor_fit = "VERTICAL"
    camera.rotation_euler = (1.2, 0.1, 0.3)
    crane.rotation_euler = (0, 0, 0.7)
    for item in (crane, camera):
        bpy.context.scene.collection.objects.link(item)
    key(crane, "location", {1: (0, 0, 0), 25: (2, 1, 0.5), 49: (3, -2, 4)})
    key(camera, "location", {7: (0, -6, 1), 31: (1, -4, 2), 55: (2, -3, 1)})
    if turns:
        key(crane, "rotation_euler", {1: (0, 0, 0), 60: (0, 0.2, 4)})
        key(camera, "rotation_euler", {1: (1.2, 0, 0), 40: (1.6, 0.3, -0.5)})
        key(camera.data, "lens", {1: 24, 50: 85})
    return camera


def seen(camera: bpy.types.Object, frame: int) -> list[object]:
    """The time; the position, forward and up, with Y up; and the vertical field of view."""
    bpy.context.scene.frame_set(frame)
    world = camera.matrix_world
    turn = world.to_quaternion()
    vectors = [world.translation, turn @ Vector((0, 0, -1)), turn @ Vector((0, 1, 0))]
    fov = 2 * math.atan(camera.data.sensor_height / 2 / camera.data.lens)
    return [frame / FPS, [[x, z, -y] for x, y, z in vectors], fov]


def main() -> None:
    out, folder, keys = sys.argv[1:]
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.fps, scene.frame_end = FPS, FRAMES[-1]
    sampled = keys == "sampled"
    camera = build(turns=sampled)
    bpy.ops.export_scene.gltf(
        filepath=str(Path(folder) / "shot.glb"),
        export_cameras=True,
        export_force_sampling=sampled,
        export_animation_mode="SCENE" if sampled else "ACTIONS",
        export_pointer_animation=sampled,
    )
    Path(out).write_text(json.dumps([seen(camera, frame) for frame in FRAMES]))


main()
