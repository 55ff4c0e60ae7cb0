//! Graphs that compile and yet cannot do what they mean, and steps that wire themselves in.

use floe_graph_core::base::NodePath;
use floe_graph_core::compiler::Options;
use floe_graph_core::document::{Document, Node, format};
use floe_graph_core::edit::{Assist, Command, Edit, History, new_document};
use floe_nodes::{Advice, advise};
use floe_tests::{Graph, Running};

fn with(document: &Document) -> Graph {
    Graph { document: document.clone(), ..Graph::of(&[], r#""spare": {"type": "scalar"}"#) }
}

fn advice(graph: &Graph) -> Vec<Advice> {
    advise(&graph.document, &graph.compile(&Options { survey: true, ..Options::default() }))
}

fn added(types: &[&str]) -> History {
    let mut history = History::new(new_document(), floe_nodes::library());
    for &ty in types {
        let add = Assist::AddStep { node: Node::new(ty), near: Vec::new() };
        history.apply(Command::Graph(NodePath::default(), Edit::Assist(add))).unwrap();
    }
    history
}

fn wired(document: &Document, node: &str, port: &str) -> String {
    let sources = document.graph.nodes[node].wires.get(port).into_iter().flatten();
    Vec::from_iter(sources.map(|source| &*source.node)).join(" ")
}

/// One cloud whose steps are of these types, each with its type for an id unless `more` has it.
fn steps(types: &str, more: &str) -> Graph {
    let ids = Vec::from_iter(types.split(' '));
    let plain = ids.iter().filter(|id| !more.contains(&format!("\"{id}\": {{")));
    let nodes = plain.map(|id| format!(r#""{id}": {{"type": "{id}"}}"#));
    Graph::of(
        &ids,
        &Vec::from_iter(nodes.chain((!more.is_empty()).then(|| more.into()))).join(", "),
    )
}

#[test]
fn steps_find_their_order_whichever_is_added_first() {
    let right = "emit_shape gravity speed_limit collide_particles ground_plane simulate trail \
        age_limit colour_over_life on_death draw_particles";
    let (mut types, mut random) = (Vec::from_iter(right.split(' ')), fastrand::Rng::with_seed(1));
    for _ in 0..40 {
        random.shuffle(&mut types);
        assert_eq!(wired(added(&types).document(), "particles", "steps"), right, "{types:?}");
    }
}

#[test]
fn every_step_that_is_added_is_wired_in_or_refused_whole() {
    for ty in floe_nodes::library().types().filter(|ty| ty.is_step()) {
        let mut history = History::new(new_document(), floe_nodes::library());
        let add = Assist::AddStep { node: Node::new(&ty.id), near: Vec::new() };
        let Ok(made) = history.apply(Command::Graph(NodePath::default(), Edit::Assist(add))) else {
            assert!(
                ty.habits.under.is_some() && **history.document() == new_document(),
                "{}",
                ty.id
            );
            continue;
        };
        let (scope, document) = (history.scope(&[]).unwrap(), history.document());
        assert!(
            document.clouds.iter().any(|it| scope.upstream(it).contains_key(&*made[0])),
            "{}",
            ty.id
        );
        let problems = with(document).problems();
        assert!(!problems.contains("there is no cloud"), "{}: {problems}", ty.id);
    }
}

#[test]
fn a_step_brings_its_clouds_and_goes_into_the_solver_or_field_that_it_is_for() {
    let cloth = added(&["cloth_sheet", "gravity", "ground_plane"]);
    assert_eq!(cloth.document().clouds, ["particles", "faces", "links"]);
    assert_eq!(wired(cloth.document(), "particles", "steps"), "gravity cloth_sheet");
    assert_eq!(wired(cloth.document(), "cloth_sheet", "colliders"), "ground_plane");
    for types in [["floor_plan", "leave_by_exits"], ["leave_by_exits", "floor_plan"]] {
        let graph = with(added(&types).document()).value("floor_plan", "path", "assets/plan.png");
        assert_eq!(graph.run(2).first().len(), 200);
    }
}

#[test]
fn each_fault_is_told_once_and_its_cure_leaves_nothing_to_say() {
    const SMOKE: &str = r#"{"floe": 2, "clouds": ["air"], "nodes": {
        "air": {"type": "field", "wires": {"steps": ["smoke", "draw"]}},
        "smoke": {"type": "smoke"}, "draw": {"type": "draw_field"}}}"#;
    let unseen =
        SMOKE.replace(r#""type": "smoke"}"#, r#""type": "smoke", "values": {"source": -1}}"#);
    let at_birth = r#""emit_rate": {"type": "emit_rate", "wires": {"on_birth": "it"}},
        "it": {"type": "size_over_life"}"#;
    let red = r#""draw_particles": {"type": "draw_particles", "values": {"colour": [1, 0, 0, 1]}}"#;
    let second = r#""again": {"type": "simulate"}"#;
    let muted = r#""simulate": {"type": "simulate", "muted": true}"#;
    for (graph, node, label) in [
        (steps("emit_rate gravity", ""), "gravity", "Add Simulate Particles"),
        (steps("emit_rate wind ground_plane", ""), "wind", "Add Simulate Particles"),
        (steps("emit_rate separation", ""), "separation", "Add Simulate Particles"),
        (steps("emit_shape", ""), "emit_shape", "Add Simulate Particles"),
        (steps("emit_rate colour_over_life", ""), "colour_over_life", "Add Age Limit"),
        (steps("emit_rate fade_over_life", ""), "fade_over_life", "Add Age Limit"),
        (steps("emit_rate on_death", ""), "on_death", "Add Age Limit"),
        (steps("emit_rate on_death age_limit", ""), "on_death", "Move It Down"),
        (steps("emit_rate age_limit", at_birth), "it", "Move It to the Steps"),
        (steps("gravity simulate", r#""it": {"type": "emit_rate"}"#), "it", "Wire It In"),
        (steps("gravity simulate", ""), "p", "Add Emit from Shape"),
        (steps("emit_shape simulate trail", ""), "trail", "Add Draw Strands"),
        (steps("emit_shape ground_plane gravity simulate", ""), "gravity", "Move It Up"),
        (steps("emit_lattice liquid simulate", ""), "simulate", "Remove It"),
        (steps("emit_shape simulate again", second), "again", "Remove It"),
        (steps("emit_lattice ground_plane grains", ""), "ground_plane", "Wire It There"),
        (steps("emit_shape collide_zone simulate", ""), "collide_zone", "Add Sphere Zone"),
        (steps("emit_rate death_zone", ""), "death_zone", "Add Sphere Zone"),
        (steps("cloth_sheet", ""), "cloth_sheet", "Add the Clouds"),
        (steps("emit_shape gravity simulate set_velocity", ""), "set_velocity", "Set It at Birth"),
        (steps("emit_shape simulate size_over_life set_size", ""), "set_size", "Set It at Birth"),
        (steps("emit_shape simulate", muted), "emit_shape", "Unmute Simulate Particles"),
        (
            steps("emit_rate age_limit colour_over_life draw_particles", red),
            "draw_particles",
            "Use the Particles' Colour",
        ),
        (Graph::parse(SMOKE), "smoke", "Add Sphere Zone"),
        (Graph::parse(&unseen.replace("draw_field", "camera")), "smoke", "Add Draw Field"),
    ] {
        let told = advice(&graph);
        let [Advice { problem, cure: Some((said, cure)), .. }] = &told[..] else {
            panic!("{label}: {told:?}")
        };
        assert_eq!((&*problem.node.0[0], &**said), (node, label));
        if !label.contains("Clouds") {
            graph.run(2);
        }
        let mut history = History::new(graph.document, floe_nodes::library());
        history.apply(cure.clone()).unwrap();
        let cured = with(history.document());
        assert!(advice(&cured).is_empty(), "{label}: {:?}", advice(&cured));
        cured.run(2);
    }
}

#[test]
fn what_is_meant_draws_no_advice() {
    for example in floe_examples::all() {
        let told = advice(&Graph::example(example.name));
        assert!(told.is_empty(), "{}: {told:?}", example.name);
    }
    let own_way = r#""set_position": {"type": "set_position", "wires": {"position": "next"}},
        "next": {"type": "expression", "values": {"formula": "position + (velocity + force) / 60"}}"#;
    let own_life = r#""set": {"type": "set", "values": {"name": "lifetime", "value": 3}}"#;
    for graph in [
        with(&new_document()),
        steps("camera background", ""),
        steps("emit_lattice draw_particles", ""),
        steps("emit_rate gravity set_position", own_way),
        steps("emit_rate set colour_over_life", own_life),
        steps("emit_shape simulate size_over_life", ""),
        steps("emit_rate", r#""spare": {"type": "gravity", "muted": true}"#),
    ] {
        assert!(
            advice(&graph).is_empty(),
            "{}{:?}",
            format::to_string(&graph.document),
            advice(&graph)
        );
    }
}

#[test]
fn the_survey_changes_no_result() {
    for example in floe_examples::gallery() {
        let graph = Graph::example(example.name);
        let program = graph.compile(&Options { survey: true, ..Options::default() }).program;
        let mut surveyed = floe_graph_core::cpu::Simulation::new(program);
        surveyed.run(2);
        assert_eq!(surveyed.state().hash(), graph.run(2).state().hash(), "{}", example.name);
    }
}
