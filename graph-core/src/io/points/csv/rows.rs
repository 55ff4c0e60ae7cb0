//! Tells a CSV file's rows of data from its other lines.

use csv::StringRecord;

use super::header::Header;
use super::numbers::{Cell, Decimal};

/// What a row below the header may say of the positions.
const UNITS: [&str; 16] = [
    "m", "mm", "cm", "km", "um", "µm", "nm", "in", "ft", "px", "meter", "meters", "metre",
    "metres", "feet", "units",
];

/// Each follows the words "line N".
#[derive(Debug, thiserror::Error)]
pub enum RowError {
    #[error(
        "opens a quote that takes in the rows below it; close it, and write a quote that \
         belongs to the text twice"
    )]
    OpenQuote,
    #[error("could be a point or a comment; remove the line, or the `#` at its start")]
    PointOrComment,
    #[error(
        "has {values} values, but the header names {columns}; if the numbers have decimal \
         commas, save the file with semicolons between the values"
    )]
    TooLong { values: usize, columns: usize },
}

/// One record below the header.
pub struct Row<'a> {
    pub header: &'a Header,
    pub decimal: Decimal,
    /// As it stands in the file.
    pub written: &'a str,
    pub record: &'a StringRecord,
    pub cells: &'a [Cell],
}

impl Row<'_> {
    pub fn cell(&self, column: usize) -> Cell {
        self.cells.get(column).copied().unwrap_or(Cell::Empty)
    }

    pub fn text(&self, column: usize) -> &str {
        self.record.get(column).unwrap_or("").trim()
    }

    /// False for a blank row, a comment, a Markdown fence, units above the first point, or the
    /// header again, as where two files were joined.
    pub fn is_data(&self, is_first: bool) -> Result<bool, RowError> {
        let is_other = self.cells.iter().all(|cell| matches!(cell, Cell::Empty))
            || self.text(0).starts_with("```")
            || self.is_comment()?
            || (is_first && self.is_units())
            || *self.record == self.header.record;
        // A cell may hold line ends, but not whole rows.
        if self.record.as_slice().contains(['\r', '\n']) {
            let mut lines = self.written.trim_start().split(['\r', '\n']);
            let first_is_whole = lines.next().is_some_and(|line| self.line_is_a_point(line));
            let points = lines.filter(|line| self.line_is_a_point(line)).count();
            // The row's own positions may follow a line end.
            if points > usize::from(!is_other && !first_is_whole && self.has_positions()) {
                return Err(RowError::OpenQuote);
            }
        }
        let (values, columns) = (self.cells.len(), self.header.names.len());
        if !is_other && self.cells.iter().skip(columns).any(|cell| !matches!(cell, Cell::Empty)) {
            return Err(RowError::TooLong { values, columns });
        }
        Ok(!is_other)
    }

    fn has_positions(&self) -> bool {
        self.header.positions.iter().all(|&column| self.cell(column).number().is_some())
    }

    /// Whether a line has its positions, were there no quotes.
    fn line_is_a_point(&self, line: &str) -> bool {
        let cells = line.split(char::from(self.header.delimiter));
        let cells: Vec<&str> = cells.map(|cell| cell.trim_matches(['"', ' '])).collect();
        let is_number = |text: &&str| self.decimal.read(text).number().is_some();
        self.header.positions.iter().all(|&column| cells.get(column).is_some_and(is_number))
    }

    /// A first cell such as `#1`, `#ff0000` or `#N/A` starts no comment.
    fn is_comment(&self) -> Result<bool, RowError> {
        let Some(after) = self.text(0).strip_prefix('#') else { return Ok(false) };
        let is_number = |column: usize| self.cell(column).number().is_some();
        // A spreadsheet shows `####` for a number that is too wide for its cell.
        let words = after.trim_start_matches('#');
        if after.is_empty() || words.starts_with(' ') {
            return if self.has_positions() { Err(RowError::PointOrComment) } else { Ok(true) };
        }
        let filled = self.cells.iter().filter(|cell| !matches!(cell, Cell::Empty)).count();
        let fills_a_row = filled > 1 && self.cells.len() == self.header.names.len();
        Ok(!fills_a_row && !(1..self.cells.len()).any(is_number))
    }

    fn is_units(&self) -> bool {
        let is_unit = |&column: &usize| {
            let unit = self.text(column).trim_matches(['(', ')', '[', ']']);
            UNITS.contains(&unit.to_lowercase().as_str())
        };
        let has_no_value = self.cells.iter().all(|cell| matches!(cell, Cell::Empty | Cell::Text));
        let is_rule = self.record.iter().all(|text| text.trim_matches([' ', '-', ':']).is_empty());
        is_rule || (has_no_value && self.header.positions.iter().all(is_unit))
    }
}
