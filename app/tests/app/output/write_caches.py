"""Has another program write caches, and say what they hold.

usage: write_caches.py usd-core|blender FOLDER

Beside each cache NAME, `NAME.json` lists for every frame the points by id, and the corners of the
faces, in metres with Y up, as that program itself works them out.
"""

import json
import math
import random
import sys
from pathlib import Path
from typing import Any

FRAMES = 6


def upright(point: Any, scale: float = 1) -> list[float]:
    return [point[0] * scale, point[2] * scale, -point[1] * scale]


def rigged(stage: Any) -> None:
    """Two transforms that use each kind of operation, with samples only at the ends."""
    from pxr import Gf, UsdGeom

    outer = UsdGeom.Xform.Define(stage, "/Shot")
    outer.AddTranslateOp().Set((1, 2, 3))
    outer.AddTranslateOp(opSuffix="pivot").Set((0.5, 0, 0))
    turn = outer.AddRotateZXYOp()
    turn.Set((10, 20, 30), 101)
    turn.Set((40, -50, 120), 100 + FRAMES)
    outer.AddScaleOp().Set((2, 2, 2))
    outer.AddTranslateOp(opSuffix="pivot", isInverseOp=True)
    inner = UsdGeom.Xform.Define(stage, "/Shot/Rig")
    orient = inner.AddOrientOp()
    orient.Set(Gf.Quatf(1, 0, 0, 0), 101)
    orient.Set(Gf.Quatf(0.6, 0, 0.8, 0), 100 + FRAMES)
    inner.AddRotateYOp().Set(15)
    inner.AddTransformOp().Set(Gf.Matrix4d(1).SetTranslate((0, 0.25, 0)))
    inner.AddTransformOp(opSuffix="mirror").Set(Gf.Matrix4d(Gf.Vec4d(-1, 1, 1, 1)))


def dust(stage: Any, kind: str) -> None:
    """Points with large ids in no order, which come and go."""
    from pxr import Gf, Sdf, UsdGeom

    luck = random.Random(1)
    everyone = [luck.randrange(1 << 60) for _ in range(12)] + list(range(0, 90, 3))
    shape = getattr(UsdGeom, kind).Define(stage, "/Shot/Rig/dust")
    places = shape.CreatePointsAttr() if kind == "Points" else shape.CreatePositionsAttr()
    primvars, types = UsdGeom.PrimvarsAPI(shape), Sdf.ValueTypeNames
    whole = primvars.CreatePrimvar("whole", types.FloatArray, "vertex")
    few = primvars.CreatePrimvar("few", types.HalfArray, "vertex")
    indexed = primvars.CreatePrimvar("indexed", types.IntArray, "vertex")
    indexed.Set([-70000, 8, 9])
    primvars.CreatePrimvar("note", types.String, "constant").Set("a ] in # text")
    for time in range(101, 101 + FRAMES):
        ids = luck.sample(everyone, 0 if time == 103 else 34)
        shape.CreateIdsAttr().Set(ids, time)
        places.Set([Gf.Vec3f(id % 7, id % 11 + time / 8, id % 13) for id in ids], time)
        whole.Set([id % 100 for id in ids], time)
        few.Set([id % 2 + 0.25 for id in ids], time)
        indexed.SetIndices([id % 3 for id in ids], time)
    if kind == "PointInstancer":
        shape.DeactivateIds([0, 3])
        shape.InvisId(6, 101)


def sheets(stage: Any) -> None:
    """A sheet that bends and gains a face, and a triangle that is hidden for a frame."""
    from pxr import UsdGeom

    sheet = UsdGeom.Mesh.Define(stage, "/Shot/Rig/sheet")
    for time, faces in [(101, 2), (103, 2), (104, 3), (106, 3)]:
        points = [(x, y, x * (time - 100) / 8) for x in range(faces + 1) for y in range(2)]
        sheet.CreatePointsAttr().Set(points, time)
        sheet.CreateFaceVertexCountsAttr().Set([4] * faces, time)
        corners = [2 * face + corner for face in range(faces) for corner in (0, 2, 3, 1)]
        sheet.CreateFaceVertexIndicesAttr().Set(corners, time)
    for name in ["flag", "stand_in"]:
        flag = UsdGeom.Mesh.Define(stage, f"/Shot/{name}")
        flag.CreatePointsAttr([(5, 0, 0), (6, 0, 0), (5, 1, 0)])
        flag.CreateFaceVertexCountsAttr([3])
        flag.CreateFaceVertexIndicesAttr([0, 1, 2])
        for time, shown in [(101, "inherited"), (102, "invisible"), (103, "inherited")]:
            flag.CreateVisibilityAttr().Set(shown, time)
    flag.CreatePurposeAttr("proxy")


def held_by(stage: Any, time: int) -> dict[str, Any]:
    from pxr import Gf, UsdGeom

    def placed(prim: Any, name: str) -> list[list[float]]:
        matrix = UsdGeom.Xformable(prim).ComputeLocalToWorldTransform(time)
        points = prim.GetAttribute(name).Get(time)
        return [upright(matrix.Transform(Gf.Vec3d(point)), 0.5) for point in points]

    prim, points, faces = stage.GetPrimAtPath("/Shot/Rig/dust"), {}, []
    is_instancer, primvars = prim.IsA(UsdGeom.PointInstancer), UsdGeom.PrimvarsAPI(prim)
    ids = prim.GetAttribute("ids").Get(time)
    shown = UsdGeom.PointInstancer(prim).ComputeMaskAtTime(time) if is_instancer else []
    for row, place in enumerate(placed(prim, "positions" if is_instancer else "points")):
        if not shown or shown[row]:
            names = ["whole", "few", "indexed"]
            more = {name: primvars.GetPrimvar(name).ComputeFlattened(time)[row] for name in names}
            points[ids[row]] = {
                f"position.{a}": v for a, v in zip("xyz", place, strict=True)
            } | more
    for mesh in map(UsdGeom.Mesh, stage.Traverse()):
        if mesh and (mesh.ComputePurpose(), mesh.ComputeVisibility(time)) == (
            "default",
            "inherited",
        ):
            places = placed(mesh.GetPrim(), "points")
            corners = iter(mesh.GetFaceVertexIndicesAttr().Get(time))
            way = int(mesh.ComputeLocalToWorldTransform(time).GetHandedness())
            for count in mesh.GetFaceVertexCountsAttr().Get(time):
                faces.append([places[next(corners)] for _ in range(count)][::way])
    return {"points": points, "faces": faces}


def usd_core(folder: Path) -> None:
    from pxr import Sdf, Usd, UsdGeom, UsdUtils

    for kind, name in [("Points", "points"), ("PointInstancer", "instancer")]:
        stage = Usd.Stage.CreateInMemory()
        UsdGeom.SetStageUpAxis(stage, "Z")
        UsdGeom.SetStageMetersPerUnit(stage, 0.5)
        stage.SetTimeCodesPerSecond(30)
        stage.SetStartTimeCode(101)
        stage.SetEndTimeCode(100 + FRAMES)
        rigged(stage)
        dust(stage, kind)
        if kind == "Points":
            sheets(stage)
        for ending in ["usda", "usdc"]:
            stage.GetRootLayer().Export(str(folder / f"{name}.{ending}"))
        packed = Sdf.AssetPath(str(folder / f"{name}.usdc"))
        UsdUtils.CreateNewUsdzPackage(packed, str(folder / f"{name}.usdz"))
        frames = [held_by(stage, 101 + frame) for frame in range(FRAMES)]
        (folder / f"{name}.json").write_text(json.dumps(frames))


def swarm(bpy: Any, as_points: bool) -> Any:
    """A moving object whose points grow in number, with falling ids."""
    tree = bpy.data.node_groups.new("swarm", "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")

    def node(kind: str, inputs: dict[Any, Any], **settings: str) -> Any:
        made = tree.nodes.new(kind)
        for name, setting in settings.items():
            setattr(made, name, setting)
        for port, value in inputs.items():
            if isinstance(value, bpy.types.NodeSocket):
                tree.links.new(value, made.inputs[port])
            else:
                made.inputs[port].default_value = value
        return made.outputs

    frame, index = node("GeometryNodeInputSceneTime", {})[1], node("GeometryNodeInputIndex", {})[0]
    count = node("ShaderNodeMath", {0: frame, 1: 9}, operation="MULTIPLY")[0]
    ids = node("ShaderNodeMath", {0: index, 1: -7, 2: 1000}, operation="MULTIPLY_ADD")[0]
    rise = node("ShaderNodeMath", {0: index, 1: frame}, operation="MULTIPLY")[0]
    place = node("ShaderNodeCombineXYZ", {0: index, 1: frame, 2: rise})[0]
    made = node("GeometryNodePoints", {"Count": count, "Position": place})[0]
    if not as_points:
        made = node("GeometryNodePointsToVertices", {0: made})[0]
    named = {0: made, "Name": "id", "Value": ids}
    made = node("GeometryNodeStoreNamedAttribute", named, data_type="INT")[0]
    node("NodeGroupOutput", {0: made})
    data = (bpy.data.pointclouds if as_points else bpy.data.meshes).new("swarm")
    thing = bpy.data.objects.new("swarm", data)
    bpy.context.collection.objects.link(thing)
    thing.modifiers.new("swarm", "NODES").node_group = tree
    for number in [1, FRAMES]:
        thing.location, thing.rotation_euler = (number, 0, 1), (0, 0, math.radians(10 * number))
        thing.keyframe_insert("location", frame=number)
        thing.keyframe_insert("rotation_euler", frame=number)
    return thing


def blender(folder: Path) -> None:
    import bpy

    for name in ["cloud", "vertices"]:
        bpy.ops.wm.read_factory_settings(use_empty=True)
        scene, thing, frames = bpy.context.scene, swarm(bpy, name == "cloud"), []
        scene.frame_end = FRAMES
        things = []
        if name == "cloud":
            bpy.ops.mesh.primitive_monkey_add(location=(0, 3, 0), rotation=(0.3, 0, 0))
            bpy.context.object.modifiers.new("wave", "WAVE")
            things.append(bpy.context.object)
        for frame in range(1, FRAMES + 1):
            scene.frame_set(frame)
            graph = bpy.context.evaluated_depsgraph_get()
            columns, points, faces = thing.evaluated_get(graph).data.attributes, {}, []
            for row, place in enumerate(columns["position"].data):
                # Blender exports the ids of vertices, but not those of a point cloud.
                id = row if name == "cloud" else columns["id"].data[row].value
                axes = zip("xyz", upright(thing.matrix_world @ place.vector), strict=True)
                points[id] = {f"position.{axis}": value for axis, value in axes}
            for other in things:
                mesh = other.evaluated_get(graph).data
                places = [upright(other.matrix_world @ vertex.co) for vertex in mesh.vertices]
                faces += [[places[corner] for corner in face.vertices] for face in mesh.polygons]
            frames.append({"points": points, "faces": faces})
            if name == "vertices":
                path = str(folder / f"vertices{frame:04}.ply")
                bpy.ops.wm.ply_export(filepath=path, forward_axis="NEGATIVE_Z", up_axis="Y")
        for ending in ["usda", "usdc", "usdz"]:
            bpy.ops.wm.usd_export(filepath=str(folder / f"{name}.{ending}"), export_animation=True)
        (folder / f"{name}.json").write_text(json.dumps(frames))


if __name__ == "__main__":
    {"usd-core": usd_core, "blender": blender}[sys.argv[1]](Path(sys.argv[2]))
