//! The size of each node and the rows of its ports. The layout and the canvas both go by this, so
//! a file that was laid out without a window looks right in one.

use std::collections::{BTreeMap, BTreeSet};

use super::{Input, Scope, Side};
use crate::base::types::Type;
use crate::compiler::library::Port;
use crate::document::{Layout, Literal, Node, Source};

/// The height of a node's title bar. Like all lengths here it is in points at full zoom.
pub const HEADER: i32 = 26;
pub const ROW: i32 = 18;
/// Above the first row and below the last.
const MARGIN: i32 = 3;
/// A generous mean width of a letter in a row, and in a title.
const LETTER: f32 = 6.3;
const TITLE_LETTER: f32 = 7.0;
const WIDTHS: [i32; 2] = [100, 300];
/// Room for the titles of a cloud's steps.
const CLOUD_WIDTH: i32 = 170;
/// A link's name gets room for so many letters, and one more for its tag.
const LINK_LETTERS: usize = 18;
/// So many inputs always show. Later ones fold away while they are untouched.
const UNFOLDED: usize = 3;

#[derive(Clone, Debug)]
pub struct Shape {
    pub title: String,
    /// The node's menu, or `None` if its type is unknown.
    pub category: Option<String>,
    /// With the folded sockets hidden.
    pub size: [i32; 2],
    /// From top to bottom. The folded ones come last, and lie below `size`.
    pub sockets: Vec<Socket>,
}

/// A place where a wire can end.
#[derive(Clone, Debug)]
pub struct Socket {
    pub side: Side,
    pub port: Port,
    /// The place in an execute port's list.
    pub slot: usize,
    pub role: Role,
    /// Of the row's middle, from the node's top. A lone output lies in the title bar.
    pub y: i32,
    pub label: String,
    pub holds: Holds,
    /// Whether the parameter that it holds is only its own keys.
    pub is_keyed: bool,
    /// The name of its wire, if that is a link.
    pub link: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Plain,
    /// The free place at the end of an execute port's list.
    Spare,
    /// Shown only when the node is unfolded.
    Folded,
    /// A wire names this port, but the node's type has none such or is unknown.
    Stray,
    /// On a compound's Inputs or Outputs: wiring it exposes a new port.
    Expose,
}

/// What an input takes.
#[derive(Clone, Debug, PartialEq)]
pub enum Holds {
    Nothing,
    Wire(Source),
    Parameter(String),
    Attribute(String),
    Value(Literal),
}

impl Holds {
    /// For an execute port, its first wire.
    pub fn of(node: &Node, port: &Port) -> Self {
        (node.wires.get(&port.id).and_then(|sources| sources.first()).cloned().map(Self::Wire))
            .or_else(|| node.parameters.get(&port.id).cloned().map(Self::Parameter))
            .or_else(|| node.values.get(&port.id).cloned().map(Self::Value))
            .or_else(|| port.attribute.clone().map(Self::Attribute))
            .or_else(|| port.default.clone().map(Self::Value))
            .unwrap_or(Self::Nothing)
    }
}

impl Shape {
    pub fn input(&self, input: &Input) -> Option<usize> {
        let wanted = (Side::Input, &input.port, input.slot);
        self.sockets.iter().position(|socket| (socket.side, &socket.port.id, socket.slot) == wanted)
    }

    /// An empty id means the first output.
    pub fn output(&self, port: &str) -> Option<usize> {
        let fits = |socket: &Socket| port.is_empty() || socket.port.id == port;
        self.sockets.iter().position(|socket| socket.side == Side::Output && fits(socket))
    }

    pub fn folded(&self) -> usize {
        self.sockets.iter().filter(|socket| socket.role == Role::Folded).count()
    }
}

impl Socket {
    fn new(side: Side, port: Port, role: Role) -> Self {
        Self {
            side,
            label: port.label.clone(),
            port,
            slot: 0,
            role,
            y: 0,
            holds: Holds::Nothing,
            is_keyed: false,
            link: None,
        }
    }

    /// What the row shows after its label.
    pub fn text(&self) -> String {
        match &self.holds {
            Holds::Nothing | Holds::Wire(_) => String::new(),
            Holds::Parameter(_) if self.is_keyed => "keyed".into(),
            Holds::Parameter(name) | Holds::Attribute(name) => name.clone(),
            Holds::Value(value) => brief(self.port.ty, value),
        }
    }

    fn width(&self) -> f32 {
        // Short numbers all get the same room, so that a node keeps its width as one is dragged.
        let least = match (&self.holds, self.port.ty) {
            (Holds::Value(_), Type::Ramp | Type::Gradient) => 9,
            (Holds::Value(Literal::List(_)), Type::Vector | Type::Rotation) => 9,
            (Holds::Value(_), _) => 5,
            _ => self.link.as_ref().map_or(0, |name| name.chars().count().min(LINK_LETTERS) + 1),
        };
        (self.label.chars().count() + self.text().chars().count().max(least)) as f32 * LETTER + 32.0
    }
}

/// A value in a few letters. Nothing for those that are shown as pictures.
fn brief(ty: Type, value: &Literal) -> String {
    match (ty, value) {
        (Type::Colour | Type::Ramp | Type::Gradient, Literal::List(_)) => String::new(),
        (Type::Points, Literal::List(rows)) => format!("{} points", rows.len()),
        (Type::Path, Literal::Text(path)) => path.rsplit(['/', '\\']).next().unwrap_or("").into(),
        (_, Literal::Text(text)) => text.chars().take(80).collect(),
        (_, Literal::Bool(on)) => if *on { "on" } else { "off" }.into(),
        (_, Literal::Number(number)) => match number.abs() {
            size if size >= 1e9 || (size > 0.0 && size < 1e-3) => format!("{number:.1e}"),
            _ => ((number * 1e3).round() / 1e3).to_string(),
        },
        (_, Literal::List(items)) => {
            items.iter().take(4).map(|item| brief(ty, item)).collect::<Vec<_>>().join(", ")
        }
    }
}

impl<'a> Scope<'a> {
    /// The shape of every node, by id.
    pub fn shapes(self) -> BTreeMap<&'a str, Shape> {
        self.shapes_in(&self.graph().layout)
    }

    /// The same with the links of another layout.
    pub(super) fn shapes_in(self, layout: &Layout) -> BTreeMap<&'a str, Shape> {
        let nodes = &self.graph().nodes;
        let mut wired: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
        for source in nodes.values().flat_map(|node| node.wires.values().flatten()) {
            wired.entry(&source.node).or_default().insert(&source.port);
        }
        let shape = |(id, node): (&'a String, _)| {
            let wired_outputs = wired.remove(id.as_str()).unwrap_or_default();
            (id.as_str(), self.shape(id, node, wired_outputs, layout))
        };
        nodes.iter().map(shape).collect()
    }

    fn shape(self, id: &str, node: &Node, wired_outputs: BTreeSet<&str>, layout: &Layout) -> Shape {
        let ty = self.type_of(id);
        let (inputs, outputs) =
            ty.as_ref().map_or((&[][..], &[][..]), |ty| (&ty.inputs, &ty.outputs));
        const UNKNOWN: &str = "This port is unknown.";
        let has = |ports: &[Port], id: &str| ports.iter().any(|port| port.id == id);
        let stray = |side, id| Socket::new(side, Port::new(id, Type::Any, UNKNOWN), Role::Stray);
        let expose = |side| {
            let port = Port::any("+", "Wire this to a port to expose it.").label("Expose").into();
            Socket::new(side, port, Role::Expose)
        };

        let output = |port: &Port| Socket::new(Side::Output, port.clone(), Role::Plain);
        let mut sockets: Vec<Socket> = outputs.iter().map(output).collect();
        let known = |id: &str| has(outputs, id) || (id.is_empty() && !outputs.is_empty());
        let unknown = wired_outputs.iter().filter(|id| !known(id));
        sockets.extend(unknown.map(|id| stray(Side::Output, id)));
        let in_header = usize::from(sockets.len() == 1 && node.ty != Node::INPUTS);
        sockets.extend((node.ty == Node::INPUTS).then(|| expose(Side::Output)));

        for (index, port) in inputs.iter().enumerate() {
            let shows = node.gives(&port.id) || index < UNFOLDED || port.ty == Type::Execute;
            let role = if shows || node.ty == Node::OUTPUTS { Role::Plain } else { Role::Folded };
            let bound =
                node.parameters.get(&port.id).and_then(|it| self.document.parameters.get(it));
            let is_keyed = bound.is_some_and(|parameter| parameter.is_private);
            let socket = Socket { is_keyed, ..Socket::new(Side::Input, port.clone(), role) };
            push_input(&mut sockets, node, socket);
        }
        for id in node.wires.keys().filter(|id| !has(inputs, id)) {
            push_input(&mut sockets, node, stray(Side::Input, id));
        }
        sockets.extend((node.ty == Node::OUTPUTS).then(|| expose(Side::Input)));
        for socket in sockets.iter_mut().filter(|socket| socket.port.ty != Type::Execute) {
            if let Holds::Wire(source) = &socket.holds {
                let name = layout.course(&source.node, id, &socket.port.id).map(|it| &it.name);
                socket.link = name.filter(|name| !name.is_empty()).cloned();
            }
        }

        let category = ty.as_ref().map(|ty| ty.category.clone());
        let mut shape =
            arrange(Shape { title: self.title(id), category, size: [0, 0], sockets }, in_header);
        if node.is_cloud() {
            shape.size[0] = shape.size[0].max(CLOUD_WIDTH);
        }
        shape
    }
}

/// Adds the sockets of one input: for an execute port, one for each wire and a spare.
fn push_input(sockets: &mut Vec<Socket>, node: &Node, socket: Socket) {
    let port = &socket.port;
    let wires = node.wires.get(&port.id).map_or(&[][..], Vec::as_slice);
    let is_list = port.ty == Type::Execute;
    for (slot, source) in wires.iter().enumerate() {
        let label = match slot {
            0 if is_list => format!("1  {}", port.label),
            0 => port.label.clone(),
            _ => (slot + 1).to_string(),
        };
        sockets.push(Socket { slot, label, holds: Holds::Wire(source.clone()), ..socket.clone() });
    }
    if wires.is_empty() {
        sockets.push(Socket { holds: Holds::of(node, port), ..socket });
    } else if is_list {
        sockets.push(Socket { slot: wires.len(), role: Role::Spare, label: "+".into(), ..socket });
    }
}

/// Gives the sockets their rows and the node its size. The first `in_header` sockets need no row.
fn arrange(mut shape: Shape, in_header: usize) -> Shape {
    let folds = shape.folded() > 1;
    for socket in shape.sockets.iter_mut().filter(|socket| !folds && socket.role == Role::Folded) {
        socket.role = Role::Plain;
    }
    shape.sockets.sort_by_key(|socket| socket.role == Role::Folded);
    let (header, rows) = shape.sockets.split_at_mut(in_header);
    header.iter_mut().for_each(|socket| socket.y = HEADER / 2);
    let mut width = shape.title.chars().count() as f32 * TITLE_LETTER + 40.0;
    // The row that unfolds the node lies between the two kinds.
    let mut shown = i32::from(folds);
    for (row, socket) in (0..).zip(rows) {
        let folded = socket.role == Role::Folded;
        socket.y = HEADER + MARGIN + (row + i32::from(folded)) * ROW + ROW / 2;
        if !folded {
            width = width.max(socket.width());
            shown += 1;
        }
    }
    let width = ((width / 10.0).ceil() as i32).saturating_mul(10).clamp(WIDTHS[0], WIDTHS[1]);
    shape.size = [width, if shown == 0 { HEADER } else { HEADER + shown * ROW + 2 * MARGIN }];
    shape
}
