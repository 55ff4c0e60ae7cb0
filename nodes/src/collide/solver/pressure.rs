//! Gauss-Seidel sweeps: on the velocities of balls that press on one another, then on overlaps.

use fearless_simd::f32x4;
use fearless_simd::prelude::*;
use floe_graph_core::base::simd::vectorised;
use glam::Vec4;

use super::batches::{Batch, Batches, Support, interleaved};
use super::{Motion, Scene, dot, greater, narrow, wide};

/// How many sweeps there may be, and by what factor each update overshoots. That carries it
/// through a heap in fewer sweeps and, below 2, still lowers the energy.
struct Effort {
    sweeps: usize,
    haste: f32,
}

/// For pressure, and for overlap. A heap that stands on something needs many more than a crowd.
const CROWD: [Effort; 2] = [Effort { sweeps: 2, haste: 1.0 }, Effort { sweeps: 1, haste: 1.0 }];
const HEAP: [Effort; 2] = [Effort { sweeps: 40, haste: 1.8 }, Effort { sweeps: 40, haste: 1.3 }];
/// The overlap that is left, as a share of both radii, so that a resting pair is found again.
const SLOP: f32 = 0.02;

fn supports(batches: &Batches) -> impl Iterator<Item = &Support> {
    batches.blocks.iter().flat_map(|block| &block.supports)
}

fn efforts(batches: &Batches) -> [Effort; 2] {
    if supports(batches).next().is_some() { HEAP } else { CROWD }
}

/// Sweeps until every batch says that it is done.
fn settle(
    batches: &mut Batches,
    motions: &mut [Motion],
    sweeps: usize,
    sweep: impl Fn(&mut Batch, &mut [Motion]) -> bool + Sync,
) {
    for _ in 0..sweeps {
        batches.each(motions, |batch, motions| batch.is_done = sweep(batch, motions));
        if batches.all().all(|batch| batch.is_done) {
            break;
        }
    }
}

/// How far a vector goes along a support's normal.
fn outwards(vector: Vec4, support: &Support) -> f32 {
    vector.truncate().dot(support.normal.truncate())
}

/// By how much two balls close faster than their gap allows.
#[inline(always)]
fn excess<S: Simd>(along: f32x4<S>, closing: f32x4<S>, rate: f32) -> f32 {
    dot(closing, along) - greater(along[3], 0.0) * rate
}

/// Applies as much of the last step's pressures as lowers the energy most.
fn resume(scene: &Scene, batches: &mut Batches, motions: &mut [Motion]) {
    batches.each(motions, |batch, motions| {
        batch.sums = vectorised!(simd => try_out(simd, scene, batch, motions));
    });
    let [slope, curve] = [0, 1].map(|part| batches.all().map(|of| of.sums[part]).sum::<f64>());
    let share = if slope > 0.0 && curve > 0.0 { (slope / curve).min(1.0) as f32 } else { 0.0 };
    let has_friction = scene.given.friction.0[0].shared() != Some(0);
    batches.each(motions, |batch, motions| {
        for Motion { velocity, change } in &mut motions[..batch.len] {
            *velocity += std::mem::take(change) * share;
        }
        if share < 1.0 {
            batch.contacts.iter_mut().for_each(|contact| contact.pressure *= share);
        }
        batch.supports.iter_mut().for_each(|support| support.pressure *= share);
        batch.grips.clear();
        batch.grips.resize(if has_friction { batch.contacts.len() } else { 0 }, Vec4::ZERO);
    });
}

/// Adds up in each ball's change what the pressures would do. Gives the first and the second
/// derivative of the energy that a share of them would take away.
#[inline(always)]
fn try_out<S: Simd>(simd: S, scene: &Scene, batch: &Batch, motions: &mut [Motion]) -> [f64; 2] {
    let (first, rate, mut slope, mut curve) = (batch.first, 1.0 / scene.seconds, 0.0, 0.0);
    let (contacts, masses) = (&batch.contacts[..], &scene.masses[first..][..motions.len()]);
    interleaved(
        contacts.len(),
        #[inline(always)]
        |index| {
            let contact = &contacts[index];
            let ([a, b], along) = (contact.both(first), wide(simd, &contact.along));
            let closing = wide(simd, &motions[a].velocity) - wide(simd, &motions[b].velocity);
            let changes = [wide(simd, &motions[a].change), wide(simd, &motions[b].change)];
            let [one, two] = contact.shared(changes, along * contact.pressure);
            let mass = greater(masses[a] * (1.0 - contact.second), masses[b] * contact.second);
            // An endless gap has no pressure.
            slope += f64::from(
                mass * contact.pressure * greater(excess(along, closing, rate), f32::MIN),
            );
            (motions[a].change, motions[b].change) = (narrow(one), narrow(two));
        },
    );
    for support in &batch.supports {
        let Motion { velocity, change } = &mut motions[support.slot - first];
        *change += support.normal * support.pressure;
        let excess = support.speed - outwards(*velocity, support);
        slope += f64::from(scene.masses[support.slot] * support.pressure * excess);
    }
    for (mass, motion) in masses.iter().zip(&motions[..batch.len]) {
        let change = wide(simd, &motion.change);
        curve += f64::from(mass * dot(change, change));
    }
    [slope, curve]
}

pub fn press(scene: &Scene, batches: &mut Batches, motions: &mut [Motion]) {
    resume(scene, batches, motions);
    let [Effort { sweeps, haste }, _] = efforts(batches);
    let weight = |support: &Support| scene.gained[support.slot];
    let tolerance = supports(batches).map(weight).fold(0.0, f32::max) * 0.002;
    settle(batches, motions, sweeps, |batch, motions| {
        let most = match batch.grips.is_empty() {
            true => vectorised!(simd => sweep::<_, false>(simd, scene, batch, motions, haste)),
            false => vectorised!(simd => sweep::<_, true>(simd, scene, batch, motions, haste)),
        };
        for support in &mut batch.supports {
            let velocity = &mut motions[support.slot - batch.first].velocity;
            let more = greater(support.speed - outwards(*velocity, support), -support.pressure);
            support.pressure += more;
            support.weight = support.pressure.min(weight(support));
            *velocity += support.normal * more;
        }
        most <= tolerance * tolerance
    });
}

/// Gives the square of the greatest change.
#[inline(always)]
fn sweep<S: Simd, const GRIPS: bool>(
    simd: S,
    scene: &Scene,
    batch: &mut Batch,
    motions: &mut [Motion],
    haste: f32,
) -> f32 {
    let (first, rate, mut most) = (batch.first, 1.0 / scene.seconds, 0.0);
    let (contacts, grips) = (&mut batch.contacts[..], &mut batch.grips[..]);
    interleaved(
        contacts.len(),
        #[inline(always)]
        |index| {
            let contact = &mut contacts[index];
            let ([a, b], along) = (contact.both(first), wide(simd, &contact.along));
            let both = [wide(simd, &motions[a].velocity), wide(simd, &motions[b].velocity)];
            let closing = both[0] - both[1];
            let more = greater(excess(along, closing, rate) * haste, -contact.pressure);
            contact.pressure += more;
            let mut change = along * more;
            if GRIPS {
                let limit =
                    greater(contact.pressure, 0.0) * scene.mean(&scene.given.friction, contact);
                let grip = wide(simd, &grips[index]);
                let mut wanted = grip + closing - along * dot(closing, along);
                if dot(wanted, wanted) > limit * limit {
                    wanted *= limit / dot(wanted, wanted).sqrt();
                }
                (change, grips[index]) = (change + (wanted - grip), narrow(wanted));
            }
            let [one, two] = contact.shared(both, change);
            (motions[a].velocity, motions[b].velocity) = (narrow(one), narrow(two));
            most = greater(if GRIPS { dot(change, change) } else { more * more }, most);
        },
    );
    most
}

/// Leaves in each ball's change how far it is to move. The pressures start at 0.
pub fn part(scene: &Scene, batches: &mut Batches, motions: &mut [Motion]) {
    let [_, Effort { sweeps, haste }] = efforts(batches);
    settle(batches, motions, sweeps, |batch, motions| {
        let is_done = vectorised!(simd => sweep_overlaps(simd, scene, batch, motions, haste));
        for support in &mut batch.supports {
            let moved = &mut motions[support.slot - batch.first].change;
            let more = greater(-outwards(*moved, support), -support.pressure);
            support.pressure += more;
            *moved += support.normal * more;
        }
        is_done
    });
}

/// Says whether all changes were slight.
#[inline(always)]
fn sweep_overlaps<S: Simd>(
    simd: S,
    scene: &Scene,
    batch: &mut Batch,
    motions: &mut [Motion],
    haste: f32,
) -> bool {
    let (first, mut is_done) = (batch.first, true);
    let (contacts, radii) = (&mut batch.contacts[..], &scene.radii[first..][..motions.len()]);
    interleaved(
        contacts.len(),
        #[inline(always)]
        |index| {
            let contact = &mut contacts[index];
            let ([a, b], along) = (contact.both(first), wide(simd, &contact.along));
            let both = [wide(simd, &motions[a].change), wide(simd, &motions[b].change)];
            let slop = SLOP * (radii[a] + radii[b]);
            let room = contact.gap() + slop;
            let depth = dot(both[0] - both[1], along) - greater(room, room * 0.5);
            let more = greater(depth * haste, -contact.pressure);
            contact.pressure += more;
            let [one, two] = contact.shared(both, along * more);
            (motions[a].change, motions[b].change) = (narrow(one), narrow(two));
            is_done &= more.abs() <= slop * 0.05;
        },
    );
    is_done
}
