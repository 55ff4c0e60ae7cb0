//! A frame with the frames on either side of it, which tell how things really move.
//!
//! The attribute `velocity` does not: a walker's is relative to its mesh, and a grain has none.

use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use floe_graph_core::cpu::{Simulation, State};
use floe_graph_core::program::Cloud;
use floe_nodes::scene::{Layer, Lister, Members, Mesh, Scene, Shape, View};
use glam::{UVec2, Vec3};

use crate::export::reel::Framing;
use crate::export::run::Job;
use crate::export::{Export, Progress};

/// A move that is this many times faster than any other sign of speed is a jump, such as Wrap
/// Around makes, and no motion to blur.
const JUMP: f32 = 8.0;

struct Frame {
    state: State,
    scene: Scene,
    view: View,
    /// For each particle of each cloud, what its motion over the frame had beyond its `velocity`.
    /// `None` if the frame before did not have it. Empty for a field, whose voxels stand still.
    slips: Vec<Vec<Option<Vec3>>>,
}

/// Takes frames as they are simulated, and gives each back one frame later.
pub(in crate::export) struct Takes<'a> {
    framing: Framing<'a>,
    /// No earlier frame is given back.
    first: u32,
    lister: Lister,
    before: Option<Arc<Frame>>,
    now: Option<Arc<Frame>>,
}

pub(in crate::export) struct Take {
    before: Option<Arc<Frame>>,
    now: Arc<Frame>,
    after: Option<Arc<Frame>>,
}

impl<'a> Takes<'a> {
    /// Finds the camera that pictures of the same frames would have.
    pub fn new(
        job: &Job,
        export: &'a Export,
        frames: RangeInclusive<u32>,
        progress: &Progress,
    ) -> Self {
        let mut framing = Framing::new(export);
        // What stops this run stops the real one too, which keeps the frames before it.
        _ = framing.scout(job, frames.clone(), progress);
        Self { framing, first: *frames.start(), lister: Lister::default(), before: None, now: None }
    }

    pub fn push(&mut self, simulation: &Simulation) -> Option<Take> {
        let (state, scene) = (simulation.state().clone(), self.lister.list(simulation));
        let size = UVec2::from(self.framing.size()).as_vec2();
        let view = self.framing.camera(&scene).view(size);
        let earlier = |index| self.now.as_ref().map(|frame| &frame.state.clouds()[index]);
        let clouds = state.clouds().iter().enumerate();
        let slips = clouds.map(|(index, cloud)| slips(cloud, earlier(index), &state)).collect();
        self.advance(Some(Arc::new(Frame { state, scene, view, slips })))
    }

    /// The last frame.
    pub fn finish(&mut self) -> Option<Take> {
        self.advance(None)
    }

    fn advance(&mut self, after: Option<Arc<Frame>>) -> Option<Take> {
        let now = std::mem::replace(&mut self.now, after.clone())?;
        Some(Take { before: self.before.replace(now.clone()), now, after })
            .filter(|take| take.number() >= self.first)
    }
}

fn vectors<'a>(cloud: &'a Cloud, name: &str) -> impl Fn(usize) -> Vec3 + use<'a> {
    let columns = cloud.floats::<3>(name);
    move |row| columns.map_or(Vec3::ZERO, |parts| parts.map(|part| part[row]).into())
}

fn slips(cloud: &Cloud, earlier: Option<&Cloud>, state: &State) -> Vec<Option<Vec3>> {
    if cloud.is_field() {
        return Vec::new();
    }
    let Some(earlier) = earlier else { return vec![None; cloud.len()] };
    let settings = state.program().settings;
    let (position, velocity) = (vectors(cloud, "position"), vectors(cloud, "velocity"));
    let earlier_position = vectors(earlier, "position");
    let slip = |(row, &id)| {
        let (now, then) = (position(row), earlier_position(earlier.row_of(id)?));
        let slip = (now - then) * settings.fps as f32 - velocity(row);
        let largest = now.abs().max(then.abs()).max_element();
        let rounding = 8.0 * f32::EPSILON * largest * settings.steps_per_second() as f32;
        Some(if slip.is_finite() && slip.length() > rounding { slip } else { Vec3::ZERO })
    };
    cloud.ids().iter().enumerate().map(slip).collect()
}

impl Take {
    pub fn number(&self) -> u32 {
        self.now.state.frame()
    }

    pub(super) fn fps(&self) -> f64 {
        self.now.state.program().settings.fps
    }

    pub(super) fn scene(&self) -> &Scene {
        &self.now.scene
    }

    /// That of a picture of the same frames.
    pub(super) fn view(&self) -> &View {
        &self.now.view
    }

    pub(super) fn cloud(&self, members: &Members) -> &Cloud {
        cloud_of(&self.now.state, members).1
    }

    /// Each particle's motion over the last frame; a newborn's, by what the next shows.
    pub(super) fn velocities<'a>(&'a self, members: &'a Members) -> impl Iterator<Item = Vec3> {
        let (index, cloud) = cloud_of(&self.now.state, members);
        let velocity = vectors(cloud, "velocity");
        (0..members.rows.count()).map(move |row| {
            if cloud.is_field() {
                return Vec3::ZERO;
            }
            let row = members.rows.at(row);
            let slip_in = |frame: &Option<Arc<Frame>>| {
                let frame = frame.as_ref()?;
                frame.slips[index][frame.state.clouds()[index].row_of(cloud.ids()[row])?]
            };
            let (own, other) = (velocity(row), || slip_in(&self.after).or(slip_in(&self.before)));
            let jumps = |slip: Vec3| {
                let slower = |other: Vec3| slip.length() > JUMP * (own.length() + other.length());
                slip != Vec3::ZERO && own != Vec3::ZERO && other().is_some_and(slower)
            };
            match self.now.slips[index][row] {
                Some(slip) if jumps(slip) => own,
                Some(slip) => own + slip,
                None => own + other().unwrap_or_default(),
            }
        })
    }

    /// A layer as it was in the frame before and will be in the next, with what a move from there
    /// is multiplied by to give a velocity.
    fn beside<'a>(&'a self, layer: &'a Layer) -> impl Iterator<Item = (&'a State, &'a Layer, f32)> {
        let is_namesake = |other: &&Layer| other.name == layer.name;
        let nth = self.scene().layers.iter().filter(is_namesake);
        let (nth, fps) =
            (nth.take_while(|&other| !std::ptr::eq(other, layer)).count(), self.fps() as f32);
        [(&self.before, fps), (&self.after, -fps)].into_iter().filter_map(move |(frame, rate)| {
            let Frame { state, scene, .. } = &**frame.as_ref()?;
            Some((state, scene.layers.iter().filter(is_namesake).nth(nth)?, rate))
        })
    }

    /// The motion of each point of a layer of strands, from the point at its place in the same
    /// strand. One that has only just been added stands still.
    pub(super) fn strand_velocities(&self, layer: &Layer) -> Vec<Vec3> {
        let beside = self.beside(layer).map(|(state, then, rate)| {
            (HashMap::<_, _>::from_iter(strands_by_id(then, state)), then, rate)
        });
        let (beside, mut velocities) = (Vec::from_iter(beside), vec![Vec3::ZERO; layer.count]);
        for (id, rows) in strands_by_id(layer, &self.now.state) {
            let found =
                beside.iter().find_map(|(all, then, rate)| Some((all.get(&id)?, then, rate)));
            let Some((others, then, &rate)) = found else { continue };
            for (row, other) in rows.zip(others.clone()) {
                let velocity = (layer.position(row) - then.position(other)) * rate;
                velocities[row] = if velocity.is_finite() { velocity } else { Vec3::ZERO };
            }
        }
        velocities
    }

    /// The same for the vertices of one of a layer's poses. `None` if they stand still.
    pub(super) fn vertex_velocities(&self, layer: &Layer, pose: usize) -> Option<Vec<Vec3>> {
        let now = pose_of(layer, pose)?;
        let same_faces = self.beside(layer).find_map(|(_, then, rate)| {
            pose_of(then, pose).filter(|then| then.rest_id() == now.rest_id()).zip(Some(rate))
        });
        let Some((then, rate)) = same_faces else { return now.velocities().map(Vec::from) };
        let pairs = now.positions().iter().zip(then.positions());
        let moves = then.id() != now.id() && then.positions() != now.positions();
        moves.then(|| pairs.map(|(&now, &then)| (now - then) * rate).collect())
    }
}

/// The id of each strand's particle, and the strand's rows.
fn strands_by_id(layer: &Layer, state: &State) -> Vec<(u64, Range<usize>)> {
    let (Shape::Strands(strands), Some(members)) = (&layer.shape, &layer.particles) else {
        return Vec::new();
    };
    let ids = cloud_of(state, members).1.ids();
    strands.rows().map(|rows| (ids[members.rows.at(rows.start)], rows)).collect()
}

fn cloud_of<'a>(state: &'a State, members: &Members) -> (usize, &'a Cloud) {
    let found = state.clouds().iter().enumerate().find(|(_, cloud)| cloud.name() == members.cloud);
    found.expect("a scene shows the clouds of its state")
}

fn pose_of(layer: &Layer, pose: usize) -> Option<&Mesh> {
    let Shape::Mesh(poses) = &layer.shape else { return None };
    Some(poses.get(pose)?)
}
