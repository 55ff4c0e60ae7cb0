//! The Export dialog: pictures, loops and caches, written on a thread of their own.

use std::path::{Path, PathBuf};
use std::time::Duration;

use eframe::egui::{self, ComboBox, Context, DragValue, ProgressBar, TextEdit, Ui};
use floe_graph_core::base::disk::{Numbered, extension};
use floe_graph_core::base::limits;
use floe_graph_core::document::{Document, format};
use floe_graph_core::io::assets::Assets;
use floe_nodes::scene::{Camera, Film};
use glam::Vec4;

use super::background::Background;
use super::chooser::{Purpose, browse, typed_path};
use super::file::{OpenFile, stem};
use super::widgets::sentence;
use super::{theme, widgets};
use crate::export::run::{Failure, Job, States};
use crate::export::{
    Export, OtherFrames, Progress, Report, Sheet, Texels, Vat, export, export_vat,
};

#[derive(Clone, Copy, PartialEq)]
struct Format {
    name: &'static str,
    /// Of its file's name.
    ending: &'static str,
}

const GIF: Format = Format { name: "Animated GIF", ending: ".gif" };
const VIDEO: Format = Format { name: "MP4 video", ending: ".mp4" };
const PICTURE: Format = Format { name: "PNG of this frame", ending: ".png" };
const PICTURES: Format = Format { name: "PNG sequence", ending: "_####.png" };
const PLATE: Format = Format { name: "EXR of this frame", ending: ".exr" };
const PLATES: Format = Format { name: "EXR sequence", ending: "_####.exr" };
const SHEET: Format = Format { name: "Sprite sheet", ending: "_sheet.png" };
const VAT: Format = Format { name: "Vertex animation", ending: ".glb" };
const USD: Format = Format { name: "USD cache", ending: ".usda" };
const PLY: Format = Format { name: "PLY sequence", ending: "_####.ply" };
const VDB: Format = Format { name: "OpenVDB sequence", ending: "_####.vdb" };
const OBJ: Format = Format { name: "OBJ of this frame", ending: ".obj" };
const OBJS: Format = Format { name: "OBJ sequence", ending: "_####.obj" };
const CSV: Format = Format { name: "CSV of this frame", ending: ".csv" };

const USUAL_SIZE: [u32; 2] = [640, 360];

impl Format {
    fn extension(self) -> &'static str {
        self.ending.rsplit('.').next().unwrap_or_default()
    }

    fn is_drawn(self) -> bool {
        matches!(self, GIF | VIDEO | PICTURE | PICTURES | PLATE | PLATES | SHEET)
    }

    fn is_sequence(self) -> bool {
        matches!(self, PICTURES | PLATES | PLY | VDB | OBJS)
    }

    fn is_one_frame(self) -> bool {
        matches!(self, PICTURE | PLATE | OBJ | CSV)
    }
}

/// What the user has chosen. It lasts until another document is opened.
struct Form {
    format: Format,
    path: String,
    frames: [u32; 2],
    /// The document's first and last, which `frames` follows when they change.
    timeline: [u32; 2],
    /// Its size, its look and what becomes of other frames. The rest is filled in at the start.
    export: Export,
    loops: bool,
    loop_frames: u32,
    transparent: bool,
    from_viewport: bool,
    cloud: usize,
    vat: Vat,
    /// Whether a sequence saves its state as it goes, and goes on from that.
    resumes: bool,
    /// Whether it would write over anything. It stays put while an export adds files.
    replaces: bool,
}

/// All that the thread that writes needs.
struct Order {
    job: Job,
    export: Export,
    vat: Option<Vat>,
    state: Option<PathBuf>,
}

impl Order {
    fn write(mut self, progress: &Progress) -> Result<Report, Failure> {
        self.state.iter().try_for_each(|path| States::kept_in(path).give_to(&mut self.job))?;
        let report = match &self.vat {
            Some(vat) => export_vat(&self.job, &self.export, vat, progress),
            None => export(&self.job, &self.export, progress),
        }?;
        // It has served its purpose, and would only refuse the next export of an edited graph.
        self.state.iter().for_each(|path| _ = std::fs::remove_file(path));
        Ok(report)
    }
}

/// What was written and any warnings, or why it was not.
type Outcome = Result<(String, Vec<String>), Failure>;

pub struct ExportDialog {
    form: Option<Form>,
    /// The viewport's camera and frame when the dialog was opened.
    camera: Option<Camera>,
    frame: u32,
    writer: Background<(Order, Progress), Outcome>,
    running: Option<Progress>,
    outcome: Option<Outcome>,
}

impl ExportDialog {
    pub fn new(ctx: &Context) -> Self {
        let writer = Background::spawn(ctx, |(order, progress): (Order, Progress), errand| {
            let path = order.export.path.clone();
            let writing = std::panic::AssertUnwindSafe(|| order.write(&progress));
            errand.tell(match std::panic::catch_unwind(writing) {
                Ok(Ok(Report { looped, warnings, .. })) => {
                    let looped = looped.map_or(String::new(), |it| format!("\n{}", sentence(it)));
                    Ok((format!("Wrote {}{looped}", path.display()), warnings))
                }
                Ok(Err(_)) if progress.is_cancelled() => {
                    Err(Failure::new("Cancelled. Every file that was written is whole."))
                }
                Ok(Err(failure)) => Err(failure),
                Err(_) => Err(Failure::new("A bug in Floe stopped the export.")),
            });
        });
        Self { form: None, camera: None, frame: 1, writer, running: None, outcome: None }
    }

    pub fn prepare(&mut self, file: &OpenFile, folder: &Path, camera: Option<Camera>, frame: u32) {
        let settings = file.document().settings;
        let frames = [settings.first_frame, settings.last_frame];
        let form = self.form.get_or_insert_with(|| Form {
            format: GIF,
            path: folder.join(format!("{}.gif", file.name())).display().to_string(),
            frames,
            timeline: frames,
            export: Export { size: USUAL_SIZE, ..Export::new("") },
            loops: settings.loop_period > 0,
            loop_frames: if settings.loop_period > 0 { settings.loop_period } else { 48 },
            transparent: false,
            from_viewport: false,
            cloud: 0,
            vat: Vat::default(),
            resumes: false,
            replaces: false,
        });
        if std::mem::replace(&mut form.timeline, frames) != frames {
            form.frames = frames;
        }
        (self.camera, self.frame, self.outcome) = (camera, frame.max(1), None);
    }

    /// Of the pictures that it would write.
    pub fn size(&self) -> [u32; 2] {
        self.form.as_ref().map_or(USUAL_SIZE, |form| form.export.size)
    }

    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    /// Stops any export, and waits until it has cleared up after itself.
    pub fn finish(&mut self) {
        self.running.iter().for_each(Progress::cancel);
        self.writer.finish();
    }

    /// Returns whether the user closed the dialog.
    pub fn show(&mut self, ui: &mut Ui, file: &OpenFile) -> bool {
        if let Some(outcome) = self.writer.answer() {
            (self.running, self.outcome) = (None, Some(outcome));
        }
        let Some(form) = &mut self.form else { return true };
        if self.running.is_none() {
            form.replaces = form.finds_files();
        }
        ui.set_width(500.0);
        ui.heading("Export");
        ui.add_enabled_ui(self.running.is_none(), |ui| form.show(ui, file.document(), self.frame));
        if let Some(progress) = &self.running {
            ui.ctx().request_repaint_after(Duration::from_millis(100));
            let text = format!("{} {:.0}%", progress.task(), 100.0 * progress.fraction());
            ui.add(ProgressBar::new(progress.fraction()).text(text).corner_radius(4));
            if widgets::button_row(ui, |ui| ui.button("Cancel").clicked()) {
                progress.cancel();
            }
            return false;
        }
        egui::ScrollArea::vertical().max_height(120.0).show(ui, |ui| match &self.outcome {
            Some(Ok((written, warnings))) => {
                ui.colored_label(theme::TRACE, written);
                for text in warnings {
                    ui.colored_label(theme::WARNING, sentence(text));
                }
            }
            Some(Err(error)) => _ = ui.colored_label(theme::ERROR, error.to_string()),
            None => {}
        });
        let verb = if form.replaces { "Replace" } else { "Export" };
        let [start, close] = widgets::buttons(ui, [verb, "Close"]);
        if start {
            let order = form.order(file, self.camera, self.frame);
            self.writer.ask((order, self.running.insert(Progress::default()).clone()));
        }
        close
    }
}

impl Form {
    /// As typed, but with the ending that the format needs.
    fn path(&self) -> PathBuf {
        let (path, ending) = (typed_path(&self.path), self.format.ending);
        let is_numbered = Numbered::new(&path).is_some();
        if extension(&path) == self.format.extension() && is_numbered == self.format.is_sequence() {
            return path;
        }
        path.with_file_name(stem(&path).replace('#', "").trim_end_matches('_').to_owned() + ending)
    }

    /// Whether it would write over anything, or set frames aside.
    fn finds_files(&self) -> bool {
        let path = self.path();
        match Numbered::new(&path) {
            Some(sequence) => sequence.files().is_ok_and(|files| !files.is_empty()),
            None => {
                let beside = match self.format {
                    SHEET if self.export.maps => 3,
                    SHEET | VAT => 1,
                    _ => 0,
                };
                path.is_file() || Sheet::beside(&path)[..beside].iter().any(|file| file.is_file())
            }
        }
    }

    fn show(&mut self, ui: &mut Ui, document: &Document, frame: u32) {
        let number = |ui: &mut Ui, label: &str, value: &mut u32, range| {
            widgets::named(ui.add_sized([60.0, 22.0], DragValue::new(value).range(range)), label);
        };
        let grid =
            egui::Grid::new("export").num_columns(2).min_col_width(70.0).spacing([10.0, 8.0]);
        grid.show(ui, |ui| {
            row(ui, "Format", |ui| self.choose_format(ui));
            row(ui, "To", |ui| self.choose_path(ui));
            row(ui, "Frames", |ui| {
                if self.format.is_one_frame() {
                    return drop(ui.label(frame.to_string()));
                } else if self.format.is_drawn() && self.loops {
                    number(ui, "Frames in the loop", &mut self.loop_frames, 2..=limits::FRAMES);
                } else {
                    let [first, last] = &mut self.frames;
                    number(ui, "From frame", first, 1..=limits::FRAMES);
                    ui.weak("to");
                    *last = (*last).max(*first);
                    number(ui, "To frame", last, *first..=limits::FRAMES);
                }
                if self.format.is_drawn() {
                    ui.checkbox(&mut self.loops, "Loop without a seam");
                }
            });
            if self.format.is_sequence() && self.replaces {
                row(ui, "Old frames", |ui| {
                    let others = &mut self.export.other_frames;
                    ui.radio_value(others, OtherFrames::SetAside, "Move the others aside");
                    ui.radio_value(others, OtherFrames::Keep, "Keep them in the sequence");
                });
            }
            if self.can_resume() {
                row(ui, "If stopped", |ui| {
                    ui.checkbox(&mut self.resumes, "Go on from there next time").on_hover_text(
                        "Keeps a .state file beside the frames until the last is written.",
                    );
                });
            }
            if self.format.is_drawn() {
                row(ui, "Size", |ui| {
                    number(ui, "Width", &mut self.export.size[0], 1..=limits::PICTURE_SIDE);
                    ui.weak("×");
                    number(ui, "Height", &mut self.export.size[1], 1..=limits::PICTURE_SIDE);
                    ui.weak(if self.format == SHEET { "pixels for each frame" } else { "pixels" });
                });
                row(ui, "Camera", |ui| {
                    ui.radio_value(&mut self.from_viewport, false, "The graph's");
                    ui.radio_value(&mut self.from_viewport, true, "As in the viewport");
                });
                row(ui, "Look", |ui| {
                    ui.checkbox(&mut self.transparent, "Transparent background");
                    ui.checkbox(&mut self.export.crisp, "Crisp pixels");
                });
                row(ui, "Shutter", |ui| self.choose_shutter(ui));
                if self.format == SHEET {
                    row(ui, "Maps", |ui| {
                        _ = ui.checkbox(&mut self.export.maps, "Motion and normals")
                    });
                }
            } else if self.format == VAT {
                row(ui, "Textures", |ui| {
                    ui.radio_value(&mut self.vat.texels, Texels::Float, "Float EXR");
                    ui.radio_value(&mut self.vat.texels, Texels::Half, "Half EXR");
                    ui.radio_value(&mut self.vat.texels, Texels::Png, "16-bit PNG");
                });
            } else if matches!(self.format, PLY | CSV) && document.clouds.len() > 1 {
                self.cloud = self.cloud.min(document.clouds.len() - 1);
                row(ui, "Cloud", |ui| {
                    let clouds = &document.clouds;
                    let list = ComboBox::from_id_salt("cloud");
                    list.show_index(ui, &mut self.cloud, clouds.len(), |i| &clouds[i]);
                });
            }
        });
    }

    fn choose_shutter(&mut self, ui: &mut Ui) {
        let mut is_own = self.export.shutter.is_some();
        ui.checkbox(&mut is_own, "Another than the graph's");
        self.export.shutter = is_own.then_some(self.export.shutter.unwrap_or(0.5));
        if let Some(frames) = &mut self.export.shutter {
            let field = DragValue::new(frames).range(0.0..=Film::SHUTTER).speed(0.01);
            widgets::named(ui.add_sized([60.0, 22.0], field), "Shutter");
            ui.weak("frames");
        }
    }

    fn choose_path(&mut self, ui: &mut Ui) {
        let field =
            TextEdit::singleline(&mut self.path).desired_width(320.0).margin(egui::vec2(5.0, 3.0));
        let is_typed = widgets::named(ui.add(field), "Path").lost_focus();
        let purpose = Purpose::Export(self.format.extension());
        let chosen = browse(&ui.button("Browse…"), purpose, &self.path());
        if let Some(path) = &chosen {
            self.path = path.display().to_string();
        }
        if is_typed || chosen.is_some() {
            self.path = self.path().display().to_string();
        }
    }

    fn choose_format(&mut self, ui: &mut Ui) {
        let old = self.format;
        let list = ComboBox::from_id_salt("format").width(180.0).height(440.0);
        let list = list.selected_text(old.name).show_ui(ui, |ui| {
            let drawn = [GIF, VIDEO, PICTURE, PICTURES, PLATE, PLATES, SHEET];
            for format in drawn.into_iter().chain([VAT, USD, PLY, VDB, OBJ, OBJS, CSV]) {
                ui.selectable_value(&mut self.format, format, format.name);
            }
        });
        widgets::named(list.response, "Format");
        if self.format != old {
            if let Some(start) = self.path.strip_suffix(old.ending) {
                self.path = format!("{start}{}", self.format.ending);
            }
            self.export.size = match (old, self.format) {
                (_, SHEET) => Export::SHEET_SIZE,
                (SHEET, _) => Export::SIZE,
                _ => self.export.size,
            };
        }
    }

    fn order(&self, file: &OpenFile, camera: Option<Camera>, frame: u32) -> Order {
        let mut document = Document::clone(file.document());
        let settings = &mut document.settings;
        let is_one_frame = self.format.is_one_frame();
        [settings.first_frame, settings.last_frame] =
            if is_one_frame { [frame; 2] } else { self.frames };
        let cloud = document.clouds.get(self.cloud).filter(|_| matches!(self.format, PLY | CSV));
        let export = Export {
            cloud: cloud.cloned(),
            path: self.path(),
            sheet: self.format == SHEET,
            maps: self.format == SHEET && self.export.maps,
            loop_frames: (self.loops && !is_one_frame).then_some(self.loop_frames),
            background: self.transparent.then_some(Vec4::ZERO),
            camera: camera.filter(|_| self.from_viewport),
            ..self.export.clone()
        };
        let job = Job {
            times_each_frame: false,
            path: file.path().map_or_else(|| format!("{}.floe", file.name()).into(), Into::into),
            bytes: format::to_string(&document).into_bytes().into(),
            assets: Assets::new(&**file.folder()),
            max_particles: limits::PARTICLES,
            keeping: Default::default(),
            document,
        };
        let state = (self.resumes && self.can_resume()).then(|| {
            let name = stem(&export.path).replace('#', "");
            export.path.with_file_name(format!("{}.state", name.trim_end_matches('_')))
        });
        Order { job, export, vat: (self.format == VAT).then_some(self.vat), state }
    }

    fn can_resume(&self) -> bool {
        self.format.is_sequence() && !(self.loops && self.format.is_drawn())
    }
}

fn row(ui: &mut Ui, label: &str, controls: impl FnOnce(&mut Ui)) {
    ui.weak(label);
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 10.0;
        controls(ui);
    });
    ui.end_row();
}
