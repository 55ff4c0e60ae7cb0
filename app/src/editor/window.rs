//! The window: what it holds, and the order of things in one frame.

use std::path::PathBuf;

use eframe::egui::{self, CentralPanel, Context, Frame, Margin, Ui, ViewportCommand};
use floe_graph_core::base::disk::Stamp;
use floe_graph_core::cpu::State;
use floe_graph_core::document::Document;

use super::action::Action;
use super::autosave::{Autosave, LostWork};
use super::background::Background;
use super::chooser::Chooser;
use super::collecting::Collecting;
use super::dock::Panel;
use super::export::ExportDialog;
use super::file::OpenFile;
use super::gallery::Gallery;
use super::graph::{Feedback, GraphEditor};
use super::keys::{Desk, Keys};
use super::notice::Notice;
use super::player::{Looking, Overlay, Player};
use super::preferences::{Home, Preferences};
use super::problems::Wish;
use super::spreadsheet::Spreadsheet;
use super::starts::Starts;
use super::viewport::{Scene, Viewport};
use super::{chooser, problems, theme, timeline, trace, watch, widgets};

pub struct Options {
    /// Without one, the gallery is shown.
    pub file: Option<PathBuf>,
    /// The folder for preferences, recovery copies and the user's compounds.
    pub home: PathBuf,
    /// Whether to try the system's file dialogs before the path field.
    pub system_dialogs: bool,
}

pub enum Dialog {
    Open(Chooser),
    /// With what to do once the document is saved.
    Save(Chooser, Option<Action>),
    /// The action would discard unsaved work.
    Unsaved(Action),
    /// Saving would write over what another program has saved. With what to do afterwards.
    Conflict(Option<Action>),
    Recover(LostWork),
    /// A title and a message.
    Failure(&'static str, String),
    Collect(Collecting),
    Export,
    Help,
}

pub struct Editor {
    pub(super) home: Home,
    pub(super) preferences: Preferences,
    pub(super) preferences_changed: bool,

    pub(super) file: OpenFile,
    /// False until the user has left the first screen.
    pub(super) has_document: bool,
    pub(super) autosave: Autosave,
    /// Answers when the document's file is no longer as it was `watched`.
    pub(super) watcher: Background<Vec<Stamp>, PathBuf>,
    pub(super) watched: Option<Stamp>,
    pub(super) player: Player,
    pub(super) looking: Looking,

    /// Shown in place of the panels.
    pub(super) gallery: Option<Gallery>,
    /// On offer while a new document is empty.
    pub(super) starts: Option<Starts>,
    pub(super) graph: GraphEditor,
    pub(super) viewport: Viewport,
    pub(super) spreadsheet: Spreadsheet,
    pub(super) keys: Keys,
    pub(super) export: ExportDialog,
    /// The last is on top.
    pub(super) dialogs: Vec<Dialog>,
    pub(super) notice: Notice,

    /// Carried out at the end of the frame, so that a text field can first hand in its value.
    pub(super) actions: Vec<Action>,
    pub(super) quitting: bool,
    title: String,
    /// Whether the window has been fitted to its screen.
    fitted: bool,
}

impl Editor {
    pub fn new(creation: &eframe::CreationContext, options: Options) -> Self {
        let ctx = &creation.egui_ctx;
        theme::apply(ctx);
        chooser::allow_system_dialogs(ctx, options.system_dialogs);
        let home = Home(options.home);
        let mut editor = Self {
            preferences: Preferences::load(&home),
            preferences_changed: false,
            file: OpenFile::untitled(),
            has_document: false,
            autosave: Autosave::new(ctx, home.recovery()),
            watcher: Background::spawn(ctx, watch::watch),
            watched: None,
            player: Player::new(ctx, 1),
            looking: Looking::default(),
            gallery: None,
            starts: None,
            graph: GraphEditor::new(home.compounds()),
            viewport: Viewport::new(creation.wgpu_render_state.as_ref()),
            spreadsheet: Spreadsheet::new(ctx),
            keys: Keys::default(),
            export: ExportDialog::new(ctx),
            dialogs: LostWork::find(&home.recovery()).map(Dialog::Recover).into_iter().collect(),
            notice: Notice::default(),
            actions: Vec::new(),
            quitting: false,
            title: String::new(),
            fitted: false,
            home,
        };
        if let Some(path) = options.file {
            editor.carry_out(ctx, Action::OpenFile(path));
        }
        editor.gallery = (!editor.has_document).then(|| Gallery::new(ctx));
        editor
    }

    fn panels(&mut self, ui: &mut Ui) {
        let bar = Frame::new().fill(theme::PANEL).inner_margin(Margin::symmetric(8, 0));
        let bar = egui::Panel::bottom("timeline").resizable(false).frame(bar);
        let bar = bar.exact_size(timeline::HEIGHT);
        let chosen =
            bar.show(ui, |ui| timeline::show(ui, &mut self.player, &mut self.file.history));
        self.actions.extend(chosen.inner);

        let compiled = self.player.compiled().clone();
        let shown = self.player.shown().cloned();
        let faults = problems::list(&compiled, shown.as_deref());
        let folder = self.file.folder().clone();
        let overlay = shown.as_ref().map(|shown| shown.overlay.clone()).unwrap_or_default();
        let feedback = Feedback {
            problems: &problems::errors(&faults),
            ports: &compiled.ports,
            uses: &compiled.uses,
            compilation: self.player.compilations,
            overlay: &overlay,
            frame: self.player.frame().max(1),
            folder: Some(&folder),
        };
        let output = self.export.size();
        let Self { graph, viewport, spreadsheet, keys, player, looking, notice, .. } = self;
        let history = &mut self.file.history;
        let (mut wish, mut node) = (None, None);
        let (mut picked, mut stage, mut is_listed) = (false, None, false);
        let mut contents = |panel, ui: &mut Ui| match panel {
            Panel::Graph => graph.canvas(ui, history, &feedback),
            Panel::Properties => graph.properties(ui, history, &feedback),
            Panel::Viewport => {
                let Some(shown) = &shown else { return widgets::placeholder(ui, "Loading…") };
                let before = looking.particle.clone();
                viewport.show(ui, Scene { history, graph, player, shown, looking, notice, output });
                stage = viewport.stage();
                picked = looking.particle.is_some() && looking.particle != before;
            }
            Panel::Spreadsheet => spreadsheet.show(ui, shown.as_ref(), &mut looking.particle),
            Panel::Trace => {
                node = trace::show(ui, shown.as_deref(), history, &mut looking.particle)
                    .or(node.take())
            }
            Panel::Keys => node = keys.show(ui, Desk { history, player, notice }).or(node.take()),
            Panel::Problems => (wish, is_listed) = (problems::show(ui, &faults, history), true),
        };
        let dock = &mut self.preferences.dock;
        let well = CentralPanel::default().frame(Frame::new().fill(theme::WELL));
        self.preferences_changed |=
            well.show(ui, |ui| dock.show(ui, faults.len(), &mut contents)).inner;

        if keys.has_news(history.document()) {
            dock.bring_forward(Panel::Keys);
        }
        if let Some(stage) = stage {
            self.actions.extend(Starts::offer(&mut self.starts, ui, stage, history.document()));
            if !is_listed {
                wish = problems::banner(ui, stage, &faults, history);
            }
        }
        if picked {
            dock.bring_forward(Panel::Trace);
        }
        let mut fault = None;
        match wish {
            Some(Wish::See(seen)) => fault = Some(seen),
            // A cure is for the graph that was compiled: a second click must not mend it twice.
            Some(Wish::Mend(command)) if compiled.revision == history.program_revision() => {
                graph.mend(history, command)
            }
            _ => {}
        }
        if let Some(nan) = fault.as_ref().and_then(|fault| fault.nan.clone()) {
            player.pause();
            player.seek(nan.frame);
            looking.particle = nan.particle;
        }
        if let Some(node) = node.or(fault.map(|fault| fault.problem.node)) {
            dock.reveal(Panel::Graph);
            graph.reveal(&node);
        }
    }

    fn keep_title(&mut self, ctx: &Context) {
        let title = match (self.has_document, self.file.is_modified()) {
            (false, _) => "Floe".into(),
            (true, false) => format!("{} – Floe", self.file.name()),
            (true, true) => format!("{} (edited) – Floe", self.file.name()),
        };
        if self.title != title {
            self.title = title.clone();
            ctx.send_viewport_cmd(ViewportCommand::Title(title));
        }
    }

    /// Only the system knows what its bars leave free, so a window that may not fit asks it for that.
    fn fit_screen(&mut self, ctx: &Context) {
        const BARS: egui::Vec2 = egui::vec2(16.0, 80.0);
        let screen = ctx.input(|input| input.viewport().monitor_size);
        let Some(screen) = screen.filter(|screen| !self.fitted && screen.min_elem() > 1.0) else {
            return;
        };
        self.fitted = true;
        let size = ctx.content_rect().size();
        if (size + BARS - screen).max_elem() > 0.0 {
            ctx.send_viewport_cmd(ViewportCommand::InnerSize(size.min(screen)));
            ctx.send_viewport_cmd(ViewportCommand::Maximized(true));
        }
    }

    fn autosave(&mut self, ctx: &Context) {
        if let Some(failure) = self.autosave.keep(ctx, &self.file) {
            self.notice.refuse(failure);
        }
    }
}

impl eframe::App for Editor {
    /// Runs while the window is hidden too.
    fn logic(&mut self, ctx: &Context, _: &mut eframe::Frame) {
        self.restart_if_lost();
        if ctx.input(|input| input.viewport().close_requested()) && !self.quitting {
            self.perform(ctx, Action::Quit);
            if !self.quitting {
                ctx.send_viewport_cmd(ViewportCommand::CancelClose);
                ctx.send_viewport_cmd(ViewportCommand::Minimized(false));
            }
        }
        self.autosave(ctx);
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let ctx = &ui.ctx().clone();
        if self.dialogs.is_empty() && ctx.memory(|memory| memory.top_modal_layer().is_none()) {
            self.actions.extend(Action::pressed(ctx, self.viewport.takes_keys()));
            self.take_dropped_files(ctx);
        }
        if !self.actions.is_empty() {
            ctx.memory_mut(|memory| memory.stop_text_input());
        }
        self.player.receive(&mut self.notice);

        let bar = Frame::new().fill(theme::PANEL).inner_margin(Margin::symmetric(8, 4));
        egui::Panel::top("menus").frame(bar).show(ui, |ui| self.menu_bar(ui));
        if let Some(gallery) = &self.gallery {
            let back_to = self.has_document.then(|| self.file.name());
            let page = CentralPanel::default().frame(Frame::new().fill(theme::CANVAS));
            let chosen = page.show(ui, |ui| gallery.show(ui, &self.preferences.recent, back_to));
            self.actions.extend(chosen.inner);
        } else {
            self.panels(ui);
        }
        self.show_dialog(ctx);

        let is_dragging = ctx.input(|input| input.pointer.any_down());
        if !is_dragging {
            self.file.history.release();
        }
        for action in std::mem::take(&mut self.actions) {
            self.perform(ctx, action);
            ctx.request_repaint();
        }
        self.follow_file();
        self.file.follow_history();
        self.graph.shelf.catch_up(&self.file.history);
        self.looking.outputs.clone_from(self.graph.shown());
        let budget = (self.preferences.checkpoint_megabytes as usize).saturating_mul(1 << 20);
        self.player.send(ctx, &self.file, &self.looking, budget);

        let window = ctx.content_rect();
        self.notice.show(ctx, window.with_max_y(window.bottom() - timeline::HEIGHT));
        self.autosave(ctx);
        self.keep_title(ctx);
        self.fit_screen(ctx);
        self.preferences.window_size = Some((window.size() * ctx.zoom_factor()).into());
        if !is_dragging && std::mem::take(&mut self.preferences_changed) {
            self.preferences.store(&self.home);
        }
    }

    fn on_exit(&mut self) {
        self.preferences.store(&self.home);
        self.export.finish();
        // Otherwise the system is closing the window without asking, and the copy is still needed.
        if self.quitting {
            self.autosave.end();
        }
    }

    fn clear_color(&self, _: &egui::Visuals) -> [f32; 4] {
        theme::WELL.to_normalized_gamma_f32()
    }
}

/// What tests and benchmarks read. They change things only by pointer and keyboard.
impl Editor {
    pub fn document(&self) -> &Document {
        self.file.document()
    }

    pub fn graph(&self) -> &GraphEditor {
        &self.graph
    }

    /// What inspection draws over the graph.
    pub fn overlay(&self) -> Option<&Overlay> {
        self.player.shown().map(|shown| &*shown.overlay)
    }

    /// The wireframes of the frame on show: for each, the nodes that it stands for, and where it is.
    pub fn guides(&self) -> Vec<(String, floe_graph_core::geometry::Bounds)> {
        let guides = self.player.shown().into_iter().flat_map(|shown| &shown.guides);
        guides
            .flat_map(|guide| guide.nodes.iter().map(|node| (node.to_string(), guide.bounds)))
            .collect()
    }

    /// The state on screen.
    pub fn shown(&self) -> Option<&State> {
        self.player.shown().map(|shown| &*shown.state)
    }

    /// Where a point of the scene is in the window.
    pub fn project(&self, point: glam::Vec3) -> Option<egui::Pos2> {
        self.viewport.project(point)
    }

    /// Whether some thread has yet to deliver what the window is to show.
    pub fn is_busy(&self) -> bool {
        let is_drawing = self.viewport.is_busy() || self.spreadsheet.is_busy();
        self.player.is_busy() || (is_drawing && !self.player.is_playing() && self.gallery.is_none())
    }
}
