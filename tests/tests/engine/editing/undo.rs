//! Undo and redo.

use std::collections::BTreeSet;

use floe_graph_core::base::NodePath;
use floe_graph_core::document::{Document, format};
use floe_graph_core::edit::{Command, Edit, Scope, new_document};

use super::{THREE_STEPS, edit, examples, history_of, ids, open, random, saved, wires};

/// Every wire, position and frame refers to a node that is there, and no wire closes a cycle.
fn assert_whole(document: &Document, about: &str) {
    for compound in document.compounds.values().map(Some).chain([None]) {
        let scope = Scope { document, library: floe_nodes::library(), compound };
        let graph = scope.graph();
        let wired = graph.nodes.values().flat_map(|node| node.wires.values().flatten());
        let framed = graph.layout.frames.iter().flat_map(|frame| &frame.nodes);
        for id in
            wired.map(|source| &source.node).chain(framed).chain(graph.layout.positions.keys())
        {
            assert!(graph.nodes.contains_key(id), "{about}: `{id}` is mentioned but gone");
        }
        for course in &graph.layout.wires {
            let sources = &graph.nodes[&course.to].wires[&course.port];
            assert!(sources.iter().any(|it| it.node == course.from), "{about}: {course:?}");
        }
        for id in graph.nodes.keys() {
            assert!(scope.type_of(id).is_some(), "{about}: `{id}` has lost its type");
            assert!(!scope.upstream(id).contains_key(id.as_str()), "{about}: `{id}` feeds itself");
        }
    }
}

#[test]
fn undoing_random_edits_restores_every_file_on_the_way_and_redoing_restores_the_last() {
    let mut starts = examples();
    starts.extend([
        ("empty", new_document()),
        ("steps", format::parse(THREE_STEPS.as_bytes()).unwrap()),
    ]);
    let mut labels = BTreeSet::new();
    for (seed, (name, document)) in (0..40).zip(starts.into_iter().cycle()) {
        let (mut rng, mut history) = (fastrand::Rng::with_seed(seed), history_of(document));
        let mut files = vec![saved(&history)];
        for _ in 0..60 {
            let (command, before) = (random::command(&mut rng, &history), history.revision());
            let about = format!("{name}, seed {seed}, {}", command.label());
            let outcome = history.apply(command);
            if history.revision() == before {
                assert_eq!(saved(&history), files[files.len() - 1], "{about}");
                continue;
            }
            assert!(outcome.is_ok(), "{about}: a refused command left a step");
            labels.extend(history.undo_label());
            files.push(saved(&history));
            if rng.u32(0..8) == 0 {
                assert!(history.undo());
                files.pop();
            }
        }
        let about = format!("{name}, seed {seed}");
        let last = saved(&history);
        let reread =
            format::parse(last.as_bytes()).unwrap_or_else(|error| panic!("{about}: {error}"));
        assert_eq!(format::to_string(&reread), last, "{about}");
        assert_whole(&reread, &about);

        for file in files.iter().rev().skip(1) {
            assert!(history.undo());
            assert_eq!(saved(&history), *file, "{about}");
        }
        assert!(!history.undo());
        (1..files.len()).for_each(|_| assert!(history.redo()));
        assert_eq!(saved(&history), last, "{about}");
    }
    assert!(labels.len() >= 30, "too few kinds of edit took effect: {labels:?}");
}

#[test]
fn undo_after_deleting_or_grouping_wired_nodes_brings_back_every_wire_order_and_position() {
    for change in [Edit::Delete(ids(&["force", "random"])), Edit::Group(ids(&["emit", "force"]))] {
        let mut history = open(THREE_STEPS);
        let before = history.document().clone();
        edit(&mut history, change).unwrap();
        assert!(!history.document().graph.nodes.contains_key("force"));
        assert!(history.undo());
        assert_eq!(wires(&history, "dust", "steps"), ["emit", "force", "simulate"]);
        assert_eq!(history.document(), &before);
    }
}

#[test]
fn a_drag_is_one_step_and_one_that_ends_where_it_began_is_none() {
    let mut history = open(THREE_STEPS);
    let (file, revision) = (saved(&history), history.revision());
    let set =
        |value: i32| Command::SetParameter { name: "push".into(), value: value.into(), frame: 1 };
    for values in [[3, 4, 5], [6, 7, 5], [8, 9, 10]] {
        values.into_iter().for_each(|value| drop(history.drag(set(value)).unwrap()));
        history.release();
    }
    assert!(history.undo());
    assert_eq!(history.document().parameters["push"].value, 5.into());
    assert!(history.undo() && !history.undo());
    assert_eq!((saved(&history), history.revision()), (file, revision));
}

#[test]
fn moving_a_node_asks_for_no_new_program_but_changing_a_value_does() {
    let mut history = open(THREE_STEPS);
    let program = history.program_revision();
    edit(&mut history, Edit::Move(vec![("emit".into(), [5, 5])])).unwrap();
    edit(&mut history, Edit::Tidy).unwrap();
    assert!(history.undo());
    assert_eq!(history.program_revision(), program);
    let (node, port) = (NodePath(ids(&["scale"])), "b".into());
    history.apply(Command::SetInput { node, port, value: 7.into(), frame: 1 }).unwrap();
    assert_ne!(history.program_revision(), program);
    assert_eq!(history.document().parameters["push"].value, 7.into());
}

#[test]
fn commands_that_belong_together_happen_all_or_not_at_all() {
    let mut history = open(THREE_STEPS);
    let before = saved(&history);
    let not_a_number =
        Command::SetParameter { name: "push".into(), value: f64::NAN.into(), frame: 1 };
    let both = Command::All(vec![Command::SetDescription("Changed".into()), not_a_number]);
    assert!(history.apply(both).unwrap_err().message.contains("NaN"));
    assert_eq!((saved(&history), history.undo_label()), (before, None));
}
