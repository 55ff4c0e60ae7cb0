//! Runs a rule with no grid, from one question to the next.
//!
//! Only what the outcome needs is evaluated. Every question is about the grid as the visit began:
//! the grain's own moves are played through here, not on the board.

use super::rule::{Instruction, Own, Rule, Target, Value};
use crate::cells::board::{Content, add};
use floe_graph_core::base::Word;
use floe_graph_core::geometry::grid::{Cell, Grid};
use floe_graph_core::ir::Alu;

/// Offsets count from where the grain's visit began, and are spelt as [`Grid::shortest`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Question {
    Own(Own),
    Look(Cell),
    /// Asked only of a cell that holds a grain.
    Read(Cell, usize),
}

/// All that a visit does.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Outcome {
    /// Columns of the grain, and what goes in them.
    pub stores: Vec<(usize, Source)>,
    /// The cells that the grain goes to in turn, all inside the grid. At most one unless it swaps.
    pub path: Vec<Cell>,
    pub swaps: bool,
    /// Whether it then falls out or is deleted.
    pub gone: bool,
    pub presses: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Source {
    Constant(u32),
    Argument(usize),
}

/// A visit that waits for an answer. It holds only what can still matter, so visits that came
/// different ways are equal whenever the rule goes on alike for them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Pause {
    pub question: Question,
    /// The instruction whose value the answer is.
    asker: Value,
    known: Vec<(Value, u32)>,
    progress: Progress,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Progress {
    /// The moves before this instruction are done.
    next: Value,
    hops: Vec<Hop>,
    swaps: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Hop {
    instruction: Value,
    from: Cell,
    to: Cell,
}

const HERE: Cell = [0; 3];

/// Goes on from a pause and its answer, or from the start, to the outcome or the next pause.
pub(super) fn unfold(
    rule: &Rule,
    grid: &Grid,
    from: Option<(&Pause, u32)>,
) -> Result<Outcome, Pause> {
    let values = vec![None; rule.instructions.len()];
    let mut run = Run { rule, grid, values, progress: Progress::default(), fell_out: false };
    if let Some((pause, answer)) = from {
        pause.known.iter().for_each(|&(at, value)| run.values[at] = Some(value));
        run.values[pause.asker] = Some(answer);
        run.progress = pause.progress.clone();
    }
    run.finish().map_err(|(asker, question)| Pause {
        question,
        asker,
        known: run.still_needed(),
        progress: run.progress,
    })
}

/// A value, or the instruction that lacks an answer and its question.
type Known<T = u32> = Result<T, (Value, Question)>;

struct Run<'a> {
    rule: &'a Rule,
    grid: &'a Grid,
    values: Vec<Option<u32>>,
    progress: Progress,
    fell_out: bool,
}

impl Run<'_> {
    fn finish(&mut self) -> Known<Outcome> {
        let rule = self.rule;
        while self.progress.next < rule.instructions.len() && !self.fell_out {
            if let Instruction::Move { .. } = rule.instructions[self.progress.next] {
                self.value(self.progress.next)?;
            }
            self.progress.next += 1;
        }
        let gone = self.fell_out || self.value(rule.delete)? != 0;
        let mut stores = Vec::new();
        for &(column, value) in rule.stores.iter().filter(|_| !gone) {
            let value = self.chosen(value)?;
            stores.push(match rule.instructions[value] {
                Instruction::Own(Own::Column(old)) if old == column => continue,
                Instruction::Own(Own::Argument(index)) => (column, Source::Argument(index)),
                _ => (column, Source::Constant(self.value(value)?)),
            });
        }
        let (path, swaps) = (self.progress.hops.iter().map(|hop| hop.to), self.progress.swaps);
        let path = match (swaps, gone) {
            (true, _) => path.collect(),
            (_, true) => Vec::new(),
            _ => path.rev().take(1).filter(|&end| end != HERE).collect(),
        };
        let presses = rule.press.filter(|_| !gone).map_or(Ok(0), |at| self.value(at))? != 0;
        Ok(Outcome { stores, path, swaps, gone, presses })
    }

    /// The known values that the moves to come and the end of the visit may read.
    fn still_needed(&self) -> Vec<(Value, u32)> {
        let mut needed = vec![false; self.values.len()];
        self.rule.press.into_iter().chain([self.rule.delete]).for_each(|at| needed[at] = true);
        self.rule.stores.iter().for_each(|&(_, value)| needed[value] = true);
        let mut known = Vec::new();
        for (at, &instruction) in self.rule.instructions.iter().enumerate().rev() {
            let is_due =
                at >= self.progress.next && matches!(instruction, Instruction::Move { .. });
            match self.values[at] {
                _ if !needed[at] && !is_due => {}
                Some(value) => known.push((at, value)),
                None => instruction.operands().into_iter().for_each(|on| needed[on] = true),
            }
        }
        known
    }

    fn value(&mut self, at: Value) -> Known {
        if let Some(value) = self.values[at] {
            return Ok(value);
        }
        let value = match self.rule.instructions[at] {
            Instruction::Constant(word) => return Ok(word),
            Instruction::Own(own) => return Err((at, Question::Own(own))),
            Instruction::Alu(Alu::Select, _) => self.chosen(at).and_then(|at| self.value(at))?,
            Instruction::Alu(alu, operands) => match (alu, self.value(operands[0])?) {
                (Alu::And, settled @ 0) | (Alu::Or, settled @ u32::MAX) => settled,
                _ => alu.evaluate(&self.values(operands)?),
            },
            Instruction::Look(offset) => {
                match self.target(at, offset).map(|to| self.origin(at, to))? {
                    HERE => Content::Grain as u32,
                    origin => return Err((at, Question::Look(origin))),
                }
            }
            Instruction::Read(of, column) => {
                if self.value(of.look)? == Content::Grain as u32 {
                    let cell = self.target(at, of.offset)?;
                    return Err((at, Question::Read(self.origin(at, cell), column)));
                }
                0
            }
            Instruction::Move { to, when, swap } => {
                (self.value(when)? != 0 && self.try_move(at, to, swap)?).word()
            }
        };
        self.values[at] = Some(value);
        Ok(value)
    }

    fn values(&mut self, [a, b, c]: [Value; 3]) -> Known<[u32; 3]> {
        Ok([self.value(a)?, self.value(b)?, self.value(c)?])
    }

    /// The instruction that a chain of selects comes down to.
    fn chosen(&mut self, mut at: Value) -> Known<Value> {
        while let Instruction::Alu(Alu::Select, [condition, yes, no]) = self.rule.instructions[at]
            && self.values[at].is_none()
        {
            at = if self.value(condition)? != 0 { yes } else { no };
        }
        Ok(at)
    }

    fn try_move(&mut self, at: Value, target: Target, swap: Value) -> Known<bool> {
        let content = self.value(target.look)?;
        let (from, to) = (self.cell_before(at), self.target(at, target.offset)?);
        let swaps = content == Content::Grain as u32 && to != from && self.value(swap)? != 0;
        let hops = swaps || content == Content::Empty as u32;
        self.progress.hops.extend(hops.then_some(Hop { instruction: at, from, to }));
        self.progress.swaps |= swaps;
        self.fell_out = content == Content::Outside as u32;
        Ok(hops || self.fell_out)
    }

    fn hops_before(&self, at: Value) -> impl Iterator<Item = &Hop> {
        self.progress.hops.iter().rev().filter(move |hop| hop.instruction < at)
    }

    fn cell_before(&self, at: Value) -> Cell {
        self.hops_before(at).next().map_or(HERE, |hop| hop.to)
    }

    fn target(&mut self, at: Value, offset: [Value; 3]) -> Known<Cell> {
        let offset = self.grid.shortest(self.values(offset)?.map(|part| part as i32));
        Ok(self.grid.shortest(add(self.cell_before(at), offset)))
    }

    /// Where what a cell holds before an instruction was when the visit began.
    fn origin(&self, at: Value, cell: Cell) -> Cell {
        self.hops_before(at).fold(cell, |cell, hop| match cell {
            _ if cell == hop.to => hop.from,
            _ if cell == hop.from => hop.to,
            _ => cell,
        })
    }
}
