//! Cuts the polygons of OBJ and PLY files into triangles.

use earcut::Earcut;
use glam::{DVec2, DVec3, Vec3};

use super::Contents;
use crate::io::error::{Result, refuse};

/// Ear clipping takes quadratic time or worse on a tangled outline.
const MOST_CORNERS: usize = 20_000;

/// Keeps its buffers from one polygon to the next.
#[derive(Default)]
pub struct Triangulator {
    earcut: Earcut<f64>,
    flat: Vec<DVec2>,
    cut: Vec<u32>,
}

impl Triangulator {
    /// Adds triangles that cover the polygon and face the way that it does. `corners` index the
    /// positions. Fewer than three corners cover nothing.
    pub fn cut(&mut self, corners: &[u32], contents: &mut Contents) -> Result<()> {
        let (Contents { positions, triangles, .. }, count) = (contents, corners.len());
        if count > MOST_CORNERS {
            let advice = "export it as triangles";
            refuse!("a face has {count} corners, and the limit is {MOST_CORNERS}; {advice}");
        }
        self.cut.clear();
        if count > 3 && self.flatten(corners, positions) && !self.is_convex() {
            self.earcut.earcut(self.flat.iter().map(DVec2::to_array), &[], &mut self.cut);
        }
        let cut = self.with_every_corner();
        // A small, warped face can cross itself when laid flat; ear clipping then leaves a hole.
        if cut.is_empty() || (count <= 6 && cut.len() + 2 < count) {
            triangles.extend((2..count).map(|i| [corners[0], corners[i - 1], corners[i]]));
        } else {
            triangles.extend(cut.iter().map(|triangle| triangle.map(|i| corners[i as usize])));
        }
        Ok(())
    }

    /// `earcut` drops a corner that lies in line with its neighbours, which would leave a crack
    /// between this face and the next. Splitting the triangle on that side brings it back.
    fn with_every_corner(&self) -> Vec<[u32; 3]> {
        let mut triangles = self.cut.as_chunks::<3>().0.to_vec();
        if triangles.is_empty() {
            return triangles;
        }
        let count = self.flat.len() as u32;
        let mut used = vec![false; self.flat.len()];
        self.cut.iter().for_each(|&corner| used[corner as usize] = true);
        let mut next = 0;
        while let Some(triangle) = triangles.get_mut(next) {
            // Corners in the outline's order turn the way that the outline does.
            triangle.sort_unstable();
            let [a, b, c] = *triangle;
            let skips = |&[from, to, _]: &[u32; 3]| {
                let mut onward = (1..=count).map(|step| (from + step) % count);
                to != (from + 1) % count && onward.find(|&i| used[i as usize]) == Some(to)
            };
            let sides = [[a, b, c], [b, c, a], [c, a, b]];
            let Some([from, to, opposite]) = sides.into_iter().find(skips) else {
                next += 1;
                continue;
            };
            let dropped = (from + 1) % count;
            used[dropped as usize] = true;
            *triangle = [from, dropped, opposite];
            triangles.push([dropped, to, opposite]);
        }
        triangles
    }

    /// Lays the polygon flat, anticlockwise. False if it has no area.
    fn flatten(&mut self, corners: &[u32], positions: &[Vec3]) -> bool {
        let origin = positions[corners[0] as usize].as_dvec3();
        let offset = |corner: u32| positions[corner as usize].as_dvec3() - origin;
        let area: DVec3 = corners.windows(2).map(|w| offset(w[0]).cross(offset(w[1]))).sum();
        if !area.is_finite() || area == DVec3::ZERO {
            return false;
        }
        // Dropping an axis, unlike a rotation, keeps collinear corners exactly collinear.
        let axis = area.abs().max_position();
        let (u, v) = ((axis + 1) % 3, (axis + 2) % 3);
        let (u, v) = if area[axis] > 0.0 { (u, v) } else { (v, u) };
        self.flat.clear();
        self.flat.extend(corners.iter().map(|&c| DVec2::new(offset(c)[u], offset(c)[v])));
        true
    }

    fn is_convex(&self) -> bool {
        let corner = |i: usize| self.flat[i % self.flat.len()];
        (0..self.flat.len()).all(|i| {
            let (before, after) = (corner(i + 1) - corner(i), corner(i + 2) - corner(i + 1));
            let turn = before.perp_dot(after);
            turn > 0.0 || (turn == 0.0 && before.dot(after) > 0.0)
        })
    }
}

/// The triangles of a strip, all facing the same way.
pub fn strip(corners: &[u32]) -> impl Iterator<Item = [u32; 3]> {
    corners.windows(3).enumerate().map(|(i, w)| [w[0], w[1 + i % 2], w[2 - i % 2]])
}
