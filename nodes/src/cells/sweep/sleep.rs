//! Which words of the grid need no visit.
//!
//! A word falls asleep once the table shows that its grains stay as they are, whatever coin is
//! tossed. It wakes when anything changes in a cell that it may have looked at. So sleep changes no
//! result, and may be forgotten at any time.

use floe_graph_core::geometry::grid::{Cell, Grid, Place, Side};

/// A word that looks further than this stays awake, since waking it would cost too much.
const FURTHEST: Cell = [64, 3, 3];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    /// Something near it has changed since its last turn.
    Stirred,
    /// Nothing has.
    Drowsy,
    /// Nor since it was found that its grains may act all the same.
    Restless,
    Asleep,
}

#[derive(Default)]
pub(super) struct Sleep {
    pub words: Vec<State>,
    /// For each line, false if all its words are asleep.
    pub lines: Vec<bool>,
    /// For a word that is asleep, the grains that pass on pressure.
    pub pressing: Vec<u64>,
    /// Whether anything has changed since the last sweep began.
    pub is_stirred: bool,
    /// The least and the greatest offset that any sleeper has looked at.
    reach: [Cell; 2],
}

impl Sleep {
    pub fn wake_all(&mut self, grid: &Grid) {
        self.words.clear();
        self.words.resize(grid.walls.len(), State::Stirred);
        self.lines.clear();
        self.lines.resize(grid.walls.len() / grid.words(), true);
        self.pressing.resize(grid.walls.len(), 0);
        (self.is_stirred, self.reach) = (true, Default::default());
    }

    /// Whether a word that looks at these offsets can be woken when it must be.
    pub fn admits(&mut self, offsets: impl Iterator<Item = Cell> + Clone) -> bool {
        let is_near = |offset: Cell| (0..3).all(|axis| offset[axis].abs() <= FURTHEST[axis]);
        let are_near = offsets.clone().all(is_near);
        for offset in offsets.filter(|_| are_near) {
            for (axis, along) in offset.into_iter().enumerate() {
                self.reach[0][axis] = self.reach[0][axis].min(along);
                self.reach[1][axis] = self.reach[1][axis].max(along);
            }
        }
        are_near
    }

    /// Wakes all that may look at the cells from one to the column `last`.
    #[inline]
    pub fn stir(&mut self, grid: &Grid, [x, y, z]: Cell, last: i32) {
        let ([low, high], end) = (self.reach, grid.size[0] - 1);
        let (mut first, mut last) = (x - high[0], last - low[0]);
        if (first < 0 || last > end) && grid.sides[0][0] == Side::Wrap {
            (first, last) = (0, end);
        }
        let (first, last) = (first.max(0) as usize / 64, last.min(end) as usize / 64);
        self.is_stirred = true;
        let width = grid.words();
        let mut stir_line = |line: usize| {
            self.lines[line] = true;
            match &mut self.words[line * width + first..=line * width + last] {
                [only] => *only = State::Stirred,
                words => words.fill(State::Stirred),
            }
        };
        let (bottom, top) = (y - high[1], y - low[1]);
        if grid.size[2] == 1 && bottom >= 0 && top < grid.size[1] {
            return (bottom as usize..top as usize + 1).for_each(stir_line);
        }
        for y in bottom..top + 1 {
            for z in z - high[2]..z - low[2] + 1 {
                if let Place::Inside(start) = grid.place([0, y, z]) {
                    stir_line(grid.line(start));
                }
            }
        }
    }
}
