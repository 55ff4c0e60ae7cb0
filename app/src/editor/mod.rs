//! The editor: the user's gestures in, edits to a document and a window out.
//!
//! The window (`window`) owns the document, and changes it only through its history. In every
//! frame it hands the document to the `player`, whose threads compile and simulate it and answer
//! with snapshots. The panels read the newest snapshot, and never wait for the next.

mod action;
mod autosave;
mod background;
mod chooser;
mod collecting;
mod dialogs;
mod dock;
mod dropped;
mod export;
mod file;
mod gallery;
mod graph;
mod graphics;
mod heap;
mod help;
mod keys;
mod menus;
mod notice;
pub mod painter;
mod perform;
mod player;
mod preferences;
mod problems;
mod spreadsheet;
mod starts;
mod theme;
mod timeline;
mod trace;
mod values;
mod viewport;
mod watch;
mod widgets;
mod window;

use std::path::PathBuf;

use eframe::egui::ViewportBuilder;
// Public only for tests and benchmarks.
#[doc(hidden)]
pub use {
    graph::{Drawing, Feedback, GraphEditor},
    heap::keep_freed_memory,
    player::Overlay,
    theme::apply as apply_theme,
    window::{Editor, Options},
};

use crate::export::run::Failure;
use preferences::{Home, Preferences};

/// Opens the window on `file`, or on the gallery, and returns once it is closed.
pub(crate) fn run(file: Option<PathBuf>) -> Result<(), Failure> {
    keep_freed_memory();
    let home = Home::of_user();
    let viewport = ViewportBuilder::default()
        .with_title("Floe")
        .with_app_id("floe")
        .with_inner_size(Preferences::load(&home).window_size.unwrap_or([1600.0, 900.0]))
        .with_min_inner_size([800.0, 500.0])
        .with_clamp_size_to_monitor_size(true)
        .with_drag_and_drop(true);
    let wgpu_options = graphics::configuration();
    let native = eframe::NativeOptions { viewport, wgpu_options, ..Default::default() };
    let options = Options { file, home: home.0, system_dialogs: true };
    let editor = |cc: &eframe::CreationContext| Editor::new(cc, options).watching_the_device(cc);
    eframe::run_native("Floe", native, Box::new(|cc| Ok(Box::new(editor(cc))))).map_err(|error| {
        let cause = match error {
            eframe::Error::WinitEventLoop(_) => "there is no display to open it on".into(),
            other => format!("its window could not be made ({other})"),
        };
        let advice = "`floe run FILE` and `floe render FILE --out PATH` need no display";
        Failure::new(format!("the editor cannot start: {cause}. {advice}"))
    })
}
