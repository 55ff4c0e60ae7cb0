//! The editor of a formula: several lines, coloured, with completion and the fault underlined.
//!
//! The text is handed in only when it is finished, since a name that goes takes its wire with it.

mod completion;

use std::ops::Range;

use eframe::egui::text::{CCursor, CCursorRange, LayoutJob};
use eframe::egui::{
    self, Button, Color32, FontId, Frame, Id, Key, KeyboardShortcut, Modifiers, Rect, RichText,
    Stroke, TextBuffer, TextEdit, TextFormat, Ui, vec2,
};
use floe_graph_core::compiler::library::Port;
use floe_graph_core::document::expression::{self, Role};
use floe_graph_core::edit::{Command, Edit, Scope};

use super::Panel;
use super::fields::{alert, note};
use crate::editor::theme;
use crate::editor::widgets::named;
use completion::Offer;

const HINT: &str = "Tab completes. Shift+Enter adds a line; Ctrl+Enter applies.";

impl Panel<'_> {
    pub(super) fn formula(
        &mut self,
        ui: &mut Ui,
        id: &str,
        port: &Port,
        text: &str,
        calls: &[&str],
    ) {
        let node = self.place.join(id);
        let fault = self.feedback.problems_of(&node).next().map(|problem| &*problem.message);
        ui.label(&port.label).on_hover_text(&port.description);
        let formula = Formula { label: &port.label, text, calls, fault, scope: self.scope };
        let Some(text) = formula.edit(ui) else { return };
        let width = |scope: Scope| scope.shapes().get(id).map_or(0, |shape| shape.size[0]);
        let (place, value) = (self.place, Some(text.into()));
        let set = Edit::SetValue { node: id.into(), port: port.id.clone(), value };
        self.history.release();
        self.adjust(Command::Graph(place.clone(), set));
        // The node grows to the left, and so not over the one that it feeds.
        let growth = self.history.scope(&place.0).map_or(0, |now| width(now) - width(self.scope));
        if let Some(&[x, y]) = self.scope.graph().layout.positions.get(id) {
            let moves = vec![(id.into(), [x.saturating_sub(growth), y])];
            self.adjust(Command::Graph(place.clone(), Edit::Move(moves)));
        }
        self.history.release();
    }
}

struct Formula<'a> {
    label: &'a str,
    text: &'a str,
    calls: &'a [&'a str],
    /// What the compiler says of `text`.
    fault: Option<&'a str>,
    scope: Scope<'a>,
}

/// What is being typed.
#[derive(Clone, Default)]
struct Draft {
    text: String,
    /// In bytes.
    cursor: usize,
    /// Whether the last thing done was to type, which is when offers are wanted.
    is_typing: bool,
    /// The offer that the arrow keys have gone to.
    picked: Option<usize>,
    /// Where the offers are wanted, and where they found room.
    corner: egui::Pos2,
    list: Option<Rect>,
}

impl Formula<'_> {
    /// Gives the new text once it is finished. Escape throws it away.
    fn edit(&self, ui: &mut Ui) -> Option<String> {
        let id = ui.id().with(self.label);
        let kept: Option<Draft> = ui.data_mut(|data| data.remove_temp(id));
        let was_open = kept.is_some();
        let mut draft =
            kept.unwrap_or_else(|| Draft { text: self.text.into(), ..Draft::default() });
        let (word, offers) = match draft.is_typing {
            true => completion::offers(&draft.text, draft.cursor, self.calls, self.scope),
            false => Default::default(),
        };
        let is_escaped = was_open && ui.input(|input| input.key_pressed(Key::Escape));
        let clicked = draft.show_offers(ui, id, &offers);
        let is_on_list = draft.list.zip(ui.ctx().pointer_latest_pos());
        let is_on_list =
            is_on_list.is_some_and(|(list, at)| list.contains(at) && !offers.is_empty());
        if let Some(offer) =
            clicked.or_else(|| draft.choose(ui, offers.len())).map(|at| &offers[at])
        {
            draft.text.replace_range(word.clone(), &offer.text);
            draft.put_cursor(ui, id, word.start + offer.text.len());
        }
        let is_applied = ui.memory(|memory| memory.has_focus(id)) && draft.is_applied(ui);
        if is_applied {
            ui.memory_mut(|memory| memory.surrender_focus(id));
        }

        let mut layouter = |ui: &Ui, text: &dyn TextBuffer, width: f32| {
            let mut job = coloured(text.as_str(), self.fault_in(text.as_str()).map(|it| it.0));
            job.wrap.max_width = width;
            ui.fonts_mut(|fonts| fonts.layout_job(job))
        };
        let field = TextEdit::multiline(&mut draft.text).id(id).font(font()).desired_rows(2);
        let field = field.return_key(KeyboardShortcut::new(Modifiers::NONE, Key::Enter));
        let field = field.lock_focus(true).margin(6).desired_width(ui.available_width());
        let output = field.layouter(&mut layouter).show(ui);
        let response = named(output.response.response.clone(), self.label);
        // Either would take the focus away, and is only meant for the offers.
        if !offers.is_empty() && !is_applied && (is_escaped || is_on_list) {
            draft.is_typing &= !is_escaped;
            if !ui.memory(|memory| memory.has_focus(id)) {
                response.request_focus();
            }
        }
        if !ui.memory(|memory| memory.has_focus(id)) {
            return (draft.text != self.text && !is_escaped).then_some(draft.text);
        }

        let cursor =
            output.state.cursor.char_range().map_or_else(CCursor::default, |it| it.primary);
        let at = draft.text.char_indices().nth(cursor.index.0).map_or(draft.text.len(), |it| it.0);
        if response.changed() || at != draft.cursor {
            (draft.cursor, draft.is_typing, draft.picked) = (at, response.changed(), None);
            let below = output.galley.pos_from_cursor(cursor).left_bottom() + vec2(-12.0, 3.0);
            draft.corner = output.galley_pos + below.to_vec2();
            ui.ctx().request_repaint();
        }
        match self.fault_in(&draft.text).filter(|_| draft.text != self.text) {
            Some((_, message)) => alert(ui, &message, theme::WARNING),
            None => note(ui, completion::call_around(&draft.text, at, self.calls).unwrap_or(HINT)),
        }
        ui.data_mut(|data| data.insert_temp(id, draft));
        None
    }

    /// Only the grammar can be judged of text that has not been compiled.
    fn fault_in(&self, text: &str) -> Option<(Range<usize>, String)> {
        let message = match expression::parse(text) {
            // It is not wrong to be half way through.
            Err(error) if text != self.text && error.message.contains("ends where") => return None,
            Err(error) => error.to_string(),
            Ok(_) => self.fault.filter(|_| text == self.text)?.into(),
        };
        Some((expression::blamed(text, &message)?, message))
    }
}

impl Draft {
    /// Takes the keys that belong to a list of `count` offers. Gives the one that was accepted.
    fn choose(&mut self, ui: &Ui, count: usize) -> Option<usize> {
        let last = count.checked_sub(1)?;
        let pressed = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let now = self.picked.unwrap_or(0).min(last);
        if pressed(Key::ArrowDown) {
            self.picked = Some((now + 1).min(last));
        } else if pressed(Key::ArrowUp) {
            self.picked = Some(now.saturating_sub(1));
        }
        (pressed(Key::Tab) || self.picked.is_some() && pressed(Key::Enter)).then_some(now)
    }

    fn put_cursor(&mut self, ui: &Ui, id: Id, at: usize) {
        (self.cursor, self.is_typing, self.picked) = (at, false, None);
        let mut state = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
        let cursor = CCursor::new(self.text[..at].chars().count());
        state.cursor.set_char_range(Some(CCursorRange::one(cursor)));
        state.store(ui.ctx(), id);
    }

    /// Enter applies a formula that is plainly finished, and otherwise begins a line.
    fn is_applied(&self, ui: &Ui) -> bool {
        let is_finished = || {
            let terms = expression::parse(&self.text).unwrap_or_default();
            let ends_in_definition = matches!(
                &terms[..],
                [.., a, b] if matches!(a.kind, expression::Kind::Define(_)) && a.column == b.column
            );
            let is_on_last_line = !self.text[self.cursor..].trim_end().contains('\n');
            !terms.is_empty() && !ends_in_definition && is_on_last_line
        };
        ui.input_mut(|input| {
            let is_shifted = |event: &egui::Event| {
                matches!(event, egui::Event::Key { key: Key::Enter, modifiers, .. } if modifiers.shift)
            };
            input.consume_key(Modifiers::COMMAND, Key::Enter)
                || input.key_pressed(Key::Enter)
                    && !input.events.iter().any(is_shifted)
                    && is_finished()
                    && input.consume_key(Modifiers::NONE, Key::Enter)
        })
    }

    /// Gives the one that was clicked.
    fn show_offers(&mut self, ui: &Ui, id: Id, offers: &[Offer]) -> Option<usize> {
        offers.first()?;
        let (corner, picked) = (self.corner, self.picked);
        let area = egui::Area::new(id.with("offers")).order(egui::Order::Foreground).fade_in(false);
        let mut clicked = None;
        let area = area.fixed_pos(corner).show(ui.ctx(), |ui| {
            Frame::popup(ui.style()).inner_margin(3).show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                for (place, Offer { shown, role, .. }) in offers.iter().enumerate() {
                    let text = RichText::new(shown).font(font()).color(colour(*role));
                    let row = Button::selectable(
                        place == picked.unwrap_or(0),
                        (text, egui::Atom::grow()),
                    );
                    let row = ui
                        .add(row.min_size(vec2(170.0, 0.0)).wrap_mode(egui::TextWrapMode::Extend));
                    clicked = clicked.or(row.clicked().then_some(place));
                }
            });
        });
        self.list = Some(area.response.rect);
        clicked
    }
}

fn font() -> FontId {
    FontId::monospace(12.5)
}

fn colour(role: Role) -> Color32 {
    match role {
        Role::Number => Color32::from_rgb(0xe8, 0xc0, 0x7d),
        Role::Input => theme::TEXT_STRONG,
        Role::Defined => Color32::from_rgb(0xcf, 0xa9, 0xf5),
        Role::Attribute => Color32::from_rgb(0x8f, 0xd9, 0xa0),
        Role::Function => theme::ACCENT,
        Role::Comment => theme::TEXT_WEAK,
        Role::Other => theme::TEXT,
    }
}

fn coloured(text: &str, wrong: Option<Range<usize>>) -> LayoutJob {
    let (mut job, mut done) = (LayoutJob::default(), 0);
    let plain = |role| TextFormat::simple(font(), colour(role));
    for (bytes, role) in expression::roles(text) {
        let mut format = plain(role);
        if wrong.as_ref() == Some(&bytes) {
            (format.underline, format.background) =
                (Stroke::new(1.5, theme::ERROR), theme::ERROR.gamma_multiply(0.25));
        }
        job.append(&text[done..bytes.start], 0.0, plain(Role::Other));
        done = bytes.end;
        job.append(&text[bytes], 0.0, format);
    }
    job.append(&text[done..], 0.0, plain(Role::Other));
    job
}
