//! All our use of `egui_graph`, whose interface changes often. It pans and zooms, selects, drags
//! and aligns the nodes, and shapes the wires.
//!
//! Its nodes are given nothing to draw and no sockets. It would scale what it draws as a picture,
//! which blurs text, and it starts a wire only from just outside a node; so cards are painted and
//! ports are sensed on the screen instead.

use eframe::egui::{self, Key, Pos2, Response, Stroke, Ui, UiBuilder, Vec2};
use egui_graph::edge::EdgeShape;
use egui_graph::node::Node;
use egui_graph::{Graph, NodeId, ResizeBehavior};

use super::view::{View, ZOOMS};
use super::{GraphEditor, Selection};
use crate::editor::theme;

/// The most pieces that a wire is drawn in, however long it is.
const WIRE_PIECES: f32 = 100.0;

/// What the widget remembers.
pub type Widget = egui_graph::View;

/// What the pointer did to the canvas, and to each card that is in view.
pub struct Responses {
    pub background: Response,
    pub cards: Vec<(usize, Response)>,
}

impl GraphEditor {
    pub(super) fn show_widget(&mut self, ui: &mut Ui, mut view: View) -> Responses {
        let (panel, scene, widget) = (self.rect, &mut self.scene, &mut self.widget);
        let ids: Vec<NodeId> = scene.cards.iter().map(|card| NodeId::new(&card.id)).collect();
        widget.scene_rect = view.to_screen(panel).inverse() * panel;
        widget.layout = ids.iter().copied().zip(scene.cards.iter().map(|card| card.at)).collect();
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
                // Their responses have ids by their order here, so that order must not change.
                for (index, card) in scene.cards.iter().enumerate() {
                    let size = card.rect().size();
                    let node = Node::from_id(ids[index]).max_width(size.x).animation_time(0.0);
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
        for (card, id) in scene.cards.iter_mut().zip(&ids) {
            card.at = widget.layout.get(id).copied().unwrap_or(card.at);
        }
        // It deselects on Delete wherever the pointer is, taking the nodes for removed.
        if let Some(selected) = shown.selection_changed.filter(|_| !deleting) {
            let cards = scene.cards.iter().zip(&ids).filter(|(_, id)| selected.contains(id));
            let new = Selection::of(cards.map(|(card, _)| card.id.clone()));
            if new.nodes != self.selection.nodes {
                self.selection = new;
            }
        }
        self.views.insert(self.place.clone(), view);
        Responses { background: shown.response, cards }
    }
}

/// The points of a wire from an output to an input.
pub fn curve(from: Pos2, to: Pos2) -> Vec<Pos2> {
    let path = EdgeShape::flow(0.5).path((from, Vec2::RIGHT), &[], (to, Vec2::LEFT));
    path.flatten((from.distance(to) / WIRE_PIECES).max(7.0)).collect()
}
