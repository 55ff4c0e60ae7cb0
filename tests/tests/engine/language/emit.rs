//! How many particles are born, when, and with which random numbers.

use floe_graph_core::base::hash::Digest;
use floe_graph_core::base::types::Type;
use floe_graph_core::cpu::Simulation;
use floe_graph_core::document::{Ease, Event, Key, Node, Parameter};
use floe_tests::{Graph, Running};
use glam::Vec3;

fn stream(rate: f64) -> Graph {
    let nodes = r#""emit": {"type": "emit_rate", "values": {"velocity": [1, 0, 0]}},
        "move": {"type": "simulate"}, "limit": {"type": "age_limit", "values": {"seconds": 0.25}}"#;
    Graph::of(&["emit", "move", "limit"], nodes).value("emit", "rate", rate)
}

#[test]
fn births_are_the_floor_of_rate_times_time_in_every_frame_of_an_hour() {
    for (fps, tenths) in
        [(24, 4), (30, 4), (60, 4), (24, 10_000), (30, 10_000), (60, 10_000), (24, 7)]
    {
        let nodes = r#""emit": {"type": "emit_rate", "wires": {"on_birth": "end"}}, "end": {"type": "delete"}"#;
        let graph =
            Graph::of(&["emit"], nodes).value("emit", "rate", tenths as f64 / 10.0).fps(fps as f64);
        let mut run = graph.start();
        for frame in 1..=3600 * fps {
            run.run(1);
            assert_eq!(
                run.first().born(),
                tenths * frame / (10 * fps),
                "frame {frame} at {fps} fps"
            );
        }
    }
}

#[test]
fn a_stream_is_evenly_spaced_whatever_the_frame_rate_and_substeps() {
    for (fps, substeps) in [(24.0, 1), (60.0, 1), (24.0, 4)] {
        let mut graph = stream(1000.0).fps(fps);
        graph.document.settings.substeps = substeps;
        let run = graph.run(fps as u32);
        let (positions, ages) = (run.vectors("position"), run.scalars("age"));
        assert!((250..=252).contains(&positions.len()), "{} at {fps} fps", positions.len());
        for ((position, age), &id) in positions.iter().zip(ages).zip(run.first().ids()) {
            let lived = 1.0 - (id + 1) as f32 / 1000.0;
            assert!((position.x - lived).abs() < 0.00051, "{id} is at {position}, not {lived}");
            assert!((age - position.x).abs() < 1e-6);
        }
    }
}

#[test]
fn an_emitter_moved_fast_by_time_keys_or_a_host_spreads_its_births_along_its_path() {
    let nodes = r#""emit": {"type": "emit_rate", "values": {"rate": 2400}, "wires": {"position": "path"}},
        "time": {"type": "time"}, "path": {"type": "multiply", "values": {"b": [2400, 0, 0]}, "wires": {"a": "time"}}"#;
    let by_time = Graph::of(&["emit"], nodes).fps(24.0);
    let mut by_host = by_time.clone();
    let emit = by_host.document.graph.nodes.get_mut("emit").unwrap();
    emit.wires.clear();
    emit.parameters.insert("position".into(), "at".into());
    let at = Parameter::new(Type::Vector, [0, 0, 0].into());
    by_host.document.parameters.insert("at".into(), at);
    let mut by_keys = by_host.clone();
    let key = |frame: i32| Key::new(frame.into(), [100 * frame, 0, 0].into(), Ease::Linear);
    by_keys.document.parameters.get_mut("at").unwrap().keys = vec![key(0), key(10)];

    let mut hosted = by_host.start();
    for frame in 1..=3 {
        assert!(
            hosted.set_parameter("at", floe_nodes::Datum::Vector([100.0 * frame as f32, 0.0, 0.0]))
        );
        hosted.run(1);
    }
    for run in [by_time.run(3), by_keys.run(3), hosted] {
        for (id, position) in run.vectors("position").iter().enumerate().skip(100) {
            assert!((position.x - (id + 1) as f32).abs() < 0.51, "{id} is at {position}");
        }
    }
}

#[test]
fn a_timer_gives_a_batch_on_each_tick_and_numbers_it() {
    let nodes = r#""emit": {"type": "emit_timer", "values": {"interval": 0.1, "count": 3}, "wires": {"on_birth": "keep"}},
        "birth": {"type": "birth"}, "keep": {"type": "set", "values": {"name": "index"}, "wires": {"value": "birth.index"}}"#;
    let mut run = Graph::of(&["emit"], nodes).start();
    for frame in 1..=600 {
        run.run(1);
        assert_eq!(run.first().len(), frame / 6 * 3);
    }
    assert_eq!(run.integers("index")[..6], [0, 1, 2, 0, 1, 2]);
}

const TWINS: &str = r#"
    "one": {"type": "emit_burst", "wires": {"position": "spot"}},
    "two": {"type": "emit_burst", "wires": {"position": "spot"}},
    "spot": {"type": "random", "values": {"max": [1, 1, 1]}}"#;

#[test]
fn equal_emitters_have_independent_streams_that_other_nodes_do_not_disturb() {
    let graph = Graph::of(&["one", "two"], TWINS);
    let positions = graph.run(1).vectors("position");
    let (one, two) = positions.split_at(1000);
    let covariance: f32 =
        one.iter().zip(two).map(|(a, b)| (*a - 0.5).dot(*b - 0.5)).sum::<f32>() / 3000.0;
    assert!((covariance * 12.0).abs() < 0.06, "the correlation is {}", covariance * 12.0);

    let mut edited = Graph::of(&["another", "two", "one"], TWINS);
    edited.document.graph.nodes.insert("another".into(), graph.document.graph.nodes["one"].clone());
    edited.document.graph.nodes.insert("a_stray".into(), Node::new("random"));
    edited.document.graph.layout.positions.insert("one".into(), [500, 20]);
    assert_eq!(edited.run(1).vectors("position")[1000..], [two, one].concat());

    edited.document.settings.seed = 1;
    assert_ne!(edited.run(1).vectors("position")[2000..], *one);
}

#[test]
fn each_event_gives_births_at_its_position_once_however_many_substeps() {
    let mut graph =
        Graph::of(&["emit"], r#""emit": {"type": "emit_event", "values": {"count": 2}}"#);
    let event =
        |name: &str, x| Event { frame: 2, name: name.into(), position: [x, 0.0, 0.0], value: 0.0 };
    graph.document.events = vec![event("click", 1.0), event("key:A", 2.0), event("click", 3.0)];
    graph.document.settings.substeps = 3;
    let mut run = graph.run(1);
    assert!(run.first().is_empty());
    run.send(event("click", 4.0));
    run.run(2);
    assert_eq!(run.vectors("position"), [1.0, 1.0, 3.0, 3.0, 4.0, 4.0].map(|x| Vec3::X * x));
}

#[test]
fn with_a_loop_period_births_random_numbers_and_noise_repeat_exactly() {
    let nodes = r#""emit": {"type": "emit_rate", "values": {"rate": 333}, "wires": {"velocity": "aim"}},
        "aim": {"type": "random_direction"}, "swirl": {"type": "curl_noise", "values": {"speed": 1.3}},
        "push": {"type": "add_force", "wires": {"force": "swirl"}}, "move": {"type": "simulate"},
        "life": {"type": "random", "values": {"min": 0.2, "max": 0.9, "vary": false}},
        "limit": {"type": "age_limit", "wires": {"seconds": "life"}}"#;
    let mut graph = Graph::of(&["emit", "push", "move", "limit"], nodes);
    (graph.document.settings.loop_period, graph.document.settings.pre_roll) = (48, 60);
    let digest = |run: &Simulation| {
        let mut digest = Digest::default();
        run.first().digest_attributes(&mut digest);
        digest.finish()
    };
    let mut run = graph.run(1);
    assert_eq!(run.program().loop_obstacles, []);
    let first = digest(&run);
    run.run(47);
    assert_ne!(digest(&run), first);
    run.run(1);
    assert_eq!(digest(&run), first);
}

#[test]
fn too_many_births_are_refused_by_name_before_any_is_made() {
    let graph =
        Graph::of(&["emit"], r#""emit": {"type": "emit_burst", "values": {"count": 2000000000}}"#);
    let mut run = graph.start();
    let message = run.step().unwrap_err().to_string();
    assert!(
        message.starts_with("node `emit`") && message.contains("the limit is 50000000"),
        "{message}"
    );
    assert!(stream(1e30).start().step().unwrap_err().to_string().contains("the limit"));
}
