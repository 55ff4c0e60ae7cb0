//! The plain meaning of a rule: one grain, every instruction in order, against the live grid.

use super::rule::{Instruction, Rule, Value};
use super::scene::Scene;
use super::unfold::Source;
use crate::cells::board::{Content, add};
use floe_graph_core::geometry::grid::Cell;

/// Leaves the value of each instruction in `values`.
pub(super) fn interpret(
    rule: &Rule,
    scene: &mut Scene,
    row: usize,
    cell: Cell,
    values: &mut Vec<u32>,
) {
    values.clear();
    // `None` once the grain has left by an open side.
    let mut here = Some(cell);
    for &instruction in &rule.instructions {
        let target = |[x, y, z]: [Value; 3]| {
            let offset = [values[x] as i32, values[y] as i32, values[z] as i32];
            Some(add(here?, scene.board.grid.shortest(offset)))
        };
        let value = match instruction {
            Instruction::Constant(word) => word,
            Instruction::Own(own) => scene.sources().at(own, row, values),
            Instruction::Alu(alu, [a, b, c]) => alu.evaluate(&[values[a], values[b], values[c]]),
            Instruction::Look(offset) => {
                target(offset).map_or(Content::Outside, |cell| scene.board.content(cell)) as u32
            }
            Instruction::Read(of, column) => {
                let grain = target(of.offset).and_then(|cell| scene.board.grain(cell));
                grain.map_or(0, |other| scene.columns[column][other])
            }
            Instruction::Move { to, when, swap } => {
                let ends = here.zip(target(to.offset)).filter(|_| values[when] != 0);
                let goes = |&(_, to): &(Cell, Cell)| match scene.board.content(to) {
                    Content::Empty | Content::Outside => true,
                    Content::Grain => values[swap] != 0 && scene.board.grain(to) != Some(row),
                    Content::Wall => false,
                };
                ends.filter(goes).map_or(0, |(from, to)| {
                    here = scene.hop(row, from, to);
                    !0
                })
            }
        };
        values.push(value);
    }
    let Some(cell) = here else { return };
    for &(column, value) in &rule.stores {
        scene.store(column, (row, cell), Source::Constant(values[value]));
    }
    scene.end_visit(
        row,
        cell,
        values[rule.delete] != 0,
        rule.press.is_some_and(|at| values[at] != 0),
    );
}
