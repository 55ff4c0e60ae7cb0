//! PNG files.

use std::io::{self, Write};
use std::path::Path;

use floe_graph_core::base::disk::write_atomically_with;
use floe_graph_core::io::picture;

use crate::render::Picture;

pub(super) fn write(path: &Path, picture: &Picture) -> io::Result<()> {
    write_atomically_with(path, |out| encode(out, picture))
}

pub fn encode(out: &mut dyn Write, picture: &Picture) -> io::Result<()> {
    encode_as(out, picture, true)
}

/// For bytes that are no colours, and so have no colour space.
pub(super) fn encode_numbers(out: &mut dyn Write, picture: &Picture) -> io::Result<()> {
    encode_as(out, picture, false)
}

fn encode_as(out: &mut dyn Write, picture: &Picture, is_srgb: bool) -> io::Result<()> {
    let mut encoder = png::Encoder::new(out, picture.size[0], picture.size[1]);
    encoder.set_color(png::ColorType::Rgba);
    if is_srgb {
        encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    }
    let mut writer = encoder.write_header()?;
    writer.write_image_data(picture.bytes())?;
    Ok(writer.finish()?)
}

/// Reads back what [`write`] wrote.
pub(super) fn read(path: &Path) -> Option<Picture> {
    let image = picture::read(path).ok()?;
    let rgba = image.to_srgb8().as_chunks().0.to_vec();
    Some(Picture { size: [image.width(), image.height()], rgba })
}
