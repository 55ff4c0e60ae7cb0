"""Write a glTF file's vertices as Blender poses them: FILE OUT.json CLIP FRAME..."""

import json
import sys
from pathlib import Path

import bpy


def play(clip: str) -> None:
    """Put the named clip, and no other, on everything that it animates."""
    for owner in [*bpy.data.objects, *bpy.data.shape_keys]:
        animation = owner.animation_data
        if animation is None:
            continue
        animation.action = None
        for track in animation.nla_tracks:
            track.mute = True
            if track.name == clip:
                animation.action = track.strips[0].action
                animation.action_slot = track.strips[0].action_slot


def vertices(frame: int) -> list[list[float]]:
    """Every vertex in the scene, with Y up."""
    bpy.context.scene.frame_set(frame)
    found = []
    for item in bpy.context.evaluated_depsgraph_get().objects:
        if item.type == "MESH":
            for vertex in item.data.vertices:
                x, y, z = item.matrix_world @ vertex.co
                found.append([x, z, -y])
    return found


def main() -> None:
    model, out, clip, *frames = sys.argv[1:]
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = 24
    bpy.ops.import_scene.gltf(filepath=model, disable_bone_shape=True)
    play(clip)
    Path(out).write_text(json.dumps([vertices(int(frame)) for frame in frames]))


if __name__ == "__main__":
    main()
