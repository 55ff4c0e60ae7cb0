"""Measure text in several fonts, in ems, from glyphs that are listed here: OUT.json FOLDER."""

import itertools
import json
import sys
from pathlib import Path

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.areaPen import AreaPen
from fontTools.pens.boundsPen import BoundsPen
from fontTools.pens.transformPen import TransformPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTCollection, TTFont
from fontTools.ttLib.tables.TupleVariation import TupleVariation

SANS = "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf"
BOLD = "/usr/share/fonts/truetype/dejavu/DejaVuSans-Bold.ttf"
CUBIC = "/usr/share/fonts/opentype/urw-base35/NimbusMonoPS-Regular.otf"


def measure(font: TTFont, shown: str, weight: int | None = None) -> tuple[float, list[float]]:
    """The area and box of characters that are set from left to right, each as its own glyph."""
    glyphs = font.getGlyphSet(location=weight and {"wght": weight})
    names = [font.getBestCmap()[ord(letter)] for letter in shown]
    kerning = font["kern"].kernTables[0].kernTable if "kern" in font else {}
    area, box, x = AreaPen(glyphs), BoundsPen(glyphs), 0
    for name, following in itertools.pairwise([*names, None]):
        for pen in (area, box):
            glyphs[name].draw(TransformPen(pen, (1, 0, 0, 1, x, 0)))
        x += glyphs[name].width + kerning.get((name, following), 0)
    em = font["head"].unitsPerEm
    return abs(area.value) / em**2, [side / em for side in box.bounds]


def variable(path: str) -> TTFont:
    """A font of one bar, which its named instance Heavy widens."""
    pen = TTGlyphPen(None)
    pen.moveTo((100, 0))
    for corner in [(100, 700), (200, 700), (200, 0)]:
        pen.lineTo(corner)
    pen.closePath()
    builder = FontBuilder(1000)
    builder.setupGlyphOrder([".notdef", "I"])
    builder.setupCharacterMap({ord("I"): "I"})
    builder.setupGlyf({".notdef": TTGlyphPen(None).glyph(), "I": pen.glyph()})
    builder.setupHorizontalMetrics({".notdef": (300, 0), "I": (300, 100)})
    builder.setupHorizontalHeader()
    builder.setupNameTable({"familyName": "Bar", "styleName": "Regular"})
    heavy = {"location": {"wght": 900}, "stylename": "Heavy"}
    builder.setupFvar([("wght", 400, 400, 900, "Weight")], [heavy])
    moves = [(dx, 0) for dx in (0, 0, 150, 150, 0, 150, 0, 0)]
    builder.setupGvar({"I": [TupleVariation({"wght": (0, 1, 1)}, moves)]})
    builder.setupPost()
    builder.save(path)
    return TTFont(path)


def main() -> None:
    out, folder = sys.argv[1:]
    both, bar = f"{folder}/both.ttc", f"{folder}/bar.ttf"
    collection = TTCollection()
    collection.fonts = [TTFont(SANS), TTFont(BOLD)]
    collection.save(both)
    sans = TTFont(SANS)
    cases = [
        (SANS, "", "Quick 8%&g", measure(sans, "Quick 8%&g")),
        (SANS, "", "AVATAR To", measure(sans, "AVATAR To")),
        (SANS, "", "fine", measure(sans, "\ufb01ne")),
        (SANS, "", "e\u0301", measure(sans, "\xe9")),
        # Hebrew between Latin letters is turned round.
        (SANS, "", "H \u05d0\u05dc i", measure(sans, "H \u05dc\u05d0 i")),
        # Lam and alef become one sign, which the dal before them does not join.
        (SANS, "", "\u062f\u0644\u0627", measure(sans, "\ufefb\u062f")),
        (CUBIC, "", "Bag 8@", measure(TTFont(CUBIC), "Bag 8@")),
        (both, "bold", "Rho", measure(TTFont(BOLD), "Rho")),
        (bar, "", "II", measure(variable(bar), "II")),
        (bar, "Bar Heavy", "II", measure(variable(bar), "II", 900)),
    ]
    Path(out).write_text(json.dumps([[*case, *measures] for *case, measures in cases]))


main()
