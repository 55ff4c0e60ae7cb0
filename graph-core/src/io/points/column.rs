//! One column of a point file, with its numbers as the file gives them.

use super::ply::Kind;
use crate::base::types::Type;

pub struct Column {
    /// In Floe's spelling.
    pub name: String,
    /// In the file's.
    pub heading: String,
    /// Bool, integer or scalar.
    pub ty: Type,
    pub stored: Stored,
    /// One for each row, unless there is a fault.
    pub values: Vec<f64>,
    /// Of ids: the rows whose values have lost digits, in order, and their exact numbers.
    pub digits: Vec<(usize, i128)>,
    pub fault: Option<Fault>,
}

/// What a file says of the range of a column's numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stored {
    Byte,
    /// 0 to 65,535.
    Word,
    Integer,
    Float,
    Text,
}

/// Why a column cannot be used.
pub struct Fault {
    /// From 0; `None` if it lies in the header.
    pub row: Option<usize>,
    pub cause: String,
}

impl From<Kind> for Stored {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::U8 => Self::Byte,
            Kind::U16 => Self::Word,
            Kind::F32 | Kind::F64 => Self::Float,
            _ => Self::Integer,
        }
    }
}

impl Column {
    pub fn new(name: &str, ty: Type, stored: Stored, values: Vec<f64>) -> Self {
        let (name, heading) = (name.into(), name.into());
        Self { name, heading, ty, stored, values, digits: Vec::new(), fault: None }
    }

    /// Whole numbers count or name things, so those that a scalar would round become integers,
    /// or are a fault.
    pub fn keep_whole_numbers(&mut self) {
        if self.ty != Type::Scalar || self.fault.is_some() {
            return;
        }
        let values = &self.values;
        let mut rounded: Vec<usize> =
            (0..values.len()).filter(|&row| is_rounded(values[row], self.stored)).collect();
        let Some(&first) = rounded.first() else { return };
        let row = if values.iter().copied().all(is_integer) {
            self.ty = Type::Integer;
            return;
        } else if values.iter().all(|value| value.fract() == 0.0) {
            rounded.into_iter().find(|&row| !is_integer(values[row])).unwrap_or(first)
        } else {
            // Among fractions they are measurements, which may be rounded but must stay apart.
            rounded.retain(|&row| values[row].abs() < 2_f64.powi(53));
            rounded.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
            let merge = |pair: &&[usize]| {
                let (a, b) = (values[pair[0]], values[pair[1]]);
                a != b && a as f32 == b as f32
            };
            let Some(pair) = rounded.windows(2).find(merge) else { return };
            pair[1]
        };
        let cause = format!(
            "{} cannot be kept exactly, as integers go up to {} and scalars have seven digits",
            values[row],
            i32::MAX
        );
        self.fault = Some(Fault { row: Some(row), cause });
    }

    /// The bits that a cloud stores for the values, as `ty`.
    pub fn words(&self, ty: Type) -> Vec<u32> {
        let word: fn(&f64) -> u32 = match ty {
            Type::Bool => |&value| if value == 0.0 { 0 } else { !0 },
            Type::Integer => |&value| value as i32 as u32,
            _ => |&value| (value as f32).to_bits(),
        };
        self.values.iter().map(word).collect()
    }
}

/// Comparing bits leaves -0 a scalar.
pub fn is_integer(value: f64) -> bool {
    f64::from(value as i32).to_bits() == value.to_bits()
}

/// Whether it is a whole number of up to 64 bits that a scalar would show as another.
fn is_rounded(value: f64, stored: Stored) -> bool {
    let scalar = value as f32;
    // Above this, reading the text may have rounded it already.
    let is_as_written = stored != Stored::Text || value.abs() < 2_f64.powi(53);
    (2_f64.powi(24)..=2_f64.powi(64)).contains(&value.abs())
        && value.fract() == 0.0
        && !(is_as_written && f64::from(scalar) == value)
        && zmij::Buffer::new().format(scalar).parse() != Ok(value)
}
