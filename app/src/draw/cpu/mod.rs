//! Draws a scene on the CPU.
//!
//! The picture is cut into bands of rows. Every copy of every layer is first sorted into the bands
//! that it touches; then each band is drawn by one thread, in the scene's order. No pixel depends on
//! the bands or the threads. Meshes are multisampled; particles work out their own coverage.

mod light;
mod mesh;
mod stamp;
mod triangle;

use std::ops::Range;

use floe_nodes::scene::{Camera, Layer, Scene, Shape, View};
use glam::{UVec2, Vec4};
use rayon::prelude::*;

use self::light::Shadows;
use self::mesh::Meshes;
use self::stamp::Stamps;
use self::triangle::Samples;
use super::Picture;
use super::order::{Stage, staged};
use super::picture::{encode, over_background};
use super::shadow::Lamp;

const BAND_ROWS: usize = 32;

pub fn render(scene: &Scene, camera: &Camera, size: [u32; 2]) -> Picture {
    let mut picture = Picture::new(size);
    if picture.rgba.is_empty() {
        return picture;
    }
    let view = camera.view(UVec2::from(size).as_vec2());
    let staged = staged(scene, camera);
    let shadows = Lamp::new(&view, &staged).map(|lamp| cast_shadows(lamp, &staged));
    let Binned { meshes, stamps } = Binned::new(&staged, &view, scene.crisp);

    let width = size[0] as usize;
    let background = scene.background.max(Vec4::ZERO).min(Vec4::ONE);
    let background = background.with_w(1.0) * background.w;
    let bands = picture.rgba.par_chunks_mut(width * BAND_ROWS).enumerate();
    bands.for_each_init(Band::default, |band, (index, pixels)| {
        band.start(index, width, pixels.len(), scene.crisp);
        let draw_meshes = |band: &mut Band, now| {
            for (_, meshes) in meshes.iter().filter(|(stage, _)| *stage == now) {
                meshes.draw(band, shadows.as_ref());
            }
            band.samples.resolve(&mut band.colour);
        };
        let last = stamps.partition_point(|(stage, _)| *stage < Stage::ClearMesh);
        draw_meshes(band, Stage::OpaqueMesh);
        stamps[..last].iter().for_each(|(_, stamps)| stamps.draw(band));
        draw_meshes(band, Stage::ClearMesh);
        stamps[last..].iter().for_each(|(_, stamps)| stamps.draw(band));

        let empty = encode(background);
        for (pixel, &drawn) in pixels.iter_mut().zip(&band.colour) {
            let blank = drawn == Vec4::ZERO;
            *pixel = if blank { empty } else { encode(over_background(drawn, background)) };
        }
    });
    picture
}

fn cast_shadows(lamp: Lamp, staged: &[(Stage, Layer)]) -> Shadows {
    let casters = &staged[..staged.partition_point(|(stage, _)| Lamp::casts(*stage))];
    let Binned { meshes, stamps } = Binned::new(casters, &lamp.view, false);
    let side = lamp.view.size.x as usize;
    let mut depths = vec![0.0; side * side];
    let bands = depths.par_chunks_mut(side * BAND_ROWS).enumerate();
    bands.for_each_init(Band::default, |band, (index, depths)| {
        band.start_depth_only(index, side, depths.len());
        meshes.iter().for_each(|(_, meshes)| meshes.draw(band, None));
        stamps.iter().for_each(|(_, stamps)| stamps.draw(band));
        depths.copy_from_slice(&band.solid);
    });
    Shadows { lamp, depths }
}

/// The layers as one view sees them.
struct Binned<'a> {
    meshes: Vec<(Stage, Meshes<'a>)>,
    stamps: Vec<(Stage, Stamps<'a>)>,
}

impl<'a> Binned<'a> {
    fn new(staged: &'a [(Stage, Layer)], view: &'a View, crisp: bool) -> Self {
        let (mut meshes, mut stamps) = (Vec::new(), Vec::new());
        for (stage, layer) in staged {
            match &layer.shape {
                Shape::Mesh(poses) => meshes.push((*stage, Meshes::new(layer, poses, view))),
                _ => stamps.push((*stage, Stamps::new(layer, *stage, view, crisp))),
            }
        }
        Self { meshes, stamps }
    }
}

/// The rows that one thread is drawing.
#[derive(Default)]
struct Band {
    index: usize,
    width: usize,
    rows: Range<usize>,
    /// Premultiplied linear light, without the background. Empty in a shadow map.
    colour: Vec<Vec4>,
    /// The depth of the nearest solid particle at each pixel; in a shadow map, of anything.
    solid: Vec<f32>,
    samples: Samples,
}

impl Band {
    fn start(&mut self, index: usize, width: usize, pixels: usize, crisp: bool) {
        self.start_depth_only(index, width, pixels);
        self.colour.resize(pixels, Vec4::ZERO);
        self.samples.start(pixels, crisp);
    }

    fn start_depth_only(&mut self, index: usize, width: usize, pixels: usize) {
        (self.index, self.width) = (index, width);
        self.rows = index * BAND_ROWS..index * BAND_ROWS + pixels / width;
        self.colour.clear();
        self.solid.clear();
        self.solid.resize(pixels, 0.0);
    }

    #[inline]
    fn is_depth_only(&self) -> bool {
        self.colour.is_empty()
    }
}

/// For each band, the things that touch it, in drawing order.
struct Bins(Vec<Vec<u32>>);

impl Bins {
    /// `spans` gives each thing's number, and its top and bottom in pixels.
    fn new(height: f32, spans: impl Iterator<Item = (u32, f32, f32)>) -> Self {
        let mut bins = vec![Vec::new(); (height as usize).div_ceil(BAND_ROWS)];
        for (thing, top, bottom) in spans {
            if bottom >= 0.0 && top < height {
                let last = (bottom as usize / BAND_ROWS).min(bins.len() - 1);
                bins[top as usize / BAND_ROWS..=last].iter_mut().for_each(|bin| bin.push(thing));
            }
        }
        Self(bins)
    }
}

/// The whole numbers from `from` to `to` that lie within `limits`.
#[inline]
fn span(from: f32, to: f32, limits: &Range<usize>) -> Range<usize> {
    let below = from as usize;
    let first = below.saturating_add(usize::from((below as f32) < from));
    first.max(limits.start)..((to + 1.0) as usize).min(limits.end)
}
