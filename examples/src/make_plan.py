"""Draws the floor plan of the evacuation: a hall, a row of rooms and a gallery of dead ends.

Run it with no arguments to write examples/assets/plan.png again.
"""

import struct
import zlib
from itertools import pairwise
from pathlib import Path

PIXEL = 0.1
WIDTH, HEIGHT = 320, 180
FLOOR, WALL, START, EXIT = range(4)
PALETTE = [(255, 255, 255), (0, 0, 0), (0, 0, 255), (0, 255, 0)]

pixels = [bytearray(WIDTH) for _ in range(HEIGHT)]


def box(kind: int, left: float, bottom: float, right: float, top: float) -> None:
    """Fills a rectangle, given in metres."""
    for row in pixels[round(bottom / PIXEL) : round(top / PIXEL)]:
        for column in range(round(left / PIXEL), round(right / PIXEL)):
            row[column] = kind


def wall(*corners: tuple[float, float]) -> None:
    for (x, y), (u, v) in pairwise(corners):
        box(WALL, min(x, u) - 0.1, min(y, v) - 0.1, max(x, u) + 0.1, max(y, v) + 0.1)


def pillar(x: float, y: float, radius: float) -> None:
    for line, row in enumerate(pixels):
        for column in range(WIDTH):
            if ((column + 0.5) * PIXEL - x) ** 2 + ((line + 0.5) * PIXEL - y) ** 2 < radius**2:
                row[column] = WALL


def draw() -> None:
    wall((1, 1), (31, 1), (31, 17), (1, 17), (1, 1))

    # The hall, with two doors to the foyer.
    box(START, 1.6, 1.6, 10.4, 10.4)
    wall((12, 1), (12, 3))
    wall((12, 4.4), (12, 7.6))
    wall((12, 9), (12, 11), (1, 11))

    # Rooms along a corridor.
    for left in (1, 6, 11, 16):
        box(START, left + 0.6, 13.8, left + 4.4, 16.4)
        wall((left, 13.2), (left + 0.6, 13.2))
        wall((left + 1.8, 13.2), (left + 5, 13.2), (left + 5, 17))

    # Two rooms that open away from the nearest exit.
    box(START, 25.4, 10.2, 28, 14)
    wall((24.6, 14.6), (28.6, 14.6), (28.6, 9.6), (24.6, 9.6))
    box(START, 23.6, 2.8, 28.4, 4.2)
    wall((22, 1), (22, 7), (29, 7))
    wall((31, 4.8), (24, 4.8))

    for x in (15.5, 18.5):
        for y in (4.5, 8.5):
            pillar(x, y, 0.45)

    for opening in [(15.6, 0.4, 18.4, 1.1), (30.9, 11.3, 31.6, 12.9), (0.4, 11.6, 1.1, 12.6)]:
        box(EXIT, *opening)


def chunk(kind: bytes, body: bytes) -> bytes:
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def main() -> None:
    draw()
    lines = b"".join(b"\0" + row for row in reversed(pixels))
    (Path(__file__).parent.parent / "assets" / "plan.png").write_bytes(
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", struct.pack(">IIBBBBB", WIDTH, HEIGHT, 8, 3, 0, 0, 0))
        + chunk(b"PLTE", bytes(channel for colour in PALETTE for channel in colour))
        + chunk(b"IDAT", zlib.compress(lines, 9))
        + chunk(b"IEND", b"")
    )


if __name__ == "__main__":
    main()
