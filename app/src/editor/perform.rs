//! Carrying out actions, in such a way that none loses unsaved work.

use std::path::{Path, PathBuf};

use eframe::egui::{Context, ViewportCommand};
use floe_graph_core::base::disk::folder_of;
use floe_graph_core::document::format;
use floe_graph_core::edit::Command;

use super::action::Action;
use super::autosave::LostWork;
use super::chooser::{Chooser, Purpose};
use super::collecting::Collecting;
use super::dock::Dock;
use super::export::ExportDialog;
use super::file::{OpenFile, Standing, stem};
use super::gallery::Gallery;
use super::graph::GraphEditor;
use super::player::{Looking, Player};
use super::spreadsheet::Spreadsheet;
use super::starts::Starts;
use super::window::{Dialog, Editor};

impl Editor {
    pub(super) fn perform(&mut self, ctx: &Context, action: Action) {
        if !(action.closes_document() && self.file.is_modified()) {
            self.carry_out(ctx, action);
        } else if !matches!(self.dialogs.last(), Some(Dialog::Unsaved(_))) {
            self.dialogs.push(Dialog::Unsaved(action));
        }
    }

    /// As [`Self::perform`], but without asking about unsaved work.
    pub(super) fn carry_out(&mut self, ctx: &Context, action: Action) {
        let settings = self.file.document().settings;
        match action {
            Action::New => {
                self.edit(ctx, OpenFile::untitled());
                self.starts = Some(Starts::new(ctx));
            }
            Action::Open | Action::OpenByPath => {
                let system = action == Action::Open;
                let chooser = Chooser::new(ctx, Purpose::Open, &self.usual_folder(), system);
                self.dialogs.push(Dialog::Open(chooser));
            }
            Action::OpenFile(path) => self.open(ctx, &path),
            Action::OpenExample(name) => self.open_example(ctx, name),
            Action::Gallery => {
                self.player.pause();
                self.gallery = self.gallery.is_none().then(|| Gallery::new(ctx));
            }
            Action::Help => self.dialogs.push(Dialog::Help),
            Action::Quit => {
                self.quitting = true;
                ctx.send_viewport_cmd(ViewportCommand::Close);
            }
            _ if self.gallery.is_some() => {}
            Action::Save => self.save_then(ctx, None),
            Action::SaveAs => self.ask_where_to_save(ctx, true, None),
            Action::SaveByPath => self.ask_where_to_save(ctx, false, None),
            Action::CollectInFolder | Action::CollectInArchive => {
                let (near, as_archive) = (self.usual_folder(), action == Action::CollectInArchive);
                let collecting = Collecting::new(ctx, &near, self.file.name(), as_archive);
                self.dialogs.push(Dialog::Collect(collecting));
            }
            Action::Export => {
                self.player.pause();
                let (camera, frame) = (self.viewport.camera(), self.player.frame());
                self.export.prepare(&self.file, &self.usual_folder(), camera, frame);
                self.dialogs.push(Dialog::Export);
            }
            Action::Revert => match self.file.reload("Revert") {
                Ok(()) => {
                    self.notice.say("Reverted to the file on disk. Undo brings your edits back.")
                }
                Err(error) => self.fail("The graph could not be reverted", error),
            },
            Action::Undo | Action::Redo => {
                match self.graph.shelf.step(&mut self.file.history, action == Action::Undo) {
                    Ok(false) => {}
                    Ok(true) => self.notice.say(format!("{}: Replace in Library", action.label())),
                    Err(error) => self.fail("Your library was not changed", error),
                }
            }
            Action::PlayOrPause if self.player.is_playing() => self.player.pause(),
            Action::PlayOrPause => self.player.play(&settings),
            Action::StepBack => self.player.step_back(),
            Action::StepForward => self.player.step_forward(),
            Action::ToStart => self.player.seek(settings.first_frame),
            Action::ToEnd => {
                self.player.pause();
                self.player.seek(settings.last_frame);
            }
            Action::ClearEvents => _ = self.file.history.apply(Command::SetEvents(Vec::new())),
            Action::Maximise => self.preferences.dock.toggle_maximised(ctx.pointer_hover_pos()),
            Action::ResetPanels => {
                self.preferences.dock = Dock::default();
                self.preferences_changed = true;
            }
        }
    }

    /// Makes `file` the open document.
    fn edit(&mut self, ctx: &Context, file: OpenFile) {
        self.player = Player::new(ctx, file.document().settings.first_frame);
        self.looking = Looking::default();
        self.file = file;
        self.graph = GraphEditor::new(self.home.compounds());
        self.viewport.reset();
        self.keys = Default::default();
        self.spreadsheet = Spreadsheet::new(ctx);
        self.export = ExportDialog::new(ctx);
        (self.gallery, self.starts) = (None, None);
        self.has_document = true;
    }

    fn open(&mut self, ctx: &Context, path: &Path) {
        match OpenFile::open(path) {
            Ok(file) => {
                self.edit(ctx, file);
                self.remember_file();
                if self.preferences.play_on_opening {
                    self.player.play(&self.file.document().settings);
                }
            }
            Err(error) => self.fail("The graph could not be opened", error),
        }
    }

    /// Call in every frame. If another program changes the file, an unedited document follows.
    pub(super) fn follow_file(&mut self) {
        if self.watcher.answer().is_some() {
            self.watched = None;
            let name = self.file.name().to_owned();
            match self.file.look() {
                Standing::Same | Standing::Gone => {}
                Standing::Changed if self.file.has_edits() => self.notice.say(format!(
                    "{name} has changed on disk. File > Revert loads it in place of your edits."
                )),
                Standing::Changed => match self.file.reload("Reload") {
                    Ok(()) => self.notice.say(format!("Reloaded {name}, which changed on disk")),
                    Err(error) => self.notice.refuse(format_args!("not reloaded: {error}")),
                },
            }
        }
        if self.watched.as_ref() != self.file.stamp() {
            self.watched = self.file.stamp().cloned();
            self.watcher.ask(self.watched.iter().cloned().collect());
        }
    }

    fn open_example(&mut self, ctx: &Context, name: &str) {
        let folder = self.home.examples();
        let example = floe_examples::all().find(|example| example.name == name);
        let Some(Ok(document)) = example.map(|example| format::parse(example.graph)) else {
            return;
        };
        if let Err(error) = floe_examples::write_to(&folder) {
            self.notice.say(format!("The examples' meshes and pictures are missing: {error}"));
        }
        let (settings, path) = (document.settings, folder.join(name));
        self.edit(ctx, OpenFile::unsaved(&stem(&path), document, folder_of(&path)));
        self.player.play(&settings);
    }

    pub(super) fn recover(&mut self, ctx: &Context, lost: LostWork) {
        match lost.open() {
            Ok(file) => {
                self.edit(ctx, file);
                self.autosave.adopt(ctx, &self.file, lost);
            }
            Err(error) => self.fail("The work could not be recovered", error),
        }
    }

    /// Saves, asking where if need be, and does `then` only if that worked.
    pub(super) fn save_then(&mut self, ctx: &Context, then: Option<Action>) {
        match self.file.path().map(Path::to_path_buf) {
            Some(_) if self.file.look() == Standing::Changed => {
                self.dialogs.push(Dialog::Conflict(then));
            }
            Some(path) => self.save_to(ctx, &path, then),
            None => self.ask_where_to_save(ctx, true, then),
        }
    }

    pub(super) fn ask_where_to_save(&mut self, ctx: &Context, system: bool, then: Option<Action>) {
        let start = self.usual_folder().join(format!("{}.floe", self.file.name()));
        self.dialogs.push(Dialog::Save(Chooser::new(ctx, Purpose::Save, &start, system), then));
    }

    pub(super) fn save_to(&mut self, ctx: &Context, path: &Path, then: Option<Action>) {
        match self.file.save(path, &self.home.0, self.preferences.saves_copies) {
            Ok(remark) => self.notice.say(format!("Saved {}{remark}", path.display())),
            Err(error) => {
                let advice = "Any file that was there is unchanged, and your work is still open. \
                              Save As can put it somewhere else.";
                return self.fail("The graph was not saved", format!("{error}\n\n{advice}"));
            }
        }
        self.remember_file();
        if let Some(action) = then {
            self.carry_out(ctx, action);
        }
    }

    fn remember_file(&mut self) {
        if let Some(path) = self.file.path() {
            self.preferences.remember(path);
            self.preferences_changed = true;
        }
    }

    /// Where the user keeps graphs, as far as is known.
    fn usual_folder(&self) -> PathBuf {
        let recent = self.preferences.recent.iter().map(PathBuf::as_path);
        let known = self.file.path().into_iter().chain(recent).map(folder_of).find(|f| f.is_dir());
        known.map_or_else(|| std::env::current_dir().unwrap_or_default(), Into::into)
    }

    fn fail(&mut self, title: &'static str, message: impl ToString) {
        self.dialogs.push(Dialog::Failure(title, message.to_string()));
    }
}
