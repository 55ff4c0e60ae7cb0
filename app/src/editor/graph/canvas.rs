//! One frame of the graph panel: what the pointer does to the scene, and then its picture.

use eframe::egui::emath::TSTransform;
use eframe::egui::{
    self, CursorIcon, LayerId, Order, PointerButton, Pos2, Rect, Response, Sense, Ui, UiBuilder,
    Vec2, WidgetInfo, WidgetType, accesskit, vec2,
};
use floe_graph_core::edit::shape::ROW;
use floe_graph_core::edit::{Command, Edit, History, Scope, Side};

use super::map::Map;
use super::menu::Subject;
use super::paint::{self, Label, Picture};
use super::scene::{Card, Pin};
use super::search::Purpose;
use super::view::View;
use super::widget::Responses;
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
        self.open_on_first_cloud(ui.available_rect_before_wrap());
        self.bar(ui, history);
        self.show_outline(ui, history, feedback);
        self.rect = ui.available_rect_before_wrap();
        if !self.rect.shrink(4.0).is_positive() {
            return;
        }
        ui.advance_cursor_after_rect(self.rect);
        self.pointer =
            ui.ctx().pointer_latest_pos().filter(|_| ui.rect_contains_pointer(self.rect));
        self.take_keys(ui.ctx(), history);
        self.catch_up(history, feedback);
        if self.aim.is_some() {
            self.hide_other_clouds();
        }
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
        self.sense_handles(&handles, &responses, feedback);
        self.sense_reroute_points(&handles, history);
        let painter = ui.painter_at(self.rect);
        let labels = paint::labels(&painter, &self.scene, to_screen);
        self.sense_labels(&handles, &labels);
        let map = Map::new(&self.scene, self.rect, to_screen).filter(|_| self.wire_drag.is_none());
        if let Some(map) = &map {
            self.sense_map(&handles, map);
        }
        self.scene.route();
        self.aim_wire(ui, scope, to_screen);
        let splice = self.splice_target(scope);
        let hovered_wire = on_graph
            .filter(|_| responses.background.hovered() && !responses.background.dragged())
            .and_then(|at| self.scene.wire_near(at, WIRE_REACH / to_screen.scaling, |_| true));

        let (scene, zoom) = (&self.scene, to_screen.scaling);
        let picture = Picture { painter: &painter, to_screen, zoom, scene, editor: self, feedback };
        picture.paint(splice.or(hovered_wire), &labels);
        if let Some(map) = &map {
            map.paint(&painter, &self.scene);
        }

        if self.click_cards(&responses, scope, feedback) {
            self.perform(Action::Enter, ui.ctx(), history);
        }
        self.click_background(&responses.background, history, hovered_wire);
        self.drop_wire(ui, history, to_screen);
        self.drop_cards(ui, history, splice);
        self.show_menu(ui, history, feedback);
        self.show_search(ui, history);
        self.notice.show(ui.ctx(), self.rect);
        let is_current = self.scene.is_of(history.revision(), &self.place);
        if self.aim.is_some() || !is_current || !self.scene.router.is_done() {
            ui.ctx().request_repaint();
        }
    }

    /// For a document that is too large to read whole.
    fn open_on_first_cloud(&mut self, panel: Rect) {
        let is_first_sight = self.views.is_empty() && self.aim.is_none();
        if is_first_sight && !View::reads_whole(self.scene.bounds(), panel) {
            self.show_cloud(self.scene.clouds.first().map(|&it| self.scene.cards[it].id.clone()));
        }
    }

    /// Moves the view in the ways that the graph widget does not.
    fn steer(&mut self, ui: &Ui) -> View {
        let settled = |view: &&View| view.opened_in.is_none_or(|panel| panel == self.rect);
        let known = self.views.get(&self.place).filter(settled).copied();
        let opening = || {
            let cards = Vec::from_iter(self.scene.shown().map(Card::rect));
            View::opening(&cards, &Vec::from_iter(self.scene.comment_rects()), self.rect)
        };
        let mut view = match self.aim.take() {
            Some(Aim::Selection) if !self.selection.nodes.is_empty() => {
                let cards = self.scene.cards.iter();
                let chosen = cards.filter(|card| self.selection.nodes.contains(&card.id));
                View::fitting(chosen.map(Card::rect).fold(Rect::NOTHING, Rect::union), self.rect)
            }
            Some(Aim::Near(point)) => View::reading(point, self.scene.area_round(point), self.rect),
            Some(Aim::Comment(index)) => {
                let comment = self.scene.comments.iter().find(|comment| comment.index == index);
                let area = comment.and_then(|comment| comment.rect);
                area.map_or_else(opening, |area| View::reading(area.right_top(), area, self.rect))
            }
            Some(Aim::Including(area)) => self.view().including(area, self.rect),
            Some(Aim::Start) => opening(),
            Some(_) => View::fitting(self.scene.bounds(), self.rect),
            None => known.unwrap_or_else(opening),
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

    /// The names that stand for comments and clouds when they are seen from afar.
    fn sense_labels(&mut self, ui: &Ui, labels: &[Label]) {
        for label in labels {
            let response = ui.interact(label.rect, ui.id().with(label.about), Sense::CLICK);
            name(&response, || format!("Label {}", label.words.text()));
            if response.on_hover_cursor(CursorIcon::ZoomIn).double_clicked() {
                self.aim = Some(match label.about {
                    paint::Labelled::Comment(index) => Aim::Comment(index),
                    paint::Labelled::Card(card) => {
                        Aim::Near(self.scene.cards[card].rect().center())
                    }
                });
            }
        }
    }

    /// Ports, fold rows, the names of links and the titles of comments.
    fn sense_handles(&mut self, ui: &Ui, at_hand: &Responses, feedback: &Feedback) {
        let (to_screen, pointer) = (self.to_screen(), self.on_graph());
        let top = pointer.and_then(|pointer| self.scene.card_at(pointer));
        let cover = top.map_or(Rect::NOTHING, |card| self.scene.cards[card].rect());
        self.sense_comments(ui, to_screen, pointer.filter(|_| top.is_some()));

        let mut followed = None;
        let port_size = vec2((20.0 * to_screen.scaling).max(9.0), ROW as f32 * to_screen.scaling);
        for &(index, _) in at_hand.cards.iter().filter(|_| paint::shows_ports(to_screen.scaling)) {
            let card = &self.scene.cards[index];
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
                if let Some(link) =
                    socket.link.as_ref().filter(|_| paint::shows_detail(to_screen.scaling))
                {
                    let width = (link.chars().count() as f32 * 5.5 + 8.0).min(card.size().x - 40.0);
                    let end = card.socket_at(socket) + vec2(card.size().x - 11.0, 0.0);
                    let tag = egui::Align2::RIGHT_CENTER.anchor_size(end, vec2(width, 14.0));
                    let id = ui.id().with((&card.id, socket_index, "link"));
                    let tag = ui.interact(to_screen * tag, id, Sense::CLICK);
                    name(&tag, || format!("Link {link} to {}", card.id));
                    if tag.secondary_clicked() {
                        self.menu = Some((Subject::Port(pin), tag.rect.center()));
                    }
                    let tag = tag.on_hover_cursor(CursorIcon::PointingHand);
                    if tag.on_hover_text(format!("A link. Click to go to {link}.")).clicked() {
                        followed = self.scene.wires.iter().find(|wire| wire.to == pin);
                    }
                }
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
        if let Some(wire) = followed {
            self.selection = Selection::of([self.scene.cards[wire.from.card].id.clone()]);
            self.aim = Some(Aim::Selection);
        }
    }

    /// `on_card` is the pointer if it is over a card, which then hides the title under it.
    fn sense_comments(&mut self, ui: &Ui, to_screen: TSTransform, on_card: Option<Pos2>) {
        let (mut dragged, hides_texts) = (None, !paint::shows_detail(to_screen.scaling));
        for comment in &self.scene.comments {
            let Some(rect) = comment.rect else { continue };
            // From afar the title is larger than its strip, and takes the place of the text.
            let height =
                if hides_texts { COMMENT_GRIP.max(18.0 / to_screen.scaling) } else { COMMENT_GRIP };
            let grip = to_screen * rect.with_max_y(rect.bottom().min(rect.top() + height));
            let id = ui.id().with(("comment", comment.index));
            let is_covered = on_card.is_some_and(|at| grip.contains(to_screen * at));
            if (is_covered || !self.rect.intersects(grip)) && !ui.ctx().is_being_dragged(id) {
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
                self.aim = Some(Aim::Comment(comment.index));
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
        let spliced = wire.is_some().then(|| ids.clone());
        let edits = [
            wire.map(|wire| Edit::Splice { node: ids[0].clone(), wire }),
            Some(Edit::Move(moves.into_iter().collect())),
            landed_in.map(|comment| Edit::Reframe { nodes: ids, frame: Some(comment.index) }),
        ];
        let revision = history.revision();
        // A hand that trembles during a click has not moved anything.
        if !clicked {
            let commands = edits.into_iter().flatten();
            let commands = commands.map(|edit| Command::Graph(self.place.clone(), edit)).collect();
            history.release();
            match self.judge(history.drag(Command::All(commands))).and(spliced) {
                Some(ids) => self.land(history, &ids),
                None => history.release(),
            }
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
            if response.double_clicked() {
                self.aim = self.closer_look(card.rect().center());
                enter = card.is_compound && self.aim.is_none();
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

    fn click_background(
        &mut self,
        background: &Response,
        history: &mut History,
        wire: Option<usize>,
    ) {
        name(background, || "Graph canvas".into());
        report_rect(background, self.rect);
        let Some(pointer) = self.pointer else { return };
        let on_graph = self.to_screen().inverse() * pointer;
        let adding = background.ctx.input(|input| input.modifiers.shift || input.modifiers.command);
        if (background.clicked() && !adding) || (background.secondary_clicked() && wire.is_some()) {
            let wire = wire.map(|wire| self.scene.as_input(self.scene.wires[wire].to));
            self.selection = Selection { wire, ..Selection::default() };
        }
        match wire {
            Some(wire) if background.clicked() && background.ctx.input(|it| it.modifiers.alt) => {
                self.add_reroute_point(history, wire, on_graph);
            }
            _ if background.double_clicked() => {
                self.aim = self.closer_look(on_graph);
                if let Some(wire) = wire.filter(|_| self.aim.is_none()) {
                    self.toggle_values(self.scene.wires[wire].from);
                }
            }
            Some(wire) if background.secondary_clicked() => {
                self.menu = Some((Subject::Wire(wire), pointer));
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
pub(super) fn name(response: &Response, label: impl Fn() -> String) {
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Other, true, label()));
}

/// For a response of the graph widget, whose own rectangle is on the graph and not on the screen.
fn report_rect(response: &Response, Rect { min, max }: Rect) {
    let [x0, y0, x1, y1] = [min.x, min.y, max.x, max.y].map(f64::from);
    let bounds = accesskit::Rect { x0, y0, x1, y1 };
    response.ctx.accesskit_node_builder(response.id, |node| node.set_bounds(bounds));
}
