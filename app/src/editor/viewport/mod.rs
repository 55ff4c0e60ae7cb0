//! The viewport: the picture of the frame, the tools that work on it, and the marks over it.

mod camera;
mod dots;
mod gizmo;
mod handles;
mod lens;
mod marks;
mod navigation;
mod overlays;
mod paint;
mod route;
mod tools;
mod voxels;

use eframe::egui::{
    self, Align2, Button, FontId, Key, Modifiers, Rect, Response, Sense, Ui, WidgetInfo, WidgetType,
};
use eframe::egui_wgpu::RenderState;
use floe_graph_core::base::NodePath;
use floe_graph_core::document::{Literal, Node};
use floe_graph_core::edit::{self, Area, Command, Edit, History};
use floe_graph_core::geometry::Bounds;
use floe_nodes::scene::Camera;
use glam::Vec3;

use super::graph::GraphEditor;
use super::notice::Notice;
use super::player::{Looking, Player, Snapshot};
use super::{theme, widgets};
use crate::editor::painter::Painter;
use gizmo::Gizmo;
use lens::Lens;
use marks::Marks;
use navigation::Navigation;
use overlays::Overlays;
use tools::{MOST_WITH_HANDLES, Tool, Tools};

/// For Help.
pub const GESTURES: &[(&str, &str)] = &[
    ("Drag", "Orbit in 3D, pan in 2D"),
    ("Right drag", "The same, with any tool"),
    ("Middle or Shift drag", "Pan"),
    ("Scroll or pinch", "Zoom"),
    ("A, F", "Frame everything, or the selection"),
    ("C", "Look through the graph's camera"),
    ("Shift+C, Shift+K", "Set it from the view; and key it"),
    ("W, E, R", "Move, rotate or scale"),
    ("Ctrl, while dragging", "Snap"),
    ("K", "Key what the handles change"),
    ("G", "Show only the ghost, or go back"),
    ("Click a particle or a voxel", "Trace it"),
    ("Drag a handle", "Change the selected node's value"),
    ("Right-click a point", "Remove it from its curve"),
    ("Escape", "Put the tool down, or stop tracing"),
];

/// What the viewport reads and changes.
pub struct Scene<'a> {
    pub history: &'a mut History,
    pub graph: &'a mut GraphEditor,
    pub player: &'a mut Player,
    pub shown: &'a Snapshot,
    pub looking: &'a mut Looking,
    pub notice: &'a mut Notice,
    /// The size of the pictures that an export makes.
    pub output: [u32; 2],
}

impl Scene<'_> {
    /// Edits as part of the gesture in progress, which is undone as one step.
    fn edit(&mut self, command: Command) -> Vec<String> {
        self.history.drag(command).unwrap_or_else(|problem| {
            self.notice.refuse(problem.message);
            Vec::new()
        })
    }

    /// Adds a node to the document's graph, in the first free place to the left of `beside`.
    fn add_node(&mut self, node: Node, beside: Option<&str>) -> Option<String> {
        const ROOM: [i32; 2] = [320, 130];
        let scope = self.history.scope(&[])?;
        let (positions, shapes) = (edit::positions(scope), scope.shapes());
        let area =
            |(id, at): (&String, &[i32; 2])| Some(Area::new(*at, shapes.get(id.as_str())?.size));
        let taken: Vec<Area> = positions.iter().filter_map(area).collect();
        let [x, y] = beside.and_then(|id| positions.get(id)).copied().unwrap_or_default();
        let mut places =
            (0..10_000).map(|row| [x.saturating_sub(ROOM[0] + 40), y.saturating_add(40 * row)]);
        let at =
            places.find(|&at| !taken.iter().any(|other| other.overlaps(Area::new(at, ROOM))))?;
        self.edit_graph(Edit::Add { node, at }).pop()
    }

    /// What an input holds in the frame on show. `None` if it is wired.
    fn value(&self, node: &NodePath, port: &str) -> Option<Literal> {
        self.history.input_value(node, port, self.player.frame().max(1))
    }

    fn set(&mut self, node: &NodePath, port: &str, value: impl Into<Literal>) {
        let (node, frame) = (node.clone(), self.player.frame().max(1));
        self.edit(Command::SetInput { node, port: port.into(), value: value.into(), frame });
    }

    /// Edits the document's own graph.
    fn edit_graph(&mut self, edit: Edit) -> Vec<String> {
        self.edit(Command::Graph(NodePath::default(), edit))
    }
}

pub struct Viewport {
    painter: Painter,
    navigation: Navigation,
    tools: Tools,
    marks: Marks,
    gizmo: Gizmo,
    frustum: camera::Frustum,
    overlays: Overlays,
    /// How the last frame was seen.
    lens: Option<Lens>,
    is_hovered: bool,
    /// Whether the controls of the handles lie along its foot.
    has_controls: bool,
}

impl Viewport {
    pub fn new(graphics: Option<&RenderState>) -> Self {
        let (navigation, tools, marks, gizmo, frustum, overlays, lens) = Default::default();
        Self {
            painter: Painter::new(graphics),
            navigation,
            tools,
            marks,
            gizmo,
            frustum,
            overlays,
            lens,
            is_hovered: false,
            has_controls: false,
        }
    }

    /// Forgets all that belongs to one document.
    pub fn reset(&mut self) {
        (self.navigation, self.tools, self.marks, self.gizmo, self.overlays) = Default::default();
        self.lens = None;
    }

    pub fn camera(&self) -> Option<Camera> {
        self.lens.map(|lens| lens.camera)
    }

    pub fn project(&self, point: Vec3) -> Option<egui::Pos2> {
        self.lens?.project(point)
    }

    /// The part of the picture that notes may be laid over.
    pub fn stage(&self) -> Option<Rect> {
        let rect = self.lens?.rect;
        Some(rect.with_max_y(rect.bottom() - if self.has_controls { 34.0 } else { 0.0 }))
    }

    pub fn is_busy(&self) -> bool {
        self.painter.is_busy()
    }

    /// Whether plain keys are events for the effect just now, and so not shortcuts.
    pub fn takes_keys(&mut self) -> bool {
        std::mem::take(&mut self.is_hovered) && self.tools.tool == Tool::Interact
    }

    pub fn show(&mut self, ui: &mut Ui, mut scene: Scene) {
        let shown = scene.shown;
        self.navigation.output = scene.output;
        if !scene.player.is_busy() {
            self.navigation.catch_up();
        }
        Overlays::ask_for_spares(&mut scene);
        widgets::toolbar(ui, |ui| {
            self.tools.chooser(ui, &mut scene);
            ui.add_space(10.0);
            ui.menu_button("View", |ui| {
                self.navigation.menu(ui, shown);
                self.overlays.menu(ui);
                ui.checkbox(&mut scene.looking.motives, "Motives")
                    .on_hover_text("Shows each wish of each agent as an arrow.");
            });
            ui.menu_button("Shot", |ui| self.camera_menu(ui, &mut scene));
            ui.menu_button("Ghost", |ui| self.overlays.ghost_menu(ui, &mut scene));
        });
        self.tools.options(ui, &mut scene);
        let rect = ui.available_rect_before_wrap();
        let response = ui.allocate_rect(rect, Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Image, true, "Scene"));
        self.is_hovered = response.contains_pointer();
        if self.is_hovered && !ui.ctx().text_edit_focused() {
            self.shortcuts(ui, &mut scene);
        }

        let steers = self.tools.tool == Tool::Trace;
        let lens = Lens::new(self.navigation.steer(&response, shown, steers), rect);
        self.lens = Some(lens);
        let is_resting = ui.input(|it| !it.pointer.any_down() && it.smooth_scroll_delta.y == 0.0);
        if self.navigation.leads() && is_resting {
            self.set_camera(&mut scene, false);
        }
        let looks_through = self.navigation.looks_through(shown);
        let cameras = Vec::from_iter(camera::node(&scene).map(|(node, _)| node));
        let outside = shown.list.camera.filter(|_| !looks_through);
        let outside = outside.map(|it| self.frustum.guide(it, scene.output, cameras.clone()));
        let guides: Vec<_> = shown.guides.iter().chain(&outside).collect();
        let selection = scene.graph.selection();
        let mut list = self.overlays.list(shown);
        list.ground = self.navigation.shows_ground(shown);
        self.marks.add_to(&mut list, &lens, shown);
        self.overlays.add_guides(&mut list, &guides, &selection);
        let ui = &mut ui.new_child(egui::UiBuilder::new().max_rect(rect));
        ui.shrink_clip_rect(rect);
        ui.painter().rect_filled(rect, 0, theme::WELL);
        self.painter.paint(ui.painter(), rect, &list, &lens.camera);

        if looks_through {
            camera::mark_frame(ui.painter(), &lens, scene.output);
        }
        self.overlays.paint_markers(ui.painter(), &lens, &guides, &selection);
        self.marks.paint(ui.painter(), &lens, shown);
        self.tools.work(ui, &response, &lens, &mut scene);
        // The handles of a camera would run away from one who looks through it.
        let mut handled = self.handled(&scene);
        handled.retain(|node| !(looks_through && cameras.contains(node)));
        self.gizmo.show(ui, &lens, &mut scene, &handled);
        self.has_controls = self.gizmo.controls(ui, &mut scene, &handled).is_some();
        self.overlays.ghost_verdict(ui, shown);
        if ui.ctx().dragged_id().is_some() && self.is_hovered {
            self.navigation.hold_still(shown);
        }
        self.marks.legend(ui, &mut scene);
        if shown.list.layers.iter().all(|layer| layer.count == 0) && steers {
            explain_emptiness(ui, rect, &scene);
        }
        if steers
            && handled.is_empty()
            && scene.player.compiled().hears_events
            && scene.looking.particle.is_none()
        {
            let hint =
                egui::RichText::new("Choose Interact to send clicks and keys to this effect.");
            let foot = rect.with_min_y(rect.bottom() - 26.0).shrink2(egui::vec2(8.0, 0.0));
            ui.place(foot, egui::Label::new(hint.small().weak()).truncate());
        }
    }

    /// The nodes whose handles show.
    fn handled(&self, scene: &Scene) -> Vec<NodePath> {
        let selection = Some(scene.graph.selection()).filter(|_| self.tools.tool == Tool::Trace);
        selection.filter(|nodes| nodes.len() <= MOST_WITH_HANDLES).unwrap_or_default()
    }

    fn camera_menu(&mut self, ui: &mut Ui, scene: &mut Scene) {
        let is_away =
            scene.shown.list.camera.is_some() && !self.navigation.looks_through(scene.shown);
        if ui
            .add_enabled(is_away, Button::new("Look Through the Camera").shortcut_text("C"))
            .clicked()
        {
            self.navigation.go_back();
        }
        for (label, shortcut, keys) in
            [("Set Camera from View", "Shift+C", false), ("Key Camera from View", "Shift+K", true)]
        {
            if ui.add(Button::new(label).shortcut_text(shortcut)).clicked() {
                self.set_camera(scene, keys);
            }
        }
        let lock = ui.checkbox(&mut self.navigation.is_locked, "Lock Camera to View");
        if lock.on_hover_text("Moving the view moves the graph's camera.").changed() && is_away {
            self.navigation.go_back();
        }
    }

    fn set_camera(&mut self, scene: &mut Scene, keys: bool) {
        match self.lens.and_then(|lens| camera::set_from(&lens, scene, keys)) {
            Some(()) => self.navigation.hand_over(scene.shown),
            None => self.navigation.is_locked = false,
        }
    }

    fn shortcuts(&mut self, ui: &Ui, scene: &mut Scene) {
        let pressed = |key| is_pressed(ui, Modifiers::NONE, key);
        let shifted = |key| is_pressed(ui, Modifiers::SHIFT, key);
        match self.tools.tool {
            Tool::Trace if pressed(Key::Escape) => scene.looking.particle = None,
            _ if pressed(Key::Escape) => self.tools.tool = Tool::Trace,
            Tool::Interact => {}
            _ if pressed(Key::A) => self.navigation.frame(scene.shown, None),
            _ if pressed(Key::F) => {
                let selection = scene.graph.selection();
                let guides =
                    scene.shown.guides.iter().filter(|it| overlays::is_selected(it, &selection));
                let part = guides.map(|guide| guide.bounds).reduce(Bounds::union);
                self.navigation.frame(scene.shown, part.filter(|it| it.diagonal().is_normal()));
            }
            _ if pressed(Key::C) => self.navigation.go_back(),
            _ if shifted(Key::C) || shifted(Key::K) => self.set_camera(scene, shifted(Key::K)),
            _ if pressed(Key::G) => self.overlays.flips ^= scene.looking.ghost.is_some(),
            _ => {
                let nodes = self.handled(scene);
                self.gizmo.shortcuts(pressed, scene, &nodes);
            }
        }
    }
}

/// By the modifiers that were down with the key: in a slow frame they may be up again by now.
fn is_pressed(ui: &Ui, with: Modifiers, wanted: Key) -> bool {
    let is_it = |event: &egui::Event| matches!(event, egui::Event::Key { key, pressed: true, modifiers, .. } if (*key, *modifiers) == (wanted, with));
    ui.input(|input| input.events.iter().any(is_it))
}

/// A row of controls that lies over the picture.
fn floating(ui: &mut Ui, corner: Align2, name: &str, controls: impl FnOnce(&mut Ui)) {
    let id = ui.id().with(name);
    let size = ui.data(|data| data.get_temp(id)).unwrap_or_default();
    let place = corner.align_size_within_rect(size, ui.max_rect().shrink(6.0));
    let ui = &mut ui.new_child(egui::UiBuilder::new().id_salt(name).max_rect(place));
    let frame = egui::Frame::new().fill(theme::PANEL.gamma_multiply(0.92)).corner_radius(4);
    let row = frame.inner_margin(egui::Margin::symmetric(6, 3)).show(ui, |ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.horizontal(controls);
    });
    if row.response.rect.size().round() != size {
        ui.data_mut(|data| data.insert_temp(id, row.response.rect.size().round()));
        ui.ctx().request_repaint();
    }
}

fn explain_emptiness(ui: &Ui, rect: Rect, scene: &Scene) {
    let text = match scene.history.document().graph.nodes.len() {
        ..=1 => "No particles yet.\nPress Tab over the graph and add an Emit node.",
        _ if !scene.player.compiled().problems.is_empty() => "Nothing to show. See Problems.",
        _ => "No particles in this frame.",
    };
    let (font, width) = (FontId::proportional(12.5), rect.width() - 24.0);
    let mut job = egui::text::LayoutJob::simple(text.into(), font, theme::TEXT_WEAK, width);
    job.halign = egui::Align::Center;
    let top = Align2::CENTER_TOP.pos_in_rect(&rect) + egui::vec2(0.0, 24.0);
    ui.painter().galley(top, ui.painter().layout_job(job), theme::TEXT_WEAK);
}

/// Where the pointer is, while the primary button is held on `response` or has just clicked it.
fn primary_pointer(response: &Response) -> Option<egui::Pos2> {
    let is_held = response.ctx.input(|input| input.pointer.primary_down());
    response.interact_pointer_pos().filter(|_| is_held || response.clicked())
}
