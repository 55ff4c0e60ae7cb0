//! One value of a running graph.

use std::fmt;

use super::Literal;
use crate::base::types::Type;
use crate::base::{Word, math};

/// The value of a parameter, a variable, or one particle's attribute.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Datum {
    /// True or false.
    Bool(bool),
    /// A whole number.
    Integer(i32),
    /// A number.
    Scalar(f32),
    /// X, Y and Z.
    Vector([f32; 3]),
    /// A quaternion: x, y, z, w.
    Rotation([f32; 4]),
    /// Linear red, green and blue, and alpha.
    Colour([f32; 4]),
    /// A triangle, and two barycentric coordinates in it.
    Location(i32, [f32; 2]),
    /// A cloud's number in running order, and the id of one of its particles: -1 for nobody.
    Reference(u16, i32),
}

/// Why a typed-in value does not suit a type.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum LiteralError {
    #[error("expected {0}, but found {1}")]
    Expected(&'static str, Literal),
    #[error("a {0} cannot be typed in; wire one")]
    NeedsWire(Type),
    #[error("{0} is too large; numbers end at 3.4e38")]
    TooLarge(Literal),
    #[error("`{text}` is not an option{hint}")]
    NoOption { text: String, hint: String },
}

impl From<LiteralError> for String {
    fn from(error: LiteralError) -> Self {
        error.to_string()
    }
}

#[doc(hidden)]
impl Datum {
    /// `word` gives each component. A type that no attribute can have reads as a scalar.
    pub fn from_words(ty: Type, word: impl Fn(usize) -> u32) -> Self {
        let float = |i| f32::from_bits(word(i));
        match ty {
            Type::Bool => Self::Bool(word(0) != 0),
            Type::Integer => Self::Integer(word(0) as i32),
            Type::Vector => Self::Vector(std::array::from_fn(float)),
            Type::Rotation => Self::Rotation(std::array::from_fn(float)),
            Type::Colour => Self::Colour(std::array::from_fn(float)),
            Type::Location => Self::Location(word(0) as i32, [float(1), float(2)]),
            Type::Reference(cloud) => Self::Reference(cloud, word(0) as i32),
            _ => Self::Scalar(float(0)),
        }
    }

    /// The components, followed by zeros.
    pub fn words(self) -> [u32; 4] {
        match self {
            Self::Bool(value) => [value.word(), 0, 0, 0],
            Self::Integer(value) | Self::Reference(_, value) => [value.word(), 0, 0, 0],
            Self::Scalar(value) => [value.word(), 0, 0, 0],
            Self::Vector([x, y, z]) => [x, y, z, 0.0].map(f32::to_bits),
            Self::Rotation(parts) | Self::Colour(parts) => parts.map(f32::to_bits),
            Self::Location(triangle, [u, v]) => [triangle.word(), u.word(), v.word(), 0],
        }
    }

    pub fn ty(self) -> Type {
        match self {
            Self::Bool(_) => Type::Bool,
            Self::Integer(_) => Type::Integer,
            Self::Scalar(_) => Type::Scalar,
            Self::Vector(_) => Type::Vector,
            Self::Rotation(_) => Type::Rotation,
            Self::Colour(_) => Type::Colour,
            Self::Location(..) => Type::Location,
            Self::Reference(cloud, _) => Type::Reference(cloud),
        }
    }

    /// What an attribute or variable of this type starts as.
    pub fn initial(ty: Type) -> Self {
        match ty {
            Type::Rotation => Self::Rotation([0.0, 0.0, 0.0, 1.0]),
            Type::Colour => Self::Colour([1.0; 4]),
            Type::Location => Self::Location(-1, [0.0; 2]),
            Type::Reference(cloud) => Self::Reference(cloud, -1),
            _ => Self::from_words(ty, |_| 0),
        }
    }

    /// Reads a typed-in value for a port of type `ty`, or says what that takes.
    pub fn from_literal(literal: &Literal, ty: Type) -> Result<Self, LiteralError> {
        let open = matches!(ty, Type::Number | Type::Any);
        let three = literal.as_numbers::<3>().map(|parts| parts.map(|part| part as f32));
        let four = literal.as_numbers::<4>().map(|parts| parts.map(|part| part as f32));
        let datum = match (ty, literal, three, four) {
            (Type::Bool | Type::Any, &Literal::Bool(value), ..) => Self::Bool(value),
            (Type::Integer, &Literal::Number(n), ..) if f64::from(n as i32) == n => {
                Self::Integer(n as i32)
            }
            (_, &Literal::Number(n), ..) if open || ty == Type::Scalar => Self::Scalar(n as f32),
            (Type::Vector, &Literal::Number(n), ..) => Self::Vector([n as f32; 3]),
            (_, _, Some(parts), _) if open || ty == Type::Vector => Self::Vector(parts),
            (Type::Rotation, _, Some(degrees), _) => Self::from_degrees(degrees),
            (Type::Colour, _, Some([r, g, b]), _) => Self::Colour([r, g, b, 1.0]),
            (_, _, _, Some(parts)) if open || ty == Type::Colour => Self::Colour(parts),
            _ => {
                let wanted = match ty {
                    Type::Bool => "true or false",
                    Type::Integer => "a whole number between -2147483648 and 2147483647",
                    Type::Scalar => "a number",
                    Type::Vector => "three numbers",
                    Type::Rotation => "three angles in degrees",
                    Type::Colour => "three or four numbers",
                    Type::Number | Type::Any => "a number, or a list of three or four",
                    _ => return Err(LiteralError::NeedsWire(ty)),
                };
                return Err(LiteralError::Expected(wanted, literal.clone()));
            }
        };
        if datum.is_finite() { Ok(datum) } else { Err(LiteralError::TooLarge(literal.clone())) }
    }

    pub fn is_finite(self) -> bool {
        let (ty, words) = (self.ty(), self.words());
        (0..4).all(|i| !ty.is_float(i) || f32::from_bits(words[i]).is_finite())
    }

    /// The rotation by degrees about X, then Y, then Z.
    pub fn from_degrees(degrees: [f32; 3]) -> Self {
        let halves = degrees.map(|angle| angle * (std::f32::consts::PI / 180.0) * 0.5);
        Self::Rotation(math::quaternion(halves.map(math::sin), halves.map(math::cos)))
    }
}

impl fmt::Display for Datum {
    /// Takes a precision, as in `{:.3}`.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let list = |f: &mut fmt::Formatter, parts: &[f32]| {
            for (i, part) in parts.iter().enumerate() {
                f.write_str(if i == 0 { "(" } else { ", " })?;
                part.fmt(f)?;
            }
            f.write_str(")")
        };
        match self {
            Self::Bool(value) => write!(f, "{value}"),
            Self::Integer(value) => write!(f, "{value}"),
            Self::Scalar(value) => value.fmt(f),
            Self::Vector(parts) => list(f, parts),
            Self::Rotation(parts) | Self::Colour(parts) => list(f, parts),
            Self::Reference(_, -1) => f.write_str("nobody"),
            Self::Reference(_, id) => write!(f, "particle {id}"),
            Self::Location(..0, _) => f.write_str("nowhere"),
            Self::Location(triangle, parts) => {
                write!(f, "triangle {triangle} at ")?;
                list(f, parts)
            }
        }
    }
}
