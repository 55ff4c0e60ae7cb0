//! What the scheduler takes for granted of the IR, and a listing to read it by.

use std::fmt;

use super::{Instruction, Ir, Op, Var};

/// A fault of the compiler or of a node's lowering, never of a graph.
#[derive(Debug, thiserror::Error)]
#[error("instruction {at} {why}, in\n{listing}")]
pub(crate) struct Flaw {
    pub at: usize,
    pub why: &'static str,
    pub listing: String,
}

impl Ir {
    pub(crate) fn validate(&self) -> Result<(), Flaw> {
        let first = (0..self.instructions.len()).find_map(|at| Some((at, self.flaw(at)?)));
        first.map_or(Ok(()), |(at, why)| Err(Flaw { at, why, listing: self.to_string() }))
    }

    fn flaw(&self, at: usize) -> Option<&'static str> {
        let Instruction { op, operands, .. } = &self.instructions[at];
        if operands.iter().any(|operand| operand.index() >= at) {
            return Some("comes before an operand");
        }
        let first = operands.first().map(|&var| self[var].op);
        let of_search = matches!(first, Some(Op::Neighbours { .. }));
        let fits = match *op {
            Op::Constant(_) | Op::Input(_) | Op::Load { .. } => operands.is_empty(),
            Op::Row(_) | Op::Id(_) | Op::Directory(_) | Op::Visit(..) => operands.is_empty(),
            Op::Arrays(..) | Op::Index => operands.is_empty(),
            Op::Padded(..) => operands.len() == 1,
            Op::Element => operands.len() == 2,
            Op::Alu(alu) => operands.len() == alu.arity(),
            Op::Call { .. } | Op::Build(_) => true,
            Op::Result(index) => matches!(first, Some(Op::Call { results, .. }) if index < results),
            Op::Reduce(..) | Op::Gather(_) => operands.len() == 2,
            Op::Neighbours { .. } => {
                [0, 2].iter().any(|kept| operands.len() == 2 * Op::FIRST_OF_OTHERS + kept)
            }
            Op::Offset(axis) => of_search && axis < 3,
            Op::Other => of_search && operands.len() == 2,
            Op::ReduceNeighbours(_) => of_search && operands.len() == 3,
            Op::Foreign(_) => matches!(first, Some(Op::Visit(..))),
        };
        (!fits).then_some("has the wrong operands")
    }
}

impl fmt::Display for Ir {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (at, Instruction { op, operands, context, .. }) in self.instructions.iter().enumerate()
        {
            write!(f, "v{at} = {op:?}")?;
            operands.iter().try_for_each(|Var(operand)| write!(f, " v{operand}"))?;
            writeln!(f, "  ({context:?})")?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Alu, Input};
    use super::*;

    #[test]
    fn wrong_operands_are_found_and_shown() {
        for (op, count) in [(Op::Alu(Alu::Sqrt), 2), (Op::Result(0), 1), (Op::Other, 2)] {
            let mut ir = Ir::default();
            ir.clear();
            let time = ir.add(Op::Input(Input::Time), &[]);
            ir.add(Op::Alu(Alu::Sin), &[time]);
            ir.validate().unwrap();
            ir.add(op, &vec![time; count]);
            let flaw = ir.validate().unwrap_err();
            assert_eq!(flaw.at, 4);
            assert!(flaw.listing.contains("v3 = Alu(Sin) v2  (Step)\n"), "{flaw}");
        }
    }
}
