//! Random points on a mesh and in it. Each is a pure function of a random key.

use glam::{UVec3, Vec2, Vec3};

use super::lottery::{Dice, Lottery};
use super::{Location, Mesh};

/// A weighted surface is cut into about this many patches, each of one weight.
const PATCHES: f64 = 131_072.0;
/// A volume is cut into this many cells a side.
const CELLS: u32 = 24;
/// Draws that may be rejected before the last one has to do.
const TRIES: u32 = 256;

impl Mesh {
    /// Uniform by area. If the mesh has no area, uniform by triangle.
    pub fn random_location(&self, key: u32) -> Location {
        let mut dice = Dice::new(key);
        let triangle = self.areas().pick(dice.bits());
        let Vec2 { x: u, y: v } = dice.in_triangle();
        Location { triangle: triangle as u32, u, v }
    }

    /// Uniform by volume. If the mesh encloses next to nothing, a point on its surface.
    pub fn random_inside(&self, key: u32) -> Vec3 {
        let cells = self.derived.volume.get_or_init(|| filled_cells(self));
        let mut dice = Dice::new(key);
        for _ in 0..if cells.is_empty() { 0 } else { TRIES } {
            let (cell, is_full) =
                cells[((u64::from(dice.bits()) * cells.len() as u64) >> 32) as usize];
            let point = self.in_cell(cell, Vec3::new(dice.unit(), dice.unit(), dice.unit()));
            if is_full || self.contains(point) {
                return point;
            }
        }
        self.position_at(self.random_location(key))
    }

    fn in_cell(&self, cell: u32, offset: Vec3) -> Vec3 {
        let cell = UVec3::new(cell, cell / CELLS, cell / (CELLS * CELLS)) % CELLS;
        self.bounds().min + (cell.as_vec3() + offset) * (self.bounds().size() / CELLS as f32)
    }
}

/// The cells of a mesh's box that hold some of it, and whether each is wholly inside.
fn filled_cells(mesh: &Mesh) -> Vec<(u32, bool)> {
    if mesh.bounds().size().min_element() == 0.0 {
        return Vec::new();
    }
    let radius = mesh.bounds().diagonal() / CELLS as f32 * 0.51;
    let classify = |cell| {
        let centre = mesh.in_cell(cell, Vec3::splat(0.5));
        let is_cut = mesh.closest(centre, radius).is_some();
        (is_cut || mesh.contains(centre)).then_some((cell, !is_cut))
    };
    (0..CELLS.pow(3)).filter_map(classify).collect()
}

/// Picks locations in proportion to area times a weight, such as a colour's brightness.
pub struct WeightedSurface {
    /// The centre of each patch that has any weight, and its side as a share of the triangle's.
    /// The side is negative for a patch that points the other way.
    patches: Vec<(Location, f32)>,
    weights: Lottery,
}

impl WeightedSurface {
    /// `None` if the weight is nowhere above zero.
    pub fn new(mesh: &Mesh, weight: impl Fn(Location) -> f32) -> Option<Self> {
        let patches_per_area = PATCHES / mesh.area().max(f64::MIN_POSITIVE.sqrt());
        let (mut patches, mut weights) = (Vec::new(), Vec::new());
        for triangle in 0..mesh.triangles().len() {
            let area = mesh.triangle_area(triangle);
            let cuts = (area * patches_per_area).sqrt().ceil() as u32;
            let side = 1.0 / cuts as f32;
            let places = |row| (0..2 * (cuts - row) - 1).map(move |place| (row, place));
            for (row, place) in (0..cuts).flat_map(places) {
                let (third, way) =
                    if place % 2 == 0 { (1.0 / 3.0, side) } else { (2.0 / 3.0, -side) };
                let (u, v) = (((place / 2) as f32 + third) * side, (row as f32 + third) * side);
                let centre = Location { triangle: triangle as u32, u, v };
                let weight = weight(centre);
                if weight > 0.0 && weight.is_finite() {
                    patches.push((centre, way));
                    weights.push(f64::from(weight) * area / f64::from(cuts * cuts));
                }
            }
        }
        (!patches.is_empty()).then(|| Self { patches, weights: Lottery::new(weights) })
    }

    /// Given the same weight again, it never returns a location where that is zero.
    pub fn random_location(&self, key: u32, weight: impl Fn(Location) -> f32) -> Location {
        let mut dice = Dice::new(key);
        let (centre, side) = self.patches[self.weights.pick(dice.bits())];
        let draws = std::iter::repeat_with(|| (dice.in_triangle() - 1.0 / 3.0) * side);
        let mut spots =
            draws.take(8).map(|d| Location { u: centre.u + d.x, v: centre.v + d.y, ..centre });
        spots.find(|&spot| weight(spot) > 0.0).unwrap_or(centre)
    }
}
