//! A grid's size, sides and walls. Grains are not part of it: they are particles.

mod painting;
mod walls;

pub use painting::Painting;

use crate::base::limits;

/// Column, row and layer, or an offset in them. Row 0 is the floor.
pub type Cell = [i32; 3];

/// Cells along one side of a grid. Scalars hold every position, and sums of a few, exactly.
const LONGEST_SIDE: i32 = 1 << 20;

/// What lies beyond one side of a grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Solid,
    /// Nothing: a grain that moves there is deleted.
    Open,
    /// The opposite side.
    Wrap,
}

/// Where a cell that may be outside the grid really is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Inside(Cell),
    Solid,
    Open,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grid {
    pub size: Cell,
    /// The low and the high side of each axis. Either both wrap or neither does.
    pub sides: [[Side; 2]; 3],
    /// One bit a cell, in lines along X that each start a new word.
    pub walls: Vec<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GridError {
    #[error("the grid is {0} × {1} × {2} cells; give each side from 1 to {LONGEST_SIDE}")]
    Side(i32, i32, i32),
    #[error(
        "the grid is {0} × {1} × {2} cells, and the limit is {limit} with the width rounded up to \
         a multiple of 64; make it smaller",
        limit = limits::CELLS
    )]
    TooLarge(i32, i32, i32),
}

impl Grid {
    /// A grid with no walls inside it. If one side wraps, so does the opposite one.
    pub fn new(size: Cell, sides: [[Side; 2]; 3]) -> Result<Self, GridError> {
        let walls = vec![0; Self::check_size(size)?];
        let join =
            |pair: [Side; 2]| if pair.contains(&Side::Wrap) { [Side::Wrap; 2] } else { pair };
        Ok(Self { size, sides: sides.map(join), walls })
    }

    /// How many words of 64 cells a grid of this size takes, or why there can be none.
    pub fn check_size(size: Cell) -> Result<usize, GridError> {
        let [width, height, depth] = size;
        if size.iter().any(|side| !(1..=LONGEST_SIDE).contains(side)) {
            return Err(GridError::Side(width, height, depth));
        }
        let words = (width as u64).div_ceil(64) * height as u64 * depth as u64;
        if words * 64 > limits::CELLS as u64 {
            return Err(GridError::TooLarge(width, height, depth));
        }
        Ok(words as usize)
    }

    /// Width, height and depth. A 2D grid has the depth 1.
    pub fn size(&self) -> [u32; 3] {
        self.size.map(|side| side as u32)
    }

    /// The walls inside the grid, from the floor up.
    pub fn walls(&self) -> impl Iterator<Item = [u32; 3]> {
        let (words, depth) = (self.words() as u32, self.size[2] as u32);
        (0u32..).zip(&self.walls).flat_map(move |(index, &word)| {
            let (line, first) = (index / words, index % words * 64);
            ones(word).map(move |x| [first + x, line / depth, line % depth])
        })
    }

    #[inline]
    pub fn contains(&self, cell: Cell) -> bool {
        let inside = |axis: usize| (cell[axis] as u32) < self.size[axis] as u32;
        inside(0) && inside(1) && inside(2)
    }

    /// Follows wrapping sides. Beyond a corner, solid wins over open.
    #[inline(always)]
    pub fn place(&self, [x, y, z]: Cell) -> Place {
        if self.contains([x, y, z]) { Place::Inside([x, y, z]) } else { self.place_beyond(x, y, z) }
    }

    /// It takes the parts so that callers can keep their cell in registers.
    #[cold]
    fn place_beyond(&self, x: i32, y: i32, z: i32) -> Place {
        let mut cell = [x, y, z];
        let mut open = false;
        for ((at, size), sides) in cell.iter_mut().zip(self.size).zip(self.sides) {
            match sides[usize::from(*at >= 0)] {
                _ if (0..size).contains(at) => {}
                Side::Solid => return Place::Solid,
                Side::Open => open = true,
                Side::Wrap => *at = at.rem_euclid(size),
            }
        }
        if open { Place::Open } else { Place::Inside(cell) }
    }

    /// One spelling for all the offsets that lead to the same place from every cell.
    #[inline]
    pub fn shortest(&self, offset: Cell) -> Cell {
        std::array::from_fn(|axis| {
            let (size, half) = (self.size[axis], self.size[axis] / 2);
            match self.sides[axis][0] {
                Side::Wrap => (offset[axis] % size + half).rem_euclid(size) - half,
                _ => offset[axis].clamp(-size, size),
            }
        })
    }

    /// Words in one line.
    #[inline]
    pub fn words(&self) -> usize {
        (self.size[0] as usize).div_ceil(64)
    }

    /// The line that holds a cell inside the grid.
    #[inline]
    pub fn line(&self, [_, y, z]: Cell) -> usize {
        y as usize * self.size[2] as usize + z as usize
    }

    /// Likewise the word.
    #[inline]
    pub fn word(&self, cell: Cell) -> usize {
        self.line(cell) * self.words() + cell[0] as usize / 64
    }

    /// Of a cell inside the grid.
    #[inline]
    pub fn has_wall(&self, cell: Cell) -> bool {
        self.walls[self.word(cell)] & bit(cell) != 0
    }

    /// Makes a cell inside the grid a wall, or clears it.
    #[inline]
    pub fn set_wall(&mut self, cell: Cell, wall: bool) {
        let index = self.word(cell);
        self.walls[index] = self.walls[index] & !bit(cell) | if wall { bit(cell) } else { 0 };
    }

    /// The cells of the grid whose centres lie in a box, from the floor up and left to right.
    pub fn cells_between(&self, a: [f32; 3], b: [f32; 3]) -> impl Iterator<Item = Cell> + use<> {
        let [xs, ys, zs] = std::array::from_fn(|axis| {
            let (a, b) = (a[axis], b[axis]);
            let (low, high) = if a <= b { (a, b) } else { (b, a) };
            let end = (high.floor() + 1.0) as i32;
            (if low.is_nan() { end } else { low.ceil() as i32 }).max(0)..end.min(self.size[axis])
        });
        ys.flat_map(move |y| zs.clone().map(move |z| (y, z)))
            .flat_map(move |(y, z)| xs.clone().map(move |x| [x, y, z]))
    }
}

/// A cell's bit in its word.
#[inline]
pub fn bit(cell: Cell) -> u64 {
    1 << (cell[0] & 63)
}

/// The set bits of a word, lowest first.
#[inline]
pub fn ones(mut word: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros());
        word &= word.wrapping_sub(1);
        lowest
    })
}
