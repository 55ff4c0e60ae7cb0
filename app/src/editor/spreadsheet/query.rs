//! Which rows of a sheet the spreadsheet shows, and in what order.

use floe_graph_core::base::problem::did_you_mean;
use rayon::prelude::*;

use super::sheet::{Column, Sheet};

#[derive(Clone, Default, PartialEq)]
pub struct Query {
    /// Comparisons of a column with a number, joined by `and` and `or`.
    pub filter: String,
    /// A column's name, and whether the largest come first.
    pub sort: Option<(String, bool)>,
}

#[derive(Debug, thiserror::Error)]
pub enum BadFilter {
    #[error("compare a column with a number, as in `age > 2`")]
    Comparison,
    #[error("there is no column `{name}`{guess}")]
    Column { name: String, guess: String },
    #[error("`{0}` is not a number")]
    Number(String),
}

type Test = fn(f64, f64) -> bool;

/// Longer signs come before those that they start with. NaN equals NaN, so that it can be found.
const SIGNS: [(&str, Test); 7] = [
    ("<=", |a, b| a <= b),
    (">=", |a, b| a >= b),
    ("!=", |a, b| !same(a, b)),
    ("==", same),
    ("=", same),
    ("<", |a, b| a < b),
    (">", |a, b| a > b),
];

fn same(a: f64, b: f64) -> bool {
    a == b || (a.is_nan() && b.is_nan())
}

impl Query {
    pub fn is_plain(&self) -> bool {
        self.filter.trim().is_empty() && self.sort.is_none()
    }

    /// Rows that tie stay in id order.
    pub fn rows(&self, sheet: Sheet) -> Result<Vec<u32>, BadFilter> {
        let columns = sheet.columns();
        let parse = |all: &str| -> Result<Vec<_>, BadFilter> {
            let clauses = all.split(" and ").filter(|clause| !clause.trim().is_empty());
            clauses.map(|clause| comparison(clause, &columns)).collect()
        };
        let any: Vec<_> = self.filter.split(" or ").map(parse).collect::<Result<_, _>>()?;
        let passes = |&row: &u32| {
            any.iter().any(|all| {
                all.iter().all(|(column, test, value)| test(column.number(row as usize), *value))
            })
        };
        let mut rows: Vec<u32> = (0..sheet.rows() as u32).into_par_iter().filter(passes).collect();
        if let Some((name, descending)) = &self.sort
            && let Some(column) = columns.iter().find(|column| column.name == *name)
        {
            let sign = if *descending { -1.0 } else { 1.0 };
            let key = |row: u32| {
                Some(column.number(row as usize)).filter(|n| !n.is_nan()).unwrap_or(f64::MAX)
            };
            let mut keyed: Vec<(f64, u32)> =
                rows.iter().map(|&row| (sign * key(row) + 0.0, row)).collect();
            keyed.par_sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            rows = keyed.into_iter().map(|(_, row)| row).collect();
        }
        Ok(rows)
    }
}

fn comparison<'a>(
    clause: &str,
    columns: &'a [Column],
) -> Result<(&'a Column<'a>, Test, f64), BadFilter> {
    let split = SIGNS.iter().find_map(|(sign, test)| Some((clause.split_once(sign)?, *test)));
    let ((name, value), test) = split.ok_or(BadFilter::Comparison)?;
    let (name, value) = (name.trim(), value.trim());
    let column = columns.iter().find(|column| column.name == name).ok_or_else(|| {
        let names = columns.iter().map(|column| column.name.as_str());
        BadFilter::Column { name: name.into(), guess: did_you_mean(name, names) }
    })?;
    let value = if value == "nobody" { "-1" } else { value };
    let number = value.parse::<bool>().map(f64::from).or_else(|_| value.parse());
    Ok((column, test, column.stored(number.map_err(|_| BadFilter::Number(value.into()))?)))
}
