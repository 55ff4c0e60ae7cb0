//! The contact sheet: each variation's last frame, over its number and values.

use floe_graph_core::base::limits::PICTURE_SIDE;
use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

use crate::render::Picture;

const PAPER: [u8; 4] = [12, 13, 16, 255];
const INK: [u8; 3] = [205, 210, 220];
const FAILED_INK: [u8; 3] = [255, 120, 105];
const FONT: (FontWeight, RasterHeight) = (FontWeight::Regular, RasterHeight::Size16);
const LETTER: u32 = get_raster_width(FONT.0, FONT.1) as u32;
const LINE: u32 = 17;
const GAP: u32 = 8;
/// A larger sweep goes on to further pages.
const PAGE_SIDE: u32 = 4096;

pub(super) struct Contact {
    frame: [u32; 2],
    cell: [u32; 2],
    columns: usize,
    /// How many variations one page holds.
    pub capacity: usize,
}

impl Contact {
    /// If it can, a row holds the `run` values of the last axis, so that rows and columns compare.
    pub fn new(frame: [u32; 2], lines: usize, count: usize, run: usize) -> Self {
        let cell = [frame[0] + GAP, frame[1] + lines as u32 * LINE + 2 * GAP];
        let cell = cell.map(|side| side.min(PICTURE_SIDE + 1024));
        let [across, down] = cell.map(|side| (PAGE_SIDE / side).max(1) as usize);
        let square = (count - 1).isqrt() + 1;
        let tidy = (2..=across.min(2 * square)).contains(&run);
        let columns = if tidy { run * (square / run).max(1) } else { square }.min(across);
        Self { frame, cell, columns, capacity: columns * down }
    }

    pub fn page(&self, count: usize) -> Picture {
        let cells = [self.columns.min(count), count.div_ceil(self.columns)];
        let mut page = Picture::new([0, 1].map(|axis| cells[axis] as u32 * self.cell[axis] + GAP));
        page.rgba.fill(PAPER);
        page
    }

    /// A variation that has no picture has failed, and its caption is red.
    pub fn place(&self, page: &mut Picture, at: usize, picture: Option<&Picture>, text: &[String]) {
        let left = (at % self.columns) as u32 * self.cell[0] + GAP;
        let top = (at / self.columns) as u32 * self.cell[1] + GAP;
        if let Some(picture) = picture.filter(|picture| picture.size == self.frame) {
            page.paste(picture, left, top);
        }
        let ink = if picture.is_some() { INK } else { FAILED_INK };
        let rows =
            (top + self.frame[1] + GAP / 2..top + self.cell[1] - LINE).step_by(LINE as usize);
        for (line, y) in text.iter().zip(rows) {
            for (letter, x) in shortened(line, self.frame[0] / LETTER).into_iter().zip(0..) {
                write(page, letter, [left + x * LETTER, y], ink);
            }
        }
    }
}

/// Whether a picture has a contact sheet's margin.
pub(super) fn is_page(picture: &Picture) -> bool {
    picture.rgba.iter().take(picture.size[0] as usize).all(|pixel| *pixel == PAPER)
}

/// Cuts the middle out of what is too long: a path's name is at its end.
fn shortened(text: &str, room: u32) -> Vec<char> {
    let (mut letters, room): (Vec<char>, _) = (text.chars().collect(), room as usize);
    if letters.len() > room {
        letters.splice(room / 3..letters.len() - (room - room / 3).saturating_sub(2), ['.'; 2]);
    }
    letters.truncate(room);
    letters
}

fn write(page: &mut Picture, letter: char, [left, top]: [u32; 2], ink: [u8; 3]) {
    let raster = |letter| get_raster(letter, FONT.0, FONT.1);
    let Some(glyph) = raster(letter).or_else(|| raster('?')) else { return };
    for (row, y) in glyph.rows().zip(top as usize..) {
        let pixels = &mut page.rgba[y * page.size[0] as usize + left as usize..];
        for (pixel, &cover) in pixels.iter_mut().zip(row.iter()) {
            for (channel, ink) in pixel.iter_mut().zip(ink) {
                *channel +=
                    (u16::from(ink.saturating_sub(*channel)) * u16::from(cover) / 255) as u8;
            }
        }
    }
}
