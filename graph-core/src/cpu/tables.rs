//! Gathers from and scatters to a tape's tables. The three parts of a vector share one loop, since
//! finding and checking the row is most of the work.
#![allow(unsafe_code)]

use crate::ir::Alu;
use crate::program::{Code, Pointer};

/// Lanes that are gathered before they are stored as one vector.
const ABREAST: usize = 8;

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
    /// Every slot must hold `len` lanes, or a block of one value. No other thread may write a slot,
    /// or use a table that is written at the rows that these lanes name.
    #[inline(always)]
    pub unsafe fn run(self, code: &[Code<u32>]) -> usize {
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
                    self.all(kind, [first, second, third])
                }
                _ => self.all(kind, [first]),
            }
        }
    }

    #[inline(always)]
    unsafe fn all<const N: usize>(
        self,
        (how, rows): (Option<Alu>, u32),
        parts: [(usize, u32); N],
    ) -> usize {
        assert!(how.is_none() || parts.iter().all(|part| part.0 < self.in_place));
        let rows = self.slots[rows as usize];
        let parts = parts.map(|(table, slot)| (self.tables[table], self.slots[slot as usize]));
        let plain = rows.stride != 0 && parts.iter().all(|part| part.1.stride != 0) && {
            // SAFETY: it holds `len` lanes, and this borrow ends before anything is written.
            let rows = unsafe { std::slice::from_raw_parts(rows.start, self.len) };
            let last = rows.iter().fold(0, |last, &row| row.max(last)) as usize;
            parts.iter().all(|part| last < part.0.stride)
        };
        let whole = if plain { self.len / ABREAST * ABREAST } else { 0 };
        // SAFETY: passed on from the caller; the first `whole` rows all exist.
        unsafe {
            match how {
                None => gather(rows, parts, whole, self.len),
                Some(Alu::Add) => scatter(Alu::Add, rows, parts, whole, self.len),
                Some(Alu::IntAdd) => scatter(Alu::IntAdd, rows, parts, whole, self.len),
                Some(_) => scatter(Alu::Copy, rows, parts, whole, self.len),
            }
        }
        N
    }
}

/// Each part is a table and a slot. Lanes before `whole` need no check.
// Iterator adaptors are not all inlined in every profile.
#[expect(clippy::needless_range_loop)]
#[inline(always)]
unsafe fn gather<const N: usize>(
    rows: Pointer,
    parts: [(Pointer, Pointer); N],
    whole: usize,
    len: usize,
) {
    // SAFETY: passed on from the caller; from `whole` on, each row is checked.
    unsafe {
        for group in 0..whole / ABREAST {
            let at = rows.start.add(group * ABREAST).cast::<[u32; ABREAST]>().read();
            for part in 0..N {
                let mut words = [0; ABREAST];
                for lane in 0..ABREAST {
                    words[lane] = parts[part].0.start.add(at[lane] as usize).read();
                }
                parts[part].1.start.add(group * ABREAST).cast::<[u32; ABREAST]>().write(words);
            }
        }
        for lane in whole..len {
            let at = rows.start.add(lane & rows.stride).read() as usize;
            for part in 0..N {
                let (table, to) = parts[part];
                to.start.add(lane).write(if at < table.stride { *table.start.add(at) } else { 0 });
            }
        }
    }
}

#[expect(clippy::needless_range_loop)]
#[inline(always)]
unsafe fn scatter<const N: usize>(
    how: Alu,
    rows: Pointer,
    parts: [(Pointer, Pointer); N],
    whole: usize,
    len: usize,
) {
    // SAFETY: passed on from the caller; from `whole` on, each row is checked.
    unsafe {
        for lane in 0..whole {
            let at = rows.start.add(lane).read() as usize;
            for part in 0..N {
                let to = parts[part].0.start.add(at);
                to.write(how.accumulate(to.read(), parts[part].1.start.add(lane).read()));
            }
        }
        for lane in whole..len {
            let at = rows.start.add(lane & rows.stride).read() as usize;
            for part in 0..N {
                let (table, from) = parts[part];
                if at < table.stride {
                    let (to, value) = (table.start.add(at), from.start.add(lane & from.stride));
                    to.write(how.accumulate(to.read(), value.read()));
                }
            }
        }
    }
}
