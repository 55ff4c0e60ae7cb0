//! Contacts between balls, solved one after another.
//!
//! 1. `contacts`: the pairs that touch, or will within the step.
//! 2. `blows`: each pair that meets at speed trades the impulse of two lone balls.
//! 3. `pressure`: Gauss-Seidel on what still closes, starting from the last step's impulses, which
//!    `memory` keeps. Overlaps are then halved by moving the balls, which gives them no speed.
//!
//! No single update raises the kinetic energy, so neither do all of them together.
//!
//! The balls are copied into slots in the order of their places, which keeps a contact's two near
//! in memory, and lets threads work on separate `batches`.

mod batches;
mod blows;
mod contacts;
mod memory;
mod pressure;

use fearless_simd::f32x4;
use fearless_simd::prelude::*;
use floe_graph_core::base::threads::{each_in_stretches, for_each, worth_waking};
use floe_graph_core::base::{Column, OutOfMemory};
use floe_graph_core::cpu::Touching;
use floe_graph_core::geometry::prefetch;
use floe_graph_core::program::{Cloud, Remembered, Words};
use glam::{Vec3, Vec4};

use crate::prelude::*;
use batches::{Batches, Contact};
use blows::Blows;
use memory::Memory;

/// A ball in a corner leans on three surfaces.
pub const SUPPORTS: usize = 3;
/// Bits of a ball's role: it gives way to others, and others give way to it.
pub const YIELDS: i32 = 1;
pub const SOLID: i32 = 2;
/// A ball is padded by the way that forces would take it in this many steps.
pub const PADDING: f32 = 1.5;

/// The slot of a ball that has none.
const NOWHERE: u32 = u32::MAX;
/// Rows that a thread copies at a time.
const ROWS: usize = 1024;
/// How many rows ahead it asks for memory that lies scattered.
const AHEAD: usize = 48;

signature! {
    pub struct Balls {
        /// The only pairs to consider; see [`floe_graph_core::ir::Reduction::Pairs`].
        pairs: Option<Each<Var>>,
        role: Each<Int>,
        radius: Each<Scalar>,
        /// Two may meet if they are within the sum of theirs. Negative for one that takes no part.
        reach: Each<Scalar>,
        bounce: Each<Scalar>,
        friction: Each<Scalar>,
        /// Above 0, so that a ball with none gives way to any other.
        mass: Each<Scalar>,
        /// The speed that forces give it in a step.
        gained: Each<Scalar>,
        up: Each<Vector>,
        /// The normal and the speed of each.
        supports: Vec<Each<(Vector, Scalar)>>,
    }
}

pub struct Bounce {
    /// First columns.
    pub position: usize,
    pub velocity: usize,
    pub load: Option<usize>,
    /// Whether balls that meet within the step are moved as if they had flown to that point.
    pub leaps: bool,
}

/// Vectors have four parts, which makes arithmetic on them single instructions. The last part of
/// these is never read.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Motion {
    velocity: Vec4,
    /// Of the velocity, and later of the position.
    change: Vec4,
}

#[inline(always)]
fn wide<S: Simd>(simd: S, vector: &Vec4) -> f32x4<S> {
    f32x4::load_array_ref(simd, vector.as_ref())
}

#[inline(always)]
fn narrow<S: Simd>(vector: f32x4<S>) -> Vec4 {
    Vec4::from_array(vector.into())
}

#[inline(always)]
fn dot<S: Simd>(a: f32x4<S>, b: f32x4<S>) -> f32 {
    let parts = a * b;
    parts[0] + parts[1] + parts[2]
}

/// Unlike `f32::max` it is one instruction, and gives one zero on every processor.
#[inline(always)]
fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// What every part of the solver reads.
struct Scene<'a, 'g: 'a> {
    given: &'a Given<'g, Balls>,
    touching: &'a Touching,
    /// By slot.
    positions: [&'a [f32]; 3],
    radii: &'a [f32],
    masses: &'a [f32],
    gained: &'a [f32],
    roles: &'a [i32],
    /// The slots of the last step.
    before: &'a [u32],
    /// By row.
    ids: &'a [u64],
    seconds: f32,
}

impl Scene<'_, '_> {
    #[inline(always)]
    fn row(&self, slot: u32) -> usize {
        self.touching.rows()[slot as usize] as usize
    }

    #[inline(always)]
    fn mean(&self, of: &Given<Each<Scalar>>, Contact { slots: [a, b], .. }: &Contact) -> f32 {
        let mean = match of.0 {
            [Words::One(word)] => f32::from_bits(word),
            _ => (of.at(self.row(*a)) + of.at(self.row(*b))) * 0.5,
        };
        greater(mean, 0.0)
    }
}

#[derive(Default, serde::Deserialize, serde::Serialize)]
struct Kept {
    memory: Memory,
    #[serde(skip)]
    work: Work,
}

impl Remembered for Kept {
    fn clone_boxed(&self) -> Box<dyn Remembered> {
        Box::new(Self { memory: self.memory.clone(), work: Work::default() })
    }

    fn bytes(&self) -> usize {
        self.memory.bytes()
    }
}

/// Room that each step uses again.
#[derive(Default)]
struct Work {
    touching: Touching,
    /// By slot.
    motions: Vec<Motion>,
    listed: contacts::Listed,
    batches: Batches,
    blows: Blows,
}

impl Action for Bounce {
    type Takes = Balls;

    fn run(&self, step: &mut Step, given: Given<Balls>) -> Result<(), Fault> {
        let Kept { memory, work } = step.memory.get();
        let threads = worth_waking(step.threads, step.cloud.len(), 400);
        work.gather(self, (step.cloud, &given), memory, threads)?;

        let Work { touching, motions, listed, batches, blows } = work;
        let scene = &Scene {
            given: &given,
            touching,
            positions: touching.positions(),
            radii: touching.value(0),
            masses: touching.value(1),
            gained: touching.value(2),
            roles: touching.value(3),
            before: touching.value(4),
            ids: step.cloud.ids(),
            seconds: step.clock.settings.step_length(),
        };
        batches.cut(motions.len(), threads);
        listed.read(scene, memory.slots())?;
        contacts::find(scene, listed, motions, memory, batches)?;
        blows.strike(scene, batches, motions, self.leaps)?;
        pressure::press(scene, batches, motions);
        memory.keep(batches, motions.len())?;
        pressure::part(scene, batches, motions);

        work.store(self, (step.cloud, &given), memory.slots(), threads);
        Ok(())
    }
}

/// Changes a list's length. What it holds then does not matter, or is the default.
fn fit<T: Clone + Default>(list: &mut Vec<T>, len: usize) -> Result<(), OutOfMemory> {
    list.try_reserve(len.saturating_sub(list.len())).map_err(|_| OutOfMemory(len))?;
    list.resize(len, T::default());
    Ok(())
}

fn three_mut(columns: &mut [Column], first: usize) -> &mut [Column; 3] {
    columns[first..].first_chunk_mut().expect("a vector has three")
}

impl Work {
    /// Puts the balls into their slots.
    fn gather(
        &mut self,
        bounce: &Bounce,
        (cloud, given): (&Cloud, &Given<Balls>),
        memory: &mut Memory,
        threads: usize,
    ) -> Result<(), OutOfMemory> {
        let Self { touching, motions, .. } = self;
        let [positions, [x, y, z]] = [bounce.position, bounce.velocity]
            .map(|first| [0, 1, 2].map(|axis| &cloud.column(first + axis)[..cloud.len()]));
        let before = Words::Each(memory.follow(cloud.ids(), threads)?);
        let values =
            [given.radius.0[0], given.mass.0[0], given.gained.0[0], given.role.0[0], before];
        touching.sort(positions, given.reach.0[0], &values, threads)?;
        let rows = touching.rows();
        memory.place(rows);
        fit(motions, rows.len())?;
        each_in_stretches(
            threads,
            motions.chunks_mut(ROWS).zip(rows.chunks(ROWS)),
            |(motions, rows)| {
                for (motion, &row) in motions.iter_mut().zip(rows) {
                    let part = |column: &[u32]| f32::from_bits(column[row as usize]);
                    let velocity = Vec4::new(part(x), part(y), part(z), 0.0);
                    *motion = Motion { velocity, change: Vec4::ZERO };
                }
            },
        );
        Ok(())
    }

    /// `slots` is by row.
    fn store(
        &mut self,
        bounce: &Bounce,
        (cloud, given): (&mut Cloud, &Given<Balls>),
        slots: &[u32],
        threads: usize,
    ) {
        let Self { touching, motions, batches, blows, .. } = self;
        let firsts = [bounce.position, bounce.velocity].into_iter().chain(bounce.load);
        let columns = cloud.columns_mut(firsts.flat_map(|first| first..first + 3));
        let mut add = |first: usize, slot: usize, change: Vec3| {
            for (column, change) in three_mut(columns, first).iter_mut().zip(change.to_array()) {
                let word = &mut column[touching.rows()[slot] as usize];
                *word = (f32::from_bits(*word) + change).to_bits();
            }
        };
        blows.take_leaps(|slot, leap| add(bounce.position, slot, leap));
        if let Some(first) = bounce.load {
            let loads = three_mut(columns, first);
            loads.iter_mut().for_each(|column| column.fill(0));
            for support in batches.blocks.iter().flat_map(|block| &block.supports) {
                let (row, load) = (touching.rows()[support.slot] as usize, support.load());
                motions[support.slot].velocity += load;
                for (column, load) in loads.iter_mut().zip(load.to_array()) {
                    column[row] = (f32::from_bits(column[row]) + load).to_bits();
                }
            }
        }

        let both = [bounce.position, bounce.velocity].map(|first| first..first + 3);
        let [positions, velocities] = columns.get_disjoint_mut(both).expect("they are two");
        let [mut positions, mut velocities] = [positions, velocities]
            .map(|of| three_mut(of, 0).each_mut().map(|column| column.chunks_mut(ROWS)));
        let pieces = slots.chunks(ROWS).zip((0..).step_by(ROWS)).map(|piece| {
            let columns = [&mut positions, &mut velocities]
                .map(|of| of.each_mut().map(|chunks| chunks.next().expect("it has every row")));
            (piece, columns)
        });
        for_each(threads, pieces, |((slots, first), [positions, velocities])| {
            let (len, motions) = (slots.len(), &motions[..]);
            let ([x, y, z], [u, v, w]) = (positions, velocities);
            let (x, y, z) = (&mut x[..len], &mut y[..len], &mut z[..len]);
            let (u, v, w) = (&mut u[..len], &mut v[..len], &mut w[..len]);
            for (at, &slot) in slots.iter().enumerate() {
                if let Some(soon) =
                    slots.get(at + AHEAD).and_then(|&slot| motions.get(slot as usize))
                {
                    prefetch(soon);
                }
                let Some(Motion { velocity, change }) = motions.get(slot as usize) else {
                    continue;
                };
                // Less than its radius, so that its middle stays on its own side of any wall.
                let moved = change.truncate().clamp_length_max(given.radius.at(first + at) * 0.9);
                let add =
                    |word: &mut u32, more: f32| *word = (f32::from_bits(*word) + more).to_bits();
                add(&mut x[at], moved.x);
                add(&mut y[at], moved.y);
                add(&mut z[at], moved.z);
                [u[at], v[at], w[at]] =
                    [velocity.x.to_bits(), velocity.y.to_bits(), velocity.z.to_bits()];
            }
        });
    }
}
