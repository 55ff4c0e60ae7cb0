//! A wire on its way from one port to another.

use std::collections::BTreeSet;

use eframe::egui::emath::TSTransform;
use eframe::egui::{Key, Pos2, Ui};
use floe_graph_core::base::types::Type;
use floe_graph_core::edit::shape::{ROW, Role};
use floe_graph_core::edit::{Edit, History, Input, Scope, Side};

use super::GraphEditor;
use super::scene::{Pin, Scene};
use super::search::Purpose;

/// How far beside a card the pointer may be and still reach its ports, in points on the screen.
const REACH: f32 = 14.0;

pub struct WireDrag {
    /// The end that stays.
    pub anchor: Pin,
    /// The input that the wire was pulled out of, unless it is a new one.
    pub lifted: Option<Pin>,
    /// The loose end, on the graph.
    pub end: Pos2,
    /// The port that it would go to if it were let go now, and why it may not.
    pub target: Option<(Pin, Option<String>)>,
    /// The card under the loose end.
    pub over: Option<usize>,
    /// The cards that it could not go to without closing a cycle.
    barred: BTreeSet<usize>,
}

impl WireDrag {
    /// Dragging from an input that has a wire picks that wire up.
    pub fn new(scene: &Scene, pin: Pin) -> Self {
        let lifted = scene.wires.iter().find(|wire| wire.to == pin);
        let anchor = lifted.map_or(pin, |wire| wire.from);
        let upstream = scene.socket(anchor).side == Side::Output;
        let mut next = vec![Vec::new(); scene.cards.len()];
        for wire in &scene.wires {
            let (near, far) = if upstream { (wire.to, wire.from) } else { (wire.from, wire.to) };
            next[near.card].push(far.card);
        }
        let (mut barred, mut pending) = (BTreeSet::new(), vec![anchor.card]);
        while let Some(card) = pending.pop() {
            if barred.insert(card) {
                pending.extend(&next[card]);
            }
        }
        let lifted = lifted.map(|_| pin);
        Self { anchor, lifted, end: scene.at(pin), target: None, over: None, barred }
    }

    /// The output and the input, if the wire went to `pin`.
    fn ends(&self, scene: &Scene, pin: Pin) -> (Pin, Pin) {
        match scene.socket(self.anchor).side {
            Side::Output => (self.anchor, pin),
            Side::Input => (pin, self.anchor),
        }
    }

    /// How well the wire suits a port: 0 is best, and `None` is not at all.
    pub fn closeness(&self, scene: &Scene, pin: Pin) -> Option<u8> {
        let (from, to) = self.ends(scene, pin);
        let (output, input) = (scene.socket(from), scene.socket(to));
        if output.side == input.side || self.barred.contains(&pin.card) {
            return None;
        }
        match (output.role, input.role) {
            (Role::Expose, Role::Expose) => None,
            (Role::Expose | Role::Stray, _) | (_, Role::Expose | Role::Stray) => Some(3),
            _ => scene.flow(from).ty.closeness(input.port.ty),
        }
    }

    fn refusal(&self, scene: &Scene, scope: Scope, pin: Pin) -> Option<String> {
        if self.closeness(scene, pin).is_some() {
            return None;
        }
        let (from, to) = self.ends(scene, pin);
        Some(match scope.cycle(&scene.cards[from.card].id, &scene.cards[to.card].id) {
            Some(cycle) => format!("this wire would make a cycle: {cycle}"),
            None => scene.flow(from).ty.misfit(scene.socket(to).port.ty),
        })
    }

    /// The port in the row under the loose end. Elsewhere on the card, the one that suits best.
    fn pick(&self, scene: &Scene, card: usize) -> Option<Pin> {
        let side = scene.socket(self.anchor).side;
        let opposite = scene.cards[card].sockets().filter(|(_, socket)| socket.side != side);
        let pins: Vec<Pin> = opposite.map(|(socket, _)| Pin { card, socket }).collect();
        let in_row = |pin: &&Pin| (scene.at(**pin).y - self.end.y).abs() <= ROW as f32 / 2.0;
        let rank = |pin: &&Pin| {
            let closeness = self.closeness(scene, **pin);
            (closeness.is_none(), side == Side::Output && scene.flow(**pin).wired, closeness)
        };
        pins.iter().find(in_row).or_else(|| pins.iter().min_by_key(rank)).copied()
    }

    fn edits(&self, scene: &Scene, pin: Pin) -> Vec<Edit> {
        let (from, to) = self.ends(scene, pin);
        let (source, input) = (scene.as_source(from), scene.as_input(to));
        let lifted = self.lifted.map(|lifted| scene.as_input(lifted));
        let is_same_port = |it: &Input| (&it.node, &it.port) == (&input.node, &input.port);
        if let Some(wire) = lifted.clone().filter(is_same_port) {
            let is_list = scene.socket(to).port.ty == Type::Execute;
            return Vec::from_iter(is_list.then_some(Edit::Reorder { wire, to: input.slot }));
        }
        let connect = match (scene.socket(from).role, scene.socket(to).role) {
            (Role::Expose, _) => Edit::ExposeInput(input),
            (_, Role::Expose) => Edit::ExposeOutput(source),
            _ => Edit::Connect { from: source, to: input },
        };
        [connect].into_iter().chain(lifted.map(Edit::Disconnect)).collect()
    }
}

impl GraphEditor {
    /// Moves the loose end to the pointer, and finds the port there.
    pub(super) fn aim_wire(&mut self, ui: &Ui, scope: Scope, to_screen: TSTransform) {
        self.wire_drag.take_if(|_| ui.input(|input| input.key_pressed(Key::Escape)));
        let (Some(drag), scene) = (&mut self.wire_drag, &self.scene) else { return };
        drag.end = ui.ctx().pointer_latest_pos().map_or(drag.end, |at| to_screen.inverse() * at);
        let distance = |card: usize| scene.cards[card].rect().distance_to_pos(drag.end);
        let nearest = scene.stacking().rev().min_by(|&a, &b| distance(a).total_cmp(&distance(b)));
        drag.over = nearest.filter(|&card| distance(card) * to_screen.scaling <= REACH);
        let pin = drag.over.filter(|&card| card != drag.anchor.card);
        let pin = pin.and_then(|card| drag.pick(scene, card));
        drag.target = pin.map(|pin| (pin, drag.refusal(scene, scope, pin)));
    }

    /// Let go over nothing, a new wire asks for a node and an old one is removed.
    pub(super) fn drop_wire(&mut self, ui: &Ui, history: &mut History, to_screen: TSTransform) {
        let held = ui.input(|input| input.pointer.primary_down());
        let Some(drag) = self.wire_drag.take_if(|_| !held) else { return };
        match (&drag.target, drag.lifted) {
            (Some((_, Some(refusal))), _) => self.notice.refuse(refusal),
            (Some((pin, None)), lifted) => {
                let mut edits = drag.edits(&self.scene, *pin);
                let guess = match (edits.first(), history.scope(&self.place.0)) {
                    (Some(Edit::Connect { from, to }), Some(scope)) => {
                        self.give_up_guess(scope, from, to)
                    }
                    _ => None,
                };
                edits.extend(guess.filter(|_| lifted.is_none()));
                self.edit(history, edits)
            }
            _ if drag.over.is_some() || !self.rect.contains(to_screen * drag.end) => {}
            (None, Some(wire)) => self.edit(history, [Edit::Disconnect(self.scene.as_input(wire))]),
            (None, None) if self.scene.socket(drag.anchor).role == Role::Expose => {}
            (None, None) => {
                let purpose = Purpose::at_end_of(&self.scene, drag.anchor);
                self.open_search(history, to_screen * drag.end, purpose);
            }
        }
    }
}
