//! The kinds of node that a graph may use. The compiler, the menu, the tooltips and the
//! reference page all follow from what is registered here.

pub mod figures;
mod habits;
mod port;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

pub use habits::{Habits, Home, Named, Phase};
pub use port::PortOf;

use super::kind::Wired;
use super::{Lowered, NodeContext, Output};
use crate::base::types::Type;
use crate::document::{Compound, Document, Node};
pub use crate::document::{Port, title_case};
use crate::ir::Scalar;

/// Emits a node's instructions.
type Lower = dyn Fn(&mut NodeContext) -> Lowered + Send + Sync;
/// Runs a row of nodes, given a way to run each of them in turn.
type Together = fn(&mut NodeContext, &dyn Fn(&mut NodeContext)) -> Lowered;
/// Finishes the declaration for one node, whose values decide the rest of its inputs.
type Shape = dyn Fn(&Node, &mut NodeType) -> NodeType + Send + Sync;
/// What a node that makes a note tells those that ask.
type Answer = dyn Fn(&mut NodeContext) -> Lowered<Scalar> + Send + Sync;

/// The lines by which the viewport shows where a node works; a line of one point is a marker.
/// `None` if an input that they need differs between particles.
pub type Figure = fn(figures::Inputs) -> Option<figures::Lines>;

/// One kind of node: its description, and what it does.
#[derive(Clone, Default)]
pub struct NodeType {
    /// The name in files. It never changes.
    pub id: String,
    pub title: String,
    /// The menu that it is in.
    pub category: String,
    pub description: String,
    /// What ICE, Flint, Houdini or Blender call it.
    pub aliases: Vec<String>,
    /// What else the search finds it by: the words of someone who knows what they want, and not
    /// what it is called.
    pub words: &'static str,
    pub habits: Habits,
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
    pub answer: Option<Arc<Answer>>,
    /// Set for a node that acts as one with others of its kind that stand next to it.
    pub together: Option<Together>,
    pub duty: Option<Duty>,
    pub figure: Option<Figure>,
    pub body: Body,
}

/// What Floe's tools use a node for. They find it by this, never by its id. Texts are input ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Duty {
    /// A file with one of these extensions that is dropped on the window goes to its path input.
    Opens(&'static [&'static str]),
    /// The Route tool adds it, to hold a stroke in its points input.
    Route,
    /// The Paint tool works on it. These count its cells along X, Y and Z.
    Grid([&'static str; 3]),
    /// It holds the walls that the Paint tool makes or, with `erase` on, the holes.
    Walls { cells: &'static str, erase: &'static str },
    /// It holds the grains that the Paint tool makes.
    Grains { cells: &'static str },
    /// It only runs other nodes, so lists of steps name the first of those too.
    Runs,
    /// Ungrouping puts it in place of an input that reads an attribute.
    Gets { otherwise: &'static str },
    /// The editor gives this input a formula's editor, which completes these calls.
    Formula { input: &'static str, calls: &'static [&'static str] },
    /// `floe test` fails if it gives no verdict.
    Judges,
    /// The viewport shows with it a mesh or a curve that is not wired to anything yet.
    Draws,
    /// A 3D camera, which can be set from the view.
    Views {
        eye: &'static str,
        target: &'static str,
        angle: &'static str,
        roll: &'static str,
        parallel: &'static str,
    },
    /// The same in 2D.
    Frames { centre: &'static str, width: &'static str, height: &'static str },
}

#[derive(Clone, Default)]
pub enum Body {
    Native(Arc<Lower>),
    /// [`Library::type_of`] makes it native.
    Shaped(Arc<Shape>),
    Compound(Arc<BuiltIn>),
    /// The compiler follows these itself: a cloud's root, a use of one of the document's
    /// compounds, and a compound's Inputs and Outputs.
    #[default]
    Structure,
}

/// A built-in compound.
pub struct BuiltIn {
    compound: Compound,
    /// The types of its nodes, which are the same wherever it is used.
    types: OnceLock<Vec<Option<NodeType>>>,
}

impl NodeType {
    pub fn new(id: &str, title: &str, description: &str) -> Self {
        let [id, title, description] = [id, title, description].map(String::from);
        Self { id, title, description, ..Self::default() }
    }

    /// A built-in compound.
    pub fn compound(id: &str, compound: Compound) -> Self {
        let described = Self::describing(id, &compound);
        let body = Body::Compound(Arc::new(BuiltIn { compound, types: OnceLock::new() }));
        Self { body, ..described }
    }

    fn describing(id: &str, compound: &Compound) -> Self {
        let title = match compound.title.as_str() {
            "" => title_case(id.strip_prefix(Node::LOCAL).unwrap_or(id)),
            title => title.into(),
        };
        Self {
            aliases: compound.aliases.clone(),
            inputs: compound.inputs.iter().map(Port::completed).collect(),
            outputs: compound.outputs.iter().map(Port::completed).collect(),
            ..Self::new(id, &title, &compound.description)
        }
    }

    pub fn aliases(mut self, names: &[&str]) -> Self {
        self.aliases.extend(names.iter().map(|&name| name.into()));
        self
    }

    pub fn answers(
        &mut self,
        answer: impl Fn(&mut NodeContext) -> Lowered<Scalar> + Send + Sync + 'static,
    ) {
        self.answer = Some(Arc::new(answer));
    }

    fn finish(&mut self, body: Body) -> Self {
        Self { body, ..std::mem::take(self) }
    }

    /// Leaves the rest of the declaration to `shape`, which sees the node as it is placed.
    pub fn shaped(
        &mut self,
        shape: impl Fn(&Node, &mut Self) -> Self + Send + Sync + 'static,
    ) -> Self {
        self.finish(Body::Shaped(Arc::new(shape)))
    }

    /// Ends the declaration with the function that gives the node's outputs.
    pub fn lowers(
        &mut self,
        lower: impl Fn(&mut NodeContext) -> Lowered + Send + Sync + 'static,
    ) -> Self {
        self.finish(Body::Native(Arc::new(lower)))
    }

    /// The same, where the function returns the value of one output.
    pub fn gives<K: Wired + 'static>(
        &mut self,
        output: Output<K>,
        lower: impl Fn(&mut NodeContext) -> Lowered<K::Given> + Send + Sync + 'static,
    ) -> Self {
        self.lowers(move |cx| lower(cx).and_then(|value| output.give(cx, value)))
    }

    /// The same for a node that does something: this adds its execute output.
    pub fn runs(
        &mut self,
        lower: impl Fn(&mut NodeContext) -> Lowered + Send + Sync + 'static,
    ) -> Self {
        Port::runs().output(self);
        self.lowers(lower)
    }

    pub fn together(&mut self, run: Together) -> &mut Self {
        self.together = Some(run);
        self
    }

    pub fn duty(self, duty: Duty) -> Self {
        Self { duty: Some(duty), ..self }
    }

    pub fn figure(self, figure: Figure) -> Self {
        Self { figure: Some(figure), ..self }
    }

    pub fn find_input(&self, id: &str) -> Option<&Port> {
        self.inputs.iter().find(|port| port.id == id)
    }

    /// The id of the first input of a type.
    pub fn input_of(&self, ty: Type) -> Option<&str> {
        self.inputs.iter().find(|port| port.ty == ty).map(|port| port.id.as_str())
    }

    /// The index of an output. An empty id means the first, as in a wire's source.
    pub fn output_index(&self, id: &str) -> Option<usize> {
        self.outputs.iter().position(|port| id.is_empty() || port.id == id)
    }
}

#[derive(Clone)]
pub struct Library {
    types: BTreeMap<String, NodeType>,
}

impl Default for Library {
    /// A library with nothing but the roots of a cloud and a field.
    fn default() -> Self {
        let mut library = Self { types: BTreeMap::new() };
        let mut cloud =
            NodeType::new(Node::CLOUD, "Cloud", "A set of particles, and what they do.")
                .aliases(&["ICE Tree", "Point Cloud", "POP Network"]);
        Port::execute(Node::STEPS, "Run from top to bottom in every substep.").input(&mut cloud);
        library.add("Flow", [cloud]);
        library.add("Fields", [super::fields::root().figure(figures::field)]);
        library
    }
}

impl Library {
    /// Registers node types under a menu.
    pub fn add(&mut self, category: &str, types: impl IntoIterator<Item = NodeType>) {
        for ty in types {
            let ty = NodeType { category: category.into(), ..ty };
            assert!(!self.types.contains_key(&ty.id), "`{}` twice", ty.id);
            self.types.insert(ty.id.clone(), ty);
        }
    }

    /// Adds to what is said of every type.
    pub fn annotate(&mut self, annotate: impl FnMut(&mut NodeType)) {
        self.types.values_mut().for_each(annotate);
    }

    /// In order of id.
    pub fn types(&self) -> impl Iterator<Item = &NodeType> {
        self.types.values()
    }

    pub fn get(&self, id: &str) -> Option<&NodeType> {
        self.types.get(id)
    }

    /// The types that have a duty, in order of id.
    pub fn duties(&self) -> impl Iterator<Item = (Duty, &NodeType)> {
        self.types().filter_map(|ty| Some((ty.duty?, ty)))
    }

    pub fn duty_of(&self, node: &Node) -> Option<Duty> {
        self.get(&node.ty)?.duty
    }

    /// The type of `node` with the ports that it really has, or `None` if it is unknown.
    /// `within` is the compound that the node lies in.
    pub fn type_of(
        &self,
        node: &Node,
        within: Option<&Compound>,
        document: &Document,
    ) -> Option<Cow<'_, NodeType>> {
        let ports = |ports: &[_]| ports.iter().map(Port::completed).collect();
        Some(Cow::Owned(match node.ty.as_str() {
            Node::INPUTS => NodeType {
                outputs: ports(&within?.inputs),
                ..NodeType::new(Node::INPUTS, "Inputs", "What is wired into the compound.")
            },
            Node::OUTPUTS => NodeType {
                inputs: ports(&within?.outputs),
                ..NodeType::new(Node::OUTPUTS, "Outputs", "What the compound gives.")
            },
            id if id.starts_with(Node::LOCAL) => NodeType {
                category: "Compounds".into(),
                ..NodeType::describing(id, self.compound_of(node, document)?)
            },
            id => {
                let ty = self.get(id)?;
                let Body::Shaped(shape) = &ty.body else { return Some(Cow::Borrowed(ty)) };
                shape(node, &mut ty.clone())
            }
        }))
    }

    /// If `node` is a built-in compound, the type of each node in it, in order of id.
    pub(super) fn types_in(&self, node: &Node, document: &Document) -> Option<&[Option<NodeType>]> {
        let Body::Compound(built_in) = &self.get(&node.ty)?.body else { return None };
        let BuiltIn { compound, types } = &**built_in;
        let type_of = |node| self.type_of(node, Some(compound), document).map(Cow::into_owned);
        Some(types.get_or_init(|| compound.graph.nodes.values().map(type_of).collect()))
    }

    /// The compound that `node` uses, built in or the document's own.
    pub fn compound_of<'a>(&'a self, node: &Node, document: &'a Document) -> Option<&'a Compound> {
        if let Some(name) = node.ty.strip_prefix(Node::LOCAL) {
            return document.compounds.get(name);
        }
        match &self.get(&node.ty)?.body {
            Body::Compound(built_in) => Some(&built_in.compound),
            _ => None,
        }
    }
}
