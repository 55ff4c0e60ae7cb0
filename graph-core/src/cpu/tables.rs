//! Gathers from and scatters to a tape's tables. The three parts of a vector share one loop, since
//! finding and checking the rows is most of the work. Rows that follow one another, as those of a
//! rope or a weave do, are found once for their whole run, and moved as vectors.
#![allow(unsafe_code)]
// Iterator adaptors are not all inlined in every profile.
#![expect(clippy::needless_range_loop)]

use fearless_simd::prelude::*;
use fearless_simd::u32x8;

use crate::ir::Alu;
use crate::program::{Code, Pointer};

/// Lanes that are looked at together.
const ABREAST: usize = 8;

type Group = [u32; ABREAST];

/// What one chunk's instructions work on. A table's `stride` is its length.
#[derive(Clone, Copy)]
pub(super) struct Access<'a> {
    pub slots: &'a [Pointer],
    pub tables: &'a [Pointer],
    /// How many of the tables, from the first, may be written.
    pub in_place: usize,
    pub len: usize,
}

impl Access<'_> {
    /// Runs the gather or scatter that `code` starts with, or three, and says how many.
    ///
    /// # Safety
    /// Every slot must hold `len` lanes rounded up to a block, or a block of one value. No other thread may write a slot,
    /// or use a table that is written at the rows that these lanes name.
    #[inline(always)]
    pub unsafe fn run<S: Simd>(self, simd: S, code: &[Code<u32>]) -> usize {
        let parts = |code: &Code<u32>| match *code {
            Code::Gather { to, table, row } => Some(((None, row), (table, to))),
            Code::Scatter { how, table, operands: [row, value] } => {
                Some(((Some(how), row), (table, value)))
            }
            _ => None,
        };
        let (kind, first) = parts(&code[0]).expect("the caller has checked");
        let alike =
            |at: usize| parts(code.get(at)?).filter(|next| next.0 == kind).map(|next| next.1);
        // SAFETY: passed on from the caller.
        unsafe {
            match (alike(1), alike(2)) {
                // A gather may put its result where its rows were.
                (Some(second), Some(third))
                    if first.1 != kind.1
                        && second.1 != kind.1
                        && (first.0 != second.0 && first.0 != third.0 && second.0 != third.0) =>
                {
                    self.all(simd, kind, [first, second, third])
                }
                _ => self.all(simd, kind, [first]),
            }
        }
    }

    #[inline(always)]
    unsafe fn all<S: Simd, const N: usize>(
        self,
        simd: S,
        (how, rows): (Option<Alu>, u32),
        parts: [(usize, u32); N],
    ) -> usize {
        let rows = self.slots[rows as usize];
        let mut job = Job { simd, rows, tables: [rows; N], slots: [rows; N], len: self.len };
        for part in 0..N {
            let (table, slot) = parts[part];
            assert!(how.is_none() || table < self.in_place);
            (job.tables[part], job.slots[part]) = (self.tables[table], self.slots[slot as usize]);
        }
        // SAFETY: passed on from the caller.
        unsafe {
            match how {
                None => job.all(None),
                Some(Alu::Add) => job.all(Some(Alu::Add)),
                Some(Alu::IntAdd) => job.all(Some(Alu::IntAdd)),
                Some(_) => job.all(Some(Alu::Copy)),
            }
        }
        N
    }
}

/// At least a group of lanes, whose rows all exist and rise by one step.
#[derive(Clone, Copy)]
struct Run {
    lane: usize,
    len: usize,
    row: usize,
    step: usize,
}

/// Each part has a table of its own, and a slot. A job gathers, or else scatters as `how` says.
#[derive(Clone, Copy)]
struct Job<S, const N: usize> {
    simd: S,
    rows: Pointer,
    tables: [Pointer; N],
    slots: [Pointer; N],
    len: usize,
}

/// The safety of all these is that of [`Access::run`].
impl<S: Simd, const N: usize> Job<S, N> {
    #[inline(always)]
    unsafe fn all(self, how: Option<Alu>) {
        let (mut lane, mut shortest) = (0, u32::MAX as usize);
        for part in 0..N {
            shortest = shortest.min(self.tables[part].stride);
        }
        // SAFETY: passed on from the caller. Only `with_care` is given rows that may not exist.
        unsafe {
            while lane + ABREAST <= self.len {
                if let Some(run) = self.run_from(lane, shortest) {
                    match run.step {
                        1 => self.in_vectors::<1>(how, run),
                        2 if alternate::works(self.simd) => self.in_vectors::<2>(how, run),
                        step => self.singly(how, lane, run.len, |at| run.row + at * step),
                    }
                    lane += run.len;
                    continue;
                }
                match self.rows_from(lane).simd_lt(shortest as u32).all_true() {
                    true => self.singly(how, lane, ABREAST, |at| self.row(lane + at)),
                    false => self.with_care(how, lane, ABREAST),
                }
                lane += ABREAST;
            }
            self.with_care(how, lane, self.len - lane);
        }
    }

    #[inline(always)]
    unsafe fn row(self, lane: usize) -> usize {
        // SAFETY: the caller's lane is within the chunk.
        unsafe { word(self.rows, lane).read() as usize }
    }

    #[inline(always)]
    unsafe fn rows_from(self, lane: usize) -> u32x8<S> {
        // SAFETY: the caller's group is within the chunk.
        u32x8::load_array_ref(self.simd, unsafe { &*word(self.rows, lane).cast::<Group>() })
    }

    /// The longest run that starts with the group at `lane`.
    #[inline(always)]
    unsafe fn run_from(self, lane: usize, shortest: usize) -> Option<Run> {
        let steps = u32x8::load_array(self.simd, [0, 1, 2, 3, 4, 5, 6, 7]);
        // SAFETY: no lane beyond the chunk is read.
        unsafe {
            let rows = self.rows_from(lane);
            let (row, step) = (rows[0], rows[1].wrapping_sub(rows[0]));
            let (mut expected, stride) = (steps * step + row, step.wrapping_mul(ABREAST as u32));
            if !rows.simd_eq(expected).all_true() || step == 0 {
                return None;
            }
            let (mut end, last) = (lane, self.len - ABREAST);
            let equal = loop {
                (end, expected) = (end + ABREAST, expected + stride);
                if end > last {
                    let expected = expected - step.wrapping_mul((end - last) as u32);
                    break self.rows_from(last).simd_eq(expected).to_bitmask() >> (end - last);
                }
                let equal = self.rows_from(end).simd_eq(expected).to_bitmask();
                if equal != (1 << ABREAST) - 1 {
                    break equal;
                }
            };
            let len = end + equal.trailing_ones() as usize - lane;
            let exists = u64::from(row) + (len as u64 - 1) * u64::from(step) < shortest as u64;
            exists.then_some(Run { lane, len, row: row as usize, step: step as usize })
        }
    }

    /// The last group overlaps the one before it, so it is read first and written last.
    #[inline(always)]
    unsafe fn in_vectors<const STEP: usize>(self, how: Option<Alu>, run: Run) {
        let (mut at, last) = (0, run.len - ABREAST);
        // SAFETY: every group lies within the run.
        unsafe {
            let ending = self.read::<STEP>(how, run, last);
            while at < last {
                self.write::<STEP>(how, run, at, self.read::<STEP>(how, run, at));
                at += ABREAST;
            }
            self.write::<STEP>(how, run, last, ending);
        }
    }

    /// What a run's group from `at` on is to write.
    #[inline(always)]
    unsafe fn read<const STEP: usize>(self, how: Option<Alu>, run: Run, at: usize) -> [Group; N] {
        let mut groups = [[0; ABREAST]; N];
        for part in 0..N {
            // SAFETY: the caller's group lies within the run.
            unsafe {
                let first = self.tables[part].start.add(run.row + STEP * at);
                groups[part] = match STEP {
                    1 => first.cast::<Group>().read(),
                    _ => alternate::read(first),
                };
                let Some(how) = how else { continue };
                let more = word(self.slots[part], run.lane + at).cast::<Group>().read();
                for lane in 0..ABREAST {
                    groups[part][lane] = how.accumulate(groups[part][lane], more[lane]);
                }
            }
        }
        groups
    }

    #[inline(always)]
    unsafe fn write<const STEP: usize>(
        self,
        how: Option<Alu>,
        run: Run,
        at: usize,
        groups: [Group; N],
    ) {
        for part in 0..N {
            // SAFETY: the caller's group lies within the run, and a result is no per-step value.
            unsafe {
                let first = self.tables[part].start.add(run.row + STEP * at);
                match (how, STEP) {
                    (None, _) => self.slots[part]
                        .start
                        .add(run.lane + at)
                        .cast::<Group>()
                        .write(groups[part]),
                    (_, 1) => first.cast::<Group>().write(groups[part]),
                    _ => alternate::write(first, groups[part]),
                }
            }
        }
    }

    /// `row` gives the row of each of `count` lanes from `lane` on, which exists.
    #[inline(always)]
    unsafe fn singly(
        self,
        how: Option<Alu>,
        lane: usize,
        count: usize,
        row: impl Fn(usize) -> usize,
    ) {
        for at in 0..count {
            let row = row(at);
            for part in 0..N {
                // SAFETY: passed on from the caller.
                unsafe { self.one(how, part, lane + at, row) }
            }
        }
    }

    /// A row that does not exist reads as 0, and is not written.
    #[inline(always)]
    unsafe fn with_care(self, how: Option<Alu>, first: usize, count: usize) {
        for lane in first..first + count {
            // SAFETY: the caller's lanes are within the chunk, and their rows are checked.
            unsafe {
                let row = self.row(lane);
                for part in 0..N {
                    if row < self.tables[part].stride {
                        self.one(how, part, lane, row);
                    } else if how.is_none() {
                        self.slots[part].start.add(lane).write(0);
                    }
                }
            }
        }
    }

    #[inline(always)]
    unsafe fn one(self, how: Option<Alu>, part: usize, lane: usize, row: usize) {
        // SAFETY: the caller's lane and row exist.
        unsafe {
            let (there, slot) = (self.tables[part].start.add(row), self.slots[part]);
            match how {
                None => slot.start.add(lane).write(there.read()),
                Some(how) => there.write(how.accumulate(there.read(), word(slot, lane).read())),
            }
        }
    }
}

/// A slot's lane. In a block of one value, that is the first.
#[inline(always)]
fn word(slot: Pointer, lane: usize) -> *mut u32 {
    slot.start.wrapping_add(lane & slot.stride)
}

/// Every other word. Those between may be another thread's, so only a masked vector will do.
#[cfg(target_arch = "x86_64")]
mod alternate {
    use std::arch::x86_64::*;

    use super::{Group, Simd};

    const EVEN: u16 = 0x5555;

    #[inline(always)]
    pub fn works(simd: impl Simd) -> bool {
        simd.level().as_avx512().is_some()
    }

    #[inline(always)]
    pub unsafe fn read(first: *const u32) -> Group {
        // SAFETY: the caller has asked `works`, and vouches for the even words.
        bytemuck::cast(unsafe {
            _mm512_cvtepi64_epi32(_mm512_maskz_loadu_epi32(EVEN, first.cast()))
        })
    }

    #[inline(always)]
    pub unsafe fn write(first: *mut u32, words: Group) {
        // SAFETY: likewise.
        unsafe {
            _mm512_mask_storeu_epi32(
                first.cast(),
                EVEN,
                _mm512_cvtepu32_epi64(bytemuck::cast(words)),
            )
        }
    }
}

#[cfg(not(target_arch = "x86_64"))]
mod alternate {
    use super::{Group, Simd};

    pub fn works(_: impl Simd) -> bool {
        false
    }

    pub unsafe fn read(_: *const u32) -> Group {
        unreachable!("it does not work here")
    }

    pub unsafe fn write(_: *mut u32, _: Group) {
        unreachable!("it does not work here")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::simd::vectorised;

    /// Rows in runs of every kind, some beyond the tables, against one lane at a time.
    #[test]
    fn any_rows_give_what_they_would_one_by_one() {
        const ROWS: u32 = 150;
        for seed in 0..2000 {
            let random = &mut fastrand::Rng::with_seed(seed);
            let (len, parts) = (random.usize(1..=64), [1, 3][random.usize(..2)]);
            let how = [None, Some(Alu::Copy), Some(Alu::Add), Some(Alu::IntAdd)][random.usize(..4)];
            let (mut row, mut step, rarity) = (0, 1, random.u32(2..60));
            let rows = (0..64).map(|lane| {
                if lane == 0 || random.u32(..rarity) == 0 {
                    (row, step) = (random.u32(..ROWS), random.u32(..4));
                }
                row += step;
                if random.u32(..2 * rarity) == 0 { u32::MAX } else { row }
            });
            let mut slots = vec![Vec::from_iter(rows)];
            let mut words = |count| Vec::from_iter((0..count).map(|_| random.f32().to_bits()));
            slots.extend((0..parts).map(|_| words(64)));
            let mut tables = Vec::from_iter((0..parts).map(|part| words(ROWS - part as u32)));

            let (mut gathered, mut written) = (slots.clone(), tables.clone());
            for (lane, part) in (0..len).flat_map(|lane| (0..parts).map(move |part| (lane, part))) {
                let (word, own) =
                    (written[part].get_mut(slots[0][lane] as usize), &mut gathered[1 + part][lane]);
                match (how, word) {
                    (None, word) => *own = word.map_or(0, |word| *word),
                    (Some(how), Some(word)) => *word = how.accumulate(*word, *own),
                    (Some(_), None) => {}
                }
            }

            let code = Vec::from_iter((0..parts).map(|table| match (how, 1 + table as u32) {
                (None, to) => Code::Gather { to, table, row: 0 },
                (Some(how), from) => Code::Scatter { how, table, operands: [0, from] },
            }));
            let point =
                |words: &mut Vec<u32>, stride| Pointer { start: words.as_mut_ptr(), stride };
            let access = Access {
                slots: &Vec::from_iter(slots.iter_mut().map(|slot| point(slot, usize::MAX))),
                tables: &Vec::from_iter(
                    tables.iter_mut().zip(0..).map(|(it, part)| point(it, ROWS as usize - part)),
                ),
                in_place: parts,
                len,
            };
            // SAFETY: each slot has a whole block, and there is one thread.
            assert_eq!(vectorised!(simd => unsafe { access.run(simd, &code) }), parts);
            assert_eq!(tables, written, "seed {seed}");
            assert!(slots.iter().zip(&gathered).all(|(a, b)| a[..len] == b[..len]), "seed {seed}");
        }
    }
}
