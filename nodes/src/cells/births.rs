//! Births into empty cells.

use super::engine::{Fill, Region, TakeEmptyCell};
use floe_graph_core::ir::Elements;

use super::{ends, grid_port, painting, painting_port};
use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![take_empty_cell(), fill_box(), from_image(), painted()]
}

fn take_empty_cell() -> NodeType {
    NodeType::new(
        "take_empty_cell",
        "Take Empty Cell",
        "Wired to any emitter's On Birth, makes it emit grains: each newborn, in id order, takes the cell that it is in, and is not born if that is taken.",
    )
    .aliases(&["Snap to Grid"])
    .input(grid_port())
    .input(Port::bool("clip", "Leave out newborns outside the grid. Otherwise they are an error."))
    .executes()
    .lower(|cx| {
        if !matches!(cx.elements(), Elements::Newborn(_)) {
            return Err(cx.fail("it only works at a birth; wire it to an emitter's On Birth"));
        }
        cx.remove_dead()?;
        let arguments = [cx.resource("grid")?, cx.live().0, cx.per_step("clip")?.vars()[0]];
        cx.act(TakeEmptyCell, &arguments)
    })
}

fn filler(
    node: NodeType,
    ports: &'static [&'static str],
    region: fn(&mut NodeContext) -> Lowered<Region>,
) -> NodeType {
    node.input(Port::bool("refill", "Fill them in every step. Otherwise only the first time."))
        .input(Port::execute("on_birth", "Runs once for each new grain."))
        .executes()
        .lower(move |cx| {
            let own = [cx.resource("grid")?, cx.once_per_step()?.0];
            let arguments = [&own, &cx.per_step_vars(&[&["refill"], ports].concat())?[..]].concat();
            let fill = Fill { stream: cx.stream(), region: region(cx)? };
            let is_tinted = !matches!(fill.region, Region::Image) && cx.is_given("colour");
            cx.prevents_loop("it fills only the cells that are empty");
            cx.emit(cx.own_cloud(), fill, &arguments, |cx| {
                if is_tinted {
                    let colour = cx.colour("colour")?;
                    cx.set("colour", colour)?;
                }
                cx.run("on_birth");
                Ok(())
            })
        })
}

fn colour() -> PortOf<Colour> {
    Port::colour("colour", "Each new grain's colour.").deferred()
}

fn fill_box() -> NodeType {
    let node = NodeType::new("fill_cells", "Fill Cells", "A grain in each empty cell of a box.");
    let node = ends(node.input(grid_port()), "One corner cell.", "The opposite corner cell.");
    filler(node.input(colour()), &["start", "end"], |_| Ok(Region::Box))
}

fn from_image() -> NodeType {
    let description = "A grain in each empty cell under an opaque pixel, with that pixel's colour.";
    let node = NodeType::new("grains_from_image", "Grains from Image", description)
        .input(grid_port())
        .input(Port::image("image", "It is stretched over the grid, through every layer."));
    filler(node, &["image"], |cx| cx.columns("colour", Type::Colour).map(|_| Region::Image))
}

fn painted() -> NodeType {
    let description = "A grain in each painted cell that is empty.";
    let node = NodeType::new("painted_grains", "Painted Grains", description)
        .duty(Duty::Grains { cells: "cells" })
        .input(grid_port())
        .input(painting_port())
        .input(colour());
    filler(node, &[], |cx| Ok(Region::Painted(painting(cx)?.into())))
}
