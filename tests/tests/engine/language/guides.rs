//! What the viewport draws as wireframes.

use floe_graph_core::compiler::library::Figure;
use floe_graph_core::compiler::{Options, guides};
use floe_graph_core::cpu::Simulation;
use floe_graph_core::geometry::Mesh;
use floe_tests::{Graph, Running, root};
use glam::Vec3;

fn guided(graph: &Graph, frames: u32) -> Simulation {
    let compiled = graph.compile(&Options { guides: true, ..Options::default() });
    assert_eq!(compiled.problems, []);
    let mut simulation = Simulation::new(compiled.program);
    simulation.run(frames);
    simulation
}

fn points(run: &Simulation, node: &str, ty: &str) -> Option<Vec<Vec3>> {
    let figure: Figure = floe_nodes::library().get(ty)?.figure?;
    let mut figures = run.state().records().filter(|record| record.kind() == guides::FIGURE);
    let record = figures.find(|record| record.node().to_string() == node)?;
    Some(figure(&|id| record.datum(id))?.concat())
}

#[test]
fn guides_change_no_examples_result() {
    let files = root("examples").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut with_guides = 0;
    for file in files.filter(|file| file.extension().is_some_and(|ending| ending == "floe")) {
        let mut graph = Graph::example(file.file_stem().unwrap().to_str().unwrap());
        graph.document.settings.pre_roll = 0;
        let run = guided(&graph, 2);
        assert_eq!(run.state().hash(), graph.run(2).state().hash(), "{}", file.display());
        with_guides += usize::from(run.state().records().any(|it| it.kind() == guides::FIGURE));
    }
    assert!(with_guides > 10, "{with_guides}");
}

#[test]
fn a_zones_figure_lies_on_the_boundary_that_the_zone_itself_measures() {
    let solid = r#""centre": [1, 2, 3], "radius": 2, "inner": 0.5"#;
    for (ty, values) in [
        ("sphere_zone", solid.to_owned()),
        ("cylinder_zone", format!(r#"{solid}, "axis": [1, 2, -3], "height": 3"#)),
        ("disc_zone", format!(r#"{solid}, "axis": [1, 1, 0]"#)),
        ("sector_zone", format!(r#"{solid}, "axis": [1, 2, -3], "from": 100, "to": -20"#)),
        ("sector_zone", format!(r#"{solid}, "from": 10, "to": 80"#)),
        ("cone_zone", r#""tip": [1, 0, 0], "axis": [0, -1, 1], "radius": 0.5"#.into()),
        ("box_zone", r#""size": [1, 2, 3], "rotation": [10, 20, 30]"#.into()),
        ("rectangle_zone", r#""width": 3, "rotation": [10, 20, 30]"#.into()),
        ("line_zone", r#""start": [0, 1, 2]"#.into()),
    ] {
        let nodes = format!(
            r#""emit": {{"type": "emit_burst", "values": {{"count": 1}}}},
            "zone": {{"type": "{ty}", "values": {{{values}}}}},
            "set": {{"type": "set_mass", "wires": {{"mass": "zone.distance"}}}}"#
        );
        let graph = Graph::of(&["emit", "set"], &nodes);
        for point in points(&guided(&graph, 1), "zone", ty).unwrap().into_iter().step_by(13) {
            let distance = graph.clone().value("emit", "position", point.to_array()).run(1);
            let distance = distance.scalars("mass")[0];
            assert!(distance.abs() < 1e-4, "{ty}: {point} is {distance} from it");
        }
    }
}

#[test]
fn a_figure_follows_its_wires_unless_they_differ_between_particles() {
    let nodes = r#""time": {"type": "time"},
        "path": {"type": "multiply", "values": {"b": [60, 0, 0]}, "wires": {"a": "time"}},
        "ball": {"type": "point_zone", "wires": {"point": "path"}},
        "spread": {"type": "sphere_zone", "wires": {"centre": "ball"}},
        "emit": {"type": "emit_burst", "wires": {"position": "spread"}},
        "spare": {"type": "point_zone", "values": {"point": [0, 7, 0]}}"#;
    let run = guided(&Graph::of(&["emit"], nodes), 5);
    assert!(points(&run, "ball", "point_zone").unwrap()[0].abs_diff_eq(5.0 * Vec3::X, 1e-5));
    assert_eq!(points(&run, "emit", "emit_burst"), None);
    assert_eq!(points(&run, "spare", "point_zone"), Some(vec![7.0 * Vec3::Y]));
}

#[test]
fn a_colliders_mesh_is_left_as_it_is_met_for_each_node_that_made_it() {
    let nodes = r#""emit": {"type": "emit_burst"}, "ring": {"type": "torus_mesh"},
        "moved": {"type": "transform_mesh", "values": {"position": [0, 9, 0]}, "wires": {"mesh": "ring"}},
        "hit": {"type": "collide_mesh", "wires": {"mesh": "moved"}}, "go": {"type": "simulate"}"#;
    let run = guided(&Graph::of(&["emit", "hit", "go"], nodes), 2);
    let shapes = run.state().records().filter_map(|record| {
        let height = record.resource::<Mesh>(guides::SHAPE)?.bounds().centre().y;
        Some(format!("{} {height:.2}", record.node()))
    });
    let mut shapes = Vec::from_iter(shapes);
    shapes.sort();
    assert_eq!(shapes, ["hit 9.00", "moved 9.00", "ring 9.00"]);
}
