//! Values of attributes and wires, as the user reads them.

use floe_graph_core::base::types::Type;
use floe_graph_core::document::Datum;
use glam::{Quat, Vec3};

/// One component as a number. A bool is 0 or 1.
pub fn number(ty: Type, component: usize, bits: u32) -> f64 {
    match (ty, component) {
        (Type::Bool, _) => (bits != 0).into(),
        (Type::Integer, _) | (Type::Location | Type::Reference(_), 0) => bits.cast_signed().into(),
        _ => f32::from_bits(bits).into(),
    }
}

/// One component, to so many significant digits.
pub fn component_text(ty: Type, component: usize, bits: u32, digits: i32) -> String {
    match (ty, component) {
        (Type::Bool, _) => (bits != 0).to_string(),
        (Type::Reference(_), _) if bits == u32::MAX => "nobody".into(),
        (Type::Reference(_), _) => format!("#{bits}"),
        (Type::Integer, _) | (Type::Location, 0) => bits.cast_signed().to_string(),
        _ => short(f32::from_bits(bits), digits),
    }
}

/// A whole value, briefly.
pub fn text(value: Datum) -> String {
    let (ty, words) = (value.ty(), value.words());
    let digits = if ty == Type::Scalar { 4 } else { 3 };
    let parts =
        (0..ty.components().len()).map(|part| component_text(ty, part, words[part], digits));
    match value {
        Datum::Location(..0, _) => value.to_string(),
        _ => parts.collect::<Vec<_>>().join(", "),
    }
}

/// An array, or a value for each neighbour: how many there are, and the first `most`.
pub fn list_text(values: impl ExactSizeIterator<Item = Datum>, most: usize) -> String {
    let count = values.len();
    let item = |value: Datum| match value.ty().components() {
        [_] => text(value),
        _ => format!("({})", text(value)),
    };
    let items = values.take(most).map(item).chain((count > most).then(|| "…".into()));
    format!("[{count}] {}", Vec::from_iter(items).join(", ")).trim_end().into()
}

/// The first three components of a vector or a colour.
pub fn vector(value: Datum) -> Vec3 {
    Vec3::from_slice(&value.words().map(f32::from_bits))
}

/// One number to rank a value by: a vector's length, a rotation's degrees, a colour's brightness.
pub fn magnitude(value: Datum) -> f32 {
    match value {
        Datum::Vector(_) => vector(value).length(),
        Datum::Colour(_) => vector(value).dot(Vec3::new(0.2126, 0.7152, 0.0722)),
        Datum::Rotation(parts) => {
            Quat::from_array(parts).angle_between(Quat::IDENTITY).to_degrees()
        }
        _ => number(value.ty(), 0, value.words()[0]) as f32,
    }
}

/// A scalar to so many significant digits, with no trailing zeros.
pub fn short(value: f32, digits: i32) -> String {
    match value.abs() {
        0.0 => "0".into(),
        size if !size.is_finite() => value.to_string(),
        size @ 1e-4..1e7 => {
            let decimals = (digits - 1 - size.log10().floor() as i32).max(0) as usize;
            let text = format!("{value:.decimals$}");
            if decimals == 0 {
                text
            } else {
                text.trim_end_matches('0').trim_end_matches('.').into()
            }
        }
        _ => format!("{value:.1e}"),
    }
}

#[cfg(test)]
mod tests {
    use super::short;

    #[test]
    fn short_numbers_keep_their_significant_digits_and_nothing_else() {
        let values = [-0.0, 0.5, 100.0, 1200.4, -0.012345, 9.9999, 3e-9, f32::NAN, f32::INFINITY];
        let texts = ["0", "0.5", "100", "1200", "-0.0123", "10", "3.0e-9", "NaN", "inf"];
        assert_eq!(values.map(|value| short(value, 3)), texts);
    }
}
