//! Values as a file holds them.

use std::fmt;

use crate::base::types::Type;

/// A typed-in value. It has no type of its own: its port gives it one, so `5` and `5.0` are
/// the same, and the values of an unknown node survive a save.
#[derive(Clone, Debug, PartialEq, serde::Deserialize, serde::Serialize)]
#[serde(untagged)]
pub enum Literal {
    Bool(bool),
    Number(f64),
    Text(String),
    List(Vec<Literal>),
}

impl Literal {
    /// The value of a port that states no default. `None` if it can only be wired.
    pub fn zero(ty: Type) -> Option<Self> {
        Some(match ty {
            Type::Bool => false.into(),
            Type::Integer | Type::Scalar | Type::Number | Type::Any => 0.into(),
            Type::Vector | Type::Rotation => [0, 0, 0].into(),
            Type::Colour => [1, 1, 1, 1].into(),
            Type::Text | Type::Path | Type::Choice => "".into(),
            Type::Ramp => [[0, 0], [1, 1]].into(),
            Type::Gradient => [[0, 0, 0, 0, 1], [1, 1, 1, 1, 1]].into(),
            Type::Points => Self::List(Vec::new()),
            _ => return None,
        })
    }

    pub fn as_number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            _ => None,
        }
    }

    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// One number of a list. A lone number stands for all of them.
    pub fn part(&self, index: usize) -> Option<f64> {
        match self {
            Self::List(items) => items.get(index)?.as_number(),
            _ => self.as_number(),
        }
    }

    /// A list of exactly `N` numbers.
    pub fn as_numbers<const N: usize>(&self) -> Option<[f64; N]> {
        let Self::List(items) = self else { return None };
        let numbers: Option<Vec<f64>> = items.iter().map(Self::as_number).collect();
        numbers?.try_into().ok()
    }

    /// A list of lists of exactly `N` numbers.
    pub fn as_rows<const N: usize>(&self) -> Option<Vec<[f64; N]>> {
        let Self::List(rows) = self else { return None };
        rows.iter().map(Self::as_numbers).collect()
    }
}

macro_rules! literals {
    ($($value:ident: $ty:ty => $literal:expr;)*) => {$(
        impl From<$ty> for Literal {
            fn from($value: $ty) -> Self {
                $literal
            }
        }
    )*};
}

literals! {
    flag: bool => Self::Bool(flag);
    number: i32 => Self::Number(number.into());
    number: f64 => Self::Number(number);
    // Through the shortest decimal, so that `0.1` is saved as `0.1`.
    number: f32 => Self::Number(number.to_string().parse().unwrap_or(number.into()));
    text: &str => Self::Text(text.into());
    text: String => Self::Text(text);
}

impl<T: Into<Literal>, const N: usize> From<[T; N]> for Literal {
    fn from(items: [T; N]) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

impl<T: Into<Literal>> From<Vec<T>> for Literal {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

impl fmt::Display for Literal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Bool(value) => value.fmt(f),
            Self::Number(value) => value.fmt(f),
            Self::Text(value) => write!(f, "{value:?}"),
            Self::List(items) => {
                let items: Vec<String> = items.iter().map(Self::to_string).collect();
                write!(f, "[{}]", items.join(", "))
            }
        }
    }
}
