//! Births into empty cells.

use std::sync::Arc;

use floe_graph_core::base::hash;
use floe_graph_core::document::attributes::KEY;
use floe_graph_core::geometry::grid::{Cell, Grid, Painting, Place};
use floe_graph_core::geometry::image::Image;
use floe_graph_core::ir::Elements;
use floe_graph_core::program::Remembered;

use super::grains::{Outside, POSITION, Taken, cell_at, centre_of, position_of};
use super::{corners, grid_port, image_port, painting};
use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![take_empty_cell(), fill_box(), from_image(), painted()]
}

fn take_empty_cell() -> NodeType {
    let about = "Wired to any emitter's On Birth, makes it emit grains: each newborn, in id order, \
        takes the cell that it is in, and is not born if that is taken.";
    let node = NodeType::new("take_empty_cell", "Take Empty Cell", about);
    let node = &mut node.aliases(&["Snap to Grid"]);
    let about = "Leave out newborns outside the grid. Otherwise they are an error.";
    let (grid, clip) = (grid_port().input(node), Port::bool("clip", about).per_step(node));
    node.runs(move |cx| {
        if !matches!(elements::current(cx), Elements::Newborn(_)) {
            return Err(cx.fail("it only works at a birth; wire it to an emitter's On Birth"));
        }
        elements::remove_dead(cx)?;
        let arguments = (grid.read(cx)?, Each(flow::live(cx)), clip.read(cx)?);
        cx.act(TakeEmptyCell, arguments)
    })
}

struct TakeEmptyCell;

#[derive(Debug, thiserror::Error)]
#[error("a grain would be born at {0}; move the emitter, or turn on Clip")]
struct BornOutside(Outside);

impl Action for TakeEmptyCell {
    type Takes = (Shared<Grid>, Each<Bool>, Bool);

    fn run(&self, step: &mut Step, (grid, runs, clips): Given<Self::Takes>) -> Result<(), Fault> {
        let (first, Step { cloud, memory, .. }) = (step.cloud.first_newborn(), step);
        if first == cloud.len() {
            return Ok(());
        }
        let widen = |[low, high]: [i32; 2], row| match grid.place(cell_at(position_of(cloud, row)))
        {
            Place::Inside([_, y, _]) => [low.min(y), high.max(y)],
            _ => [low, high],
        };
        let heights = (first..cloud.len()).fold([grid.size[1], 0], widen);
        let taken = memory.get::<Taken>().mark(&grid, (cloud, first), heights);
        let mut unborn = Vec::new();
        for row in (first..cloud.len()).filter(|row| runs.at(row - first)) {
            let position = position_of(cloud, row);
            match grid.place(cell_at(position)) {
                Place::Inside(cell) if !taken.has_wall(cell) => {
                    taken.set_wall(cell, true);
                    for (column, word) in POSITION.into_iter().zip(centre_of(cell)) {
                        cloud.columns_mut([])[column][row] = word;
                    }
                }
                Place::Solid | Place::Open if !clips => {
                    return Err(BornOutside(Outside { point: position, size: grid.size }).into());
                }
                _ => unborn.push(row as u32),
            }
        }
        cloud.remove(&unborn);
        Ok(())
    }
}

/// Ends a node that fills a region, which `region` reads. Its first input is `grid`.
fn filler<F>(
    node: &mut NodeType,
    (grid, colour): (Input<kind::Grid>, Option<Input<Colour>>),
    region: F,
) -> NodeType
where
    F: Fn(&mut NodeContext) -> Lowered<(Region, Option<Painting>)> + Send + Sync + 'static,
{
    let about = "Fill them in every step. Otherwise only the first time.";
    let refill = Port::bool("refill", about).per_step(node);
    let on_birth = Port::execute("on_birth", "Runs once for each new grain.").input(node);
    node.runs(move |cx| {
        let (grid, runs, again) = (grid.read(cx)?, flow::once_per_step(cx)?, refill.read(cx)?);
        let (region, painting) = region(cx)?;
        let fill = Fill { stream: random::stream(cx), painting: painting.map(Arc::new) };
        time::prevents_loop(cx, "it fills only the cells that are empty");
        let filling = Filling { grid, runs, again, region };
        elements::emit(cx, elements::own_cloud(cx), fill, filling, |cx| {
            if let Some(colour) = colour.filter(|colour| colour.is_given(cx)) {
                let colour = colour.read(cx)?;
                cx.set("colour", colour)?;
            }
            on_birth.run(cx);
            Ok(())
        })
    })
}

fn colour(node: &mut NodeType) -> Option<Input<Colour>> {
    Some(Port::colour("colour", "Each new grain's colour.").deferred().input(node))
}

fn fill_box() -> NodeType {
    let node =
        &mut NodeType::new("fill_cells", "Fill Cells", "A grain in each empty cell of a box.");
    let (grid, corners, colour) = (grid_port().input(node), corners(node), colour(node));
    filler(node, (grid, colour), move |cx| Ok(((Some(corners.read(cx)?), None), None)))
}

fn from_image() -> NodeType {
    let about = "A grain in each empty cell under an opaque pixel, with that pixel's colour.";
    let node = &mut NodeType::new("grains_from_image", "Grains from Image", about);
    let (grid, image) = (grid_port().input(node), image_port().per_step(node));
    filler(node, (grid, None), move |cx| {
        let image = image.read(cx)?;
        attributes::columns(cx, "colour", Type::Colour).map(|_| ((None, Some(image)), None))
    })
}

fn painted() -> NodeType {
    let about = "A grain in each painted cell that is empty.";
    let node = &mut NodeType::new("painted_grains", "Painted Grains", about)
        .duty(Duty::Grains { cells: "cells" });
    let (grid, painting, colour) = (grid_port().input(node), painting(node), colour(node));
    filler(node, (grid, colour), move |cx| Ok(((None, None), Some(painting(cx)?))))
}

/// A birth in each empty cell of a painting, or else of a [`Region`].
struct Fill {
    stream: u32,
    painting: Option<Arc<Painting>>,
}

/// Two opposite corners of a box, or a picture whose opaque pixels give the grains their `colour`.
type Region = (Option<(Vector, Vector)>, Option<Shared<Image>>);
type Tinted = (Cell, Option<[f32; 4]>);

signature! { struct Filling { grid: Shared<Grid>, runs: Bool, again: Bool, region: Region } }

#[derive(Default, serde::Deserialize, serde::Serialize)]
struct Filled {
    done: bool,
    /// What was painted when it last ran: cells that are painted while it plays are filled too.
    painting: Arc<Painting>,
    taken: Taken,
}

impl Remembered for Filled {
    fn clone_boxed(&self) -> Box<dyn Remembered> {
        Box::new(Self { done: self.done, painting: self.painting.clone(), taken: Taken::default() })
    }
}

impl Action for Fill {
    type Takes = Filling;

    fn run(&self, step: &mut Step, given: Given<Filling>) -> Result<(), Fault> {
        let Filling { grid, runs, again, region } = given;
        let (cloud, filled) = (&mut *step.cloud, step.memory.get::<Filled>());
        let painted = self.painting.as_ref();
        let is_new = painted.map_or(!filled.done, |new| !Arc::ptr_eq(new, &filled.painting));
        if !(runs && (again || is_new)) {
            return Ok(cloud.grow(0, 0).map(drop)?);
        }
        let taken = &*filled.taken.mark(&grid, (cloud, cloud.len()), [0, grid.size[1]]);
        let old = &filled.painting;
        let cells = || {
            let all: Box<dyn Iterator<Item = Tinted>> = match &region {
                &(Some((start, end)), _) => {
                    Box::new(grid.cells_between(start.into(), end.into()).map(|cell| (cell, None)))
                }
                (_, Some(image)) => {
                    let opaque = grid.cells_under(image).filter(|(_, [.., alpha])| *alpha >= 0.5);
                    Box::new(opaque.map(|(cell, [r, g, b, _])| (cell, Some([r, g, b, 1.0]))))
                }
                _ => {
                    let all = painted.into_iter().flat_map(|painting| painting.cells(&grid));
                    Box::new(all.filter(|&cell| again || !old.contains(cell)).map(|at| (at, None)))
                }
            };
            all.filter(|&(cell, _)| !taken.has_wall(cell))
        };
        let rows = cloud.grow(cells().count() as u64, step.particle_limit)?;
        let [key, colour] =
            [KEY, "colour"].map(|name| cloud.attribute(name).map(|a| a.first_column));
        let stream = hash::pair(step.clock.wrapped_step() as u32, self.stream);
        let columns = cloud.columns_mut([]);
        for (row, (cell, tint)) in rows.zip(cells()) {
            for (at, word) in POSITION.into_iter().zip(centre_of(cell)) {
                columns[at][row] = word;
            }
            // By cell, so that painting more cells leaves the others' random numbers alone.
            let bits = cell.iter().fold(stream, |bits, &at| hash::pair(at as u32, bits));
            key.into_iter().for_each(|key| columns[key][row] = bits);
            if let Some((first, tint)) = colour.zip(tint) {
                (first..).zip(tint).for_each(|(at, part)| columns[at][row] = part.to_bits());
            }
        }
        filled.done = true;
        painted.into_iter().for_each(|painting| filled.painting = painting.clone());
        Ok(())
    }
}
