//! Constant folding, and the identities that hold for every bit pattern.
//!
//! `x + 0` and `x * 0` are not among them: one loses a negative zero, the other a NaN.

use super::{Alu, Ir, Var};

const ONE: u32 = 1f32.to_bits();
const MINUS_ZERO: u32 = (-0f32).to_bits();
const TRUE: u32 = u32::MAX;

impl Ir {
    /// An existing value, or a constant, that equals the instruction.
    #[inline]
    pub(super) fn simplified(&mut self, alu: Alu, operands: &[Var]) -> Option<Var> {
        let mut known = [None; 4];
        for (known, &operand) in known.iter_mut().zip(operands) {
            *known = self.as_constant(operand);
        }
        if known[..operands.len()].iter().all(Option::is_some) {
            return Some(self.constant(alu.evaluate(&known.map(Option::unwrap_or_default))));
        }
        use Alu::*;
        Some(match (alu, known[0], known[1]) {
            (Select, Some(TRUE), _) => operands[1],
            (Select, Some(0), _) => operands[2],
            (Select, ..) if operands[1] == operands[2] => operands[1],
            (And | Or, ..) if operands[0] == operands[1] => operands[0],
            (And, Some(0), _) | (And, _, Some(0)) => Var::ZERO,
            (Or, Some(TRUE), _) | (Or, _, Some(TRUE)) => Var::TRUE,
            (And, Some(TRUE), _)
            | (Or | Xor | IntAdd, Some(0), _)
            | (Mul, Some(ONE), _)
            | (Add, Some(MINUS_ZERO), _)
            | (IntMul, Some(1), _) => operands[1],
            (And, _, Some(TRUE))
            | (Or | Xor | IntAdd | IntSub | Sub, _, Some(0))
            | (Mul | Div, _, Some(ONE))
            | (Add, _, Some(MINUS_ZERO))
            | (IntMul, _, Some(1)) => operands[0],
            _ => return None,
        })
    }
}
