"""Holds what another program reads from Floe's caches to the CSV of each frame.

usage: check_caches.py usd-core|blender-ply|blender-usd FOLDER
"""

import csv
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

ODD_NAME = '2 "odd" é\\'
# The CSV's columns that something read should equal, the rows that were read, and how closely.
Reading = tuple[list[str], Iterable[Any], float]
Reader = Callable[[int], list[Reading]]
EXACT = 1e-7


def parts(name: str, suffixes: str) -> list[str]:
    return [f"{name}.{suffix}" for suffix in suffixes]


def usd_core(folder: Path) -> Reader:
    from pxr import Usd, UsdGeom

    stage = Usd.Stage.Open(str(folder / "all.usda"))
    assert (stage.GetStartTimeCode(), stage.GetTimeCodesPerSecond()) == (1, 20)

    def read(frame: int) -> list[Reading]:
        prim = stage.GetPrimAtPath("/Floe/drops")

        def get(name: str) -> Any:
            return prim.GetAttribute(name).Get(frame)

        odd = next(found for found in prim.GetAttributes() if found.GetDisplayName() == ODD_NAME)
        assert UsdGeom.Primvar(odd).GetInterpolation() == "vertex"
        readings: list[Reading] = [
            (["id"], get("ids"), 0),
            (parts("velocity", "xyz"), get("velocities"), EXACT),
            (parts("colour", "rgb"), get("primvars:displayColor"), EXACT),
            (["colour.a"], get("primvars:displayOpacity"), EXACT),
            (["heat"], get("primvars:heat"), EXACT),
            (["wet"], get("primvars:wet"), 0),
            ([ODD_NAME], odd.Get(frame), 0),
        ]
        if prim.IsA(UsdGeom.Points):
            return [
                *readings,
                (parts("position", "xyz"), get("points"), EXACT),
                (["size"], get("widths"), EXACT),
            ]
        instancer = UsdGeom.PointInstancer(prim)
        poses = instancer.GetPrototypesRel().GetTargets()
        assert len(poses) == 4 and all(stage.GetPrimAtPath(p).IsA(UsdGeom.Mesh) for p in poses)
        placed = instancer.ComputeInstanceTransformsAtTime(frame, frame)
        turns = [(*turn.imaginary, turn.real) for turn in get("orientationsf")]
        return [
            *readings,
            (parts("position", "xyz"), [m.ExtractTranslation() for m in placed], 1e-6),
            (["size"] * 3, get("scales"), EXACT),
            (parts("orientation", "xyzw"), turns, 1e-6),
        ]

    return read


def values(data: Any, name: str, field: str = "value") -> list[Any]:
    """One of Blender's attributes. It keeps none on an empty cloud."""
    empty = len(data.points if hasattr(data, "points") else data.vertices) == 0
    return [] if empty else [getattr(row, field) for row in data.attributes[name].data]


def blender_ply(folder: Path) -> Reader:
    import bpy

    def read(frame: int) -> list[Reading]:
        bpy.ops.wm.read_factory_settings(use_empty=True)
        try:
            bpy.ops.wm.ply_import(filepath=str(folder / "ply" / f"{frame:04}.ply"))
        except RuntimeError as refusal:
            assert "no vertices" in str(refusal)
            return [(["id"], [], 0)]
        mesh = bpy.data.meshes[0]
        shown = mesh.color_attributes.active_color.name
        return [
            (["id"], values(mesh, "id"), 0),
            (parts("position", "xyz"), values(mesh, "position", "vector"), EXACT),
            # Through eight bits of sRGB.
            (parts("colour", "rgba"), values(mesh, shown, "color"), 0.005),
            (["heat"], values(mesh, "heat"), EXACT),
            (["velocity.y"], values(mesh, "velocity.y"), EXACT),
            (parts("velocity", "xyz"), values(mesh, "normal", "vector"), EXACT),
        ]

    return read


def blender_usd(folder: Path) -> Reader:
    import bpy

    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.wm.usd_import(filepath=str(folder / "all.usda"), import_guide=True)

    def read(frame: int) -> list[Reading]:
        bpy.context.scene.frame_set(frame)
        for modifier in bpy.data.objects["drops"].modifiers:
            # The one that turns a PointInstancer's points into instances would hide them.
            modifier.show_viewport = modifier.type != "NODES"
        evaluated = bpy.context.evaluated_depsgraph_get().objects
        drops = evaluated["drops"].data
        cloud = evaluated.get("drops_points", evaluated["drops"]).data
        colours = [colour[:3] for colour in values(cloud, "displayColor", "color")]
        return [
            (["id"], values(cloud, "id"), 0),
            (parts("position", "xyz"), values(drops, "position", "vector"), EXACT),
            (parts("colour", "rgb"), colours, EXACT),
            (["size"], [2 * radius for radius in values(cloud, "radius")], EXACT),
        ]

    return read


def main() -> None:
    readers = {"usd-core": usd_core, "blender-ply": blender_ply, "blender-usd": blender_usd}
    folder = Path(sys.argv[2])
    read = readers[sys.argv[1]](folder)
    files = sorted((folder / "csv").iterdir())
    for file in files:
        rows = list(csv.DictReader(file.read_text(encoding="utf-8").splitlines()))
        for columns, found, tolerance in read(int(file.stem)):
            for row, theirs in zip(rows, found, strict=True):
                for column, value in zip(columns, theirs if columns[1:] else [theirs], strict=True):
                    ours = float({"true": "1", "false": "0"}.get(row[column], row[column]))
                    close = abs(value - ours) <= tolerance * max(1, abs(ours))
                    assert close, f"frame {file.stem}, {column}: {value} for {ours}"
    print(len(files), "frames agree")


if __name__ == "__main__":
    main()
