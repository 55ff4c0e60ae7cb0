//! Finds the rows in which a spreadsheet sums up those above. It takes a label and the right
//! numbers; one without the other is a point, or is refused where it could be either.

use std::collections::BTreeSet;

use super::numbers::Cell;
use super::rows::Row;

/// Labels that hardly name a point.
#[rustfmt::skip]
const LABELS: [&str; 33] = [
    "total", "totals", "subtotal", "sub-total", "grand total", "sum", "sums", "σ", "∑",
    "average", "avg", "mean", "median", "count", "stdev",
    "summe", "gesamt", "ergebnis", "gesamtergebnis", "mittelwert", "somme", "total général",
    "moyenne", "totale", "totaal", "suma", "summa", "razem", "итого", "合計", "合计", "总计", "합계",
];
/// Labels that may as well name a point, as may any with the word "total" in it.
const EXTREMES: [&str; 4] = ["min", "max", "minimum", "maximum"];

/// Each follows the words "line N".
#[derive(Debug, thiserror::Error)]
pub enum Doubt {
    #[error(
        "is labelled `{0}`, but does not hold the sums of the rows above; remove it, or rename \
         it if it is a point"
    )]
    WrongSums(String),
    #[error(
        "holds the sums of the rows above, but has no label; remove it, label it `Total`, or \
         move it up if it is a point"
    )]
    NoLabel,
}

/// What is known of the points so far.
#[derive(Default)]
pub struct Totals {
    all: Tally,
    /// Since the last row of totals.
    group: Tally,
    /// The words of the first point, which therefore label no totals.
    first_texts: BTreeSet<String>,
    /// Where the latest point starts, if it looks like the sum of all before it.
    suspect: Option<usize>,
}

#[derive(Default)]
struct Tally {
    rows: f64,
    axes: [Axis; 3],
}

#[derive(Clone, Copy, Default)]
struct Axis {
    sum: f64,
    magnitude: f64,
    least: f64,
    most: f64,
}

type Position = [Option<f64>; 3];

impl Totals {
    /// Whether the row sums up others. If not, it is counted as a point.
    pub fn sum_up(&mut self, row: &Row, start: usize) -> Result<bool, Doubt> {
        let position: Position =
            [0, 1, 2].map(|axis| row.cell(*row.header.positions.get(axis)?).number());
        let texts = (0..row.cells.len()).filter(|&column| matches!(row.cells[column], Cell::Text));
        for written in texts.map(|column| row.text(column)) {
            if self.all.rows == 0.0 {
                self.first_texts.insert(written.into());
            }
            if self.first_texts.contains(written) {
                continue;
            }
            let label = written.trim_end_matches([':', ' ']).to_lowercase();
            let is_plain = LABELS.contains(&label.as_str());
            // Cells are saved as they are shown, so a plain label's numbers may be rounded.
            let agrees = |value: fn(&Axis, f64) -> f64| {
                let slack = if is_plain { 0.01 } else { 1e-9 };
                [&self.all, &self.group].iter().any(|tally| tally.agrees(position, slack, value))
            };
            let is_summary = match label.as_str() {
                _ if is_plain => agrees(|axis, _| axis.sum) || agrees(|axis, rows| axis.sum / rows),
                label if EXTREMES.contains(&label) && self.all.rows > 1.0 => {
                    let is_least = label.starts_with("min");
                    agrees(if is_least { |axis, _| axis.least } else { |axis, _| axis.most })
                }
                label => label.contains("total") && agrees(|axis, _| axis.sum),
            };
            if is_summary {
                (self.group, self.suspect) = (Tally::default(), None);
                return Ok(true);
            } else if is_plain {
                return Err(Doubt::WrongSums(written.into()));
            }
        }
        self.suspect = self.is_unmistakably_summed(position).then_some(start);
        self.all.add(position);
        self.group.add(position);
        Ok(false)
    }

    /// To be asked once all rows are read.
    pub fn check_last(&self) -> Result<(), (usize, Doubt)> {
        self.suspect.map_or(Ok(()), |start| Err((start, Doubt::NoLabel)))
    }

    /// The corners of a square, or 1, 2, 3 and 6, add up by chance.
    fn is_unmistakably_summed(&self, position: Position) -> bool {
        let Tally { rows, axes } = &self.all;
        let is_beyond = |axis: &&Axis| !(axis.least..=axis.most).contains(&axis.sum);
        let is_plain = |axis: &Axis| axis.sum.fract() == 0.0 && *rows < 5.0;
        *rows >= 3.0
            && self.all.agrees(position, 1e-9, |axis, _| axis.sum)
            && axes.iter().filter(is_beyond).count() >= 2
            && !axes.iter().all(is_plain)
    }
}

impl Tally {
    fn add(&mut self, position: Position) {
        for (axis, value) in self.axes.iter_mut().zip(position.map(Option::unwrap_or_default)) {
            (axis.least, axis.most) = match self.rows {
                0.0 => (value, value),
                _ => (axis.least.min(value), axis.most.max(value)),
            };
            axis.sum += value;
            axis.magnitude += value.abs();
        }
        self.rows += 1.0;
    }

    /// Whether each coordinate that is given is `value` of its axis and the number of rows.
    fn agrees(&self, position: Position, slack: f64, value: impl Fn(&Axis, f64) -> f64) -> bool {
        let mut pairs = self.axes.iter().zip(position);
        self.rows > 0.0
            && pairs.all(|(axis, given)| {
                let expected = value(axis, self.rows);
                let slack = slack * expected.abs().max(axis.magnitude / self.rows);
                given.is_none_or(|given| (given - expected).abs() <= slack)
            })
    }
}
