//! Each of these takes a grid and gives it with more walls, or fewer.

use floe_graph_core::base::Resource;
use floe_graph_core::geometry::grid::{Grid, Painting};
use floe_graph_core::program::{Arguments, Builder};

use super::{ends, grid_port, painting, painting_port};
use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![block(), line(), mesh(), image(), painted()]
}

/// Arguments: the grid; whether to erase; then the shape's inputs.
#[derive(Debug)]
enum Walls {
    Box,
    Line,
    Mesh,
    /// Whether dark pixels count, and whether light ones do.
    Image([bool; 2]),
    Painted(Painting),
}

/// Halfway from black to white as a screen shows it, in linear light.
const MID_GREY: f32 = 0.214;

impl Builder for Walls {
    fn build(&self, arguments: Arguments, _: Option<&Resource>) -> Result<Resource, String> {
        let (grid, wall) = (arguments.resource::<Grid>(0), !arguments.value::<bool>(1));
        let point = |index| arguments.vector(index);
        Ok(Resource::new(match self {
            Self::Box => {
                grid.with_walls(grid.cells_between(point(2).into(), point(5).into()), wall)
            }
            Self::Line => {
                grid.with_walls(grid.cells_along(point(2), point(5), arguments.value(8)), wall)
            }
            Self::Mesh => {
                let cells =
                    grid.cells_on(arguments.resource(2), arguments.value(3), arguments.value(4));
                grid.with_walls(cells, wall)
            }
            Self::Image(counts) => {
                let pixels =
                    grid.cells_under(arguments.resource(2)).filter(|&(_, [r, g, b, a])| {
                        a >= 0.5
                            && counts[usize::from(0.2126 * r + 0.7152 * g + 0.0722 * b > MID_GREY)]
                    });
                grid.with_walls(pixels.map(|(cell, _)| cell), wall)
            }
            Self::Painted(painting) => grid.with_walls(painting.cells(grid), wall),
        }))
    }
}

fn start(id: &str, title: &str, description: &str) -> NodeType {
    NodeType::new(id, title, description).aliases(&["Obstacle", "Collider"]).input(grid_port())
}

fn finish(
    node: NodeType,
    ports: &'static [&'static str],
    shape: fn(&mut NodeContext) -> Lowered<Walls>,
) -> NodeType {
    node.input(Port::bool("erase", "Clear these cells of walls instead."))
        .output(Port::grid(
            "grid",
            "With the walls. A grain that one covers lies still until it goes.",
        ))
        .lower(move |cx| {
            let (arguments, shape) =
                (cx.per_step_vars(&[&["grid", "erase"], ports].concat())?, shape(cx)?);
            let grid = cx.build(Type::Grid, shape, &arguments)?;
            cx.result(grid)
        })
}

fn thickness() -> PortOf<Scalar> {
    Port::scalar("thickness", "In cells, and never less than 1.").least(0).default(1).range(1, 20)
}

fn block() -> NodeType {
    let node = start("wall_box", "Wall Box", "Makes a box of cells walls.");
    let node = ends(node, "One corner cell.", "The opposite corner cell.");
    finish(node, &["start", "end"], |_| Ok(Walls::Box))
}

fn line() -> NodeType {
    let node = start("wall_line", "Wall Line", "Makes the cells along a line walls.");
    let node = ends(node, "One end.", "The other end.").input(thickness());
    finish(node, &["start", "end", "thickness"], |_| Ok(Walls::Line))
}

fn mesh() -> NodeType {
    let node = start(
        "wall_mesh",
        "Wall Mesh",
        "Makes the cells on a mesh walls. A 2D grid gets its slice at Z = 0.",
    )
    .input(Port::geometry("mesh", "In cells: place it with Transform Mesh."))
    .input(thickness())
    .input(Port::bool("filled", "The cells inside a closed mesh too.").default(true));
    finish(node, &["mesh", "thickness", "filled"], |_| Ok(Walls::Mesh))
}

fn image() -> NodeType {
    let which = "Which pixels are walls. A transparent one never is.";
    let node = start("wall_image", "Wall Image", "Makes walls from a mask.")
        .input(Port::image("image", "It is stretched over the grid, through every layer."))
        .input(Port::choice("pixels", &["dark", "light", "opaque"], which));
    finish(node, &["image"], |cx| {
        let pixels = cx.text("pixels")?;
        Ok(Walls::Image([pixels != "light", pixels != "dark"]))
    })
}

fn painted() -> NodeType {
    let node = start("painted_walls", "Painted Walls", "Makes painted cells walls.")
        .duty(Duty::Walls { cells: "cells", erase: "erase" });
    finish(node.input(painting_port()), &[], |cx| painting(cx).map(Walls::Painted))
}
