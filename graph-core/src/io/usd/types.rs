//! What the name of a USD type, such as `color3f[]`, says of its values.

use crate::base::types::Type;

/// How a vector follows a transform.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Point,
    Vector,
    Normal,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Number {
    Bool,
    Integer,
    Half,
    Float,
    #[default]
    Double,
}

/// A type of numbers. Whether it is an array of them makes no difference.
#[derive(Clone, Copy, Debug, Default)]
pub struct Numbers {
    pub number: Number,
    /// How many make one value.
    pub width: usize,
    pub role: Option<Role>,
    pub is_colour: bool,
    pub is_rotation: bool,
}

impl Numbers {
    /// `None` for text and the like.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.trim_end_matches("[]");
        let letters = name.trim_end_matches(|it: char| it.is_ascii_digit());
        let (stem, rest) = name.split_at(name.find(['2', '3', '4', '6']).unwrap_or(name.len()));
        let width = rest.bytes().next().map_or(1, |digit| usize::from(digit - b'0'));
        let by_last_letter = match name.bytes().last() {
            Some(b'h') => Number::Half,
            Some(b'f') => Number::Float,
            _ => Number::Double,
        };
        let (number, width) = match stem {
            "bool" => (Number::Bool, 1),
            _ if name.ends_with("64") && letters.ends_with("int") => (Number::Integer, 1),
            "uchar" | "int" | "uint" => (Number::Integer, width),
            "half" => (Number::Half, width),
            "float" => (Number::Float, width),
            "double" | "timecode" => (Number::Double, width),
            "quath" | "quatf" | "quatd" => (by_last_letter, 4),
            "point" | "vector" | "normal" | "color" | "texCoord" => (by_last_letter, width),
            "matrix" | "frame" => (Number::Double, width * width),
            _ => return None,
        };
        let role = match stem {
            "point" => Some(Role::Point),
            "vector" => Some(Role::Vector),
            "normal" => Some(Role::Normal),
            _ => None,
        };
        let (is_colour, is_rotation) = (stem == "color", stem.starts_with("quat"));
        Some(Self { number, width, role, is_colour, is_rotation })
    }

    /// The type of attribute that holds them, if any does.
    pub fn attribute(self) -> Option<Type> {
        Some(match (self.number, self.width) {
            (Number::Bool, _) => Type::Bool,
            (Number::Integer, 1) => Type::Integer,
            (_, 1) => Type::Scalar,
            (_, 4) if self.is_rotation => Type::Rotation,
            (_, 2 | 3) if !self.is_colour => Type::Vector,
            (_, 3 | 4) => Type::Colour,
            _ => return None,
        })
    }
}
