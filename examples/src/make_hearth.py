"""Models the camp fire's hearth, with the fire's light painted onto its vertices.

Run it with no arguments to write examples/assets/hearth.ply again.
"""

import math
import random
import struct
from collections.abc import Callable
from pathlib import Path

Point = tuple[float, float, float]
Ball = tuple[Point, float]
# From two coordinates in 0..1: a point, its colour, and the light that it gives off.
Surface = Callable[[float, float], tuple[Point, Point, Point]]

NIGHT: Point = (0.002, 0.0025, 0.005)
FIRELIGHT: Point = (1.0, 0.36, 0.1)
MOONLIGHT: Point = (0.02, 0.03, 0.055)
DARK: Point = (0.0, 0.0, 0.0)
LAMPS: list[Point] = [(0.0, 0.85, 0.0)] + [
    (0.17 * math.cos(turn), 0.36 + 0.04 * turn, 0.17 * math.sin(turn)) for turn in range(7)
]


def along(start: Point, step: Point, amount: float) -> Point:
    return (start[0] + step[0] * amount, start[1] + step[1] * amount, start[2] + step[2] * amount)


def scaled(point: Point, factor: float) -> Point:
    return along(DARK, point, factor)


def dot(a: Point, b: Point) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Point, b: Point) -> Point:
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


def unit(a: Point) -> Point:
    return scaled(a, 1 / (math.sqrt(dot(a, a)) or 1))


def ease(low: float, high: float, value: float) -> float:
    share = min(max((value - low) / (high - low), 0), 1)
    return share * share * (3 - 2 * share)


def ripple(point: Point, scale: float) -> float:
    """Smooth noise, mostly within -1..1."""
    x, y, z = scaled(point, scale)
    return (
        math.sin(x + 1.7 * math.sin(0.9 * z + 1.3 * y))
        + math.sin(1.2 * y + 1.9 * math.sin(1.1 * x + 2))
        + math.sin(z + 1.5 * math.sin(0.8 * y + 1.4 * x + 4))
    ) / 2


def ground(u: float, v: float) -> tuple[Point, Point, Point]:
    radius, turn = 0.9 * v + 2.6 * v**4, math.tau * u
    flat = (radius * math.cos(turn), 0.0, -radius * math.sin(turn))
    height = 0.008 * ripple(flat, 9) + 0.004 * ripple(flat, 23)
    soil = (0.035 + 0.17 * ease(0.35, 0.75, radius)) * (1 + 0.2 * ripple(flat, 15))
    embers = ease(0.46, 0.15, radius) * ease(-0.5, 1.0, ripple(flat, 42))
    glow = (embers, 0.2 * embers**2, 0.01 * embers**3)
    return (flat[0], height, flat[2]), scaled((1, 0.85, 0.7), soil), glow


def stone(centre: Point, radius: float, grey: float) -> Surface:
    def surface(u: float, v: float) -> tuple[Point, Point, Point]:
        turn, tilt = math.tau * u, 0.02 + 2.1 * v
        ring = math.sin(tilt)
        out = (ring * math.cos(turn), 0.72 * math.cos(tilt), -ring * math.sin(turn))
        seed = along(out, centre, 9)
        point = along(centre, out, radius * (1 + 0.11 * ripple(seed, 2) + 0.025 * ripple(seed, 6)))
        return point, scaled((1, 0.97, 0.95), grey * (1 + 0.15 * ripple(point, 60))), DARK

    return surface


def log(foot: Point, tip: Point, radius: float) -> Surface:
    axis = along(tip, foot, -1)
    side = unit(cross(axis, (0, 1, 0)))
    over = unit(cross(side, axis))

    def surface(u: float, v: float) -> tuple[Point, Point, Point]:
        out = along(scaled(side, math.cos(math.tau * u)), over, math.sin(math.tau * u))
        share, cap = min(max((v - 0.07) / 0.9, 0), 1), min(v / 0.07, (1 - v) / 0.03, 1)
        bark = ripple(along(along(out, axis, 0.8 * share), foot, 5), 5)
        width = radius * cap * (1 - 0.35 * share**3) * (1 + 0.08 * bark)
        point = along(along(foot, axis, share), out, width)
        burnt = ease(0.1, 0.6, share)
        wood = scaled((0.3, 0.19, 0.12), (1 + 0.5 * bark) * (1 - 0.9 * burnt))
        heat = burnt * ease(0.1, 1.0, ripple(point, 55) - 0.5 * out[1] + 0.15)
        return point, (0.5, 0.36, 0.22) if v < 0.065 else wood, (heat, 0.16 * heat**2, 0)

    return surface


def lit(point: Point, normal: Point, colour: Point, glow: Point, balls: list[Ball]) -> Point:
    """Lambert's law, with soft shadows from balls that stand in for the stones and logs."""
    others = [(c, r) for c, r in balls if math.dist(c, point) > 1.3 * r or point[1] < 0.015]
    fire = 0.0
    for lamp in LAMPS:
        reach, way = math.dist(lamp, point), unit(along(lamp, point, -1))
        light = max(0.85 * dot(normal, way) + 0.15, 0) / (0.25 + reach * reach)
        for centre, radius in others:
            nearest = min(max(dot(along(centre, point, -1), way), 0), reach)
            light *= ease(0.6, 1.25, math.dist(along(point, way, nearest), centre) / radius)
        fire += 1.7 * light / len(LAMPS)
    total = along(scaled(FIRELIGHT, fire), MOONLIGHT, 0.55 + 0.45 * normal[1])
    shown = along((total[0] * colour[0], total[1] * colour[1], total[2] * colour[2]), glow, 1)
    return along(NIGHT, shown, ease(3.0, 0.6, math.hypot(point[0], point[2])) ** 2)


def srgb(light: float) -> int:
    light = min(max(light, 0), 1)
    return round(255 * (12.92 * light if light < 0.0031308 else 1.055 * light ** (1 / 2.4) - 0.055))


def main() -> None:
    chance = random.Random(4)
    parts: list[tuple[Surface, int, int]] = [(ground, 96, 48)]
    balls: list[Ball] = []
    for index in range(14):
        turn, radius = math.tau * (index + chance.uniform(0, 0.25)) / 14, chance.uniform(0.1, 0.15)
        centre = (0.66 * math.cos(turn), 0.025, 0.66 * math.sin(turn))
        parts.append((stone(centre, radius, chance.uniform(0.22, 0.4)), 18, 9))
        balls.append((centre, 0.8 * radius))
    for index in range(6):
        turn, radius = math.tau * (index + chance.uniform(0, 0.3)) / 6, chance.uniform(0.045, 0.06)
        foot = (0.49 * math.cos(turn), 0.045, 0.49 * math.sin(turn))
        tip = (0.07 * math.cos(turn + 1.6), chance.uniform(0.24, 0.4), 0.07 * math.sin(turn + 1.6))
        parts.append((log(foot, tip, radius), 14, 30))

    vertices: list[bytes] = []
    faces: list[bytes] = []
    for surface, around, rows in parts:
        first = len(vertices)
        for row in range(rows + 1):
            for column in range(around):
                u, v = column / around, row / rows
                point, colour, glow = surface(u, v)
                within = min(max(v, 0.01), 0.99)
                steps = [
                    along(surface(u + du, within + dv)[0], surface(u - du, within - dv)[0], -1)
                    for du, dv in ((0, 0.005), (0.005, 0))
                ]
                shade = lit(point, unit(cross(steps[0], steps[1])), colour, glow, balls)
                vertices.append(struct.pack("<3f3B", *point, *map(srgb, shade)))
                if row < rows:
                    a, b = (first + row * around + (column + step) % around for step in (0, 1))
                    faces.append(struct.pack("<B4H", 4, a, a + around, b + around, b))

    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(vertices)}"]
    header += [f"property float {name}" for name in "xyz"]
    header += [f"property uchar {name}" for name in ("red", "green", "blue")]
    header += [f"element face {len(faces)}", "property list uchar ushort vertex_indices"]
    path = Path(__file__).parent.parent / "assets" / "hearth.ply"
    path.write_bytes("\n".join([*header, "end_header", ""]).encode() + b"".join(vertices + faces))


if __name__ == "__main__":
    main()
