//! From a simulation's state to a draw list, by the records that its display nodes published.

mod columns;
mod scenery;

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use floe_graph_core::cells::Grid;
use floe_graph_core::geometry::{Mesh, shapes};
use floe_graph_core::image::Image;
use floe_graph_core::import;
use floe_graph_core::runtime::{Cloud, Record, Simulation, State};
use glam::{UVec2, Vec2, Vec3, Vec4};

use self::columns::{Buffers, Source};
use super::{Camera, Column, DrawList, Item, Shape, Texture};

/// The width in pixels of a point or a streak that has no size.
const DOT: f32 = 3.0;

static CUBE: LazyLock<Vec<Arc<Mesh>>> =
    LazyLock::new(|| shapes::cuboid(Vec3::ONE, 1).into_iter().map(Arc::new).collect());

/// Keep one from frame to frame: it reuses its memory, and what it made of pictures and walls.
#[derive(Default)]
pub struct Lister {
    buffers: Buffers,
    textures: Kept<Image, UVec2, Arc<Texture>>,
    walls: Kept<Grid, (), Item>,
}

/// What was made from resources that still exist.
struct Kept<From, With, Made>(Vec<(Arc<From>, With, Made)>);

impl<From, With, Made> Default for Kept<From, With, Made> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<From, With: PartialEq, Made: Clone> Kept<From, With, Made> {
    fn get(&mut self, from: &Arc<From>, with: With, make: impl FnOnce() -> Made) -> Made {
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

impl Lister {
    pub fn list(&mut self, simulation: &Simulation) -> DrawList {
        self.list_some(simulation.state(), |_| 0..u64::MAX, true)
    }

    /// Only the particles whose ids are in a range for each cloud, with or without all else.
    pub fn list_some(
        &mut self,
        state: &State,
        ids: impl Fn(&Cloud) -> Range<u64>,
        with_scenery: bool,
    ) -> DrawList {
        let mut list = DrawList::default();
        let mut drawn: Vec<&str> = Vec::new();
        let mut grounded = false;
        for record in state.records() {
            if with_scenery {
                self.scenery(record, &mut list);
                grounded |= record.kind() == "background" && list.ground;
            }
            if matches!(record.kind(), "draw_particles" | "draw_instances" | "draw_cells") {
                drawn.push(record.cloud().name());
                let source = Source::shown(record, state.frame(), ids(record.cloud()));
                list.items.extend(self.particles(record, &source));
            }
        }
        for cloud in state.clouds().iter().filter(|cloud| !drawn.contains(&cloud.name())) {
            list.items.push(self.item(Shape::Point, &Source::plain(cloud, ids(cloud))));
        }
        if !grounded {
            let meshes = state.records().filter_map(|record| {
                record.resource::<Mesh>("mesh").filter(|_| record.kind() == "draw_mesh")
            });
            list.ground_height = meshes.fold(0.0, |low, mesh| mesh.bounds().min.y.min(low));
        }
        self.buffers.release();
        list
    }

    /// Every particle of a cloud: as the first mesh that is instanced on it, or else as points.
    pub fn whole_cloud(&mut self, state: &State, cloud: &Cloud) -> Item {
        let own = |record: &Record| {
            record.kind() == "draw_instances" && record.cloud().name() == cloud.name()
        };
        let source =
            Source { record: state.records().find(own), ..Source::plain(cloud, 0..u64::MAX) };
        let instances = source.record.and_then(|record| self.particles(record, &source));
        let item = instances.unwrap_or_else(|| Item {
            size: self.buffers.columns(&source, "size").map_or(Column::Same(1.0), |[size]| size),
            ..self.item(Shape::Point, &source)
        });
        self.buffers.release();
        item
    }

    fn particles(&mut self, record: Record, source: &Source) -> Option<Item> {
        let shape = match (record.kind(), record.text("shape").unwrap_or_default()) {
            ("draw_instances", _) => {
                Shape::Mesh(match record.resource::<Vec<Arc<Mesh>>>("poses") {
                    Some(poses) => poses.to_vec(),
                    None => vec![record.resource("mesh")?],
                })
            }
            ("draw_cells", _) => {
                let grid = record.resource::<Grid>("grid")?;
                return Some(Item {
                    size: Column::Same(1.0),
                    ..self.item(cell_shape(&grid), source)
                });
            }
            (_, "sphere") => Shape::Sphere,
            (_, "square") => Shape::Square,
            (_, "soft") => Shape::Soft,
            (_, "arrow") => Shape::Arrow,
            (_, "ring") => Shape::Ring,
            (_, "cube") => Shape::Mesh(CUBE.clone()),
            (_, "streak") => Shape::Streak(record.scalar("streak")?),
            (_, "sprite") => {
                let image = record.resource::<Image>("image")?;
                let count = |port| record.integer(port).unwrap_or(1).max(1) as u32;
                let grid = UVec2::new(count("columns"), count("rows"));
                Shape::Sprite(
                    self.textures.get(&image, grid, || Arc::new(Texture::new(&image, grid))),
                )
            }
            _ => Shape::Point,
        };
        let mut item = self.item(shape, source);
        item.additive = record.text("blend") == Some("additive");
        item.min_pixels =
            record.scalar("min_pixels").filter(|&least| least > 0.0).unwrap_or(item.min_pixels);
        Some(item)
    }

    /// Copies only the columns that the shape uses.
    fn item(&mut self, shape: Shape, source: &Source) -> Item {
        let buffers = &mut self.buffers;
        let position = buffers.columns(source, "position").unwrap_or(Column::same(Vec3::ZERO));
        let mut item = Item::new(shape, source.count(), position);
        item.colour = buffers.columns(source, "colour").unwrap_or(item.colour);
        match (buffers.columns(source, "size"), &item.shape) {
            (Some([size]), _) => item.size = size,
            (None, Shape::Point | Shape::Streak(_)) => item.min_pixels = DOT,
            (None, _) => item.size = Column::Same(1.0),
        }
        if matches!(item.shape, Shape::Square | Shape::Arrow | Shape::Sprite(_) | Shape::Mesh(_)) {
            item.orientation = buffers.columns(source, "orientation").unwrap_or(item.orientation);
            let phase = source.is_given("phase").then(|| buffers.columns(source, "phase"));
            item.phase = phase.flatten().map_or(item.phase, |[phase]| phase);
        }
        if matches!(item.shape, Shape::Streak(_)) {
            item.velocity = buffers.columns(source, "velocity").unwrap_or(item.velocity);
        }
        item
    }

    fn scenery(&mut self, record: Record, list: &mut DrawList) -> Option<()> {
        let colour = |port| record.floats(port).map(Vec4::from_array);
        let vector = |port| record.floats(port).map(Vec3::from_array).filter(|v| v.is_finite());
        match record.kind() {
            "draw_mesh" => {
                let mesh = Item::mesh(record.resource("mesh")?, colour("colour")?);
                list.items.push(Item { unlit: !record.flag("lit"), ..mesh });
            }
            "draw_curve" => {
                let (curve, width) = (record.resource("curve")?, record.scalar("width")?);
                list.items.push(scenery::curve(&curve, colour("colour")?, width));
                if record.flag("gates") {
                    list.items.extend(scenery::gates(&curve, colour("gate_colour")?, width));
                }
            }
            "draw_cells" => {
                let (grid, tint) = (record.resource::<Grid>("grid")?, colour("wall_colour")?);
                list.items.extend(scenery::backdrop(&grid, colour("backdrop")?));
                let walls = self.walls.get(&grid, (), || scenery::walls(&grid, cell_shape(&grid)));
                list.items.extend((tint.w > 0.0).then_some(Item { tint, ..walls }));
            }
            "camera" => {
                let fov = record.scalar("field_of_view").filter(|fov| fov.is_finite())?;
                let camera = Camera::looking(vector("position")?, vector("target")?, fov);
                let Camera { target, rotation, extent, .. } = camera;
                let parallel = Camera::orthographic(target, rotation, extent);
                list.camera = Some(if record.flag("orthographic") { parallel } else { camera });
            }
            "camera_2d" => {
                let extent = Vec2::new(record.scalar("width")?, record.scalar("height")?).abs();
                list.camera = Some(Camera::flat(vector("centre")?.truncate(), extent));
            }
            "camera_from_file" => {
                list.camera = Some((*record.resource::<import::Camera>("camera")?).into())
            }
            "background" => {
                (list.background, list.crisp) = (colour("colour")?, record.flag("crisp"));
                (list.ground, list.ground_height) =
                    (record.flag("ground"), record.scalar("ground_height")?);
            }
            _ => {}
        }
        Some(())
    }
}

fn cell_shape(grid: &Grid) -> Shape {
    if grid.size()[2] == 1 { Shape::Cell } else { Shape::Mesh(CUBE.clone()) }
}
