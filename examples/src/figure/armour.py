"""The left half of the figure, plate by plate. Each tucks only a little way under the next."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from glb import Floats

from figure import ornament
from figure.canvas import Canvas
from figure.maths import cos, ease, sin, turn
from figure.shapes import HALF, ROUND, Surface, boss, feather, lathe, loft, peak, smooth
from figure.skeleton import HEEL, PLACES


@dataclass
class Part:
    surface: Surface
    paint: Callable[[Canvas], None]
    joint: str
    # Joints that take over in turn, each between two places along `axis`.
    blends: tuple[tuple[str, float, float], ...] = ()
    axis: int = 1
    # Texels to the metre, against other parts.
    detail: float = 1

    def weights(self) -> dict[str, Floats]:
        along = self.surface.points[..., self.axis]
        weights = {self.joint: np.ones_like(along)}
        for joint, start, end in self.blends:
            share = ease(along, start, end)
            weights = {name: w * (1 - share) for name, w in weights.items()} | {joint: share}
        return weights


def crest() -> Surface:
    """A fan from the brow to the nape. Its rows run from its rim in to the helm."""
    # The root and the tip, as height and depth, and half the thickness.
    ribs = [
        (1.775, 0.09, 1.865, 0.15, 0.004),
        (1.81, 0.055, 1.935, 0.085, 0.02),
        (1.825, -0.005, 1.955, -0.025, 0.025),
        (1.805, -0.07, 1.905, -0.15, 0.024),
        (1.76, -0.1, 1.79, -0.225, 0.02),
        (1.715, -0.108, 1.665, -0.23, 0.013),
        (1.68, -0.11, 1.55, -0.2, 0.003),
    ]
    y, z, tip_y, tip_z, thick = smooth(ribs, 4).T
    thick[[0, -1]] = 0
    out, wide = np.array([(1, 0), (0.97, 0.7), (0.85, 1), (0.25, 0.55), (0, 0.65)]).T[..., None]
    return Surface(np.stack([thick * wide, y + (tip_y - y) * out, z + (tip_z - z) * out], -1))


def head() -> list[Part]:
    dome = [
        (1.835, 0, -0.004, -0.004),
        (1.824, 0.038, 0.042, -0.052),
        (1.79, 0.072, 0.084, -0.095, 0.004),
        (1.742, 0.087, 0.108, -0.112, 0.024),
    ]
    visor = [(1.738, 0.079, 0.097, -0.1, 0.026), (1.698, 0.078, 0.097, -0.1, 0.026)]
    mask = [
        (1.707, 0.083, 0.103, -0.1, 0.026),
        (1.668, 0.078, 0.102, -0.09, 0.032),
        (1.622, 0.054, 0.088, -0.06, 0.046),
    ]
    nape = [(1.735, 0.086, 0.1, -0.108), (1.675, 0.087, 0.09, -0.108), (1.625, 0.1, 0.08, -0.128)]
    surfaces = [
        (loft(dome, HALF, 14, 2, keel=0.12).hemmed(bottom=0.012), ornament.dome),
        (loft(visor, (0, 90), 7, keel=0.12), ornament.visor),
        (loft(mask, (0, 103), 8, 2, keel=0.16).hemmed(0.003, 0.005, 0.002), ornament.mask),
        (loft(nape, (84, 180), 7, 2).hemmed(bottom=0.008), ornament.nape),
        (boss(0.028, ROUND, 14).placed((0.092, 1.716, 0), turn(z=-90)), ornament.jewel),
    ]
    for length, back in ((0.19, 10), (0.165, 28), (0.135, 47)):
        blade = feather(length, 0.05, 0.04).placed((0.086, 1.72, -0.008), turn(-back, -28, -12))
        surfaces.append((blade, ornament.wing))
    neck = lathe([(1.665, 0.056), (1.61, 0.05), (1.545, 0.06)], HALF, 6).placed((0, 0, -0.01))
    return [
        *(Part(surface, paint, "head", detail=1.5) for surface, paint in surfaces),
        Part(crest(), ornament.crest, "head", detail=0.9),
        Part(neck, ornament.ribs, "chest", (("neck", 1.55, 1.6), ("head", 1.61, 1.66))),
    ]


def torso() -> list[Part]:
    def bib(angle: Floats) -> Floats:
        return cos(angle) ** 2 * (0.8 + 0.3 * cos(angle))

    gorget = [(1.612, 0.07, 0.056, -0.088, 0.05), (1.553, 0.073, 0.06, -0.087, 0.022)]
    collar = [
        (1.567, 0.07, 0.058, -0.084, 0.026),
        (1.548, 0.115, 0.106, -0.118, 0.046),
        (1.518, 0.168, 0.148, -0.146, 0.062),
    ]
    cuirass = [
        (1.508, 0.15, 0.12, -0.12, 0.05),
        (1.462, 0.186, 0.14, -0.134, 0.038),
        (1.385, 0.19, 0.152, -0.134, 0.014),
        (1.3, 0.168, 0.138, -0.119),
        (1.23, 0.141, 0.113, -0.1, -0.03),
    ]
    belt = [(1.1, 0.132, 0.108, -0.103, 0.018), (1.055, 0.146, 0.118, -0.116, 0.018)]
    waist = (("spine", 1.08, 1.16), ("chest", 1.17, 1.27))
    parts = [
        Part(loft(gorget, HALF, 10, 1, 2.15).hemmed(top=0.007), ornament.plate, "chest"),
        Part(
            loft(collar, HALF, 16, 2, 2.15, dip=bib).hemmed(bottom=0.008),
            ornament.collar,
            "chest",
            detail=1.3,
        ),
        Part(
            loft(cuirass, HALF, 16, 2, 2.4, 0.06).hemmed(bottom=0.013, height=0.005),
            ornament.cuirass,
            "chest",
            detail=1.3,
        ),
        Part(boss(0.036, HALF, 10).placed((0, 1.352, 0.158), turn(94)), ornament.jewel, "chest"),
        Part(loft(belt, HALF, 14, 1, 2.2).hemmed(0.007, 0.007), ornament.belt, "pelvis"),
        Part(boss(0.038, HALF, 8).placed((0, 1.056, 0.124), turn(84)), ornament.jewel, "pelvis"),
    ]
    for top, bottom, wide in ((1.28, 1.19, 0.131), (1.2, 1.145, 0.124), (1.155, 1.09, 0.121)):
        rows = [
            (top, wide - 0.005, wide - 0.034, 0.04 - wide, 0.012),
            (bottom, wide + 0.002, wide - 0.024, 0.033 - wide, 0.018),
        ]
        lame = loft(rows, HALF, 12, 1, 2.2, 0.08)
        parts.append(Part(lame, ornament.lame, "pelvis", waist))
    return parts


def cloth(joint: str, rows: list[tuple[float, float, float, float]]) -> Part:
    """One sheet, from rows of height, half width, depth and the drop of its middle."""
    y, wide, z, drop = smooth(rows, 3).T[..., None]
    across = np.linspace(0, 1, 5)[:: int(np.sign(rows[0][2]))]
    folds = 0.004 * cos(across * 540) * ease(y, 1.05, 0.6) - 0.014 * across**2
    points = np.stack([wide * across, y - drop * (1 - across), z + np.sign(z) * folds], -1)
    blends = ((joint, 1.07, 1.0), (joint + "_end", 0.87, 0.71))
    return Part(Surface(points), ornament.tabard, "pelvis", blends, detail=1.1)


def skirt() -> list[Part]:
    kilt = [
        (1.05, 0.14, 0.108, -0.108, 0.015),
        (0.95, 0.184, 0.12, -0.13),
        (0.84, 0.204, 0.124, -0.132),
        (0.745, 0.222, 0.128, -0.136, 0.05),
    ]
    pleated = loft(kilt, (9, 171), 20, 2, 2.7)
    pleated.points[:, 1::2] += 0.005 * pleated.normals()[:, 1::2]
    hips = [(0.97, 0.1, 0.09, -0.1), (0.89, 0.06, 0.07, -0.08), (0.86, 0, 0, 0)]
    follow = (("thigh", 1.06, 0.86),)
    front = [(1.04, 0.07, 0.128, 0), (0.79, 0.08, 0.156, 0), (0.55, 0.074, 0.158, 0.08)]
    back = [(1.055, 0.08, -0.122, 0), (0.79, 0.1, -0.162, 0), (0.55, 0.112, -0.164, 0.06)]
    parts = [
        Part(pleated, ornament.kilt, "pelvis", follow),
        Part(loft(hips, HALF, 4), ornament.ribs, "pelvis", detail=0.4),
        cloth("tabard", front),
        cloth("train", back),
    ]
    upper = [(1.05, 0.148, 0.118, -0.12), (1.015, 0.178, 0.128, -0.134, 0.01)]
    upper += [(0.98, 0.199, 0.133, -0.143, 0.03)]
    lower = [(0.985, 0.186, 0.127, -0.136, 0.02), (0.95, 0.204, 0.132, -0.142, 0.03)]
    lower += [(0.92, 0.219, 0.137, -0.147, 0.05)]
    for rows, arc in ((upper, (38, 142)), (lower, (48, 132))):
        tasset = loft(rows, arc, 8, 1, 2.6, dip=lambda a: peak(a, 90, 50)).hemmed(bottom=0.009)
        parts.append(Part(tasset, ornament.plate, "pelvis", follow))
    return parts


def ball(radius: float) -> Surface:
    """A joint. Its lower pole stays within the limb that carries it, and is left open."""
    angles = [90, 55, 20, -20, -60]
    return lathe(list(zip(radius * sin(angles), radius * cos(angles), strict=True)), ROUND, 10)


def arm() -> list[Part]:
    shoulder, elbow, wrist = PLACES["arm.L"], PLACES["forearm.L"], PLACES["hand.L"]

    def outward(angle: Floats) -> Floats:
        return peak(angle, 90, 80)

    cap = [
        (0.09, 0, 0, 0),
        (0.079, 0.054, 0.058, -0.058),
        (0.045, 0.098, 0.102, -0.102, 0.004),
        (-0.004, 0.122, 0.12, -0.12, 0.022),
    ]
    pauldron = loft(cap, ROUND, 24, 2, dip=outward).hemmed(bottom=0.01, height=0.005)
    pauldron.points[..., 0] += 0.03 * ease(pauldron.points[..., 0], 0.07, 0.16)
    upper = [
        (0, 0.056, 0.058, -0.058),
        (-0.13, 0.058, 0.066, -0.062),
        (-0.21, 0.052, 0.058, -0.055),
        (-0.268, 0.041, 0.04, -0.044, -0.015),
    ]
    # Modelled with its shield to the front, and then turned outward.
    vambrace = [
        (-0.035, 0.056, 0.066, -0.05, -0.05),
        (-0.09, 0.058, 0.06, -0.052, -0.012),
        (-0.18, 0.043, 0.043, -0.039),
        (-0.238, 0.036, 0.033, -0.031),
    ]
    parts = [
        Part(
            pauldron.placed(shoulder + (0.004, 0.022, 0), turn(z=-16)),
            ornament.pauldron,
            "pauldron",
            detail=1.2,
        ),
        Part(loft(upper, ROUND, 12, 2).placed(shoulder), ornament.limb, "arm"),
        Part(ball(0.044).placed(elbow), ornament.ribs, "forearm", detail=0.7),
        Part(
            loft(vambrace, ROUND, 12, 2, keel=0.1).hemmed(0.008, 0.008).placed(elbow, turn(y=90)),
            ornament.guard,
            "forearm",
            detail=1.2,
        ),
    ]
    for top, radius in ((-0.015, 0.102), (-0.06, 0.085)):
        rows = [
            (top, radius - 0.018, radius - 0.016, 0.016 - radius),
            (top - 0.045, radius, radius - 0.006, 0.006 - radius, 0.022),
        ]
        lame = loft(rows, (-40, 220), 12, dip=outward).hemmed(bottom=0.008)
        parts.append(Part(lame.placed(shoulder), ornament.plate, "arm"))
    return parts + hand(wrist)


def hand(wrist: Floats) -> list[Part]:
    palm = [
        (0.02, 0.024, 0.028, -0.028),
        (-0.01, 0.021, 0.029, -0.029),
        (-0.045, 0.021, 0.044, -0.043),
        (-0.095, 0.016, 0.047, -0.046),
        (-0.108, 0, 0.038, -0.038),
    ]

    def digit(length: float, radius: float) -> Surface:
        rings = [(0.012, 1), (-0.012, 1.05), (-0.04, 1), (-0.7 * length, 0.92)]
        rings += [(0.004 - length, 0.72), (-length, 0)]
        return lathe([(y, radius * share) for y, share in rings], ROUND, 6)

    thumb = digit(0.088, 0.0135).placed(PLACES["thumb.L"], turn(-40, 0, -10))
    parts = [
        Part(loft(palm, ROUND, 12, 1, 2.6).placed(wrist), ornament.hand, "hand", detail=1.4),
        Part(thumb, ornament.finger, "thumb"),
    ]
    blends = (("fingers", 0.825, 0.8), ("knuckles", 0.785, 0.76), ("tips", 0.755, 0.73))
    for z, length in ((0.034, 0.094), (0.0115, 0.102), (-0.0115, 0.096), (-0.034, 0.08)):
        finger = digit(length, 0.011).placed(PLACES["fingers.L"] + (0, 0, z), turn(-z * 150))
        parts.append(Part(finger, ornament.finger, "hand", blends))
    return parts


def leg() -> list[Part]:
    at = (PLACES["thigh.L"][0], 0, 0)
    thigh = [
        (0.9, 0.082, 0.088, -0.088),
        (0.76, 0.084, 0.09, -0.082),
        (0.64, 0.069, 0.075, -0.067),
        (0.56, 0.059, 0.058, -0.05, 0.015),
    ]
    greave = [
        (0.49, 0.062, 0.056, -0.064, -0.015),
        (0.39, 0.074, 0.062, -0.09),
        (0.27, 0.057, 0.053, -0.065),
        (0.17, 0.045, 0.046, -0.048),
        (0.1, 0.055, 0.062, -0.06, -0.02),
    ]
    cop = [
        (0.622, 0, 0.082, 0.082),
        (0.575, 0.042, 0.086, 0.01),
        (0.53, 0.056, 0.088, -0.015),
        (0.49, 0.044, 0.076, 0.005),
        (0.455, 0, 0.066, 0.066),
    ]
    # From toe to heel: a depth, half a width and a height.
    ball_z = PLACES["toes.L"][2]
    foot = [(0.222, 0, 0), (0.2, 0.026, 0.026), (0.165, 0.044, 0.04), (ball_z, 0.053, 0.052)]
    foot += [(0.08, 0.051, 0.078), (0.035, 0.047, 0.122), (-0.02, 0.046, 0.125)]
    foot += [(-0.055, 0.04, 0.095), (-HEEL, 0.02, 0)]
    z, wide, high = np.array(foot).T[..., None]
    angle = np.linspace(90, -90, 11)
    arch = np.stack([wide * sin(angle), high * cos(angle).round(9) ** 0.7, z + 0 * angle], -1)
    toes = (("toes", ball_z - 0.03, ball_z + 0.03),)
    return [
        Part(loft(thigh, ROUND, 12, 2).placed(at), ornament.limb, "thigh", detail=0.8),
        Part(ball(0.055).placed(PLACES["shin.L"]), ornament.ribs, "shin", detail=0.6),
        Part(loft(cop, (-90, 90), 8, keel=0.2).placed(at), ornament.cop, "shin"),
        Part(
            loft(greave, ROUND, 16, 2, keel=0.16).hemmed(0.01, 0.01).placed(at),
            ornament.guard,
            "shin",
            detail=0.9,
        ),
        Part(Surface(arch).placed(at), ornament.sabaton, "foot", toes, 2, 0.8),
        Part(Surface(arch[:, [-1, 0]]).placed(at), ornament.gold, "foot", toes, 2, 0.2),
    ]


def parts() -> list[Part]:
    return [*head(), *torso(), *skirt(), *arm(), *leg()]
