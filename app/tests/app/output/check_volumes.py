"""Reads Floe's OpenVDB and OBJ files with other programs, and compares them with its tables.

Usage: check_volumes.py openvdb|blender FOLDER
"""

import csv
import importlib
import math
import sys
from pathlib import Path
from types import ModuleType

# Each grid's field, class and columns.
GRIDS = {
    "density": ("air", "fog volume", ["density"]),
    "distance": ("solid", "level set", ["distance"]),
    "heat": ("solid", "unknown", ["heat"]),
    "air_heat": ("air", "unknown", ["heat"]),
    "velocity": ("air", "unknown", ["velocity.x", "velocity.y", "velocity.z"]),
    "lit": ("air", "fog volume", ["lit"]),
    "tint": ("air", "unknown", ["tint.r", "tint.g", "tint.b"]),
    "tint_alpha": ("air", "fog volume", ["tint.a"]),
    "solid_velocity": ("solid", "unknown", ["velocity.x", "velocity.y", "velocity.z"]),
}


def number(cell: str) -> float:
    return float({"true": "1", "false": "0"}.get(cell, cell))


def check_grids(vdb: ModuleType, folder: Path) -> None:
    grids, _ = vdb.readAll(str(folder / "a.vdb"))
    assert sorted(grid.name for grid in grids) == sorted(GRIDS)
    for grid in grids:
        field, kind, columns = GRIDS[grid.name]
        assert grid.metadata["class"] == kind, grid.name
        assert grid.metadata["file_voxel_count"] == grid.activeVoxelCount(), grid.name
        box = tuple(tuple(grid.metadata[f"file_bbox_{end}"]) for end in ("min", "max"))
        assert box == grid.evalActiveVoxelBoundingBox(), grid.name
        voxels = grid.getConstAccessor()
        for row in csv.DictReader((folder / f"{field}.csv").read_text().splitlines()):
            index = grid.transform.worldToIndex([float(row[f"position.{it}"]) for it in "xyz"])
            whole = tuple(round(part) for part in index)
            assert math.dist(index, whole) < 1e-4, grid.name
            found, is_active = voxels.probeValue(whole)
            wanted = [number(row[column]) for column in columns]
            assert math.dist(found if len(wanted) == 3 else [found], wanted) < 1e-6, grid.name
            assert is_active == (kind == "level set" or any(wanted)), grid.name


def check_blender(folder: Path) -> None:
    bpy = importlib.import_module("bpy")
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.object.volume_import(filepath=str(folder / "a.vdb"))
    grids = bpy.context.object.data.grids
    assert grids.load(), grids.error_message
    assert {grid.name: grid.channels for grid in grids} == {
        name: len(columns) for name, (_, _, columns) in GRIDS.items()
    }
    assert all(grid.load() for grid in grids)

    # The surface at which the density is half of its peak is a ball.
    mesh = bpy.data.objects.new("skin", bpy.data.meshes.new("skin"))
    bpy.context.scene.collection.objects.link(mesh)
    skin = mesh.modifiers.new("skin", "VOLUME_TO_MESH")
    skin.object, skin.grid_name, skin.threshold = bpy.context.object, "density", 6
    vertices = mesh.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices
    assert len(vertices) > 100
    assert all(abs(math.dist(vertex.co, (1, 2, 3)) - 0.5) < 0.02 for vertex in vertices)

    bpy.ops.wm.obj_import(filepath=str(folder / "a.obj"))
    assert sorted(it.name for it in bpy.context.selected_objects) == ["cubes", "red"]
    ball = bpy.data.objects["red"].data
    assert math.dist(ball.color_attributes[0].data[0].color, (1, 0.2, 0, 1)) < 0.01
    assert all(face.normal.dot(face.center) > 0 for face in ball.polygons)

    bpy.utils.expose_bundled_modules()
    check_grids(importlib.import_module("openvdb"), folder)


def main() -> None:
    mode, folder = sys.argv[1], Path(sys.argv[2])
    if mode == "blender":
        check_blender(folder)
    else:
        check_grids(importlib.import_module("pyopenvdb"), folder)
    print("all agree")


if __name__ == "__main__":
    main()
