//! What the pointer and the menus do with named links and reroute points.

use eframe::egui::{
    CursorIcon, Key, PointerButton, Pos2, Rect, Sense, TextEdit, Ui, Vec2, text::CCursor,
    text::CCursorRange,
};
use floe_graph_core::base::types::Type;
use floe_graph_core::edit::{Edit, History};

use super::canvas::name;
use super::menu::Subject;
use super::scene::{Pin, Wire};
use super::{GraphEditor, paint, to_document};
use crate::editor::widgets::{distance_to_line, named};

/// The side of the square by which a reroute point is held, on the screen.
const GRIP: f32 = 14.0;

impl GraphEditor {
    fn reroute(&mut self, history: &mut History, wire: usize) {
        let Wire { to, via, .. } = &self.scene.wires[wire];
        let via = via.iter().copied().map(to_document).collect();
        self.edit(history, [Edit::Reroute { wire: self.scene.as_input(*to), via }]);
    }

    /// `at` is on the graph, and on or near the wire.
    pub(super) fn add_reroute_point(&mut self, history: &mut History, wire: usize, at: Pos2) {
        let line = &self.scene.router.route(wire).line;
        let along = |point: Pos2| {
            let pieces = line.windows(2).map(|piece| distance_to_line(point, piece)).enumerate();
            let piece = pieces.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(piece, _)| piece);
            (piece, line.get(piece).map_or(0.0, |start| start.distance(point)))
        };
        let via = &self.scene.wires[wire].via;
        let place = via.iter().filter(|&&other| along(other) < along(at)).count();
        self.scene.wires[wire].via.insert(place, at.round());
        self.reroute(history, wire);
    }

    /// A point is dragged, and removed by a double or a right click.
    pub(super) fn sense_reroute_points(&mut self, ui: &Ui, history: &mut History) {
        let to_screen = self.to_screen();
        let mut changed = None;
        for index in (0..self.scene.wires.len()).filter(|_| paint::shows_ports(to_screen.scaling)) {
            let wire = &self.scene.wires[index];
            if wire.via.is_empty() || !self.scene.is_line(wire) {
                continue;
            }
            let input = self.scene.as_input(wire.to);
            for point in (0..wire.via.len()).rev() {
                let via = &mut self.scene.wires[index].via;
                let grip = Rect::from_center_size(to_screen * via[point], Vec2::splat(GRIP));
                let id = ui.id().with((&input, point));
                let response = ui.interact(grip, id, Sense::click_and_drag());
                name(&response, || {
                    format!("Point {} to {} of {}", point + 1, input.port, input.node)
                });
                let held = response.interact_pointer_pos();
                if let Some(at) = held.filter(|_| response.dragged_by(PointerButton::Primary)) {
                    via[point] = (to_screen.inverse() * at).round();
                } else if response.double_clicked() || response.secondary_clicked() {
                    via.remove(point);
                    changed = Some(index);
                } else if response.drag_stopped() {
                    changed = Some(index);
                }
                let hint = "Drag to move this point. Double click to remove it.";
                response.on_hover_cursor(CursorIcon::Move).on_hover_text(hint);
            }
        }
        if let Some(wire) = changed {
            self.reroute(history, wire);
        }
    }

    /// The wires that carry a value into or out of a port.
    fn value_wires(&self, pin: Pin) -> impl Iterator<Item = &Wire> {
        let there = self.scene.wires.iter().filter(move |wire| wire.to == pin || wire.from == pin);
        there.filter(|wire| self.scene.socket(wire.to).port.ty != Type::Execute)
    }

    fn link_of(&self, wire: &Wire) -> Option<&String> {
        self.scene.socket(wire.to).link.as_ref()
    }

    fn naming(&self, wire: &Wire, name: &str) -> Edit {
        Edit::NameWire { wire: self.scene.as_input(wire.to), name: name.into() }
    }

    /// The items of a port's menu for its links. `at` is where the menu is.
    pub(super) fn link_items(&mut self, ui: &mut Ui, history: &mut History, pin: Pin, at: Pos2) {
        let Some(output) = self.value_wires(pin).next().map(|wire| wire.from) else { return };
        let has = |links: bool| self.value_wires(pin).any(|it| self.link_of(it).is_some() == links);
        let (has_links, has_lines) = (has(true), has(false));
        let known = self.value_wires(output).find_map(|wire| self.link_of(wire)).cloned();
        let mut name = None;
        if has_lines && ui.button("Make Named Link").clicked() {
            let scope = history.scope(&self.place.0);
            let fresh = scope.map(|scope| scope.link_name(&self.scene.as_source(output)));
            name = known.clone().or(fresh);
        }
        if has_links && ui.button("Rename Link…").clicked() {
            self.menu = Some((Subject::Link(output), at + Vec2::Y));
        }
        if has_links && ui.button("Show as Wire").clicked() {
            name = Some(String::new());
        }
        if let Some(name) = name {
            let edits = Vec::from_iter(self.value_wires(pin).map(|it| self.naming(it, &name)));
            self.edit(history, edits);
            if known.is_none() {
                self.follow(history);
                self.menu = Some((Subject::Link(output), at + Vec2::Y));
            }
        }
    }

    /// A field for the name of all of an output's links.
    pub(super) fn link_name_field(&mut self, ui: &mut Ui, history: &mut History, output: Pin) {
        let id = ui.id().with("link name");
        let links = || self.value_wires(output).filter(|wire| self.link_of(wire).is_some());
        let typed: Option<String> = ui.data(|data| data.get_temp(id));
        let old = links().find_map(|wire| self.link_of(wire)).cloned().unwrap_or_default();
        let mut name = typed.clone().unwrap_or(old);
        let is_done = ui.input(|input| input.key_pressed(Key::Enter));
        let mut field = TextEdit::singleline(&mut name).id(id).char_limit(40).show(ui);
        if typed.is_none() || !ui.memory(|memory| memory.has_focus(id)) {
            let all = CCursorRange::two(CCursor::new(0), CCursor::new(name.chars().count()));
            field.state.cursor.set_char_range(Some(all));
            field.state.store(ui.ctx(), id);
            ui.memory_mut(|memory| memory.request_focus(id));
        }
        named(field.response.response, "Name of the link");
        ui.data_mut(|data| data.insert_temp(id, name.clone()));
        if is_done || ui.input(|input| input.key_pressed(Key::Escape)) {
            let edits =
                Vec::from_iter(links().filter(|_| is_done).map(|it| self.naming(it, &name)));
            self.edit(history, edits);
            ui.data_mut(|data| data.remove::<String>(id));
            ui.memory_mut(|memory| memory.stop_text_input());
            self.menu = None;
        }
    }
}
