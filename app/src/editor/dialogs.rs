//! Everything that stops the user to ask or to tell.

use std::path::{Path, PathBuf};
use std::time::Duration;

use eframe::egui::{self, Context, Event, Id, Key, ScrollArea, Ui};

use super::action::Action;
use super::autosave::LostWork;
use super::chooser::Choice;
use super::window::{Dialog, Editor};
use super::{help, widgets};

impl Editor {
    /// Shows the topmost dialog. Those under it wait their turn.
    pub(super) fn show_dialog(&mut self, ctx: &Context) {
        let Some(mut dialog) = self.dialogs.pop() else { return };
        let id = Id::new(std::mem::discriminant(&dialog));
        let (reply, escaped) = widgets::dialog(ctx, id, |ui| self.dialog_contents(ui, &mut dialog));
        let escaped = escaped && !self.export.is_running();
        match (reply, dialog) {
            (Reply::None, dialog) if !escaped => self.dialogs.push(dialog),
            (Reply::Yes, Dialog::Unsaved(action)) => self.save_then(ctx, Some(action)),
            (Reply::No, Dialog::Unsaved(action)) => self.carry_out(ctx, action),
            (Reply::Yes, Dialog::Conflict(then)) => self.ask_where_to_save(ctx, true, then),
            (Reply::No, Dialog::Conflict(then)) => {
                if let Some(path) = self.file.path().map(Path::to_path_buf) {
                    self.save_to(ctx, &path, then);
                }
            }
            (Reply::Revert, _) => self.actions.push(Action::Revert),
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
            Dialog::Conflict(_) => {
                ui.heading(format!("{} has changed on disk", self.file.name()));
                ui.label(
                    "Another program has saved it since Floe read it. Save As keeps both. \
                     Overwrite loses that change. Revert loads it in place of your edits.",
                );
                let replies = [Reply::Yes, Reply::No, Reply::Revert, Reply::Close];
                offer(ui, ["Save As…", "Overwrite", "Revert", "Cancel"], replies)
            }
            Dialog::Recover(lost) => {
                ui.heading(format!("Recover {}?", lost.name()));
                let age = roughly(lost.age);
                ui.label(format!("Floe closed with unsaved changes, last made {age} ago."));
                ask(ui, ["Recover", "Discard", "Ask Next Time"])
            }
            Dialog::Failure(title, message) => {
                ui.heading(*title);
                ScrollArea::vertical().max_height(300.0).show(ui, |ui| {
                    ui.add(egui::Label::new(&*message).selectable(true));
                });
                let [clicked] = widgets::buttons(ui, ["OK"]);
                closed_if(clicked || ui.input(|input| input.events.iter().any(is_fresh_enter)))
            }
            Dialog::Collect(collecting) => {
                let outcome = collecting.show(ui, &self.file);
                match &outcome {
                    Some(Ok(news)) if !news.is_empty() => self.notice.say(news.clone()),
                    Some(Err(failure)) => {
                        let title = "The graph was not collected";
                        self.dialogs.push(Dialog::Failure(title, failure.to_string()));
                    }
                    _ => {}
                }
                closed_if(outcome.is_some())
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
    Revert,
    Close,
    File(PathBuf),
}

/// An Enter that is still held from the step that failed must not hide the failure.
fn is_fresh_enter(event: &Event) -> bool {
    matches!(event, Event::Key { key: Key::Enter, pressed: true, repeat: false, .. })
}

fn ask(ui: &mut Ui, labels: [&str; 3]) -> Reply {
    offer(ui, labels, [Reply::Yes, Reply::No, Reply::Close])
}

fn offer<const N: usize>(ui: &mut Ui, labels: [&str; N], replies: [Reply; N]) -> Reply {
    let mut offered = widgets::buttons(ui, labels).into_iter().zip(replies);
    offered.find(|(clicked, _)| *clicked).map_or(Reply::None, |(_, reply)| reply)
}

fn roughly(age: Duration) -> String {
    match age.as_secs() / 60 {
        ..2 => "a minute".into(),
        minutes @ ..120 => format!("{minutes} minutes"),
        minutes @ ..2880 => format!("{} hours", minutes / 60),
        minutes => format!("{} days", minutes / 1440),
    }
}
