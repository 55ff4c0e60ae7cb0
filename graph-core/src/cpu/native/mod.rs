//! Runs of simple tape instructions as machine-code loops, which keep values in vector registers
//! where the tape would write each to L1 and read it back.
//!
//! This is only a short cut. It gives the tape's bits, and wherever it is not available (other
//! processors than x86-64, Arm and WebAssembly, no executable memory, `FLOE_SIMD=baseline`) the tape runs instead.

mod body;
mod target;

cfg_select! {
    target_arch = "x86_64" => {
        mod mapped;
        #[path = "x86.rs"]
        mod processor;
    }
    // Apple's systems end a program that runs code which it has not signed.
    all(target_arch = "aarch64", any(target_os = "linux", target_os = "android")) => {
        mod mapped;
        #[path = "neon.rs"]
        mod processor;
    }
    target_arch = "wasm32" => {
        #[path = "wasm.rs"]
        mod processor;
        pub use processor::{LINKER, Linker};
    }
    _ => {
        #[path = "none.rs"]
        mod processor;
    }
}

use super::machine::{register_offset, value_offset};
use crate::program::Pointer;
use crate::program::{Code, Tape};
use body::{Body, CONSTANTS};
pub(super) use processor::Encoder;
use processor::Executable;
use target::{Operand, SPREAD, Target};

/// The type of a loop in a calling convention.
macro_rules! Loop {
    ($convention:literal) => {
        unsafe extern $convention fn(*const crate::program::Pointer, *mut u32, *const u32, usize, usize)
    };
}
use Loop;

/// Tape instructions in one loop. More would leave the processor no two rounds to overlap.
const LONGEST_RUN: usize = 96;
/// A longer tape would not stay in the instruction cache.
const LONGEST_TAPE: usize = 20_000;

#[repr(align(64))]
struct Constants([[u32; SPREAD / 4]; CONSTANTS.len()]);

static SPREAD_CONSTANTS: Constants = {
    let (mut vectors, mut index) = ([[0; SPREAD / 4]; CONSTANTS.len()], 0);
    while index < CONSTANTS.len() {
        vectors[index] = [CONSTANTS[index]; SPREAD / 4];
        index += 1;
    }
    Constants(vectors)
};

#[derive(Debug)]
pub(crate) struct Native {
    code: Executable,
    /// For each instruction that starts a run: where its loop is, and the instruction after it.
    runs: Vec<Option<(usize, usize)>>,
}

impl Native {
    /// `streams` if the tape runs over whole clouds, and not over batches that lie in the cache.
    pub(super) fn new(tape: &Tape, mut encoder: Encoder, streams: bool) -> Option<Self> {
        if tape.code.len() > LONGEST_TAPE {
            return None;
        }
        if streams {
            encoder.stream();
        }
        let (values, columns) =
            (tape.registers as u32, (tape.registers + tape.values.len()) as u32);
        let bytes = |words: usize| (words * size_of::<u32>()) as u32;
        let address = |slot: u32| match slot {
            _ if slot < values => Operand::Lanes(bytes(register_offset(slot as usize))),
            _ if slot < columns => {
                Operand::Value(bytes(value_offset(tape, (slot - values) as usize)))
            }
            _ => Operand::Column(slot * size_of::<Pointer>() as u32),
        };
        let steps = |code: &Code<u32>| match *code {
            Code::Alu { alu, to, operands } => body::steps(alu, to, operands),
            _ => None,
        };

        // Backwards, so as to know at the end of each run which registers are read later.
        let mut runs = vec![None; tape.code.len()];
        let mut read_later = vec![false; columns as usize + tape.columns];
        let mut end = tape.code.len();
        while end > 0 {
            let mut run: Vec<_> =
                tape.code[..end].iter().rev().take(LONGEST_RUN).map_while(steps).collect();
            let start = end - run.len().max(1);
            if !run.is_empty() {
                run.reverse();
                let place = encoder.begin_loop();
                Body::write(&mut encoder, &run.concat(), &address, &|slot| {
                    slot >= columns || read_later[slot as usize]
                });
                encoder.end_loop(place);
                runs[start] = Some((place, end));
            }
            for code in tape.code[start..end].iter().rev() {
                let (written, read) = code.slots();
                written.iter().for_each(|&slot| read_later[slot as usize] = false);
                read.for_each(|slot| read_later[slot as usize] = true);
            }
            end = start;
        }

        Some(Self { code: encoder.finish()?, runs })
    }

    /// Runs the loop that starts at an instruction, if one does, and gives the instruction after it.
    /// It touches the same lanes as its instructions would, or fewer.
    ///
    /// # Safety
    /// `slots` must have been prepared for this tape, and each must hold `len` lanes.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub(super) unsafe fn run(&self, index: usize, slots: &[Pointer], len: usize) -> Option<usize> {
        let (place, end) = self.runs[index]?;
        // The first slot starts the machine's memory, unless all are columns and that is not read.
        let (memory, constants) = (slots[0].start, SPREAD_CONSTANTS.0.as_ptr().cast());
        // SAFETY: it is executable, follows this convention, and uses only instructions that the
        // processor was found to have.
        unsafe {
            let run = std::mem::transmute::<*const u8, processor::Loop>(self.code.address(place));
            run(slots.as_ptr(), memory, constants, 0, len * size_of::<u32>());
        }
        Some(end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Column;
    use crate::cpu::{Bound, Machine};
    use crate::ir::Alu;

    /// Tapes with more live values than there are registers, against one lane at a time.
    #[test]
    fn random_tapes_give_the_same_bits_at_every_width() {
        use Alu::*;
        const ROWS: usize = 300;
        // The sign and payload of a NaN are not promised, so floats never feed the integer ones.
        let floats = [
            Copy, Add, Sub, Mul, Div, Min, Max, Neg, Abs, Sqrt, Floor, Sin, MulAdd, MulSub, SubMul,
            MulAddMul, MulSubMul,
        ];
        let comparisons = [Less, LessOrEqual, Equal];
        let integers = [
            Select,
            And,
            Unless,
            Or,
            Xor,
            IntAdd,
            IntSub,
            IntMul,
            IntLess,
            IntEqual,
            IntModulo,
            IntToScalar,
            Hash,
            Unit,
        ];
        for seed in 0..300 {
            // Some have more memory than a short offset reaches.
            let (registers, values, columns) = (if seed < 280 { 50 } else { 2500 }, 4, 12);
            let slots = registers + values + columns;
            let random = &mut fastrand::Rng::with_seed(seed);
            let of_floats = seed % 2 == 0;
            let word = |random: &mut fastrand::Rng| match random.u8(..6) {
                0 => [0.0, -0.0, 1.0, f32::NAN, f32::INFINITY, 1e-40][random.usize(..6)].to_bits(),
                _ if of_floats => (random.f32() * 8.0 - 4.0).to_bits(),
                _ => random.u32(..),
            };
            let mut written: Vec<u32> = (registers as u32..slots as u32).collect();
            let mut code = Vec::new();
            for _ in 0..random.usize(1..250) {
                let choices =
                    if of_floats { &[&floats[..], &comparisons].concat() } else { &integers[..] };
                let operands = [(); 4].map(|()| written[random.usize(..written.len())]);
                let to = if random.u8(..4) == 0 {
                    random.usize(slots - columns..slots)
                } else {
                    random.usize(..registers)
                };
                code.push(Code::Alu {
                    alu: choices[random.usize(..choices.len())],
                    to: to as u32,
                    operands,
                });
                written.push(to as u32);
            }
            let per_step: Vec<u32> = (0..values).map(|_| word(random)).collect();
            let mut start = vec![Column::default(); columns];
            for column in &mut start {
                column.set_len(ROWS).unwrap();
                column.fill_with(|| word(random));
            }
            let plainly = |row: usize| {
                let mut words = [
                    vec![0; registers],
                    per_step.clone(),
                    start.iter().map(|column| column[row]).collect(),
                ]
                .concat();
                for code in &code {
                    let Code::Alu { alu, to, operands } = code else { unreachable!() };
                    words[*to as usize] = alu.evaluate(&operands.map(|slot| words[slot as usize]));
                }
                words.split_off(slots - columns)
            };
            let expected: Vec<Vec<u32>> = (0..ROWS).map(plainly).collect();

            for (width, encoder) in Encoder::available().map(Some).chain([None]).enumerate() {
                let (code, values) = (code.clone(), (0..values).collect());
                let mut tape = Tape { code, registers, values, columns, ..Tape::default() };
                tape.prepared = encoder
                    .map(|it| Box::new(Native::new(&tape, it, seed % 3 == 0).unwrap()) as _)
                    .into();
                let (mut result, mut pointers) = (start.clone(), Default::default());
                let mut bound = Bound::new(ROWS, &mut pointers, &per_step, &[]);
                for (index, column) in result.iter_mut().enumerate() {
                    bound.column(index, column, 0);
                }
                bound.run(&tape.checked().unwrap(), &mut [Machine::default()]);
                for (row, expected) in expected.iter().enumerate() {
                    for (column, &expected) in result.iter().zip(expected) {
                        let both_nan = [column[row], expected]
                            .iter()
                            .all(|&word| f32::from_bits(word).is_nan());
                        assert!(
                            column[row] == expected || of_floats && both_nan,
                            "seed {seed}, width {width}, row {row}"
                        );
                    }
                }
            }
        }
    }
}
