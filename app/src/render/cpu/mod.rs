//! Draws a scene on the CPU.
//!
//! The picture is cut into bands of rows. Every copy of every layer is first sorted into the bands
//! that it touches; then each band is drawn by one thread, in the order of `order.rs`. No pixel
//! depends on the bands or the threads. Meshes are multisampled; particles work out their own
//! coverage.

mod ink;
mod light;
mod mesh;
mod slice;
mod stamp;
mod strand;
mod triangle;
mod volume;

use std::ops::Range;

use floe_nodes::scene::{Camera, Fog, Layer, Scene, Shape, View};
use glam::{UVec2, Vec4};
use rayon::prelude::*;

use self::light::{Lighting, Shadows};
use self::mesh::Meshes;
use self::slice::Sheet;
use self::stamp::Stamps;
use self::strand::Pieces;
use self::triangle::Samples;
use super::Picture;
use super::order::{Side, Stage, is_parted_by_glass, needs_sorting, staged};
use super::picture::{encode, over_background};
use super::shadow::Lamp;
use super::smoke::Smoke;

const BAND_ROWS: usize = 32;

pub fn render(scene: &Scene, camera: &Camera, size: [u32; 2]) -> Picture {
    let mut picture = Picture::new(size);
    if picture.rgba.is_empty() {
        return picture;
    }
    let view = camera.view(UVec2::from(size).as_vec2());
    let staged = staged(scene, &view);
    let shadows = Lamp::new(&view, &staged, u32::MAX).map(|lamp| cast_shadows(lamp, &staged));
    let smoke = Smoke::new(&staged, &view);
    let lighting = Lighting { shadows: shadows.as_ref(), smoke: smoke.as_ref() };
    let binned = Binned::new(&staged, &view, scene.crisp, lighting);
    let parted = is_parted_by_glass(&staged, camera);

    let width = size[0] as usize;
    let background = scene.background.max(Vec4::ZERO).min(Vec4::ONE);
    let background = background.with_w(1.0) * background.w;
    let bands = picture.rgba.par_chunks_mut(width * BAND_ROWS).enumerate();
    bands.for_each_init(Band::default, |band, (index, pixels)| {
        if parted {
            band.start_depth_only(index, width, pixels.len());
            binned.draw(band, Stage::Glass);
            std::mem::swap(&mut band.glass, &mut band.solid);
        }
        band.start(index, width, pixels.len(), scene.crisp);
        for stage in [Stage::OpaqueMesh, Stage::Solid, Stage::Ground] {
            binned.draw(band, stage);
        }
        if let Some(smoke) = &smoke {
            volume::draw(band, smoke, &view);
        }
        binned.blend(band, if parted { Side::BehindGlass } else { Side::Both });
        binned.draw(band, Stage::Glass);
        if parted {
            binned.blend(band, Side::BeforeGlass);
        }
        binned.draw(band, Stage::OnTop);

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
    let binned = Binned::new(casters, &lamp.view, false, Lighting::default());
    let side = lamp.view.size.x as usize;
    let mut depths = vec![0.0; side * side];
    let bands = depths.par_chunks_mut(side * BAND_ROWS).enumerate();
    bands.for_each_init(Band::default, |band, (index, depths)| {
        band.start_depth_only(index, side, depths.len());
        binned.draw(band, Stage::OpaqueMesh);
        binned.draw(band, Stage::Solid);
        depths.copy_from_slice(&band.solid);
    });
    Shadows { lamp, depths }
}

/// The layers as one view sees them.
struct Binned<'a> {
    layers: Vec<(Stage, Drawn<'a>)>,
    sorted: bool,
}

enum Drawn<'a> {
    Meshes(Meshes<'a>),
    Stamps(Stamps<'a>),
    Strands(Pieces),
    Slice(Box<Sheet<'a>>),
}

impl Drawn<'_> {
    fn within(&self, band: &Band) -> &[u32] {
        match self {
            Self::Meshes(Meshes { bins, .. })
            | Self::Stamps(Stamps { bins, .. })
            | Self::Strands(Pieces { bins, .. }) => &bins.0[band.index],
            Self::Slice(sheet) => &sheet.bins.0[band.index],
        }
    }

    fn nearness(&self, thing: u32) -> u32 {
        match self {
            Self::Meshes(meshes) => meshes.nearness(thing),
            Self::Stamps(stamps) => stamps.nearness(thing),
            Self::Strands(pieces) => pieces.joints.nearness(thing),
            Self::Slice(sheet) => sheet.nearness,
        }
    }

    fn draw(&self, band: &mut Band, things: &[u32]) {
        match self {
            Self::Meshes(meshes) => meshes.draw(band, things),
            Self::Stamps(stamps) => stamps.draw(band, things),
            Self::Strands(pieces) => pieces.draw(band, things),
            Self::Slice(sheet) => things.iter().for_each(|_| sheet.draw(band)),
        }
    }
}

impl<'a> Binned<'a> {
    fn new(
        staged: &'a [(Stage, Layer)],
        view: &'a View,
        crisp: bool,
        lighting: Lighting<'a>,
    ) -> Self {
        let sorted = needs_sorting(staged, &view.camera);
        let bin = |(stage, layer): &'a (Stage, Layer)| {
            // Solid particles too, so that their soft edges lie over what is behind them.
            let sorts = *stage == Stage::Solid || (*stage == Stage::Blended && sorted);
            let drawn = match &layer.shape {
                Shape::Mesh(poses) => {
                    Drawn::Meshes(Meshes::new(layer, poses, *stage, sorts, view, lighting))
                }
                Shape::Strands(strands) => {
                    Drawn::Strands(Pieces::new(layer, strands, *stage, sorts, view, crisp))
                }
                Shape::Slice(slice) => {
                    Drawn::Slice(Box::new(Sheet::new(layer, slice, *stage, view, crisp)))
                }
                _ => Drawn::Stamps(Stamps::new(layer, *stage, sorts, view, crisp)),
            };
            (*stage, drawn)
        };
        let layers = staged.iter().filter(|(stage, _)| *stage != Stage::Volume);
        Self { layers: layers.map(bin).collect(), sorted }
    }

    fn of(&self, stage: Stage) -> impl Iterator<Item = &Drawn<'a>> {
        self.layers.iter().filter(move |layer| layer.0 == stage).map(|layer| &layer.1)
    }

    /// Layer after layer.
    fn draw(&self, band: &mut Band, stage: Stage) {
        for layer in self.of(stage) {
            layer.draw(band, layer.within(band));
            if stage == Stage::Glass && !band.is_depth_only() {
                band.samples.resolve(&mut band.colour);
            }
        }
        if stage == Stage::OpaqueMesh && !band.is_depth_only() {
            band.samples.resolve(&mut band.colour);
        }
    }

    /// From back to front across the layers; at equal depths, in their order.
    fn blend(&self, band: &mut Band, side: Side) {
        band.side = side;
        let layers: Vec<_> = self.of(Stage::Blended).collect();
        if self.sorted && layers.len() > 1 {
            let mut all = Vec::new();
            for (layer, index) in layers.iter().zip(0_u32..) {
                let things = layer.within(band).iter();
                all.extend(things.map(|&thing| (layer.nearness(thing), index, thing)));
            }
            all.sort_by_key(|&(nearness, ..)| nearness);
            let mut things = Vec::new();
            for run in all.chunk_by(|a, b| a.1 == b.1) {
                things.clear();
                things.extend(run.iter().map(|&(.., thing)| thing));
                layers[run[0].1 as usize].draw(band, &things);
            }
        } else {
            self.draw(band, Stage::Blended);
        }
        band.side = Side::Both;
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
    /// For one clear instance at a time, and empty between them.
    spare: Samples,
    /// The depth of the nearest clear mesh, unless `side` is `Both`.
    glass: Vec<f32>,
    side: Side,
    /// What each pixel's ray met in the volumes, and the view that it came from. Empty until they
    /// are drawn.
    fogs: Vec<Fog>,
    view: Option<View>,
}

impl Band {
    fn start(&mut self, index: usize, width: usize, pixels: usize, crisp: bool) {
        self.start_depth_only(index, width, pixels);
        self.colour.resize(pixels, Vec4::ZERO);
        self.samples.start(pixels, crisp);
        if self.spare.len() != pixels {
            self.spare.start(pixels, crisp);
        }
    }

    fn start_depth_only(&mut self, index: usize, width: usize, pixels: usize) {
        (self.index, self.width) = (index, width);
        self.rows = index * BAND_ROWS..index * BAND_ROWS + pixels / width;
        self.colour.clear();
        self.fogs.clear();
        self.solid.clear();
        self.solid.resize(pixels, 0.0);
    }

    #[inline]
    fn is_depth_only(&self) -> bool {
        self.colour.is_empty()
    }
}

/// Whether something at a depth in a pixel is on the side of the glass that is being drawn.
#[inline(always)]
fn is_on(side: Side, glass: &[f32], pixel: usize, depth: f32) -> bool {
    side == Side::Both
        || (glass[pixel] > 0.0 && depth > glass[pixel]) == (side == Side::BeforeGlass)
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
