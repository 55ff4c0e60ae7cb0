//! The whole editor under `egui_kittest`, driven by pointer and keyboard. It needs no display and
//! no graphics driver, and keeps its preferences in a folder of its own.

use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

use eframe::egui::{Event, Key, Modifiers, PointerButton, Pos2, Rect, Vec2, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::{AccessKitNode, NodeT, Queryable};
use floe::editor::{Editor, Options};
use floe_graph_core::compiler::compile;
use floe_graph_core::cpu::{Simulation, State};
use floe_graph_core::document::Document;
use floe_graph_core::io::assets::Assets;
use tempfile::TempDir;

/// Far longer than anything takes, so that only a hang reaches it.
const DEADLINE: Duration = Duration::from_secs(180);

pub struct Rig {
    harness: Harness<'static, Editor>,
    /// Holds `home`, the editor's own folder, and whatever a test saves.
    folder: Rc<TempDir>,
}

impl Rig {
    /// A file opens paused, and with its whole graph in view.
    pub fn start(folder: impl Into<Rc<TempDir>>, file: Option<PathBuf>) -> Self {
        let folder: Rc<TempDir> = folder.into();
        let preferences = folder.path().join("home/editor.json");
        if !preferences.exists() && std::fs::create_dir_all(folder.path().join("home")).is_ok() {
            std::fs::write(preferences, r#"{ "play_on_opening": false }"#).unwrap();
        }
        let mut rig = Self::with_size(folder, file, vec2(1920.0, 1080.0));
        if rig.shows("Show all clouds") {
            rig.click("Show all clouds");
        }
        if rig.shows("Graph canvas") && rig.state().graph().zoom() < 1.0 {
            rig.hover_at(rig.rect("Graph canvas").center());
            rig.press(Key::A);
            rig.remove_cursor();
            rig.settle();
        }
        rig
    }

    /// As a new user with a small screen gets it.
    pub fn example_as_it_opens(name: &str) -> Self {
        let folder = TempDir::new().unwrap();
        floe_examples::write_to(folder.path()).unwrap();
        let file = folder.path().join(format!("{name}.floe"));
        Self::with_size(folder.into(), Some(file), vec2(1440.0, 900.0))
    }

    fn with_size(folder: Rc<TempDir>, file: Option<PathBuf>, size: Vec2) -> Self {
        let options = Options { file, home: folder.path().join("home"), system_dialogs: false };
        let builder = Harness::builder().with_size(size).with_step_dt(1.0 / 60.0);
        let harness = builder.build_eframe(|creation| Editor::new(creation, options));
        let mut rig = Self { harness, folder };
        rig.settle();
        rig
    }

    /// A second editor of the same user.
    pub fn start_beside(other: &Self) -> Self {
        Self::start(other.folder.clone(), None)
    }

    /// Ends the editor with no warning, as a crash would, and starts another.
    pub fn crash_and_restart(self) -> Self {
        let Self { harness, folder } = self;
        drop(harness);
        // A crash ends every thread at once. Here, the one that holds the lock ends a moment later.
        for file in std::fs::read_dir(folder.path().join("home/recovery")).into_iter().flatten() {
            std::fs::File::open(file.unwrap().path()).unwrap().lock().unwrap();
        }
        Self::start(folder, None)
    }

    /// At the first screen.
    pub fn gallery() -> Self {
        Self::start(TempDir::new().unwrap(), None)
    }

    /// With a new document: one cloud that does nothing.
    pub fn new() -> Self {
        let mut rig = Self::gallery();
        rig.click("New Effect");
        rig
    }

    /// Paused at the file's first frame.
    pub fn open(path: impl AsRef<Path>) -> Self {
        Self::start(TempDir::new().unwrap(), Some(path.as_ref().into()))
    }

    /// With a copy of an example, which is `NAME.floe` under [`Self::path`].
    pub fn example(name: &str) -> Self {
        let folder = TempDir::new().unwrap();
        floe_examples::write_to(folder.path()).unwrap();
        let file = folder.path().join(format!("{name}.floe"));
        Self::start(folder, Some(file))
    }

    /// With a graph given as text, which is `graph.floe` under [`Self::path`].
    pub fn with_graph(text: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let file = folder.path().join("graph.floe");
        std::fs::write(&file, text).unwrap();
        Self::start(folder, Some(file))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn document(&self) -> &Document {
        self.state().document()
    }

    /// The state on screen.
    pub fn shown(&self) -> &State {
        self.state().shown().expect("a frame is shown")
    }

    /// Those of the first cloud.
    pub fn positions(&self) -> Vec<[f32; 3]> {
        let [x, y, z] = self.shown().clouds()[0].floats("position").unwrap();
        (0..x.len()).map(|row| [x[row], y[row], z[row]]).collect()
    }

    /// The frame on screen.
    pub fn frame(&self) -> u32 {
        self.shown().frame()
    }

    /// The hash of the state on screen.
    pub fn hash(&self) -> u64 {
        self.shown().hash()
    }

    /// The hash of each frame from 0 to `last` when the document is run with no editor.
    pub fn headless_hashes(&self, last: u32) -> Vec<u64> {
        let assets = Assets::new(self.folder.path());
        let compiled =
            compile(self.document(), floe_nodes::library(), &assets, &Default::default());
        assert_eq!(compiled.problems, []);
        let mut simulation = Simulation::new(compiled.program);
        let mut hashes = vec![simulation.state().hash()];
        for _ in 0..last {
            simulation.step().unwrap();
            hashes.push(simulation.state().hash());
        }
        hashes
    }

    /// What the graph shows on a node's first output for the traced particle.
    pub fn traced_value(&self, node: &[&str]) -> &str {
        let mut values = self.state().overlay().expect("a frame is shown").values.iter();
        // A port that starts with a dot is an input.
        values
            .find(|((path, port), _)| path.0 == node && !port.starts_with('.'))
            .expect("the wire shows a value")
            .1
    }

    /// Runs a few frames of the interface, each once the other threads have caught up.
    pub fn settle(&mut self) {
        self.harness.step();
        for _ in 0..3 {
            self.wait_until(|rig| !rig.state().is_busy());
            self.harness.step();
        }
    }

    /// Runs the interface until something is so.
    pub fn wait_until(&mut self, is_so: impl Fn(&Self) -> bool) {
        let began = Instant::now();
        while !is_so(self) {
            assert!(began.elapsed() < DEADLINE, "the editor never got there: {:?}", self.labels());
            std::thread::sleep(Duration::from_millis(2));
            self.harness.step();
        }
    }

    /// The text of every widget, in order.
    pub fn labels(&self) -> Vec<String> {
        let nodes = self.root().children_recursive().map(|node| node.accesskit_node());
        nodes.filter_map(|node| node.label().or_else(|| node.value())).collect()
    }

    /// Whether some widget's text contains `text`.
    pub fn shows(&self, text: &str) -> bool {
        self.labels().iter().any(|label| label.contains(text))
    }

    /// Where the widget with this label is; failing that, the one whose label starts with it.
    pub fn rect(&self, label: &str) -> Rect {
        let starts = |node: &AccessKitNode| node.label().is_some_and(|l| l.starts_with(label));
        let node =
            self.query_all_by_label(label).last().or_else(|| self.query_all_by(starts).last());
        node.unwrap_or_else(|| panic!("nothing is labelled `{label}` among {:?}", self.labels()))
            .rect()
    }

    pub fn click(&mut self, label: &str) {
        self.click_at(self.rect(label).center());
    }

    /// Brings a widget of a scrolling area into view.
    pub fn scroll_to(&mut self, label: &str) {
        self.query_all_by_label(label).last().expect("there is such a widget").scroll_to_me();
        self.harness.run_steps(60);
    }

    /// Clicks the title of the node that is labelled `Title (id)`.
    pub fn select_node(&mut self, label: &str) {
        self.click_at(self.rect(label).center_top() + vec2(0.0, 6.0));
    }

    pub fn click_at(&mut self, at: Pos2) {
        self.stroke(PointerButton::Primary, &[at]);
    }

    pub fn double_click_at(&mut self, pos: Pos2) {
        let (button, modifiers) = (PointerButton::Primary, Modifiers::NONE);
        self.hover_at(pos);
        for pressed in [true, false, true, false] {
            self.event(Event::PointerButton { pos, button, pressed, modifiers });
        }
        self.settle();
    }

    pub fn right_click_at(&mut self, at: Pos2) {
        self.stroke(PointerButton::Secondary, &[at]);
    }

    pub fn drag(&mut self, from: Pos2, to: Pos2) {
        self.stroke(PointerButton::Primary, &[from, from.lerp(to, 0.25), from.lerp(to, 0.6), to]);
    }

    /// Does something with a key such as Shift held down.
    pub fn holding(&mut self, modifiers: Modifiers, act: impl FnOnce(&mut Self)) {
        self.event(Event::ModifiersChanged(modifiers));
        act(self);
        self.event(Event::ModifiersChanged(Modifiers::NONE));
        self.settle();
    }

    /// Presses a key with the pointer over a widget.
    pub fn press_over(&mut self, label: &str, modifiers: Modifiers, key: Key) {
        self.hover_at(self.rect(label).left_center() + vec2(8.0, 0.0));
        self.press_with(modifiers, key);
    }

    /// Presses a button at the first point, moves through the rest, and lets go.
    pub fn stroke(&mut self, button: PointerButton, points: &[Pos2]) {
        let press = |pos, pressed| Event::PointerButton {
            pos,
            button,
            pressed,
            modifiers: Modifiers::NONE,
        };
        self.hover_at(points[0]);
        self.event(press(points[0], true));
        points[1..].iter().for_each(|&point| self.hover_at(point));
        self.event(press(points[points.len() - 1], false));
        self.settle();
    }

    /// Types into whatever has the focus.
    pub fn type_text(&mut self, text: &str) {
        self.event(Event::Text(text.into()));
        self.settle();
    }

    pub fn press(&mut self, key: Key) {
        self.press_with(Modifiers::NONE, key);
    }

    pub fn press_with(&mut self, modifiers: Modifiers, key: Key) {
        self.key_press_modifiers(modifiers, key);
        self.settle();
    }

    /// Replaces the text of whatever has the focus, and presses Enter.
    pub fn enter(&mut self, text: &str) {
        self.press_with(Modifiers::COMMAND, Key::A);
        self.type_text(text);
        self.press(Key::Enter);
    }

    /// Chooses an item from a menu of the menu bar.
    pub fn menu(&mut self, menu: &str, item: &str) {
        self.click(menu);
        self.click(item);
    }

    /// Types a frame into the timeline.
    pub fn go_to(&mut self, frame: u32) {
        self.click("Current frame");
        self.enter(&frame.to_string());
        assert_eq!(self.frame(), frame);
    }

    /// Plays to at least `frame`, and pauses.
    pub fn play_to(&mut self, frame: u32) {
        self.click("Play");
        self.wait_until(|rig| rig.frame() >= frame);
        self.click("Pause");
    }

    pub fn save_as(&mut self, path: impl AsRef<Path>) {
        self.press_with(Modifiers::COMMAND | Modifiers::SHIFT, Key::S);
        self.enter(path.as_ref().to_str().unwrap());
    }

    /// Where a point of the scene is in the viewport.
    pub fn in_viewport(&self, point: [f32; 3]) -> Pos2 {
        self.state().project(point.into()).expect("the point is in front of the camera")
    }
}

impl Deref for Rig {
    type Target = Harness<'static, Editor>;

    fn deref(&self) -> &Self::Target {
        &self.harness
    }
}

impl DerefMut for Rig {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.harness
    }
}
