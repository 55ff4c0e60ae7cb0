//! The pressure that keeps air from being squeezed.
//!
//! Velocities lie at the voxels' centres, so that every node reads them as any other vector. They
//! are averaged onto the faces, the flow through those is made to balance exactly, and the change is
//! averaged back: the approximate projection of Gerris and Basilisk.

use std::ops::Range;

use floe_graph_core::base::Column;
use floe_graph_core::base::simd::vectorised;
use floe_graph_core::base::threads::{each_in_stretches, worth_waking};
use floe_graph_core::compiler::fields;
use floe_graph_core::program::Words;

use super::solve::{Blocker, Face, Grid, Kept, Level, Terms, lines_at_once, sweep};
use crate::prelude::*;

const PRESSURE: &str = "pressure";

pub fn node() -> NodeType {
    let about = "Changes the velocity as little as makes it flow like air or water: round walls, \
        and into no voxel faster than out of it. It keeps the `pressure`, over the density.";
    let aliases = ["Project", "Pressure Solve", "Incompressible", "Gas Project Non Divergent"];
    let node = NodeType::new("make_divergence_free", "Make Divergence-Free", about);
    let node = &mut node.aliases(&aliases);
    let wall = Port::bool("wall", "Which voxels are solid. Wire a zone's Inside.").input(node);
    let about = "How a solid voxel moves. It pushes the air before it.";
    let wall_velocity = Port::vector("wall_velocity", about).unit("/s").input(node);
    let about = "The share by which the air in a voxel grows in a second, as where it burns.";
    let expansion = Port::scalar("expansion", about).unit("1/s").range(0, 10).input(node);
    let about = "The share of the divergence that may be left.";
    let tolerance = Port::scalar("tolerance", about).default(0.001).range(0.0001, 0.1).least(0);
    let tolerance = tolerance.per_step(node);
    let about = "Names an attribute to which the change of velocity is added, or is empty.";
    let tally = Port::text("tally", about).input(node);
    node.runs(move |cx| {
        let (field, live) = (fields::own(cx)?, flow::once_per_step(cx)?);
        let (wall, expansion) = (wall, expansion).read(cx)?;
        let velocity = wall.select(wall_velocity.read(cx)?, cx.get("velocity")?);
        cx.set("velocity", velocity)?;
        let tally = match &*tally.read(cx)? {
            "" => None,
            "velocity" => return Err(tally.fail(cx, "it needs an attribute of its own")),
            name if name.contains('.') => return Err(tally.fail(cx, "a name cannot hold a `.`")),
            name => Some(attributes::columns(cx, name, Type::Vector)?),
        };
        let action = Project {
            velocity: attributes::columns(cx, "velocity", Type::Vector)?,
            pressure: attributes::columns(cx, PRESSURE, Type::Scalar)?,
            tally,
        };
        let seconds = time::whole_substep(cx);
        let settings = Settings { live, seconds, tolerance: tolerance.read(cx)? };
        time::prevents_loop(cx, "a flow need not repeat");
        cx.act(action, (settings, Each(wall), Each(expansion * field.voxel)))
    })
}

signature! {
    struct Settings { live: Bool, seconds: Scalar, tolerance: Scalar }
}

/// The columns that it writes.
struct Project {
    velocity: Range<usize>,
    pressure: Range<usize>,
    tally: Option<Range<usize>>,
}

impl Action for Project {
    type Takes = (Settings, Each<Bool>, Each<Scalar>);

    fn run(&self, step: &mut Step, given: Given<Self::Takes>) -> Result<(), Fault> {
        let (settings, walls, growth) = given;
        let (Some(&lattice), true) = (step.cloud.lattice(), settings.live) else { return Ok(()) };
        let terms = Terms { wall: 0.0, open: 1.0, cell: 0.0 };
        let solver = step.memory.get::<Kept>().solver(&lattice, walls.0[0], terms);
        let ranges =
            [self.velocity.clone(), self.pressure.clone(), self.tally.clone().unwrap_or(0..0)];
        let columns = step.cloud.columns_mut(ranges.iter().cloned().flatten());
        let [velocity, pressure, tally] = columns.get_disjoint_mut(ranges).expect("they differ");
        let (axes, width, threads) = (lattice.axes(), lattice.size[0], step.threads);

        // The unknown is the change of speed from one voxel to the next.
        let scale = settings.seconds / lattice.voxel;
        let (level, wanted, guess) = solver.problem();
        let parts = Vec::from_iter(velocity[..axes].iter().map(|part| bytemuck::cast_slice(part)));
        let (flow, before) = (Flow { level, parts: &parts }, bytemuck::cast_slice(&pressure[0]));
        sweep!(threads, [wanted, guess], |line, [wanted, guess]| {
            flow.inflow(line, growth.0[0], wanted);
            let before: &[f32] = &before[line * width..][..guess.len()];
            let volumes = &level.kind(line).volumes()[..guess.len()];
            for at in 0..guess.len() {
                guess[at] = before[at] * scale * volumes[at];
            }
            []
        });
        let at_once = lines_at_once(width);
        let firsts = (0..level.line_count()).step_by(at_once);
        let mut blocks = Vec::from_iter(firsts.map(|first| (first, Vec::new())));
        let threads = worth_waking(threads, lattice.len(), 8);
        each_in_stretches(threads, blocks.iter_mut(), |(first, changes)| {
            let lines = *first..level.line_count().min(*first + at_once);
            lines.for_each(|line| flow.ease(line, changes));
        });

        solver.solve(settings.tolerance.max(1e-6), threads);

        let (level, unknown) = (solver.level(), &solver.unknown);
        let [mut velocity, mut pressure, mut tally] =
            [velocity, pressure, tally].map(|columns| in_blocks(columns, at_once * width));
        let tasks = blocks.iter().map(|block| (block, velocity(), pressure(), tally()));
        let tasks = Vec::from_iter(tasks).into_iter();
        each_in_stretches(
            threads,
            tasks,
            |((first, eased), mut velocity, mut pressure, mut tally)| {
                for &(row, axis, change) in eased {
                    velocity[axis][row - first * width] += change;
                    tally
                        .get_mut(axis)
                        .into_iter()
                        .for_each(|of| of[row - first * width] += change);
                }
                let mut change = vec![0.0; width];
                vectorised!(_ => for (line, pressure) in (*first..).zip(pressure[0].chunks_mut(width)) {
                    let (found, volumes) = (&unknown.line(line)[..width], &level.kind(line).volumes()[..width]);
                    for at in 0..width {
                        pressure[..width][at] = found[at] * volumes[at] / scale;
                    }
                    for axis in 0..axes {
                        push(level, unknown, (line, axis), &mut change);
                        for part in [velocity.get_mut(axis), tally.get_mut(axis)].into_iter().flatten() {
                            let (part, change) = (&mut part[(line - first) * width..][..width], &change[..width]);
                            for at in 0..width {
                                part[at] += change[at];
                            }
                        }
                    }
                });
            },
        );
        Ok(())
    }
}

/// Hands out the next `rows` of each column.
fn in_blocks<'a>(columns: &'a mut [Column], rows: usize) -> impl FnMut() -> Vec<&'a mut [f32]> {
    let floats = columns.iter_mut().map(|column| bytemuck::cast_slice_mut(column).chunks_mut(rows));
    let mut blocks = Vec::from_iter(floats);
    move || blocks.iter_mut().filter_map(Iterator::next).collect()
}

/// The velocities before the change, with a part for each axis.
#[derive(Clone, Copy)]
struct Flow<'a> {
    level: &'a Level,
    parts: &'a [&'a [f32]],
}

impl Flow<'_> {
    /// The speed through a face, along its axis.
    #[inline(always)]
    fn through(self, line: usize, (column, side): (usize, usize), blocker: Option<Blocker>) -> f32 {
        let (level, part) = (self.level, self.parts[side / 2]);
        let (own, behind) =
            (part[line * level.size[0] + column], part[level.behind(line, column, side)]);
        match blocker {
            None => (own + behind) / 2.0,
            Some(Blocker::Wall) => behind,
            Some(Blocker::Closed) => 0.0,
            Some(Blocker::Open) => own,
        }
    }

    /// How much more comes into each voxel of a line than it has room for.
    #[inline(always)]
    fn inflow(self, line: usize, growth: Words, to: &mut [f32]) {
        let (kind, width) = (self.level.kind(line), to.len());
        let volumes = &kind.volumes()[..width];
        match growth {
            Words::One(_) => (0..width).for_each(|at| to[at] = volumes[at] * growth.at::<f32>(0)),
            Words::Each(words) => {
                let growth: &[f32] = &bytemuck::cast_slice(words)[line * width..][..width];
                (0..width).for_each(|at| to[at] = volumes[at] * growth[at]);
            }
        }
        for side in 0..2 * self.parts.len() {
            let (part, weights) = (self.parts[side / 2], kind.weights(side));
            let (own, half) = (&part[line * width..][..width], [0.5, -0.5][side % 2]);
            let (columns, behind) = match side {
                0 => (1..width, own),
                1 => (0..width - 1, &own[1..]),
                _ => (0..width, &part[self.level.beside(line)[side - 2] * width..]),
            };
            let (stretch, count) = (&mut to[columns.clone()], columns.len());
            let (weights_in, own) =
                (&weights[columns.start..][..count], &own[columns.start..][..count]);
            let (stretch, behind) = (&mut stretch[..count], &behind[..count]);
            for at in 0..count {
                stretch[at] += weights_in[at] * half * (own[at] + behind[at]);
            }
            if side < 2 {
                let end = side * (width - 1);
                to[end] += weights[end] * 2.0 * half * self.through(line, (end, side), None);
            }
        }
        for &Face { column, side, blocker } in &kind.faces {
            to[column] += [1.0, -1.0][side % 2] * self.through(line, (column, side), Some(blocker));
        }
    }

    /// Lists the row, axis and change that bring a speed towards a wall to the mean of its two
    /// faces'. No pressure acts through the wall's face, so weight would otherwise pile up there.
    fn ease(self, line: usize, changes: &mut Vec<(usize, usize, f32)>) {
        let alike = |a: &Face, b: &Face| (a.column, a.side / 2) == (b.column, b.side / 2);
        for faces in self.level.kind(line).faces.chunk_by(alike) {
            if faces.iter().all(|face| face.blocker == Blocker::Open) {
                continue;
            }
            let (column, axis) = (faces[0].column, faces[0].side / 2);
            let [low, high] = [2 * axis, 2 * axis + 1].map(|side| {
                let blocker = faces.iter().find(|face| face.side == side).map(|face| face.blocker);
                self.through(line, (column, side), blocker)
            });
            let row = line * self.level.size[0] + column;
            changes.push((row, axis, (low + high) / 2.0 - self.parts[axis][row]));
        }
    }
}

/// The change of each speed of a line along an axis: the mean of those at its two faces.
#[inline(always)]
fn push(level: &Level, unknown: &Grid, (line, axis): (usize, usize), to: &mut [f32]) {
    let (kind, around, width) =
        (level.kind(line), unknown.around(line, level.beside(line)), to.len());
    let (own, low, high) = (
        &around.own[..width],
        &around.next[2 * axis][..width],
        &around.next[2 * axis + 1][..width],
    );
    let (from_low, to_high) =
        (&kind.weights(2 * axis)[..width], &kind.weights(2 * axis + 1)[..width]);
    for at in 0..width {
        to[at] = (from_low[at] * (low[at] - own[at]) + to_high[at] * (own[at] - high[at])) * 0.5;
    }
    for face in
        kind.faces.iter().filter(|face| face.blocker == Blocker::Open && face.side / 2 == axis)
    {
        to[face.column] += own[face.column] * [-0.5, 0.5][face.side % 2];
    }
}
