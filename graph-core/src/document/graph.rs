//! Nodes, wires, compounds and their layout.

use std::collections::BTreeMap;
use std::fmt;

use super::{Course, Literal};
use crate::base::types::Type;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Graph {
    /// By id. An id holds neither `.` nor `/`.
    pub nodes: BTreeMap<String, Node>,
    pub layout: Layout,
}

impl Graph {
    /// A course goes with its wire.
    pub fn forget_lost_courses(&mut self) {
        self.layout.wires.retain(|course| {
            let sources = self.nodes.get(&course.to).and_then(|node| node.wires.get(&course.port));
            let is_there = sources.is_some_and(|all| all.iter().any(|it| it.node == course.from));
            is_there && !course.is_plain()
        });
    }

    pub fn drop_comments(&mut self) {
        self.layout.comments.clear();
        self.nodes.values_mut().for_each(|node| node.comment.clear());
    }
}

/// An input takes its wire, else its parameter, else its value, else the port's default.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    /// A library name such as `add_force`, or `compound:NAME`.
    pub ty: String,
    /// Shown in place of the type's title, unless empty.
    pub label: String,
    /// What the file says about it in `//` comments.
    pub comment: String,
    /// A muted node does nothing, and passes on its first input that fits the output.
    pub muted: bool,
    /// See [`Node::stream_or_default`].
    pub stream: Option<u32>,
    pub values: BTreeMap<String, Literal>,
    /// Input port to parameter name.
    pub parameters: BTreeMap<String, String>,
    /// By input port. Only an execute port has several, which run in order.
    pub wires: BTreeMap<String, Vec<Source>>,
}

impl Node {
    /// The type of the root of a cloud of particles.
    pub const CLOUD: &str = "cloud";
    /// The type of the root of a cloud of voxels.
    pub const FIELD: &str = "field";
    /// The execute input of either root that runs in every step.
    pub const STEPS: &str = "steps";
    /// Inside a compound, the type of the node whose outputs are the compound's inputs.
    pub const INPUTS: &str = "inputs";
    /// Inside a compound, the type of the node whose inputs are the compound's outputs.
    pub const OUTPUTS: &str = "outputs";
    /// Starts the type of a node that uses one of the document's own compounds.
    pub const LOCAL: &str = "compound:";

    pub fn new(ty: impl Into<String>) -> Self {
        Self { ty: ty.into(), ..Self::default() }
    }

    /// Whether it is a root, of particles or of voxels.
    pub fn is_cloud(&self) -> bool {
        self.ty == Self::CLOUD || self.ty == Self::FIELD
    }

    /// Whether an input has a wire, a parameter or a value.
    pub fn gives(&self, port: &str) -> bool {
        self.wires.get(port).is_some_and(|wires| !wires.is_empty())
            || self.parameters.contains_key(port)
            || self.values.contains_key(port)
    }

    /// Removes whatever it gives to an input.
    pub(crate) fn forget(&mut self, port: &str) {
        self.wires.remove(port);
        self.parameters.remove(port);
        self.values.remove(port);
    }

    /// The node's share of its random stream: the saved one, or else a hash of its id.
    ///
    /// A node's whole stream is the wrapping sum of its share and those of the compound nodes
    /// around it. So two uses of a compound differ, and grouping changes no random number as
    /// long as it gives the new compound node the stream 0.
    pub fn stream_or_default(&self, id: &str) -> u32 {
        self.stream.unwrap_or_else(|| crate::base::hash::text(id))
    }
}

/// The output end of a wire, written `node.port`, or `node` for the node's first output.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Source {
    pub node: String,
    /// Empty for the first output.
    pub port: String,
}

impl From<&str> for Source {
    fn from(text: &str) -> Self {
        let (node, port) = text.split_once('.').unwrap_or((text, ""));
        Self { node: node.into(), port: port.into() }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.port.as_str() {
            "" => f.write_str(&self.node),
            port => write!(f, "{}.{port}", self.node),
        }
    }
}

/// Where things lie in the editor. It never affects a result, and any of it may be missing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layout {
    /// Top left corners, by node id.
    pub positions: BTreeMap<String, [i32; 2]>,
    pub frames: Vec<Frame>,
    /// In the order of [`Course::wire`].
    pub wires: Vec<Course>,
    /// The `//` comments of the graph's text, but for those of its nodes.
    pub comments: BTreeMap<Anchor, String>,
}

impl Layout {
    pub fn course(&self, from: &str, to: &str, port: &str) -> Option<&Course> {
        let found = self.wires.binary_search_by(|course| course.wire().cmp(&[to, port, from]));
        found.ok().map(|at| &self.wires[at])
    }

    /// Replaces any that the wire had.
    pub fn set_course(&mut self, course: Course) {
        match self.wires.binary_search_by(|other| other.wire().cmp(&course.wire())) {
            Ok(at) if course.is_plain() => drop(self.wires.remove(at)),
            Ok(at) => self.wires[at] = course,
            Err(_) if course.is_plain() => {}
            Err(at) => self.wires.insert(at, course),
        }
    }
}

/// What a comment stands above, in the text of a document or a compound.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Anchor {
    Start,
    /// By its key, such as `settings`.
    Section(&'static str),
    /// A parameter or a port, by its section and name.
    Item(&'static str, String),
    /// Nothing: the comment ends the file.
    End,
}

/// A comment drawn round some nodes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame {
    pub title: String,
    pub text: String,
    pub nodes: Vec<String>,
}

/// A graph with exposed ports.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Compound {
    pub title: String,
    pub description: String,
    /// Other names that the search knows it by.
    pub aliases: Vec<String>,
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
    pub graph: Graph,
}

/// An input or an output. A compound's are kept as its file has them; see [`Port::completed`].
#[derive(Clone, Debug, PartialEq)]
pub struct Port {
    /// What files and wires refer to. It never changes: renaming a port changes only its label.
    pub id: String,
    pub label: String,
    pub ty: Type,
    pub description: String,
    /// `None` if the completed port can only be wired.
    pub default: Option<Literal>,
    /// An attribute that the input reads while it has no wire, parameter or value.
    pub attribute: Option<String>,
    /// The slider's ends. Values outside them are allowed.
    pub range: Option<[f64; 2]>,
    /// A lower value is refused, if it is typed in or follows from parameters.
    pub least: Option<f64>,
    pub unit: String,
    /// The options of a [`Type::Choice`].
    pub choices: Vec<String>,
    pub handle: Option<Handle>,
    /// A native node reads this input for other elements than its own, such as its neighbours.
    pub deferred: bool,
    /// A native node's program is shaped by this input, so it takes no keys.
    pub is_fixed: bool,
}

impl Port {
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
            is_fixed: false,
        }
    }

    /// With the label and the default that a compound's file may leave out.
    pub fn completed(&self) -> Self {
        let label = if self.label.is_empty() { title_case(&self.id) } else { self.label.clone() };
        let first_choice = self.choices.first().map(|first| first.as_str().into());
        let default = self.default.clone().or(first_choice).or(Literal::zero(self.ty));
        Self { label, default, ..self.clone() }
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

/// How the viewport lets the user drag a port's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handle {
    Position,
    /// An arrow from the node's first position, or from the origin.
    Direction,
    /// A circle round the node's first position, or round the origin.
    Radius,
    /// A length, or one along each axis, which the scale handles stretch.
    Size,
}
