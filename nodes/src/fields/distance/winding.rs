//! Which voxels lie inside a mesh, by the generalised winding number (Jacobson and others, 2013).
//!
//! Along a line of voxels that number steps by one at each face, and counting the steps is all that
//! a closed mesh needs. Holes add a drift: what counting says of their caps, less the caps' own
//! winding number. The drift is smooth on the scale of the distance to the rims, so it is worked
//! out only here and there, with far caps taken together (Barill and others, 2018).

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI, TAU};
use std::ops::Range;

use floe_graph_core::base::threads;
use floe_graph_core::geometry::field::Lattice;
use floe_graph_core::geometry::{Bounds, Mesh};
use glam::{DVec3, Vec3};

use super::facing::Facing;

/// Places are rounded to this many parts of a voxel, so that no line slips between two faces.
const PARTS: f64 = 65_536.0;
/// Voxels are judged this far from their centres, which so often lie in the planes of a model.
const ASIDE: DVec3 = DVec3::new(0.0013, 0.0029, 0.0047);
/// Caps are taken together from this many times their own radius away.
const FAR: f32 = 2.0;

/// Turns the sign of `values` for the voxels that are inside.
pub fn negate_inside(lattice: &Lattice, mesh: &Mesh, facing: &Facing, values: &mut [f32]) {
    // From here on, voxels' centres are at whole numbers.
    let (first, voxel) = (lattice.centre([0; 3]).as_dvec3(), f64::from(lattice.voxel));
    let place = |at: Vec3| (at.as_dvec3() - first) / voxel - ASIDE;
    let places = Vec::from_iter(mesh.positions().iter().map(|&at| place(at)));
    let (low, high) = (place(mesh.bounds().min), place(mesh.bounds().max));
    let window = [0, 1, 2].map(|axis| whole_numbers(low[axis], high[axis], lattice.size[axis]));
    if window.iter().any(Range::is_empty) {
        return;
    }
    let count = |triangles: &[[u32; 3]]| {
        let mut depths = vec![0; window.iter().map(Range::len).product()];
        for triangle in triangles {
            cross(triangle.map(|vertex| places[vertex as usize]), &window, &mut depths);
        }
        for line in depths.chunks_mut(window[0].len()) {
            (1..line.len()).for_each(|x| line[x] += line[x - 1]);
        }
        depths
    };
    let depths = count(&facing.faces);
    let holes =
        (!facing.caps.is_empty()).then(|| (Holes::fit(facing, &places), count(&facing.caps)));

    let ([xs, ys, zs], [width, height, _]) = (&window, lattice.size);
    let lines =
        values.chunks_mut(width).enumerate().map(|(at, line)| (at % height, at / height, line));
    let lines = lines.filter(|(y, z, _)| ys.contains(y) && zs.contains(z));
    let threads = if holes.is_some() { threads::allowed() } else { 1 };
    threads::for_each(threads, lines.enumerate(), |(index, (y, z, line))| {
        let (line, rows) = (&mut line[xs.clone()], index * xs.len()..(index + 1) * xs.len());
        let Some((holes, cap_depths)) = &holes else {
            let inner = line.iter_mut().zip(&depths[rows]).filter(|(_, depth)| **depth != 0);
            return inner.for_each(|(value, _)| *value = -*value);
        };
        let first = Vec3::new(xs.start as f32, y as f32, z as f32);
        holes.walk(first, [&depths[rows.clone()], &cap_depths[rows]], line);
    });
}

/// Those from `low` to `high`, among the first `count`.
fn whole_numbers(low: f64, high: f64, count: usize) -> Range<usize> {
    low.ceil() as usize..((high.floor() + 1.0) as usize).min(count)
}

/// For each line along X that passes through a face, adds a step at the first voxel beyond.
fn cross(corners: [DVec3; 3], [xs, ys, zs]: &[Range<usize>; 3], steps: &mut [i32]) {
    let round = |along: f64| (along * PARTS).round().clamp(-1e18, 1e18);
    let rounded = corners.map(|at| [at.y, at.z].map(round));
    let [a, b, c] = rounded.map(|[y, z]| [y / PARTS, z / PARTS]);
    let layers = whole_numbers(a[1].min(b[1]).min(c[1]), a[1].max(b[1]).max(c[1]), zs.end);
    for z in layers.start.max(zs.start)..layers.end {
        let (mut low, mut high) = (f64::MAX, f64::MIN);
        for ([y0, z0], [y1, z1]) in [(a, b), (b, c), (c, a)] {
            let share = (z as f64 - z0) / (z1 - z0);
            if (0.0..=1.0).contains(&share) {
                let y = y0 + (y1 - y0) * share;
                (low, high) = (low.min(y), high.max(y));
            }
        }
        let lines = whole_numbers(low - 0.01, high + 0.01, ys.end);
        for y in lines.start.max(ys.start)..lines.end {
            let from =
                |along: f64, line: usize| i128::from(along as i64 - line as i64 * PARTS as i64);
            let [a, b, c] = rounded.map(|at| [from(at[0], y), from(at[1], z)]);
            let sides = [side(b, c), side(c, a), side(a, b)];
            let sign = sides[0].1;
            if sign != 0 && sides.iter().all(|side| side.1 == sign) {
                let weights = DVec3::from(sides.map(|side| side.0 as f64));
                let x = weights.dot(corners.map(|at| at.x).into()) / weights.element_sum();
                let x = (x.ceil() as usize).max(xs.start);
                if x < xs.end {
                    let line = (z - zs.start) * ys.len() + y - ys.start;
                    steps[line * xs.len() + x - xs.start] -= sign;
                }
            }
        }
    }
}

/// Twice the area between the origin and an edge, and its sign if the origin is nudged off the
/// edge.
fn side(from: [i128; 2], to: [i128; 2]) -> (i128, i32) {
    let area = from[0] * to[1] - from[1] * to[0];
    let sign = [area, from[1] - to[1], to[0] - from[0]].into_iter().find(|&term| term != 0);
    (area, sign.map_or(0, |term| term.signum() as i32))
}

/// Some caps, as they look from afar.
#[derive(Clone, Copy, Default)]
struct Cluster {
    centre: Vec3,
    radius: f32,
    /// The sum of their areas as vectors.
    opening: Vec3,
    area: f32,
}

struct Holes<'a> {
    facing: &'a Facing,
    places: Vec<Vec3>,
    clusters: Vec<Cluster>,
}

impl<'a> Holes<'a> {
    fn fit(facing: &'a Facing, places: &[DVec3]) -> Self {
        let (places, tree) =
            (Vec::from_iter(places.iter().map(|at| at.as_vec3())), &facing.tree_of_caps);
        let mut clusters = vec![Cluster::default(); tree.len()];
        let mut boxes = vec![Bounds::EMPTY; tree.len()];
        for (node, half) in tree.iter().enumerate().rev() {
            let (mut all, mut bounds) = (Cluster::default(), Bounds::EMPTY);
            let mut add = |part: Cluster, within: Bounds| {
                all.area += part.area;
                all.centre = all
                    .centre
                    .lerp(part.centre, if all.area > 0.0 { part.area / all.area } else { 1.0 });
                all.opening += part.opening;
                bounds = bounds.union(within);
            };
            if half.is_leaf() {
                for cap in &facing.caps[half.items.clone()] {
                    let [a, b, c] = cap.map(|vertex| places[vertex as usize]);
                    let (centre, opening) = ((a + b + c) / 3.0, (b - a).cross(c - a) / 2.0);
                    add(
                        Cluster { centre, radius: 0.0, opening, area: opening.length() },
                        Bounds::of([a, b, c]),
                    );
                }
            } else {
                for part in [node + 1, tree[node + 1].past] {
                    add(clusters[part], boxes[part]);
                }
            }
            all.radius = (bounds.max - all.centre).max(all.centre - bounds.min).length();
            (clusters[node], boxes[node]) = (all, bounds);
        }
        Self { facing, places, clusters }
    }

    fn seen_from(&self, point: Vec3, triangle: &[u32; 3]) -> [Vec3; 3] {
        triangle.map(|vertex| self.places[vertex as usize] - point)
    }

    /// The caps' winding number at a point, and a distance within which there is no rim. `None` if
    /// the point is so nearly on a cap that counting may have put it on the other side.
    fn winding(&self, point: Vec3) -> Option<(f32, f32)> {
        let (mut sum, mut clear_squared, mut node) = (0.0, f32::MAX, 0);
        while let Some(cluster) = self.clusters.get(node) {
            let (half, offset) = (&self.facing.tree_of_caps[node], cluster.centre - point);
            let distance = offset.length();
            if distance > FAR * cluster.radius {
                sum += 0.5 * offset.dot(cluster.opening) / (distance * distance * distance);
                let gap = distance - cluster.radius;
                clear_squared = clear_squared.min(gap * gap);
            } else if half.is_leaf() {
                for cap in &self.facing.caps[half.items.clone()] {
                    let [a, b, c] = self.seen_from(point, cap);
                    let ([sine, cosine, scale], rim) = (half_solid_angle([a, b, c]), b - a);
                    let is_on = || sine.abs() < 1e-4 * rim.cross(c - a).length() + 1e-6 * scale;
                    if cosine < 1e-3 * scale && is_on() {
                        return None;
                    }
                    sum += angle(sine, cosine);
                    let share = (-a.dot(rim) / rim.length_squared()).clamp(0.0, 1.0);
                    clear_squared = clear_squared.min((a + rim * share).length_squared());
                }
            } else {
                node += 1;
                continue;
            }
            node = half.past;
        }
        Some((sum / TAU, clear_squared.sqrt()))
    }

    /// Signs a line of voxels that starts at `first`, given the faces and the caps up to each.
    fn walk(&self, first: Vec3, [depths, cap_depths]: [&[i32]; 2], line: &mut [f32]) {
        let drift = |x: usize| {
            let point = first + Vec3::X * x as f32;
            if let Some((winding, clear)) = self.winding(point) {
                return (cap_depths[x] as f32 - winding, clear);
            }
            let faces =
                self.facing.faces.iter().map(|face| half_solid_angle(self.seen_from(point, face)));
            let sum: f32 = faces.map(|[sine, cosine, _]| angle(sine, cosine)).sum();
            (sum / TAU - depths[x] as f32, 0.0)
        };
        // A valley of a landscape winds the wrong way too, but not all round.
        let is_inside = |x: usize, drift: f32| !(-0.9..=0.5).contains(&(depths[x] as f32 + drift));
        let (mut x, (mut here, mut clear)) = (0, drift(0));
        while x < line.len() {
            let next = (x + clear.min(1e6) as usize).min(line.len() - 1).max(x + 1);
            let (there, further) = if next < line.len() { drift(next) } else { (here, clear) };
            for (between, value) in line.iter_mut().enumerate().take(next).skip(x) {
                let is_sure = between == x || is_inside(between, here) == is_inside(between, there);
                if is_inside(between, if is_sure { here } else { drift(between).0 }) {
                    *value = -*value;
                }
            }
            (x, here, clear) = (next, there, further);
        }
    }
}

/// Van Oosterom and Strackee's: in proportion to its sine and cosine, and the scale of those.
#[inline(always)]
fn half_solid_angle([a, b, c]: [Vec3; 3]) -> [f32; 3] {
    let [to_a, to_b, to_c] = [a.length(), b.length(), c.length()];
    let scale = to_a * to_b * to_c;
    [a.dot(b.cross(c)), scale + a.dot(b) * to_c + b.dot(c) * to_a + c.dot(a) * to_b, scale]
}

/// `atan2` to one part in a hundred, in a fraction of the time.
#[inline(always)]
fn angle(sine: f32, cosine: f32) -> f32 {
    let (up, along) = (sine.abs(), cosine.abs());
    let ratio = up.min(along) / up.max(along).max(f32::MIN_POSITIVE);
    let least = ratio / (1.0 + (1.0 / FRAC_PI_4 - 1.0) * ratio * ratio);
    let acute = if up > along { FRAC_PI_2 - least } else { least };
    (if cosine < 0.0 { PI - acute } else { acute }).copysign(sine)
}
