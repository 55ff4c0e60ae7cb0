"""Models, rigs and animates assets/hound.glb and assets/ant.glb. Needs NumPy.

Both face +X with Y up, and move on the spot.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise, product
from typing import Any

import numpy as np
from glb import Floats, Glb, Indices, Point, animation, unit

KEYS = 24


@dataclass
class Bone:
    """A joint at `start`, and the tapered limb that turns about it."""

    parent: int | None
    start: Point
    end: Point
    radii: tuple[float, float]

    def distance(self, points: Floats) -> Floats:
        axis, offset = np.subtract(self.end, self.start), points - self.start
        along = np.clip(offset @ axis / (axis @ axis), 0, 1)
        radius = self.radii[0] + along * (self.radii[1] - self.radii[0])
        return np.asarray(np.linalg.norm(offset - along[..., None] * axis, axis=-1) - radius)


@dataclass
class Clip:
    """From a phase in radians: each bone's rotation vector, and the lift of the first bone."""

    name: str
    seconds: float
    pose: Callable[[float], tuple[list[Point], float]]


def write_glb(
    name: str,
    vertices: Floats,
    triangles: Indices,
    weights: Floats,
    bones: list[Bone],
    clips: list[Clip],
) -> None:
    glb = Glb()
    store = glb.store

    a, b, c = vertices[triangles.T]
    normals = np.zeros_like(vertices)
    np.add.at(normals, triangles, np.cross(b - a, c - a)[:, None])
    joints = np.argsort(-weights, axis=1, kind="stable")[:, :4]
    shares = np.take_along_axis(weights, joints, 1)
    attributes = {
        "POSITION": store(vertices, "<f4", "VEC3"),
        "NORMAL": store(unit(normals), "<f4", "VEC3"),
        "JOINTS_0": store(joints * (shares > 0), "u1", "VEC4"),
        "WEIGHTS_0": store(shares / shares.sum(1, keepdims=True), "<f4", "VEC4"),
    }
    primitive = {"attributes": attributes, "indices": store(triangles.ravel(), "<u2", "SCALAR")}

    nodes: list[dict[str, Any]] = []
    unbind = np.tile(np.eye(4).ravel(), (len(bones), 1))
    for index, bone in enumerate(bones):
        origin = (0.0, 0.0, 0.0) if bone.parent is None else bones[bone.parent].start
        nodes.append({"translation": np.subtract(bone.start, origin).round(6).tolist()})
        if bone.parent is not None:
            nodes[bone.parent].setdefault("children", []).append(index)
        unbind[index, 12:15] = np.negative(bone.start)
    skin = {"joints": list(range(len(bones))), "inverseBindMatrices": store(unbind, "<f4", "MAT4")}

    animations = []
    for clip in clips:
        times = store(np.linspace(0, clip.seconds, KEYS + 1), "<f4", "SCALAR")
        poses = [clip.pose(math.tau * (key % KEYS) / KEYS) for key in range(KEYS + 1)]
        lifted = [np.add(bones[0].start, (0, lift, 0)) for _, lift in poses]
        tracks = [(0, "translation", times, store(lifted, "<f4", "VEC3"))]
        for index in range(len(bones)):
            turns = np.array([turns[index] for turns, _ in poses], float)
            half = np.linalg.norm(turns, axis=1, keepdims=True) / 2
            quaternions = np.hstack([unit(turns) * np.sin(half), np.cos(half)])
            tracks.append((index, "rotation", times, store(quaternions, "<f4", "VEC4")))
        animations.append(animation(clip.name, tracks))

    document = {
        "asset": {"version": "2.0", "generator": "Floe's make_animals.py"},
        "scene": 0,
        "scenes": [{"nodes": [0, len(bones)]}],
        "nodes": [*nodes, {"name": name, "mesh": 0, "skin": 0}],
        "meshes": [{"primitives": [primitive]}],
        "skins": [skin],
        "animations": animations,
    }
    glb.write(name, document)


def surface_of(
    field: Callable[[Floats], Floats], low: Point, high: Point, cell: float
) -> tuple[Floats, Indices]:
    """Surface nets: a quad across each grid edge where the field changes sign."""
    axes = [np.arange(a, b, cell) for a, b in zip(low, high, strict=True)]
    inside = field(np.stack(np.meshgrid(*axes, indexing="ij"), -1)) < 0
    steps, quads = np.eye(3, dtype=int), []
    for axis in range(3):
        u, v = steps[(axis + 1) % 3], steps[(axis + 2) % 3]
        for at in np.argwhere(np.diff(inside, axis=axis)):
            quad = [at - u - v, at - v, at, at - u]
            quads.append(quad if inside[tuple(at)] else quad[::-1])
    cells, corners = np.unique(np.reshape(quads, (-1, 3)), axis=0, return_inverse=True)
    corners = corners.reshape(-1, 4)
    vertices = low + (cells + 0.5) * cell
    for _ in range(6):
        sums = np.zeros_like(vertices)
        np.add.at(sums, corners, vertices[corners].mean(1, keepdims=True))
        vertices = sums / np.bincount(corners.ravel())[:, None]
        slope = np.stack([field(vertices + d) - field(vertices - d) for d in steps * 1e-3], 1)
        vertices -= unit(slope) * field(vertices)[:, None]
    return vertices, corners[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def hound() -> None:
    bones = [
        Bone(None, (0.0, 1.0, 0), (0.42, 0.96, 0), (0.17, 0.25)),  # chest
        Bone(0, (0.0, 1.0, 0), (-0.5, 1.04, 0), (0.17, 0.17)),  # loins
        Bone(0, (0.52, 1.06, 0), (0.84, 1.36, 0), (0.16, 0.11)),  # neck
        Bone(2, (0.9, 1.41, 0), (1.24, 1.33, 0), (0.13, 0.05)),  # head
        Bone(1, (-0.62, 1.1, 0), (-0.95, 1.14, 0), (0.05, 0.08)),  # tail
        Bone(4, (-0.95, 1.14, 0), (-1.3, 1.22, 0), (0.08, 0.04)),
    ]
    for z in (-0.15, 0.15):
        n = len(bones)
        bones += [
            Bone(3, (0.86, 1.5, z * 0.6), (0.79, 1.7, z * 0.85), (0.05, 0.035)),  # ear
            Bone(0, (0.45, 0.95, z), (0.4, 0.56, z), (0.11, 0.06)),  # foreleg
            Bone(n + 1, (0.4, 0.56, z), (0.43, 0.2, z), (0.06, 0.045)),
            Bone(n + 2, (0.43, 0.2, z), (0.48, 0.06, z), (0.045, 0.055)),
            Bone(1, (-0.5, 0.98, z), (-0.38, 0.62, z), (0.14, 0.075)),  # hind leg
            Bone(n + 4, (-0.38, 0.62, z), (-0.6, 0.34, z), (0.07, 0.045)),
            Bone(n + 5, (-0.6, 0.34, z), (-0.54, 0.06, z), (0.045, 0.055)),
        ]

    def nearness(points: Floats, blend: float) -> Floats:
        return np.stack([np.exp(-bone.distance(points) / blend) for bone in bones], -1)

    def gait(reach: float, lag: float) -> Callable[[float], tuple[list[Point], float]]:
        """`lag` is how far the right legs are behind the left, in radians."""

        def pose(t: float) -> tuple[list[Point], float]:
            def wave(size: float, shift: float, middle: float = 0) -> Point:
                return (0, 0, reach * (middle + size * math.sin(t + shift)))

            turns = [wave(0.09, 1.2), wave(-0.2, 0.2), wave(-0.1, 1.2, -0.15), wave(0.06, 0, 0.12)]
            turns += [wave(0.25, -1.0), wave(0.3, -2.0)]
            for side in (0, -lag):
                turns += [wave(0.2, -1, 0.3), wave(0.6, side, 0.05), wave(0.35, side + 0.9, 0.2)]
                turns += [wave(-0.5, side + 1.9, -0.5), wave(-0.5, side + 0.3, -0.05)]
                turns += [wave(0.3, side + 1.9, -0.1), wave(-0.4, side + 1.3, 0.15)]
            return turns, reach * 0.06 * math.sin(t + 0.3)

        return pose

    vertices, triangles = surface_of(
        lambda points: -0.025 * np.log(nearness(points, 0.025).sum(-1)),
        (-1.5, -0.1, -0.45),
        (1.5, 1.9, 0.45),
        0.04,
    )
    clips = [Clip("Run", 0.8, gait(1, 0.6)), Clip("Walk", 1.4, gait(0.5, math.pi))]
    write_glb("hound", vertices, triangles, nearness(vertices, 0.035), bones, clips)


def ant() -> None:
    """One unit long, with its feet on y = 0. Few triangles, since it is drawn by the thousand."""
    vertices: list[Floats] = []
    triangles: list[tuple[int, int, int]] = []
    owners: list[int] = []

    def tube(bone: int, sides: int, spine: list[Point], radii: list[float]) -> None:
        """Pointed at both ends; `radii` are those of the points between."""
        points, first = np.array(spine, float), len(vertices)
        vertices.append(points[0])
        rings = [[first] * sides]
        for i, radius in enumerate(radii, 1):
            forward = unit(points[i + 1] - points[i - 1])
            right = unit(np.cross(forward, (0.01, 1, 0)))
            up = np.cross(forward, right)
            rings.append(list(range(len(vertices), len(vertices) + sides)))
            for angle in np.arange(sides) * math.tau / sides:
                vertices.append(points[i] + radius * (right * np.cos(angle) + up * np.sin(angle)))
        rings.append([len(vertices)] * sides)
        vertices.append(points[-1])
        owners.extend([bone] * (len(vertices) - first))
        for (back, front), i in product(pairwise(rings), range(sides)):
            a, b, c, d = back[i - 1], back[i], front[i], front[i - 1]
            triangles.extend(face for face in ((a, b, c), (a, c, d)) if len(set(face)) == 3)

    abdomen = [(-0.5, 0.12, 0.0), (-0.41, 0.16, 0), (-0.28, 0.19, 0), (-0.15, 0.19, 0)]
    tube(0, 6, [*abdomen, (-0.07, 0.17, 0)], [0.095, 0.13, 0.095])
    tube(0, 5, [(-0.13, 0.17, 0), (0, 0.18, 0), (0.13, 0.2, 0), (0.23, 0.2, 0)], [0.05, 0.07])
    tube(0, 6, [(0.18, 0.21, 0), (0.24, 0.22, 0), (0.34, 0.2, 0), (0.43, 0.15, 0)], [0.09, 0.085])
    bones = [Bone(None, (0, 0, 0), (1, 0, 0), (0, 0))]
    for side in (-1, 1):
        feeler = [(0.33, 0.25, side * 0.03), (0.4, 0.34, side * 0.13), (0.58, 0.24, side * 0.2)]
        tube(0, 3, feeler, [0.018])
        for hip, knee, foot in ((0.12, 0.22, 0.36), (0.06, 0.05, 0.02), (0.0, -0.13, -0.34)):
            leg = [(hip, 0.16, side * 0.02), (knee, 0.25, side * 0.2), (foot, 0, side * 0.38)]
            tube(len(bones), 3, leg, [0.028])
            bones.append(Bone(0, leg[0], leg[2], (0, 0)))

    def tripod(t: float) -> tuple[list[Point], float]:
        turns: list[Point] = [(0, 0.04 * math.sin(t), 0)]
        for leg in range(6):
            side, phase = (-1 if leg < 3 else 1), t + math.pi * leg
            turns.append((-side * 0.3 * max(0, math.cos(phase)), side * 0.4 * math.sin(phase), 0))
        return turns, 0

    weights = np.eye(len(bones))[owners]
    clips = [Clip("Walk", 1, tripod)]
    write_glb("ant", np.array(vertices), np.array(triangles), weights, bones, clips)


if __name__ == "__main__":
    hound()
    ant()
