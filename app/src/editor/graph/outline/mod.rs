//! The list beside the canvas: an outline of the graph, and the search for a name in it.

mod rows;

use eframe::egui::{
    self, Align2, FontId, Frame, Key, Modifiers, Rect, Response, ScrollArea, Sense, TextEdit, Ui,
    WidgetInfo, WidgetType, pos2, vec2,
};
use floe_graph_core::base::NodePath;
use floe_graph_core::edit::History;

use super::paint::fitted;
use super::{Aim, Feedback, GraphEditor, Selection};
use crate::editor::{theme, widgets};
use rows::{Row, Target};

const WIDTH: f32 = 210.0;
const ROW: f32 = 20.0;

#[derive(Default)]
pub struct Outline {
    pub is_open: bool,
    query: String,
    wants_focus: bool,
    rows: Vec<Row>,
    /// What the rows were made from: the revision, the place, the query and the compilation.
    made_of: Option<(u64, NodePath, String, u64)>,
    /// The row that was last gone to.
    current: Option<usize>,
}

impl Outline {
    pub fn toggle(&mut self) {
        self.is_open = !self.is_open;
        self.query.clear();
    }

    /// Opens it, ready to be typed in.
    pub fn find(&mut self, name: &str) {
        (self.is_open, self.wants_focus, self.query) = (true, true, name.into());
    }

    /// Gives where the user wants to go.
    fn show(&mut self, ui: &mut Ui) -> Option<Target> {
        let id = ui.id().with("find");
        let mut step = 0;
        if ui.memory(|memory| memory.has_focus(id)) {
            let count =
                |key| ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key));
            let [enter, down, up] = [Key::Enter, Key::ArrowDown, Key::ArrowUp].map(count);
            step = (enter + down) as isize - up as isize;
        }
        if std::mem::take(&mut self.wants_focus) {
            ui.memory_mut(|memory| memory.request_focus(id));
        }
        let field = TextEdit::singleline(&mut self.query).id(id).char_limit(80).margin(4);
        let field = field.hint_text("Node, attribute or parameter").desired_width(f32::INFINITY);
        let field = widgets::named(ui.add(field), "Name to find");
        if field.lost_focus() && ui.input(|input| input.key_pressed(Key::Escape)) {
            self.is_open = !std::mem::take(&mut self.query).is_empty();
        }
        if field.changed() {
            ui.ctx().request_repaint();
        }
        if self.rows.is_empty() {
            ui.weak("Nothing has such a name.");
        }

        let mut chosen = self.next(step);
        let mut list = ScrollArea::vertical().id_salt(&self.query).auto_shrink(false);
        if let Some(row) = chosen {
            let above = row as f32 * ROW - ui.available_height() / 2.0;
            list = list.vertical_scroll_offset(above.max(0.0));
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        list.show_rows(ui, ROW, self.rows.len(), |ui, seen| {
            for index in seen {
                if line(ui, &self.rows[index], self.current == Some(index)).clicked() {
                    chosen = Some(index);
                }
            }
        });
        self.current = chosen.or(self.current);
        self.rows[chosen?].target.clone()
    }

    /// The row that leads somewhere, after or before the current one, round and round.
    fn next(&self, step: isize) -> Option<usize> {
        let (count, step) = (self.rows.len() as isize, step.signum());
        let from = self.current.map_or(-step.max(0), |row| row as isize);
        let mut rows =
            (1..=count * step.abs()).map(|n| (from + n * step).rem_euclid(count) as usize);
        rows.find(|&row| !matches!(self.rows[row].target, None | Some(Target::Name(_))))
    }
}

fn line(ui: &mut Ui, row: &Row, is_current: bool) -> Response {
    let sense = if row.target.is_some() { Sense::CLICK } else { Sense::hover() };
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW), sense);
    response.widget_info(|| {
        let (kind, verb) = match row.target {
            Some(Target::Name(_)) => (WidgetType::Button, "Find "),
            Some(_) => (WidgetType::Button, "Go to "),
            None => (WidgetType::Label, ""),
        };
        WidgetInfo::labeled(kind, true, format!("{verb}{} {}", row.text, row.note).trim_end())
    });
    let painter = ui.painter();
    if is_current || (response.hovered() && row.target.is_some()) {
        painter.rect_filled(rect, 4.0, if is_current { theme::ACCENT_FILL } else { theme::RAISED });
    }
    let mut left = rect.left() + 4.0 + 10.0 * f32::from(row.depth);
    if let Some(colour) = row.mark {
        let mark = Rect::from_center_size(pos2(left + 4.0, rect.center().y), vec2(7.0, 7.0));
        painter.rect_filled(mark, 2.0, colour);
        left += 13.0;
    }
    let room = rect.right() - 8.0 - left;
    let (font, colour) = match row.depth {
        0 => (theme::bold(12.0), theme::TEXT_STRONG),
        _ if row.target.is_none() => (FontId::proportional(11.0), theme::TEXT_WEAK),
        _ => (FontId::proportional(12.0), theme::TEXT),
    };
    let small = FontId::proportional(11.0);
    let note = fitted(painter, &row.note, small, theme::TEXT_WEAK, room * 0.6, 1);
    let text = fitted(painter, &row.text, font, colour, room - note.size().x - 6.0, 1);
    let is_cut = text.elided || note.elided;
    for (x, anchor, words) in [(0.0, Align2::LEFT_CENTER, text), (room, Align2::RIGHT_CENTER, note)]
    {
        let place = anchor.anchor_size(pos2(left + x, rect.center().y), words.size());
        painter.galley(place.min, words, colour);
    }
    if is_cut { response.on_hover_text(format!("{}  {}", row.text, row.note)) } else { response }
}

impl GraphEditor {
    pub(super) fn show_outline(&mut self, ui: &mut Ui, history: &History, feedback: &Feedback) {
        let (outline, uses) = (&mut self.outline, feedback.uses);
        let scopes = history.scope(&[]).zip(history.scope(&self.place.0));
        let Some((top, scope)) = scopes.filter(|_| outline.is_open) else { return };
        let query = outline.query.trim();
        let place = if query.is_empty() { self.place.clone() } else { NodePath::default() };
        let made_of = Some((history.revision(), place, query.to_owned(), feedback.compilation));
        if outline.made_of != made_of {
            outline.rows = match query {
                "" => rows::outline(&self.scene, scope, &self.place, uses),
                query => rows::found(top, query, uses),
            };
            (outline.made_of, outline.current) = (made_of, None);
        }
        let side = egui::Panel::left(ui.id().with("outline")).resizable(false);
        let side = side.exact_size(WIDTH.min(ui.available_width() / 2.0));
        let side = side.frame(Frame::new().fill(theme::PANEL).inner_margin(6));
        match side.show(ui, |ui| outline.show(ui)).inner {
            Some(Target::Name(name)) => self.outline.find(&name),
            Some(Target::Node(node)) => self.reveal(&node),
            Some(Target::Cloud(cloud)) => self.show_cloud(Some(cloud)),
            Some(Target::Comment(place, index)) => {
                self.go_to(place);
                let scope = history.scope(&self.place.0);
                let frame = scope.and_then(|scope| scope.graph().layout.frames.get(index));
                let nodes = frame.into_iter().flat_map(|frame| frame.nodes.iter().cloned());
                self.selection = Selection { frame: Some(index), ..Selection::of(nodes) };
                self.aim = Some(Aim::Comment(index));
            }
            None => return,
        }
        ui.ctx().request_repaint();
    }
}
