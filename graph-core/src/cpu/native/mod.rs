//! Runs of simple tape instructions as machine-code loops, which keep values in vector registers
//! where the tape would write each to L1 and read it back.
//!
//! This is only a short cut. It gives the tape's bits, and wherever it is not available (other
//! processors, no executable memory, `FLOE_SIMD=baseline`) the tape runs instead.

mod body;
mod x86;

use memmap2::{Mmap, MmapMut};

use super::machine::{register_offset, value_offset};
use crate::program::Pointer;
use crate::program::{Code, Tape};
use body::{Body, CONSTANTS};
pub(super) use x86::Width;
use x86::{Encoder, Operand};

/// Tape instructions in one loop. More would leave the processor no two rounds to overlap.
const LONGEST_RUN: usize = 96;
/// A longer tape would not stay in the instruction cache.
const LONGEST_TAPE: usize = 20_000;

#[repr(align(64))]
pub(super) struct Constants([[u32; 16]; CONSTANTS.len()]);

pub(super) static SPREAD_CONSTANTS: Constants = {
    let (mut vectors, mut index) = ([[0; 16]; CONSTANTS.len()], 0);
    while index < CONSTANTS.len() {
        vectors[index] = [CONSTANTS[index]; 16];
        index += 1;
    }
    Constants(vectors)
};

impl Constants {
    pub fn start(&self) -> *const u32 {
        self.0.as_ptr().cast()
    }
}

#[derive(Debug)]
pub(crate) struct Native {
    code: Mmap,
    /// For each instruction that starts a run: where its loop is, and the instruction after it.
    runs: Vec<Option<(usize, usize)>>,
}

impl Width {
    /// Those that this processor has and `FLOE_SIMD` allows, widest first.
    pub(in crate::cpu) fn available() -> impl Iterator<Item = Self> {
        #[cfg(target_arch = "x86_64")]
        let has = {
            use std::arch::is_x86_feature_detected as detected;
            // The level counts AVX-512 only from Ice Lake on, and these loops need less of it.
            let avx2 = crate::base::simd::level().as_avx2().is_some();
            [avx2 && detected!("avx512f") && detected!("avx512dq") && detected!("avx512vl"), avx2]
        };
        #[cfg(not(target_arch = "x86_64"))]
        let has = [false; 2];
        [Self::Avx512, Self::Avx2]
            .into_iter()
            .zip(has)
            .filter_map(|(width, has)| has.then_some(width))
    }
}

impl Native {
    pub(super) fn new(tape: &Tape, width: Width) -> Option<Self> {
        if tape.code.len() > LONGEST_TAPE {
            return None;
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
        let mut encoder = Encoder { width, bytes: Vec::new() };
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

        let mut code = MmapMut::map_anon(encoder.bytes.len().max(1)).ok()?;
        code[..encoder.bytes.len()].copy_from_slice(&encoder.bytes);
        Some(Self { code: code.make_exec().ok()?, runs })
    }

    /// The loop that starts at an instruction, and the instruction after it.
    #[inline(always)]
    pub(super) fn run_at(&self, index: usize) -> Option<(*const u8, usize)> {
        self.runs[index].map(|(place, end)| (self.code.as_ptr().wrapping_add(place), end))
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
        let (registers, values, columns) = (50, 4, 12);
        let slots = registers + values + columns;
        for seed in 0..300 {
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

            for width in Width::available().map(Some).chain([None]) {
                let (code, values) = (code.clone(), (0..values).collect());
                let mut tape = Tape { code, registers, values, columns, ..Tape::default() };
                tape.prepared =
                    width.map(|width| Box::new(Native::new(&tape, width).unwrap()) as _).into();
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
                            "seed {seed}, {width:?}, row {row}"
                        );
                    }
                }
            }
        }
    }
}
