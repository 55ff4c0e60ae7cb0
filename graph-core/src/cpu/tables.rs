//! Gathers from and scatters to a tape's tables. The three parts of a vector share one loop, since
//! finding and checking the rows is most of the work. Rows that follow one another, as those of a
//! rope or a weave do, are moved as one vector.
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
                (Some(second), Some(third)) if first.1 != kind.1 && second.1 != kind.1 => {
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
                None => job.gather(),
                Some(Alu::Add) => job.scatter(Alu::Add),
                Some(Alu::IntAdd) => job.scatter(Alu::IntAdd),
                Some(_) => job.scatter(Alu::Copy),
            }
        }
        N
    }
}

/// How a group's rows lie.
enum Lie {
    InARow,
    /// Only where [`alternate`] can be used.
    Alternate,
    Strewn,
    /// Some may not exist.
    Doubtful,
}

/// Each part has a table and a slot.
#[derive(Clone, Copy)]
struct Job<S, const N: usize> {
    simd: S,
    rows: Pointer,
    tables: [Pointer; N],
    slots: [Pointer; N],
    len: usize,
}

impl<S: Simd, const N: usize> Job<S, N> {
    /// The rows that every table has.
    #[inline(always)]
    fn shortest(self) -> u32 {
        let mut rows = u32::MAX as usize;
        for part in 0..N {
            rows = rows.min(self.tables[part].stride);
        }
        rows as u32
    }

    /// The group of lanes from `first` on, which starts within the chunk.
    #[inline(always)]
    unsafe fn group(self, first: usize, shortest: u32) -> (Group, Lie) {
        // SAFETY: a slot holds its lanes rounded up to a block, or a block of one value.
        let group = unsafe { lanes(self.rows, first).read() };
        let rows = u32x8::load_array(self.simd, group);
        let steps = u32x8::load_array(self.simd, [0, 1, 2, 3, 4, 5, 6, 7]);
        let lie = if first + ABREAST > self.len || !rows.simd_lt(shortest).all_true() {
            Lie::Doubtful
        } else if (rows - steps).simd_eq(group[0]).all_true() {
            Lie::InARow
        } else if alternate::works(self.simd) && (rows - steps - steps).simd_eq(group[0]).all_true()
        {
            Lie::Alternate
        } else {
            Lie::Strewn
        };
        (group, lie)
    }

    #[inline(always)]
    unsafe fn gather(self) {
        let (mut first, shortest) = (0, self.shortest());
        while first < self.len {
            // SAFETY: passed on from the caller. Rows that may not exist are checked.
            unsafe {
                let (rows, lie) = self.group(first, shortest);
                macro_rules! each_part {
                    (|$table:ident| $words:expr) => {
                        for part in 0..N {
                            let $table = self.tables[part];
                            lanes(self.slots[part], first).write($words);
                        }
                    };
                }
                match lie {
                    Lie::InARow => {
                        each_part!(|table| table.start.add(rows[0] as usize).cast::<Group>().read())
                    }
                    Lie::Alternate => {
                        each_part!(|table| alternate::read(table.start.add(rows[0] as usize)))
                    }
                    Lie::Strewn => each_part!(|table| {
                        let mut words = [0; ABREAST];
                        for lane in 0..ABREAST {
                            words[lane] = table.start.add(rows[lane] as usize).read();
                        }
                        words
                    }),
                    Lie::Doubtful => each_part!(|table| {
                        let mut words = [0; ABREAST];
                        for lane in 0..ABREAST.min(self.len - first) {
                            if (rows[lane] as usize) < table.stride {
                                words[lane] = table.start.add(rows[lane] as usize).read();
                            }
                        }
                        words
                    }),
                }
            }
            first += ABREAST;
        }
    }

    #[inline(always)]
    unsafe fn scatter(self, how: Alu) {
        let (mut first, shortest) = (0, self.shortest());
        while first < self.len {
            // SAFETY: passed on from the caller. Rows that may not exist are checked.
            unsafe {
                let (rows, lie) = self.group(first, shortest);
                let start = rows[0] as usize;
                match lie {
                    Lie::InARow => {
                        for part in 0..N {
                            let to = self.tables[part].start.add(start).cast::<Group>();
                            to.write(together(
                                how,
                                to.read(),
                                lanes(self.slots[part], first).read(),
                            ));
                        }
                    }
                    Lie::Alternate => {
                        for part in 0..N {
                            let (to, more) = (
                                self.tables[part].start.add(start),
                                lanes(self.slots[part], first),
                            );
                            alternate::write(to, together(how, alternate::read(to), more.read()));
                        }
                    }
                    Lie::Strewn => {
                        for lane in 0..ABREAST {
                            for part in 0..N {
                                let to = self.tables[part].start.add(rows[lane] as usize);
                                to.write(how.accumulate(
                                    to.read(),
                                    (*lanes(self.slots[part], first))[lane],
                                ));
                            }
                        }
                    }
                    Lie::Doubtful => {
                        for lane in 0..ABREAST.min(self.len - first) {
                            for part in 0..N {
                                if (rows[lane] as usize) < self.tables[part].stride {
                                    let to = self.tables[part].start.add(rows[lane] as usize);
                                    to.write(how.accumulate(
                                        to.read(),
                                        (*lanes(self.slots[part], first))[lane],
                                    ));
                                }
                            }
                        }
                    }
                }
            }
            first += ABREAST;
        }
    }
}

/// A slot's group of lanes from `first` on.
#[inline(always)]
fn lanes(slot: Pointer, first: usize) -> *mut Group {
    slot.start.wrapping_add(first & slot.stride).cast()
}

#[inline(always)]
fn together(how: Alu, mut words: Group, more: Group) -> Group {
    for lane in 0..ABREAST {
        words[lane] = how.accumulate(words[lane], more[lane]);
    }
    words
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
        for seed in 0..400 {
            let random = &mut fastrand::Rng::with_seed(seed);
            let (len, parts) = (random.usize(1..=64), [1, 3][random.usize(..2)]);
            let how = [None, Some(Alu::Copy), Some(Alu::Add), Some(Alu::IntAdd)][random.usize(..4)];
            let (mut row, mut step) = (0, 1);
            let rows = (0..64).map(|lane| {
                if lane % 8 == 0 && random.bool() || random.u8(..20) == 0 {
                    (row, step) = (random.u32(..ROWS), random.u32(..4));
                }
                row += step;
                if random.u8(..40) == 0 { u32::MAX } else { row }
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
