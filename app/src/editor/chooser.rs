//! Choosing a file: with the system's dialog where there is one, and else with a path field.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use eframe::egui::{self, Button, Context, Id, Key, Response, RichText, ScrollArea, TextEdit, Ui};
use floe_graph_core::base::disk::{extension, folder_of};

use super::background::Background;
use super::file::absolute;
use super::{theme, widgets};

/// Without a desktop portal, rfd answers as for Cancel, but sooner than a person could.
const TOO_QUICK_FOR_A_PERSON: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Open,
    Save,
    /// A graph with all its files, in one.
    Archive,
    /// A file of any kind for a node to read.
    Asset,
    /// With the extension of what is to be written.
    Export(&'static str),
}

impl Purpose {
    fn title(self) -> &'static str {
        match self {
            Self::Open => "Open a graph",
            Self::Save => "Save the graph",
            Self::Archive => "Collect into an archive",
            Self::Asset => "Choose a file",
            Self::Export(_) => "Export to",
        }
    }

    fn extension(self) -> Option<&'static str> {
        match self {
            Self::Open | Self::Save => Some("floe"),
            Self::Archive => Some("zip"),
            Self::Asset => None,
            Self::Export(extension) => Some(extension),
        }
    }

    /// A graph is saved with its extension, typed or not.
    fn complete(self, path: &Path) -> PathBuf {
        let own = self.extension().filter(|_| matches!(self, Self::Save | Self::Archive));
        own.filter(|&own| extension(path) != own)
            .map_or(path.into(), |own| path.with_added_extension(own))
    }

    fn writes(self) -> bool {
        matches!(self, Self::Save | Self::Archive | Self::Export(_))
    }
}

#[derive(Clone)]
struct SystemDialogs(bool);

/// Whether choosers are to try the system's dialog before the path field.
pub fn allow_system_dialogs(ctx: &Context, allowed: bool) {
    ctx.data_mut(|data| data.insert_temp(Id::NULL, SystemDialogs(allowed)));
}

/// Opens a chooser when `button` is clicked, and gives the file in the frame in which it is chosen.
pub fn browse(button: &Response, purpose: Purpose, start: &Path) -> Option<PathBuf> {
    let (ctx, id) = (&button.ctx, button.id.with("chooser"));
    if button.clicked() {
        let chooser = Arc::new(Mutex::new(Chooser::new(ctx, purpose, start, true)));
        ctx.data_mut(|data| data.insert_temp(id, chooser));
    }
    let chooser: Arc<Mutex<Chooser>> = ctx.data(|data| data.get_temp(id))?;
    let mut chooser = chooser.lock().ok()?;
    let chosen = match widgets::dialog(ctx, id, |ui| chooser.show(ui)) {
        (Choice::Waiting, false) => return None,
        (Choice::Chosen(path), _) => Some(path),
        _ => None,
    };
    ctx.data_mut(|data| data.remove::<Arc<Mutex<Chooser>>>(id));
    chosen
}

pub enum Choice {
    Waiting,
    Cancelled,
    Chosen(PathBuf),
}

pub struct Chooser {
    purpose: Purpose,
    /// Answers with `Choice::Waiting` if it turns out that there is no system dialog.
    system: Option<Background<PathBuf, Choice>>,
    text: String,
    /// Whether to put the cursor in the field.
    focus: bool,
    /// A folder, with the folders and fitting files in it.
    listing: (PathBuf, Vec<(String, bool)>),
}

impl Chooser {
    /// `start` is a folder to open from, or a file to save as.
    pub fn new(ctx: &Context, purpose: Purpose, start: &Path, use_system: bool) -> Self {
        let allowed = ctx.data(|data| data.get_temp(Id::NULL));
        let system = (use_system && matches!(allowed, Some(SystemDialogs(true)))).then(|| {
            let system = Background::spawn(ctx, move |start: PathBuf, errand| {
                errand.tell(ask_system(purpose, &start));
            });
            system.ask(start.into());
            system
        });
        let text = path_text(start, !purpose.writes());
        Self { purpose, system, text, focus: true, listing: Default::default() }
    }

    pub fn show(&mut self, ui: &mut Ui) -> Choice {
        ui.heading(self.purpose.title());
        let Some(system) = &self.system else { return self.path_field(ui) };
        ui.label("Choose the file in the system's dialog.");
        let give_up = ui.button("Type a Path Instead").clicked();
        match system.answer() {
            Some(Choice::Waiting) => self.system = None,
            Some(choice) => return choice,
            None if give_up => self.system = None,
            None => return Choice::Waiting,
        }
        ui.ctx().request_repaint();
        Choice::Waiting
    }

    fn path_field(&mut self, ui: &mut Ui) -> Choice {
        ui.set_width(520.0);
        let label = ui.weak("Path");
        let field = TextEdit::singleline(&mut self.text).desired_width(f32::INFINITY);
        let mut field = field.margin(6).show(ui);
        let response = field.response.response.clone().labelled_by(label.id);
        if std::mem::take(&mut self.focus) {
            let end = egui::text::CCursor::new(self.text.chars().count());
            field.state.cursor.set_char_range(Some(egui::text::CCursorRange::one(end)));
            field.state.store(ui.ctx(), response.id);
            response.request_focus();
            // The dialog may have grown, and is centred by the size that it had a frame ago.
            ui.ctx().request_repaint();
        }
        let entered = response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        let double_clicked = self.list(ui);

        let typed = typed_path(&self.text);
        let is_folder = typed.is_dir() || self.text.ends_with(['/', MAIN_SEPARATOR]);
        let path = self.purpose.complete(&typed);
        let verb = match self.purpose {
            Purpose::Open => "Open",
            Purpose::Save | Purpose::Archive if path.is_file() => "Replace",
            Purpose::Save | Purpose::Archive => "Save",
            Purpose::Asset | Purpose::Export(_) => "Choose",
        };
        if verb == "Replace" {
            ui.colored_label(theme::WARNING, "That file exists. Choose Replace to write over it.");
        }
        let (confirmed, cancelled) = widgets::button_row(ui, |ui| {
            let confirm = ui.add_enabled(!is_folder, widgets::primary(verb));
            (confirm.clicked(), ui.button("Cancel").clicked())
        });
        if entered && is_folder {
            self.go_to(&typed, true);
        } else if confirmed || ((entered || double_clicked) && verb != "Replace") {
            return Choice::Chosen(path);
        }
        if cancelled { Choice::Cancelled } else { Choice::Waiting }
    }

    /// Lists the folder that the field names. Returns whether a file was double-clicked.
    fn list(&mut self, ui: &mut Ui) -> bool {
        let typed = typed_path(&self.text);
        let folder = if typed.is_dir() { &typed } else { folder_of(&typed) };
        if self.listing.0 != folder {
            self.listing = (folder.into(), entries(folder, self.purpose.extension()));
        }
        let mut picked = None;
        egui::Frame::new().fill(theme::WELL).corner_radius(4).inner_margin(4).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            let area = ScrollArea::vertical().auto_shrink(false).max_height(220.0);
            let entries = &self.listing.1;
            area.min_scrolled_height(220.0).show_rows(ui, 22.0, entries.len(), |ui, rows| {
                for (name, is_folder) in &entries[rows] {
                    let text = match is_folder {
                        true => RichText::new(format!("{name}{MAIN_SEPARATOR}")).weak(),
                        false => RichText::new(name),
                    };
                    let row =
                        Button::selectable(folder.join(name) == typed, (text, egui::Atom::grow()));
                    let row = ui.add_sized([ui.available_width(), 22.0], row.truncate());
                    if row.clicked() {
                        let path =
                            if name == ".." { folder_of(folder).into() } else { folder.join(name) };
                        picked = Some((path, *is_folder, row.double_clicked()));
                    }
                }
            });
        });
        let Some((path, is_folder, twice)) = picked else { return false };
        match typed.file_name() {
            Some(name) if is_folder && self.purpose.writes() && !typed.is_dir() => {
                self.go_to(&path.join(name), false);
            }
            _ => self.go_to(&path, is_folder),
        }
        twice && !is_folder
    }

    fn go_to(&mut self, path: &Path, is_folder: bool) {
        self.text = path_text(path, is_folder);
        self.focus = true;
    }
}

/// A path as a person types or pastes it: perhaps quoted, perhaps starting with `~`.
pub fn typed_path(text: &str) -> PathBuf {
    let path = Path::new(text.trim().trim_matches('"'));
    match (path.strip_prefix("~"), dirs::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => absolute(path),
    }
}

fn path_text(path: &Path, is_folder: bool) -> String {
    if is_folder { path.join("") } else { path.into() }.display().to_string()
}

/// The folders and then the files of one kind in `folder`, each with whether it is a folder.
fn entries(folder: &Path, kind: Option<&str>) -> Vec<(String, bool)> {
    let files = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut entries: Vec<(String, bool)> = files
        .map(|file| (file.file_name().to_string_lossy().into_owned(), file.path().is_dir()))
        .filter(|(name, is_folder)| {
            let fits = kind.is_none_or(|kind| extension(Path::new(name)) == kind);
            !name.starts_with('.') && (*is_folder || fits)
        })
        .collect();
    entries.sort_by_cached_key(|(name, is_folder)| (!is_folder, name.to_lowercase()));
    if folder.parent().is_some() {
        entries.insert(0, ("..".into(), true));
    }
    entries
}

fn ask_system(purpose: Purpose, start: &Path) -> Choice {
    let asked = Instant::now();
    let mut dialog = rfd::FileDialog::new().set_title(purpose.title());
    if let Some(kind) = purpose.extension() {
        dialog = dialog.add_filter(format!("*.{kind}"), &[kind]);
    }
    let chosen = if purpose.writes() {
        let name = start.file_name().unwrap_or_default().to_string_lossy();
        dialog.set_directory(folder_of(start)).set_file_name(name).save_file()
    } else {
        dialog.set_directory(start).pick_file()
    };
    match chosen {
        // The dialog has asked only about writing over the name as it was typed.
        Some(path) if !purpose.complete(&path).exists() => Choice::Chosen(purpose.complete(&path)),
        Some(path) => Choice::Chosen(path),
        None if asked.elapsed() < TOO_QUICK_FOR_A_PERSON => Choice::Waiting,
        None => Choice::Cancelled,
    }
}
