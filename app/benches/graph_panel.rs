//! The interface time of one frame of the graph panel, with 2,000 nodes in a window of 1920×1080:
//! input, routing, layout, painting and tessellation, but not the graphics card's share.

use divan::Bencher;
use eframe::egui::{
    Context, Event, Modifiers, MouseWheelUnit, PointerButton, Pos2, RawInput, Rect, TouchPhase,
    pos2, vec2,
};
use floe::editor::{Feedback, GraphEditor, Overlay, apply_theme};
use floe_graph_core::base::NodePath;
use floe_graph_core::document::{Document, Node, format};
use floe_graph_core::edit::{Command, Edit, Fragment, History, new_document};

const NODES: usize = 2000;
const MIDDLE: Pos2 = pos2(960.0, 540.0);
/// From the whole graph in view, through the densest views with titles and with rows, to full size.
const ZOOMS: [f32; 6] = [0.1, 0.22, 0.3, 0.45, 0.62, 1.0];

fn main() {
    floe::editor::keep_freed_memory();
    divan::main();
}

/// A tight grid of sums. Each is fed by the one before it, and by one three columns back, whose
/// wire has to go round those between.
fn sums() -> Document {
    let mut document = Document::default();
    let id = |column: i32, row: i32| format!("n{column}_{row}");
    for (column, row) in (0..NODES as i32).map(|node| (node % 40, node / 40)) {
        let mut node = Node::new("add");
        for (port, column, row) in [("a", column - 1, row), ("b", column - 3, row - 1)] {
            if column >= 0 && row >= 0 {
                node.wires.insert(port.into(), vec![id(column, row).as_str().into()]);
            }
        }
        document.graph.nodes.insert(id(column, row), node);
        document.graph.layout.positions.insert(id(column, row), [column * 180, row * 100]);
    }
    document
}

/// Copies of the tower defence side by side, with their comments, and every link as a routed wire.
fn effects() -> Document {
    let example = floe_examples::all().find(|example| example.name == "tower_defence").unwrap();
    let mut one = format::parse(example.graph).unwrap();
    one.graph.layout.wires.clear();
    let fragment = Fragment::from_text(&format::to_string(&one)).unwrap();
    let mut history = History::new(new_document(), floe_nodes::library());
    for copy in 0..NODES.div_ceil(one.graph.nodes.len()) as i32 {
        let at = [copy % 7 * 2200 + 300, copy / 7 * 7500];
        let paste = Edit::Paste { fragment: fragment.clone(), at };
        history.apply(Command::Graph(NodePath::default(), paste)).unwrap();
    }
    // With no list of clouds, none is shown alone.
    Document { clouds: Vec::new(), ..(**history.document()).clone() }
}

struct Window {
    ctx: Context,
    history: History,
    editor: GraphEditor,
    frames: u32,
}

impl Window {
    /// On the middle of the graph, once every wire has found its way.
    fn new(document: Document, zoom: f32) -> Self {
        let ctx = Context::default();
        apply_theme(&ctx);
        let history = History::new(document, floe_nodes::library());
        let editor = GraphEditor::new(std::env::temp_dir());
        let mut window = Self { ctx, history, editor, frames: 0 };
        (0..3).for_each(|_| window.frame(vec![Event::PointerMoved(MIDDLE)]));
        let (key, modifiers) = (eframe::egui::Key::A, Modifiers::NONE);
        let frame_all =
            Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers };
        window.frame(vec![frame_all]);
        while !window.editor.drawing().is_settled {
            window.frame(Vec::new());
        }
        window.frame(Vec::new());
        window.frame(vec![Event::Zoom(zoom / window.editor.zoom())]);
        assert!((window.editor.zoom() / zoom - 1.0).abs() < 0.01);
        window
    }

    fn frame(&mut self, events: Vec<Event>) {
        let (ports, overlay) = (Default::default(), Overlay::default());
        let (ports, overlay) = (&ports, &overlay);
        let feedback = Feedback {
            problems: &[],
            ports,
            uses: &[],
            compilation: 1,
            overlay,
            frame: 1,
            folder: None,
        };
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(1920.0, 1080.0)));
        let input = RawInput { screen_rect, events, ..RawInput::default() };
        let Self { ctx, history, editor, .. } = self;
        let mut output = ctx.run_ui(input, |ui| editor.canvas(ui, history, &feedback));
        output.textures_delta.clear();
        divan::black_box(ctx.tessellate(output.shapes, output.pixels_per_point));
        self.frames += 1;
    }
}

/// Round and round, with the middle button held.
fn pan(bencher: Bencher, document: Document, zoom: f32) {
    let mut window = Window::new(document, zoom);
    let (button, modifiers) = (PointerButton::Middle, Modifiers::NONE);
    window.frame(vec![Event::PointerButton { pos: MIDDLE, button, pressed: true, modifiers }]);
    bencher.bench_local(|| {
        let pointer = MIDDLE + 300.0 * eframe::egui::Vec2::angled(window.frames as f32 * 0.06);
        window.frame(vec![Event::PointerMoved(pointer)]);
    });
}

/// By the wheel, from 0.1 to full size and back.
fn zoom(bencher: Bencher, document: Document) {
    let (mut window, mut turn) = (Window::new(document, ZOOMS[0]), 1.0);
    bencher.bench_local(|| {
        let zoom = window.editor.zoom();
        turn = if zoom <= ZOOMS[0] {
            1.0
        } else if zoom >= 1.0 {
            -1.0
        } else {
            turn
        };
        let (unit, delta) = (MouseWheelUnit::Line, vec2(0.0, 0.3 * turn));
        let (phase, modifiers) = (TouchPhase::Move, Modifiers::NONE);
        window.frame(vec![Event::MouseWheel { unit, delta, phase, modifiers }]);
    });
}

#[divan::bench(args = ZOOMS)]
fn pan_sums(bencher: Bencher, zoom: f32) {
    pan(bencher, sums(), zoom);
}

#[divan::bench(args = ZOOMS)]
fn pan_effects(bencher: Bencher, zoom: f32) {
    pan(bencher, effects(), zoom);
}

#[divan::bench(sample_count = 300)]
fn zoom_sums(bencher: Bencher) {
    zoom(bencher, sums());
}

#[divan::bench(sample_count = 300)]
fn zoom_effects(bencher: Bencher) {
    zoom(bencher, effects());
}

/// Every frame edits the document, so the scene is made anew.
#[divan::bench]
fn drag_a_value(bencher: Bencher) {
    let mut window = Window::new(sums(), 1.0);
    bencher.bench_local(|| {
        let (node, frame) = (NodePath(vec!["n0_0".into()]), window.frames);
        let value = f64::from(frame).into();
        window.history.drag(Command::SetInput { node, port: "a".into(), value, frame }).unwrap();
        window.frame(Vec::new());
    });
}
