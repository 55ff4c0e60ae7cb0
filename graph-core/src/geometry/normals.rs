//! Vertex normals, averaged over groups of vertices.

use glam::Vec3;
use rustc_hash::FxHashMap;

/// One unit normal, or zero, for each vertex. `groups` names the vertex that stands for each.
///
/// Faces count by their angle at the vertex, so the way that they were cut up does not show.
pub fn averaged(positions: &[Vec3], triangles: &[[u32; 3]], groups: &[u32]) -> Vec<Vec3> {
    let mut sums = vec![Vec3::ZERO; groups.len()];
    for vertices in triangles {
        let [a, b, c] = vertices.map(|vertex| positions[vertex as usize].as_dvec3());
        let cross = (b - a).cross(c - a);
        let sine = cross.length();
        // The normal of a sliver is rounding noise, yet one of its angles may be nearly flat.
        if sine <= 1e-6 * (b - a).length_squared().max((c - a).length_squared()) {
            continue;
        }
        let normal = (cross / sine).as_vec3();
        let angle = |cosine: f64| std::f32::consts::FRAC_PI_2 - libm::atanf((cosine / sine) as f32);
        let (first, second) = (angle((b - a).dot(c - a)), angle((a - b).dot(c - b)));
        let angles = [first, second, std::f32::consts::PI - first - second];
        for (&vertex, angle) in vertices.iter().zip(angles) {
            sums[groups[vertex as usize] as usize] += normal * angle;
        }
    }
    let unit = |sum: Vec3| if sum.length_squared() > 1e-8 { sum.normalize() } else { Vec3::ZERO };
    groups.iter().map(|&group| unit(sums[group as usize])).collect()
}

/// Groups the welded vertices that a file shades alike, so that seams stay hidden and hard edges
/// stay hard.
pub fn shading_groups(welded: &[u32], normals: &[Vec3]) -> Vec<u32> {
    let mut first = FxHashMap::default();
    let key = |vertex: usize| (welded[vertex], (normals[vertex] * 64.0).round().as_ivec3());
    (0..welded.len()).map(|vertex| *first.entry(key(vertex)).or_insert(vertex as u32)).collect()
}
