//! The cells that lines, meshes and pictures cover, and walls made of them.

use glam::{IVec3, Vec3};

use super::{Cell, Grid};
use crate::geometry::Mesh;
use crate::geometry::image::{Edge, Image};

/// Rounding must not open a gap where a wall runs exactly between two cells.
const SLACK: f32 = 1.000_1;

/// A wall is never thinner than one cell, so has no gaps.
fn radius(width: f32) -> f32 {
    if width > 1.0 { width / 2.0 } else { 0.5 }
}

impl Grid {
    /// This grid with `cells` made walls, or cleared of walls. Those outside it are ignored.
    pub fn with_walls(&self, cells: impl IntoIterator<Item = Cell>, wall: bool) -> Self {
        let mut grid = self.clone();
        for cell in cells.into_iter().filter(|&cell| self.contains(cell)) {
            grid.set_wall(cell, wall);
        }
        grid
    }

    /// The cells under a line with round ends.
    pub fn cells_along(&self, start: Vec3, end: Vec3, width: f32) -> impl Iterator<Item = Cell> {
        let radius = radius(width);
        let along = end - start;
        let (low, high) = (start.min(end) - radius, start.max(end) + radius);
        self.cells_between(low.into(), high.into()).filter(move |&cell| {
            let offset = IVec3::from(cell).as_vec3() - start;
            let share = offset.dot(along) / along.length_squared();
            let share = if share > 0.0 { share.clamp(0.0, 1.0) } else { 0.0 };
            (offset - along * share).length_squared() <= radius * radius * SLACK
        })
    }

    /// The cells whose centres are within `width / 2` of a mesh or, if it is `filled`, in it.
    pub fn cells_on(&self, mesh: &Mesh, width: f32, filled: bool) -> impl Iterator<Item = Cell> {
        let (radius, bounds) = (radius(width) * SLACK, mesh.bounds());
        let cells = self.cells_between((bounds.min - radius).into(), (bounds.max + radius).into());
        cells.filter(move |&cell| {
            let centre = IVec3::from(cell).as_vec3();
            mesh.closest(centre, radius).is_some() || filled && mesh.contains(centre)
        })
    }

    /// Every cell, with its colour in a picture that is stretched over the grid's front.
    pub fn cells_under(&self, image: &Image) -> impl Iterator<Item = (Cell, [f32; 4])> {
        let size = self.size.map(|side| side as f32);
        self.cells_between([0.0; 3], size).map(move |cell| {
            let [u, v] = [0, 1].map(|axis| (cell[axis] as f32 + 0.5) / size[axis]);
            (cell, image.nearest(u, v, Edge::Clamp))
        })
    }
}
