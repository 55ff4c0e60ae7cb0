//! Each array node against the same thing done to a `Vec`.

use floe_graph_core::base::types::{Context, Type};
use floe_graph_core::compiler::Options;
use floe_tests::Running;
use glam::Vec3;

use super::{LISTS, graph, integers, list, on_any_threads, scalars, vectors};

/// Checks the array on the wire `it`, made from `a` as a formula and from `a` as an attribute.
#[track_caller]
fn gives(nodes: &str, expected: impl Fn(i32, Vec<i32>) -> Vec<i32>) {
    let expected = Vec::from_iter((0..3000).map(|id| expected(id, list(id))));
    let stored = LISTS.replace("count=3000", "count=3000 | on_birth<list").replace("a: ", "made: ");
    for lists in [LISTS, &format!("{stored}\n list := made\n a: @list")] {
        let graph = graph("emit out", &format!("{lists}\n k: id % 15 - 2\n out := it\n{nodes}"));
        assert_eq!(integers(&on_any_threads(&graph, 1), "out"), expected);
    }
}

/// The same for one integer.
#[track_caller]
fn finds(wire: &str, nodes: &str, expected: impl Fn(i32, Vec<i32>) -> i32) {
    let nodes = format!("{nodes}\n it: build_array | count=1 | value<{wire}");
    gives(&nodes, |id, list| vec![expected(id, list)]);
}

fn k(id: i32) -> i32 {
    id % 15 - 2
}

fn place(index: i32, list: &[i32]) -> Option<usize> {
    usize::try_from(index).ok().filter(|&index| index < list.len())
}

#[test]
fn math_works_on_each_element_and_arrays_that_meet_end_with_the_shorter() {
    gives("it: add | a<a | b<k", |id, list| list.iter().map(|x| x + k(id)).collect());
    let four = "j: array_indices | count=4\n it: a * 10 + j | a<a | j<j";
    gives(four, |_, list| list.iter().zip(0..4).map(|(x, j)| x * 10 + j).collect());
    let odd = "c: a % 2 == 1 | a<a\n it: if_value | condition<c | then<a | else<k";
    gives(odd, |id, list| list.iter().map(|&x| if x % 2 == 1 { x } else { k(id) }).collect());
}

#[test]
fn a_choice_between_whole_arrays_takes_the_length_of_the_chosen() {
    let expected = |id, list| if k(id) > 3 { list } else { vec![0, 1, 2] };
    let j = "j: array_indices | count=3";
    gives(&format!("{j}\n it: k > 3 ? a : j | k<k | a<a | j<j"), expected);
    gives(
        &format!("{j}\n c: k > 3 | k<k\n it: if_value | condition<c | then<a | else<j"),
        expected,
    );
    let of_part = format!("{j}\n it: int((k > 3 ? [a, 0, 0] : [j, j, j]).y) | k<k | a<a | j<j");
    gives(&of_part, |id, list| expected(id, vec![0; list.len()]));
}

#[test]
fn arrays_are_built_from_a_count_or_from_items() {
    gives("it: build_array | count<k | value<n", |id, _| vec![id % 11; k(id).max(0) as usize]);
    gives("it: build_array | count<k | value<a", |id, mut list| {
        list.resize(k(id).max(0) as usize, 0);
        list
    });
    let items = "it: array_of | items=4 | item_0=5 | item_1<a | item_2<k | item_3<a";
    gives(items, |id, list| [&[5], &list[..], &[k(id)], &list].concat());
}

#[test]
fn elements_are_pushed_and_popped_at_either_end() {
    gives("it: push | array<a | value<k", |id, list| [list, vec![k(id)]].concat());
    gives("it: push | array<a | value<k | most=4", |id, list| {
        [&list[list.len().saturating_sub(3)..], &[k(id)]].concat()
    });
    gives(r#"it: push | array<a | value<k | most=4 | end="front""#, |id, list| {
        [k(id)].into_iter().chain(list).take(4).collect()
    });
    gives("it: pop | array<a", |_, list| list[..list.len().saturating_sub(1)].to_vec());
    gives(r#"it: pop | array<a | end="front""#, |_, list| list.into_iter().skip(1).collect());
    finds("pop.value", "pop: pop | array<a", |_, list| list.last().copied().unwrap_or(0));
}

#[test]
fn elements_are_set_inserted_removed_sliced_reversed_and_filtered() {
    gives("it: set_in_array | array<a | index<k | value=77", |id, mut list| {
        place(k(id), &list).into_iter().for_each(|at| list[at] = 77);
        list
    });
    gives("it: insert_in_array | array<a | index<k | value=77", |id, mut list| {
        list.insert(k(id).clamp(0, list.len() as i32) as usize, 77);
        list
    });
    gives("it: remove_from_array | array<a | index<k", |id, mut list| {
        place(k(id), &list).map(|at| list.remove(at));
        list
    });
    gives("it: slice_array | array<a | first=2 | count<k", |id, list| {
        list.into_iter().skip(2).take(k(id).max(0) as usize).collect()
    });
    gives("it: reverse_array | array<a", |_, list| list.into_iter().rev().collect());
    gives("c: a > k | a<a | k<k\n it: filter_array | array<a | where<c", |id, list| {
        list.into_iter().filter(|&x| x > k(id)).collect()
    });
}

#[test]
fn elements_are_selected_and_found() {
    let select =
        |outside: &str| format!(r#"s: select_in_array | array<a | index<k | outside="{outside}""#);
    let at = |index, list: &[i32]| place(index, list).map_or(0, |at| list[at]);
    finds("s", &select("nothing"), |id, list| at(k(id), &list));
    finds("s", &select("clamp"), |id, list| at(k(id).min(list.len() as i32 - 1).max(0), &list));
    finds("s", &select("wrap"), |id, list| at(k(id).rem_euclid(list.len().max(1) as i32), &list));
    gives("it: select_in_array | array<a | index<a", |_, list| {
        list.iter().map(|&index| at(index, &list)).collect()
    });
    finds("f", "f: find_in_array | array<a | value<k", |id, list| {
        list.iter().position(|&x| x == k(id)).map_or(-1, |at| at as i32)
    });
    finds("l", "l: array_length | array<a", |_, list| list.len() as i32);
}

#[test]
fn the_reductions_run_over_an_array() {
    let over = |node: &str| format!("c: a > k | a<a | k<k\n r: {node} | over<a | where<c");
    let kept = |id, list: Vec<i32>| list.into_iter().filter(move |&x| x > k(id));
    finds("r", &over("sum | value<a"), |id, list| kept(id, list).sum());
    finds("r", &over("count"), |id, list| kept(id, list).count() as i32);
    finds("r", &over("minimum | value<a"), |id, list| kept(id, list).min().unwrap_or(0));
    finds("r", &over("maximum | value<a"), |id, list| kept(id, list).max().unwrap_or(0));
    finds("r", &over("pick | score<a | value<i"), |id, list| {
        let kept = (0..).zip(list).filter(|&(_, x)| x > k(id));
        kept.min_by_key(|&(_, x)| x).map_or(0, |(index, _)| index)
    });
    let mean = "r: average | over<a | value<a\n m: int(round(r * 2520)) + 0 | r<r";
    finds("m", mean, |_, list| list.iter().sum::<i32>() * 2520 / list.len().max(1) as i32);
}

#[test]
fn an_array_is_resampled() {
    let nodes =
        "emit: emit_burst | count=1\n a: array_of | items=3 | item_0=2 | item_1=4 | item_2=10
        j: array_indices | count=5\n it: sample_array | array<a | along<j.along\n out := it";
    assert_eq!(scalars(&graph("emit out", nodes).run(1), "out"), [[2.0, 3.0, 4.0, 7.0, 10.0]]);
}

#[test]
fn a_long_chain_of_nodes_that_each_read_two_elements_does_not_double_at_every_link() {
    let nodes = "list := a\n now: @list\n j: array_length | array<now\n before: j - 1 | j<j.index
        after: j + 1 | j<j.index\n left: select_in_array | array<now | index<before
        right: select_in_array | array<now | index<after\n both: add | a<left | b<right
        list2 := both\n again: repeat | count=16 | steps<list2";
    let run = graph("emit list again", &format!("{LISTS}{nodes}")).run(1);
    let spread = |list: Vec<i32>, _| {
        let at = |index: usize| list.get(index).copied().unwrap_or(0);
        (0..list.len()).map(|i| at(i.wrapping_sub(1)) + at(i + 1)).collect()
    };
    assert_eq!(
        integers(&run, "list"),
        Vec::from_iter((0..3000).map(|id| (0..16).fold(list(id), spread)))
    );
}

const CROWD: &str = "
    place: random | max=[1, 1, 1]
    emit: emit_burst | count=1500 | position<place
    near: neighbours | radius=0.3
    me: myself
    them: neighbour_value | neighbours<near | value<me
";

#[test]
fn neighbours_are_collected_in_id_order_however_many_they_are() {
    let nodes = "up: o.y > 0 | o<near.offset\n who: collect | value<them | over<near | where<up
        how_far: collect | value<near.distance | over<near | where<up\n friends := who\n far := how_far
        kept: @friends\n there: read_particle | reference<kept\n places := there";
    let run = on_any_threads(&graph("emit friends far places", &format!("{CROWD}{nodes}")), 1);
    let all = run.vectors("position");
    let (friends, far, places) =
        (integers(&run, "friends"), scalars(&run, "far"), vectors(&run, "places"));
    assert!(friends.iter().any(|friends| friends.len() > 80));
    for (row, &own) in all.iter().enumerate() {
        let is_found =
            |&id: &i32| all[id as usize].distance(own) <= 0.3 && all[id as usize].y > own.y;
        assert_eq!(friends[row], Vec::from_iter((0..1500).filter(is_found)));
        assert_eq!(places[row], Vec::from_iter(friends[row].iter().map(|&id| all[id as usize])));
        assert!(
            far[row].iter().zip(&places[row]).all(|(d, to)| (d - to.distance(own)).abs() < 1e-6)
        );
    }
}

#[test]
fn another_particles_array_is_read_through_a_reference_a_neighbour_or_a_parent() {
    gives(
        "other: id * 2\n who: reference | id<other\n it: read_particle | reference<who | value<a",
        |id, _| {
            if id < 1500 { list(id * 2) } else { Vec::new() }
        },
    );

    let lists = LISTS.replace("emit: emit_burst | count=3000", CROWD);
    let nodes = "theirs: neighbour_value | neighbours<near | value<a
        second: select_in_array | array<theirs | index=1\n all: sum | value<second | over<near\n out := all";
    let run = graph("emit out", &format!("{lists}{nodes}")).run(1);
    let all = run.vectors("position");
    let sum = |own: usize| {
        let near = (0..1500).filter(|&id| id != own && all[id].distance(all[own]) <= 0.3);
        near.map(|id| list(id as i32).get(1).copied().unwrap_or(0)).sum::<i32>()
    };
    assert_eq!(run.integers("out"), Vec::from_iter((0..1500).map(sum)));

    let nodes = "theirs: parent_value | value<a\n out := theirs\n spawn: spawn | on_birth<out";
    let run = graph("emit spawn", &format!("{LISTS}{nodes}")).run(1);
    assert_eq!(integers(&run, "out")[3000..], Vec::from_iter((0..3000).map(list)));
}

#[test]
fn a_whole_cloud_is_collected_into_one_array() {
    let nodes = "few: id % 500 == 7\n me: get_id\n it: collect | value<me | where<few";
    gives(nodes, |_, _| (7..3000).step_by(500).collect());
}

#[test]
fn a_kernel_answers_for_each_element() {
    let nodes = "emit: emit_burst | count=3\n i: array_indices | count=40\n box: box_mesh | size=[1, 1, 1]
        above: [0, 5 + id, u * 0.1] + 0 | u<i.along\n it: closest_point_on_mesh | mesh<box | position<above
        out := it.position";
    let graph = graph("emit out", nodes);
    for points in vectors(&graph.run(2), "out") {
        let expected = (0..40).map(|i| Vec3::new(0.0, 0.5, i as f32 / 390.0));
        assert!(
            points.len() == 40 && points.iter().zip(expected).all(|(a, b)| a.distance(b) < 1e-6)
        );
    }
    let path = (floe_graph_core::base::NodePath::default().join("it"), "position".into());
    assert_eq!(graph.compile(&Options::default()).ports[&path], (Type::Vector, Context::Element));
}

#[test]
fn what_cannot_take_an_array_says_so() {
    for (step, nodes, why) in [
        ("it", "it: set_position | position<a", "cannot be an array"),
        ("it", "c: a > 1 | a<a\n it: if | condition<c", "gets an array"),
        ("it", "it: spawn | count<a", "gets an array"),
        ("it", "it: add_force | force<a", "array"),
        ("it", "it: draw_particles | size<a", "gets an array"),
        ("it", r#"it: set_variable | name="v" | value<a"#, "array"),
        ("it", "it: repeat | count<a", "array"),
        (
            "it",
            r#"me: myself
            it: add_to_particle | reference<me | name="list" | value=1"#,
            "holds arrays",
        ),
        ("out", "it: sum | value<a\n out := it", "wire that to `over` too"),
        ("out", "near: neighbours | centre<a\n it: count | over<near\n out := it", "gets an array"),
        ("out", "it: pop | array<n\n out := it", "takes an array, but gets one integer"),
        ("out", "it: count | over<n\n out := it", "takes an array, but gets one integer"),
        ("out", "it: build_array | count<a\n out := it", "gets an array"),
        ("out", "v: [a, 0, 0] + 0 | a<a\n it: sort_array | array<v\n out := it", "has no order"),
        (
            "out",
            "who: reference | id<a\n it: read_particle | reference<who | value<a\n out := it",
            "cannot hold arrays",
        ),
    ] {
        let problems =
            graph(&format!("emit list {step}"), &format!("{LISTS}list := a\n{nodes}")).problems();
        assert!(problems.contains(why), "{nodes}: {problems}");
    }
}
