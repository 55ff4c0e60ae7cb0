"""Plays Floe's vertex animation as the manual's shader does, and compares it with OBJ and CSV.

Usage: check_vat.py openexr|blender FOLDER
"""

import csv
import importlib
import json
import struct
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
# How far off a texel may be, as a share of the largest value.
ROUNDING = {"float": 2e-6, "half": 1e-3, "png": 6e-5}


@dataclass
class Corners:
    """A row for each corner of each triangle."""

    position: Array
    normal: Array
    colour: Array
    lookup: Array


def parse_glb(path: Path) -> dict[str, Corners]:
    data = path.read_bytes()
    magic, version, total, length = struct.unpack_from("<4sIII", data)
    assert (magic, version, total, length % 4) == (b"glTF", 2, len(data), 0)
    gltf, binary = json.loads(data[20 : 20 + length]), data[28 + length :]

    def read(index: int) -> Array:
        accessor = gltf["accessors"][index]
        start = gltf["bufferViews"][accessor["bufferView"]]["byteOffset"]
        kind = {5125: "<u4", 5126: "<f4"}[accessor["componentType"]]
        width = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}[accessor["type"]]
        return np.frombuffer(binary, kind, accessor["count"] * width, start).reshape(-1, width)

    parts = {}
    for node in gltf["nodes"]:
        primitives = gltf["meshes"][node["mesh"]]["primitives"]
        indices = np.concatenate([read(it["indices"]).ravel() for it in primitives])
        have = {"TEXCOORD_1": primitives[0]["attributes"]["TEXCOORD_0"]}
        have |= primitives[0]["attributes"]
        names = ("POSITION", "NORMAL", "COLOR_0", "TEXCOORD_1")
        parts[node["name"]] = Corners(*(read(have[name])[indices] for name in names))
    return parts


def read_exr(path: Path) -> Array:
    with importlib.import_module("OpenEXR").File(str(path)) as file:
        return np.array(file.channels()["RGBA"].pixels, dtype=np.float64)


def floats(items: Any, name: str, width: int) -> Array:
    values = np.empty(len(items) * width, dtype=np.float32)
    items.foreach_get(name, values)
    return values.reshape(-1, width)


def import_glb(path: Path) -> dict[str, Corners]:
    bpy = importlib.import_module("bpy")
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(path), loglevel=40)
    y_up = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
    parts = {}
    for item in bpy.data.objects:
        mesh = item.data
        vertices = [loop.vertex_index for loop in mesh.loops]
        colours = mesh.color_attributes[0]
        colour = floats(colours.data, "color", 4)
        parts[item.name] = Corners(
            floats(mesh.vertices, "co", 3)[vertices] @ y_up,
            floats(mesh.corner_normals, "vector", 3) @ y_up,
            colour[vertices] if colours.domain == "POINT" else colour,
            floats(mesh.uv_layers[-1].data, "uv", 2) * [1, -1] + [0, 1],
        )
    return parts


def import_picture(path: Path) -> Array:
    image = importlib.import_module("bpy").data.images.load(str(path))
    image.colorspace_settings.name, image.alpha_mode = "Non-Color", "CHANNEL_PACKED"
    return np.array(image.pixels[:]).reshape(image.size[1], image.size[0], 4)[::-1]


def turn(q: Array, v: Array) -> Array:
    return np.asarray(v + 2 * np.cross(q[:, :3], np.cross(q[:, :3], v) + q[:, 3:] * v))


def unit(v: Array) -> Array:
    return np.asarray(v / np.maximum(np.linalg.norm(v, axis=-1, keepdims=True), 1e-30))


def play(kind: str, mesh: Corners, textures: dict[str, Array], frames: int, at: float) -> Corners:
    """The shader, with the camera looking down -Z. Leaves out what is not alive."""
    if kind == "still":
        return mesh

    def texel(name: str, frame: float) -> Array:
        height, width, _ = textures[name].shape
        u, v = mesh.lookup.T
        row, column = ((v + frame / frames) * height).astype(int), (u * width).astype(int)
        return np.asarray(textures[name][row, column])

    now, later = np.floor(at), min(np.floor(at) + 1, frames - 1)
    alive = texel("position", now)[:, 3] > 0.5
    share = (at - now) * (kind != "soup") * (texel("position", later)[:, 3:] > 0.5)

    def value(name: str) -> Array:
        return np.asarray(texel(name, now) * (1 - share) + texel(name, later) * share)

    position, normal = value("position")[:, :3], mesh.normal
    colour = mesh.colour * (value("colour") if "colour" in textures else 1)
    if kind == "rigid":
        q, scale = unit(value("rotation")), value("scale")[:, :3]
        position = position + turn(q, mesh.position * scale)
        normal = turn(q, normal * scale[:, [1, 0, 0]] * scale[:, [2, 2, 1]] * np.sign(scale[:, :1]))
    elif kind == "quads":
        position = position + mesh.position * value("scale")[:, :1]
    else:
        normal = value("normal")[:, :3]
    return Corners(position[alive], unit(normal)[alive], colour[alive], mesh.lookup[alive])


def parse_obj(path: Path) -> dict[str, Corners]:
    lists: dict[str, list[list[float]]] = {"v": [], "vn": []}
    objects: dict[str, list[list[float]]] = {}
    for keyword, *words in (line.split() for line in path.read_text().splitlines()):
        if keyword == "o":
            corners = objects.setdefault(words[0], [])
        elif keyword in lists:
            lists[keyword].append([float(word) for word in words])
        elif keyword == "f":
            for vertex, _, normal, *_ in ((word + "//").split("/") for word in words):
                given = lists["vn"][int(normal) - 1] if normal else [0, 0, 0]
                corners.append(lists["v"][int(vertex) - 1] + given)
    parts = {}
    for name, rows in objects.items():
        table = np.array(rows)
        a, b, c = table[:, :3].reshape(-1, 3, 3).swapaxes(0, 1)
        flat = np.repeat(unit(np.cross(b - a, c - a)), 3, axis=0)
        normals = table[:, 6:] if table[:, 6:].any() else flat
        shown = table[:, 3:6]
        light = np.where(shown <= 0.04045, shown / 12.92, ((shown + 0.055) / 1.055) ** 2.4)
        parts[name] = Corners(table[:, :3], normals, light, table[:, :2])
    return parts


def nearest(points: Array, among: Array) -> Array:
    """For each row, the most alike of the others."""
    squares = (among**2).sum(axis=1)
    pieces = np.array_split(points, len(points) // 500 + 1)
    return np.concatenate([(squares - 2 * piece @ among.T).argmin(axis=1) for piece in pieces])


def compare_meshes(played: Corners, wanted: Corners, tolerance: float) -> float:
    assert played.position.shape == wanted.position.shape
    own, theirs = (
        np.hstack([it.position.reshape(-1, 9), it.normal.reshape(-1, 9) * tolerance])
        for it in (played, wanted)
    )
    # Both ways round, so that no triangle is missing and none is extra.
    assert np.abs(theirs - own[nearest(theirs, own)])[:, :9].max() <= tolerance
    rows = (3 * nearest(own, theirs)[:, None] + [0, 1, 2]).ravel()
    error = float(np.abs(played.position - wanted.position[rows]).max())
    assert error <= tolerance, error
    assert np.abs(played.normal - wanted.normal[rows]).max() < 0.02
    assert np.abs(played.colour[:, :3].clip(0, 1) - wanted.colour[rows]).max() < 0.01
    return error


def compare_particles(
    played: Corners, corners: int, table: Path, slots: dict[int, tuple[float, ...]]
) -> tuple[Array, Array]:
    """Each particle has one piece, and always the same. Gives the errors of places and widths."""
    rows = list(csv.DictReader(table.open()))
    wanted = np.array([[float(row[f"position.{axis}"]) for axis in "xyz"] for row in rows])
    lookups, piece = np.unique(played.lookup, axis=0, return_inverse=True)
    assert len(lookups) == len(rows) and len(piece) == corners * len(rows)
    places = played.position[piece.ravel().argsort(kind="stable")].reshape(-1, corners, 3)
    middles = (places.min(axis=1) + places.max(axis=1)) / 2
    found = nearest(wanted, middles)
    for row, lookup in zip(rows, map(tuple, lookups[found]), strict=True):
        assert slots.setdefault(int(row["id"]), lookup) == lookup
    widths = np.ptp(places[found, :, 0], axis=1) - [float(row["size"]) for row in rows]
    return np.abs(middles[found] - wanted), np.abs(widths)


def check(path: Path, meshes: dict[str, Corners], picture: Callable[[Path], Array]) -> None:
    about = json.loads(path.read_text())
    frames, worst = about["frames"], 0.0
    reach = np.abs([about["bounds"]["min"], about["bounds"]["max"]]).max()
    tolerance = 2 * ROUNDING[about["texels"]] * reach
    objs = [parse_obj(path.with_name(f"{frame + 1:02}.obj")) for frame in range(frames)]
    solid = {part["name"] for part in about["parts"] if part["kind"] != "quads"}
    assert solid == {name for obj in objs for name in obj}
    for part in about["parts"]:
        kind, mesh, textures = part["kind"], meshes[part["name"]], {}
        for name, texture in part["textures"].items():
            low, high = np.array(texture["min"]), np.array(texture["max"])
            textures[name] = low + (high - low) * picture(path.with_name(texture["file"]))
            assert list(textures[name].shape[1::-1]) == part["size"]
        slots: dict[int, tuple[float, ...]] = {}
        for frame in range(frames):
            played = play(kind, mesh, textures, frames, frame)
            assert (played.position >= np.array(part["bounds"]["min"]) - tolerance).all()
            assert (played.position <= np.array(part["bounds"]["max"]) + tolerance).all()
            if kind != "quads" and part["name"] not in objs[frame]:
                assert len(played.position) == 0
            elif kind != "quads":
                worst = max(worst, compare_meshes(played, objs[frame][part["name"]], tolerance))
            if kind in ("rigid", "quads"):
                table, corners = path.with_name(f"{frame + 1:02}.csv"), 36 if kind == "rigid" else 6
                places, widths = compare_particles(played, corners, table, slots)
                worst = max(worst, places.max())
                assert places.max() <= tolerance and (kind == "rigid" or widths.max() <= tolerance)
                # Between frames nothing leaps to a newborn's place, or turns the long way round.
                between = play(kind, mesh, textures, frames, min(frame + 0.5, frames - 1))
                assert np.abs(between.position - played.position).max() < 0.2
                assert (between.normal * played.normal).sum(axis=1).min() > 0.7
        assert not slots or len(set(slots.values())) < len(slots), "no slot was used again"
    print(f"{path.parent.name}, {about['texels']}: off by up to {worst:.1e} in {reach:.2f}")


def main() -> None:
    reader, folder = sys.argv[1:]
    meshes, picture = (import_glb, import_picture) if reader == "blender" else (parse_glb, read_exr)
    paths = sorted(Path(folder).glob("*/*.json"))
    for path in paths:
        check(path, meshes(path.with_suffix(".glb")), picture)
    print(f"{len(paths)} animations agree")


if __name__ == "__main__":
    main()
