//! Points to Surface.

use std::f32::consts::SQRT_2;

use floe_graph_core::base::memory::{self, NoRoom};
use floe_graph_core::geometry::MeshError;
use glam::{DVec3, IVec3};
use rustc_hash::FxHashMap;

use super::contour::Contour;
use super::density::{Bell, Density, NARROWEST};
use super::skin::Skin;
use super::{Paint, Painted, attributes_of, bodies};
use crate::geometry::drawn::{self, Later};
use crate::geometry::particles::{Chosen, Columns, Grain};
use crate::prelude::*;

const MOST_SMOOTHING: f32 = 8.0;
/// How far one particle may reach, in voxels.
const MOST_REACH: f32 = 256.0;
/// The blocks that the particles reach, all added up.
const MOST_WORK: f64 = 5e8;
/// In voxels from the origin. Further out, a position cannot say which voxel it is in.
const RANGE: f32 = 16_777_216.0;

pub fn node() -> NodeType {
    let about = "A smooth, closed mesh round particles, which holds their volume: each stands for \
        a cube of its size. It needs no field, and empty space costs nothing.";
    let aliases = ["Polygonizer", "Particle Fluid Surface", "Metaballs", "Blobs", "Mesher", "Skin"];
    let node =
        &mut NodeType::new("points_to_surface", "Points to Surface", about).aliases(&aliases);
    let about = "Read for each: how far apart they lie, as in a liquid.";
    let chosen = Chosen::new(node, "The particles; empty for this cloud.", about);
    let paint = Paint::new(node);
    let about = "Over how many sizes each is spread, from 1.5 to 8. More is smoother, and slower.";
    let smoothing =
        Port::scalar("smoothing", about).default(2.5).range(1.5, 5).least(0).per_step(node);
    let about = "About the length of the mesh's edges; 0 for half of a usual particle's size.";
    let voxel = Port::scalar("voxel", about).range(0, 0.2).least(0).per_step(node);
    let mesh = Port::geometry("mesh", "The surface, as the particles now stand.").output(node);
    node.gives(mesh, move |cx| {
        let (columns, painted) = chosen.read(cx, true, |cx| paint.read(cx))?;
        let (cloud, smoothing, voxel) = (chosen.cloud, smoothing, voxel).read(cx)?;
        let later = cx.build(TakePoints, (columns, painted, smoothing, voxel))?;
        drawn::when_needed(cx, later, cloud)
    })
}

#[derive(Debug, thiserror::Error)]
enum Refusal {
    #[error("a particle of size {0} reaches more than {MOST_REACH} voxels of {1}; raise Voxel")]
    Reach(f32, f32),
    #[error("{0} particles are too many for voxels of {1}; raise Voxel, or lower Smoothing")]
    Work(usize, f32),
    #[error("the surface is round {0} particles, and {1}")]
    Room(usize, NoRoom),
}

#[derive(Hash)]
struct TakePoints;

impl Builder for TakePoints {
    /// The particles, their paint, the smoothing and the voxel.
    type Takes = (Columns, Painted, Scalar, Scalar);
    type Makes = Later;

    fn build(&self, (columns, painted, smoothing, voxel): Given<Self::Takes>) -> Built<Self> {
        let smoothing =
            if smoothing > NARROWEST { smoothing.min(MOST_SMOOTHING) } else { NARROWEST };
        let mut grains = Vec::from_iter(Grain::all(&columns).filter(|grain| grain.size > 1e-30));
        let largest = grains.iter().map(|grain| grain.size).fold(0.0, f32::max);
        let voxel = if voxel > 0.0 { voxel } else { fitting_voxel(&grains, largest, smoothing) };
        if largest * smoothing > MOST_REACH * voxel {
            return Err(Refusal::Reach(largest, voxel).into());
        }
        grains.retain(|grain| grain.position.abs().max_element() < RANGE * voxel);
        let bell = |grain: &Grain| {
            Bell::new(grain.position.as_dvec3() / f64::from(voxel), grain.size / voxel, smoothing)
        };
        let bells = Vec::from_iter(grains.iter().map(bell));
        let work: f64 = bells.iter().map(|bell| f64::from(bell.cost())).sum();
        if work > MOST_WORK {
            return Err(Refusal::Work(bells.len(), voxel).into());
        }
        memory::ask(work as usize, 32).map_err(|why| Refusal::Room(bells.len(), why))?;

        let rows = grains.iter().map(|grain| grain.row as usize);
        let (carried, attributes) = attributes_of(rows, &columns.4, &painted);
        let drops = grains.iter().map(|grain| as_drop(grain, voxel)).sum::<f64>() as usize;
        let most = match Later::could_fail(drops) {
            _ if voxel >= 1e9 => usize::MAX,
            true => most_triangles(&grains, voxel),
            false => drops,
        };
        let later = Later::new(most, move || {
            wrap(bells.clone(), smoothing, &attributes)?.into_mesh(DVec3::ZERO, voxel, carried)
        });
        Ok(later?.into())
    }
}

/// The most triangles round a particle on its own.
fn as_drop(grain: &Grain, voxel: f32) -> f64 {
    16.0 * f64::from(grain.size / voxel).max(2.0).powi(2)
}

/// Fewer than if all were drops: those in a full cell among full cells can at most lie in sheets.
fn most_triangles(grains: &[Grain], voxel: f32) -> usize {
    const FULL: f32 = 0.7;
    const IN_SHEETS: f64 = 0.25;
    let sizes: f64 = grains.iter().map(|grain| f64::from(grain.size)).sum();
    let side = (3.0 * sizes / grains.len() as f64) as f32;
    let (mut cells, mut total) = (FxHashMap::<IVec3, (f32, f64)>::default(), 0.0);
    for grain in grains {
        let (share, triangles) = (grain.size / side, as_drop(grain, voxel));
        if share > 0.5 {
            total += triangles;
        } else {
            let cell = cells.entry((grain.position / side).floor().as_ivec3()).or_default();
            *cell = (cell.0 + share * share * share, cell.1 + triangles);
        }
    }
    let is_full = |at: IVec3| cells.get(&at).is_some_and(|cell| cell.0 >= FULL);
    for (&at, &(_, triangles)) in &cells {
        let beside = |axis| is_full(at.wrapping_add(axis)) && is_full(at.wrapping_sub(axis));
        let is_inside = is_full(at) && IVec3::AXES.into_iter().all(beside);
        total += triangles * if is_inside { IN_SHEETS } else { 1.0 };
    }
    total as usize
}

/// Where sizes differ, it changes only in steps, so that births and deaths do not move the lattice.
fn fitting_voxel(grains: &[Grain], largest: f32, smoothing: f32) -> f32 {
    let mut sizes = Vec::from_iter(grains.iter().map(|grain| grain.size));
    if sizes.iter().all(|&size| size == largest) {
        return largest / 2.0;
    }
    let middle = *sizes.select_nth_unstable_by(grains.len() / 2, f32::total_cmp).1;
    let wanted = (middle / 2.0).max(SQRT_2 * largest * smoothing / MOST_REACH);
    libm::exp2f((2.0 * libm::log2f(wanted)).round() / 2.0)
}

/// `attributes` has a value for each bell.
fn wrap(bells: Vec<Bell>, smoothing: f32, attributes: &[Vec<f32>]) -> Result<Skin, MeshError> {
    let density = Density::new(bells, smoothing);
    let contour = Contour::of(&density.blocks, |block| density.at_nodes(block, 1.0))?;
    let places = spread_out(&contour);
    let vertices = density.blocks.map(|near, block| {
        density.settle(near, block, &places[contour.stretches[block].clone()], attributes)
    });
    let mut skin =
        Skin { vertices: vertices.into_iter().flatten().collect(), triangles: contour.triangles };
    bodies::fit(&mut skin, &contour.crossings, &density.bells);
    Ok(skin)
}

/// Each vertex halfway to the middle of its neighbours, which opens up the cubes' slivers.
fn spread_out(contour: &Contour) -> Vec<DVec3> {
    let mut sums = vec![(DVec3::ZERO, 0.0); contour.crossings.len()];
    for &[a, b, c] in &contour.triangles {
        for (from, to) in [(a, b), (b, c), (c, a)] {
            let (sum, count) = &mut sums[from as usize];
            (*sum, *count) = (*sum + contour.crossings[to as usize].place(), *count + 1.0);
        }
    }
    contour
        .crossings
        .iter()
        .zip(sums)
        .map(|(own, (sum, count))| own.place().midpoint(sum / count))
        .collect()
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    #[test]
    fn a_surface_has_no_more_triangles_than_was_reckoned_however_full_cells_are_filled() {
        const SIDE: u32 = 30;
        // Each cell's 27 are drawn together: not at all, into a sheet, a rod, a lump or a point.
        let squeezes =
            [[1.0; 3], [1.0, 1.0, 0.0], [1.0, 0.0, 0.0], [0.5; 3], [0.0; 3], [0.7, 0.7, 0.0]];
        for squeeze in squeezes.map(Vec3::from) {
            let grain = |row: u32| {
                let at = glam::uvec3(row, row / SIDE, row / SIDE / SIDE) % SIDE;
                let position = (at / 3 * 3).as_vec3() + 1.5 + ((at % 3).as_vec3() - 1.0) * squeeze;
                Grain { position, size: 1.0, row, velocity: Vec3::ZERO }
            };
            let grains = Vec::from_iter((0..SIDE.pow(3)).map(grain));
            let bell = |grain: &Grain| Bell::new(2.0 * grain.position.as_dvec3(), 2.0, NARROWEST);
            let made = wrap(grains.iter().map(bell).collect(), NARROWEST, &[]).unwrap().triangles;
            // Those at the outside count as drops, which would hide too low a share for the others.
            let inside = (24.0_f64 / 30.0).powi(3);
            let drops = 64.0 * grains.len() as f64;
            let share = (most_triangles(&grains, 0.5) as f64 / drops - (1.0 - inside)) / inside;
            assert!(
                share < 0.3 && made.len() as f64 <= share * drops,
                "{} for {squeeze}",
                made.len()
            );
        }
    }
}
