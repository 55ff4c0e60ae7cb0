//! Wires go round nodes.

use eframe::egui::{Pos2, Rect};
use floe::editor::Drawing;
use floe_graph_core::compiler::library::Body;
use floe_graph_core::document::{Compound, Document, Node, format};
use floe_graph_core::edit::{Input, Scope};

/// Walks each line in steps of half a point.
pub fn assert_none_behind(drawing: &Drawing, about: &str) {
    assert!(drawing.is_settled);
    for (input, line) in &drawing.lines {
        assert!(line.len() >= 2, "{about}: {input:?} has no line");
        for piece in line.windows(2) {
            let near = Rect::from_points(piece);
            let steps = (piece[0].distance(piece[1]) * 2.0).ceil().max(1.0);
            for (id, card) in drawing.cards.iter().filter(|(_, card)| card.intersects(near)) {
                let point = |step: u32| piece[0].lerp(piece[1], step as f32 / steps);
                let is_behind =
                    (0..=steps as u32).any(|step| card.shrink(0.5).contains(point(step)));
                assert!(!is_behind, "{about}: the wire to {input:?} passes behind {id}");
            }
        }
    }
}

fn drawing(document: &Document, compound: Option<&Compound>) -> Drawing {
    Drawing::of(Scope { document, library: floe_nodes::library(), compound })
}

#[test]
fn no_wire_passes_behind_a_node_in_any_example_or_built_in_compound() {
    let examples = floe_examples::all().map(|it| (it.name, format::parse(it.graph).unwrap()));
    let compounds = floe_nodes::library().types().filter(|ty| matches!(ty.body, Body::Compound(_)));
    let compounds = compounds.map(|ty| {
        let mut document = Document::default();
        let compound = floe_nodes::library().compound_of(&Node::new(&ty.id), &document).cloned();
        document.compounds.insert(ty.id.clone(), compound.unwrap());
        (ty.id.as_str(), document)
    });
    let mut lines = 0;
    for (name, mut document) in examples.chain(compounds) {
        // As it is saved, and again with a line for every link.
        for _ in 0..2 {
            for compound in document.compounds.values().map(Some).chain([None]) {
                let drawing = drawing(&document, compound);
                assert_none_behind(&drawing, name);
                lines += drawing.lines.len();
            }
            document.graphs_mut().for_each(|graph| graph.layout.wires.clear());
        }
    }
    assert!(lines > 4000, "{lines}");
}

#[test]
fn nor_among_nodes_that_are_strewn_about_and_wired_in_any_direction() {
    for seed in 0..30 {
        let (mut rng, mut document) = (fastrand::Rng::with_seed(seed), Document::default());
        let mut taken: Vec<Rect> = Vec::new();
        while taken.len() < 30 {
            let at = [rng.i32(0..1100), rng.i32(0..700)];
            let rect = Rect::from_min_size(Pos2::from(at.map(|x| x as f32)), [120.0, 68.0].into());
            if taken.iter().any(|other| other.expand(3.0).intersects(rect)) {
                continue;
            }
            let (id, mut node) = (format!("n{}", taken.len()), Node::new("add"));
            for port in ["a", "b"].into_iter().filter(|_| !taken.is_empty()) {
                let source = format!("n{}", rng.usize(..taken.len()));
                node.wires.insert(port.into(), vec![source.as_str().into()]);
            }
            document.graph.layout.positions.insert(id.clone(), at);
            document.graph.nodes.insert(id, node);
            taken.push(rect);
        }
        let drawing = drawing(&document, None);
        assert_none_behind(&drawing, &format!("seed {seed}"));
        for (Input { node, port, .. }, line) in &drawing.lines {
            let source = &document.graph.nodes[node].wires[port][0].node;
            assert_eq!(line[0].x, drawing.cards[source].right());
            assert_eq!(line[line.len() - 1].x, drawing.cards[node].left());
        }
    }
}
