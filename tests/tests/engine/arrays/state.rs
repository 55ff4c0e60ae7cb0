//! Array attributes through births, deletions, conditions, loops, edits and checkpoints.

use std::collections::BTreeMap;

use floe_graph_core::base::NodePath;
use floe_graph_core::compiler::Options;
use floe_graph_core::cpu::Simulation;
use floe_graph_core::document::format;
use floe_graph_core::program::probes::Probes;
use floe_nodes::{Datum, Effect};
use floe_tests::{Graph, Running};

use super::{LISTS, graph, integers, list, on_any_threads};

/// In each frame 400 are born with their id, some note the frame, some forget, and some die.
fn diaries() -> Graph {
    let nodes = "me: get_id\n first: build_array | count=1 | value<me\n log := first
        emit: emit_now | count=400 | on_birth<log\n frame: frame\n old: @log
        more: push | array<old | value<frame | most=6\n log2 := more\n less: pop | array<old\n log3 := less
        notes: (id + frame) % 3 != 0 | frame<frame\n either: if | condition<notes | then<log2 | else<log3
        doomed: (id * 7 + frame) % 13 == 0 | frame<frame\n delete: delete\n thin: if | condition<doomed | then<delete";
    graph("emit either thin", nodes)
}

#[test]
fn arrays_stay_with_their_particles_through_births_conditions_and_deletions() {
    let mut logs = BTreeMap::new();
    for frame in 1..=20 {
        logs.extend((400 * (frame - 1)..400 * frame).map(|id| (id, vec![id])));
        for (id, log) in &mut logs {
            if (id + frame) % 3 == 0 {
                log.pop();
            } else {
                log.push(frame);
                log.drain(..log.len().saturating_sub(6));
            }
        }
        logs.retain(|id, _| (id * 7 + frame) % 13 != 0);
    }
    assert_eq!(
        integers(&on_any_threads(&diaries(), 20), "log"),
        Vec::from_iter(logs.into_values())
    );
}

#[test]
fn a_checkpoint_resumes_to_the_same_bits_and_an_edit_keeps_the_arrays() {
    let mut run = diaries().run(5);
    let (checkpoint, logs) = (run.state().clone(), integers(&run, "log"));
    run.run(5);
    let hash = run.state().hash();
    run.restore(checkpoint.clone());
    assert_eq!(integers(&run, "log"), logs);
    run.run(5);
    assert_eq!(run.state().hash(), hash);

    let edited = graph(
        "another log",
        "i: array_indices\n another := i\n old: @log\n same: push | array<old | value<none\n none: array_indices | count=0\n log := same",
    );
    run.restore(checkpoint);
    run.replace_program(edited.start().program().clone());
    run.run(1);
    assert_eq!(integers(&run, "log"), logs);
}

#[test]
fn the_hash_and_the_size_of_a_state_cover_elements_and_lengths() {
    let of = |count: i32, value: i32| {
        let nodes = "emit: emit_burst | count=10\n it: build_array\n list := it";
        let run = graph("emit list", nodes)
            .value("it", "count", count)
            .value("it", "value", value)
            .run(1);
        (run.state().hash(), run.state().bytes())
    };
    assert!(of(3, 0).0 != of(3, 1).0 && of(3, 0).0 != of(4, 0).0);
    assert!(of(1003, 0).1 >= of(3, 0).1 + 40_000);
}

#[test]
fn arrays_grow_inside_loops_of_any_kind() {
    for count in ["count=5", "count=40", "count<n"] {
        let nodes = format!(
            "round: repeat_index\n old: @list\n more: push | array<old | value<round\n list := more
            again: repeat | {count} | steps<list"
        );
        let run = graph("emit again", &format!("{LISTS}{nodes}")).run(2);
        let rounds = |id: i32| count[6..].parse().unwrap_or(id % 11);
        let expected = (0..3000).map(|id| Vec::from_iter((0..rounds(id)).chain(0..rounds(id))));
        assert_eq!(integers(&run, "list"), Vec::from_iter(expected), "{count}");
    }
}

#[test]
fn a_single_value_goes_into_every_element() {
    let run = graph("emit list list2", &format!("{LISTS}list := a\n list2 := n")).run(1);
    assert_eq!(integers(&run, "list")[14], [3, 3, 3]);
}

#[test]
fn too_many_elements_are_refused_by_name() {
    let nodes = "emit: emit_burst | count=1000\n it: build_array | count=2000000000\n list := it";
    let message = graph("emit list", nodes).start().step().unwrap_err().to_string();
    assert!(
        message.contains("2000000000000 elements in all, and the limit is 100000000"),
        "{message}"
    );
    assert!(message.contains("node `it`") || message.contains("node `list`"), "{message}");
}

#[test]
fn a_host_borrows_the_arrays() {
    let text = format::to_string(&graph("emit list", &format!("{LISTS}list := a")).document);
    let mut effect = Effect::from_bytes(text.as_ref(), ".").unwrap();
    effect.run(1).unwrap();
    let cloud = effect.cloud("p").unwrap();
    assert_eq!(Vec::from_iter(cloud.array_attributes()), ["list"]);
    let lists = cloud.arrays("list").unwrap();
    assert_eq!(lists.integers().unwrap()[lists.range(21)], list(21));
    assert!(lists.floats::<1>().is_none() && lists.range(3000).is_empty());
}

fn probed(graph: &Graph, probes: Probes) -> Simulation {
    let mut run = Simulation::new(graph.compile(&Options { probes, ..Options::default() }).program);
    run.run(1);
    assert_eq!(run.state().hash(), graph.run(1).state().hash(), "looking changed the result");
    run
}

fn output(node: &str, port: &str) -> (NodePath, String) {
    (NodePath::default().join(node), port.into())
}

#[test]
fn a_chosen_particle_shows_its_elements_and_its_neighbours_values() {
    let nodes = "list := a\n row: [id, 0, 0] + 0\n place: set_position | position<row\n near: neighbours | radius=2.5
        me: get_id\n them: neighbour_value | neighbours<near | value<me\n all: sum | value<them | over<near\n total := all";
    let graph = graph("emit list place total", &format!("{LISTS}{nodes}"));
    for id in [22, 2008] {
        let (particle, shown) = (Some(("p".into(), id as u64)), [output("a", "result")].into());
        let report = probed(&graph, Probes { particle, shown, non_finite: true }).report();
        let data = |list: Vec<i32>| Vec::from_iter(list.into_iter().map(Datum::Integer));
        assert_eq!(report.lists[&output("a", "result")], data(list(id)));
        assert_eq!(
            report.lists[&output("them", "result")],
            data(vec![id - 2, id - 1, id + 1, id + 2])
        );
        assert_eq!(
            report.shown[&output("a", "result")].values.len(),
            (0..3000).flat_map(list).count()
        );
    }
}

#[test]
fn the_node_that_puts_a_nan_in_an_array_is_named() {
    let nodes =
        "safe: if_value | condition<low | then<root\n low: i < 9 | i<i\n root: sqrt(8 - i) | i<i
        bad: safe + sqrt(20 - id * i) | safe<safe | i<i\n list := bad";
    let run = probed(
        &graph("emit list", &format!("{LISTS}{nodes}")),
        Probes { non_finite: true, ..Probes::default() },
    );
    assert_eq!(run.first().first_non_finite().map(|found| (found.0, found.1)), Some(("list", 6)));
    let made = run.report().non_finite.unwrap();
    assert_eq!((made.output, made.id), (output("bad", "result"), Some(6)));
}
