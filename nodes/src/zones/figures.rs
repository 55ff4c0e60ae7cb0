//! The zones as wireframes.

use floe_graph_core::compiler::library::figures::{
    Inputs, Lines, arc, circle, cuboid, rotation, scalar, vector,
};
use glam::{Vec3, vec3};

/// As [`super::axes`] gives them.
fn axes(input: Inputs) -> Option<(Vec3, [Vec3; 2])> {
    let axis = vector(input, "axis")?.normalize_or(Vec3::Z);
    let first = if axis.x.abs() > 0.9 { Vec3::Y } else { Vec3::X }.reject_from(axis).normalize();
    Some((axis, [first, axis.cross(first)]))
}

/// Radius, and Inner if there is a hole.
fn radii(input: Inputs) -> Option<Vec<f32>> {
    let inner = scalar(input, "inner").filter(|&inner| inner > 0.0);
    Some([scalar(input, "radius")?].into_iter().chain(inner).collect())
}

fn ball(centre: Vec3, radius: f32) -> [Vec<Vec3>; 3] {
    [0, 1, 2].map(|at| circle(centre, [Vec3::AXES[at], Vec3::AXES[(at + 1) % 3]], radius))
}

/// Markers at some points, each in a ball if the zone has a reach.
fn reaching(input: Inputs, points: &[Vec3]) -> Lines {
    let reach = scalar(input, "reach").filter(|&reach| reach > 0.0);
    let balls = points.iter().filter_map(|&point| Some(ball(point, reach?))).flatten();
    points.iter().map(|&point| vec![point]).chain(balls).collect()
}

/// Two circles round one axis, and four lines between them.
fn frustum(ends: [(Vec3, f32); 2], [x, y]: [Vec3; 2]) -> Lines {
    let sides = [x, y, -x, -y].map(|out| ends.map(|(centre, radius)| centre + out * radius).into());
    ends.map(|(centre, radius)| circle(centre, [x, y], radius)).into_iter().chain(sides).collect()
}

pub fn point(input: Inputs) -> Option<Lines> {
    Some(reaching(input, &[vector(input, "point")?]))
}

pub fn line(input: Inputs) -> Option<Lines> {
    let ends = vec![vector(input, "start")?, vector(input, "end")?];
    Some([reaching(input, &ends), vec![ends]].concat())
}

pub fn disc(input: Inputs) -> Option<Lines> {
    let (centre, (_, across)) = (vector(input, "centre")?, axes(input)?);
    Some(radii(input)?.into_iter().map(|radius| circle(centre, across, radius)).collect())
}

pub fn sector(input: Inputs) -> Option<Lines> {
    let (centre, (_, across)) = (vector(input, "centre")?, axes(input)?);
    let (from, to) = (scalar(input, "from")? / 360.0, scalar(input, "to")? / 360.0);
    let to = (to + (from - to).ceil().max(0.0)).min(from + 1.0);
    let edge = |id, turns| {
        Some(arc(centre, [across[0] * scalar(input, id)?, across[1] * scalar(input, id)?], turns))
    };
    let (outer, inner) = (edge("radius", [from, to])?, edge("inner", [to, from])?);
    Some(vec![[&outer[..], &inner, &outer[..1]].concat()])
}

pub fn rectangle(input: Inputs) -> Option<Lines> {
    let size = vec3(scalar(input, "width")?, scalar(input, "height")?, 0.0);
    Some(cuboid(vector(input, "centre")?, size, rotation(input, "rotation")?))
}

pub fn sphere(input: Inputs) -> Option<Lines> {
    let centre = vector(input, "centre")?;
    Some(radii(input)?.into_iter().flat_map(|radius| ball(centre, radius)).collect())
}

pub fn cylinder(input: Inputs) -> Option<Lines> {
    let (centre, (axis, across)) = (vector(input, "centre")?, axes(input)?);
    let half = axis * scalar(input, "height")? / 2.0;
    let wall = |radius| frustum([(centre - half, radius), (centre + half, radius)], across);
    Some(radii(input)?.into_iter().flat_map(wall).collect())
}

pub fn cone(input: Inputs) -> Option<Lines> {
    let (tip, (axis, across)) = (vector(input, "tip")?, axes(input)?);
    let base = (tip + axis * scalar(input, "height")?, scalar(input, "radius")?);
    Some(frustum([(tip, 0.0), base], across))
}
