//! Copies of unsaved work, and finding them again after a crash.
//!
//! Each running editor holds a lock on a file of its own in the recovery folder. The system
//! drops the lock however the editor ends, so a copy whose lock is free has lost its editor.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use eframe::egui::Context;
use floe_graph_core::base::disk;
use floe_graph_core::document::{Document, format};
use serde::{Deserialize, Serialize};

use super::background::Background;
use super::file::OpenFile;

/// The longest that an edit waits to be copied.
const INTERVAL: Duration = Duration::from_secs(2);

/// What the document itself does not say about where it belongs.
#[derive(Default, Serialize, Deserialize)]
struct Origin {
    name: String,
    path: Option<PathBuf>,
    folder: PathBuf,
    /// Of the file that the work began from. Without it, saving asks before it replaces that.
    digest: Option<u64>,
}

#[derive(Debug, thiserror::Error)]
enum Uncopied {
    #[error("cannot write in {}: {}", .0.display(), .1)]
    Folder(PathBuf, std::io::Error),
    #[error(transparent)]
    File(#[from] format::Error),
}

/// The three files of one editor: `.lock`, `.floe` (an ordinary graph) and `.json` (its origin).
struct Slot {
    stem: PathBuf,
    _lock: File,
}

impl Slot {
    fn claim(stem: PathBuf) -> std::io::Result<Self> {
        let lock = File::options().create(true).append(true).read(true).clone();
        let lock = lock.open(stem.with_extension("lock"))?;
        lock.try_lock()?;
        Ok(Self { stem, _lock: lock })
    }

    fn claim_new(folder: &Path) -> std::io::Result<Self> {
        fs::create_dir_all(folder)?;
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        Self::claim(folder.join(format!("{now}-{}", std::process::id())))
    }

    fn write(&self, document: &Document, origin: &Origin) -> Result<(), format::Error> {
        // The graph matters more than its origin, which a path that is not Unicode cannot have.
        if let Ok(origin) = serde_json::to_vec(origin) {
            _ = disk::write_atomically(&self.stem.with_extension("json"), &origin);
        }
        format::save(document, &self.stem.with_extension("floe"))
    }

    fn delete(self) {
        for extension in ["floe", "json", "lock"] {
            _ = fs::remove_file(self.stem.with_extension(extension));
        }
    }
}

/// Keeps a copy of the open document for as long as it has unsaved changes.
pub struct Autosave {
    /// Takes the work to copy, or `None` to delete the copy. Answers with what went wrong.
    writer: Background<Option<(Arc<Document>, Origin)>, String>,
    copied: Option<Arc<Document>>,
    next: Instant,
}

impl Autosave {
    pub fn new(ctx: &Context, folder: PathBuf) -> Self {
        let mut slot: Option<Slot> = None;
        let mut failing = false;
        let writer = Background::spawn(ctx, move |work: Option<(Arc<Document>, _)>, errand| {
            let Some((document, origin)) = work else {
                return slot.take().map_or((), Slot::delete);
            };
            let claimed = slot.take().map_or_else(|| Slot::claim_new(&folder), Ok);
            let written = claimed
                .map_err(|error| Uncopied::Folder(folder.clone(), error))
                .and_then(|claimed| Ok(slot.insert(claimed).write(&document, &origin)?));
            let was_failing = std::mem::replace(&mut failing, written.is_err());
            if let (Err(error), false) = (written, was_failing) {
                errand.tell(format!("Autosave is not working: {error}"));
            }
        });
        Self { writer, copied: None, next: Instant::now() }
    }

    /// Call in every frame. Returns a message when copying starts to fail.
    pub fn keep(&mut self, ctx: &Context, file: &OpenFile) -> Option<String> {
        let unsaved = file.is_modified().then(|| file.document());
        if unsaved.map(Arc::as_ptr) != self.copied.as_ref().map(Arc::as_ptr) {
            let wait = self.next.saturating_duration_since(Instant::now());
            if wait.is_zero() || unsaved.is_none() {
                let origin = Origin {
                    name: file.name().into(),
                    path: file.path().map(Into::into),
                    folder: file.folder().to_path_buf(),
                    digest: file.digest(),
                };
                self.copied = unsaved.cloned();
                self.writer.ask(self.copied.clone().map(|document| (document, origin)));
                self.next = Instant::now() + INTERVAL;
            } else {
                ctx.request_repaint_after(wait);
            }
        }
        self.writer.answer()
    }

    /// Takes over a lost editor's copy. The old one goes only once the new one is written.
    pub fn adopt(&mut self, ctx: &Context, file: &OpenFile, lost: LostWork) {
        self.next = Instant::now();
        let failure = self.keep(ctx, file);
        while self.writer.is_busy() {
            std::thread::sleep(Duration::from_millis(1));
        }
        if failure.or(self.writer.answer()).is_none() {
            lost.discard();
        }
    }

    /// Brings the copy up to date, and leaves it for the next editor.
    pub fn leave(&mut self, ctx: &Context, file: &OpenFile) {
        self.next = Instant::now();
        self.keep(ctx, file);
        self.writer.finish();
    }

    /// Deletes the copy: the user has saved the work or given it up.
    pub fn end(&mut self) {
        self.writer.ask(None);
        self.writer.finish();
    }
}

/// The unsaved work of an editor that did not close properly.
pub struct LostWork {
    slot: Slot,
    origin: Origin,
    pub age: Duration,
}

impl LostWork {
    /// The newest in `folder`.
    pub fn find(folder: &Path) -> Option<Self> {
        let files = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
        let mut copies: Vec<PathBuf> =
            files.filter(|path| disk::extension(path) == "floe").collect();
        copies.sort();
        copies.into_iter().rev().find_map(|copy| {
            let slot = Slot::claim(copy.with_extension("")).ok()?;
            let origin = fs::read(copy.with_extension("json")).unwrap_or_default();
            let (name, folder) = ("Recovered".into(), folder.into());
            let unknown = Origin { name, folder, ..Origin::default() };
            let origin = serde_json::from_slice(&origin).unwrap_or(unknown);
            let age = fs::metadata(&copy).ok()?.modified().ok()?.elapsed().unwrap_or_default();
            Some(Self { slot, origin, age })
        })
    }

    pub fn name(&self) -> &str {
        &self.origin.name
    }

    pub fn open(&self) -> Result<OpenFile, format::Error> {
        let Origin { name, path, folder, digest } = &self.origin;
        let document = format::load(&self.slot.stem.with_extension("floe"))?;
        Ok(OpenFile::unsaved(name, document, folder).recovered(path.clone(), *digest))
    }

    pub fn discard(self) {
        self.slot.delete();
    }
}
