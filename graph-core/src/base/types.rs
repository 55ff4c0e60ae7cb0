//! What can flow along a wire, and how often it varies.

use std::fmt;

/// The type of a port, a parameter or an attribute.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Deserialize, serde::Serialize,
)]
pub enum Type {
    /// True or false.
    Bool,
    /// A wrapping `i32`.
    Integer,
    /// An `f32`.
    Scalar,
    /// Three scalars. Y is up.
    Vector,
    /// A unit quaternion, typed in as degrees about X, then Y, then Z.
    Rotation,
    /// Red, green and blue in linear light, and a straight alpha.
    Colour,
    /// A triangle's index and two barycentric coordinates. The index is -1 for nowhere.
    Location,
    /// The id of one particle, or -1 for nobody, in the cloud with this number.
    Reference(u16),
    /// A triangle mesh.
    Geometry,
    /// A path through space.
    Curve,
    /// A picture.
    Image,
    /// The particles near each particle.
    Neighbours,
    /// A grid of cells.
    Grid,
    /// Something to do.
    Execute,
    /// A name or a formula. This and the five types after it are fixed while the graph runs.
    Text,
    /// A file's path, relative to the graph's.
    Path,
    /// One of a port's options.
    Choice,
    /// A curve of one scalar against another: rows of `[x, y]`.
    Ramp,
    /// Colour stops: rows of `[x, r, g, b, a]`.
    Gradient,
    /// Rows of `[x, y, z]`.
    Points,
    /// On a port: an integer, scalar, vector or colour, whichever is wired.
    Number,
    /// On a port: any type that an attribute can have.
    Any,
    /// On a port: what a reduction runs over, which is neighbours or an array.
    Over,
}

const NAMES: [(Type, &str); 23] = [
    (Type::Bool, "bool"),
    (Type::Integer, "integer"),
    (Type::Scalar, "scalar"),
    (Type::Vector, "vector"),
    (Type::Rotation, "rotation"),
    (Type::Colour, "colour"),
    (Type::Location, "location"),
    (Type::REFERENCE, "reference"),
    (Type::Geometry, "geometry"),
    (Type::Curve, "curve"),
    (Type::Image, "image"),
    (Type::Neighbours, "neighbours"),
    (Type::Grid, "grid"),
    (Type::Execute, "execute"),
    (Type::Text, "text"),
    (Type::Path, "path"),
    (Type::Choice, "choice"),
    (Type::Ramp, "ramp"),
    (Type::Gradient, "gradient"),
    (Type::Points, "points"),
    (Type::Number, "number"),
    (Type::Any, "any"),
    (Type::Over, "neighbours or array"),
];

impl Type {
    /// On a port: a reference into whichever cloud is wired.
    pub const REFERENCE: Self = Self::Reference(u16::MAX);

    pub fn all() -> impl Iterator<Item = Self> {
        NAMES.into_iter().map(|(ty, _)| ty)
    }

    /// The name in files and messages.
    pub fn name(self) -> &'static str {
        let ty = if let Self::Reference(_) = self { Self::REFERENCE } else { self };
        NAMES.iter().find(|(known, _)| *known == ty).map_or("", |(_, name)| name)
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::all().find(|ty| ty.name() == name)
    }

    /// The suffix of each column of an attribute. Empty for a type that no attribute can have.
    pub fn components(self) -> &'static [&'static str] {
        match self {
            Self::Bool | Self::Integer | Self::Scalar | Self::Reference(_) => &[""],
            Self::Vector => &["x", "y", "z"],
            Self::Rotation => &["x", "y", "z", "w"],
            Self::Colour => &["r", "g", "b", "a"],
            Self::Location => &["triangle", "u", "v"],
            _ => &[],
        }
    }

    /// Whether a component is an `f32`.
    pub fn is_float(self, component: usize) -> bool {
        !matches!(
            (self, component),
            (Self::Bool | Self::Integer, _) | (Self::Location | Self::Reference(_), 0)
        )
    }

    /// Whether an attribute can have this type.
    pub fn is_data(self) -> bool {
        !self.components().is_empty()
    }

    /// Whether values of this type are fixed when the graph is compiled.
    pub fn is_setting(self) -> bool {
        (Self::Text..=Self::Points).contains(&self)
    }

    /// Whether a wire of this type may end at a port of the type `port`.
    pub fn fits(self, port: Self) -> bool {
        use Type::*;
        match (self, port) {
            _ if self == port => true,
            (_, Over) => self == Neighbours || self.fits(Any),
            (Any, _) => port.is_data() || port == Number,
            (_, Any) => self.is_data() || self == Number,
            (Number, Integer | Scalar | Vector | Colour) => true,
            (Integer | Scalar | Vector | Colour, Number) => true,
            (Integer, Scalar) | (Integer | Scalar, Vector) => true,
            (Reference(_), Reference(_)) => self == Self::REFERENCE || port == Self::REFERENCE,
            (Text | Choice, Text | Choice) => true,
            _ => false,
        }
    }

    /// Why a wire of this type does not fit `port`, and what to do about it.
    pub fn misfit(self, port: Self) -> String {
        let advice = match (self, port) {
            (Self::Scalar, Self::Integer) => "; put a To Integer between them",
            (Self::Vector, Self::Scalar) => "; take its Length, or a part with Split Vector",
            (Self::Integer | Self::Scalar, Self::Bool) => "; compare it with a number",
            (Self::Bool, Self::Integer | Self::Scalar | Self::Number) => {
                "; put a To Scalar or an If Value between them"
            }
            (Self::Integer | Self::Scalar, Self::Colour) => "; look it up in a Colour Gradient",
            (Self::Reference(_), Self::Reference(_)) => " into another cloud",
            (Self::Integer, Self::Reference(_)) => "; put a Particle by ID between them",
            (Self::Reference(_), _) if port != Self::Execute => "; read it with Read Particle",
            (_, Self::Execute) => "; store it with a Set node",
            _ => "",
        };
        format!("this port takes {port}, but the wire carries {self}{advice}")
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// How often a value varies. A narrower context promotes silently to a wider one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Context {
    Constant,
    Step,
    Particle,
    /// Per neighbour, or per visit of a cell sweep.
    Neighbour,
    /// Per element of an array.
    Element,
}
