//! Compression of one node's values: zlib, or LZ4 in Blosc's frame.
//!
//! The frame is a header, the start of each block, and the blocks. A block's bytes are grouped by
//! their place in a number, and each group is compressed apart if the block is large enough.

use super::cursor::{Cursor, damaged};
use super::{BLOSC, ZIP};
use crate::io::error::{Result, refuse};

const HEADER: usize = 16;
const SHUFFLED: u8 = 1;
const COPIED: u8 = 2;
const BITS_SHUFFLED: u8 = 4;
const UNSPLIT: u8 = 16;
/// The top three bits of the flags name the compressor.
const LZ4: u8 = 1;
const ZLIB: u8 = 3;

/// How many streams a whole block has, for numbers `width` bytes wide.
fn streams(block: usize, width: usize) -> usize {
    if width <= 16 && block / width >= 128 { width } else { 1 }
}

/// Fills `out`, whose length the masks have told, so that no size in the file is allocated.
pub fn unpack(from: &mut Cursor, flags: u32, out: &mut [u8]) -> Result<()> {
    let size = if flags & (BLOSC | ZIP) == 0 { -(out.len() as i64) } else { from.long()? };
    let bytes = from.take(usize::try_from(size.unsigned_abs()).unwrap_or(usize::MAX))?;
    match size {
        ..=0 => copy(bytes, out),
        _ if flags & BLOSC != 0 => unblosc(bytes, out),
        _ => unzip(bytes, out),
    }
}

fn filled(count: Option<usize>, out: &[u8]) -> Result<()> {
    if count == Some(out.len()) { Ok(()) } else { Err(damaged("some values do not unpack")) }
}

fn copy(bytes: &[u8], out: &mut [u8]) -> Result<()> {
    filled(Some(bytes.len()), out).map(|()| out.copy_from_slice(bytes))
}

fn unzip(bytes: &[u8], out: &mut [u8]) -> Result<()> {
    let pieces = std::iter::once(bytes);
    filled(miniz_oxide::inflate::decompress_slice_iter_to_slice(out, pieces, true, false).ok(), out)
}

fn unblosc(frame: &[u8], out: &mut [u8]) -> Result<()> {
    let mut header = Cursor(frame);
    let [_, _, flags, width] = header.array()?;
    let (width, size, block) = (usize::from(width), header.count()?, header.count()?);
    header.word()?;
    filled(Some(size), out)?;
    if size == 0 || flags & COPIED != 0 {
        return copy(header.take(size)?, out);
    } else if width == 0 || block == 0 {
        return Err(damaged("a block of values has no size"));
    } else if flags & BITS_SHUFFLED != 0 || ![LZ4, ZLIB].contains(&(flags >> 5)) {
        refuse!("it is damaged, or compressed in a way that OpenVDB itself does not write");
    }
    let mut grouped = vec![0; block.min(size)];
    for out in out.chunks_mut(block) {
        let (mut from, grouped) = (Cursor(frame), &mut grouped[..out.len()]);
        from.take(header.count()?)?;
        let is_split = flags & UNSPLIT == 0 && out.len() == block;
        for stream in
            grouped.chunks_mut(out.len() / if is_split { streams(block, width) } else { 1 })
        {
            match from.counted()? {
                bytes if bytes.len() == stream.len() => copy(bytes, stream),
                bytes if flags >> 5 == ZLIB => unzip(bytes, stream),
                bytes => filled(lz4_flex::block::decompress_into(bytes, stream).ok(), stream),
            }?;
        }
        out.copy_from_slice(grouped);
        let numbers = out.len() / width;
        if flags & SHUFFLED != 0 && numbers > 0 {
            for (place, group) in grouped.chunks_exact(numbers).take(width).enumerate() {
                let bytes = out[place..].iter_mut().step_by(width);
                bytes.zip(group).for_each(|(to, byte)| *to = *byte);
            }
        }
    }
    Ok(())
}

/// Appends values as a grid with the flag [`BLOSC`] has them.
pub fn pack(values: &[f32], out: &mut Vec<u8>) {
    const WIDTH: usize = size_of::<f32>();
    let (start, size) = (out.len(), WIDTH * values.len());
    if size > 2 * HEADER {
        out.extend([0; 8]);
        out.extend([2, 1, SHUFFLED | LZ4 << 5, WIDTH as u8]);
        out.extend([size, size, 0, HEADER + 4].iter().flat_map(|&it| (it as u32).to_le_bytes()));
        let mut grouped = Vec::with_capacity(size);
        for place in 0..WIDTH {
            grouped.extend(values.iter().map(|value| value.to_le_bytes()[place]));
        }
        for stream in grouped.chunks(size / streams(size, WIDTH)) {
            let packed = lz4_flex::block::compress(stream);
            let bytes = if packed.len() < stream.len() { &packed } else { stream };
            out.extend((bytes.len() as u32).to_le_bytes());
            out.extend(bytes);
        }
        let packed = out.len() - start - 8;
        if packed < size {
            out[start..][..8].copy_from_slice(&(packed as i64).to_le_bytes());
            out[start + 8 + 12..][..4].copy_from_slice(&(packed as u32).to_le_bytes());
            return;
        }
        out.truncate(start);
    }
    out.extend((-(size as i64)).to_le_bytes());
    out.extend(values.iter().flat_map(|value| value.to_le_bytes()));
}
