//! The sheets of motion and of normals that lie beside a sprite sheet's colours.

use std::collections::VecDeque;

use glam::{Vec2, Vec3};

use super::frame::Frame;
use crate::render::Picture;

/// A pixel with less alpha than this, out of 255, has no say in the range of the motion.
const FAINT: u8 = 8;

pub(super) struct Maps {
    pub normals: Picture,
    /// In frame widths and heights.
    motions: Vec<Vec2>,
    /// The largest part of any motion that can be seen.
    pub range: f32,
}

impl Maps {
    pub fn new(size: [u32; 2]) -> Self {
        let mut normals = Picture::new(size);
        normals.rgba.fill(encode(Vec3::Z));
        Self { motions: vec![Vec2::ZERO; normals.rgba.len()], normals, range: 0.0 }
    }

    /// An empty pixel takes the values of the nearest that is not. A shader that blends two frames
    /// needs the motion where things are about to be, and filtering reads past an edge.
    pub fn paste(&mut self, Frame { picture, texels, .. }: &Frame, [left, top]: [u32; 2]) {
        let [width, height] = picture.size.map(|side| side as usize);
        let mut sources =
            Vec::from_iter((0..texels.len()).map(|at| (texels[at].layer != 0).then_some(at)));
        let mut edge = VecDeque::from_iter(sources.iter().copied().flatten());
        while let Some(at) = edge.pop_front() {
            let (x, y) = (at % width, at / width);
            let (x, y) = ([x.wrapping_sub(1), x + 1, x, x], [y, y, y.wrapping_sub(1), y + 1]);
            for (x, y) in x.into_iter().zip(y).filter(|&(x, y)| x < width && y < height) {
                if sources[y * width + x].is_none() {
                    sources[y * width + x] = sources[at];
                    edge.push_back(y * width + x);
                }
            }
        }
        for (at, source) in sources.into_iter().enumerate() {
            let Some(source) = source else { continue };
            let motion = texels[source].motion / Vec2::new(width as f32, height as f32);
            if source == at && picture.rgba[at][3] >= FAINT {
                self.range = self.range.max(motion.abs().max_element());
            }
            let row = top as usize + at / width;
            let to = row * self.normals.size[0] as usize + left as usize + at % width;
            (self.motions[to], self.normals.rgba[to]) = (motion, encode(texels[source].normal));
        }
    }

    pub fn motions(&self) -> Picture {
        let scaled = |motion: &Vec2| encode((*motion / self.range.max(1e-9)).extend(0.0));
        Picture { size: self.normals.size, rgba: self.motions.iter().map(scaled).collect() }
    }
}

/// From -1 to 1, with 0 exactly at 128.
fn encode(vector: Vec3) -> [u8; 4] {
    let [r, g, b] = vector.to_array().map(|part| (128.5 + 127.0 * part.clamp(-1.0, 1.0)) as u8);
    [r, g, b, 255]
}
