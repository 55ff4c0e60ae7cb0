//! Reads PNG files of any colour type and depth.

use std::io::Cursor;

use moxcms::{Chromaticity, ColorPrimaries, ColorProfile, ToneReprCurve, XyY};
use png::{Info, Transformations};

use super::error::{PictureError, check_size};
use super::space::Space;
use crate::geometry::image::Image;

/// Deflate cannot shrink data further than this, so a smaller file's header is false.
const BEST_COMPRESSION: u64 = 1_032;

/// The width and height, once they are checked.
pub fn size(bytes: &[u8]) -> Result<(u32, u32), PictureError> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    let header = decoder.read_header_info().map_err(PictureError::damaged)?;
    let most = bytes.len() as u64 * BEST_COMPRESSION * 8 / header.bits_per_pixel() as u64;
    check_size(header.width, header.height, most)?;
    Ok(header.size())
}

/// The picture as it is stored, in sRGB if it `converts`, and any Exif data.
pub fn decode(bytes: &[u8], converts: bool) -> Result<(Image, Option<Vec<u8>>), PictureError> {
    size(bytes)?;
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(Transformations::EXPAND | Transformations::ALPHA);
    decoder.set_ignore_text_chunk(true);
    let mut reader = decoder.read_info().map_err(PictureError::damaged)?;
    let mut samples = vec![0; reader.output_buffer_size().unwrap_or(0)];
    let frame = reader.next_frame(&mut samples).map_err(PictureError::damaged)?;
    samples.truncate(frame.buffer_size());
    let image = Image {
        width: frame.width,
        height: frame.height,
        samples,
        grey: frame.color_type == png::ColorType::GrayscaleAlpha,
        deep: frame.bit_depth == png::BitDepth::Sixteen,
    };
    let info = reader.info();
    let image = if converts { space(info)?.convert(image) } else { image };
    Ok((image, info.exif_metadata.as_deref().map(Vec::from)))
}

/// The chunks take precedence in the order that PNG gives them.
fn space(info: &Info) -> Result<Space, PictureError> {
    let mut profile = ColorProfile::new_srgb();
    let gamma = if let Some(code) = info.coding_independent_code_points {
        profile = match code.color_primaries {
            1 | 2 => profile,
            9 => ColorProfile::new_bt2020(),
            12 => ColorProfile::new_display_p3(),
            _ => return Err(PictureError::Colours("unusual primaries")),
        };
        match code.transfer_function {
            // Viewers show the video curves as they do sRGB's.
            1 | 2 | 4 | 6 | 13 | 14 | 15 => None,
            8 => Some(1.0),
            _ => return Err(PictureError::Colours("a curve for HDR or film")),
        }
    } else if let Some(icc) = &info.icc_profile {
        return Space::of_icc(icc);
    } else if info.srgb.is_some() {
        None
    } else {
        if let Some(corners) = info.chrm_chunk {
            let [white, red, green, blue] =
                [corners.white, corners.red, corners.green, corners.blue]
                    .map(|(x, y)| Chromaticity::new(x.into_value(), y.into_value()));
            let white = XyY { x: white.x.into(), y: white.y.into(), yb: 1.0 };
            profile.update_rgb_colorimetry(white, ColorPrimaries { red, green, blue });
        }
        // Programs write 1 / 2.2 to mean sRGB.
        let gamma = info.gama_chunk.map(|gamma| 1.0 / gamma.into_value());
        gamma.filter(|gamma| gamma.is_finite() && (gamma - 2.2).abs() > 0.03)
    };
    let curve = gamma.map(|gamma| ToneReprCurve::Parametric(vec![gamma]));
    let curve = curve.or(ColorProfile::new_srgb().red_trc);
    [profile.red_trc, profile.green_trc, profile.blue_trc] = [curve.clone(), curve.clone(), curve];
    Space::of(&profile)
}
