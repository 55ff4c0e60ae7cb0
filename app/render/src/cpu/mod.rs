//! Draws a scene on the CPU.
//!
//! The picture is cut into bands of rows. Every copy of every layer is first sorted into the bands
//! that it touches; then each band is drawn by one thread, in the order of `order.rs`. No pixel
//! depends on the bands or the threads. Meshes are multisampled; particles work out their own
//! coverage.

mod canvas;
mod coverage;
mod face;
mod facet;
mod ink;
mod light;
mod mesh;
mod pile;
mod real;
mod samples;
mod shading;
mod slice;
mod stamp;
mod stamps;
mod strand;
mod survey;
mod triangle;
mod volume;

use std::ops::Range;

use floe_graph_core::base::hash::Digest;
use floe_graph_core::base::threads::share_out;
use floe_nodes::scene::{Camera, Fog, Layer, Scene, Shape, View};
use glam::{UVec2, Vec4};
use rayon::prelude::*;

use self::canvas::{Canvas, clear};
use self::light::Lighting;
use self::mesh::Meshes;
use self::samples::Samples;
use self::shading::Shader;
use self::slice::Sheet;
use self::stamps::Stamps;
use self::strand::Pieces;
pub use self::survey::{Findings, Found};
use self::survey::{Survey, Tally};
use super::exposure::{Exposure, Pass};
use super::order::{Side, Stage, is_parted_by_glass, needs_sorting};
use super::picture::{encode_all, nearest, over_background};
use super::plate::{Plate, background};
use super::smoke::Smoke;
use super::{Picture, bloom};

const BAND_ROWS: usize = 16;

/// Whether the picture is still wanted.
type GoesOn<'a> = &'a (dyn Fn() -> bool + Sync);

/// What a pass is drawn for.
#[derive(Clone, Copy)]
enum Aim<'a> {
    /// A screen with no tone curve of its own, for which fire is eased towards white.
    Screen,
    Light,
    /// With the view of a frame ago.
    Survey(&'a View),
}

/// What a screen shows of a scene.
pub fn render(scene: &Scene, camera: &Camera, size: [u32; 2]) -> Picture {
    render_while(scene, camera, size, || true).expect("nothing stops it")
}

/// The same, unless `goes_on` turns false. It is asked before each band, and must then stay false.
pub fn render_while(
    scene: &Scene,
    camera: &Camera,
    size: [u32; 2],
    goes_on: impl Fn() -> bool + Sync,
) -> Option<Picture> {
    let exposure = Exposure::new(scene, camera, size);
    let aim = if scene.film.is_high_range() { Aim::Light } else { Aim::Screen };
    if scene.film.is_high_range() || exposure.passes > 1 {
        return Some(gather(scene, &exposure, size, aim, &goes_on)?.developed(scene));
    }
    // Band by band, so that the light is never held whole.
    let (mut picture, background) = (Picture::new(size), background(scene));
    let pass = exposure.pass(0, u32::MAX);
    draw(&pass, scene.crisp, aim, &goes_on, &mut picture.rgba, |band, pixels| {
        encode_all(
            pixels,
            #[inline(always)]
            |first, count| {
                let drawn = band.colour.read(first, count);
                #[inline(always)]
                move |at| over_background(drawn(at), background)
            },
        );
    });
    goes_on().then_some(picture)
}

/// The light of a scene, however bright.
pub fn expose(scene: &Scene, camera: &Camera, size: [u32; 2]) -> Plate {
    gather(scene, &Exposure::new(scene, camera, size), size, Aim::Light, &|| true)
        .expect("nothing stops it")
}

fn gather(
    scene: &Scene,
    exposure: &Exposure,
    size: [u32; 2],
    aim: Aim,
    goes_on: GoesOn,
) -> Option<Plate> {
    let mut light = vec![Vec4::ZERO; size[0] as usize * size[1] as usize];
    for index in 0..exposure.passes {
        draw(
            &exposure.pass(index, u32::MAX),
            scene.crisp,
            aim,
            goes_on,
            &mut light,
            |band, sums| {
                let drawn = band.colour.read(0, sums.len());
                sums.iter_mut().enumerate().for_each(|(at, sum)| *sum += drawn(at));
            },
        );
        goes_on().then_some(())?;
    }
    // No brighter than a half float holds. This order of the limits also takes a NaN to 0.
    let (gain, count) = (Vec4::splat(scene.film.gain()).with_w(1.0), exposure.passes as f32);
    let mean = |sum: &mut Vec4| *sum = (*sum / count * gain).max(Vec4::ZERO).min(Vec4::splat(6e4));
    light.par_iter_mut().for_each(mean);
    bloom::spread(&mut light, size, &scene.film);
    Some(Plate { size, light })
}

/// What each pixel shows as the shutter closes, through the middle of the lens. Ids and motion are
/// those that [`Scene::track`] has found.
pub fn survey(scene: &Scene, camera: &Camera, size: [u32; 2]) -> Findings {
    let [now, then] = [0.0, 1.0].map(|ago| camera.earlier(ago).view(UVec2::from(size).as_vec2()));
    let unlit = Scene { lights: Vec::new(), ground: false, ..scene.clone() };
    let mut pass = Pass::sharp(&unlit, now, u32::MAX);
    pass.rig.drop_shadows();
    // A float holds it exactly, and it does not change as other layers come and go.
    let number = |layer: &Layer| {
        let mut digest = Digest::default();
        digest.bytes(layer.name.as_bytes());
        (digest.finish() % ((1 << 24) - 1)) as u32 + 1
    };
    let staged = Vec::from_iter(pass.staged.iter().map(|(_, layer)| (layer, number(layer))));
    let mut pixels = vec![Found::default(); size[0] as usize * size[1] as usize];
    draw(&pass, scene.crisp, Aim::Survey(&then), &|| true, &mut pixels, |band, pixels| {
        let tallies = band.survey.iter().flat_map(|survey| &survey.tallies);
        pixels.iter_mut().zip(tallies).for_each(|(to, tally)| *to = tally.found(&now, &staged));
    });
    let mut layers = Vec::from_iter(scene.layers.iter().map(|it| (it.name.clone(), number(it))));
    layers.dedup();
    Findings { size, pixels, layers }
}

/// Hands `keep` each band, and its part of `pixels`.
fn draw<T: Send>(
    pass: &Pass,
    crisp: bool,
    aim: Aim,
    goes_on: GoesOn,
    pixels: &mut [T],
    keep: impl Fn(&Band, &mut [T]) + Sync,
) {
    if pixels.is_empty() {
        return;
    }
    let Pass { view, staged, rig } = pass;
    let smoke = Smoke::new(staged, view);
    let maps = rig.lamps.iter().map(|lamp| cast_shadows(&lamp.view, staged, goes_on)).collect();
    let lighting = Lighting { view, rig, maps, smoke: smoke.as_ref() };
    let surveys = matches!(aim, Aim::Survey(_));
    let binned = Binned::new(staged, view, crisp, Some(&lighting), surveys);
    let parted = is_parted_by_glass(staged, &view.camera);

    let width = view.size.x as usize;
    let bands = pixels.chunks_mut(width * BAND_ROWS).enumerate().take_while(|_| goes_on());
    share_out(&mut Band::for_each_thread(), bands, |band, (index, pixels)| {
        if parted {
            band.start_depth_only(index, width, pixels.len());
            binned.draw(band, Stage::Glass);
            std::mem::swap(&mut band.glass, &mut band.solid);
        }
        band.start(index, width, pixels.len(), crisp || surveys);
        if let Aim::Survey(then) = aim {
            let tallies = vec![Tally::default(); pixels.len()];
            band.survey = Some(Survey { views: [*view, *then], layer: 0, tallies });
        }
        for stage in [Stage::OpaqueMesh, Stage::Solid, Stage::Ground] {
            binned.draw(band, stage);
        }
        if let Some(smoke) = &smoke {
            volume::draw(band, smoke, view, matches!(aim, Aim::Screen));
            volume::survey(band, staged, view);
        }
        binned.blend(band, if parted { Side::BehindGlass } else { Side::Both });
        binned.draw(band, Stage::Glass);
        if parted {
            binned.blend(band, Side::BeforeGlass);
        }
        binned.draw(band, Stage::OnTop);
        keep(band, pixels);
    });
}

fn cast_shadows(view: &View, staged: &[(Stage, Layer)], goes_on: GoesOn) -> Vec<f32> {
    let binned = Binned::new(staged, view, false, None, false);
    let side = view.size.x as usize;
    let mut depths = vec![0.0; side * side];
    let bands = depths.chunks_mut(side * BAND_ROWS).enumerate().take_while(|_| goes_on());
    share_out(&mut Band::for_each_thread(), bands, |band, (index, depths)| {
        if binned.layers.iter().all(|(.., layer)| layer.within(index).is_empty()) {
            return;
        }
        band.start_depth_only(index, side, depths.len());
        for stage in [Stage::OpaqueMesh, Stage::Unseen, Stage::Solid] {
            binned.draw(band, stage);
        }
        depths.copy_from_slice(&band.solid[..depths.len()]);
    });
    depths
}

/// The layers as one view sees them.
struct Binned<'a> {
    /// Each with its index among the staged layers.
    layers: Vec<(Stage, usize, Drawn<'a>)>,
    sorted: bool,
}

/// How one layer is to be drawn.
#[derive(Clone, Copy)]
struct Setting<'a> {
    layer: &'a Layer,
    stage: Stage,
    /// From back to front.
    sorts: bool,
    view: &'a View,
    crisp: bool,
    lighting: Option<&'a Lighting<'a>>,
}

enum Drawn<'a> {
    Meshes(Box<Meshes<'a>>),
    Stamps(Stamps<'a>),
    Strands(Pieces<'a>),
    Slice(Box<Sheet<'a>>),
}

impl Drawn<'_> {
    fn within(&self, band: usize) -> &[u32] {
        match self {
            Self::Stamps(Stamps { bins, .. }) | Self::Strands(Pieces { bins, .. }) => &bins.0[band],
            Self::Meshes(meshes) => &meshes.bins.0[band],
            Self::Slice(sheet) => &sheet.bins.0[band],
        }
    }

    fn nearness(&self, band: usize, thing: u32) -> u32 {
        match self {
            Self::Meshes(meshes) => meshes.nearness(thing),
            Self::Stamps(stamps) => stamps.nearness(band, thing),
            Self::Strands(pieces) => pieces.joints.nearness(thing),
            Self::Slice(sheet) => sheet.nearness,
        }
    }

    fn draw(&self, band: &mut Band, index: usize, things: &[u32]) {
        band.survey.iter_mut().for_each(|survey| survey.layer = index);
        match self {
            Self::Meshes(meshes) => meshes.draw(band, index, things),
            Self::Stamps(stamps) => stamps.draw(band, things),
            Self::Strands(pieces) => pieces.draw(band, things),
            Self::Slice(sheet) => things.iter().for_each(|_| sheet.draw(band)),
        }
    }
}

impl<'a> Binned<'a> {
    /// With no lighting, it is for a shadow map.
    fn new(
        staged: &'a [(Stage, Layer)],
        view: &'a View,
        crisp: bool,
        lighting: Option<&'a Lighting<'a>>,
        surveys: bool,
    ) -> Self {
        let sorted = needs_sorting(staged, &view.camera);
        let bin = |(index, (stage, layer)): (usize, &'a (Stage, Layer))| {
            // Solid particles too, so that their soft edges lie over what is behind them.
            let sorts = *stage == Stage::Solid || (*stage == Stage::Blended && sorted);
            let (stage, sorts) = (*stage, sorts && lighting.is_some());
            let setting = Setting { layer, stage, sorts, view, crisp, lighting };
            let drawn = match &layer.shape {
                Shape::Mesh(poses) => Drawn::Meshes(Box::new(Meshes::new(setting, poses, surveys))),
                Shape::Strands(strands) => Drawn::Strands(Pieces::new(setting, strands)),
                Shape::Slice(slice) => Drawn::Slice(Box::new(Sheet::new(setting, slice))),
                _ => Drawn::Stamps(Stamps::new(setting, surveys)),
            };
            (stage, index, drawn)
        };
        let layers = staged.iter().enumerate().filter(|(_, (stage, _))| match lighting {
            Some(_) => ![Stage::Volume, Stage::Unseen].contains(stage),
            None => stage.casts(),
        });
        Self { layers: layers.map(bin).collect(), sorted }
    }

    fn of(&self, stage: Stage) -> impl Iterator<Item = (usize, &Drawn<'a>)> {
        self.layers.iter().filter(move |layer| layer.0 == stage).map(|layer| (layer.1, &layer.2))
    }

    /// Layer after layer.
    fn draw(&self, band: &mut Band, stage: Stage) {
        for (index, layer) in self.of(stage) {
            layer.draw(band, index, layer.within(band.index));
            if stage == Stage::Glass {
                self.resolve(band);
            }
        }
        if stage == Stage::OpaqueMesh {
            self.resolve(band);
        }
    }

    fn resolve(&self, band: &mut Band) {
        let meshes =
            |index: usize| match &self.layers[self.layers.partition_point(|it| it.1 < index)].2 {
                Drawn::Meshes(meshes) => &meshes.model,
                _ => unreachable!("only meshes have triangles"),
            };
        let mut samples = std::mem::take(&mut band.samples);
        shading::resolve(band, &mut samples, &meshes);
        band.samples = samples;
    }

    /// From back to front across the layers; at equal depths, in their order.
    fn blend(&self, band: &mut Band, side: Side) {
        band.side = side;
        let layers: Vec<_> = self.of(Stage::Blended).collect();
        if self.sorted && layers.len() > 1 {
            let mut all = Vec::new();
            for ((_, layer), index) in layers.iter().zip(0_u32..) {
                let things = layer.within(band.index).iter();
                all.extend(things.map(|&thing| (layer.nearness(band.index, thing), index, thing)));
            }
            all.sort_by_key(|&(nearness, ..)| nearness);
            let mut things = Vec::new();
            for run in all.chunk_by(|a, b| a.1 == b.1) {
                things.clear();
                things.extend(run.iter().map(|&(.., thing)| thing));
                let (index, layer) = layers[run[0].1 as usize];
                layer.draw(band, index, &things);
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
    /// Empty in a shadow map.
    colour: Canvas,
    /// The depth of the nearest solid particle at each pixel; in a shadow map, of anything.
    solid: Vec<f32>,
    samples: Samples,
    /// For one clear instance at a time, and empty between them.
    spare: Samples,
    shader: Option<Shader>,
    /// The depth of the nearest clear mesh, unless `side` is `Both`.
    glass: Vec<f32>,
    side: Side,
    /// What each pixel's ray met in the volumes, and the view that it came from. Empty until they
    /// are drawn.
    fogs: Vec<Fog>,
    view: Option<View>,
    survey: Option<Survey>,
}

impl Band {
    fn for_each_thread() -> Vec<Self> {
        (0..rayon::current_num_threads()).map(|_| Self::default()).collect()
    }

    fn start(&mut self, index: usize, width: usize, pixels: usize, crisp: bool) {
        self.start_depth_only(index, width, pixels);
        self.colour.start(pixels);
        self.samples.start(width, pixels, crisp);
        self.spare.start(width, pixels, crisp);
    }

    fn start_depth_only(&mut self, index: usize, width: usize, pixels: usize) {
        (self.index, self.width) = (index, width);
        self.rows = index * BAND_ROWS..index * BAND_ROWS + pixels / width;
        self.colour.len = 0;
        self.fogs.clear();
        self.survey = None;
        clear(&mut self.solid, pixels);
    }

    #[inline]
    fn is_depth_only(&self) -> bool {
        self.colour.len == 0
    }
}

/// Whether something at a depth in a pixel is on the side of the glass that is being drawn.
#[inline(always)]
fn is_on(side: Side, glass: &[f32], pixel: usize, depth: f32) -> bool {
    side == Side::Both
        || (glass[pixel] > 0.0 && depth > glass[pixel]) == (side == Side::BeforeGlass)
}

/// For each band, the things that touch it, in drawing order.
struct Bins<T = u32>(Vec<Vec<T>>);

impl Bins {
    /// The things of all `parts`, in order of the keys above their numbers.
    fn merged(height: f32, parts: &[Bins<u64>]) -> Self {
        let bands = (0..(height as usize).div_ceil(BAND_ROWS)).into_par_iter();
        let sorted = |keys: &mut Vec<u64>, band: usize| {
            keys.clear();
            parts.iter().for_each(|part| keys.extend(&part.0[band]));
            keys.sort_unstable();
            keys.iter().map(|&key| key as u32).collect()
        };
        Self(bands.map_init(Vec::new, sorted).collect())
    }
}

impl<T> Bins<T> {
    /// `spans` gives the top and bottom of each in pixels, and `thing` one by its place among them.
    fn new(height: f32, spans: impl Iterator<Item = [f32; 2]>, thing: impl Fn(usize) -> T) -> Self {
        let (mut counts, all) =
            (vec![0; (height as usize).div_ceil(BAND_ROWS)], 0..height as usize);
        let bands = Vec::from_iter(spans.map(|[top, bottom]| {
            let rows = span(top - 1.0, bottom, &all);
            let end = if rows.is_empty() { 0 } else { rows.end.div_ceil(BAND_ROWS) };
            (rows.start / BAND_ROWS) as u32..end as u32
        }));
        for band in bands.iter().cloned().flatten() {
            counts[band as usize] += 1;
        }
        let mut bins = Vec::from_iter(counts.into_iter().map(Vec::with_capacity));
        for (index, bands) in bands.into_iter().enumerate() {
            bands.for_each(|band| bins[band as usize].push(thing(index)));
        }
        Self(bins)
    }
}

/// The whole numbers from `from` to `to` that lie within `limits`.
#[inline(always)]
fn span(from: f32, to: f32, limits: &Range<usize>) -> Range<usize> {
    let (least, most) = (limits.start as i32 as f32, limits.end as i32 as f32);
    let lesser = |at: f32| if at < most { at } else { most };
    let within = |at: f32| lesser(if at > least { at } else { least });
    let (from, to) = (within(from), within(to + 1.0));
    let (first, last) = (nearest(from), nearest(to));
    first as usize + usize::from((first as f32) < from)
        ..last as usize - usize::from(last as f32 > to)
}
