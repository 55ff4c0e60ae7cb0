//! Whether a typed-in value suits a type.

use super::{Datum, Literal, LiteralError};
use crate::base::problem::hint;
use crate::base::types::Type;

/// Whether `literal` is a value for a port or parameter of type `ty`, or what that takes.
pub fn check_literal(literal: &Literal, ty: Type, choices: &[String]) -> Result<(), LiteralError> {
    fn rows<const N: usize>(literal: &Literal, least: usize) -> bool {
        let finite = |row: &[f64; N]| row.iter().all(|&number| (number as f32).is_finite());
        literal.as_rows().is_some_and(|rows| rows.len() >= least && rows.iter().all(finite))
    }
    let (fits, wanted) = match (ty, literal.as_text()) {
        (Type::Choice, Some(text)) if !choices.is_empty() && !choices.iter().any(|c| c == text) => {
            let hint = hint(text, "the options are", choices.iter().map(|choice| &**choice));
            return Err(LiteralError::NoOption { text: text.into(), hint });
        }
        (Type::Text | Type::Path | Type::Choice, text) => (text.is_some(), "text in quotes"),
        (Type::Ramp, _) => (rows::<2>(literal, 1), "a list of points, each [x, y]"),
        (Type::Gradient, _) => (rows::<5>(literal, 1), "a list of stops, each [x, r, g, b, a]"),
        (Type::Points, _) => (rows::<3>(literal, 0), "a list of points, each [x, y, z]"),
        _ => return Datum::from_literal(literal, ty).map(drop),
    };
    if fits { Ok(()) } else { Err(LiteralError::Expected(wanted, literal.clone())) }
}
