//! The ids of a cache's frame, which are kept exactly.

use super::column::{Column, Fault};

/// The names of a column of ids, the likeliest first.
pub const NAMES: [&str; 5] = ["id", "ids", "particle_id", "particle id", "particleid"];
/// From here on, an `f64` no longer holds every whole number.
pub const EXACT: u64 = 1 << 53;
/// Where ids are that large, Floe's PLY files have their low 32 bits in this property.
pub const LOW_BITS: &str = "id_low";

/// What a cloud has for a file's id. One below 0 counts back from 2³² if it has 32 bits, so that
/// Get ID gives it as it was, and otherwise from 2⁶⁴.
pub fn id_of(number: i128) -> Option<u64> {
    match i32::try_from(number) {
        Ok(short) => Some((short as u32).into()),
        _ if number < 0 => i64::try_from(number).ok().map(|long| long as u64),
        _ => u64::try_from(number).ok().filter(|&id| id <= i32::MIN as u64),
    }
}

/// Takes the column of ids from among the others, if there is one. An error comes with its heading.
pub(super) fn take(columns: &mut Vec<Column>) -> Option<Result<Vec<u64>, (String, Fault)>> {
    let at = NAMES.iter().find_map(|name| columns.iter().position(|it| it.name == *name))?;
    let Column { heading, values, digits, fault, .. } = columns.remove(at);
    let mut digits = digits.into_iter().peekable();
    let id = |(row, &value): (usize, &f64)| {
        let whole = (value.fract() == 0.0).then_some(value as i128);
        let whole = digits.next_if(|&(of, _)| of == row).map(|(_, exact)| exact).or(whole);
        let cause = || format!("{value} is no id, which is a whole number of at most 64 bits");
        whole.and_then(id_of).ok_or_else(|| Fault { row: Some(row), cause: cause() })
    };
    let ids = fault.map_or_else(|| values.iter().enumerate().map(id).collect(), Err);
    Some(ids.map_err(|fault| (heading, fault)))
}

/// Gives back the digits that PLY's doubles lack.
pub(super) fn restore(ids: &mut Column, low_bits: &[f64]) {
    let exact = |(&near, &low): (&f64, &f64)| {
        let near = near as u64;
        i128::from(near) + i128::from((low as u32).wrapping_sub(near as u32) as i32)
    };
    ids.digits = ids.values.iter().zip(low_bits).map(exact).enumerate().collect();
}
