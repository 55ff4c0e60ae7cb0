//! The pieces that nodes draw their [figures](super::Figure) with.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};

use crate::document::Datum;

/// Gives a node's input by its id.
pub type Inputs<'a> = &'a dyn Fn(&str) -> Option<Datum>;
/// Lines through points.
pub type Lines = Vec<Vec<Vec3>>;

pub fn scalar(input: Inputs, id: &str) -> Option<f32> {
    if let Datum::Scalar(number) = input(id)? { Some(number) } else { None }
}

pub fn vector(input: Inputs, id: &str) -> Option<Vec3> {
    if let Datum::Vector(parts) = input(id)? { Some(parts.into()) } else { None }
}

pub fn rotation(input: Inputs, id: &str) -> Option<Quat> {
    if let Datum::Rotation(parts) = input(id)? { Some(Quat::from_array(parts)) } else { None }
}

/// Part of an ellipse with the half axes `x` and `y`, between two numbers of turns.
pub fn arc(centre: Vec3, [x, y]: [Vec3; 2], [from, to]: [f32; 2]) -> Vec<Vec3> {
    let angles = (0..=48).map(|step| (from + (to - from) * step as f32 / 48.0) * TAU);
    angles.map(|angle| centre + x * libm::cosf(angle) + y * libm::sinf(angle)).collect()
}

pub fn circle(centre: Vec3, axes: [Vec3; 2], radius: f32) -> Vec<Vec3> {
    arc(centre, axes.map(|axis| axis * radius), [0.0, 1.0])
}

/// The edges of a box.
pub fn cuboid(centre: Vec3, size: Vec3, rotation: Quat) -> Lines {
    let corner = |bits: u8| {
        let side = Vec3::from_array([1, 2, 4].map(|bit| f32::from(bits & bit != 0)));
        centre + rotation * ((side - 0.5) * size)
    };
    let edges = (0..8).flat_map(|from| [1, 2, 4].map(|bit| (from, from | bit)));
    edges.filter(|(from, to)| from != to).map(|(from, to)| vec![corner(from), corner(to)]).collect()
}

/// For a node with a `centre` and a `size`, and perhaps a `rotation`.
pub fn sized_box(input: Inputs) -> Option<Lines> {
    let turn = rotation(input, "rotation").unwrap_or(Quat::IDENTITY);
    Some(cuboid(vector(input, "centre")?, vector(input, "size")?, turn))
}

/// For one with the corners `min` and `max`.
pub fn cornered_box(input: Inputs) -> Option<Lines> {
    let (min, max) = (vector(input, "min")?, vector(input, "max")?);
    Some(cuboid(min.midpoint(max), max - min, Quat::IDENTITY))
}

pub(super) fn field(input: Inputs) -> Option<Lines> {
    let depth = f32::from(input("flat") != Some(Datum::Bool(true)));
    let size = vector(input, "size")? * Vec3::ONE.with_z(depth);
    Some(cuboid(vector(input, "centre")?, size, Quat::IDENTITY))
}
