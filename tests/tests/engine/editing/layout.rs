//! The tidy layout.

use floe_graph_core::document::{Document, Frame, Node, Source};
use floe_graph_core::edit::{self, Area, Scope, new_document};

use super::{THREE_STEPS, examples, open};

fn scope(document: &Document) -> Scope<'_> {
    Scope { document, library: floe_nodes::library(), compound: None }
}

fn tidied(mut document: Document) -> Document {
    edit::tidy_document(&mut document, floe_nodes::library());
    document
}

/// No node covers another, no frame covers another, and no frame covers a node that is not its own.
fn assert_apart(scope: Scope, about: &str) {
    let (shapes, layout) = (scope.shapes(), &scope.graph().layout);
    let area = |id: &String| Area::new(layout.positions[id], shapes[id.as_str()].size);
    let mut things: Vec<(Area, Vec<&String>)> =
        scope.graph().nodes.keys().map(|id| (area(id), vec![id])).collect();
    for frame in &layout.frames {
        let nodes = frame.nodes.iter().map(area).reduce(Area::union);
        things.extend(nodes.map(|it| (edit::frame_area(frame, it), frame.nodes.iter().collect())));
    }
    for (index, (one, its_nodes)) in things.iter().enumerate() {
        for (other, nodes) in &things[..index] {
            let related = nodes.iter().any(|id| its_nodes.contains(id));
            assert!(related || !one.overlaps(*other), "{about}: {its_nodes:?} covers {nodes:?}");
        }
    }
}

/// Steps with trees of sums behind them, some of which are shared.
fn random_graph(rng: &mut fastrand::Rng) -> Document {
    let mut document = new_document();
    let (mut sums, mut steps) = (Vec::<Source>::new(), Vec::new());
    for index in 0..rng.usize(1..60) {
        let is_step = rng.u32(0..5) == 0;
        let (id, mut node) =
            (format!("n{index}"), Node::new(if is_step { "add_force" } else { "add" }));
        for port in if is_step { &["force"][..] } else { &["a", "b"] } {
            let recent = sums.iter().rev().take(6).cloned().collect::<Vec<_>>();
            let source = rng.choice(recent).filter(|_| rng.u32(0..3) > 0);
            node.wires.extend(source.map(|source| (port.to_string(), vec![source])));
        }
        if is_step { &mut steps } else { &mut sums }.push(id.as_str().into());
        document.graph.nodes.insert(id, node);
    }
    rng.shuffle(&mut steps);
    document.graph.nodes.get_mut("particles").unwrap().wires.insert("steps".into(), steps);
    document
}

#[test]
fn data_flows_to_the_right_and_steps_read_downwards() {
    for seed in 0..200 {
        let document = tidied(random_graph(&mut fastrand::Rng::with_seed(seed)));
        let (shapes, at) = (scope(&document).shapes(), &document.graph.layout.positions);
        assert_apart(scope(&document), &format!("seed {seed}"));
        for (id, node) in &document.graph.nodes {
            for (port, sources) in &node.wires {
                for Source { node: source, .. } in sources {
                    let is_link = document.graph.layout.course(source, id, port).is_some();
                    let right = at[source][0] + shapes[source.as_str()].size[0];
                    assert!(is_link || right < at[id][0], "seed {seed}");
                }
            }
        }
        let steps = &document.graph.nodes["particles"].wires["steps"];
        assert!(steps.is_sorted_by_key(|step| at[&step.node][1]), "seed {seed}");
    }
}

#[test]
fn tidying_makes_links_of_long_wires_alone_and_a_second_time_changes_nothing() {
    let random = (0..100).map(|seed| random_graph(&mut fastrand::Rng::with_seed(seed)));
    let mut links = 0;
    for document in random.chain(examples().into_iter().map(|(_, document)| document)) {
        let once = tidied(document.clone());
        assert_eq!(once.graph.nodes, document.graph.nodes);
        assert_eq!(tidied(once.clone()), once);
        links += once.graph.layout.wires.len();
    }
    assert!(links > 0);
    assert_eq!(tidied((**open(THREE_STEPS).document()).clone()).graph.layout.wires, []);
}

#[test]
fn frames_keep_apart_whichever_nodes_they_hold() {
    for seed in 0..200 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut document = random_graph(&mut rng);
        let frame = |_| Frame { text: "words ".repeat(rng.usize(0..40)), ..Frame::default() };
        let mut frames: Vec<Frame> = (0..4).map(frame).collect();
        for id in document.graph.nodes.keys() {
            frames.get_mut(rng.usize(0..6)).into_iter().for_each(|it| it.nodes.push(id.clone()));
        }
        document.graph.layout.frames = frames;
        assert_apart(scope(&tidied(document)), &format!("seed {seed}"));
    }
}

#[test]
fn nothing_covers_anything_in_any_example_as_it_is_saved() {
    for (name, mut document) in examples() {
        document.graph.layout.positions = edit::positions(scope(&document));
        assert_apart(scope(&document), name);
    }
}

#[test]
fn a_node_without_a_position_is_put_clear_of_those_that_have_one() {
    let mut document = (**open(THREE_STEPS).document()).clone();
    document.graph.layout.positions.remove("simulate");
    let positions = edit::positions(scope(&document));
    assert_eq!(positions["emit"], [400, 0]);
    assert!(positions.iter().all(|(id, at)| id == "simulate" || at[1] < positions["simulate"][1]));
}

#[test]
fn a_chain_of_ten_thousand_nodes_that_closes_a_cycle_is_laid_out() {
    let mut document = new_document();
    for index in 0..10_000 {
        let mut node = Node::new("add");
        node.wires.insert("a".into(), vec![format!("n{}", (index + 1) % 10_000).as_str().into()]);
        document.graph.nodes.insert(format!("n{index}"), node);
    }
    let positions = tidied(document).graph.layout.positions;
    assert!(
        (1..10_000)
            .all(|index| positions[&format!("n{index}")][0]
                < positions[&format!("n{}", index - 1)][0])
    );
}
