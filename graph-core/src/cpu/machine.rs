//! Runs a tape over columns, one chunk of lanes at a time, so that registers stay in L1.
//!
//! An instruction may write the very column or register that it reads, and threads write
//! different rows of one column. Neither can be said with references, so this module uses raw
//! pointers. [`Bound`] checks every length and takes only a [`Checked`] tape, so [`Machine`] is
//! safe to use through it.
#![allow(unsafe_code)]

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use fearless_simd::Simd;
use smallvec::SmallVec;

use super::native::{Encoder, Native};
use super::tables::Access;
use crate::base::simd::vectorised;
use crate::base::threads::share_from;
use crate::base::{BLOCK, Column, Resource};
use crate::ir::Apply;
use crate::program::{CHUNK, Call, Checked, Chunk, Code, Pointer, Tape};

/// Rows that a thread takes at a time.
const LEAST_TASK: usize = 2 * CHUNK;
const MOST_TASK: usize = 64 * CHUNK;

/// Runs over less than a chunk, after which a tape gets native loops all the same.
const RUNS: u32 = 32;

/// Where a register lies in a machine's memory, in words.
pub(super) fn register_offset(index: usize) -> usize {
    index * CHUNK
}

/// Where the block that is filled with a per-step value lies.
pub(super) fn value_offset(tape: &Tape, index: usize) -> usize {
    register_offset(tape.registers) + index * BLOCK
}

/// A list of pointers whose memory is kept from one run to the next. They are only followed
/// while a [`Bound`] holds the borrows that they came from.
#[derive(Default)]
pub(crate) struct Pointers(Vec<Pointer>);

// SAFETY: on their own they are plain numbers; see above.
unsafe impl Send for Pointers {}
// SAFETY: likewise.
unsafe impl Sync for Pointers {}

/// The memory that one run of a tape works on.
pub(crate) struct Bound<'a> {
    rows: usize,
    columns: &'a mut Pointers,
    /// Here `stride` is the length.
    tables: &'a mut Pointers,
    /// How many of those, from the first, may be written.
    in_place: usize,
    /// The columns that may not be written.
    read_only: SmallVec<[usize; 8]>,
    pub ids: &'a [u64],
    pub values: &'a [u32],
    pub resources: &'a [Option<Resource>],
    /// Once this is set, the remaining rows are skipped.
    pub cancel: Option<&'a AtomicBool>,
    /// Whether it is a pass over a whole cloud, and not over a batch that lies in the cache.
    pub streams: bool,
    /// Whether each thread goes from its last row to its first.
    pub is_backwards: bool,
}

impl<'a> Bound<'a> {
    pub fn new(
        rows: usize,
        [columns, tables]: &'a mut [Pointers; 2],
        values: &'a [u32],
        resources: &'a [Option<Resource>],
    ) -> Self {
        columns.0.clear();
        tables.0.clear();
        let read_only = SmallVec::new();
        Self {
            rows,
            columns,
            tables,
            in_place: 0,
            read_only,
            ids: &[],
            values,
            resources,
            cancel: None,
            streams: false,
            is_backwards: false,
        }
    }

    /// Makes `column`, from `first_row` on, the tape's column number `index`. A tape may write up
    /// to a block past the last row. Gives back the rows before, for [`Self::table`].
    pub fn column(&mut self, index: usize, column: &'a mut Column, first_row: usize) -> &'a [u32] {
        let (before, words) = column.padded_mut().split_at_mut(first_row);
        assert!(words.len() >= self.rows + BLOCK);
        self.columns.set(index, Pointer { start: words.as_mut_ptr(), stride: usize::MAX });
        before
    }

    /// The same for one that the tape does not write, and whose first chunk stands for every other.
    pub fn repeated(&mut self, index: usize, column: &'a Column) {
        let start = column[..CHUNK].as_ptr().cast_mut();
        self.columns.set(index, Pointer { start, stride: 0 });
        self.read_only.push(index);
    }

    /// Makes `words` the tape's table number `index`.
    pub fn table(&mut self, index: usize, words: &'a [u32]) {
        assert!(index >= self.in_place);
        self.tables.set(index, Pointer { start: words.as_ptr().cast_mut(), stride: words.len() });
    }

    /// Makes a column that the tape does not write both its column and its table of these numbers.
    pub fn column_and_table(&mut self, [index, table]: [usize; 2], column: &'a mut Column) {
        assert!(table >= self.in_place);
        let len = column.len();
        self.column(index, column, 0);
        self.tables.set(table, Pointer { start: self.columns.0[index].start, stride: len });
        self.read_only.push(index);
    }

    /// Makes `words` the tape's next table, which it may write. Such tables come first.
    ///
    /// # Safety
    /// No word that the tape writes for one row may be read or written for another.
    pub unsafe fn table_in_place(&mut self, words: &'a mut [u32]) {
        assert!(self.tables.0.len() == self.in_place);
        self.tables.0.push(Pointer { start: words.as_mut_ptr(), stride: words.len() });
        self.in_place += 1;
    }

    /// Runs `tape` over every row, with one thread for each machine.
    pub fn run(&self, tape: &Checked, machines: &mut [Machine]) {
        assert!(self.columns.0.len() == tape.columns);
        assert!(self.columns.0.iter().chain(&self.tables.0).all(|to| !to.start.is_null()));
        let first_column = tape.registers + tape.values.len();
        let is_writable = |&slot: &u32| {
            (slot as usize).checked_sub(first_column).is_none_or(|at| !self.read_only.contains(&at))
        };
        let mut written = tape.code.iter().flat_map(|code| code.slots().0);
        assert!(self.read_only.is_empty() || written.all(is_writable));
        machines.iter_mut().for_each(|machine| machine.prepare(tape, self.values));
        let make =
            || Some(Box::new(Native::new(tape, Encoder::available().next()?, self.streams)?) as _);
        let is_worth_it =
            || self.rows >= CHUNK || tape.runs.fetch_add(1, Ordering::Relaxed) >= RUNS;
        let prepared =
            tape.prepared.get().or_else(|| is_worth_it().then(|| tape.prepared.get_or_init(make)));
        let native = prepared.and_then(|prepared| prepared.as_ref()?.downcast_ref::<Native>());
        // Small pieces let threads finish together, and large ones let memory be fetched ahead.
        let task = match (tape.cost, machines.len()) {
            (201.., _) => LEAST_TASK,
            (_, 1) => MOST_TASK,
            (_, threads) => (self.rows / (32 * threads)).next_multiple_of(CHUNK),
        };
        let task = task.clamp(LEAST_TASK, MOST_TASK);
        share_from(self.is_backwards, machines, self.rows.div_ceil(task), |machine, index| {
            if self.cancel.is_some_and(|cancel| cancel.load(Ordering::Relaxed)) {
                return;
            }
            let rows = index * task..self.rows.min((index + 1) * task);
            vectorised!(simd => {
                // SAFETY: the machine is prepared for this tape, every column is bound, and no
                // other task has these rows. Tasks start at multiples of a block, so only the
                // last one runs past its end, into the columns' padding.
                unsafe { machine.run(simd, tape, native, self, rows) }
            });
        });
    }
}

impl Pointers {
    fn set(&mut self, index: usize, pointer: Pointer) {
        let unset = Pointer { start: std::ptr::null_mut(), stride: 0 };
        self.0.resize(self.0.len().max(index + 1), unset);
        self.0[index] = pointer;
    }
}

/// One thread's registers.
#[derive(Default)]
pub(crate) struct Machine {
    memory: Column,
    slots: Pointers,
    /// While costs are measured, the seconds spent in each instruction on a sample of chunks.
    pub timings: Option<Vec<f64>>,
}

impl Machine {
    fn prepare(&mut self, tape: &Tape, values: &[u32]) {
        let [spread, words] = [0, tape.values.len()].map(|index| value_offset(tape, index));
        self.memory.set_len(words).expect("registers take little memory");
        for (block, &value) in self.memory[spread..].chunks_mut(BLOCK).zip(&tape.values) {
            block.fill(values[value]);
        }
        let base = self.memory.as_mut_ptr();
        let at = |offset, stride| Pointer { start: base.wrapping_add(offset), stride };
        self.slots.0.clear();
        self.slots
            .0
            .extend((0..tape.registers).map(|index| at(register_offset(index), usize::MAX)));
        self.slots.0.extend((0..tape.values.len()).map(|index| at(value_offset(tape, index), 0)));
        self.slots.0.extend((0..tape.columns).map(|_| at(0, usize::MAX)));
        if let Some(timings) = &mut self.timings {
            timings.clear();
            timings.resize(tape.code.len(), 0.0);
        }
    }

    /// Runs a kernel on per-step arguments, and gives its results. `call` numbers its arguments
    /// and then its results from 0.
    pub fn call_once(
        &mut self,
        call: &Call<u32>,
        arguments: impl Iterator<Item = u32>,
        resources: &[Option<Resource>],
    ) -> &[u32] {
        let count = call.arguments.len() + call.results.len();
        assert!(
            call.live.is_none()
                && call.arguments.iter().chain(&call.results).copied().eq(0..count as u32)
        );
        self.memory.set_len(count).expect("registers take little memory");
        self.memory.iter_mut().zip(arguments).for_each(|(word, argument)| *word = argument);
        let base = self.memory.as_mut_ptr();
        self.slots.0.clear();
        self.slots.0.extend((0..count).map(|i| Pointer { start: base.wrapping_add(i), stride: 0 }));
        // SAFETY: each argument and result has a word of its own in the memory.
        call.kernel.run(&mut unsafe { Chunk::new(call, &self.slots.0, resources, 1) });
        &self.memory[call.arguments.len()..]
    }

    /// # Safety
    /// See the call in [`Bound::run`].
    #[inline(always)]
    unsafe fn run(
        &mut self,
        simd: impl Simd,
        tape: &Tape,
        native: Option<&Native>,
        bound: &Bound,
        rows: Range<usize>,
    ) {
        for row in rows.clone().step_by(CHUNK) {
            let len = CHUNK.min(rows.end - row);
            let first_column = self.slots.0.len() - tape.columns;
            for (slot, column) in self.slots.0[first_column..].iter_mut().zip(&bound.columns.0) {
                slot.start = column.start.wrapping_add(row & column.stride);
            }
            let slots = &self.slots.0[..];
            let timed = self.timings.is_some() && row == rows.start;
            let mut index = 0;
            while let Some(code) = tape.code.get(index) {
                if let (Some(native), false) = (native, timed)
                    // SAFETY: the loops were made for this tape, and so for this machine's memory.
                    && let Some(end) = unsafe { native.run(index, slots, len) }
                {
                    index = end;
                    continue;
                }
                let started = timed.then(Instant::now);
                match code {
                    Code::Alu { alu, to, operands } => {
                        alu.dispatch(Loop { slots, to: *to, operands, len });
                    }
                    &Code::Skip { mask, join } => {
                        let Pointer { start, stride } = slots[mask as usize];
                        // SAFETY: a slot holds `len` lanes, or a block of one value.
                        let lanes = unsafe {
                            std::slice::from_raw_parts(start, if stride == 0 { 1 } else { len })
                        };
                        if !any(lanes) {
                            index = join;
                        }
                    }
                    Code::Join => {}
                    Code::Gather { .. } | Code::Scatter { .. } => {
                        let (tables, in_place) = (&bound.tables.0[..], bound.in_place);
                        let access = Access { slots, tables, in_place, len };
                        // SAFETY: passed on from the caller, and from `Bound::table_in_place`.
                        index += unsafe { access.run(simd, &tape.code[index..]) } - 1;
                    }
                    // SAFETY: passed on from the caller.
                    _ => unsafe { run_other(code, slots, bound, row, len) },
                }
                if let (Some(started), Some(timings)) = (started, &mut self.timings) {
                    timings[index] += started.elapsed().as_secs_f64();
                }
                index += 1;
            }
        }
    }
}

/// Whether any lane of a mask is set. It has no early exit, so it vectorises.
#[inline(always)]
fn any(mask: &[u32]) -> bool {
    let mut all = 0;
    for lane in mask {
        all |= lane;
    }
    all != 0
}

/// Runs an instruction that is not arithmetic.
///
/// # Safety
/// Every slot must hold `len` lanes rounded up to a block, which no other thread uses.
unsafe fn run_other(code: &Code<u32>, slots: &[Pointer], bound: &Bound, row: usize, len: usize) {
    #[inline(always)]
    unsafe fn fill(to: Pointer, len: usize, word: impl Fn(usize) -> u32) {
        // SAFETY: `lane` is within the slot.
        (0..len).for_each(|lane| unsafe { to.start.add(lane).write(word(lane)) });
    }
    match *code {
        // SAFETY: passed on from the caller.
        Code::Row { to } => unsafe { fill(slots[to as usize], len, |lane| (row + lane) as u32) },
        Code::Id { to } => {
            let ids = &bound.ids[row..row + len];
            // SAFETY: likewise.
            unsafe { fill(slots[to as usize], len, |lane| ids[lane] as u32) }
        }
        Code::Call(ref call) => {
            // SAFETY: the tape was checked, so a call's slots are registers or columns, and its
            // results have their own.
            let mut lanes = unsafe { Chunk::new(call, slots, bound.resources, len) };
            // Results of lanes that are not live are never used, but are kept tame.
            if call.live.is_some() {
                call.results.iter().for_each(|&to| {
                    // SAFETY: a result is a register, which holds a whole chunk.
                    unsafe { slots[to as usize].start.write_bytes(0, len) }
                });
            }
            if any(lanes.live()) {
                call.kernel.run(&mut lanes);
            }
        }
        _ => unreachable!("`Machine::run` runs these"),
    }
}

/// One arithmetic instruction over one chunk. Only [`Machine::run`] makes these.
struct Loop<'a> {
    slots: &'a [Pointer],
    to: u32,
    operands: &'a [u32; 4],
    len: usize,
}

impl Apply for Loop<'_> {
    type Output = ();

    // Iterator adaptors are not all inlined in every profile, and one call here stops vectorising.
    #[expect(clippy::needless_range_loop)]
    #[inline(always)]
    fn apply<const N: usize>(self, function: impl Fn([u32; N]) -> u32) {
        let to = self.slots[self.to as usize].start;
        let mut from = [Pointer { start: to, stride: 0 }; N];
        for operand in 0..N {
            from[operand] = self.slots[self.operands[operand] as usize];
        }
        let mut block = 0;
        while block < self.len {
            // Finishing a whole block before writing it lets `to` be an operand too, and leaves
            // the compiler nothing to prove before it vectorises.
            let mut result = [0; BLOCK];
            for lane in 0..BLOCK {
                let mut operands = [0; N];
                for operand in 0..N {
                    let Pointer { start, stride } = from[operand];
                    // SAFETY: every slot holds `len` lanes rounded up to a block.
                    operands[operand] =
                        unsafe { *start.wrapping_add(block & stride).wrapping_add(lane) };
                }
                result[lane] = function(operands);
            }
            // SAFETY: likewise, and no other thread has these lanes.
            unsafe { *to.wrapping_add(block).cast() = result };
            block = block.wrapping_add(BLOCK);
        }
    }
}
