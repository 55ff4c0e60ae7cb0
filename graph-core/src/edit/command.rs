//! The list of everything that can be done to a document.

use super::draft::Draft;
use super::{Assist, Fragment, Outcome, Scope, parameters, reorder};
use crate::base::NodePath;
use crate::compiler::library::Library;
use crate::document::{Document, Event, Graph, Key, Literal, Node, Port, Settings, Source};

/// One step of the history.
#[derive(Clone, Debug)]
pub enum Command {
    /// Edits the graph inside a compound node, or the document's own if the path is empty. A
    /// built-in compound is first copied into the document.
    Graph(NodePath, Edit),
    /// Several commands, of which all or none happen.
    All(Vec<Command>),
    /// Gives an input a value wherever it takes its value from: the node, or its parameter.
    SetInput { node: NodePath, port: String, value: Literal, frame: u32 },
    /// Sets the parameter's value, or its key at `frame` if it has keys.
    SetParameter { name: String, value: Literal, frame: u32 },
    /// Sets its tooltip and the ends of its slider.
    DescribeParameter { name: String, description: String, range: Option<[f64; 2]> },
    /// The inputs that use the parameter follow it.
    RenameParameter { name: String, to: String },
    /// The inputs that used the parameter keep its value.
    RemoveParameter(String),
    /// Adds a key, or replaces the one at its frame.
    SetKey { name: String, key: Key },
    /// Replaces them all. Of two at one frame, the later in the list stays.
    SetKeys { name: String, keys: Vec<Key> },
    /// Keys an input with the value that it has at `frame`, whether it is exposed or not.
    KeyInput { node: NodePath, port: String, frame: u32 },
    /// The last key to go leaves its value behind.
    RemoveKey { name: String, frame: f64 },
    /// Changes when a cloud runs.
    MoveCloud { from: usize, to: usize },
    /// Takes them as they are; the compiler reports any that are out of range.
    SetSettings(Settings),
    /// Sets the effect's words in the gallery.
    SetDescription(String),
    /// Adds an event after the others of its frame.
    RecordEvent(Event),
    /// Replaces all recorded events, and puts them in frame order.
    SetEvents(Vec<Event>),
    /// Exactly this document, with what the Edit menu calls the step.
    Replace(Box<Document>, &'static str),
}

/// A change to one graph. Strings are ids of its nodes unless they are named otherwise.
#[derive(Clone, Debug)]
pub enum Edit {
    /// Adds a node under a new id, with its top left corner at `at`.
    Add { node: Node, at: [i32; 2] },
    /// Adds copies of nodes, with the top left corner of them all at `at`.
    Paste { fragment: Fragment, at: [i32; 2] },
    /// Adds copies that keep their wires from nodes that are not copied.
    Duplicate(Vec<String>),
    /// Removes nodes with their wires. A compound's Inputs and Outputs stay.
    Delete(Vec<String>),
    /// Gives nodes new top left corners.
    Move(Vec<(String, [i32; 2])>),
    /// Mutes or unmutes nodes, but never a compound's Inputs or Outputs.
    Mute(Vec<String>, bool),
    /// Sets a node's label, a cloud's name, or the title of one of the document's compounds.
    Rename { node: String, to: String },
    /// Sets what the file says about a node in `//` comments.
    Annotate { node: String, comment: String },
    /// `None` goes back to the port's default.
    SetValue { node: String, port: String, value: Option<Literal> },
    /// Makes a parameter of the input's value.
    ExposeAsParameter { node: String, port: String },
    /// Makes the input follow a parameter, or with `None` keep that parameter's value instead.
    Bind { node: String, port: String, parameter: Option<String> },
    /// Replaces the wire of a data port, or inserts one into an execute port's list.
    Connect { from: Source, to: Input },
    /// Removes the wire that ends there.
    Disconnect(Input),
    /// Gives one of an execute port's wires another place in its list.
    Reorder { wire: Input, to: usize },
    /// Sends a wire through a node.
    Splice { node: String, wire: Input },
    /// Leaves the choice of wires to the nodes' habits.
    Assist(Assist),
    /// Shows a wire as a link of this name, or with an empty one as a line again.
    NameWire { wire: Input, name: String },
    /// Replaces the points that a wire passes.
    Reroute { wire: Input, via: Vec<[i32; 2]> },
    /// Makes a compound of nodes, with no change to any result.
    Group(Vec<String>),
    /// Replaces a compound's node by those inside it, likewise.
    Ungroup(String),
    /// Makes every use of the node's compound use the one in a fragment instead.
    ReplaceCompound { node: String, with: Fragment },
    /// This and the next five apply to the compound whose graph is being edited.
    Describe { title: String, description: String },
    /// Adds an input that is like this one, and feeds it.
    ExposeInput(Input),
    /// Adds an output that passes this one on.
    ExposeOutput(Source),
    /// Replaces the port that has the same id.
    SetPort(Side, Port),
    /// Gives a port another place among those of its side.
    MovePort { side: Side, from: usize, to: usize },
    /// What the port fed keeps the port's default.
    RemovePort(Side, String),
    /// Draws a comment frame round nodes, which leave any other.
    AddFrame(Vec<String>),
    /// Sets a frame's words.
    DescribeFrame { index: usize, title: String, text: String },
    /// Its nodes stay.
    RemoveFrame(usize),
    /// Moves nodes into a frame, or with `None` out of theirs.
    Reframe { nodes: Vec<String>, frame: Option<usize> },
    /// Places every node afresh, drops the reroute points, and makes links of long wires.
    Tidy,
}

/// The input end of a wire.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Input {
    pub node: String,
    pub port: String,
    /// The place in an execute port's list, where anything too large means the end. Otherwise 0.
    pub slot: usize,
}

impl Input {
    pub fn new(node: &str, port: &str, slot: usize) -> Self {
        Self { node: node.into(), port: port.into(), slot }
    }
}

/// A node's inputs or its outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Input,
    Output,
}

impl Command {
    /// What the Edit menu says after "Undo".
    pub fn label(&self) -> &'static str {
        match self {
            Self::Graph(_, edit) => edit.label(),
            Self::All(commands) => commands.first().map_or("Edit", Self::label),
            Self::SetInput { .. } | Self::SetParameter { .. } => "Change Value",
            Self::DescribeParameter { .. } | Self::RenameParameter { .. } => "Edit Parameter",
            Self::RemoveParameter(_) => "Remove Parameter",
            Self::SetKey { .. } | Self::KeyInput { .. } => "Set Key",
            Self::SetKeys { .. } => "Edit Keys",
            Self::RemoveKey { .. } => "Remove Key",
            Self::MoveCloud { .. } => "Reorder Clouds",
            Self::SetSettings(_) => "Change Settings",
            Self::SetDescription(_) => "Edit Description",
            Self::RecordEvent(_) | Self::SetEvents(_) => "Change Events",
            Self::Replace(_, label) => label,
        }
    }

    /// After a refusal the document may be half changed, so the history passes a copy.
    pub(super) fn apply(self, document: &mut Document, library: &Library) -> Outcome {
        match self {
            Self::Graph(place, edit) => {
                let made = edit.apply(Draft::open(document, library, &place)?)?;
                document.graphs_mut().for_each(Graph::forget_lost_courses);
                return Ok(made);
            }
            Self::All(commands) => {
                let mut made = Vec::new();
                for command in commands {
                    made.extend(command.apply(document, library)?);
                }
                return Ok(made);
            }
            Self::SetInput { mut node, port, value, frame } => {
                let id = node.0.pop().unwrap_or_default();
                let scope = Scope::at(document, library, &node.0);
                match scope.and_then(|scope| scope.node(&id)?.parameters.get(&port).cloned()) {
                    Some(name) => parameters::set(document, &name, value, frame)?,
                    None => {
                        Draft::open(document, library, &node)?.set_value(&id, &port, Some(value))?
                    }
                }
            }
            Self::SetParameter { name, value, frame } => {
                parameters::set(document, &name, value, frame)?;
            }
            Self::DescribeParameter { name, description, range } => {
                let parameter = parameters::find(document, &name)?;
                (parameter.description, parameter.range) = (description, range);
            }
            Self::RenameParameter { name, to } => parameters::rename(document, &name, &to)?,
            Self::RemoveParameter(name) => parameters::remove(document, &name),
            Self::SetKey { name, key } => parameters::set_key(document, &name, key)?,
            Self::SetKeys { name, keys } => parameters::set_keys(document, &name, keys)?,
            Self::KeyInput { mut node, port, frame } => {
                let id = node.0.pop().unwrap_or_default();
                let name = Draft::open(document, library, &node)?.keep_keys(&id, &port)?;
                let key = parameters::find(document, &name)?.key_at(frame.into());
                parameters::set_key(document, &name, key)?;
            }
            Self::RemoveKey { name, frame } => parameters::remove_key(document, &name, frame)?,
            Self::MoveCloud { from, to } => reorder(&mut document.clouds, from, to),
            Self::SetSettings(settings) => document.settings = settings,
            Self::SetDescription(text) => document.description = text,
            Self::RecordEvent(event) => {
                let at = document.events.partition_point(|other| other.frame <= event.frame);
                document.events.insert(at, event);
            }
            Self::SetEvents(mut events) => {
                events.sort_by_key(|event| event.frame);
                document.events = events;
            }
            Self::Replace(other, _) => *document = *other,
        }
        Ok(Vec::new())
    }
}

impl Edit {
    fn label(&self) -> &'static str {
        match self {
            Self::Add { .. } => "Add Node",
            Self::Paste { .. } => "Paste",
            Self::Duplicate(_) => "Duplicate",
            Self::Delete(_) => "Delete",
            Self::Move(_) => "Move",
            Self::Mute(_, true) => "Mute",
            Self::Mute(_, false) => "Unmute",
            Self::Rename { .. } => "Rename",
            Self::SetValue { .. } | Self::Bind { .. } => "Change Value",
            Self::ExposeAsParameter { .. } => "Expose as Parameter",
            Self::ReplaceCompound { .. } => "Update Compound",
            Self::Connect { .. } => "Connect",
            Self::Disconnect(_) => "Disconnect",
            Self::Reorder { .. } => "Reorder",
            Self::Splice { .. } => "Splice",
            Self::Assist(assist) => assist.label(),
            Self::NameWire { .. } => "Name Link",
            Self::Reroute { .. } => "Reroute",
            Self::Group(_) => "Group",
            Self::Ungroup(_) => "Ungroup",
            Self::Describe { .. } => "Describe Compound",
            Self::ExposeInput(_) | Self::ExposeOutput(_) => "Expose Port",
            Self::SetPort(..) | Self::MovePort { .. } => "Edit Port",
            Self::RemovePort(..) => "Remove Port",
            Self::AddFrame(_) => "Add Comment",
            Self::DescribeFrame { .. } | Self::Reframe { .. } | Self::Annotate { .. } => {
                "Edit Comment"
            }
            Self::RemoveFrame(_) => "Remove Comment",
            Self::Tidy => "Tidy",
        }
    }

    fn apply(self, mut draft: Draft) -> Outcome {
        draft.pin_positions();
        match self {
            Self::Add { node, at } => return Ok(vec![draft.add(node, at)?]),
            Self::Paste { fragment, at } => {
                return Ok(draft.paste(fragment, at)?.into_values().collect());
            }
            Self::Assist(assist) => return assist.apply(draft),
            Self::Duplicate(ids) => return draft.duplicate(&ids),
            Self::Group(ids) => return Ok(vec![draft.group(&ids)?]),
            Self::Ungroup(id) => return draft.ungroup(&id),
            Self::Rename { node, to } => return Ok(vec![draft.rename(&node, &to)?]),
            Self::Delete(ids) => draft.delete(&ids),
            Self::Move(moves) => draft.move_nodes(moves)?,
            Self::Mute(ids, muted) => {
                for id in ids {
                    let node = draft.node_mut(&id)?;
                    node.muted = muted && !super::nodes::is_boundary(node);
                }
            }
            Self::Annotate { node, comment } => {
                draft.node_mut(&node)?.comment = comment.trim().into()
            }
            Self::SetValue { node, port, value } => draft.set_value(&node, &port, value)?,
            Self::ExposeAsParameter { node, port } => draft.expose_as_parameter(&node, &port)?,
            Self::Bind { node, port, parameter } => draft.bind(&node, &port, parameter)?,
            Self::Connect { from, to } => draft.connect(&from, &to)?,
            Self::Disconnect(wire) => drop(draft.disconnect(&wire)?),
            Self::Reorder { wire, to } => {
                if let Some(sources) = draft.node_mut(&wire.node)?.wires.get_mut(&wire.port) {
                    reorder(sources, wire.slot, to);
                }
            }
            Self::Splice { node, wire } => draft.splice(&node, &wire)?,
            Self::NameWire { wire, name } => draft.name_wire(&wire, &name)?,
            Self::Reroute { wire, via } => draft.reroute(&wire, via)?,
            Self::ReplaceCompound { node, with } => draft.replace_compound(&node, with)?,
            Self::Describe { title, description } => draft.describe(title, description)?,
            Self::ExposeInput(input) => draft.expose_input(&input)?,
            Self::ExposeOutput(source) => draft.expose_output(&source)?,
            Self::SetPort(side, port) => draft.set_port(side, port)?,
            Self::MovePort { side, from, to } => reorder(draft.ports_mut(side)?, from, to),
            Self::RemovePort(side, id) => draft.remove_port(side, &id)?,
            Self::AddFrame(ids) => draft.add_frame(&ids)?,
            Self::DescribeFrame { index, title, text } => {
                if let Some(frame) = draft.graph_mut().layout.frames.get_mut(index) {
                    (frame.title, frame.text) = (title, text);
                }
            }
            Self::RemoveFrame(index) => {
                let frames = &mut draft.graph_mut().layout.frames;
                if index < frames.len() {
                    frames.remove(index);
                }
            }
            Self::Reframe { nodes, frame } => draft.reframe(&nodes, frame),
            Self::Tidy => draft.graph_mut().layout = super::layout::tidy(draft.scope()),
        }
        Ok(Vec::new())
    }
}
