//! Each of these takes a grid and gives it with more walls, or fewer.

use floe_graph_core::geometry::grid::{Grid, Painting};

use super::{corners, ends, grid_port, image_port, painting};
use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![block(), line(), mesh(), image(), painted()]
}

/// A grid, and whether to erase.
type Edit = (Shared<Grid>, Bool);

/// `shape` adds the node's own inputs, and gives the function that makes the walls.
fn walls<F>(id: &str, title: &str, about: &str, shape: fn(&mut NodeType) -> F) -> NodeType
where
    F: Fn(&mut NodeContext, Edit) -> Lowered<Shared<Grid>> + Send + Sync + 'static,
{
    let node = &mut NodeType::new(id, title, about).aliases(&["Obstacle", "Collider"]);
    let (grid, make) = (grid_port().per_step(node), shape(node));
    let erase = Port::bool("erase", "Clear these cells of walls instead.").per_step(node);
    let about = "With the walls. A grain that one covers lies still until it goes.";
    let walled = Port::grid("grid", about).output(node);
    node.gives(walled, move |cx| (grid, erase).read(cx).and_then(|edit| make(cx, edit)))
}

fn thickness(node: &mut NodeType) -> Input<kind::PerStep<Scalar>> {
    let port = Port::scalar("thickness", "In cells, and never less than 1.");
    port.least(0).default(1).range(1, 20).per_step(node)
}

fn block() -> NodeType {
    walls("wall_box", "Wall Box", "Makes a box of cells walls.", |node| {
        let corners = corners(node);
        move |cx: &mut NodeContext, edit: Edit| {
            let arguments = (edit, corners.read(cx)?);
            cx.make("WallBox", arguments, |((grid, erase), (start, end))| {
                Ok(grid.with_walls(grid.cells_between(start.into(), end.into()), !erase))
            })
        }
    })
}

fn line() -> NodeType {
    walls("wall_line", "Wall Line", "Makes the cells along a line walls.", |node| {
        let line = (ends(node, "One end.", "The other end."), thickness(node));
        move |cx: &mut NodeContext, edit: Edit| {
            let arguments = (edit, line.read(cx)?);
            cx.make("WallLine", arguments, |((grid, erase), ((start, end), thickness))| {
                Ok(grid.with_walls(grid.cells_along(start, end, thickness), !erase))
            })
        }
    })
}

fn mesh() -> NodeType {
    let about = "Makes the cells on a mesh walls. A 2D grid gets its slice at Z = 0.";
    walls("wall_mesh", "Wall Mesh", about, |node| {
        let mesh = Port::geometry("mesh", "In cells: place it with Transform Mesh.");
        let filled = Port::bool("filled", "The cells inside a closed mesh too.").default(true);
        let shape = (mesh.per_step(node), thickness(node), filled.per_step(node));
        move |cx: &mut NodeContext, edit: Edit| {
            let arguments = (edit, shape.read(cx)?);
            cx.make("WallMesh", arguments, |((grid, erase), (mesh, thickness, filled))| {
                Ok(grid.with_walls(grid.cells_on(&mesh, thickness, filled), !erase))
            })
        }
    })
}

fn image() -> NodeType {
    /// Halfway from black to white as a screen shows it, in linear light.
    const MID_GREY: f32 = 0.214;
    walls("wall_image", "Wall Image", "Makes walls from a mask.", |node| {
        let image = image_port().per_step(node);
        let about = "Which pixels are walls. A transparent one never is.";
        let pixels = Port::choice("pixels", &["dark", "light", "opaque"], about).input(node);
        move |cx: &mut NodeContext, edit: Edit| {
            let (image, pixels) = (image, pixels).read(cx)?;
            let [dark, light] = [pixels != "light", pixels != "dark"].map(Bool::from);
            let arguments = (edit, image, dark, light);
            cx.make("WallImage", arguments, |((grid, erase), image, dark, light)| {
                let pixels = grid.cells_under(&image).filter(|&(_, [r, g, b, a])| {
                    let is_light = 0.2126 * r + 0.7152 * g + 0.0722 * b > MID_GREY;
                    a >= 0.5 && if is_light { light } else { dark }
                });
                Ok(grid.with_walls(pixels.map(|(cell, _)| cell), !erase))
            })
        }
    })
}

fn painted() -> NodeType {
    walls("painted_walls", "Painted Walls", "Makes painted cells walls.", |node| {
        let painting = painting(node);
        move |cx: &mut NodeContext, edit: Edit| {
            painting(cx).and_then(|painting| cx.build(PaintedWalls(painting), edit))
        }
    })
    .duty(Duty::Walls { cells: "cells", erase: "erase" })
}

#[derive(Hash)]
struct PaintedWalls(Painting);

impl Builder for PaintedWalls {
    type Takes = Edit;
    type Makes = Grid;

    fn build(&self, (grid, erase): Given<Edit>) -> Built<Self> {
        Ok(grid.with_walls(self.0.cells(&grid), !erase).into())
    }
}
