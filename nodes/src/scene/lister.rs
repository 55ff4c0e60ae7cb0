//! From a simulation's state to a scene, by the functions that its display nodes left.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use floe_graph_core::base::types::Type;
use floe_graph_core::cpu::{Record, Simulation, State};
use floe_graph_core::geometry::field::Lattice;
use floe_graph_core::geometry::grid::Grid;
use floe_graph_core::geometry::image::Image;
use floe_graph_core::program::Cloud;
use glam::{UVec2, Vec3, Vec4};

use super::columns::{Buffers, Each, Look, Source, Voxels};
use super::{Column, Layer, Light, Members, Rows, Scene, Shape, Texture};

/// The width in pixels of a point or a streak that has no size.
const DOT: f32 = 3.0;
/// Of the box round a field, when there is nothing else to see.
const OUTLINE: Vec4 = Vec4::new(0.1, 0.115, 0.15, 1.0);
/// The kind of a display node's record, and the field that holds its function.
pub(super) const SHOW: &str = ".show";

type Function = dyn Fn(&mut Canvas) -> Option<()> + Send + Sync;
type ByLights = Box<dyn FnOnce(&[Light]) -> Layer>;
pub(super) struct Show(pub Box<Function>);

/// A handle on an input that is one value in a step.
pub(crate) struct Once<T> {
    pub(super) name: String,
    pub(super) read: fn(Record, &str) -> Option<T>,
}

/// Keep one from frame to frame: it reuses its memory, and what it made of pictures and walls.
#[derive(Default)]
pub struct Lister {
    buffers: Buffers,
    pub(crate) textures: Kept<Image, UVec2, Arc<Texture>>,
    pub(crate) walls: Kept<Grid, (), Layer>,
}

impl fmt::Debug for Lister {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Lister").finish_non_exhaustive()
    }
}

/// What was made from resources that still exist.
pub(crate) struct Kept<From, With, Made>(Vec<(Arc<From>, With, Made)>);

impl<From, With, Made> Default for Kept<From, With, Made> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<From, With: PartialEq, Made: Clone> Kept<From, With, Made> {
    pub fn get(&mut self, from: &Arc<From>, with: With, make: impl FnOnce() -> Made) -> Made {
        const MOST: usize = 8;
        let same = |old: &(Arc<From>, With, Made)| Arc::ptr_eq(&old.0, from) && old.1 == with;
        let entry = match self.0.iter().position(same) {
            Some(index) => self.0.remove(index),
            None => (from.clone(), with, make()),
        };
        self.0.truncate(MOST - 1);
        self.0.insert(0, entry);
        self.0[0].2.clone()
    }
}

/// What one display node's function works on.
pub(crate) struct Canvas<'a> {
    pub scene: &'a mut Scene,
    pub lister: &'a mut Lister,
    /// Where the ground is, unless the graph says.
    pub lowest: &'a mut f32,
    /// The clouds that show as part of something else, and so not as points.
    pub covered: &'a mut Vec<usize>,
    /// Fields that are drawn once all lights are known, each with its layer's index.
    lit_later: &'a mut Vec<(usize, ByLights)>,
    pub(super) record: Record<'a>,
    pub(super) state: &'a State,
    frame: u32,
    ids: Range<u64>,
}

impl<'a> Canvas<'a> {
    pub fn get<T>(&self, input: &Once<T>) -> Option<T> {
        (input.read)(self.record, &input.name)
    }

    /// The particles that the node shows, to be given to [`Self::add`].
    pub fn particles(&mut self, look: &Look, shape: Shape) -> Layer {
        let source = Source::shown(self.record, look, self.frame, self.ids.clone());
        self.lister.layer(shape, look, source)
    }

    /// The time at which the frame ends.
    pub fn seconds(&self) -> f64 {
        f64::from(self.frame) / self.state.program().settings.fps
    }

    /// The one in whose steps the node ran.
    pub fn cloud(&self) -> &'a Cloud {
        self.record.cloud()
    }

    /// Its name and its voxels, if it is a field that is to be shown.
    pub fn field(&self) -> Option<(&'a str, &'a Lattice)> {
        let cloud = self.cloud();
        let is_shown = |lattice: &&Lattice| !self.ids.is_empty() && lattice.len() == cloud.len();
        Some((cloud.name(), cloud.lattice().filter(is_shown)?))
    }

    /// A value for each of its rows, where that lies. `None` unless it has `N` parts.
    pub fn voxels<const N: usize>(&self, each: &Each) -> Option<Voxels<'a, N>> {
        match each {
            Each::Field(name) => self.record.floats(name).map(Voxels::Same),
            Each::Attribute(name) => self.cloud().floats(name).map(Voxels::Each),
        }
    }

    /// The same, copied.
    pub fn columns<const N: usize>(&mut self, each: &Each) -> Option<[Column; N]> {
        let all = Source { record: Some(self.record), ..Source::plain(self.cloud(), 0..u64::MAX) };
        self.lister.buffers.given(&all, each)
    }

    pub fn add(&mut self, layer: Layer) {
        self.scene.layers.push(Layer { name: self.record.node().to_string(), ..layer });
    }

    /// Adds a layer that depends on the scene's lights, which later nodes may add to.
    pub fn add_lit(&mut self, layer: impl FnOnce(&[Light]) -> Layer + 'static) {
        self.lit_later.push((self.scene.layers.len(), Box::new(layer)));
        self.add(Layer::new(Shape::Point, 0, Column::same(Vec3::ZERO)));
    }

    /// The particles that the node shows, in a layer for each shape. `group` counts the shapes from
    /// 0, and then round again.
    pub fn groups(&mut self, look: &Look, group: &Each, shapes: Vec<Shape>) -> Vec<Layer> {
        let all = Source::shown(self.record, look, self.frame, self.ids.clone());
        let mut rows = vec![Vec::new(); shapes.len()];
        let (each, same) = match group {
            Each::Attribute(name) => (self.cloud().integers(name), None),
            Each::Field(name) => (None, self.record.integer(name)),
        };
        for row in (0..all.rows.count()).map(|at| all.rows.at(at)) {
            let group = each.map(|each| each[row]).or(same).unwrap_or(0);
            rows[group.rem_euclid(shapes.len() as i32) as usize].push(row as u32);
        }
        let layer = |(shape, rows)| {
            self.lister.layer(shape, look, Source { rows: Rows::Picked(Arc::new(rows)), ..all })
        };
        shapes.into_iter().zip(rows).map(layer).collect()
    }

    /// Adds a lesser part of what the node shows.
    pub fn add_part(&mut self, part: &str, layer: Layer) {
        self.scene.layers.push(Layer { name: format!("{} {part}", self.record.node()), ..layer });
    }
}

impl Lister {
    /// What the last step shows.
    pub fn list(&mut self, simulation: &Simulation) -> Scene {
        self.list_some(simulation.state(), |_| 0..u64::MAX)
    }

    /// With only the particles whose ids are in a range for each cloud.
    pub fn list_some(&mut self, state: &State, ids: impl Fn(&Cloud) -> Range<u64>) -> Scene {
        let (mut scene, mut lowest, mut covered) = (Scene::default(), 0.0, Vec::new());
        let mut lit_later = Vec::new();
        for record in state.records() {
            if let Some(show) = record.resource::<Show>(SHOW) {
                let (scene, lowest, covered) = (&mut scene, &mut lowest, &mut covered);
                let (frame, ids) = (state.frame(), ids(record.cloud()));
                show.0(&mut Canvas {
                    scene,
                    lister: self,
                    lowest,
                    covered,
                    lit_later: &mut lit_later,
                    record,
                    state,
                    frame,
                    ids,
                });
            }
        }
        for (index, layer) in lit_later {
            let name = std::mem::take(&mut scene.layers[index].name);
            scene.layers[index] = Layer { name, ..layer(&scene.lights) };
        }
        for (index, cloud) in state.clouds().iter().enumerate() {
            let mut drawn = scene.layers.iter().filter_map(|layer| layer.particles.as_ref());
            let is_drawn = covered.contains(&index) || drawn.any(|of| of.cloud == cloud.name());
            // A link or a face is where its ends are, and not at its own position.
            let is_end = |name| {
                cloud.attribute(name).is_some_and(|end| matches!(end.ty, Type::Reference(_)))
            };
            if !(is_drawn || cloud.is_field() || is_end("a") && is_end("b")) {
                let all = Source::plain(cloud, ids(cloud));
                let points = self.layer(Shape::Point, &Look::default(), all);
                scene.layers.push(Layer { name: cloud.name().into(), ..points });
            }
        }
        if scene.layers.is_empty() {
            for cloud in state.clouds() {
                let outline = cloud.lattice().map(|lattice| Layer::outline(lattice, OUTLINE));
                scene.layers.extend(outline.map(|it| Layer { name: cloud.name().into(), ..it }));
            }
        }
        if !scene.ground {
            scene.ground_height = lowest;
        }
        self.buffers.release();
        scene
    }

    /// Copies only the columns that the shape uses.
    fn layer(&mut self, shape: Shape, look: &Look, source: Source) -> Layer {
        let position = self.buffers.attribute(&source, "position");
        let position = position.unwrap_or(Column::same(Vec3::ZERO));
        let mut layer = Layer::new(shape, source.rows.count(), position);
        layer.colour = self.given_or(&source, &look.colour, "colour").unwrap_or(layer.colour);
        match (self.given_or(&source, &look.size, "size"), &layer.shape) {
            (Some([size]), _) => layer.size = size,
            (None, Shape::Point | Shape::Streak(_)) => layer.min_pixels = DOT,
            (None, _) => layer.size = Column::Same(1.0),
        }
        let buffers = &mut self.buffers;
        if matches!(layer.shape, Shape::Square | Shape::Arrow | Shape::Sprite(_) | Shape::Mesh(_)) {
            let orientation = buffers.attribute(&source, "orientation");
            layer.orientation = orientation.unwrap_or(layer.orientation);
        }
        if let Some([phase]) = look.phase.as_ref().and_then(|each| buffers.given(&source, each)) {
            layer.phase = phase;
        }
        if let Some([clip]) = look.clip.as_ref().and_then(|each| buffers.given(&source, each)) {
            layer.clip = clip;
        }
        let stretch = look.stretch.as_ref().and_then(|each| buffers.given(&source, each));
        layer.stretch = stretch.unwrap_or(layer.stretch);
        if matches!(layer.shape, Shape::Streak(_)) {
            layer.velocity = buffers.attribute(&source, "velocity").unwrap_or(layer.velocity);
        }
        let members = Members { cloud: source.cloud.name().into(), rows: source.rows };
        Layer { particles: Some(members), ..layer }
    }

    fn given_or<const N: usize>(
        &mut self,
        source: &Source,
        given: &Option<Each>,
        attribute: &str,
    ) -> Option<[Column; N]> {
        match given {
            Some(each) => self.buffers.given(source, each),
            None => self.buffers.attribute(source, attribute),
        }
    }
}
