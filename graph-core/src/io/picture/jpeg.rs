//! Reads JPEG files, baseline or progressive.

use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::error::{PictureError, check_size};
use super::space::Space;
use crate::base::extras;
use crate::geometry::image::Image;

/// A block of 8 × 8 pixels takes at least one bit.
const PIXELS_PER_BYTE: u64 = 512;

type Decoder<'a> = JpegDecoder<ZCursor<&'a [u8]>>;

/// The width and height, once they are checked.
pub fn size(bytes: &[u8]) -> Result<(u32, u32), PictureError> {
    extras::need("JPEG")?;
    Ok(open(bytes)?.1)
}

fn open(bytes: &[u8]) -> Result<(Decoder<'_>, (u32, u32)), PictureError> {
    // A lenient decoder would fill what is missing from a file with grey.
    let options = DecoderOptions::default()
        .set_strict_mode(true)
        .set_max_width(u16::MAX.into())
        .set_max_height(u16::MAX.into())
        .jpeg_set_out_colorspace(ColorSpace::RGB);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.decode_headers().map_err(PictureError::damaged)?;
    let (width, height) =
        decoder.info().map_or((0, 0), |info| (info.width.into(), info.height.into()));
    check_size(width, height, bytes.len() as u64 * PIXELS_PER_BYTE)?;
    Ok((decoder, (width, height)))
}

/// The picture as it is stored, in sRGB if it `converts`, and any Exif data.
pub fn decode(bytes: &[u8], converts: bool) -> Result<(Image, Option<Vec<u8>>), PictureError> {
    extras::need("JPEG")?;
    let (mut decoder, (width, height)) = open(bytes)?;
    let rgb = decoder.decode().map_err(PictureError::damaged)?;
    if rgb.len() != width as usize * height as usize * 3 {
        return Err(PictureError::Colours("an unusual number of channels"));
    }
    let samples = rgb.as_chunks().0.iter().flat_map(|&[r, g, b]| [r, g, b, 255]).collect();
    let mut image = Image { width, height, samples, grey: false, deep: false };
    if let Some(icc) = decoder.icc_profile().filter(|_| converts) {
        image = Space::of_icc(&icc)?.convert(image);
    }
    Ok((image, decoder.exif().cloned()))
}
