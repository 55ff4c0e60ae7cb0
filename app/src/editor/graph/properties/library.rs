//! The buttons that take a compound to the user's library and back.

use std::sync::Arc;

use eframe::egui::{Id, Ui};
use floe_graph_core::base::NodePath;
use floe_graph_core::base::disk::Stamp;
use floe_graph_core::base::problem::Problem;
use floe_graph_core::document::format::{self, CompoundFile};
use floe_graph_core::edit::{Command, Edit, Fragment, Prepared, Scope, UserLibrary};

use super::Panel;
use crate::editor::widgets;

/// How a compound stands to the file of its name in the user's library.
struct Comparison {
    revision: u64,
    stamp: Stamp,
    ours: Result<Prepared, Problem>,
    /// `None` if there is no such file.
    theirs: Option<Result<CompoundFile, format::Error>>,
}

impl Panel<'_> {
    /// Exports the document's compound `name`, or takes the library's instead. `user` uses it.
    pub(super) fn library_buttons(&mut self, ui: &mut Ui, name: &str, user: &NodePath) {
        let Some((node, place)) = user.0.split_last() else { return };
        let Some(outer) = Scope::at(self.scope.document, self.scope.library, place) else { return };
        let id = ui.id().with(("library", name));
        let comparison = self.compare(ui, id, name, outer.title(node));
        let Comparison { ours, theirs, .. } = &*comparison;
        let readable = theirs.as_ref().and_then(|theirs| theirs.as_ref().ok());
        if ours.as_ref().is_ok_and(|ours| Some(&ours.file) == readable) {
            ui.weak("In your library");
            return;
        }
        let label = if theirs.is_some() { "Replace in Library…" } else { "Export to Library" };
        let button = ui.button(label).on_hover_text("The search then offers it in every file.");
        match (ours, theirs) {
            (Err(problem), _) if button.clicked() => self.editor.notice.refuse(problem),
            (Ok(ours), None) if button.clicked() => self.export(ours),
            (Ok(ours), Some(_)) if confirm(ui, id, button.clicked(), ours, readable) => {
                self.replace(ours);
            }
            _ => {}
        }
        if let Some(theirs) = readable
            && ui.button("Update from Library").on_hover_text("The library's differs.").clicked()
        {
            let with = Fragment::from(theirs.clone());
            let with = with.arriving(&self.editor.folder, self.scope.library);
            let edit = Edit::ReplaceCompound { node: node.clone(), with };
            self.command(Command::Graph(NodePath(place.into()), edit));
        }
    }

    fn export(&mut self, ours: &Prepared) {
        match self.editor.shelf.library.export(&ours.file) {
            Ok(at) => self.editor.notice.say(format!("Saved as {}{}", at.display(), lifted(ours))),
            Err(problem) => self.editor.notice.refuse(problem),
        }
    }

    fn replace(&mut self, ours: &Prepared) {
        let (title, notice) = (&ours.file.compound.title, &mut self.editor.notice);
        match self.editor.shelf.replace(&ours.file, self.history) {
            Ok(()) => notice.say(format!("Replaced {title} in your library.{}", lifted(ours))),
            Err(error) => notice.refuse(format_args!("not replaced: {error}")),
        }
    }

    /// The compound goes by `title`, the name that its node shows.
    fn compare(&self, ui: &Ui, id: Id, name: &str, title: String) -> Arc<Comparison> {
        let path = self.editor.shelf.library.path(&title);
        let (revision, stamp) = (self.history.revision(), Stamp::of(&path));
        let known = ui.data(|data| data.get_temp::<Arc<Comparison>>(id));
        known.filter(|it| it.revision == revision && it.stamp == stamp).unwrap_or_else(|| {
            let (document, folder) = (self.history.document(), &self.editor.folder);
            let mut ours = UserLibrary::prepare(document, self.scope.library, name, folder);
            if let Ok(ours) = &mut ours {
                ours.file.compound.title = title;
            }
            let theirs = path.exists().then(|| format::load_compound(&path));
            let comparison = Arc::new(Comparison { revision, stamp, ours, theirs });
            ui.data_mut(|data| data.insert_temp(id, comparison.clone()));
            comparison
        })
    }
}

/// Asks from the frame in which `opens`, and gives true in the one in which the user agrees.
fn confirm(ui: &Ui, id: Id, opens: bool, ours: &Prepared, theirs: Option<&CompoundFile>) -> bool {
    if !opens && ui.data(|data| data.get_temp(id)) != Some(true) {
        return false;
    }
    let ([agreed, cancelled], escaped) = widgets::dialog(ui.ctx(), id.with("confirm"), |ui| {
        ui.heading(format!("Replace {} in your library?", ours.file.compound.title));
        let describe = |file: &CompoundFile| {
            let nodes = widgets::counted(file.compound.graph.nodes.len(), "node");
            let about = file.compound.description.lines().next().unwrap_or_default();
            format!("{}, of {nodes}. {about}", file.compound.title)
        };
        ui.label(match theirs {
            Some(theirs) => format!("The library has: {}", describe(theirs)),
            None => "The library has a file of that name, which cannot be read.".into(),
        });
        ui.label(format!("This one is: {}", describe(&ours.file)));
        ui.weak("To keep both, rename this one. Undo brings the old one back.");
        widgets::buttons(ui, ["Replace", "Cancel"])
    });
    ui.data_mut(|data| data.insert_temp(id, !(agreed || cancelled || escaped)));
    agreed
}

fn lifted(ours: &Prepared) -> String {
    let names = ours.lifted.join(", ");
    let note = format!("\nIts parameters are inputs there: {names}. Their keys stay in this file.");
    if ours.lifted.is_empty() { String::new() } else { note }
}
