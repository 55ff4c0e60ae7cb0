//! Reads PNG files.

use std::io::Cursor;
use std::path::Path;

use super::{Error, Image};
use crate::{format, limits};

/// Deflate cannot shrink data further than this, so a smaller file's header is false.
const BEST_COMPRESSION: u64 = 1_032;

impl Image {
    /// The error names the file.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let bytes = format::read_limited(path, limits::ASSET_BYTES);
        let bytes =
            bytes.map_err(|cause| Error(format!("cannot read {}: {cause}", path.display())))?;
        Self::decode(&bytes).map_err(|cause| Error(format!("{}: {cause}", path.display())))
    }

    /// Decodes a PNG of any colour type and depth, taking its colours to be sRGB.
    pub fn decode(bytes: &[u8]) -> Result<Self, Error> {
        if !bytes.starts_with(b"\x89PNG") {
            return Err(Error("this is not a PNG file; save the picture as PNG".into()));
        }
        let damaged = |cause: &dyn std::fmt::Display| {
            Error(format!("the PNG file is damaged or cut short ({cause}); save it again"))
        };
        let mut decoder = png::Decoder::new(Cursor::new(bytes));
        decoder.set_transformations(png::Transformations::EXPAND | png::Transformations::ALPHA);
        decoder.set_ignore_text_chunk(true);
        decoder.set_ignore_iccp_chunk(true);
        let header = decoder.read_header_info().map_err(|error| damaged(&error))?;
        let (width, height) = header.size();
        if width.max(height) > limits::PICTURE_SIDE {
            let limit = limits::PICTURE_SIDE;
            return Err(Error(format!(
                "the picture is {width} × {height} pixels; scale it down to at most {limit} a side"
            )));
        }
        let packed = u64::from(width) * u64::from(height) * header.bits_per_pixel() as u64 / 8;
        if packed > bytes.len() as u64 * BEST_COMPRESSION {
            return Err(damaged(&format!("too few bytes for {width} × {height} pixels")));
        }
        let mut reader = decoder.read_info().map_err(|error| damaged(&error))?;
        let too_large = || Error(format!("{width} × {height} pixels do not fit in memory"));
        let size = reader.output_buffer_size().ok_or_else(too_large)?;
        let mut samples = Vec::new();
        samples.try_reserve_exact(size).map_err(|_| too_large())?;
        samples.resize(size, 0);
        let frame = reader.next_frame(&mut samples).map_err(|error| damaged(&error))?;
        Ok(Self {
            width: frame.width,
            height: frame.height,
            samples,
            grey: frame.color_type == png::ColorType::GrayscaleAlpha,
            deep: frame.bit_depth == png::BitDepth::Sixteen,
        })
    }
}
