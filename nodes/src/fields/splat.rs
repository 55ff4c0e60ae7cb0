//! Particles' values, shared among the voxels round them.

use floe_graph_core::compiler::fields;
use floe_graph_core::geometry::field::{Edge, Lattice};
use floe_graph_core::program::Words;
use glam::Vec3;

use super::{PerVoxel, own_value};
use crate::prelude::*;

pub fn node() -> NodeType {
    let about = "What a cloud's particles bring to the voxel. Each shares its value among the \
        voxels round it, and nothing is lost but past an open edge.";
    let aliases = ["Rasterize Particles", "Points to Volume", "Particle to Grid", "Deposit"];
    let node = &mut NodeType::new("splat", "Splat", about).aliases(&aliases);
    let cloud = Port::cloud("cloud", "Whose particles.").input(node);
    let value = Port::number("value", "Read for each particle.").default(1).deferred().input(node);
    let mask = Port::bool("where", "Which particles count.").default(true).deferred().input(node);
    let about = "Where each is. One outside the field's box brings nothing.";
    let position = Port::vector("position", about).or_attribute("position").deferred().input(node);
    let about = "How far each reaches, fading on the way. It is never less than a voxel.";
    let radius = Port::scalar("radius", about).range(0, 1).least(0).deferred().input(node);
    let sum = Port::number("sum", "Of the shares that the voxel gets.").output(node);
    let about = "The sum for each unit of volume, or in 2D of area: alike for any width of voxel.";
    let density = Port::number("density", about).output(node);
    let about = "The mean of the values, or 0 where no particle is near.";
    let average = Port::number("average", about).output(node);
    node.lowers(move |cx| {
        let (field, cloud) = (fields::own(cx)?, cloud.read(cx)?);
        if cloud == field.cloud {
            return Err(cx.fail("type in the name of the cloud whose particles it takes"));
        }
        let (value, balls) = elements::among(cx, elements::particles_of(cx, cloud), |cx| {
            let (value, mask, position, radius) = (value, mask, position, radius).read(cx)?;
            let counts = mask & !attributes::dead(cx);
            let row = counts.select(elements::row(cx), (-1).into());
            Ok((value.convert(Type::Scalar).unwrap_or(value), (row, position, radius)))
        })?;
        let weight = average.is_read(cx).then(|| Scalar::from(1.0).0);
        let parts = value.vars().iter().chain(&weight).map(|&part| Each(Scalar(part))).collect();
        let made = cx.build(Splat, (field.lattice, Each(balls), parts))?;

        let sums = Vec::from_iter((0..value.vars().len()).map(|part| own_value(cx, made, part)));
        let over = |by: Scalar| Value::new(value.ty, sums.iter().map(|sum| sum.over(by).0));
        let volume = cx.query("Volume", field.lattice, |lattice| {
            (0..lattice.axes()).map(|_| lattice.voxel).product::<f32>()
        });
        if weight.is_some() {
            let weight = own_value(cx, made, sums.len());
            average.give(cx, over(weight))?;
        }
        sum.give(cx, Value::new(value.ty, sums.iter().map(|sum| sum.0)))?;
        density.give(cx, over(volume))
    })
}

/// Adds in the particles' order, so that the sums have the same bits on every run.
#[derive(Hash)]
struct Splat;

impl Builder for Splat {
    /// Each particle's row or else -1, its position and its radius; and the parts of its value.
    type Takes = (Shared<Lattice>, Each<(Int, Vector, Scalar)>, Vec<Each<Scalar>>);
    type Makes = PerVoxel;
    const PASSES: bool = true;

    fn build(&self, (lattice, balls, parts): Given<Self::Takes>) -> Built<Self> {
        let mut sums = vec![vec![0.0; lattice.len()]; parts.len()];
        let mut shares: [Vec<(usize, f32)>; 3] = Default::default();
        // The rows only fail to be a column where no particle counts.
        let count = if let Words::Each(rows) = balls.0.0[0] { rows.len() } else { 0 };
        for (row, (own, position, radius)) in (0..count).map(|row| (row, balls.at(row))) {
            if own < 0
                || !(0..3).all(|axis| share(&lattice, (position, radius), axis, &mut shares[axis]))
            {
                continue;
            }
            for (sums, value) in sums.iter_mut().zip(parts.iter().map(|part| part.at(row))) {
                for &(z, of_layer) in &shares[2] {
                    for &(y, of_line) in &shares[1] {
                        let (line, value) =
                            (&mut sums[lattice.row([0, y, z])..], value * of_layer * of_line);
                        shares[0].iter().for_each(|&(x, share)| line[x] += value * share);
                    }
                }
            }
        }
        Ok(PerVoxel(sums).into())
    }
}

/// Lists the indices along an axis that a particle reaches, and their shares. False if it is outside.
fn share(
    lattice: &Lattice,
    (position, radius): (Vec3, f32),
    axis: usize,
    shares: &mut Vec<(usize, f32)>,
) -> bool {
    shares.clear();
    if axis >= lattice.axes() {
        shares.push((0, 1.0));
        return true;
    }
    let (count, edges) = (lattice.size[axis] as isize, lattice.edges[axis]);
    let mut along = (position[axis] - lattice.corner[axis]) / lattice.voxel;
    if edges[0] == Edge::Wrapped {
        along -= (along / count as f32).floor() * count as f32;
    }
    if !(0.0..=count as f32).contains(&along) {
        return false;
    }
    let (middle, reach) = (along - 0.5, 1f32.max(radius / lattice.voxel).min(count as f32));
    let indices = (middle - reach).floor() as isize + 1..(middle + reach).ceil() as isize;
    let height = |index: isize| reach - (index as f32 - middle).abs();
    let whole: f32 = indices.clone().map(height).sum();
    shares.extend(indices.filter_map(|index| {
        let voxel = super::blur::source(index, count as usize, edges)?;
        Some((voxel, height(index) / whole))
    }));
    true
}
