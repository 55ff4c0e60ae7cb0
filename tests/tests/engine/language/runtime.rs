//! State, edits while it runs, and several clouds.

use floe_graph_core::io::points;
use floe_nodes::Datum;
use floe_tests::{Graph, Running};

pub const FOUNTAIN: &str = r#"{"floe": 1, "clouds": ["drops", "marks"], "settings": {"substeps": 2},
    "parameters": {"rate": {"type": "scalar", "value": 40000}, "rounds": {"type": "integer", "value": 1}},
    "nodes": {
        "drops": {"type": "cloud", "wires": {"steps": ["emit", "repeat", "move", "limit", "tally"]}},
        "emit": {"type": "emit_rate", "parameters": {"rate": "rate"}, "wires": {"velocity": "aim"}},
        "aim": {"type": "random_direction"},
        "repeat": {"type": "repeat", "parameters": {"count": "rounds"}, "wires": {"steps": "push"}},
        "swirl": {"type": "curl_noise", "values": {"speed": 1}}, "push": {"type": "add_force", "wires": {"force": "swirl"}},
        "move": {"type": "simulate"}, "limit": {"type": "age_limit", "values": {"seconds": 0.2}},
        "click": {"type": "event"},
        "clicks": {"type": "get_variable", "values": {"name": "clicks"}},
        "more": {"type": "add", "wires": {"a": "clicks", "b": "click.count"}},
        "tally": {"type": "set_variable", "values": {"name": "clicks"}, "wires": {"value": "more"}},
        "marks": {"type": "cloud", "wires": {"steps": ["mark", "follow"]}},
        "mark": {"type": "emit_burst", "values": {"count": 1}}, "at": {"type": "get_position"},
        "centre": {"type": "average", "values": {"cloud": "drops"}, "wires": {"value": "at"}},
        "follow": {"type": "set_position", "wires": {"position": "centre"}}}}"#;

#[test]
fn a_later_cloud_sees_an_earlier_ones_new_state() {
    let run = Graph::parse(FOUNTAIN).run(20);
    let drops = run.vectors("position");
    let centre = drops.iter().map(|at| at.as_dvec3()).sum::<glam::DVec3>() / drops.len() as f64;
    let [mark] = floe_tests::vectors(run.state().cloud("marks").unwrap(), "position")[..] else {
        panic!()
    };
    assert!(mark.abs_diff_eq(centre.as_vec3(), 1e-7), "{mark}, not {centre}");
}

#[test]
fn an_attribute_that_is_set_and_never_read_is_stored_hashed_and_exported() {
    let nodes = r#""emit": {"type": "emit_burst", "values": {"count": 1}}, "tag": {"type": "set", "values": {"name": "tag"}}"#;
    let run = |tag: i32| Graph::of(&["emit", "tag"], nodes).value("tag", "value", tag).run(1);
    assert_ne!(run(0).state().hash(), run(7).state().hash());
    for tag in [0, 7] {
        let (run, mut csv) = (run(tag), Vec::new());
        let cloud = run.first();
        let attributes = cloud.attributes().map(|attribute| points::AttributeRef {
            offsets: None,
            name: &attribute.name,
            ty: attribute.ty,
            columns: attribute.columns().map(|column| cloud.column(column)).collect(),
        });
        points::write_csv(&mut csv, cloud.ids(), &attributes.collect::<Vec<_>>()).unwrap();
        let table = points::parse_csv(&csv).unwrap();
        let exported = table.attributes.iter().find(|attribute| attribute.name == "tag").unwrap();
        assert_eq!(exported.columns, [[tag as u32]]);
    }
}

#[test]
fn an_edit_takes_effect_on_the_particles_that_are_there() {
    let nodes = r#""emit": {"type": "emit_burst", "values": {"count": 3, "velocity": [60, 0, 0]}},
        "move": {"type": "simulate"}, "paint": {"type": "set_colour"}"#;
    let mut run = Graph::of(&["emit", "move"], nodes).run(5);
    run.replace_program(Graph::of(&["emit", "paint", "move"], nodes).start().program().clone());
    run.run(5);
    assert!(run.vectors("position").iter().all(|at| (at.x - 10.0).abs() < 1e-4));
    assert_eq!(
        (run.first().len(), run.first().value("colour", 2)),
        (3, Some(Datum::Colour([1.0; 4])))
    );
}
