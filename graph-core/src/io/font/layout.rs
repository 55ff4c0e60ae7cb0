//! Lays lines of glyphs out in the XY plane.

use glam::{DAffine2, DVec2};
use skrifa::MetadataProvider;
use skrifa::instance::Size;

use super::shaping::{Line, shape};
use super::{Face, Font, outline};
use crate::geometry::curves::Strand;
use crate::io::error::{ReadError, Result, refuse};

/// Characters in one text. Each is about a thousand of a curve's segments.
const MOST_CHARACTERS: usize = 4_000;
const LINE_BREAKS: [char; 7] = ['\n', '\r', '\x0b', '\x0c', '\u{85}', '\u{2028}', '\u{2029}'];

/// How text is set.
#[derive(Clone, Copy, Debug)]
pub struct Setting {
    /// The font's em.
    pub size: f32,
    /// Added between letters, in ems.
    pub letter_spacing: f32,
    /// From one baseline to the next, in ems.
    pub line_spacing: f32,
    /// The share of each line's width that lies left of the origin.
    pub align: f32,
    pub block: Block,
}

/// What lies at the height of the origin.
#[derive(Clone, Copy, Debug, Hash)]
pub enum Block {
    /// Of the first line's capitals.
    Top,
    /// Halfway from that to the last baseline.
    Middle,
    FirstBaseline,
    LastBaseline,
}

impl Font {
    /// Whether a face can set all of a text, and if not, which characters it lacks.
    pub fn check_text(&self, style: &str, text: &str) -> Result<(), ReadError> {
        lines(&self.face(style)?, text, false).map(drop)
    }

    /// The glyphs' contours, line by line and from left to right, facing +Z.
    pub fn outlines(
        &self,
        style: &str,
        text: &str,
        how: Setting,
    ) -> Result<Vec<Strand>, ReadError> {
        if !(how.size > 0.0 && how.size.is_finite()) {
            refuse!("the size is {}; it must be above 0", how.size);
        }
        let face = self.face(style)?;
        let (lines, em) = (lines(&face, text, how.letter_spacing != 0.0)?, face.units_per_em);
        let [tracking, leading] =
            [how.letter_spacing, how.line_spacing].map(|it| f64::from(it) * em);
        let drop = (lines.len() - 1) as f64 * leading;
        let first_baseline = match how.block {
            Block::Top => -face.cap_height(),
            Block::Middle => (drop - face.cap_height()) / 2.0,
            Block::FirstBaseline => 0.0,
            Block::LastBaseline => drop,
        };
        let (scale, mut strands) = (DVec2::splat(f64::from(how.size) / em), Vec::new());
        for (row, Line { glyphs, width }) in lines.iter().enumerate() {
            let width = width + tracking * glyphs.last().map_or(0, |last| last.letter) as f64;
            let start =
                DVec2::new(-width * f64::from(how.align), first_baseline - row as f64 * leading);
            for glyph in glyphs {
                let at = start + DVec2::from(glyph.at) + DVec2::X * tracking * glyph.letter as f64;
                let transform = DAffine2::from_scale(scale) * DAffine2::from_translation(at);
                outline::add(&face, glyph.id, transform, &mut strands)?;
            }
        }
        if strands.is_empty() {
            refuse!("none of the text's characters has an outline in {}", face.style.family);
        }
        Ok(strands)
    }
}

/// At least one. A break at the very end starts none.
fn lines(face: &Face, text: &str, is_spaced: bool) -> Result<Vec<Line>> {
    let count = text.chars().count();
    if count > MOST_CHARACTERS {
        refuse!("the text has {count} characters, and the limit is {MOST_CHARACTERS}");
    }
    if text.trim().is_empty() {
        refuse!("there is no text; type some");
    }
    let text = text.replace("\r\n", "\n").replace('\t', "    ");
    let lines = text.trim_end_matches(LINE_BREAKS).split(LINE_BREAKS);
    shape(face, &Vec::from_iter(lines), is_spaced)
}

impl Face<'_> {
    /// Older fonts do not say, and so an H is measured.
    fn cap_height(&self) -> f64 {
        let (font, size, location) = (&self.font, Size::unscaled(), &self.style.location);
        let stated = font.metrics(size, location).cap_height.filter(|&height| height > 0.0);
        let measured = || font.glyph_metrics(size, location).bounds(font.charmap().map('H')?);
        let height = stated.or_else(|| measured().map(|bounds| bounds.y_max));
        height.map_or(0.7 * self.units_per_em, f64::from)
    }
}
