//! What `--vary` asks for, and the numbering of its combinations.

use floe_graph_core::base::types::Type;
use serde::{Deserialize, Serialize};

use crate::export::run::{Failure, Job, Result};

/// Variations in one sweep.
pub(super) const MOST: usize = 100_000;

/// One varied parameter, with its values as `--set` would take them.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub(super) struct Axis {
    pub name: String,
    pub values: Vec<String>,
}

#[derive(Clone, Copy, Debug, thiserror::Error)]
enum Misuse {
    #[error("write it as NAME=a,b,c or NAME=from:to:count")]
    Name,
    #[error("a range is from:to:count, as in 0:1:5")]
    Range,
    #[error("the count is a whole number from 1 to {MOST}")]
    Count,
}

impl Axis {
    /// Reads `NAME=a,b,c` or `NAME=from:to:count`, and checks every value against the graph.
    pub fn parse(text: &str, job: &Job) -> Result<Self> {
        let misuse = |reason| Failure::usage(format!("--vary {text}: {reason}"));
        let (name, list) = text.split_once('=').ok_or(Misuse::Name).map_err(misuse)?;
        let name = name.trim();
        let ty = job.parameter_type(name)?;
        let wordy = matches!(ty, Type::Text | Type::Path | Type::Choice);
        let compound = !wordy && ty.components().len() != 1 && !list.starts_with('#');
        let values = if !wordy && list.contains(':') {
            range(list, ty == Type::Integer).map_err(misuse)?
        } else {
            let separator = if compound || list.contains(';') { ';' } else { ',' };
            let trim = |value: &str| if wordy { value.into() } else { value.trim().into() };
            list.split(separator).map(trim).collect()
        };
        let mut trial = job.clone();
        values.iter().try_for_each(|value| trial.set(name, value))?;
        Ok(Self { name: name.into(), values })
    }
}

/// Evenly spaced numbers or vectors, with both ends.
fn range(text: &str, whole: bool) -> Result<Vec<String>, Misuse> {
    let [from, to, count] = text.split(':').collect::<Vec<_>>()[..] else {
        return Err(Misuse::Range);
    };
    let numbers = |text: &str| text.split(',').map(|part| part.trim().parse().ok()).collect();
    let (from, to): (Option<Vec<f64>>, Option<Vec<f64>>) = (numbers(from), numbers(to));
    let (from, to) = from.zip(to).filter(|(a, b)| a.len() == b.len()).ok_or(Misuse::Range)?;
    let count = count.trim().parse().ok().filter(|count| (1..=MOST).contains(count));
    let count = count.ok_or(Misuse::Count)?;
    let value = |index: usize| {
        let share = index as f64 / (count - 1).max(1) as f64;
        let part = |(from, to): (&f64, &f64)| match from * (1.0 - share) + to * share {
            number if whole => (number.round() + 0.0).to_string(),
            number => (number as f32).to_string(),
        };
        from.iter().zip(&to).map(part).collect::<Vec<_>>().join(",")
    };
    Ok((0..count).map(value).collect())
}

/// How many combinations there are, if no more than [`MOST`].
pub(super) fn count(axes: &[Axis]) -> Option<usize> {
    let product = axes.iter().try_fold(1_usize, |count, axis| count.checked_mul(axis.values.len()));
    product.filter(|count| (1..=MOST).contains(count))
}

/// The values of the variation with this number, counting from 1. The last axis turns fastest.
pub(super) fn values(axes: &[Axis], number: usize) -> Vec<&str> {
    let mut rest = number - 1;
    let mut values = vec![""; axes.len()];
    for (value, axis) in values.iter_mut().zip(axes).rev() {
        (*value, rest) = (&axis.values[rest % axis.values.len()], rest / axis.values.len());
    }
    values
}
