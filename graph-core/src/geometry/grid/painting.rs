//! A set of painted cells, and the text that a node keeps it as.

use std::collections::BTreeMap;
use std::fmt;

use super::{Cell, Grid};

/// Written row by row as runs of columns: `12:3-9,14 13:3-9`. Off layer 0 the row is followed by
/// its layer: `12/2:3-9`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, serde::Deserialize, serde::Serialize)]
pub struct Painting {
    /// The last column of each run, by its row, layer and first column. No two runs touch.
    runs: BTreeMap<[i32; 3], i32>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{0:.40}` is not a row of cells; write `ROW:FIRST-LAST`, as in `12:3-9`")]
pub struct NotARow(String);

impl Painting {
    pub fn parse(text: &str) -> Result<Self, NotARow> {
        let mut runs = Vec::new();
        for line in text.split_whitespace() {
            parse_line(line, &mut runs).ok_or_else(|| NotARow(line.into()))?;
        }
        runs.sort_unstable();
        let mut painting = Self::default();
        runs.into_iter().for_each(|(start, last)| painting.add(start, last));
        Ok(painting)
    }

    pub fn contains(&self, [x, y, z]: Cell) -> bool {
        self.run_over([y, z, x]).is_some()
    }

    /// Paints or erases a cell. One with a negative coordinate is in no grid, and is ignored.
    pub fn set(&mut self, cell: Cell, painted: bool) {
        let [x, y, z] = cell;
        match self.run_over([y, z, x]) {
            None if painted && cell.iter().all(|&at| at >= 0) => {
                let next = self.runs.remove(&[y, z, x.saturating_add(1)]);
                self.add([y, z, x], next.unwrap_or(x));
            }
            Some((first, last)) if !painted => {
                self.runs.remove(&[y, z, first]);
                self.runs.extend((first < x).then(|| ([y, z, first], x - 1)));
                self.runs.extend((x < last).then(|| ([y, z, x + 1], last)));
            }
            _ => {}
        }
    }

    /// The painted cells that lie in a grid, from the floor up and left to right.
    pub fn cells(&self, grid: &Grid) -> impl Iterator<Item = Cell> {
        let runs = self.runs.iter().filter(|&(&[y, z, x], _)| grid.contains([x, y, z]));
        runs.flat_map(|(&[y, z, first], &last)| {
            (first..=last.min(grid.size[0] - 1)).map(move |x| [x, y, z])
        })
    }

    /// Adds a run that touches none that starts after it.
    fn add(&mut self, [y, z, x]: [i32; 3], last: i32) {
        let before = self.run_over([y, z, x - 1]).or(self.run_over([y, z, x]));
        let (first, old_last) = before.unwrap_or((x, last));
        self.runs.insert([y, z, first], last.max(old_last));
    }

    fn run_over(&self, [y, z, x]: [i32; 3]) -> Option<(i32, i32)> {
        let (start, &last) = self.runs.range(..=[y, z, x]).next_back()?;
        (start[..2] == [y, z] && last >= x).then_some((start[2], last))
    }
}

fn parse_line(line: &str, runs: &mut Vec<([i32; 3], i32)>) -> Option<()> {
    let number = |text: &str| text.parse().ok().filter(|&number: &i32| number >= 0);
    let (place, columns) = line.split_once(':')?;
    let (row, layer) = place.split_once('/').unwrap_or((place, "0"));
    for run in columns.split(',') {
        let (first, last) = run.split_once('-').unwrap_or((run, run));
        let (first, last) = (number(first)?, number(last)?);
        runs.push(([number(row)?, number(layer)?, first.min(last)], first.max(last)));
    }
    Some(())
}

impl fmt::Display for Painting {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut line = None;
        for (&[y, z, first], &last) in &self.runs {
            let gap = if line.is_some() { " " } else { "" };
            match line.replace([y, z]) == Some([y, z]) {
                true => f.write_str(",")?,
                false if z == 0 => write!(f, "{gap}{y}:")?,
                false => write!(f, "{gap}{y}/{z}:")?,
            }
            if first == last { write!(f, "{first}")? } else { write!(f, "{first}-{last}")? }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::geometry::grid::Side;

    #[test]
    fn a_painting_holds_what_a_plain_set_does_and_survives_its_text() {
        let grid = Grid::new([12, 2, 2], [[Side::Solid; 2]; 3]).unwrap();
        let mut random = fastrand::Rng::with_seed(3);
        let (mut painting, mut plain) = (Painting::default(), BTreeSet::new());
        for _ in 0..2_000 {
            let cell = [random.i32(0..12), random.i32(0..2), random.i32(0..2)];
            let painted = random.bool();
            painting.set(cell, painted);
            _ = if painted { plain.insert(cell) } else { plain.remove(&cell) };
            assert_eq!(painting.contains(cell), painted);
            assert_eq!(painting.cells(&grid).collect::<BTreeSet<_>>(), plain);
            assert_eq!(Painting::parse(&painting.to_string()).unwrap(), painting);
        }
    }

    #[test]
    fn typed_runs_are_merged_and_huge_ones_cost_nothing() {
        let painting = Painting::parse("1/2:4 0:9-3,5,10,12-2147483647").unwrap();
        assert_eq!(painting.to_string(), "0:3-10,12-2147483647 1/2:4");
        assert!(Painting::parse("3;4").unwrap_err().to_string().contains("`3;4`"));
    }
}
