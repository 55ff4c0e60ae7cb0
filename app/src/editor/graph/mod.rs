//! The graph panel and the properties panel. Both read the document from a [`History`], change it
//! only by commands, and show whatever [`Feedback`] the rest of the editor has about it.

mod actions;
mod assisting;
mod bar;
mod canvas;
mod clouds;
mod feedback;
mod icons;
mod landing;
mod links;
mod map;
mod menu;
mod outline;
mod paint;
mod properties;
mod route;
mod scene;
mod search;
mod shelf;
mod view;
mod widget;
mod wire_drag;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use eframe::egui::emath::TSTransform;
use eframe::egui::{Pos2, Rect, pos2, vec2};
use floe_graph_core::base::NodePath;
use floe_graph_core::base::problem::Problem;
use floe_graph_core::document::Node;
use floe_graph_core::edit::{Command, Edit, History, Input, UserLibrary};
use floe_graph_core::program::probes::OutputPath;

pub use actions::{Action, GESTURES};
pub use feedback::Feedback;
pub use scene::Drawing;

use super::notice::Notice;
use scene::Scene;
use shelf::Shelf;
use view::View;

/// All that the two panels remember which is not part of the document.
pub struct GraphEditor {
    pub(super) shelf: Shelf,
    /// What the document's asset paths are relative to.
    folder: PathBuf,
    /// The compound that is open.
    place: NodePath,
    /// The cloud that is shown alone, outside any compound.
    cloud: Option<String>,
    selection: Selection,
    /// The outputs whose values are shown.
    shown: BTreeSet<OutputPath>,
    /// For each place that has been visited.
    views: BTreeMap<NodePath, View>,
    /// What the view is to show next, once the panel's size is known.
    aim: Option<Aim>,
    /// The graph panel, on the screen.
    rect: Rect,
    /// The pointer, while it is over the canvas.
    pointer: Option<Pos2>,
    scene: Scene,
    widget: widget::Widget,
    /// Nodes that show their folded inputs.
    unfolded: BTreeSet<NodePath>,
    /// Steps that lie where the editor wired them, and that the user has not wired since.
    guessed: BTreeSet<String>,
    wire_drag: Option<wire_drag::WireDrag>,
    search: Option<search::Search>,
    outline: outline::Outline,
    /// What the open menu is about, and where it is.
    menu: Option<(menu::Subject, Pos2)>,
    notice: Notice,
    keys: actions::Keys,
    inspected: properties::Inspected,
}

/// What is selected in the open graph.
#[derive(Clone, Default, PartialEq)]
struct Selection {
    nodes: BTreeSet<String>,
    wire: Option<Input>,
    /// A comment frame, whose nodes are selected with it.
    frame: Option<usize>,
}

#[derive(Clone, Copy)]
enum Aim {
    All,
    /// All if that can be read, and otherwise the first steps.
    Start,
    Selection,
    /// By its index among the graph's frames.
    Comment(usize),
    /// As little of a move as brings this into view.
    Including(Rect),
    /// The nodes round a point, large enough to read.
    Near(Pos2),
}

impl Selection {
    fn of(nodes: impl IntoIterator<Item = String>) -> Self {
        Self { nodes: nodes.into_iter().collect(), ..Self::default() }
    }

    fn ids(&self) -> Vec<String> {
        self.nodes.iter().cloned().collect()
    }

    fn single(&self) -> Option<&String> {
        self.nodes.first().filter(|_| self.nodes.len() == 1)
    }
}

impl GraphEditor {
    pub fn new(user_library_folder: PathBuf) -> Self {
        Self {
            shelf: Shelf::new(UserLibrary::new(user_library_folder)),
            folder: ".".into(),
            place: NodePath::default(),
            cloud: None,
            selection: Selection::default(),
            shown: BTreeSet::new(),
            views: BTreeMap::new(),
            aim: None,
            rect: Rect::from_min_size(Pos2::ZERO, vec2(800.0, 600.0)),
            pointer: None,
            scene: Scene::default(),
            widget: widget::Widget::default(),
            unfolded: BTreeSet::new(),
            guessed: BTreeSet::new(),
            wire_drag: None,
            search: None,
            outline: outline::Outline::default(),
            menu: None,
            notice: Notice::default(),
            keys: actions::Keys::default(),
            inspected: properties::Inspected::default(),
        }
    }

    /// The compound node whose graph is open. Empty for the document's own graph.
    pub fn entered(&self) -> &NodePath {
        &self.place
    }

    pub fn selection(&self) -> Vec<NodePath> {
        self.selection.nodes.iter().map(|id| self.place.join(id)).collect()
    }

    /// The outputs that have Show Values on.
    pub fn shown(&self) -> &BTreeSet<OutputPath> {
        &self.shown
    }

    pub(super) fn hide(&mut self, output: &OutputPath) {
        self.shown.remove(output);
    }

    /// Opens the graph that a node is in, selects the node and brings it to the middle.
    pub(super) fn reveal(&mut self, node: &NodePath) {
        if let Some((id, place)) = node.0.split_last() {
            self.go_to(NodePath(place.into()));
            self.selection = Selection::of([id.clone()]);
            self.aim = Some(Aim::Selection);
        }
    }

    /// Adds a node in the middle of the view, and selects it.
    pub(super) fn add(&mut self, node: Node, history: &mut History) {
        self.add_assisted(history, Edit::Add { node, at: self.middle() });
    }

    /// The cards and wires of the open graph, as they were last drawn.
    pub fn drawing(&self) -> Drawing {
        self.scene.drawing()
    }

    pub fn zoom(&self) -> f32 {
        self.view().zoom
    }

    fn view(&self) -> View {
        self.views.get(&self.place).copied().unwrap_or_default()
    }

    fn to_screen(&self) -> TSTransform {
        self.view().to_screen(self.rect)
    }

    /// The point of the graph that the pointer is on.
    fn on_graph(&self) -> Option<Pos2> {
        self.pointer.map(|pointer| self.to_screen().inverse() * pointer)
    }

    /// Coming out of a compound selects its node.
    fn go_to(&mut self, place: NodePath) {
        let left = self.place.0.get(place.0.len()).filter(|_| self.place.0.starts_with(&place.0));
        self.selection = Selection::of(left.cloned());
        self.place = place;
        (self.wire_drag, self.search, self.menu) = (None, None, None);
    }

    fn catch_up(&mut self, history: &History, feedback: &Feedback) {
        self.folder = feedback.folder.unwrap_or(".".as_ref()).into();
        self.follow(history);
    }

    /// Makes the scene anew after an undo or an edit, and lets go of whatever that has taken out.
    fn follow(&mut self, history: &History) {
        if self.scene.is_of(history.revision(), &self.place) {
            return;
        }
        let scope = loop {
            match history.scope(&self.place.0) {
                Some(scope) => break scope,
                None => drop(self.place.0.pop()),
            }
        };
        let find =
            |node: &NodePath| node.0.split_last().and_then(|(id, at)| history.scope(at)?.node(id));
        self.shown.retain(|(node, _)| find(node).is_some());
        let Selection { nodes, wire, frame } = &mut self.selection;
        nodes.retain(|id| scope.node(id).is_some());
        wire.take_if(|wire| scope.source(wire).is_none());
        frame.take_if(|frame| *frame >= scope.graph().layout.frames.len());
        (self.wire_drag, self.menu) = (None, None);
        let router = std::mem::take(&mut self.scene.router);
        let new = Scene::new(scope, history.revision(), &self.place, router);
        let old = std::mem::replace(&mut self.scene, new);
        self.hide_other_clouds();
        // Whatever has added a node, such as a problem's fix or an undo, it is to be seen.
        let come = self.scene.shown().filter(|card| old.find(&card.id).is_none());
        if let [card] = Vec::from_iter(come.take(2))[..]
            && old.place == self.place
            && self.views.contains_key(&self.place)
        {
            self.aim.get_or_insert(Aim::Including(card.rect()));
        }
    }

    /// Says why a command was refused. Gives the ids that it made if it was not.
    fn judge(&mut self, outcome: Result<Vec<String>, Problem>) -> Option<Vec<String>> {
        outcome.map_err(|problem| self.notice.refuse(problem)).ok()
    }

    /// Does some edits to the open graph as one step.
    fn edit(&mut self, history: &mut History, edits: impl IntoIterator<Item = Edit>) {
        let commands = edits.into_iter().map(|edit| Command::Graph(self.place.clone(), edit));
        self.judge(history.apply(Command::All(commands.collect())));
    }
}

fn to_document(at: Pos2) -> [i32; 2] {
    [at.x.round() as i32, at.y.round() as i32]
}

fn from_document([x, y]: [i32; 2]) -> Pos2 {
    pos2(x as f32, y as f32)
}
