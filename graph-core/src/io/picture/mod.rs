//! Reads a picture file, whichever kind it is, and turns it upright.

mod error;
mod jpeg;
mod png;
mod space;
#[cfg(test)]
mod tests;

use super::{AssetError, AssetFile, ReadError};
use crate::geometry::image::Image;

pub fn read(file: impl Into<AssetFile>) -> Result<Image, AssetError> {
    let file = file.into();
    file.stand_in().cloned().map_or_else(|| file.read(decode), Ok)
}

/// Decodes a PNG or a JPEG as a viewer shows it: upright, and in sRGB.
pub fn decode(bytes: &[u8]) -> Result<Image, ReadError> {
    let (image, exif) = stored(bytes, true)?;
    Ok(match exif.and_then(orientation) {
        Some(orientation @ 2..=8) => turned(image, orientation),
        _ => image,
    })
}

/// Decodes one as glTF asks and as 3D programs do: with no heed to its profile or orientation.
pub(super) fn decode_texture(bytes: &[u8]) -> Result<Image, ReadError> {
    Ok(stored(bytes, false)?.0)
}

/// By its header alone.
pub(super) fn count_pixels(bytes: &[u8]) -> Result<u64, ReadError> {
    let size = if is_png(bytes)? { png::size(bytes) } else { jpeg::size(bytes) };
    size.map(|(width, height)| u64::from(width) * u64::from(height)).map_err(ReadError::new)
}

/// Or else a JPEG.
fn is_png(bytes: &[u8]) -> Result<bool, ReadError> {
    match bytes {
        [0x89, b'P', b'N', b'G', ..] => Ok(true),
        [0xff, 0xd8, 0xff, ..] => Ok(false),
        _ => Err("this is not a PNG or JPEG file; save the picture as one".into()),
    }
}

fn stored(bytes: &[u8], converts: bool) -> Result<(Image, Option<Vec<u8>>), ReadError> {
    let decode = if is_png(bytes)? { png::decode } else { jpeg::decode };
    decode(bytes, converts).map_err(ReadError::new)
}

/// Undoes an Exif orientation, which says where the stored top row and left column belong.
fn turned(image: Image, orientation: u32) -> Image {
    let (columns, rows) = (image.width as usize, image.height as usize);
    let (swaps, size) = (orientation >= 5, image.samples.len() / (columns * rows));
    let (width, height) = if swaps { (rows, columns) } else { (columns, rows) };
    let mut samples = Vec::with_capacity(image.samples.len());
    for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
        let (column, row) = if swaps { (y, x) } else { (x, y) };
        let column =
            if matches!(orientation, 2 | 3 | 7 | 8) { columns - 1 - column } else { column };
        let row = if matches!(orientation, 3 | 4 | 6 | 7) { rows - 1 - row } else { row };
        samples.extend_from_slice(&image.samples[(row * columns + column) * size..][..size]);
    }
    Image { width: width as u32, height: height as u32, samples, ..image }
}

fn orientation(exif: Vec<u8>) -> Option<u32> {
    // A fault in another field, such as a maker's note, does not matter.
    let read = exif::Reader::new().continue_on_error(true).read_raw(exif);
    let fields = read.or_else(|error| error.distill_partial_result(drop)).ok()?;
    fields.get_field(exif::Tag::Orientation, exif::In::PRIMARY)?.value.get_uint(0)
}
