//! Where each slot's texels lie, and the files that hold them.

use std::io::{self, Cursor, Write};

use clap::ValueEnum;
use exr::prelude::{
    Blocks, Compression, Encoding, Image, IntoSample, LineOrder, SpecificChannels, WritableImage,
    f16,
};
use glam::{Vec2, Vec4};

/// A frame's slots fill some rows, and the frames follow one another down the picture.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub width: u32,
    /// For each frame.
    pub rows: u32,
    frames: u32,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "a texture of {side} a side holds {most} frames of its {slots} texels, not {frames}; \
     export fewer frames, lower --fps or the detail, or raise --texture-side"
)]
pub(super) struct TooLarge {
    slots: usize,
    frames: u32,
    side: u32,
    most: usize,
}

impl Layout {
    /// There is at least one slot.
    pub fn new(slots: usize, frames: u32, side: u32) -> Result<Self, TooLarge> {
        let rows = slots.div_ceil(side.max(1) as usize);
        let most = side as usize / rows;
        if frames as usize > most {
            return Err(TooLarge { slots, frames, side, most });
        }
        Ok(Self { width: slots.div_ceil(rows) as u32, rows: rows as u32, frames })
    }

    pub fn height(self) -> u32 {
        self.rows * self.frames
    }

    /// From a texel to the same slot's in the next frame.
    pub fn stride(self) -> usize {
        (self.width * self.rows) as usize
    }

    pub fn len(self) -> usize {
        self.stride() * self.frames as usize
    }

    pub fn lookup(self, slot: usize) -> Vec2 {
        let place = Vec2::new((slot as u32 % self.width) as f32, (slot as u32 / self.width) as f32);
        (place + 0.5) / Vec2::new(self.width as f32, self.height() as f32)
    }
}

/// What the textures of vertex animation are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Texels {
    /// EXR of 32-bit floats
    Float,
    /// EXR of 16-bit floats
    Half,
    /// PNG of 16-bit shares of each texture's range
    Png,
}

impl Texels {
    pub fn name(self) -> &'static str {
        ["float", "half", "png"][self as usize]
    }

    pub(super) fn ending(self) -> &'static str {
        if self == Self::Png { "png" } else { "exr" }
    }

    /// The values that texels of 0 and 1 stand for.
    pub(super) fn range(self, values: &[Vec4]) -> Result<[Vec4; 2], String> {
        // A slot that is not in use does not count, but a position's alpha must tell of it.
        let used = values.iter().filter(|&&value| value != Vec4::ZERO);
        let empty = [Vec4::INFINITY.with_w(0.0), Vec4::NEG_INFINITY.with_w(1.0)];
        let [min, max] = used.fold(empty, |[min, max], &value| [min.min(value), max.max(value)]);
        let reach = min.abs().max(max.abs()).max_element();
        match self {
            Self::Half if reach > f16::MAX.to_f32() && min.is_finite() => Err(format!(
                "not written: it would hold {reach}, and half floats end at {}; use --textures float",
                f16::MAX
            )),
            Self::Png if min.is_finite() => Ok([min, max]),
            _ => Ok([Vec4::ZERO, Vec4::ONE]),
        }
    }

    pub(super) fn write(
        self,
        out: &mut dyn Write,
        layout: Layout,
        values: &[Vec4],
        range: [Vec4; 2],
    ) -> io::Result<()> {
        match self {
            Self::Float => write_exr(out, layout, values, |value| value),
            Self::Half => write_exr(out, layout, values, f16::from_f32),
            Self::Png => write_png(out, layout, values, range),
        }
    }
}

fn write_exr<T: IntoSample>(
    out: &mut dyn Write,
    layout: Layout,
    values: &[Vec4],
    sample: impl Fn(f32) -> T + Sync,
) -> io::Result<()> {
    let (width, height) = (layout.width as usize, layout.height() as usize);
    let channels = SpecificChannels::rgba(|at: exr::math::Vec2<usize>| {
        <(T, T, T, T)>::from(values[at.y() * width + at.x()].to_array().map(&sample))
    });
    // Plain zipped lines are what every engine's reader takes.
    let encoding = Encoding {
        compression: Compression::ZIP16,
        blocks: Blocks::ScanLines,
        line_order: LineOrder::Increasing,
    };
    let mut bytes = Cursor::new(Vec::new());
    let image = Image::from_encoded_channels((width, height), encoding, channels);
    image.write().to_buffered(&mut bytes).map_err(io::Error::other)?;
    out.write_all(bytes.get_ref())
}

fn write_png(
    out: &mut dyn Write,
    layout: Layout,
    values: &[Vec4],
    [min, max]: [Vec4; 2],
) -> io::Result<()> {
    // The cast clamps, and makes 0 of the NaN that an empty range gives.
    let share = |&value: &Vec4| ((value - min) / (max - min) * 65535.0).round().to_array();
    let bytes = values.iter().flat_map(share).flat_map(|share| (share as u16).to_be_bytes());
    let mut encoder = png::Encoder::new(out, layout.width, layout.height());
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_depth(png::BitDepth::Sixteen);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&Vec::from_iter(bytes))?;
    Ok(writer.finish()?)
}
