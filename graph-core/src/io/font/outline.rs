//! A glyph's contours as strands.

use glam::{DAffine2, DVec2, DVec3};
use skrifa::instance::Size;
use skrifa::outline::{DrawSettings, OutlinePen};
use skrifa::{GlyphId, MetadataProvider};

use super::{Face, damaged};
use crate::geometry::curves::{Fill, Strand};
use crate::io::error::Result;

struct Pen<'a> {
    /// From the font's units.
    transform: DAffine2,
    fill: Fill,
    start: DVec3,
    strands: &'a mut Vec<Strand>,
}

/// Adds them as one shape, which is filled where they wind round at all.
pub fn add(face: &Face, id: u32, transform: DAffine2, strands: &mut Vec<Strand>) -> Result<()> {
    let glyph = face.font.outline_glyphs().get(GlyphId::new(id));
    let glyph = glyph.ok_or_else(|| damaged(format_args!("glyph {id} is missing")))?;
    let fill = Fill { shape: strands.len() as u32, is_even_odd: false };
    let settings = DrawSettings::unhinted(Size::unscaled(), &face.style.location);
    let mut pen = Pen { transform, fill, start: DVec3::ZERO, strands };
    glyph.draw(settings, &mut pen).map(drop).map_err(damaged)
}

impl Pen<'_> {
    fn place(&self, x: f32, y: f32) -> DVec3 {
        self.transform.transform_point2(DVec2::new(x.into(), y.into())).extend(0.0)
    }

    fn go_on(&mut self, add: impl FnOnce(&mut Strand)) {
        if let Some(strand) = self.strands.last_mut() {
            add(strand);
        }
    }
}

impl OutlinePen for Pen<'_> {
    fn move_to(&mut self, x: f32, y: f32) {
        self.start = self.place(x, y);
        self.strands.push(Strand::starting_at(self.start).filled(self.fill));
    }

    fn line_to(&mut self, x: f32, y: f32) {
        let end = self.place(x, y);
        self.go_on(|strand| strand.line_to(end));
    }

    fn quad_to(&mut self, cx: f32, cy: f32, x: f32, y: f32) {
        let (control, end) = (self.place(cx, cy), self.place(x, y));
        self.go_on(|strand| strand.quadratic_to(control, end));
    }

    fn curve_to(&mut self, ax: f32, ay: f32, bx: f32, by: f32, x: f32, y: f32) {
        let (first, second, end) = (self.place(ax, ay), self.place(bx, by), self.place(x, y));
        self.go_on(|strand| strand.cubic_to(first, second, end));
    }

    fn close(&mut self) {
        let start = self.start;
        self.go_on(|strand| strand.line_to(start));
    }
}
