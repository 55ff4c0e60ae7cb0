//! How a scene came to be as it is, over the last frame, and so what it showed a moment ago.
//!
//! The attribute `velocity` does not tell: a walker's is relative to its mesh, and a grain has none.
//! So each row is found in the frame before, and `velocity` serves only for newborns and for jumps.

use std::ops::Range;
use std::sync::Arc;

use floe_graph_core::cpu::State;
use floe_graph_core::geometry::Mesh;
use floe_graph_core::program::Cloud;
use glam::{Quat, Vec3, Vec4};

use super::{Column, Layer, Scene, Shape};

/// A move is a jump, such as Wrap Around makes, if it is this many times what its velocity explains,
const JUMP: f32 = 8.0;
/// and it crosses this share of the scene.
const LEAP: f32 = 0.25;

/// What a layer's rows did in the last frame.
#[derive(Clone, Debug, PartialEq)]
pub struct Motion {
    /// The id of each row's particle, rising. Empty for scenery.
    pub ids: Arc<[u64]>,
    /// How far each row came. For a volume, how far the air in each voxel did.
    pub way: [Column; 3],
    /// Each row's orientation a frame ago, unless none has turned.
    pub turned_from: Option<[Column; 4]>,
    /// How far each row's phase went.
    pub phase: Column,
    /// How far each vertex came, of a mesh with one pose that has changed.
    pub vertices: Option<Arc<[Vec3]>>,
}

impl Motion {
    /// How far a row came.
    #[inline]
    pub fn way(&self, row: usize) -> Vec3 {
        Vec3::from_array(self.way.each_ref().map(|part| part.at(row)))
    }

    /// Whether nothing has changed.
    pub fn is_still(&self) -> bool {
        let is_zero = |column: &Column| match column {
            Column::Same(value) => *value == 0.0,
            Column::Each(values) => values.iter().all(|&value| value == 0.0),
        };
        let is_rigid = self.turned_from.is_none() && self.vertices.is_none();
        is_rigid && self.way.iter().chain([&self.phase]).all(is_zero)
    }

    /// By the velocities alone.
    fn of(layer: &Layer, state: &State) -> Self {
        let frame = (1.0 / state.program().settings.fps) as f32;
        let (mut ids, mut way) = (Arc::default(), Column::same(Vec3::ZERO));
        if let Shape::Volume(volume) = &layer.shape {
            let field = state.cloud(volume.field());
            way = field.and_then(|field| ways(field, 0..field.len(), frame)).unwrap_or(way);
        } else if let Some(members) = &layer.particles
            && let Some(cloud) = state.cloud(&members.cloud)
        {
            let rows = (0..layer.count).map(|row| members.rows.at(row));
            ids = rows.clone().map(|row| cloud.ids()[row]).collect();
            if !(cloud.is_field() || matches!(layer.shape, Shape::Strands(_))) {
                way = ways(cloud, rows, frame).unwrap_or(way);
            }
        }
        let velocities = one_pose(layer).and_then(Mesh::velocities);
        let vertices = velocities.map(|all| all.iter().map(|&it| it * frame).collect());
        Self { ids, way, turned_from: None, phase: Column::Same(0.0), vertices }
    }

    /// For each row, the row that it had then. A strand's points keep their places in it.
    fn rows_in(&self, then: &Self) -> Vec<Option<u32>> {
        let mut next = 0;
        let find = |id: &u64| {
            next += then.ids[next..].iter().take_while(|old| *old < id).count();
            let found = (then.ids.get(next) == Some(id)).then_some(next as u32);
            next += usize::from(found.is_some());
            found
        };
        self.ids.iter().map(find).collect()
    }

    /// By where things were. `extent` is the size of the scene.
    fn measure(&mut self, now: &Layer, then: &Layer, earlier: &Self, extent: Vec3) {
        if let Some((mesh, old)) = one_pose(now).zip(one_pose(then))
            && mesh.rest_id() == old.rest_id()
        {
            let moves =
                mesh.positions().iter().zip(old.positions()).map(|(&now, &then)| now - then);
            self.vertices = mesh.has_moved_since(old).then(|| moves.collect());
        }
        if self.ids.is_empty() {
            return;
        }
        let rows = self.rows_in(earlier);
        let pairs = || rows.iter().enumerate().map(|(row, old)| (row, old.map(|it| it as usize)));
        let way = |(row, old): (usize, Option<usize>)| {
            let own = self.way(row);
            let moved = old.map_or(own, |old| now.position(row) - then.position(old));
            let slip = moved - own;
            let is_far = (slip.abs() / extent).max_element() > LEAP;
            let jumps = is_far && own != Vec3::ZERO && slip.length() > JUMP * own.length();
            if jumps || !moved.is_finite() { own } else { moved }
        };
        self.way = Column::split(Vec::from_iter(pairs().map(way)).into_iter());
        if now.orientation != then.orientation {
            let turn = |(row, old): (usize, Option<usize>)| {
                old.map_or_else(|| now.orientation(row), |old| then.orientation(old))
            };
            let turns = Vec::from_iter(pairs().map(turn).map(Vec4::from));
            self.turned_from = Some(Column::split(turns.into_iter()));
        }
        if now.phase != then.phase && matches!(now.shape, Shape::Mesh(_)) {
            let gone = |(row, old): (usize, Option<usize>)| {
                let gone = old.map_or(0.0, |old| now.phase.at(row) - then.phase.at(old));
                if gone.is_finite() { gone - gone.round() } else { 0.0 }
            };
            self.phase = Column::Each(pairs().map(gone).collect());
        }
    }
}

/// A newborn has come no further than from its birth.
fn ways(cloud: &Cloud, rows: impl Iterator<Item = usize>, frame: f32) -> Option<[Column; 3]> {
    let (velocity, ages) = (cloud.floats::<3>("velocity")?, cloud.floats::<1>("age"));
    let way = |row: usize| {
        let time = ages.map_or(frame, |[ages]| ages[row].clamp(0.0, frame));
        let way = Vec3::from(velocity.map(|part| part[row])) * time;
        if way.is_finite() { way } else { Vec3::ZERO }
    };
    Some(Column::split(Vec::from_iter(rows.map(way)).into_iter()))
}

fn one_pose(layer: &Layer) -> Option<&Mesh> {
    match &layer.shape {
        Shape::Mesh(poses) if poses.len() == 1 => Some(&poses[0]),
        _ => None,
    }
}

impl Layer {
    /// As it was so many frames ago. A volume stays as it is.
    pub fn earlier(&self, frames: f32) -> Self {
        let mut layer = self.clone();
        let motion = self.motion.as_ref().filter(|_| !matches!(self.shape, Shape::Volume(_)));
        let Some(motion) = motion.filter(|_| frames != 0.0) else { return layer };
        let rows: Range<usize> = 0..self.count;
        let back = |now: &Column, gone: &Column| match gone {
            Column::Same(0.0) => now.clone(),
            _ => {
                Column::Each(rows.clone().map(|row| now.at(row) - gone.at(row) * frames).collect())
            }
        };
        layer.position = std::array::from_fn(|axis| back(&self.position[axis], &motion.way[axis]));
        layer.phase = back(&self.phase, &motion.phase);
        if let Some(from) = &motion.turned_from {
            let turn = |row| {
                let from = Quat::from_array(from.each_ref().map(|part| part.at(row)));
                Vec4::from(self.orientation(row).lerp(from, frames))
            };
            layer.orientation = Column::split(Vec::from_iter(rows.map(turn)).into_iter());
        }
        if let Some((mesh, ways)) = one_pose(self).zip(motion.vertices.as_ref()) {
            let positions = mesh.positions().iter().zip(&**ways).map(|(&at, &by)| at - by * frames);
            if let Ok(mesh) = mesh.deformed(positions.collect()) {
                layer.shape = Shape::Mesh(vec![Arc::new(mesh)]);
            }
        }
        layer
    }
}

impl Scene {
    /// As it was so many frames ago, as far as its motion is known.
    pub fn earlier(&self, frames: f32) -> Self {
        let layers = self.layers.iter().map(|layer| layer.earlier(frames)).collect();
        let camera = self.camera.map(|camera| camera.earlier(frames));
        Self { layers, camera, lights: self.lights.clone(), ..*self }
    }

    /// Gives every layer, and the camera, its motion. `state` is the one that the scene shows, and
    /// `before` is the scene of the frame before, which must have had the same done to it.
    #[doc(hidden)]
    pub fn track(&mut self, state: &State, before: Option<&Self>) {
        let extent = self.bounds().size().max(Vec3::splat(f32::MIN_POSITIVE));
        // A node in a loop or a compound may leave several layers of one name.
        let mut earlier = Vec::from_iter(before.iter().flat_map(|scene| scene.layers.iter().rev()));
        for layer in &mut self.layers {
            let mut motion = Motion::of(layer, state);
            if let Some(at) = earlier.iter().rposition(|then| then.name == layer.name)
                && let then = earlier.remove(at)
                && let Some(its) = &then.motion
            {
                motion.measure(layer, then, its, extent);
            }
            layer.motion = Some(Arc::new(motion));
        }
        if let Some((camera, then)) = self.camera.as_mut().zip(before.and_then(|it| it.camera)) {
            camera.come_from(&then);
        }
    }
}
