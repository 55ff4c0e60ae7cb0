//! Finds the pairs that touch or are about to, and the surfaces that their balls lie on.

use std::ops::Range;

use fearless_simd::f32x4;
use fearless_simd::prelude::*;
use floe_graph_core::base::simd::vectorised;
use floe_graph_core::base::{OutOfMemory, hash, limits};
use floe_graph_core::program::Words;
use glam::{Vec3, Vec4};

use super::batches::{Batch, Batches, Contact, Support};
use super::memory::Memory;
use super::{
    Motion, NOWHERE, PADDING, SOLID, Scene, YIELDS, blows, dot, fit, greater, narrow, wide,
};

/// Two slots, and whether each may yield to the other.
type Pair = ([u32; 2], [bool; 2]);

/// The pairs that a graph has listed itself.
#[derive(Default)]
pub struct Listed {
    /// In order, and each once.
    pairs: Vec<Pair>,
    /// By slot, how many it has listed.
    counts: Vec<u8>,
}

impl Listed {
    /// `slots` is by row.
    pub fn read(&mut self, scene: &Scene, slots: &[u32]) -> Result<(), OutOfMemory> {
        let Self { pairs, counts } = self;
        pairs.clear();
        let Some([Words::Each(list)]) = scene.given.pairs.as_ref().map(|pairs| pairs.0) else {
            return Ok(());
        };
        pairs.try_reserve(list.len() / 2).map_err(|_| OutOfMemory(slots.len()))?;
        counts.clear();
        fit(counts, scene.radii.len())?;
        for rows in list.as_chunks::<2>().0 {
            let [own, other] = rows.map(|row| slots[row as usize]);
            if own != NOWHERE && other != NOWHERE {
                pairs.push(([own.min(other), own.max(other)], [own < other, other < own]));
                counts[own as usize] += 1;
            }
        }
        pairs.sort_unstable();
        pairs.dedup_by(|(slots, _), (kept, yields)| {
            *yields = yields.map(|yields| yields || slots == kept);
            slots == kept
        });
        // One whose list is full may have had to leave the other out.
        for (slots, yields) in pairs {
            let is_full =
                |side: usize| usize::from(counts[slots[side] as usize]) == limits::CONTACTS;
            *yields = [0, 1].map(|side| yields[side] || is_full(side));
        }
        Ok(())
    }

    fn of(&self, block: &Batch) -> &[Pair] {
        let from = |slot: usize| self.pairs.partition_point(|pair| (pair.0[0] as usize) < slot);
        &self.pairs[from(block.first)..from(block.first + block.len)]
    }
}

pub fn find(
    scene: &Scene,
    listed: &Listed,
    motions: &[Motion],
    memory: &Memory,
    batches: &mut Batches,
) -> Result<(), OutOfMemory> {
    let prepare = |batch: &mut Batch| {
        for contact in &mut batch.contacts {
            let [a, b] = contact.both(0);
            contact.pressure = memory.pressure(scene.before[a], scene.before[b]);
        }
        blows::foresee(scene, batch, motions)
    };
    batches.try_each_block(|block| {
        block.crossing.clear();
        block.supports.clear();
        let mut end = 0;
        if scene.given.pairs.is_some() {
            let pairs = listed.of(block).iter().copied();
            end = vectorised!(simd => add(simd, (scene, motions), pairs, (block, 0)))?;
        } else {
            let mut pairs = std::mem::take(&mut block.pairs);
            let mut slots = block.first..block.first + block.len;
            while !slots.is_empty() {
                let (first, start, crossing) = (slots.start, end, block.crossing.len());
                scene.touching.list(&mut slots, &mut pairs)?;
                memory.expect(&scene.before[first..slots.start]);
                let pairs = pairs.iter().map(|slots| (slots, [true; 2]));
                end = vectorised!(simd => add(simd, (scene, motions), pairs, (block, start)))?;
                end = thin(scene, &mut block.contacts, start..end);
                let crossing = crossing..block.crossing.len();
                thin(scene, &mut block.crossing, crossing);
            }
            block.pairs = pairs;
        }
        block.contacts.truncate(end);
        prepare(block)
    })?;

    let Batches { seam, blocks, .. } = batches;
    seam.contacts.clear();
    for block in blocks {
        seam.contacts.try_reserve(block.crossing.len()).map_err(|_| OutOfMemory(motions.len()))?;
        seam.contacts.extend(&block.crossing);
    }
    prepare(seam)?;
    if scene.given.supports.is_empty() { Ok(()) } else { lean(scene, memory, batches) }
}

/// Makes contacts of the pairs that forces or their flight may bring together in this step. It
/// writes the block's from `end` on, and says where they then end.
#[inline(always)]
fn add<S: Simd>(
    simd: S,
    (scene, motions): (&Scene, &[Motion]),
    pairs: impl ExactSizeIterator<Item = Pair>,
    (block, mut end): (&mut Batch, usize),
) -> Result<usize, OutOfMemory> {
    let Batch { contacts, crossing, first, len, .. } = block;
    fit(contacts, contacts.len().max(end + pairs.len()))?;
    crossing.try_reserve(pairs.len()).map_err(|_| OutOfMemory(motions.len()))?;
    let (room, first, len, seconds) = (&mut contacts[..], *first, *len, scene.seconds);
    // Slices of one length share one check of their bounds.
    let (all, [x, y, z]) = (..motions.len(), scene.positions);
    let (x, y, z, roles) = (&x[all], &y[all], &z[all], &scene.roles[all]);
    let (radii, masses, gained) = (&scene.radii[all], &scene.masses[all], &scene.gained[all]);
    for (slots, may_yield) in pairs {
        let [a, b] = [slots[0] as usize, slots[1] as usize];
        let second = if roles[a] & roles[b] == YIELDS | SOLID && may_yield == [true; 2] {
            masses[a] / (masses[a] + masses[b])
        } else {
            let yields = |own: i32, other: i32| own & YIELDS != 0 && other & SOLID != 0;
            match [yields(roles[a], roles[b]), yields(roles[b], roles[a])] {
                [true, _] if may_yield[0] => 0.0,
                [_, true] if may_yield[1] => 1.0,
                _ => continue,
            }
        };
        let offset = [x[b] - x[a], y[b] - y[a], z[b] - z[a], 0.0];
        let distance =
            (offset[0] * offset[0] + offset[1] * offset[1] + offset[2] * offset[2]).sqrt();
        let mut along = match distance > 1e-20 {
            true => f32x4::load_array_ref(simd, &offset) / distance,
            false => wide(simd, &any_way(scene, slots)),
        };
        let gap = distance - (radii[a] + radii[b]);
        let closing =
            dot(wide(simd, &motions[a].velocity) - wide(simd, &motions[b].velocity), along);
        let meets = gap <= (greater(closing, 0.0) + PADDING * (gained[a] + gained[b])) * seconds;
        along[3] = gap;
        let contact = Contact { along: narrow(along), slots, second, pressure: 0.0 };
        if b.wrapping_sub(first) < len {
            // It is written whether or not it counts, which saves a branch.
            room[end] = contact;
            end += usize::from(meets);
        } else if meets {
            crossing.push(contact);
        }
    }
    Ok(end)
}

/// Leaves each ball, in the last stretch of a list, as many contacts as fill [`limits::CONTACTS`] times its own
/// reach. Only balls that lie deep in one another have more, and those would take room without end.
/// It says where the stretch now ends.
fn thin(scene: &Scene, contacts: &mut Vec<Contact>, Range { start, end }: Range<usize>) -> usize {
    const HALF: usize = limits::CONTACTS / 2;
    let mut spans = contacts[start..end].windows(HALF + 1).step_by(HALF);
    if !spans.any(|span| span[0].slots[0] == span[HALF].slots[0]) {
        return end;
    }
    contacts.truncate(end);
    let (reaches, mut last, mut filled) = (scene.touching.reaches(), NOWHERE, 0.0);
    let surplus = contacts.extract_if(start.., |&mut Contact { slots: [own, other], .. }| {
        let width = (reaches[other as usize] / reaches[own as usize]).min(1.0);
        filled = if own == last { filled } else { 0.0 } + width * width * width;
        last = own;
        filled > limits::CONTACTS as f32
    });
    end - surplus.count()
}

/// A normal for two balls at one point, from their ids.
#[cold]
fn any_way(scene: &Scene, slots: [u32; 2]) -> Vec4 {
    let rows = slots.map(|slot| scene.row(slot));
    let [a, b] = rows.map(|row| scene.ids[row] as u32);
    let part = |axis| hash::pair(hash::pair(a, b), axis) as i32 as f32 / i32::MAX as f32;
    let (way, up) = (Vec3::from([0, 1, 2].map(part)), scene.given.up.at(rows[0]));
    let up = up.normalize_or_zero();
    (way - up * way.dot(up)).normalize_or(Vec3::X).extend(0.0)
}

/// Lists the supports of the balls that others may press on them.
fn lean(scene: &Scene, memory: &Memory, batches: &mut Batches) -> Result<(), OutOfMemory> {
    let mut is_pressed = std::mem::take(&mut batches.marks);
    is_pressed.clear();
    fit(&mut is_pressed, scene.radii.len())?;
    batches.each(&mut is_pressed, |batch, is_pressed| {
        for slot in batch.contacts.iter().flat_map(|contact| contact.slots) {
            is_pressed[slot as usize - batch.first] = scene.roles[slot as usize] & YIELDS != 0;
        }
        for slot in (0..batch.len).filter(|&at| is_pressed[at]).map(|at| batch.first + at) {
            for (number, support) in scene.given.supports.iter().enumerate() {
                let (normal, speed) = support.at(scene.row(slot as u32));
                if normal != Vec3::ZERO {
                    let (normal, weight) = (normal.extend(0.0), 0.0);
                    let pressure = memory.leaning(scene.before[slot], number);
                    batch.supports.push(Support { slot, number, normal, speed, pressure, weight });
                }
            }
        }
    });
    batches.marks = is_pressed;
    Ok(())
}
