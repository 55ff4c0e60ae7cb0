"""How each part is painted. Hems are gold already."""

import numpy as np
from glb import Floats

from figure.canvas import (
    BRONZE,
    CARNELIAN,
    GOLD,
    IVORY,
    LAPIS,
    NIGHT,
    SHADOW,
    VERDIGRIS,
    Canvas,
    zigzag,
)


def from_front(c: Canvas) -> Floats:
    """Degrees round a limb, either way."""
    return np.asarray(abs((c.u * 360 + 90) % 360 - 180))


def ribs(c: Canvas) -> None:
    c.fill(BRONZE)
    c.lay(zigzag(c.top / 0.016) < 0.3, SHADOW, -1)


def gold(c: Canvas) -> None:
    c.fill(GOLD)


def jewel(c: Canvas) -> None:
    c.fill(GOLD)
    c.inlay(c.top, 0.3 * c.top.max())


def dome(c: Canvas) -> None:
    c.fill(LAPIS)
    c.teeth(c.u * 9 + 0.5, c.bottom / 0.022, GOLD)
    c.lay(abs(c.bottom - 0.032) < 0.0018, GOLD)
    c.lay(c.x < 0.02, GOLD)


def visor(c: Canvas) -> None:
    c.fill(SHADOW)
    c.shine((abs(c.bottom - 0.021) < 0.0062 * (1 - (c.x / 0.076) ** 4)) & (c.z > 0.02))


def mask(c: Canvas) -> None:
    c.fill(IVORY)
    cheek = c.left - 0.1 + np.minimum(c.top, 0.035) * 0.2 + np.maximum(c.top - 0.035, 0) * 0.85
    c.lay(cheek > 0, LAPIS, 0)
    c.lay(abs(cheek) < 0.003, GOLD)
    slit = c.x - 0.0095 * (1 - c.top / 0.12)
    c.lay(slit < 0.003, GOLD)
    c.lay((slit < 0) & (c.top < 0.085), SHADOW, -1)
    c.shine((slit < -0.003) & (c.top < 0.085))


def nape(c: Canvas) -> None:
    c.fill(LAPIS)
    c.lay((zigzag(c.bottom / 0.026 + 0.1) > 0.62) | (c.left < 0.007), GOLD)


def crest(c: Canvas) -> None:
    c.fill(CARNELIAN)
    c.lay(zigzag(c.u * 28) < 0.14, (0.58, 0.1, 0.1), -0.3)
    c.lay(c.bottom < 0.026, GOLD)
    c.inlay(c.bottom - 0.017, 0.0015)


def wing(c: Canvas) -> None:
    c.fill(GOLD)
    c.lay(zigzag(c.u * 2) < np.minimum(c.top * 8 - 0.3, 0.4), LAPIS, 0)


def collar(c: Canvas) -> None:
    c.fill(IVORY)
    down = c.top / (c.top + c.bottom)
    c.stripe(down, -1, 0.42, VERDIGRIS)
    c.lay((down < 0.42) & (zigzag(c.u * 16) < 0.16), GOLD)
    c.stripe(down, 0.42, 0.5, GOLD)
    c.teeth(c.u * 16, (1 - down) / 0.42, CARNELIAN)


def cuirass(c: Canvas) -> None:
    """A winged sun in front, and a spine of light behind."""
    c.fill(LAPIS)
    front = c.z > 0
    x, y = c.x, c.y - 1.352 - 0.3 * c.x
    radius, angle = np.hypot(x, y), np.degrees(np.arctan2(0.022 - y, x + 0.03))
    fan = (angle > 0) & (angle < 54)
    quill = zigzag(angle / 9)
    span = 0.168 - np.floor(angle / 9) * 0.018 + 0.012 * np.sqrt(quill)
    c.lay(fan & (radius < span) & (quill > 0.16), GOLD)
    c.lay(fan & (radius < span * 0.6) & front, NIGHT, 0)
    c.lay(fan & (radius < span * 0.6 - 0.004) & (quill > 0.2) & front, IVORY)
    c.inlay(c.bottom - 0.014)
    c.lay(~front & (x < 0.014), GOLD)
    c.inlay(x, 0.003, ~front)
    c.inlay(x, 0.002, c.y < 1.34)


def lame(c: Canvas) -> None:
    c.fill(VERDIGRIS)
    c.stripe(c.bottom, -1, 0.006, GOLD)
    c.inlay(c.x, 0.002, c.bottom > 0.008)


def belt(c: Canvas) -> None:
    c.fill(NIGHT)
    c.meander(c.u * 11, (c.top - 0.005) / (c.top + c.bottom - 0.01), GOLD)


def kilt(c: Canvas) -> None:
    c.fill(IVORY)
    c.lay(zigzag(c.u * 10) < 0.1, (0.76, 0.68, 0.54), -0.4)
    c.stripe(c.bottom, -1, 0.036, LAPIS)
    c.teeth(c.u * 10, (c.bottom - 0.008) / 0.022, GOLD)
    c.stripe(c.bottom, -1, 0.008, GOLD)
    c.stripe(c.bottom, 0.036, 0.042, GOLD)


def plate(c: Canvas) -> None:
    c.fill(LAPIS)
    c.inlay(c.bottom - 0.011, 0.0016)
    c.lay((np.minimum(c.left, c.right) < 0.008) & (c.x > 0.02), GOLD)


def tabard(c: Canvas) -> None:
    c.fill(CARNELIAN)
    edge = np.minimum(c.x.max(1, keepdims=True) - c.x, c.bottom * 0.8)
    c.lay(edge < 0.009, GOLD)
    c.lay(abs(edge - 0.017) < 0.0016, GOLD)
    sun = np.hypot(c.x, c.y - 0.66)
    rays = zigzag(np.arctan2(c.x, c.y - 0.66) * 6 / np.pi + 0.5)
    c.lay((sun < 0.028 + 0.018 * rays) | ((c.x < 0.003) & (c.y > 0.66)), GOLD)
    for y in (0.76, 0.83, 0.9):
        diamond = c.x * 1.4 + abs(c.y - y)
        c.lay(diamond < 0.027, GOLD)
        c.lay(diamond < 0.016, IVORY, 0)
    c.lay(sun < 0.02, LAPIS, 0)
    c.inlay(sun - 0.015)


def pauldron(c: Canvas) -> None:
    c.fill(IVORY)
    ray = c.top - 0.045 - 0.06 * zigzag(c.u * 12)
    c.lay(ray < 0.009, GOLD)
    c.lay(c.top < 0.036, LAPIS, 0)
    c.lay(c.bottom < 0.04, NIGHT, 0)
    c.meander(c.u * 20, (c.bottom - 0.006) / 0.028, GOLD)
    c.stripe(c.bottom, 0.04, 0.045, GOLD)
    c.inlay(c.top - 0.028)


def limb(c: Canvas) -> None:
    c.fill(VERDIGRIS)
    band = c.bottom - 0.04 - 0.025 * np.minimum(from_front(c) / 90, 1)
    c.lay(abs(band) < 0.011, GOLD)
    c.lay(abs(band) < 0.004, CARNELIAN, 0)
    c.inlay((abs(c.u - 0.5) - 0.25) * (c.left + c.right), 0.0018, band > 0.014)


def guard(c: Canvas) -> None:
    """A vambrace or a greave: a long ivory shield on lapis, which faces the first quarter."""
    c.fill(LAPIS)
    down = c.top / (c.top + c.bottom)
    aside = from_front(c) / 360 * (c.left + c.right)
    shield = aside - (c.left + c.right) * 0.17 * (1 - down**3 * 1.45)
    c.lay(shield < 0.006, GOLD)
    c.lay(shield < 0, IVORY, 0)
    c.inlay(aside, 0.002, (down > 0.1) & (down < 0.72))
    behind = (c.left + c.right) / 2 - aside
    leaf = behind - 0.03 * np.sin(np.pi * np.clip(down / 0.8, 0, 1) ** 0.7)
    c.lay(leaf < 0.004, GOLD)
    c.lay(leaf < -0.001, VERDIGRIS, 0)
    c.teeth(c.u * 12, c.bottom / 0.022, GOLD)
    c.lay((abs(c.top - 0.012) < 0.002) & (shield > 0), GOLD)


def cop(c: Canvas) -> None:
    c.fill(GOLD)
    c.lay(abs(c.u - 0.5) * 3.4 + abs(c.top / (c.top + c.bottom) - 0.5) * 2 < 0.62, CARNELIAN, 0)


def hand(c: Canvas) -> None:
    c.fill(VERDIGRIS)
    c.lay(c.bottom < 0.024, GOLD)
    ring = np.hypot(c.y - 0.858, c.z + 0.01)
    c.lay(ring < 0.021, GOLD)
    c.inlay(ring, 0.012)


def finger(c: Canvas) -> None:
    c.fill(IVORY)
    c.lay(c.bottom < 0.02, GOLD)
    c.lay((abs(c.top - 0.05) < 0.002) | (abs(c.top - 0.08) < 0.002), BRONZE, -1)


def sabaton(c: Canvas) -> None:
    c.fill(VERDIGRIS)
    swept = c.z + abs(c.x - 0.095) * 0.5
    c.lay((zigzag(swept / 0.035) < 0.16) & (swept > 0.05), GOLD)
    c.lay((swept > 0.172) | (c.y < 0.014), GOLD)
