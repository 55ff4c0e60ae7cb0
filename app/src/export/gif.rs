//! Animated GIFs. All frames share one palette and one dither pattern, so nothing flickers.

use std::io;
use std::path::Path;

use color_quant::NeuQuant;
use floe_graph_core::base::disk::write_atomically_with;

use super::Progress;
use super::spool::Spool;
use crate::render::Picture;

/// Browsers play anything quicker than this at a tenth of a second a frame.
pub(super) const FASTEST: f64 = 50.0;
/// The palette's last entry.
const CLEAR: u8 = 255;
/// How many of the commonest colours, such as the background, are kept exactly.
const EXACT: usize = 8;
const BAYER: [[i16; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];

pub(super) struct Gif {
    frames: Spool,
    /// How many pixels have each of the 2^24 colours.
    counts: Vec<u32>,
    has_clear_pixels: bool,
}

impl Gif {
    pub fn new(path: &Path, size: [u32; 2]) -> io::Result<Self> {
        let frames = Spool::new(path, size)?;
        Ok(Self { frames, counts: vec![0; 1 << 24], has_clear_pixels: false })
    }

    pub fn push(&mut self, picture: &Picture) -> io::Result<()> {
        for &[r, g, b, a] in &picture.rgba {
            if a < 128 {
                self.has_clear_pixels = true;
            } else {
                let count = &mut self.counts[key([r, g, b])];
                *count = count.saturating_add(1);
            }
        }
        self.frames.set(self.frames.count, picture)
    }

    pub fn finish(mut self, path: &Path, fps: f64, progress: &Progress) -> io::Result<()> {
        progress.begin("packing the GIF", self.frames.count);
        let mut palette = Palette::new(&self.counts);
        let [width, height] = self.frames.size.map(|side| side as u16);
        let hundredths = |frames: u32| (f64::from(frames) * 100.0 / fps.min(FASTEST)).round();
        let plain = |error| match error {
            gif::EncodingError::Io(error) => error,
            error => io::Error::other(error),
        };
        write_atomically_with(path, |file| {
            let mut colours = palette.colours.concat();
            colours.resize(3 * 256, 0);
            let mut encoder = gif::Encoder::new(file, width, height, &colours).map_err(plain)?;
            encoder.set_repeat(gif::Repeat::Infinite).map_err(plain)?;
            let mut shown = vec![CLEAR; usize::from(width) * usize::from(height)];
            for index in 0..self.frames.count {
                progress.advance().map_err(io::Error::other)?;
                let mut pixels = palette.indices(&self.frames.get(index)?);
                let mut dispose = gif::DisposalMethod::Background;
                if !self.has_clear_pixels {
                    // What has not changed shows through from the frame before, and packs small.
                    dispose = gif::DisposalMethod::Keep;
                    for (pixel, shown) in pixels.iter_mut().zip(&mut shown) {
                        if std::mem::replace(shown, *pixel) == *pixel {
                            *pixel = CLEAR;
                        }
                    }
                }
                let frame = gif::Frame {
                    delay: (hundredths(index + 1) - hundredths(index)) as u16,
                    dispose,
                    ..gif::Frame::from_indexed_pixels(width, height, pixels, Some(CLEAR))
                };
                encoder.write_frame(&frame).map_err(plain)?;
            }
            encoder.into_inner().map(drop).map_err(plain)
        })
    }
}

fn key([r, g, b]: [u8; 3]) -> usize {
    usize::from(r) << 16 | usize::from(g) << 8 | usize::from(b)
}

struct Palette {
    colours: Vec<[u8; 3]>,
    /// One more than the nearest entry to each colour; zero until it is first needed.
    nearest: Vec<u8>,
}

impl Palette {
    fn new(counts: &[u32]) -> Self {
        let used = (0_u32..).zip(counts).filter(|(_, count)| **count > 0);
        let mut used: Vec<_> = used.map(|(key, &count)| (key.to_be_bytes(), count)).collect();
        used.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let mut colours: Vec<_> = used.iter().map(|&([_, r, g, b], _)| [r, g, b]).collect();
        if colours.len() > usize::from(CLEAR) {
            // Weighted by the root of its count, so that a few bright sparks still get entries.
            let total: u64 = used.iter().map(|(_, count)| u64::from(count.isqrt())).sum();
            let (mut samples, mut so_far) = (Vec::new(), 0);
            for &([_, r, g, b], count) in &used {
                so_far += u64::from(count.isqrt());
                samples.resize((so_far * 100_000 / total) as usize, [r, g, b, 255]);
            }
            let network = NeuQuant::new(1, usize::from(CLEAR) - EXACT, samples.as_flattened());
            colours.truncate(EXACT);
            colours.extend(network.color_map_rgb().as_chunks().0);
        }
        Self { colours, nearest: vec![0; 1 << 24] }
    }

    fn nearest(&mut self, colour: [u8; 3]) -> u8 {
        let known = &mut self.nearest[key(colour)];
        if *known == 0 {
            let gap = |entry: &[u8; 3], c: usize| u32::from(entry[c].abs_diff(colour[c])).pow(2);
            let distance = |entry| 3 * gap(entry, 0) + 4 * gap(entry, 1) + 2 * gap(entry, 2);
            let best = self.colours.iter().zip(1..=CLEAR).min_by_key(|(entry, _)| distance(entry));
            *known = best.map_or(1, |(_, place)| place);
        }
        *known - 1
    }

    fn indices(&mut self, picture: &Picture) -> Vec<u8> {
        let width = picture.size[0] as usize;
        let index = |(at, &[r, g, b, a]): (usize, &[u8; 4])| {
            if a < 128 {
                return CLEAR;
            }
            let plain = self.nearest([r, g, b]);
            if self.colours[usize::from(plain)] == [r, g, b] {
                return plain;
            }
            let nudge = (2 * BAYER[at / width % 4][at % width % 4] - 15) / 4;
            self.nearest([r, g, b].map(|c| (i16::from(c) + nudge).clamp(0, 255) as u8))
        };
        picture.rgba.iter().enumerate().map(index).collect()
    }
}
