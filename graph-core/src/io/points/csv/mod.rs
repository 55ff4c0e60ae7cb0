//! Reads points from CSV as people save it: with any usual delimiter and decimal mark, and with
//! titles, units, comments, blank rows and totals. Each other row is a point, or is refused.

mod column;
mod header;
mod numbers;
mod rows;
mod totals;

use std::borrow::Cow;
use std::cell::LazyCell;

use column::ColumnReader;
use csv::StringRecord;
use header::{Header, records, single_spaces};
use numbers::Decimal;
use rows::Row;
use totals::Totals;

use super::Purpose;
use super::arrays::CsvArrays;
use super::assemble::{Place, PointFile, assemble};
use crate::base::disk::decode_text;
use crate::io::error::{ReadError, Result};

/// How many rows are asked for their decimal mark.
const ROWS_ASKED: usize = 1_000;

/// The error names the line, but not the file.
pub fn parse(bytes: &[u8], purpose: Purpose) -> Result<PointFile> {
    let text = decode_text(bytes);
    let (header, body) = Header::find(&text)?;
    let body = match header.delimiter {
        b' ' => Cow::Owned(single_spaces(body)),
        _ => Cow::Borrowed(body),
    };
    let lines = LazyCell::new(|| line_starts(&body));
    let line_at = |byte: usize| {
        // A record's place includes the blank lines above it.
        let rest = body.get(byte..).unwrap_or("").trim_start_matches(['\r', '\n']);
        let above = lines.partition_point(|&start| start <= body.len() - rest.len());
        header.line + 1 + above
    };
    let decimal = decimal_mark(&body, header.delimiter);
    let mut readers: Vec<_> =
        header.names.iter().map(|name| ColumnReader::new(name, purpose)).collect();
    let (mut reader, mut record) = (records(&body, header.delimiter), StringRecord::new());
    let (mut starts, mut cells, mut totals) = (Vec::new(), Vec::new(), Totals::default());
    let mut arrays = match header.is_written_by_floe() {
        true => CsvArrays::new(&header.record, &header.names),
        false => CsvArrays::default(),
    };
    while reader.read_record(&mut record).map_err(ReadError::new)? {
        let start = record.position().map_or(0, csv::Position::byte) as usize;
        let refusal = |cause: &dyn std::fmt::Display| ReadError::of_line(line_at(start), cause);
        cells.clear();
        cells.extend(record.iter().map(|text| decimal.read(text.trim())));
        let written = body.get(start..reader.position().byte() as usize).unwrap_or("");
        let row = Row { header: &header, decimal, written, record: &record, cells: &cells };
        if !row.is_data(starts.is_empty()).map_err(|cause| refusal(&cause))?
            || totals.sum_up(&row, start).map_err(|cause| refusal(&cause))?
        {
            continue;
        }
        arrays.push(&record).map_err(|cause| refusal(&cause))?;
        for (index, column) in readers.iter_mut().enumerate() {
            column.push(row.cell(index), row.text(index), starts.len())?;
        }
        starts.try_reserve(1).map_err(|_| "it does not fit in memory")?;
        starts.push(start);
    }
    if !header.is_written_by_floe() {
        totals.check_last().map_err(|(start, cause)| ReadError::of_line(line_at(start), cause))?;
    }
    let columns = readers.into_iter().zip(&header.record).enumerate();
    let columns = columns.filter_map(|(index, column)| (!arrays.has(index)).then_some(column));
    let columns = columns.flat_map(|(reader, heading)| reader.finish(heading.trim())).collect();
    let place =
        |row: Option<usize>| Place::Line(row.map_or(header.line, |row| line_at(starts[row])));
    let file = assemble(starts.len(), columns, header.is_written_by_floe(), purpose, place)?;
    Ok(PointFile { arrays: arrays.finish().map_err(ReadError::new)?, ..file })
}

fn decimal_mark(body: &str, delimiter: u8) -> Decimal {
    let mut reader = records(body, delimiter);
    let mut has_comma = false;
    for record in reader.records().take(ROWS_ASKED).map_while(Result::ok) {
        if record.as_slice().starts_with("# ") {
            continue;
        }
        if let Some(mark) = record.iter().find_map(|text| Decimal::shown_by(text.trim())) {
            return mark;
        }
        has_comma |= record.as_slice().contains(',');
    }
    if has_comma && delimiter == b';' { Decimal::Comma } else { Decimal::Unknown }
}

/// Where each line but the first starts.
fn line_starts(text: &str) -> Vec<usize> {
    let ends = text.match_indices(['\r', '\n']).map(|(at, _)| at);
    ends.filter(|&at| !text[at..].starts_with("\r\n")).map(|at| at + 1).collect()
}
