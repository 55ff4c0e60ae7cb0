//! A node's description of one of its inputs or outputs.

use std::marker::PhantomData;

use super::NodeType;
use crate::base::types::Type;
use crate::compiler::{Input, Neighbours, Output, Reference, Typed, Value, kind};
use crate::document::{CompoundPort, Handle, Literal};
use crate::ir::{Bool, Colour, Int, Location, Rotation, Scalar, Vector};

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

/// A port of the [kind](crate::compiler::kind) `K`, on its way into a node.
#[must_use]
pub struct PortOf<K>(Port, PhantomData<K>);

macro_rules! constructors {
    ($($name:ident: $ty:ident as $kind:ty),*) => {$(
        pub fn $name(id: &str, description: &str) -> PortOf<$kind> {
            PortOf::new(Self::new(id, Type::$ty, description))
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
        bool: Bool as Bool, integer: Integer as Int, scalar: Scalar as Scalar,
        vector: Vector as Vector, rotation: Rotation as Rotation, colour: Colour as Colour,
        reference: REFERENCE as Reference,
        location: Location as Location, number: Number as Value, any: Any as Value,
        neighbours: Neighbours as Neighbours, execute: Execute as kind::Execute,
        geometry: Geometry as kind::Geometry, curve: Curve as kind::Curve,
        image: Image as kind::Image, grid: Grid as kind::Grid,
        text: Text as kind::Text, path: Path as kind::Text,
        name: Text as kind::Name, cloud: Text as kind::Cloud,
        ramp: Ramp as kind::Rows<2>, points: Points as kind::Rows<3>,
        gradient: Gradient as kind::Rows<5>
    );

    pub fn typed<T: Typed>(id: &str, description: &str) -> PortOf<T> {
        PortOf::new(Self::new(id, T::TYPE, description))
    }

    /// For a node that hands a value on without looking into it.
    pub fn of(id: &str, ty: Type, description: &str) -> PortOf<Value> {
        PortOf::new(Self::new(id, ty, description))
    }

    /// The first option is the default.
    pub fn choice(id: &str, options: &[&str], description: &str) -> PortOf<kind::Text> {
        PortOf::new(Self {
            default: options.first().map(|&first| first.into()),
            choices: options.iter().map(|&option| option.into()).collect(),
            ..Self::new(id, Type::Choice, description)
        })
    }

    /// The output of a node that does something.
    pub fn runs() -> PortOf<kind::Execute> {
        Self::execute("execute", "Runs where it is wired to an execute port.")
    }
}

impl<K> PortOf<K> {
    fn new(port: Port) -> Self {
        Self(port, PhantomData)
    }

    pub fn input(self, node: &mut NodeType) -> Input<K> {
        node.inputs.push(self.0);
        Input::at(node.inputs.len() - 1)
    }

    /// An input that takes one value in each step.
    pub fn per_step(self, node: &mut NodeType) -> Input<kind::PerStep<K>> {
        self.input(node).cast()
    }

    /// An input that the program's shape depends on.
    pub fn fixed(self, node: &mut NodeType) -> Input<kind::Fixed<K>> {
        self.input(node).cast()
    }

    pub fn output(self, node: &mut NodeType) -> Output<K> {
        node.outputs.push(self.0);
        Output::at(node.outputs.len() - 1)
    }

    pub fn default(self, value: impl Into<Literal>) -> Self {
        Self::new(Port { default: Some(value.into()), ..self.0 })
    }

    /// Makes the input read an attribute until it is given something else.
    pub fn or_attribute(self, name: &str) -> Self {
        Self::new(Port { attribute: Some(name.into()), ..self.0 })
    }

    pub fn deferred(self) -> Self {
        Self::new(Port { deferred: true, ..self.0 })
    }

    pub fn label(self, label: &str) -> Self {
        Self::new(Port { label: label.into(), ..self.0 })
    }

    pub fn range(self, min: impl Into<f64>, max: impl Into<f64>) -> Self {
        Self::new(Port { range: Some([min.into(), max.into()]), ..self.0 })
    }

    pub fn least(self, least: impl Into<f64>) -> Self {
        Self::new(Port { least: Some(least.into()), ..self.0 })
    }

    pub fn unit(self, unit: &str) -> Self {
        Self::new(Port { unit: unit.into(), ..self.0 })
    }

    pub fn handle(self, handle: Handle) -> Self {
        Self::new(Port { handle: Some(handle), ..self.0 })
    }
}

impl<K> From<PortOf<K>> for Port {
    fn from(port: PortOf<K>) -> Self {
        port.0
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
