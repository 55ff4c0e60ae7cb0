//! How a node declares one of its inputs or outputs, as in
//! `Port::scalar("rate", "Births in each second.").default(100).unit("1/s")`.

use std::marker::PhantomData;

use super::NodeType;
use crate::base::types::Type;
use crate::compiler::{Input, Neighbours, Output, Reference, Typed, Value, kind};
use crate::document::{Handle, Literal, Port};
use crate::ir::{Bool, Colour, Int, Location, Rotation, Scalar, Vector};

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
        Self::new(Port { is_fixed: true, ..self.0 }).input(node).cast()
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
