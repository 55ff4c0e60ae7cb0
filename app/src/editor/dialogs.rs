//! Everything that stops the user to ask or to tell, and the notices that do not.

use std::time::Duration;

use eframe::egui::{self, Align2, Color32, Context, Id, Modal, ScrollArea, Ui};

use super::action::Action;
use super::autosave::LostWork;
use super::chooser::{Choice, Chooser};
use super::window::Editor;
use super::{help, theme, widgets};

const WIDTH: f32 = 420.0;

pub enum Dialog {
    Open(Chooser),
    /// With what to do once the document is saved.
    Save(Chooser, Option<Action>),
    /// The action would discard unsaved work.
    Unsaved(Action),
    Recover(LostWork),
    Failure {
        title: &'static str,
        message: String,
    },
    Export,
    Help,
}

impl Editor {
    /// Shows the topmost dialog. Those under it wait their turn.
    pub(super) fn show_dialog(&mut self, ctx: &Context) {
        let Some(mut dialog) = self.dialogs.pop() else { return };
        let frame = egui::Frame::window(&ctx.global_style()).inner_margin(18);
        let modal = Modal::new(Id::new(std::mem::discriminant(&dialog))).frame(frame);
        let shown = modal.backdrop_color(Color32::from_black_alpha(140)).show(ctx, |ui| {
            ui.set_width(WIDTH);
            ui.spacing_mut().item_spacing.y = 8.0;
            self.dialog_contents(ui, &mut dialog)
        });
        let escaped = !shown.any_popup_open
            && !self.export.is_running()
            && ctx.input_mut(|input| input.consume_key(egui::Modifiers::NONE, egui::Key::Escape));
        match (shown.inner, dialog) {
            (Reply::None, dialog) if !escaped => self.dialogs.push(dialog),
            (Reply::Yes, Dialog::Unsaved(action)) => self.save_then(ctx, Some(action)),
            (Reply::No, Dialog::Unsaved(action)) => self.carry_out(ctx, action),
            (Reply::Yes, Dialog::Recover(lost)) => self.recover(ctx, lost),
            (Reply::No, Dialog::Recover(lost)) => {
                lost.discard();
                self.dialogs.extend(LostWork::find(&self.home.recovery()).map(Dialog::Recover));
            }
            (Reply::File(path), Dialog::Open(_)) => self.actions.push(Action::OpenFile(path)),
            (Reply::File(path), Dialog::Save(_, then)) => self.save_to(ctx, &path, then),
            _ => {}
        }
    }

    fn dialog_contents(&mut self, ui: &mut Ui, dialog: &mut Dialog) -> Reply {
        let closed_if = |closed| if closed { Reply::Close } else { Reply::None };
        match dialog {
            Dialog::Open(chooser) | Dialog::Save(chooser, _) => match chooser.show(ui) {
                Choice::Waiting => Reply::None,
                Choice::Cancelled => Reply::Close,
                Choice::Chosen(path) => Reply::File(path),
            },
            Dialog::Unsaved(_) => {
                ui.heading(format!("Save the changes to {}?", self.file.name()));
                ui.label("If you don't, they will be lost.");
                ask(ui, ["Save", "Don't Save", "Cancel"])
            }
            Dialog::Recover(lost) => {
                ui.heading(format!("Recover {}?", lost.name()));
                let age = roughly(lost.age);
                ui.label(format!("Floe closed with unsaved changes, last made {age} ago."));
                ask(ui, ["Recover", "Discard", "Ask Next Time"])
            }
            Dialog::Failure { title, message } => {
                ui.heading(*title);
                ScrollArea::vertical().max_height(300.0).show(ui, |ui| {
                    ui.add(egui::Label::new(&*message).selectable(true));
                });
                closed_if(widgets::button_row(ui, |ui| ui.add(widgets::primary("OK")).clicked()))
            }
            Dialog::Export => closed_if(self.export.show(ui, &self.file)),
            Dialog::Help => closed_if(help::show(ui)),
        }
    }
}

enum Reply {
    None,
    Yes,
    No,
    Close,
    File(std::path::PathBuf),
}

fn ask(ui: &mut Ui, [yes, no, close]: [&str; 3]) -> Reply {
    let clicked = widgets::button_row(ui, |ui| {
        [ui.add(widgets::primary(yes)), ui.button(no), ui.button(close)].map(|b| b.clicked())
    });
    match clicked {
        [true, ..] => Reply::Yes,
        [_, true, _] => Reply::No,
        [.., true] => Reply::Close,
        _ => Reply::None,
    }
}

fn roughly(age: Duration) -> String {
    match age.as_secs() / 60 {
        ..2 => "a minute".into(),
        minutes @ ..120 => format!("{minutes} minutes"),
        minutes @ ..2880 => format!("{} hours", minutes / 60),
        minutes => format!("{} days", minutes / 1440),
    }
}

/// A line of text that floats above the timeline for a few seconds.
#[derive(Default)]
pub struct Notice {
    text: String,
    /// On egui's clock. `None` until the text is first shown.
    until: Option<f64>,
}

impl Notice {
    pub fn say(&mut self, text: impl Into<String>) {
        *self = Self { text: text.into(), until: None };
    }

    pub fn show(&mut self, ctx: &Context) {
        let now = ctx.input(|input| input.time);
        let reading_time = 2.0 + self.text.len() as f64 / 20.0;
        let left = *self.until.get_or_insert(now + reading_time) - now;
        if self.text.is_empty() || left <= 0.0 {
            return;
        }
        ctx.request_repaint_after_secs(left as f32);
        let area = egui::Area::new(Id::new(("notice", &self.text))).order(egui::Order::Tooltip);
        area.anchor(Align2::CENTER_BOTTOM, [0.0, -56.0]).interactable(false).show(ctx, |ui| {
            let frame = egui::Frame::popup(ui.style()).stroke((1.0, theme::ACCENT_FILL));
            frame.inner_margin(egui::Margin::symmetric(14, 8)).show(ui, |ui| {
                ui.set_max_width(560.0);
                ui.label(&self.text);
            });
        });
    }
}
