//! The interface time of one frame of the graph panel, with 300 nodes all in view: input, layout,
//! painting and tessellation, but not the graphics card's share.

use divan::Bencher;
use eframe::egui::{Context, Event, Pos2, RawInput, Rect, vec2};
use floe::editor::{Feedback, GraphEditor, Overlay, apply_theme};
use floe_graph_core::base::NodePath;
use floe_graph_core::document::{Document, Node};
use floe_graph_core::edit::{Command, History};

const COLUMNS: i32 = 15;
const ROWS: i32 = 20;

fn main() {
    floe::editor::keep_freed_memory();
    divan::main();
}

/// Rows of sums, each fed by the one before it and the one above that.
fn document() -> Document {
    let mut document = Document::default();
    let id = |column: i32, row: i32| format!("n{column}_{row}");
    for (column, row) in (0..COLUMNS).flat_map(|column| (0..ROWS).map(move |row| (column, row))) {
        let mut node = Node::new("add");
        for (port, row) in [("a", row), ("b", row - 1)] {
            if column > 0 && row >= 0 {
                node.wires.insert(port.into(), vec![id(column - 1, row).as_str().into()]);
            }
        }
        document.graph.nodes.insert(id(column, row), node);
        document.graph.layout.positions.insert(id(column, row), [column * 160, row * 80]);
    }
    document
}

/// Times frames in a window of 1920×1080, calling `change` before each.
fn frames(bencher: Bencher, change: impl Fn(&mut History, u32)) {
    let ctx = Context::default();
    apply_theme(&ctx);
    let mut history = History::new(document(), floe_nodes::library());
    let mut editor = GraphEditor::new(std::env::temp_dir());
    let (ports, overlay) = (Default::default(), Overlay::default());
    let feedback =
        Feedback { problems: &[], ports: &ports, overlay: &overlay, frame: 1, folder: None };
    let mut count = 0;
    let mut frame = || {
        count += 1;
        change(&mut history, count);
        let input = RawInput {
            screen_rect: Some(Rect::from_min_size(Pos2::ZERO, vec2(1920.0, 1080.0))),
            events: vec![Event::PointerMoved(Pos2::new((count * 7 % 1920) as f32, 500.0))],
            ..RawInput::default()
        };
        let mut output = ctx.run_ui(input, |ui| editor.canvas(ui, &mut history, &feedback));
        output.textures_delta.clear();
        ctx.tessellate(output.shapes, output.pixels_per_point)
    };
    (0..3).for_each(|_| drop(frame()));
    bencher.bench_local(frame);
}

#[divan::bench]
fn while_the_pointer_moves(bencher: Bencher) {
    frames(bencher, |_, _| {});
}

/// Every frame edits the document, so the scene is made anew.
#[divan::bench]
fn while_a_value_is_dragged(bencher: Bencher) {
    frames(bencher, |history, frame| {
        let (node, value) = (NodePath(vec!["n0_0".into()]), f64::from(frame).into());
        history.drag(Command::SetInput { node, port: "a".into(), value, frame }).unwrap();
    });
}
