//! Which grain is in which cell.
//!
//! A board is an index over a cloud's positions, never state of its own: it can be dropped and
//! filled again at any time.

use std::ops::Range;
use std::sync::Arc;

use floe_graph_core::geometry::grid::{Cell, Grid, Place, Side, bit, ones};
use floe_graph_core::program::Cloud;

use super::grains::{
    FLYING, Outside, POSITION, cell_at, centre_of, flying_column, nearest_whole, position_of,
};

const ADVICE: &str =
    "wire Take Empty Cell to its emitter's On Birth, and move grains with Move Grain";

/// Why the grains cannot be put on a board. Numbers are their ids.
#[derive(Debug, thiserror::Error)]
pub enum BoardError {
    #[error("the grid does not fit in memory; make it smaller")]
    Memory,
    #[error("grain {0} is at {1}; enlarge the grid, or set `{FLYING}` on what is no grain")]
    Outside(u64, Outside),
    #[error("grain {0} is in the cell {1:?}, which grain {2} has taken; {ADVICE}")]
    Taken(u64, (i32, i32, i32), u64),
    #[error("grain {0} is in the cell {1:?}, which is a wall; {ADVICE}")]
    Wall(u64, (i32, i32, i32)),
}

/// What a check finds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    Empty,
    Grain,
    /// A wall, or beyond a solid side.
    Wall,
    /// Beyond an open side.
    Outside,
}

/// What 64 neighbouring cells of a line hold, one bit each.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Window {
    pub grains: u64,
    pub walls: u64,
    pub outside: u64,
    /// Cells beyond a wrapping end of the line, about which the window says nothing.
    pub unknown: u64,
}

pub(super) struct Board {
    pub grid: Arc<Grid>,
    /// One bit for each cell with a grain, laid out as the grid's walls are.
    pub grains: Vec<u64>,
    /// The cloud's row in each cell, 64 to each word of `grains`. Stale where there is no grain.
    pub rows: Vec<[u32; 64]>,
}

impl Board {
    pub fn new(grid: Arc<Grid>) -> Result<Self, BoardError> {
        let words = grid.walls.len();
        let mut rows = Vec::new();
        rows.try_reserve_exact(words).map_err(|_| BoardError::Memory)?;
        rows.resize(words, [0; 64]);
        Ok(Self { grid, grains: vec![0; words], rows })
    }

    /// Enters the grains from row `first` on, and moves each to the centre of its cell.
    ///
    /// One that a wall has covered is left out, and lies there until the wall goes. For a grain
    /// with an id of `new` or more, which the board has never held, that is an error instead.
    pub fn enter(&mut self, cloud: &mut Cloud, first: usize, new: u64) -> Result<(), BoardError> {
        let flying = flying_column(cloud);
        let mut rows = first..cloud.len();
        while let Some(row) = self.enter_plain(cloud, flying, &mut rows) {
            let position = position_of(cloud, row);
            let Place::Inside(cell) = self.grid.place(cell_at(position)) else {
                let place = Outside { point: position, size: self.grid.size };
                return Err(BoardError::Outside(cloud.ids()[row], place));
            };
            if self.content(cell) != Content::Empty {
                let id = cloud.ids()[row];
                return Err(match self.grain(cell) {
                    Some(other) => BoardError::Taken(id, cell.into(), cloud.ids()[other]),
                    None if id >= new => BoardError::Wall(id, cell.into()),
                    None => continue,
                });
            }
            self.put(cell, row);
            if position.map(f32::to_bits) != centre_of(cell) {
                for (column, word) in POSITION.into_iter().zip(centre_of(cell)) {
                    cloud.column_mut(column)[row] = word;
                }
            }
        }
        Ok(())
    }

    /// Enters grains until one is not at the centre of an empty cell, and gives that.
    fn enter_plain(
        &mut self,
        cloud: &Cloud,
        flying: Option<usize>,
        rows: &mut Range<usize>,
    ) -> Option<usize> {
        let [x, y, z] = POSITION.map(|column| &cloud.column(column)[..rows.end]);
        let flying = flying.map(|column| cloud.column(column));
        let Self { grid, grains, rows: rows_by_cell } = self;
        rows.filter(|&row| flying.is_none_or(|flying| flying[row] == 0)).find(|&row| {
            let position = [x[row], y[row], z[row]];
            let cell = position.map(|at| nearest_whole(f32::from_bits(at)));
            let [a, b, c] = centre_of(cell);
            if (a ^ position[0]) | (b ^ position[1]) | (c ^ position[2]) != 0
                || !grid.contains(cell)
            {
                return true;
            }
            let word = grid.word(cell);
            if (grains[word] | grid.walls[word]) & bit(cell) != 0 {
                return true;
            }
            grains[word] |= bit(cell);
            rows_by_cell[word][cell[0] as usize % 64] = row as u32;
            false
        })
    }

    #[inline(always)]
    pub fn content(&self, cell: Cell) -> Content {
        match self.grid.place(cell) {
            Place::Inside(cell) if self.grains[self.grid.word(cell)] & bit(cell) != 0 => {
                Content::Grain
            }
            Place::Inside(cell) if !self.grid.has_wall(cell) => Content::Empty,
            Place::Inside(_) | Place::Solid => Content::Wall,
            Place::Open => Content::Outside,
        }
    }

    /// The row of the grain in a cell, if there is one.
    #[inline(always)]
    pub fn grain(&self, cell: Cell) -> Option<usize> {
        let Place::Inside(cell) = self.grid.place(cell) else { return None };
        let word = self.grid.word(cell);
        (self.grains[word] & bit(cell) != 0)
            .then(|| self.rows[word][cell[0] as usize % 64] as usize)
    }

    /// Puts a grain in a cell inside the grid, in place of any other.
    #[inline]
    pub fn put(&mut self, cell: Cell, row: usize) {
        let word = self.grid.word(cell);
        self.grains[word] |= bit(cell);
        self.rows[word][cell[0] as usize % 64] = row as u32;
    }

    #[inline]
    pub fn clear(&mut self, cell: Cell) {
        let word = self.grid.word(cell);
        self.grains[word] &= !bit(cell);
    }

    /// The 64 cells from `first` rightwards.
    #[inline(always)]
    pub fn window(&self, first: Cell) -> Window {
        let [x, y, z] = first;
        let below = |count: i32| 1u64.unbounded_shl(count.max(0) as u32).wrapping_sub(1);
        let mut window = Window::default();
        match self.grid.place([0, y, z]) {
            Place::Solid => return Window { walls: !0, ..window },
            Place::Open => window.outside = !0,
            Place::Inside(start) => {
                let line = self.grid.word(start)..self.grid.word(start) + self.grid.words();
                window.grains = bits_from(&self.grains[line.clone()], x);
                window.walls = bits_from(&self.grid.walls[line], x);
            }
        }
        if x < 0 || x + 64 > self.grid.size[0] {
            let beyond = [below(-x), !below(self.grid.size[0] - x)];
            for (cells, side) in beyond.into_iter().zip(self.grid.sides[0]) {
                match side {
                    Side::Solid => window.walls |= cells,
                    Side::Open => window.outside |= cells,
                    Side::Wrap => window.unknown |= cells,
                }
            }
            window.outside &= !window.walls;
        }
        window
    }

    /// Fills in those of a window's unknown cells that are `wanted`.
    pub fn wrapped(&self, mut window: Window, first: Cell, wanted: u64) -> Window {
        for x in ones(window.unknown & wanted) {
            let content = self.content(add(first, [x as i32, 0, 0]));
            window.grains |= u64::from(content == Content::Grain) << x;
            window.walls |= u64::from(content == Content::Wall) << x;
        }
        window
    }
}

/// The 64 bits of a line from bit `first` on, with zeros beyond its ends.
#[inline]
fn bits_from(line: &[u64], first: i32) -> u64 {
    let word = |index: i32| u128::from(line.get(index as usize).copied().unwrap_or(0));
    ((word((first >> 6) + 1) << 64 | word(first >> 6)) >> (first & 63)) as u64
}

#[inline]
pub(super) fn add(a: Cell, b: Cell) -> Cell {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}
