//! Keys on any input, and the curves between them.

use fastrand::Rng;
use floe_graph_core::base::NodePath;
use floe_graph_core::base::types::Type;
use floe_graph_core::document::{Ease, Key, Parameter, format};
use floe_graph_core::edit::{Command, Edit, History, range_round};
use floe_tests::{Graph, Running};

use super::edit;

fn curve(keys: Vec<Key>) -> Parameter {
    Parameter { keys, ..Parameter::new(Type::Scalar, 0.into()) }
}

fn weighed() -> Graph {
    let nodes = r#""emit": {"type": "emit_burst", "values": {"count": 1}},
        "weigh": {"type": "set_mass", "values": {"mass": 2}}"#;
    Graph::of(&["emit", "weigh"], nodes)
}

fn keyed() -> History {
    let mut history = History::new(weighed().document, floe_nodes::library());
    let (node, port) = (NodePath(vec!["weigh".into()]), String::from("mass"));
    history.apply(Command::KeyInput { node: node.clone(), port: port.clone(), frame: 1 }).unwrap();
    history.apply(Command::SetInput { node, port, value: 6.into(), frame: 5 }).unwrap();
    history
}

#[test]
fn keys_with_the_slopes_of_a_cubic_give_that_cubic_in_the_editor_and_in_a_run() {
    let (cubic, slope) = (|x: f64| 0.01 * x.powi(3) - x + 9.0, |x: f64| 0.03 * x * x - 1.0);
    let key = |x| Key {
        slopes: Some([slope(x).into(), slope(x).into()]),
        ..Key::new(x, cubic(x).into(), Ease::Curve)
    };
    let (mut graph, parameter) = (weighed(), curve([0.0, 7.0, 12.0].map(key).into()));
    graph.document.parameters.insert("mass".into(), parameter.clone());
    graph
        .document
        .graph
        .nodes
        .get_mut("weigh")
        .unwrap()
        .parameters
        .insert("mass".into(), "mass".into());
    let mut run = Graph::parse(&format::to_string(&graph.document)).start();
    for frame in (1..=12).map(f64::from) {
        run.run(1);
        assert!((parameter.at(frame).as_number().unwrap() - cubic(frame)).abs() < 1e-12);
        assert!((f64::from(run.scalars("mass")[0]) - cubic(frame)).abs() < 1e-5, "{frame}");
    }

    graph.document.parameters.get_mut("mass").unwrap().keys[1].slopes =
        Some(["up".into(), 0.into()]);
    assert!(graph.problems().contains("expected a number, but found \"up\""));
}

#[test]
fn a_curve_with_no_slopes_has_no_corner_and_never_overshoots() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..200 {
        let mut frame = 0.0;
        let keys = Vec::from_iter((0..5).map(|_| {
            frame += f64::from(rng.u8(1..40));
            Key::new(frame, f64::from(rng.i8(-4..4)).into(), Ease::Curve)
        }));
        let parameter = curve(keys.clone());
        let at = |frame| parameter.at(frame).as_number().unwrap();
        for pair in keys.windows(2) {
            let [from, to] = [pair[0].frame, pair[1].frame];
            let allowed = at(from).min(at(to)) - 1e-9..=at(from).max(at(to)) + 1e-9;
            assert!(
                (0..20)
                    .all(|step| allowed.contains(&at(from + (to - from) * f64::from(step) / 20.0)))
            );
            assert!((at(to + 1e-5) - 2.0 * at(to) + at(to - 1e-5)).abs() < 1e-7);
        }
    }
}

#[test]
fn an_inputs_keys_are_copied_with_its_node_and_go_with_it_or_with_the_last_of_them() {
    let mut history = keyed();
    let graph = Graph { document: (**history.document()).clone(), ..weighed() };
    assert_eq!(graph.run(3).scalars("mass"), [4.0]);

    let copy = edit(&mut history, Edit::Duplicate(vec!["weigh".into()])).unwrap();
    assert_eq!(history.document().parameters.len(), 2);
    edit(&mut history, Edit::Delete(copy)).unwrap();
    assert_eq!(history.document().parameters, graph.document.parameters);

    history.apply(Command::SetKeys { name: "weigh_mass".into(), keys: Vec::new() }).unwrap();
    assert!(history.document().parameters.is_empty());
    assert_eq!(history.document().graph.nodes, weighed().document.graph.nodes);
}

#[test]
fn exposing_a_keyed_input_keeps_its_keys() {
    let mut history = keyed();
    edit(&mut history, Edit::ExposeAsParameter { node: "weigh".into(), port: "mass".into() })
        .unwrap();
    let exposed = &history.document().parameters["mass"];
    assert!(exposed.keys.len() == 2 && !exposed.is_private);
}

#[test]
fn a_range_grows_round_a_value_that_has_reached_its_end() {
    for (range, value, grown) in [
        ([0.0, 10.0], 3.0, [0.0, 10.0]),
        ([0.0, 10.0], 10.0, [0.0, 20.0]),
        ([0.0, 10.0], 120.0, [0.0, 200.0]),
        ([0.0, 10.0], -3.0, [-5.0, 10.0]),
        ([0.0, 1.0], 1.0, [0.0, 1.0]),
        ([0.01, 1.0], 0.01, [0.01, 1.0]),
        ([0.01, 1.0], 0.001, [0.0, 1.0]),
    ] {
        assert_eq!(range_round(range, value), grown);
    }
    let graph = Graph::of(&[], r#""ball": {"type": "sphere_zone", "values": {"radius": 120}}"#);
    let mut history = History::new(graph.document, floe_nodes::library());
    edit(&mut history, Edit::ExposeAsParameter { node: "ball".into(), port: "radius".into() })
        .unwrap();
    assert_eq!(history.document().parameters["radius"].range, Some([0.0, 200.0]));
}
