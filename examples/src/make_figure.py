"""Models, paints, rigs and animates assets/figure.glb, a temple guardian. Needs NumPy and Pillow.

It is 1.8 m tall, faces +Z with Y up, and moves on the spot. Its halves are mirror images, and
share the textures.
"""

import io
from typing import Any

import numpy as np
from figure import armour, bake, motion
from figure.canvas import LIGHT
from figure.maths import MIRROR, quaternion
from figure.shapes import Surface
from figure.skeleton import JOINTS, PARENTS, Pose, sided
from glb import Floats, Glb, Track, animation
from PIL import Image  # type: ignore[import-not-found, unused-ignore]

HEIGHT = 1.8


def bind(part: armour.Part, pose: Pose) -> Surface:
    moved = [
        pose.carry(sided(joint, 1), part.surface.points) * weight[..., None]
        for joint, weight in part.weights().items()
    ]
    return Surface(np.sum(moved, 0))


def primitive(
    glb: Glb, parts: list[armour.Part], bound: list[Surface], charts: list[bake.Chart], scale: float
) -> dict[str, Any]:
    vertices: list[Floats] = []
    triangles = []
    for side in (1, -1):
        flip = MIRROR if side < 0 else np.ones(3)
        for part, surface, chart in zip(parts, bound, charts, strict=True):
            shares = np.zeros((*surface.points.shape[:2], len(JOINTS)))
            for joint, weight in part.weights().items():
                shares[..., JOINTS.index(sided(joint, side))] = weight
            columns = [surface.points * flip, surface.normals() * flip, chart.coordinates(), shares]
            used, corners = np.unique(surface.triangles(), return_inverse=True)
            triangles.append(corners.reshape(-1, 3)[:, ::side] + sum(map(len, vertices)))
            vertices.append(np.concatenate(np.dstack(columns))[used])
    points, normals, coordinates, weights = np.split(np.concatenate(vertices), [3, 6, 8], 1)
    joints = np.argsort(-weights, axis=1, kind="stable")[:, :4]
    # Rounding the running sum keeps the total at exactly 255.
    totals = np.rint(np.take_along_axis(weights, joints, 1).cumsum(1) * 255)
    shares = np.diff(totals, axis=1, prepend=0) / 255
    attributes = {
        "POSITION": glb.store(points * scale, "<f4", "VEC3"),
        "NORMAL": glb.store(normals, "<f4", "VEC3"),
        "TEXCOORD_0": glb.store_fractions(coordinates, "<u2", "VEC2"),
        "JOINTS_0": glb.store(joints * (shares > 0), "u1", "VEC4"),
        "WEIGHTS_0": glb.store_fractions(shares, "u1", "VEC4"),
    }
    indices = glb.store(np.concatenate(triangles).ravel(), "<u2", "SCALAR")
    return {"attributes": attributes, "indices": indices, "material": 0}


def material(glb: Glb, colour: Floats, light: Floats) -> dict[str, Any]:
    """The members of the document that describe the surface."""
    jpeg, png = io.BytesIO(), io.BytesIO()
    painted = Image.fromarray(np.rint(colour * 255).astype("u1"))
    painted.save(jpeg, "JPEG", quality=84, subsampling=0, optimize=True)
    glow = Image.fromarray(np.rint(light * 15).astype("u1"))
    levels = np.linspace(0, 1, 16) ** (1 / 2.2)
    glow.putpalette(np.rint(np.outer(levels, LIGHT) * 255).astype("u1").tobytes())
    glow.save(png, "PNG", optimize=True)
    surface = {"baseColorTexture": {"index": 0}, "metallicFactor": 0.2, "roughnessFactor": 0.42}
    return {
        "materials": [
            {
                "name": "guardian",
                "pbrMetallicRoughness": surface,
                "emissiveTexture": {"index": 1},
                "emissiveFactor": [1, 1, 1],
                "doubleSided": True,
            }
        ],
        "textures": [{"source": 0}, {"source": 1}],
        "images": [
            {"name": "colour", "mimeType": "image/jpeg", "bufferView": glb.view(jpeg.getvalue())},
            {"name": "glow", "mimeType": "image/png", "bufferView": glb.view(png.getvalue())},
        ],
    }


def rig(glb: Glb, pose: Pose, scale: float) -> dict[str, Any]:
    """The members of the document that describe the skeleton, bound in `pose`."""
    nodes: list[dict[str, Any]] = []
    for index, joint in enumerate(JOINTS):
        offset, rotation = pose.offset(joint) * scale, quaternion(pose.turns[joint])
        nodes.append(
            {"name": joint, "translation": offset.round(7).tolist()}
            | {"rotation": rotation.round(7).tolist()}
        )
        if PARENTS[joint]:
            nodes[JOINTS.index(PARENTS[joint])].setdefault("children", []).append(index)
    unbind = np.linalg.inv([pose.world(joint) for joint in JOINTS])
    unbind[:, :3, 3] *= scale
    matrices = glb.store(unbind.swapaxes(1, 2), "<f4", "MAT4")
    return {
        "scene": 0,
        "scenes": [{"nodes": [0, len(JOINTS)]}],
        "nodes": [*nodes, {"name": "figure", "mesh": 0, "skin": 0}],
        "skins": [{"joints": list(range(len(JOINTS))), "inverseBindMatrices": matrices}],
    }


def keyed(glb: Glb, clip: motion.Clip, scale: float) -> dict[str, Any]:
    poses = [*clip.poses, clip.poses[0]]
    times = glb.store(np.linspace(0, clip.seconds, len(poses)), "<f4", "SCALAR")
    ends = glb.store([0, clip.seconds], "<f4", "SCALAR")
    path = glb.store([pose.offset("pelvis") * scale for pose in poses], "<f4", "VEC3")
    tracks: list[Track] = [(0, "translation", times, path)]
    for index, joint in enumerate(JOINTS):
        turns = np.array([quaternion(pose.turns[joint]) for pose in poses])
        still = np.allclose(turns, turns[0])
        values = glb.store_fractions(turns[:2] if still else turns, "<i2", "VEC4")
        tracks.append((index, "rotation", ends if still else times, values))
    return animation(clip.name, tracks)


def figure() -> None:
    parts, pose, clips = armour.parts(), motion.bind_pose(), motion.clips()
    bound = [bind(part, pose) for part in parts]
    scale = HEIGHT / max(surface.points[..., 1].max() for surface in bound)
    charts = bake.lay_out(parts)
    glb = Glb()
    document = {
        "asset": {"version": "2.0", "generator": "Floe's make_figure.py"},
        "meshes": [{"name": "figure", "primitives": [primitive(glb, parts, bound, charts, scale)]}],
        "animations": [keyed(glb, clip, scale) for clip in clips],
    }
    textures = material(glb, *bake.bake(parts, charts, bound))
    glb.write("figure", document | rig(glb, pose, scale) | textures)


if __name__ == "__main__":
    figure()
