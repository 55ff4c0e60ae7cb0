"""Holds each NAME.usda of a folder to USD's own rules, or to Floe's picture NAME.png.

usage: check_scenes.py usd-core|blender FOLDER
"""

import sys
from pathlib import Path
from typing import Any

# Towards Floe's key light, in the camera's axes.
KEY = (-0.48, 0.64, 0.6)
# Pictures are compared in so many blocks down and across, as the two renderers shade differently.
ROWS, COLUMNS = 45, 80


def counts_agree(prim: Any, frame: int) -> None:
    """Curves and meshes have as many of everything as their topology in that frame needs."""
    from pxr import UsdGeom

    def get(name: str) -> Any:
        return prim.GetAttribute(name).Get(frame) or []

    where = f"{prim.GetPath()}, frame {frame}"
    points = len(get("points"))
    if prim.IsA(UsdGeom.BasisCurves):
        parts = get("curveVertexCounts")
        assert sum(parts) == points == len(get("widths")) and min(parts, default=2) >= 2, where
    elif prim.IsA(UsdGeom.Mesh):
        parts = get("faceVertexCounts")
        assert UsdGeom.Mesh.ValidateTopology(get("faceVertexIndices"), parts, points)[0], where
        assert len(get("normals")) in (0, points), where
    else:
        return
    assert len(get("velocities")) in (0, points), where
    for primvar in UsdGeom.PrimvarsAPI(prim).GetPrimvarsWithAuthoredValues():
        needed = {"vertex": points, "uniform": len(parts)}.get(primvar.GetInterpolation())
        assert needed in (None, len(primvar.Get(frame))), f"{where}, {primvar.GetName()}"


def usd_core(file: Path) -> None:
    from pxr import Usd, UsdGeom, UsdValidation

    stage = Usd.Stage.Open(str(file))
    validators = UsdValidation.ValidationRegistry().GetOrLoadAllValidators()
    faults = UsdValidation.ValidationContext(validators).Validate(stage)
    assert not faults, [fault.GetMessage() for fault in faults]
    for frame in range(int(stage.GetStartTimeCode()), int(stage.GetEndTimeCode()) + 1):
        for prim in stage.Traverse():
            if not prim.IsA(UsdGeom.Boundable):
                continue
            counts_agree(prim, frame)
            boundable = UsdGeom.Boundable(prim)
            if prim.IsA(UsdGeom.Curves):
                # USD pads every curve by the widest, which is more than is needed.
                needed = UsdGeom.PointBased.ComputeExtent(prim.GetAttribute("points").Get(frame))
            else:
                needed = UsdGeom.Boundable.ComputeExtentFromPlugins(boundable, frame)
            low, high = boundable.GetExtentAttr().Get(frame)
            slack = 1e-4 * max((high - low).GetLength(), high.GetLength())
            for axis in range(3):
                covers = (
                    low[axis] - slack <= needed[0][axis] and needed[1][axis] <= high[axis] + slack
                )
                assert covers, f"{file.name}, {prim.GetPath()}, frame {frame}: {needed}"


def set_material(thing: Any, material: Any) -> None:
    import bpy

    tree = bpy.data.node_groups.new("material", "GeometryNodeTree")
    for way in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    kinds = ("NodeGroupInput", "GeometryNodeSetMaterial", "NodeGroupOutput")
    source, setter, sink = (tree.nodes.new(kind) for kind in kinds)
    setter.inputs["Material"].default_value = material
    tree.links.new(source.outputs[0], setter.inputs[0])
    tree.links.new(setter.outputs[0], sink.inputs[0])
    thing.modifiers.new("material", "NODES").node_group = tree


def blender(file: Path) -> None:
    import bpy
    import numpy as np
    from mathutils import Vector

    def blocks(path: Path) -> Any:
        image = bpy.data.images.load(str(path))
        pixels = np.array(image.pixels[:]).reshape(ROWS, image.size[1] // ROWS, COLUMNS, -1, 4)
        return pixels[..., :3].mean(axis=(1, 3))

    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.wm.usd_import(filepath=str(file), import_all_materials=True)
    scene = bpy.context.scene
    scene.frame_set(scene.frame_end)
    scene.camera = bpy.data.objects.get("BlenderCamera", bpy.data.objects["Camera"])
    text = file.read_text(encoding="utf-8")
    for thing in bpy.data.objects:
        # The importer gives materials to meshes only.
        is_instancer = any(modifier.type == "NODES" for modifier in thing.modifiers)
        if thing.type in ("POINTCLOUD", "CURVES") and not is_instancer:
            prim = text.partition(f' "{thing.name}" (')[2]
            name = prim.partition("</Floe/Materials/")[2].partition(">")[0]
            set_material(thing, bpy.data.materials[name])

    for light in bpy.data.lights:
        # The importer makes a sun four times as strong as USD has it.
        light.energy /= 4 if light.type == "SUN" else 1
    if not bpy.data.lights:
        sun = bpy.data.objects.new("key", bpy.data.lights.new("key", "SUN"))
        sun.data.energy = 3
        towards = scene.camera.matrix_world.to_quaternion() @ Vector(KEY)
        sun.rotation_euler = towards.to_track_quat("Z", "Y").to_euler()
        scene.collection.objects.link(sun)
    scene.world = bpy.data.worlds.new("world")
    background = text.partition("floe:background = (")[2].partition(")")[0].split(",")
    scene.world.node_tree.nodes["Background"].inputs[0].default_value = list(map(float, background))

    scene.render.engine = "CYCLES"
    scene.cycles.samples, scene.cycles.use_denoising = 8, False
    scene.cycles.transparent_max_bounces = 1024
    scene.view_settings.view_transform = "Standard"
    scene.render.resolution_x, scene.render.resolution_y = 320, 180
    scene.render.filepath = str(file.with_suffix(".blender.png"))
    bpy.ops.render.render(write_still=True)

    theirs, ours = blocks(Path(scene.render.filepath)), blocks(file.with_suffix(".png"))
    likeness = np.corrcoef(theirs.ravel(), ours.ravel())[0, 1]
    difference = 255 * np.abs(theirs - ours).mean()
    print(f"{file.stem}: correlation {likeness:.3f}, mean difference {difference:.1f} of 255")
    # Arrows arrive as round points, which cover three times as much.
    least, most = (0.85, 20) if 'floe:shape = "arrow"' in text else (0.9, 10)
    assert likeness > least and difference < most


def main() -> None:
    check = {"usd-core": usd_core, "blender": blender}[sys.argv[1]]
    files = sorted(Path(sys.argv[2]).glob("*.usda"))
    for file in files:
        check(file)
    print(len(files), "scenes agree")


if __name__ == "__main__":
    main()
