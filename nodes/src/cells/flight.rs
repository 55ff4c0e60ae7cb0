//! From free flight back into cells.

use floe_graph_core::geometry::grid::{Cell, Grid, Place};
use floe_graph_core::ir::Elements;
use glam::{IVec3, Vec3};

use super::grains::{FLYING, POSITION, Taken, cell_at, flying_column, position_of};
use super::grid_port;
use crate::prelude::*;

const LANDED: &str = ".landed";
/// Points tested along one step's flight: two to a cell, up to a flight of half this many cells.
const MOST_SAMPLES: f32 = 16_384.0;

pub fn land() -> NodeType {
    let about = "Below Simulate Particles: a `flying` particle that has hit a wall, or come down \
        on a grain, becomes a grain in the last empty cell on its way.";
    let node = NodeType::new("land_in_cells", "Land in Cells", about);
    let node = &mut node.aliases(&["Settle", "Deposit"]);
    let grid = grid_port().input(node);
    let on_landing = Port::execute("on_landing", "Runs for each that has just landed.").input(node);
    node.runs(move |cx| {
        if !matches!(elements::current(cx), Elements::Cloud(_)) {
            return Err(cx.fail("particles cannot land from here; wire it to a cloud's steps"));
        }
        elements::remove_dead(cx)?;
        time::prevents_loop(cx, "grains that stand in one another's way need not repeat");
        attributes::columns(cx, FLYING, Type::Bool)?;
        let velocity = attributes::columns(cx, "velocity", Type::Vector)?.start;
        let landed = attributes::columns(cx, LANDED, Type::Bool)?.start;
        let before =
            cx.get::<Vector>("position")? - cx.get::<Vector>("velocity")? * time::substep(cx);
        let arguments = (grid.read(cx)?, Each(flow::live(cx)), Each(before));
        cx.act(Land { velocity, landed }, arguments)?;
        let landed = cx.get(LANDED)?;
        flow::run_where(cx, &[(landed, on_landing)])
    })
}

/// Follows each flying particle's last step, in id order.
struct Land {
    /// The first of the velocity's columns.
    velocity: usize,
    /// The column that is set for those that land.
    landed: usize,
}

#[derive(Debug, thiserror::Error)]
#[error("the flying particle {0} has no finite position or velocity")]
struct Lost(u64);

enum Fate {
    Flies(Vec3),
    Lands(Cell),
    /// It hit something, and there is no empty cell for it yet.
    Waits,
    FallsOut,
}

impl Action for Land {
    /// Whether it runs, and where the particle was before the step.
    type Takes = (Shared<Grid>, Each<Bool>, Each<Vector>);

    fn run(&self, step: &mut Step, (grid, runs, before): Given<Self::Takes>) -> Result<(), Fault> {
        let (Step { cloud, memory, .. }, grid) = (step, &*grid);
        let Some(flying) = flying_column(cloud) else { return Ok(()) };
        cloud.column_mut(self.landed).fill(0);
        if cloud.column(flying).iter().all(|&flag| flag == 0) {
            return Ok(());
        }
        let taken = memory.get::<Taken>().mark(grid, (cloud, cloud.len()), [0, grid.size[1]]);
        let mut gone = Vec::new();
        for row in 0..cloud.len() {
            if cloud.column(flying)[row] == 0 || !runs.at(row) {
                continue;
            }
            let (from, to) = (before.at(row), Vec3::from_array(position_of(cloud, row)));
            if !(to - from).is_finite() {
                return Err(Lost(cloud.ids()[row]).into());
            }
            let (position, stops) = match fate(grid, taken, from, to) {
                Fate::Flies(position) => (position, false),
                Fate::Waits => (from, true),
                Fate::Lands(cell) => {
                    taken.set_wall(cell, true);
                    cloud.column_mut(flying)[row] = 0;
                    cloud.column_mut(self.landed)[row] = !0;
                    (IVec3::from(cell).as_vec3(), true)
                }
                Fate::FallsOut => {
                    gone.push(row as u32);
                    continue;
                }
            };
            for (axis, column) in POSITION.into_iter().enumerate() {
                cloud.column_mut(column)[row] = position[axis].to_bits();
                if stops {
                    cloud.column_mut(self.velocity + axis)[row] = 0;
                }
            }
        }
        cloud.remove(&gone);
        Ok(())
    }
}

fn fate(grid: &Grid, taken: &Grid, from: Vec3, to: Vec3) -> Fate {
    let samples = ((to - from).abs().max_element() * 2.0).ceil().clamp(1.0, MOST_SAMPLES);
    let (mut last, mut last_empty) = (cell_at(from.into()), None);
    for sample in 0..=samples as u32 {
        let goal = cell_at(from.lerp(to, sample as f32 / samples).into());
        // One axis at a time, or it could slip between two cells that touch at a corner.
        for axis in [1, 0, 2] {
            last[axis] = goal[axis];
            match grid.place(last) {
                Place::Inside(cell) if !taken.has_wall(cell) => last_empty = Some(cell),
                // Were a blast's first grains to stop those behind them, none would get out.
                Place::Inside(cell) if to.y > from.y && !grid.has_wall(cell) => {}
                // What is thrown out of the top comes down again.
                Place::Open if last[1] >= grid.size[1] => last_empty = None,
                Place::Open => return Fate::FallsOut,
                _ => {
                    let cell = last_empty.or_else(|| surface_above(grid, taken, from));
                    return cell.map_or(Fate::Waits, Fate::Lands);
                }
            }
        }
    }
    let Place::Inside(wrapped) = grid.place(last) else { return Fate::Flies(to) };
    Fate::Flies(to + (IVec3::from(wrapped).as_vec3() - IVec3::from(last).as_vec3()))
}

/// The first empty cell at or above a point, with no wall between: grains may have buried it.
fn surface_above(grid: &Grid, taken: &Grid, point: Vec3) -> Option<Cell> {
    let Place::Inside([x, y, z]) = grid.place(cell_at(point.into())) else { return None };
    let column = (y..grid.size[1]).map(|y| [x, y, z]);
    column.take_while(|&cell| !grid.has_wall(cell)).find(|&cell| !taken.has_wall(cell))
}
