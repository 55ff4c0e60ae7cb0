//! A mesh or a curve as points, and the links and faces between them.

use floe_graph_core::geometry::Mesh;
use floe_graph_core::geometry::curves::Curve;
use glam::Vec3;
use rustc_hash::FxHashMap;

/// What a link is for: its `kind`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// An edge, or a piece of a curve.
    Stretch,
    /// A diagonal of a quad.
    Shear,
    /// Past one point to the next, along two links that run nearly straight on.
    Bend,
}

#[derive(Default)]
pub struct Net {
    pub points: Vec<Vec3>,
    pub uvs: Vec<Vec3>,
    /// Of a mesh, the vertex that each point is.
    pub vertices: Vec<usize>,
    pub faces: Vec<[u32; 3]>,
    threads: Vec<[u32; 2]>,
}

impl Net {
    /// Vertices at one place become one point, so that seams hold. They keep their order.
    pub fn of_mesh(mesh: &Mesh) -> Self {
        let (mut net, mut point_at) = (Self::default(), FxHashMap::default());
        let weld = |(vertex, &position): (usize, &Vec3)| {
            // Adding zero turns -0 into 0.
            *point_at.entry((position + 0.0).to_array().map(f32::to_bits)).or_insert_with(|| {
                net.points.push(position);
                net.uvs.push(mesh.uvs().map_or(Vec3::ZERO, |uvs| uvs[vertex].extend(0.0)));
                net.vertices.push(vertex);
                net.points.len() as u32 - 1
            })
        };
        let point_of: Vec<u32> = mesh.positions().iter().enumerate().map(weld).collect();
        let faces = mesh.triangles().iter().map(|face| face.map(|at| point_of[at as usize]));
        net.faces = faces.filter(|[a, b, c]| a != b && b != c && c != a).collect();
        net
    }

    /// `count` points, evenly spaced, on each of the curve's strands.
    pub fn of_curve(curve: &Curve, count: usize) -> Self {
        let mut net = Self::default();
        for line in curve.points().filter(|line| line.len() > 1 && count > 0) {
            let is_closed = line.first() == line.last() && count > 2;
            let pieces = if is_closed { count } else { count - 1 };
            let length = |piece: &[Vec3]| f64::from(piece[0].distance(piece[1]));
            let whole: f64 = line.windows(2).map(length).sum();
            let (first, mut at, mut passed) = (net.points.len(), 0, 0.0);
            for point in 0..count {
                let share = point as f64 / pieces.max(1) as f64;
                while at + 2 < line.len() && passed + length(&line[at..]) < share * whole {
                    (passed, at) = (passed + length(&line[at..]), at + 1);
                }
                let within = ((share * whole - passed) / length(&line[at..]).max(1e-30)).min(1.0);
                net.points.push(line[at].as_dvec3().lerp(line[at + 1].into(), within).as_vec3());
                net.uvs.push(Vec3::X * share as f32);
            }
            let piece = |at: usize| [at, (at + 1) % count].map(|end| (first + end) as u32);
            net.threads.extend((0..pieces).map(piece));
        }
        net
    }

    /// By kind, and then by their ends; but those of a weave that run one way stand together, so
    /// that a solver finds their ends side by side. A bend also has the point that it passes.
    pub fn links(&self) -> Vec<(Kind, [u32; 2], Option<u32>)> {
        let mut links = Vec::from_iter(self.threads.iter().map(|&ends| (Kind::Stretch, ends)));
        let sides = self.faces.iter().flat_map(|&[a, b, c]| [[a, b, c], [b, c, a], [c, a, b]]);
        let mut sides = Vec::from_iter(sides.map(|[a, b, across]| ([a.min(b), a.max(b)], across)));
        sides.sort_unstable();
        for edge in sides.chunk_by(|a, b| a.0 == b.0) {
            match *edge {
                [(ends, c), (_, d)]
                    if c != d && self.is_square(ends, c) && self.is_square(ends, d) =>
                {
                    links.extend([(Kind::Shear, ends), (Kind::Shear, [c, d])]);
                }
                _ => links.push((Kind::Stretch, edge[0].0)),
            }
        }
        let bends =
            self.straights(&links).into_iter().map(|(ends, via)| (Kind::Bend, ends, Some(via)));
        let mut links =
            Vec::from_iter(links.iter().map(|&(kind, ends)| (kind, ends, None)).chain(bends));
        links.sort_unstable();
        links.dedup();
        let way = |&(kind, [a, b], _): &(Kind, [u32; 2], _)| (kind as usize, b.wrapping_sub(a));
        let mut counts = FxHashMap::<_, usize>::default();
        links.iter().for_each(|link| *counts.entry(way(link)).or_default() += 1);
        let is_usual = |way: &(usize, u32)| 2 * counts[way] >= self.points.len();
        links.sort_by_cached_key(|link| {
            (link.0, if is_usual(&way(link)) { way(link).1 } else { u32::MAX })
        });
        links
    }

    fn cosine(&self, [a, b]: [u32; 2], corner: u32) -> f32 {
        let [a, b] = [a, b].map(|end| self.points[end as usize] - self.points[corner as usize]);
        a.normalize_or_zero().dot(b.normalize_or_zero())
    }

    /// Within 15° of a right angle, and the triangle's widest.
    fn is_square(&self, [a, b]: [u32; 2], corner: u32) -> bool {
        let own = self.cosine([a, b], corner);
        own.abs() < 0.26 && own < self.cosine([a, corner], b).min(self.cosine([b, corner], a))
    }

    /// For each link at each point, the one that goes on most nearly straight.
    fn straights(&self, links: &[(Kind, [u32; 2])]) -> Vec<([u32; 2], u32)> {
        /// A pole of a sphere has many more, and no straight way through.
        const MOST_SPOKES: usize = 16;
        let edges = links.iter().filter(|link| link.0 == Kind::Stretch);
        let mut spokes = Vec::from_iter(edges.flat_map(|&(_, [a, b])| [[a, b], [b, a]]));
        spokes.sort_unstable();
        // A curve bends at every point, however sharply.
        let widest = if self.faces.is_empty() { 2.0 } else { -0.7 };
        let mut straights = Vec::new();
        for hub in spokes.chunk_by(|a, b| a[0] == b[0]).filter(|hub| hub.len() <= MOST_SPOKES) {
            for &[middle, from] in hub {
                let others = hub.iter().map(|spoke| spoke[1]).filter(|&to| to != from);
                let ways = others.map(|to| (self.cosine([from, to], middle), to));
                let best = ways.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|way| way.0 < widest);
                straights.extend(best.map(|(_, to)| ([from.min(to), from.max(to)], middle)));
            }
        }
        straights
    }
}
