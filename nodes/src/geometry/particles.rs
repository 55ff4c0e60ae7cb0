//! Some of a cloud's particles, as what a shape is made of.

use floe_graph_core::program::Words;
use glam::Vec3;

use crate::prelude::*;

/// The inputs that choose them.
#[derive(Clone, Copy)]
pub struct Chosen {
    pub cloud: Input<kind::Cloud>,
    mask: Input<Bool>,
    position: Input<Vector>,
    size: Input<Scalar>,
    velocity: Input<Vector>,
}

/// Each particle's row, whether it is chosen, and its position, size and velocity.
pub type Columns = (Each<Int>, Each<Bool>, Each<Vector>, Each<Scalar>, Each<Vector>);

impl Chosen {
    pub fn new(node: &mut NodeType, about_cloud: &str, about_size: &str) -> Self {
        let vector = |id, about| Port::vector(id, about).or_attribute(id).deferred();
        let about = "Read for each particle: whether it counts.";
        Self {
            cloud: Port::cloud("cloud", about_cloud).input(node),
            mask: Port::bool("where", about).default(true).deferred().input(node),
            position: vector("position", "Read for each: where it is.").input(node),
            size: Port::scalar("size", about_size)
                .or_attribute("size")
                .least(0)
                .deferred()
                .input(node),
            velocity: vector("velocity", "Read for each: how it moves.").input(node),
        }
    }

    /// Also gives what `more` reads for them. Unless it `moves`, all velocities are 0.
    pub fn read<R>(
        self,
        cx: &mut NodeContext,
        moves: bool,
        more: impl FnOnce(&mut NodeContext) -> Lowered<R>,
    ) -> Lowered<(Columns, R)> {
        let particles = self.cloud.read(cx).map(|cloud| elements::particles_of(cx, cloud))?;
        elements::among(cx, particles, |cx| {
            let (mask, position, size) = (self.mask, self.position, self.size).read(cx)?;
            let velocity = if moves { self.velocity.read(cx)? } else { 0.0.into() };
            let (rows, mask) = (Each(elements::row(cx)), Each(mask & !attributes::dead(cx)));
            Ok(((rows, mask, Each(position), Each(size), Each(velocity)), more(cx)?))
        })
    }
}

#[derive(Clone, Copy)]
pub struct Grain {
    pub row: u32,
    pub position: Vec3,
    pub size: f32,
    pub velocity: Vec3,
}

impl Grain {
    /// Those that are chosen, and have a place and a size. Past `REACH`, a square would overflow.
    pub fn all(columns: &Given<Columns>) -> impl Iterator<Item = Self> + Clone {
        const REACH: f32 = 1e11;
        let is_in_reach = |vector: Vec3| vector.abs().cmplt(Vec3::splat(REACH)).all();
        let (rows, mask, position, size, velocity) = columns;
        let count = if let Words::Each(rows) = rows.0[0] { rows.len() } else { 0 };
        let grain = move |row: usize| Self {
            row: row as u32,
            position: position.at(row),
            size: size.at(row),
            velocity: Some(velocity.at(row)).filter(|&it| is_in_reach(it)).unwrap_or_default(),
        };
        let is_sound = move |it: &Self| is_in_reach(it.position) && (0.0..REACH).contains(&it.size);
        mask.0[0].rows_set(count).map(grain).filter(is_sound)
    }
}
