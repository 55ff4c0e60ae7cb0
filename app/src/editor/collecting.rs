//! File > Collect: asks where, and then copies in the background.

use std::path::{Path, PathBuf};

use eframe::egui::{Context, Ui};

use super::background::Background;
use super::chooser::{Choice, Chooser, Purpose};
use super::file::OpenFile;
use super::widgets::counted;
use crate::export::collect::collect;
use crate::export::run::Result;

pub enum Collecting {
    Choosing(Chooser),
    Copying(Background<PathBuf, Result<String>>),
}

impl Collecting {
    pub fn new(ctx: &Context, near: &Path, name: &str, as_archive: bool) -> Self {
        let (purpose, start) = match as_archive {
            true => (Purpose::Archive, near.join(format!("{name}.zip"))),
            false => (Purpose::Save, near.join(name).join(format!("{name}.floe"))),
        };
        Self::Choosing(Chooser::new(ctx, purpose, &start, true))
    }

    /// Once it is over, gives what to say: nothing if it was cancelled.
    pub fn show(&mut self, ui: &mut Ui, file: &OpenFile) -> Option<Result<String>> {
        match self {
            Self::Choosing(chooser) => match chooser.show(ui) {
                Choice::Waiting => None,
                Choice::Cancelled => Some(Ok(String::new())),
                Choice::Chosen(path) => {
                    let (document, from) = (file.document().clone(), file.folder().clone());
                    let copying = Background::spawn(ui.ctx(), move |out: PathBuf, errand| {
                        let done = collect(&document, &super::file::stem(&out), &from, &out);
                        errand.tell(done.map(|(path, copies)| {
                            format!(
                                "Collected {}, with {}",
                                path.display(),
                                counted(copies, "file")
                            )
                        }));
                    });
                    copying.ask(path);
                    *self = Self::Copying(copying);
                    None
                }
            },
            Self::Copying(copying) => {
                ui.heading("Collecting…");
                ui.spinner();
                copying.answer()
            }
        }
    }
}
