//! A node's description of one of its inputs or outputs.

use crate::base::types::Type;
use crate::document::{CompoundPort, Handle, Literal};

/// Written as `Port::scalar("rate", "Births in each second.").default(100).unit("1/s")`.
#[derive(Clone, Debug, PartialEq)]
pub struct Port {
    /// The name in files. It never changes.
    pub id: String,
    pub label: String,
    pub ty: Type,
    pub description: String,
    /// `None` if the port can only be wired.
    pub default: Option<Literal>,
    /// An attribute that the input reads while it has no wire, parameter or value.
    pub attribute: Option<String>,
    /// The slider's ends. Values outside them are allowed.
    pub range: Option<[f64; 2]>,
    /// A lower value is refused, if it is typed in or follows from parameters.
    pub least: Option<f64>,
    pub unit: String,
    pub choices: Vec<String>,
    pub handle: Option<Handle>,
    /// The node reads this input for other elements than its own, such as its neighbours.
    pub deferred: bool,
}

macro_rules! constructors {
    ($($name:ident: $ty:ident),*) => {$(
        pub fn $name(id: &str, description: &str) -> Self {
            Self::new(id, Type::$ty, description)
        }
    )*};
}

impl Port {
    // Inputs with these ids mean the same in every node, a user's compound too.
    /// What the node sets or gets. It follows the title in lists.
    pub const NAME: &str = "name";
    /// The name of a cloud, which is kept up when that is renamed.
    pub const CLOUD: &str = "cloud";
    /// Runs for each newborn, so the node concerns a particle only at its birth.
    pub const ON_BIRTH: &str = "on_birth";
    /// How the node's ramp or gradient is drawn between its points.
    pub const INTERPOLATION: &str = "interpolation";

    pub fn new(id: &str, ty: Type, description: &str) -> Self {
        Self {
            id: id.into(),
            label: title_case(id),
            ty,
            description: description.into(),
            default: Literal::zero(ty),
            attribute: None,
            range: None,
            least: None,
            unit: String::new(),
            choices: Vec::new(),
            handle: None,
            deferred: false,
        }
    }

    constructors!(
        bool: Bool, integer: Integer, scalar: Scalar, vector: Vector, rotation: Rotation,
        colour: Colour, location: Location, geometry: Geometry, curve: Curve, image: Image,
        neighbours: Neighbours, grid: Grid, execute: Execute, text: Text, path: Path,
        number: Number, any: Any
    );

    /// The first option is the default.
    pub fn choice(id: &str, options: &[&str], description: &str) -> Self {
        Self {
            default: options.first().map(|&first| first.into()),
            choices: options.iter().map(|&option| option.into()).collect(),
            ..Self::new(id, Type::Choice, description)
        }
    }

    pub fn default(self, value: impl Into<Literal>) -> Self {
        Self { default: Some(value.into()), ..self }
    }

    /// Makes the input read an attribute until it is given something else.
    pub fn or_attribute(self, name: &str) -> Self {
        Self { attribute: Some(name.into()), ..self }
    }

    pub fn deferred(self) -> Self {
        Self { deferred: true, ..self }
    }

    pub fn label(self, label: &str) -> Self {
        Self { label: label.into(), ..self }
    }

    pub fn range(self, min: impl Into<f64>, max: impl Into<f64>) -> Self {
        Self { range: Some([min.into(), max.into()]), ..self }
    }

    pub fn least(self, least: impl Into<f64>) -> Self {
        Self { least: Some(least.into()), ..self }
    }

    pub fn unit(self, unit: &str) -> Self {
        Self { unit: unit.into(), ..self }
    }

    pub fn handle(self, handle: Handle) -> Self {
        Self { handle: Some(handle), ..self }
    }
}

impl From<&CompoundPort> for Port {
    fn from(port: &CompoundPort) -> Self {
        let plain = Self::new(&port.id, port.ty, &port.description);
        let first_choice = port.choices.first().map(|first| first.as_str().into());
        Self {
            label: if port.label.is_empty() { plain.label } else { port.label.clone() },
            default: port.default.clone().or(first_choice).or(plain.default),
            attribute: port.attribute.clone(),
            range: port.range,
            least: port.least,
            unit: port.unit.clone(),
            choices: port.choices.clone(),
            handle: port.handle,
            ..plain
        }
    }
}

/// `on_birth` becomes `On Birth`.
pub fn title_case(id: &str) -> String {
    let capitalise = |word: &str| {
        let mut letters = word.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
    };
    id.split('_').map(capitalise).collect::<Vec<_>>().join(" ")
}
