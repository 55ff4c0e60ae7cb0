//! Gives each separate body of a surface the volume of the particles in it, and takes out bubbles.

use glam::{DVec3, IVec3};

use super::contour::Crossing;
use super::density::Bell;
use super::skin::Skin;
use crate::geometry::groups::Groups;

/// A hollow with room for fewer particles than this is a chance gap between them.
const BUBBLE: f64 = 100.0;
/// A volume that is within this share of the right one is left. So a pool, which always is, does
/// not stir when something splashes at its far end.
const LEEWAY: f64 = 0.03;
/// The most that a surface is moved outwards, in the particles' sizes.
const MOST_GROWTH: f64 = 0.4;
/// A body keeps at least this share of its volume, or it would turn inside out in places.
const LEAST_SHARE: f64 = 0.25;

#[derive(Clone, Copy, Default)]
struct Body {
    particles: f64,
    wanted: f64,
    /// What it holds, as a cubic in how far its vertices move along their normals.
    volume: [f64; 4],
}

/// `crossings` are those that the vertices came from.
pub fn fit(skin: &mut Skin, crossings: &[Crossing], bells: &[Bell]) {
    let count = skin.vertices.len();
    let mut groups = Groups::apart(count);
    for &[a, b, c] in &skin.triangles {
        groups.join(a, b);
        groups.join(a, c);
    }
    let (shell_of, shells) = numbered(&mut groups, count);

    // A line along X enters a body and leaves it by turns, which ties a hollow to what is round it.
    let along_x = crossings.iter().zip(0u32..).filter(|(crossing, _)| crossing.axis == 0);
    let mut lines = Vec::from_iter(along_x.map(|(at, vertex)| (order(at.node), at.leaves, vertex)));
    lines.sort_unstable();
    let mut groups = Groups::apart(shells);
    for [enters, leaves] in lines.as_chunks().0 {
        groups.join(shell_of[enters.2 as usize], shell_of[leaves.2 as usize]);
    }
    let (body_of, bodies) = numbered(&mut groups, shells);
    let mut bodies = vec![Body::default(); bodies];
    for bell in bells {
        let shell_at = |corner: i32| {
            let node = bell.cell + IVec3::new(corner & 1, corner >> 1 & 1, corner >> 2);
            let &(_, leaves, vertex) =
                lines.get(lines.partition_point(|next| next.0 < order(node)))?;
            leaves.then(|| shell_of[vertex as usize])
        };
        if let Some(shell) = (0..8).find_map(shell_at) {
            let body = &mut bodies[body_of[shell as usize] as usize];
            (body.particles, body.wanted) =
                (body.particles + 1.0, body.wanted + f64::from(bell.volume));
        }
    }

    let volumes = volumes(skin, &shell_of, shells);
    let mut kept = Vec::from_iter(volumes.iter().zip(&body_of).map(|(volume, &body)| {
        let body = &mut bodies[body as usize];
        let is_kept = body.particles > 0.0
            && (volume[0] > 0.0 || -volume[0] * body.particles > BUBBLE * body.wanted);
        if is_kept {
            body.volume = std::array::from_fn(|power| body.volume[power] + volume[power]);
        }
        is_kept
    }));
    // A drop that floated in a bubble goes with it.
    for [leaves, enters] in lines.get(1..).unwrap_or_default().as_chunks().0 {
        let [bubble, next] = [leaves, enters].map(|at| shell_of[at.2 as usize] as usize);
        kept[next] &= kept[bubble] || volumes[bubble][0] > 0.0;
    }
    let growths = Vec::from_iter(bodies.iter().map(Body::growth));
    for (vertex, &shell) in skin.vertices.iter_mut().zip(&shell_of) {
        vertex.place += vertex.normal.as_dvec3() * growths[body_of[shell as usize] as usize];
    }
    if kept.contains(&false) {
        skin.keep(&Vec::from_iter(shell_of.iter().map(|&shell| kept[shell as usize])));
    }
}

/// Rises along X, line by line.
fn order(node: IVec3) -> (u64, i32) {
    (u64::from(node.z as u32) << 32 | u64::from(node.y as u32), node.x)
}

/// Each member's group, counted from 0, and how many there are.
fn numbered(groups: &mut Groups, count: usize) -> (Vec<u32>, usize) {
    let (mut numbers, mut next) = (Vec::with_capacity(count), 0);
    for member in 0..count as u32 {
        let first = groups.of(member);
        numbers.push(if first == member { next } else { numbers[first as usize] });
        next += u32::from(first == member);
    }
    (numbers, next as usize)
}

/// Each shell's cubic. A hollow's volume is negative.
fn volumes(skin: &Skin, shell_of: &[u32], shells: usize) -> Vec<[f64; 4]> {
    let (mut volumes, mut origins) = (vec![[0.0; 4]; shells], vec![None; shells]);
    for triangle in &skin.triangles {
        let shell = shell_of[triangle[0] as usize] as usize;
        let corners = triangle.map(|vertex| &skin.vertices[vertex as usize]);
        let origin: DVec3 = *origins[shell].get_or_insert(corners[0].place);
        let [a, b, c] = corners.map(|corner| corner.place - origin);
        let [u, v, w] = corners.map(|corner| corner.normal.as_dvec3());
        let (still, mixed, moved) = (b.cross(c), b.cross(w) + v.cross(c), v.cross(w));
        let terms =
            [a.dot(still), u.dot(still) + a.dot(mixed), u.dot(mixed) + a.dot(moved), u.dot(moved)];
        volumes[shell].iter_mut().zip(terms).for_each(|(sum, term)| *sum += term / 6.0);
    }
    volumes
}

impl Body {
    /// How far its surface should move outwards, by Newton's method.
    fn growth(&self) -> f64 {
        let ([now, area, bend, cube], mut growth) = (self.volume, 0.0);
        let goal = now
            .min(self.wanted * (1.0 + LEEWAY))
            .max(self.wanted * (1.0 - LEEWAY))
            .max(now * LEAST_SHARE);
        for _ in 0..4 {
            let slope = area + growth * (2.0 * bend + 3.0 * growth * cube);
            if slope > 0.1 * area && area > 0.0 {
                growth += (goal - now - growth * (area + growth * (bend + growth * cube))) / slope;
            }
        }
        growth.min(MOST_GROWTH * libm::cbrt(self.wanted / self.particles.max(1.0)))
    }
}
