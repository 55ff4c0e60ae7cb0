//! All our use of `egui_graph`, whose interface changes often. It pans and zooms, selects, drags
//! and aligns the nodes.
//!
//! Its nodes are given nothing to draw and no sockets. It would scale what it draws as a picture,
//! which blurs text, and it starts a wire only from just outside a node; so cards are painted and
//! ports are sensed on the screen instead. A node costs it about as much as a window costs egui, so of
//! a crowd of cards it is given only those that the pointer could act on.

use eframe::egui::{self, Key, Pos2, Rect, Response, Stroke, Ui, UiBuilder};
use egui_graph::node::Node;
use egui_graph::{Graph, NodeId, ResizeBehavior};

use super::view::{View, ZOOMS};
use super::{GraphEditor, Selection};
use crate::editor::theme;

/// With more cards in view than this, or while the view moves, only those near the pointer are
/// given to the widget. Otherwise all in view are, so that a screen reader finds them.
const CROWD: usize = 160;
/// How near that is, on the screen.
const NEAR: f32 = 60.0;

/// What the widget remembers.
#[derive(Default)]
pub struct Widget {
    view: egui_graph::View,
    /// Where on the graph the main button went down, until the frame after it is let go.
    pressed_at: Option<Pos2>,
    /// What was in view a frame ago.
    seen: Option<Rect>,
}

/// What the pointer did to the canvas, and to each card that is at hand.
pub struct Responses {
    pub background: Response,
    pub cards: Vec<(usize, Response)>,
}

impl GraphEditor {
    /// The cards that the pointer could act on in this frame.
    fn at_hand(&mut self, ui: &Ui, view: View) -> Vec<usize> {
        let to_graph = view.to_screen(self.rect).inverse();
        let (pointer, is_down, is_pressed) = ui.input(|input| {
            let at = input.pointer.latest_pos().map(|at| to_graph * at);
            (at, input.pointer.primary_down(), input.pointer.primary_pressed())
        });
        if is_pressed {
            self.widget.pressed_at = pointer.filter(|_| self.pointer.is_some());
        }
        let pressed_at = self.widget.pressed_at;
        self.widget.pressed_at.take_if(|_| !is_down);
        let seen = to_graph * self.rect.expand(10.0);
        let moved = |old: Rect| old.min.distance(seen.min) + old.max.distance(seen.max);
        let is_at_rest = self.widget.seen.replace(seen).is_none_or(|old| moved(old) < 0.1);
        if !is_at_rest {
            ui.ctx().request_repaint();
        }
        let mut in_view = self.scene.shown().filter(|card| seen.intersects(card.rect()));
        let takes_all = is_at_rest && in_view.nth(CROWD).is_none();
        // A box may be being drawn, and the view may have been pulled away from where it began.
        let near = Rect::from_points(&Vec::from_iter(pointer.into_iter().chain(pressed_at)));
        let near = near.expand(NEAR / view.zoom.max(0.3));
        let cards = self.scene.cards.iter().enumerate().filter(|(_, card)| {
            let is_held = pressed_at.is_some() && self.selection.nodes.contains(&card.id);
            let is_seen = takes_all && seen.intersects(card.rect());
            !card.hidden && (is_held || is_seen || near.intersects(card.rect()))
        });
        cards.map(|(index, _)| index).collect()
    }

    pub(super) fn show_widget(&mut self, ui: &mut Ui, mut view: View) -> Responses {
        let at_hand = self.at_hand(ui, view);
        let (panel, scene, widget) = (self.rect, &mut self.scene, &mut self.widget.view);
        let with_id = |card: usize| (card, NodeId::new(&scene.cards[card].id));
        let ids: Vec<(usize, NodeId)> = at_hand.into_iter().map(with_id).collect();
        widget.scene_rect = view.to_screen(panel).inverse() * panel;
        widget.layout = ids.iter().map(|&(card, id)| (id, scene.cards[card].at)).collect();
        let graph = Graph::new("graph")
            .background(false)
            .dot_grid(false)
            .zoom_range(ZOOMS)
            .resize_behavior(ResizeBehavior::MaintainView)
            .align_guide_stroke(Stroke::new(1.0, theme::ACCENT.gamma_multiply(0.4)))
            .selected_nodes(self.selection.nodes.iter().map(NodeId::new).collect());

        // It adds to the selection only with Ctrl; we take Shift and the Mac's Command too.
        let (modifiers, deleting) = ui.input_mut(|input| {
            let real = input.modifiers;
            input.modifiers.ctrl |= real.shift || real.command;
            input.modifiers.shift = false;
            (real, input.key_pressed(Key::Delete) || input.key_pressed(Key::Backspace))
        });
        let mut cards = Vec::new();
        let mut inside = ui.new_child(UiBuilder::new().max_rect(panel));
        let shown = graph.show(widget, &mut inside, |ui, show| {
            show.nodes(ui, |nodes, ui| {
                for &(index, id) in &ids {
                    let (card, size) = (&scene.cards[index], scene.cards[index].rect().size());
                    // Otherwise its response would have an id by its order here, which changes.
                    let ui = &mut ui.new_child(UiBuilder::new().id(ui.id().with(id)));
                    let node = Node::from_id(id).max_width(size.x).animation_time(0.0);
                    let response = node.show_or_cull(nodes, ui, |node| {
                        node.framed_with(egui::Frame::NONE, |ui, _| ui.set_min_size(size))
                    });
                    if card.raised {
                        ui.ctx().move_to_top(response.layer_id);
                    }
                    if response.inner().is_some() {
                        cards.push((index, response.into_inner().response));
                    }
                }
            });
        });
        ui.input_mut(|input| input.modifiers = modifiers);

        view.centre = widget.scene_rect.center();
        view.zoom = ZOOMS.clamp(panel.width() / widget.scene_rect.width());
        for (card, id) in &ids {
            let card = &mut scene.cards[*card];
            card.at = widget.layout.get(id).copied().unwrap_or(card.at);
        }
        // It deselects on Delete wherever the pointer is, taking the nodes for removed.
        if let Some(selected) = shown.selection_changed.filter(|_| !deleting) {
            let cards = ids.iter().filter(|(_, id)| selected.contains(id));
            let new = Selection::of(cards.map(|&(card, _)| scene.cards[card].id.clone()));
            if new.nodes != self.selection.nodes {
                self.selection = new;
            }
        }
        self.views.insert(self.place.clone(), view);
        Responses { background: shown.response, cards }
    }
}
