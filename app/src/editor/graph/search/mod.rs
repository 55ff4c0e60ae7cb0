//! The search that adds a node.

mod catalogue;
mod ranking;
mod words;

use eframe::egui::{
    self, Align2, FontId, Frame, Key, Label, Modifiers, Pos2, Rect, Response, RichText, ScrollArea,
    Sense, TextEdit, Ui, WidgetInfo, WidgetType, pos2, vec2,
};
use floe_graph_core::base::types::Type;
use floe_graph_core::compiler::library::{NodeType, Port};
use floe_graph_core::document::Source;
use floe_graph_core::edit::{Command, Edit, History, Input, Side};

use super::paint::fitted;
use super::scene::{Pin, Scene};
use super::{GraphEditor, to_document};
use crate::editor::theme;
use catalogue::Entry;
use ranking::{Index, Match};

const WIDTH: f32 = 340.0;
const ROW: f32 = 22.0;
const ROWS: f32 = 10.0;
const DESCRIPTION_HEIGHT: f32 = 62.0;

/// The menus that most effects begin with.
const MENUS: [&str; 7] = ["Compounds", "My Library", "Emit", "Forces", "Simulate", "Data", "Math"];

pub struct Search {
    /// On the screen.
    at: Pos2,
    purpose: Purpose,
    entries: Vec<Entry>,
    query: String,
    /// Of the entries, made at the first letter.
    index: Option<Index>,
    /// Best first.
    found: Vec<Match>,
    /// Among `found`.
    current: usize,
}

/// What the new node is wanted for.
#[derive(Clone)]
pub enum Purpose {
    /// Just to be there.
    Add,
    /// To take a wire from an output.
    Take(Source, Type),
    /// To feed an input.
    Feed(Input, Type),
    /// To go into a wire.
    Splice { wire: Input, carried: Type, wanted: Type },
}

impl Purpose {
    /// To be at the other end of a wire from `pin`.
    pub fn at_end_of(scene: &Scene, pin: Pin) -> Self {
        match scene.socket(pin).side {
            Side::Output => Self::Take(scene.as_source(pin), scene.flow(pin).ty),
            Side::Input => Self::Feed(scene.as_input(pin), scene.socket(pin).port.ty),
        }
    }

    /// The port of a type that serves best, if any serves.
    fn port<'a>(&self, ty: &'a NodeType) -> Option<&'a Port> {
        let best = |ports: &'a [Port], closeness: &dyn Fn(Type) -> Option<u8>| {
            let fitting = ports.iter().filter_map(|port| Some((closeness(port.ty)?, port)));
            fitting.min_by_key(|&(closeness, _)| closeness).map(|(_, port)| port)
        };
        let input = |carried: Type| best(&ty.inputs, &|port| carried.closeness(port));
        let output = |wanted: Type| best(&ty.outputs, &|port| port.closeness(wanted));
        match *self {
            Self::Add => None,
            Self::Take(_, carried) => input(carried),
            Self::Feed(_, wanted) => output(wanted),
            Self::Splice { carried, wanted, .. } => {
                output(wanted).filter(|_| carried == Type::Execute || input(carried).is_some())
            }
        }
    }

    /// While nothing is typed, the menu named after the wire's type leads, and then [`MENUS`].
    fn menu_order(&self, menu: &str) -> usize {
        let own = match self {
            Self::Add => "",
            Self::Take(_, ty) | Self::Feed(_, ty) | Self::Splice { carried: ty, .. } => ty.name(),
        };
        let is_it = |first: &str| first.eq_ignore_ascii_case(menu);
        [own].into_iter().chain(MENUS).position(is_it).unwrap_or(usize::MAX)
    }

    fn hint(&self) -> String {
        match self {
            Self::Add => "Search nodes".into(),
            Self::Take(_, ty) | Self::Splice { carried: ty, .. } => format!("Nodes that take {ty}"),
            Self::Feed(_, ty) => format!("Nodes that give {ty}"),
        }
    }
}

impl Search {
    fn filter(&mut self) {
        if self.query.trim().is_empty() {
            self.found = (0..self.entries.len()).map(|index| Match { index, by: None }).collect();
            let menu = |found: &Match| &self.entries[found.index].ty.category;
            self.found.sort_by_key(|found| self.purpose.menu_order(menu(found)));
        } else {
            let types = || Index::new(self.entries.iter().map(|entry| &entry.ty));
            self.found = self.index.get_or_insert_with(types).find(&self.query);
        }
        self.current = 0;
    }

    /// Gives the index of the entry that was chosen.
    fn show(&mut self, ui: &mut Ui) -> Option<usize> {
        ui.set_width(WIDTH);
        let [down, up, enter, _] = [Key::ArrowDown, Key::ArrowUp, Key::Enter, Key::Tab]
            .map(|key| ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key)));
        let id = ui.id().with("query");
        ui.memory_mut(|memory| memory.request_focus(id));
        let field = TextEdit::singleline(&mut self.query).id(id).lock_focus(true).char_limit(80);
        let field = ui.add(field.hint_text(self.purpose.hint()).desired_width(WIDTH).margin(5));
        if field.changed() {
            self.filter();
        }
        self.current = (self.current + down).saturating_sub(up).min(self.found.len().max(1) - 1);

        let mut chosen =
            self.found.get(self.current).filter(|_| enter > 0).map(|found| found.index);
        let pointer_moved = ui.input(|input| input.pointer.delta() != egui::Vec2::ZERO);
        let list = ScrollArea::vertical().auto_shrink(false).animated(false);
        list.max_height(ROW * ROWS).min_scrolled_height(ROW * ROWS).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for (place, Match { index, by }) in self.found.iter().enumerate() {
                let is_current = place == self.current;
                let response = row(ui, &self.entries[*index].ty, by.as_deref(), is_current);
                if is_current && (down + up > 0 || field.changed()) {
                    response.scroll_to_me(None);
                }
                if response.hovered() && pointer_moved {
                    self.current = place;
                }
                if response.clicked() {
                    chosen = Some(*index);
                }
            }
        });
        ui.separator();
        let description = match self.found.get(self.current) {
            Some(found) => &self.entries[found.index].ty.description,
            None => "No node matches. Say what it should do, or try its name in ICE or Houdini.",
        };
        let (rect, _) = ui.allocate_exact_size(vec2(WIDTH, DESCRIPTION_HEIGHT), Sense::hover());
        let mut foot = ui.new_child(egui::UiBuilder::new().max_rect(rect.shrink2(vec2(4.0, 0.0))));
        let mut text = egui::text::LayoutJob::default();
        let style = RichText::new(description).size(12.0).weak();
        style.append_to(&mut text, ui.style(), Default::default(), egui::Align::Min);
        text.wrap.max_rows = 4;
        foot.add(Label::new(text).wrap());
        chosen
    }
}

fn row(ui: &mut Ui, ty: &NodeType, alias: Option<&str>, is_current: bool) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::CLICK);
    if !ui.is_rect_visible(rect) {
        return response;
    }
    response
        .widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, format!("Add {}", ty.title)));
    let painter = ui.painter();
    if is_current {
        painter.rect_filled(rect, 4.0, theme::ACCENT_FILL);
    }
    let swatch = Rect::from_center_size(pos2(rect.left() + 10.0, rect.center().y), vec2(8.0, 8.0));
    painter.rect_filled(swatch, 2.0, theme::category_colour(&ty.category));
    let small = || FontId::proportional(11.0);
    let weak = if is_current { theme::TEXT } else { theme::TEXT_WEAK };
    let end = rect.right_center() - vec2(12.0, 0.0);
    let end = painter.text(end, Align2::RIGHT_CENTER, &ty.category, small(), weak).left() - 8.0;
    let mut x = rect.left() + 22.0;
    let title = (Some(ty.title.as_str()), FontId::proportional(13.0), theme::TEXT_STRONG);
    for (text, font, colour) in [title, (alias, small(), weak)] {
        if let Some(text) = text.filter(|_| end - x > 20.0) {
            let galley = fitted(painter, text, font, colour, end - x, 1);
            let size = galley.size();
            painter.galley(pos2(x, rect.center().y - size.y / 2.0), galley, colour);
            x += size.x + 8.0;
        }
    }
    response
}

impl GraphEditor {
    pub(super) fn open_search(&mut self, history: &History, at: Pos2, purpose: Purpose) {
        let Some(scope) = history.scope(&self.place.0) else { return };
        let (mut entries, unreadable) =
            catalogue::entries(scope, &self.shelf.library, &self.folder);
        if let Some(error) = unreadable.first() {
            self.notice.refuse(format!("left out of your library: {error}"));
        }
        entries
            .retain(|entry| matches!(purpose, Purpose::Add) || purpose.port(&entry.ty).is_some());
        let (query, index, found) = Default::default();
        self.search
            .insert(Search { at, purpose, entries, query, index, found, current: 0 })
            .filter();
    }

    pub(super) fn show_search(&mut self, ui: &Ui, history: &mut History) {
        let Some(mut search) = self.search.take() else { return };
        let area = egui::Area::new(ui.id().with("search")).order(egui::Order::Foreground);
        let (area, frame) = (area.fixed_pos(search.at).fade_in(false), Frame::popup(ui.style()));
        let shown = area.show(ui.ctx(), |ui| frame.show(ui, |ui| search.show(ui)).inner);
        let dismissed = ui.input_mut(|input| {
            let elsewhere = |at| !shown.response.rect.expand(2.0).contains(at);
            let pressed = input.pointer.press_origin().filter(|_| input.pointer.any_pressed());
            let clicked = input.pointer.latest_pos().filter(|_| input.pointer.primary_pressed());
            input.consume_key(Modifiers::NONE, Key::Escape)
                || pressed.or(clicked).is_some_and(elsewhere)
        });
        match shown.inner {
            Some(index) => self.add_found(history, &search, &search.entries[index]),
            None if dismissed => {}
            None => return self.search = Some(search),
        }
        ui.memory_mut(|memory| memory.stop_text_input());
        ui.ctx().request_repaint();
    }

    /// Adds the node, wires it, and puts its port where the wire was let go, all as one step.
    fn add_found(&mut self, history: &mut History, search: &Search, entry: &Entry) {
        let [x, y] = to_document(self.to_screen().inverse() * search.at);
        if matches!(search.purpose, Purpose::Add) {
            return self.add_assisted(history, entry.edit([x, y]));
        }
        let place = self.place.clone();
        history.release();
        let made = history.drag(Command::Graph(place.clone(), entry.edit([x, y])));
        let Some(id) = self.judge(made).and_then(|mut made| made.pop()) else { return };
        let port = search.purpose.port(&entry.ty).map_or(String::new(), |port| port.id.clone());
        let shape = history.scope(&place.0).and_then(|scope| scope.shapes().remove(id.as_str()));
        let [width, height] = shape.map_or([0, 0], |shape| shape.size);
        let wiring = match search.purpose.clone() {
            Purpose::Add => None,
            Purpose::Take(from, _) => {
                Some((Edit::Connect { from, to: Input::new(&id, &port, 0) }, [x, y - height / 2]))
            }
            Purpose::Feed(to, _) => {
                let from = Source { node: id.clone(), port };
                Some((Edit::Connect { from, to }, [x - width, y - 13]))
            }
            Purpose::Splice { wire, .. } => {
                Some((Edit::Splice { node: id.clone(), wire }, [x - width / 2, y - height / 2]))
            }
        };
        if let Some((wire, at)) = wiring {
            let guess = match (&wire, history.scope(&place.0)) {
                (Edit::Connect { from, to }, Some(scope)) => self.give_up_guess(scope, from, to),
                _ => None,
            };
            for edit in [wire, Edit::Move(vec![(id.clone(), at)])].into_iter().chain(guess) {
                self.judge(history.drag(Command::Graph(place.clone(), edit)));
            }
        }
        self.equip(history, &id);
        self.land(history, &[id]);
    }
}
