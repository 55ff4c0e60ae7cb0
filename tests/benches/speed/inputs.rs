//! The starting states of the four workloads, as `tests/peers/workloads.py` makes them.

use std::f64::consts::{PI, TAU};
use std::fmt::Write;
use std::path::Path;

use floe_graph_core::base::disk::write_atomically_with;
use floe_graph_core::base::types::Type;
use floe_graph_core::io::points::{AttributeRef, write_ply};
use glam::{DVec3, dvec3};

const RINGS: usize = 320;
const SIDES: usize = 160;
const CRAWL_SPEED: f64 = 0.5;
const NEIGHBOURS: f64 = 10.0;

/// A position and a velocity.
pub type Particle = [DVec3; 2];

/// Rows of SplitMix64's top 24 bits, from the seed 0, as fractions.
fn uniform<const N: usize>(rows: usize) -> impl Iterator<Item = [f64; N]> {
    let number = |index: usize| {
        let z = (index as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let z = (z ^ (z >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((z ^ (z >> 31)) >> 40) as f64 / f64::from(1 << 24)
    };
    (0..rows).map(move |row| std::array::from_fn(|column| number(row * N + column)))
}

pub fn forces(count: usize) -> impl Iterator<Item = Particle> {
    uniform(count).map(|xyz| [2.0 * DVec3::from(xyz) - 1.0, DVec3::ZERO])
}

pub fn crawl(count: usize) -> impl Iterator<Item = Particle> {
    uniform(count).map(|[pick, s, t, turn]| {
        let [a, b, c] = triangle((pick * (2 * RINGS * SIDES) as f64) as usize).map(vertex);
        let along = (b - a).normalize();
        let across = (b - a).cross(c - a).normalize().cross(along);
        let heading = (TAU * turn).cos() * along + (TAU * turn).sin() * across;
        [a + s.sqrt() * ((1.0 - t) * (b - a) + t * (c - a)), CRAWL_SPEED * heading]
    })
}

pub fn separate(count: usize) -> impl Iterator<Item = Particle> {
    let side = (count as f64 * PI / NEIGHBOURS).sqrt();
    uniform(count).map(move |[x, z]| [side * dvec3(x - 0.5, 0.0, z - 0.5), DVec3::ZERO])
}

/// Four dense bands in the upper half of a square grid.
pub fn sand(side: usize) -> impl Iterator<Item = Particle> {
    uniform(side * side).enumerate().filter_map(move |(cell, [chance])| {
        let (x, y) = (cell % side, cell / side);
        let density = if x * 8 / side % 2 == 1 { 0.9 } else { 0.1 };
        (y >= side / 2 && chance < density).then_some([dvec3(x as f64, y as f64, 0.0), DVec3::ZERO])
    })
}

/// Of the bumpy torus.
fn vertex(index: usize) -> DVec3 {
    let u = TAU * (index / SIDES) as f64 / RINGS as f64;
    let v = TAU * (index % SIDES) as f64 / SIDES as f64;
    let minor = 0.35 * (1.0 + 0.15 * (7.0 * u).sin() * (5.0 * v).sin());
    let reach = 1.0 + minor * v.cos();
    dvec3(reach * u.cos(), minor * v.sin(), reach * u.sin()).as_vec3().as_dvec3()
}

fn triangle(index: usize) -> [usize; 3] {
    let (ring, side) = (index / 2 / SIDES, index / 2 % SIDES);
    let corners = [[(0, 0), (0, 1), (1, 1)], [(0, 0), (1, 1), (1, 0)]][index % 2];
    corners.map(|(i, j)| (ring + i) % RINGS * SIDES + (side + j) % SIDES)
}

pub fn write_torus(path: &Path) {
    let mut obj = String::new();
    for point in (0..RINGS * SIDES).map(vertex) {
        writeln!(obj, "v {} {} {}", point.x, point.y, point.z).unwrap();
    }
    for [a, b, c] in (0..2 * RINGS * SIDES).map(triangle) {
        writeln!(obj, "f {} {} {}", a + 1, b + 1, c + 1).unwrap();
    }
    std::fs::write(path, obj).unwrap();
}

pub fn write_points(path: &Path, particles: impl Iterator<Item = Particle>) {
    let mut columns: [[Vec<u32>; 3]; 2] = Default::default();
    for particle in particles {
        let values = particle.iter().flat_map(|vector| vector.as_vec3().to_array());
        columns.iter_mut().flatten().zip(values).for_each(|(all, one)| all.push(one.to_bits()));
    }
    let attributes =
        [("position", &columns[0]), ("velocity", &columns[1])].map(|(name, parts)| AttributeRef {
            offsets: None,
            name,
            ty: Type::Vector,
            columns: parts.iter().map(Vec::as_slice).collect(),
        });
    let ids: Vec<u64> = (0..columns[0][0].len() as u64).collect();
    write_atomically_with(path, |file| write_ply(file, &ids, &attributes)).unwrap();
}
