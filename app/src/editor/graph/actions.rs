//! What the menus and the keyboard can do to the graph.

use eframe::egui::{self, Button, Event, Key, KeyboardShortcut, Modifiers, Ui};
use floe_graph_core::base::NodePath;
use floe_graph_core::edit::{Edit, Fragment, History, Scope, Side};

use super::scene::Pin;
use super::search::Purpose;
use super::{Aim, GraphEditor, Selection, to_document};

/// What the pointer does on the graph, for Help.
pub const GESTURES: &[(&str, &str)] = &[
    ("Wheel", "Zoom"),
    ("Middle or right drag", "Pan"),
    ("Right click", "Add a node, or the menu of a node, port or wire"),
    ("Drag on empty space", "Select; with Shift, add to the selection"),
    ("Drag from a port", "Wire; let go on empty space to add a node that fits"),
    ("Drag a wire off its input", "Move, reorder or remove it"),
    ("Drop a node on a wire", "Splice it in"),
    ("Alt click a wire", "Add a reroute point"),
    ("Click a link's name", "Go to the node that gives it"),
    ("Double click a compound", "Enter it"),
    ("Double click a wire", "Show Values"),
    ("Double click from afar", "Zoom in on that label or place"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    AddNode,
    Cut,
    Copy,
    Paste,
    Duplicate,
    Delete,
    SelectAll,
    Mute,
    ShowValues,
    Comment,
    Group,
    Ungroup,
    Enter,
    Leave,
    Tidy,
    FrameAll,
    FrameSelection,
    Find,
}

/// What the keyboard was doing a frame ago.
#[derive(Default)]
pub struct Keys {
    /// A key that ends typing, such as Tab or Enter, is not for the graph.
    was_typing: bool,
    /// The clipboard was asked for, and answers in a later frame.
    awaits_paste: bool,
}

/// In the order of the menu, which is that of the type.
const ACTIONS: [(Action, &str, Modifiers, Key); 18] = [
    (Action::AddNode, "Add Node…", Modifiers::NONE, Key::Tab),
    (Action::Cut, "Cut", Modifiers::COMMAND, Key::X),
    (Action::Copy, "Copy", Modifiers::COMMAND, Key::C),
    (Action::Paste, "Paste", Modifiers::COMMAND, Key::V),
    (Action::Duplicate, "Duplicate", Modifiers::COMMAND, Key::D),
    (Action::Delete, "Delete", Modifiers::NONE, Key::Delete),
    (Action::SelectAll, "Select All", Modifiers::COMMAND, Key::A),
    (Action::Mute, "Mute", Modifiers::NONE, Key::M),
    (Action::ShowValues, "Show Values", Modifiers::NONE, Key::V),
    (Action::Comment, "Add Comment", Modifiers::NONE, Key::C),
    (Action::Group, "Group", Modifiers::COMMAND, Key::G),
    (Action::Ungroup, "Ungroup", Modifiers::COMMAND.plus(Modifiers::SHIFT), Key::G),
    (Action::Enter, "Enter Compound", Modifiers::NONE, Key::I),
    (Action::Leave, "Leave Compound", Modifiers::NONE, Key::U),
    (Action::Tidy, "Tidy Layout", Modifiers::NONE, Key::L),
    (Action::FrameAll, "Frame All", Modifiers::NONE, Key::A),
    (Action::FrameSelection, "Frame Selection", Modifiers::NONE, Key::F),
    (Action::Find, "Find…", Modifiers::COMMAND, Key::F),
];

impl Action {
    pub fn all() -> [Self; 18] {
        ACTIONS.map(|(action, ..)| action)
    }

    pub fn label(self) -> &'static str {
        ACTIONS[self as usize].1
    }

    /// As this system's menus write it.
    pub fn shortcut(self) -> String {
        let (.., modifiers, key) = ACTIONS[self as usize];
        let is_mac = cfg!(target_os = "macos");
        KeyboardShortcut::new(modifiers, key).format(&egui::ModifierNames::NAMES, is_mac)
    }

    fn of(event: &Event) -> Option<Self> {
        match event {
            Event::Cut => Some(Self::Cut),
            Event::Copy => Some(Self::Copy),
            Event::Key { key: Key::Backspace, pressed: true, .. } => Some(Self::Delete),
            Event::Key { key, pressed: true, repeat: false, modifiers, .. } => {
                let mut with_key = ACTIONS.into_iter().filter(|action| action.3 == *key);
                with_key.find(|action| modifiers.matches_exact(action.2)).map(|action| action.0)
            }
            _ => None,
        }
    }
}

impl GraphEditor {
    /// Keys but Find's act on the graph only while the pointer is over it and nothing is being typed.
    pub(super) fn take_keys(&mut self, ctx: &egui::Context, history: &mut History) {
        let typing = ctx.text_edit_focused();
        let typing = std::mem::replace(&mut self.keys.was_typing, typing) || typing;
        let busy = typing || self.search.is_some() || ctx.input(|input| input.pointer.any_down());
        let listens = self.pointer.is_some() && !busy;
        let finds = self.search.is_none() && ctx.memory(|it| it.top_modal_layer().is_none());
        let (mut actions, mut pasted) = (Vec::new(), None);
        ctx.input_mut(|input| {
            input.events.retain(|event| match (event, Action::of(event)) {
                (Event::Paste(text), _) if listens || self.keys.awaits_paste => {
                    pasted = Some(text.clone());
                    false
                }
                (_, Some(action)) if listens || (action == Action::Find && finds) => {
                    actions.push(action);
                    false
                }
                _ => true,
            });
        });
        for action in actions {
            self.perform(action, ctx, history);
        }
        if let Some(text) = pasted {
            self.paste(&text, history);
        }
        self.keys.awaits_paste &= !typing;
    }

    /// Whether the action has anything to act on.
    pub(crate) fn can(&self, action: Action) -> bool {
        let single = self.selection.single().and_then(|id| self.scene.find(id));
        let has_nodes = !self.selection.nodes.is_empty();
        match action {
            Action::Cut | Action::Copy | Action::Duplicate => has_nodes,
            Action::Mute | Action::Comment | Action::Group => has_nodes,
            Action::Delete => has_nodes || self.selection.wire.is_some(),
            Action::ShowValues => !self.selected_outputs().is_empty(),
            Action::Ungroup | Action::Enter => {
                single.is_some_and(|it| self.scene.cards[it].is_compound)
            }
            Action::Leave => !self.place.0.is_empty(),
            _ => true,
        }
    }

    pub(crate) fn perform(&mut self, action: Action, ctx: &egui::Context, history: &mut History) {
        let document = history.document().clone();
        let scope = Scope::at(&document, history.library(), &self.place.0);
        let Some(scope) = scope.filter(|_| self.can(action)) else { return };
        let ids = self.selection.ids();
        ctx.request_repaint();
        match action {
            Action::AddNode => {
                ctx.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
                let at = self.pointer.unwrap_or(self.rect.center() - egui::vec2(160.0, 100.0));
                self.open_search(history, at, Purpose::Add);
            }
            Action::Cut | Action::Copy => {
                let fragment = Fragment::copy(scope, &ids).leaving(&self.folder, scope.library);
                ctx.copy_text(fragment.to_text());
                if action == Action::Cut {
                    self.edit(history, [Edit::Delete(ids)]);
                }
            }
            Action::Paste => {
                self.keys.awaits_paste = true;
                ctx.send_viewport_cmd(egui::ViewportCommand::RequestPaste);
            }
            Action::Duplicate => self.make(history, Edit::Duplicate(ids)),
            Action::Delete => match std::mem::take(&mut self.selection) {
                Selection { wire: Some(wire), .. } => self.edit(history, [Edit::Disconnect(wire)]),
                Selection { frame: Some(at), .. } => self.edit(history, [Edit::RemoveFrame(at)]),
                _ => self.edit(history, [Edit::Delete(ids)]),
            },
            Action::SelectAll => {
                self.selection = Selection::of(self.scene.shown().map(|card| card.id.clone()))
            }
            Action::Mute => {
                let mute = ids.iter().any(|id| scope.node(id).is_some_and(|node| !node.muted));
                self.edit(history, [Edit::Mute(ids, mute)]);
            }
            Action::ShowValues => {
                self.selected_outputs().into_iter().for_each(|pin| self.toggle_values(pin));
            }
            Action::Comment => {
                self.edit(history, [Edit::AddFrame(ids)]);
                let scope = history.scope(&self.place.0);
                let frames = scope.map_or(0, |scope| scope.graph().layout.frames.len());
                self.selection.frame = frames.checked_sub(1);
            }
            Action::Group => self.make(history, Edit::Group(ids)),
            Action::Ungroup => self.make(history, Edit::Ungroup(ids[0].clone())),
            Action::Enter => self.go_to(self.place.join(&ids[0])),
            Action::Leave => self.go_to(NodePath(self.place.0[..self.place.0.len() - 1].into())),
            Action::Tidy => {
                self.edit(history, [Edit::Tidy]);
                self.aim = Some(Aim::All);
            }
            Action::FrameAll => self.aim = Some(Aim::All),
            Action::FrameSelection => self.aim = Some(Aim::Selection),
            Action::Find => self.outline.find(""),
        }
    }

    /// A menu item for an action, left out where it cannot be done.
    pub(super) fn offer(&mut self, ui: &mut Ui, action: Action, history: &mut History) {
        let button = Button::new(action.label()).shortcut_text(action.shortcut());
        if self.can(action) && ui.add(button).clicked() {
            self.perform(action, ui.ctx(), history);
        }
    }

    /// The output of the selected wire, or of each selected node the first that is in use.
    fn selected_outputs(&self) -> Vec<Pin> {
        let scene = &self.scene;
        let of_card = |card: usize| {
            let outputs = scene.cards[card].sockets().filter(|(_, it)| it.side == Side::Output);
            let pins = outputs.map(|(socket, _)| Pin { card, socket });
            pins.filter(|&pin| scene.flow(pin).can_be_shown())
                .min_by_key(|&pin| !scene.flow(pin).wired)
        };
        let wire = self.selection.wire.iter().filter_map(|wire| Some(scene.wire_into(wire)?.from));
        let cards = self.selection.nodes.iter().filter_map(|id| of_card(scene.find(id)?));
        wire.filter(|&pin| scene.flow(pin).can_be_shown()).chain(cards).collect()
    }

    fn paste(&mut self, text: &str, history: &mut History) {
        self.keys.awaits_paste = false;
        let at = self.on_graph().map_or(self.middle(), to_document);
        match Fragment::from_text(text) {
            Ok(fragment) => {
                let fragment = fragment.arriving(&self.folder, history.library());
                self.make(history, Edit::Paste { fragment, at });
            }
            Err(error) => self.notice.refuse(format!("the clipboard holds no nodes ({error})")),
        }
    }
}
