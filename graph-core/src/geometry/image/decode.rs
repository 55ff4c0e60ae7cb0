//! Reads a picture file, whichever kind it is, and turns it upright.

use std::path::Path;

use super::{Image, jpeg, png};
use crate::base::disk::{AssetError, read_asset};

impl Image {
    pub fn read(path: &Path) -> Result<Self, AssetError> {
        read_asset(path, Self::decode)
    }

    /// Decodes a PNG or a JPEG as a viewer shows it: upright, and in sRGB.
    pub fn decode(bytes: &[u8]) -> Result<Self, String> {
        let decoded = match bytes {
            [0x89, b'P', b'N', b'G', ..] => png::decode(bytes),
            [0xff, 0xd8, 0xff, ..] => jpeg::decode(bytes),
            _ => return Err("this is not a PNG or JPEG file; save the picture as one".into()),
        };
        let (image, exif) = decoded.map_err(|error| error.to_string())?;
        Ok(match exif.and_then(orientation) {
            Some(orientation @ 2..=8) => image.turned(orientation),
            _ => image,
        })
    }

    /// Undoes an Exif orientation, which says where the stored top row and left column belong.
    fn turned(self, orientation: u32) -> Self {
        let (columns, rows) = (self.width as usize, self.height as usize);
        let (swaps, size) = (orientation >= 5, self.samples.len() / (columns * rows));
        let (width, height) = if swaps { (rows, columns) } else { (columns, rows) };
        let mut samples = Vec::with_capacity(self.samples.len());
        for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
            let (column, row) = if swaps { (y, x) } else { (x, y) };
            let column =
                if matches!(orientation, 2 | 3 | 7 | 8) { columns - 1 - column } else { column };
            let row = if matches!(orientation, 3 | 4 | 6 | 7) { rows - 1 - row } else { row };
            samples.extend_from_slice(&self.samples[(row * columns + column) * size..][..size]);
        }
        Self { width: width as u32, height: height as u32, samples, ..self }
    }
}

fn orientation(exif: Vec<u8>) -> Option<u32> {
    // A fault in another field, such as a maker's note, does not matter.
    let read = exif::Reader::new().continue_on_error(true).read_raw(exif);
    let fields = read.or_else(|error| error.distill_partial_result(drop)).ok()?;
    fields.get_field(exif::Tag::Orientation, exif::In::PRIMARY)?.value.get_uint(0)
}
