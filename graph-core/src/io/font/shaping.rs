//! Turns a line of text into glyphs from left to right, with kerning, ligatures and joined forms.

use std::ops::Range;

use harfrust::{
    Direction, Feature, Script, ShapeOptions, Shaper, ShaperData, ShaperInstance, Tag,
    UnicodeBuffer, script,
};
use unicode_bidi::ParagraphBidiInfo;

use super::Face;
use crate::io::error::{Result, refuse};

/// In the font's units.
pub struct Glyph {
    pub id: u32,
    /// From the start of its line.
    pub at: [f64; 2],
    /// How many letters lie to its left. An accent counts with its letter.
    pub letter: usize,
}

#[derive(Default)]
pub struct Line {
    pub glyphs: Vec<Glyph>,
    pub width: f64,
}

/// Letters that are spaced out are not joined into optional ligatures.
pub fn shape(face: &Face, lines: &[&str], is_spaced: bool) -> Result<Vec<Line>> {
    let data = ShaperData::new(&face.font);
    let coords = face.style.location.coords().iter().copied();
    let instance = ShaperInstance::from_coords(&face.font, coords);
    let shaper = data.shaper(&face.font).instance(Some(&instance)).build();
    let apart = [b"liga", b"clig"].map(|tag| Feature::new(Tag::new(tag), 0, ..));
    let (features, mut lacking) = (if is_spaced { &apart[..] } else { &[] }, Vec::new());
    let lines =
        lines.iter().map(|text| shape_line(&shaper, text, features, &mut lacking)).collect();
    if lacking.is_empty() {
        return Ok(lines);
    }
    let named = |&letter: &char| format!("`{}` (U+{:04X})", letter.escape_debug(), letter as u32);
    let names = Vec::from_iter(lacking.iter().take(8).map(named)).join(", ");
    let more = if lacking.len() > 8 { " and more" } else { "" };
    refuse!("{} has no {names}{more}; choose a font that has", face.style.family)
}

fn shape_line(shaper: &Shaper, text: &str, features: &[Feature], lacking: &mut Vec<char>) -> Line {
    let (mut line, mut last) = (Line::default(), None);
    for (run, direction) in runs(text) {
        let mut buffer = UnicodeBuffer::new();
        for (at, letter) in text[run.clone()].char_indices() {
            buffer.add(letter, (run.start + at) as u32);
        }
        buffer.set_direction(direction);
        buffer.guess_segment_properties();
        // Each character keeps its own place, so that one that the font lacks can be named.
        buffer.set_cluster_level(harfrust::BufferClusterLevel::Characters);
        let shaped = shaper.shape(buffer, ShapeOptions::new().features(features));
        for (glyph, place) in shaped.glyph_infos().iter().zip(shaped.glyph_positions()) {
            let letter = text.get(glyph.cluster as usize..).and_then(|rest| rest.chars().next());
            lacking.extend(letter.filter(|it| glyph.glyph_id == 0 && !lacking.contains(it)));
            // From right to left, a mark comes before the letter that it is on.
            let (moves, leads) = (place.x_advance != 0, direction == Direction::RightToLeft);
            let (letter, is_whole) = last.unwrap_or((0, false));
            let letter = letter + usize::from(is_whole && (moves || leads));
            last = Some((letter, moves || (is_whole && !leads)));
            let at = [line.width + f64::from(place.x_offset), place.y_offset.into()];
            line.glyphs.push(Glyph { id: glyph.glyph_id, at, letter });
            line.width += f64::from(place.x_advance);
        }
    }
    line
}

/// The stretches that have one direction and one script, from left to right.
fn runs(text: &str) -> Vec<(Range<usize>, Direction)> {
    if text.is_empty() {
        return Vec::new();
    }
    let (levels, visual) = ParagraphBidiInfo::new(text, None).visual_runs(0..text.len());
    let mut all = Vec::new();
    for run in visual {
        let is_rtl = levels[run.start].is_rtl();
        let direction = if is_rtl { Direction::RightToLeft } else { Direction::LeftToRight };
        let (first, mut start, mut current) = (all.len(), run.start, None);
        for (at, letter) in text[run.clone()].char_indices() {
            let Some(script) = script_of(letter) else { continue };
            if current.replace(script).is_some_and(|before| before != script) {
                all.push((start..run.start + at, direction));
                start = run.start + at;
            }
        }
        all.push((start..run.end, direction));
        if is_rtl {
            all[first..].reverse();
        }
    }
    all
}

/// `None` for what scripts share, such as spaces, figures and accents.
fn script_of(letter: char) -> Option<Script> {
    let mut buffer = UnicodeBuffer::new();
    buffer.add(letter, 0);
    buffer.guess_segment_properties();
    Some(buffer.script()).filter(|&found| found != script::UNKNOWN)
}
