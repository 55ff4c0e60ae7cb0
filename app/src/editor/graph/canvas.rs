//! One frame of the graph panel: what the pointer does to the scene, and then its picture.

use eframe::egui::emath::TSTransform;
use eframe::egui::{
    self, CursorIcon, LayerId, Order, PointerButton, Pos2, Rect, Response, Sense, Ui, UiBuilder,
    Vec2, WidgetInfo, WidgetType, accesskit, vec2,
};
use floe_graph_core::edit::shape::ROW;
use floe_graph_core::edit::{Edit, History, Scope, Side};

use super::map::Map;
use super::menu::Subject;
use super::paint::{self, Picture};
use super::scene::{Card, Pin};
use super::search::Purpose;
use super::view::View;
use super::widget::{self, Responses};
use super::wire_drag::WireDrag;
use super::{Action, Aim, Feedback, GraphEditor, Selection};

/// How near the pointer must come to a wire, in points on the screen.
const WIRE_REACH: f32 = 6.0;
/// The height of the strip by which a comment is dragged.
const COMMENT_GRIP: f32 = 28.0;
const POINTER: Sense = Sense::CLICK.union(Sense::DRAG);

impl GraphEditor {
    /// Draws the graph panel, and does what the user asks of it.
    pub fn canvas(&mut self, ui: &mut Ui, history: &mut History, feedback: &Feedback) {
        self.catch_up(history, feedback);
        self.bar(ui, history);
        self.rect = ui.available_rect_before_wrap();
        if !self.rect.shrink(4.0).is_positive() {
            return;
        }
        ui.advance_cursor_after_rect(self.rect);
        self.pointer =
            ui.ctx().pointer_latest_pos().filter(|_| ui.rect_contains_pointer(self.rect));
        self.take_keys(ui.ctx(), history);
        self.catch_up(history, feedback);
        self.scene.infer(feedback);

        let view = self.steer(ui);
        let hovered_card = self.wire_drag.as_ref().and_then(|drag| drag.over);
        for (index, card) in self.scene.cards.iter_mut().enumerate() {
            card.unfolded = hovered_card == Some(index) || self.unfolded.contains(&card.path);
            card.raised = card.unfolded || self.selection.nodes.contains(&card.id);
        }
        let responses = self.show_widget(ui, view);
        let (to_screen, on_graph) = (self.to_screen(), self.on_graph());

        let document = history.document().clone();
        let Some(scope) = Scope::at(&document, history.library(), &self.place.0) else { return };
        let handles = self.handle_layer(ui);
        self.sense_handles(&handles, feedback);
        let map = Map::new(&self.scene, self.rect, to_screen).filter(|_| self.wire_drag.is_none());
        if let Some(map) = &map {
            self.sense_map(&handles, map);
        }
        self.scene.follow_cards(widget::curve);
        self.aim_wire(ui, scope, to_screen);
        let splice = self.splice_target(scope);
        let hovered_wire = on_graph
            .filter(|_| responses.background.hovered() && !responses.background.dragged())
            .and_then(|at| self.scene.wire_near(at, WIRE_REACH / to_screen.scaling, |_| true));

        let painter = ui.painter_at(self.rect);
        let (scene, zoom) = (&self.scene, to_screen.scaling);
        let picture = Picture { painter: &painter, to_screen, zoom, scene, editor: self, feedback };
        picture.paint(splice.or(hovered_wire));
        if let Some(map) = &map {
            map.paint(&painter, &self.scene);
        }

        self.drop_cards(ui, history, splice);
        self.drop_wire(ui, history, to_screen);
        if self.click_cards(&responses, scope, feedback) {
            self.perform(Action::Enter, ui.ctx(), history);
        }
        self.click_background(&responses.background, history, hovered_wire);
        self.show_menu(ui, history);
        self.show_search(ui, history);
        self.notice.show(ui.ctx(), self.rect);
        if self.aim.is_some() || !self.scene.is_of(history.revision(), &self.place) {
            ui.ctx().request_repaint();
        }
    }

    /// Moves the view in the ways that the graph widget does not.
    fn steer(&mut self, ui: &Ui) -> View {
        let settled = |view: &&View| view.opened_in.is_none_or(|panel| panel == self.rect);
        let known = self.views.get(&self.place).filter(settled).copied();
        let mut view = match self.aim.take() {
            Some(Aim::Selection) if !self.selection.nodes.is_empty() => {
                let cards = self.scene.cards.iter();
                let chosen = cards.filter(|card| self.selection.nodes.contains(&card.id));
                View::fitting(chosen.map(Card::rect).fold(Rect::NOTHING, Rect::union), self.rect)
            }
            Some(Aim::Near(point)) => View::reading(point, self.scene.area_round(point), self.rect),
            Some(_) => View::fitting(self.scene.bounds(), self.rect),
            None => known.unwrap_or_else(|| View::opening(self.scene.bounds(), self.rect)),
        };
        if let Some(pointer) = self.pointer {
            view.follow_wheel(ui, self.rect, pointer);
            if ui.input(|input| input.pointer.any_pressed()) {
                view.opened_in = None;
                ui.memory_mut(|memory| memory.stop_text_input());
            }
        }
        // A wire that is held at the edge of the panel pulls the view along.
        if let Some(held) = ui.ctx().pointer_latest_pos().filter(|_| self.wire_drag.is_some()) {
            let beyond = held - self.rect.shrink(4.0).clamp(held);
            if beyond != Vec2::ZERO {
                let speed = (beyond * 20.0).clamp(Vec2::splat(-900.0), Vec2::splat(900.0));
                view.pan(-speed * ui.input(|input| input.stable_dt.min(0.05)));
                ui.ctx().request_repaint();
            }
        }
        view
    }

    /// Lies over the graph widget, and so takes the pointer from it.
    fn handle_layer(&self, ui: &mut Ui) -> Ui {
        let layer = LayerId::new(Order::Middle, ui.id().with("handles"));
        let mut ui = ui.new_child(UiBuilder::new().layer_id(layer).max_rect(self.rect));
        ui.set_clip_rect(self.rect);
        ui
    }

    fn sense_map(&mut self, ui: &Ui, map: &Map) {
        let response = ui.interact(map.rect, ui.id().with("map"), POINTER);
        name(&response, || "Map of the graph".into());
        if let Some(pointer) = response.on_hover_cursor(CursorIcon::Move).interact_pointer_pos() {
            self.views.entry(self.place.clone()).or_default().centre = map.locate(pointer);
            ui.ctx().request_repaint();
        }
    }

    /// Ports, fold rows and the titles of comments.
    fn sense_handles(&mut self, ui: &Ui, feedback: &Feedback) {
        let (to_screen, pointer) = (self.to_screen(), self.on_graph());
        let top = pointer.and_then(|pointer| self.scene.card_at(pointer));
        let cover = top.map_or(Rect::NOTHING, |card| self.scene.cards[card].rect());
        self.sense_comments(ui, to_screen, pointer.filter(|_| top.is_some()));

        let visible = to_screen.inverse() * self.rect.expand(10.0);
        let port_size = vec2((20.0 * to_screen.scaling).max(9.0), ROW as f32 * to_screen.scaling);
        for (index, card) in self.scene.cards.iter().enumerate() {
            if !paint::shows_ports(to_screen.scaling) || !visible.intersects(card.rect()) {
                continue;
            }
            let is_hidden = |at: Pos2| top != Some(index) && cover.contains(at);
            if let Some(row) = card.fold_row().filter(|row| !is_hidden(row.center())) {
                let id = ui.id().with((&card.id, "fold"));
                let response =
                    ui.interact(to_screen * row.shrink2(vec2(10.0, 0.0)), id, Sense::CLICK);
                name(&response, || format!("More inputs of {}", card.id));
                if response.on_hover_cursor(CursorIcon::PointingHand).clicked()
                    && !self.unfolded.remove(&card.path)
                {
                    self.unfolded.insert(card.path.clone());
                }
            }
            for (socket_index, socket) in card.sockets() {
                if is_hidden(card.socket_at(socket)) {
                    continue;
                }
                let pin = Pin { card: index, socket: socket_index };
                let rect = Rect::from_center_size(to_screen * card.socket_at(socket), port_size);
                let response = ui.interact(rect, ui.id().with((&card.id, socket_index)), POINTER);
                name(&response, || match (socket.side, socket.slot) {
                    (Side::Output, _) => format!("Output {} of {}", socket.port.id, card.id),
                    (_, 0) => format!("Input {} of {}", socket.port.id, card.id),
                    (_, slot) => format!("Input {} {} of {}", socket.port.id, slot + 1, card.id),
                });
                if response.drag_started_by(PointerButton::Primary) {
                    self.wire_drag = Some(WireDrag::new(&self.scene, pin));
                } else if response.secondary_clicked() {
                    self.menu = Some((Subject::Port(pin), rect.center()));
                } else if response.hovered() && self.is_idle() {
                    let response = response.on_hover_cursor(CursorIcon::Crosshair);
                    response.on_hover_ui(|ui| paint::port_tip(ui, &self.scene, pin, feedback));
                }
            }
        }
    }

    /// `on_card` is the pointer if it is over a card, which then hides the title under it.
    fn sense_comments(&mut self, ui: &Ui, to_screen: TSTransform, on_card: Option<Pos2>) {
        let (mut dragged, hides_texts) = (None, !paint::shows_detail(to_screen.scaling));
        for comment in &self.scene.comments {
            let Some(rect) = self.scene.comment_rect(comment, |_| true) else { continue };
            let grip = to_screen * Rect::from_min_size(rect.min, vec2(rect.width(), COMMENT_GRIP));
            let id = ui.id().with(("comment", comment.index));
            let is_covered = on_card.is_some_and(|at| grip.contains(to_screen * at));
            if is_covered && !ui.ctx().is_being_dragged(id) {
                continue;
            }
            let response = ui.interact(grip, id, POINTER).on_hover_cursor(CursorIcon::Grab);
            name(&response, || format!("Comment {}", comment.frame.title));
            if response.clicked() || response.secondary_clicked() || response.drag_started() {
                let ids = comment.cards.iter().map(|&card| self.scene.cards[card].id.clone());
                self.selection = Selection { frame: Some(comment.index), ..Selection::of(ids) };
            }
            if response.secondary_clicked() {
                self.menu = response.interact_pointer_pos().map(|at| (Subject::Nodes, at));
            }
            if response.double_clicked() {
                self.aim = self.closer_look(rect.center_top());
            }
            if response.dragged_by(PointerButton::Primary) {
                let by = ui.input(|input| input.pointer.total_drag_delta()).unwrap_or_default();
                dragged = Some((comment.cards.clone(), (by / to_screen.scaling).round()));
            } else if hides_texts && self.is_idle() && !comment.frame.text.is_empty() {
                response.on_hover_text(&comment.frame.text);
            }
        }
        let (cards, by) = dragged.unwrap_or_default();
        for card in cards {
            self.scene.cards[card].at = self.scene.cards[card].home + by;
        }
    }

    /// The wire that a lone dragged card, which feeds nothing yet, would be spliced into.
    fn splice_target(&self, scope: Scope) -> Option<usize> {
        let index = self.scene.find(self.selection.single()?)?;
        let card = &self.scene.cards[index];
        if card.at == card.home || self.scene.wires.iter().any(|wire| wire.from.card == index) {
            return None;
        }
        let reach = card.size().min_elem() / 2.0 + 4.0;
        self.scene.wire_near(card.rect().center(), reach, |wire| {
            scope.splice_ports(&card.id, &self.scene.as_input(wire.to)).is_some()
        })
    }

    /// Ends a drag of cards. They join the comment that they land in, and the wire.
    fn drop_cards(&mut self, ui: &Ui, history: &mut History, splice: Option<usize>) {
        let (held, clicked) =
            ui.input(|input| (input.pointer.primary_down(), input.pointer.primary_clicked()));
        let moves = if held { return } else { self.scene.moves() };
        let Some(first) = moves.keys().next().and_then(|id| self.scene.find(id)) else { return };
        let ids: Vec<String> = moves.keys().cloned().collect();
        let (scene, middle) = (&self.scene, self.scene.cards[first].rect().center());
        let landed_in =
            scene.comments.iter().filter(|_| self.selection.frame.is_none()).find(|it| {
                let rect = scene.comment_rect(it, |card| card.at == card.home);
                !it.cards.contains(&first) && rect.is_some_and(|rect| rect.contains(middle))
            });
        let wire = splice.map(|wire| scene.as_input(scene.wires[wire].to));
        let edits = [
            wire.map(|wire| Edit::Splice { node: ids[0].clone(), wire }),
            Some(Edit::Move(moves.into_iter().collect())),
            landed_in.map(|comment| Edit::Reframe { nodes: ids, frame: Some(comment.index) }),
        ];
        let revision = history.revision();
        // A hand that trembles during a click has not moved anything.
        if !clicked {
            self.edit(history, edits.into_iter().flatten());
        }
        if history.revision() == revision {
            self.scene.cards.iter_mut().for_each(|card| card.at = card.home);
        }
    }

    /// Gives whether a compound was double-clicked.
    fn click_cards(&mut self, responses: &Responses, scope: Scope, feedback: &Feedback) -> bool {
        let (ctx, to_screen) = (&responses.background.ctx, self.to_screen());
        let (adding, pressed, moved) = ctx.input(|input| {
            let adding = input.modifiers.shift || input.modifiers.command;
            (adding, input.pointer.primary_pressed(), input.pointer.delta())
        });
        let mut pan = responses.background.dragged_by(PointerButton::Secondary);
        let mut enter = false;
        for (index, response) in &responses.cards {
            let card = &self.scene.cards[*index];
            name(response, || format!("{} ({})", card.shape.title, card.id));
            report_rect(response, to_screen * card.rect());
            pan |= response.dragged_by(PointerButton::Secondary);
            pan |= response.dragged_by(PointerButton::Middle);
            let is_selected = self.selection.nodes.contains(&card.id);
            if (response.clicked() && !adding) || (response.secondary_clicked() && !is_selected) {
                self.selection = Selection::of([card.id.clone()]);
            } else if response.clicked() && pressed && !self.selection.nodes.remove(&card.id) {
                // The widget misses a click that begins and ends within one frame.
                self.selection.nodes.insert(card.id.clone());
            }
            enter |= response.double_clicked() && card.is_compound;
            if response.double_clicked() && !card.is_compound {
                self.aim = self.closer_look(card.rect().center());
            }
            if let Some(at) = ctx.pointer_latest_pos().filter(|_| response.secondary_clicked()) {
                self.menu = Some((Subject::Nodes, at));
            } else if response.hovered() && self.is_idle() {
                let tip = |ui: &mut Ui| paint::card_tip(ui, card, scope, feedback);
                egui::Tooltip::for_enabled(response).show(tip);
            }
        }
        if pan {
            self.views.entry(self.place.clone()).or_default().pan(moved);
        }
        enter
    }

    fn click_background(&mut self, background: &Response, history: &History, wire: Option<usize>) {
        name(background, || "Graph canvas".into());
        report_rect(background, self.rect);
        let Some(pointer) = self.pointer else { return };
        let wire = wire.map(|wire| &self.scene.wires[wire]).map(|wire| (wire.from, wire.to));
        let adding = background.ctx.input(|input| input.modifiers.shift || input.modifiers.command);
        if (background.clicked() && !adding) || (background.secondary_clicked() && wire.is_some()) {
            let wire = wire.map(|(_, to)| self.scene.as_input(to));
            self.selection = Selection { wire, ..Selection::default() };
        }
        match wire {
            Some((from, _)) if background.double_clicked() => self.toggle_values(from),
            None if background.double_clicked() => {
                self.aim = self.closer_look(self.to_screen().inverse() * pointer);
            }
            Some((_, to)) if background.secondary_clicked() => {
                self.menu = Some((Subject::Port(to), pointer));
            }
            None if background.secondary_clicked() => {
                self.open_search(history, pointer, Purpose::Add);
            }
            _ => {}
        }
    }

    /// Where a double click leads, if the view is an overview.
    fn closer_look(&self, point: Pos2) -> Option<Aim> {
        (!paint::shows_detail(self.view().zoom)).then_some(Aim::Near(point))
    }

    /// Whether a tooltip would be in nothing's way.
    fn is_idle(&self) -> bool {
        self.wire_drag.is_none() && self.search.is_none() && self.menu.is_none()
    }

    pub(super) fn toggle_values(&mut self, output: Pin) {
        let path = self.scene.output_path(output);
        if !self.shown.remove(&path) && self.scene.flow(output).can_be_shown() {
            self.shown.insert(path);
        }
    }
}

/// Says what a part of the canvas is, to screen readers and to tests.
fn name(response: &Response, label: impl Fn() -> String) {
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Other, true, label()));
}

/// For a response of the graph widget, whose own rectangle is on the graph and not on the screen.
fn report_rect(response: &Response, Rect { min, max }: Rect) {
    let [x0, y0, x1, y1] = [min.x, min.y, max.x, max.y].map(f64::from);
    let bounds = accesskit::Rect { x0, y0, x1, y1 };
    response.ctx.accesskit_node_builder(response.id, |node| node.set_bounds(bounds));
}
