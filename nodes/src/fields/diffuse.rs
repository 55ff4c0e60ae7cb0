//! Diffusion, as one implicit step: stable at any rate, and as quick for a high one as for a low one.

use std::ops::Range;

use floe_graph_core::compiler::fields;

use super::solve::{Blocker, Face, Kept, Terms, sweep};
use crate::prelude::*;

/// The share of a step's change that may be wrong.
const TOLERANCE: f32 = 1e-3;

pub fn node() -> NodeType {
    let about = "Spreads an attribute among neighbouring voxels as time passes: heat through \
        metal, dye through water or, on `velocity`, viscosity. It is stable at any rate.";
    let aliases = ["Conduct", "Viscosity", "Heat Equation", "Gas Diffuse"];
    let node = &mut NodeType::new("diffuse", "Diffuse", about).aliases(&aliases);
    let name = Port::name("name", "A scalar, vector or colour.").default("heat").input(node);
    let about = "In t seconds, a spot spreads √(2 × Rate × t) each way.";
    let rate = Port::scalar("rate", about).default(0.01).unit("m²/s").range(0, 0.1).least(0);
    let rate = rate.per_step(node);
    let wall = Port::bool("wall", "The voxels that it does not spread through.").input(node);
    let about = "What walls and closed edges are kept at. At an edge, it is read for the voxel \
        beside it. Left alone, they take nothing and give nothing.";
    let held = Port::number("held", about).input(node);
    let about = "Whether it is lost through open edges, past which it is 0.";
    let leaks = Port::bool("leaks", about).default(true).fixed(node);
    node.runs(move |cx| {
        let (field, live, attribute) = (fields::own(cx)?, flow::once_per_step(cx)?, name.read(cx)?);
        let mut held = held.read_if_given(cx)?;
        let ty = match (attributes::find(cx, &attribute), held) {
            (Some(value), _) | (None, Some(value)) => value.ty,
            (None, None) => name.attribute(cx, &attribute).ty,
        };
        let ty = match ty {
            Type::Any => return Ok(()),
            Type::Integer => Type::Scalar,
            Type::Scalar | Type::Vector | Type::Colour => ty,
            _ => return Err(name.fail(cx, format!("`{attribute}` is {ty}, which cannot spread"))),
        };
        if let Some(held) = &mut held {
            *held = held.widen(ty).map_err(|why| cx.fail(format!("it {why}")))?;
        }
        let stored = floe_graph_core::document::attributes::spelt(&attribute);
        let columns = attributes::columns(cx, stored, ty)?;
        let seconds = time::whole_substep(cx);
        let (rate, wall) = (rate.read(cx)?, wall.read(cx)?);
        if rate.0.known() == Some(0f32) {
            return Ok(());
        }
        let spread = live.select(rate * seconds / (field.voxel * field.voxel), 0.0.into());
        let held = held.iter().flat_map(Value::vars).map(|&part| Each(Scalar(part))).collect();
        time::prevents_loop(cx, "what has spread does not gather again");
        let leaks = leaks.read(cx)?;
        cx.act(Diffuse { columns, leaks }, (spread, Each(wall), held))
    })
}

struct Diffuse {
    columns: Range<usize>,
    leaks: bool,
}

impl Action for Diffuse {
    /// The rate in voxels and steps, the walls, and what those are held at if they are.
    type Takes = (Scalar, Each<Bool>, Vec<Each<Scalar>>);

    fn run(&self, step: &mut Step, (spread, walls, held): Given<Self::Takes>) -> Result<(), Fault> {
        let Some(&lattice) = step.cloud.lattice().filter(|_| spread > 1e-12) else { return Ok(()) };
        // A higher rate than this would level the field no more, and only magnify rounding.
        let longest = lattice.size.into_iter().fold(1, usize::max) as f32;
        let cell = 1.0 / spread.min(1e3 * longest * longest);
        // A wall's face is half as far as a neighbour's centre.
        let wall = if held.is_empty() { 0.0 } else { 2.0 };
        let terms = Terms { wall, open: f32::from(self.leaks), cell };
        let solver = step.memory.get::<Kept>().solver(&lattice, walls.0[0], terms);
        let (width, threads) = (lattice.size[0], step.threads);
        for (part, column) in self.columns.clone().enumerate() {
            let values: &mut [f32] = bytemuck::cast_slice_mut(step.cloud.column_mut(column));
            let (level, wanted, before) = solver.problem();
            sweep!(threads, [&mut *before], |line, [before]| {
                before.copy_from_slice(&values[line * width..][..width]);
                []
            });
            // It solves for the change, so that an even field stays exactly as it is.
            sweep!(threads, [wanted], |line, [wanted]| {
                level.gains(before, line, wanted);
                for &Face { column, side, blocker } in &level.kind(line).faces {
                    let row = match blocker {
                        Blocker::Wall => level.behind(line, column, side),
                        _ => line * width + column,
                    };
                    let held = held.get(part).filter(|_| blocker != Blocker::Open);
                    let behind = held.map_or(0.0, |held| held.at(row));
                    wanted[column] += terms.of(blocker) * (behind - before.line(line)[column]);
                }
                []
            });
            before.clear();
            solver.solve(TOLERANCE, threads);
            for (line, values) in values.chunks_exact_mut(width).enumerate() {
                let (changes, volumes) =
                    (solver.unknown.line(line), solver.level().kind(line).volumes());
                for ((value, change), volume) in values.iter_mut().zip(changes).zip(volumes) {
                    *value += change * volume;
                }
            }
        }
        Ok(())
    }
}
