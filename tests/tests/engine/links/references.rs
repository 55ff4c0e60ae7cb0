use super::*;

fn scattered(count: i32) -> Value {
    json!({
        "spot": n("random", json!({ "min": [-1, -1, -1], "max": [1, 1, 1] })),
        "emit": n("emit_burst", json!({ "count": count, "position": "<spot" })),
    })
}

fn with(mut nodes: Value, more: Value) -> Value {
    nodes.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    nodes
}

#[test]
fn a_reference_follows_its_particle_through_deletions_and_knows_when_it_is_gone() {
    let nodes = json!({
        "near": n("neighbours", json!({ "radius": 0, "nearest": 1 })),
        "nearest": n("pick", json!({ "over": "<near", "score": "<near.distance", "value": "<me" })),
        "keep": set("friend", "nearest"),
        "first": n("if", json!({ "condition": "<life.newborn", "then": "<keep" })),
        "doomed": x("frame > 1 && mod(id, 7) == frame", "frame"),
        "delete": n("delete", json!({ "condition": "<doomed" })),
        "friend": get("friend"),
        "read": n("read_particle", json!({ "reference": "<friend" })),
        "onwards": n("read_particle", json!({ "reference": "<friend", "value": "<friend" })),
        "seen": set("seen", "read"), "alive": set("alive", "read.alive"), "next": set("next", "onwards"),
    });
    let graph = graph(&[("p", "emit first delete seen alive next")], with(scattered(900), nodes));
    let start = graph.run(1).vectors("position");
    let nearest = |id: usize| {
        let others = (0..start.len()).filter(|&other| other != id);
        others
            .min_by(|&a, &b| start[a].distance(start[id]).total_cmp(&start[b].distance(start[id])))
    };
    let run = on_any_threads(&graph, 5);
    let (seen, alive, next) = (run.vectors("seen"), run.integers("alive"), run.integers("next"));
    assert!(seen.len() < 400);
    for (row, &id) in run.first().ids().iter().enumerate() {
        let friend = nearest(id as usize).unwrap();
        assert_eq!(run.integers("friend")[row], friend as i32);
        assert_eq!(alive[row] != 0, !(2..=5).contains(&(friend % 7)));
        // One that dies in this step can still be read.
        let is_there = !(2..5).contains(&(friend % 7));
        assert_eq!(seen[row], if is_there { start[friend] } else { Vec3::ZERO });
        assert_eq!(next[row], if is_there { nearest(friend).unwrap() as i32 } else { -1 });
    }
}

#[test]
fn children_add_to_their_parents_in_row_order() {
    let nodes = json!({
        "of_parent": n("parent_value", json!({ "value": "<me" })), "keep": set("parent", "of_parent"),
        "spawn": n("spawn", json!({ "cloud": "q", "count": 300, "on_birth": "<keep" })),
        "gift": n("random", json!({ "max": 1000 })), "note": set("gift", "gift"),
        "parent": get("parent"), "odd": x("mod(id, 2) == 1", ""),
        "add": n("add_to_particle", json!({ "reference": "<parent", "name": "sum", "value": "<gift" })),
        "some": n("if", json!({ "condition": "<odd", "then": "<add" })),
    });
    let graph = graph(&[("p", "emit spawn"), ("q", "note some")], with(scattered(40), nodes));
    let run = on_any_threads(&graph, 1);
    let [gifts] = cloud(&run, "q").floats("gift").unwrap();
    let sums = gifts.chunks(300).map(|litter| litter.iter().skip(1).step_by(2).sum::<f32>());
    assert_eq!(run.scalars("sum"), Vec::from_iter(sums));
}

/// Each link evens out its ends' `heat`. `to` gives the id at its other end.
fn evening(count: i32, to: &str) -> Graph {
    evening_with(count, to, json!({}))
}

fn evening_with(count: i32, to: &str, instead: Value) -> Graph {
    let nodes = json!({
        "warmth": n("random", json!({ "max": 100 })), "warm": set("heat", "warmth"),
        "copy": set("start", "warmth"),
        "to": x(to, ""), "other": n("reference", json!({ "id": "<to" })),
        "link": n("add_link", json!({ "to": "<other" })),
        "a": get("a"), "b": get("b"), "heat": get("heat"), "half": x("heat / 2", "heat"),
        "of_a": n("read_particle", json!({ "reference": "<a", "value": "<half" })),
        "of_b": n("read_particle", json!({ "reference": "<b", "value": "<half" })),
        "flow": x("(of_b - of_a) * 0.75", "of_a of_b"), "back": x("-flow", "flow"),
        "to_a": n("add_to_particle", json!({ "reference": "<a", "name": "heat", "value": "<flow" })),
        "to_b": n("add_to_particle", json!({ "reference": "<b", "name": "heat", "value": "<back" })),
        "more": x("@passed + flow", "flow"), "count": set("passed", "more"),
        "turns": n("in_turn", json!({ "cloud": "links", "steps": "<to_a to_b count" })),
        "rounds": n("repeat", json!({ "count": 20, "steps": "<turns" })),
    });
    let nodes = with(with(scattered(count), nodes), instead);
    graph(&[("p", "emit warm copy link rounds"), ("links", "")], nodes)
}

/// The `chosen` links in the order of their turns.
fn by_colour(links: &[[i32; 2]], particles: i32, chosen: impl Fn(&usize) -> bool) -> Vec<usize> {
    let mut taken = vec![Vec::new(); particles as usize];
    let colour = |link: usize| {
        let ends = links[link].map(|end| end as usize);
        let colour =
            (0..).find(|colour| ends.iter().all(|&at| !taken[at].contains(colour))).unwrap();
        ends.iter().for_each(|&at| taken[at].push(colour));
        (colour, link)
    };
    let mut order: Vec<(usize, usize)> = (0..links.len()).filter(chosen).map(colour).collect();
    order.sort_unstable();
    order.into_iter().map(|(_, link)| link).collect()
}

#[test]
fn turns_follow_each_of_their_inputs_however_seldom_it_changes() {
    // Who takes a turn changes in every seventh round, and the two weights in others.
    let nodes = json!({
        "round": plain("repeat_index"), "third": x("int(round / 3)", "round"), "seventh": x("int(round / 7)", "round"),
        "some": x("mod(int(id / 700) + seventh, 3) != 0", "seventh"),
        "slow": x("(mod(id, 4) + third) / 32", "third"), "mine": x("mod(id + round, 8) / 8", "round"),
        "weigh": set("weight", "mine"), "weight": get("weight"),
        "quick": n("read_particle", json!({ "reference": "<a", "value": "<weight" })),
        "flow": x("(of_b - of_a) * slow + (of_b - of_a) * quick", "of_a of_b slow quick"),
        "turns": n("in_turn", json!({ "cloud": "links", "steps": "<to_a to_b", "where": "<some" })),
        "rounds": n("repeat", json!({ "count": 20, "steps": "<weigh turns" })),
    });
    let run = on_any_threads(&evening_with(5000, "id + 1", nodes), 1);
    let (links, mut heat) = (ends(cloud(&run, "links")), run.scalars("start"));
    for round in 0..20 {
        for link in by_colour(&links, 5000, |link| (link / 700 + round / 7) % 3 != 0) {
            let [a, b] = links[link].map(|end| end as usize);
            let gap = heat[b] / 2.0 - heat[a] / 2.0;
            let flow = gap * ((link % 4 + round / 3) as f32 / 32.0)
                + gap * (((a + round) % 8) as f32 / 8.0);
            heat[a] += flow;
            heat[b] += -flow;
        }
    }
    assert!(run.scalars("heat") == heat);
}

#[test]
fn turns_give_what_one_link_after_another_would_in_order_of_colour() {
    // A chain, a tangle, and a star with more colours than fit a word.
    for (count, to) in [(500, "id + 1"), (30_000, "mod(id * 7919 + 13, 30000)"), (150, "0")] {
        let run = on_any_threads(&evening(count, to), 1);
        let links = ends(cloud(&run, "links"));
        let order = by_colour(&links, count, |_| true);
        let (mut heat, mut passed) = (run.scalars("start"), vec![0.0; links.len()]);
        for &link in order.iter().cycle().take(20 * order.len()) {
            let [a, b] = links[link].map(|end| end as usize);
            let flow = (heat[b] / 2.0 - heat[a] / 2.0) * 0.75;
            heat[a] += flow;
            heat[b] += -flow;
            passed[link] += flow;
        }
        assert!(run.scalars("heat") == heat, "{to}");
        assert!(cloud(&run, "links").floats("passed").unwrap() == [&passed[..]], "{to}");
    }
}

#[test]
fn in_cloud_acts_on_another_cloud_at_that_point_of_the_steps() {
    let nodes = json!({
        "more": n("emit_burst", json!({ "count": 10 })), "low": x("id < frame", "frame"),
        "delete": n("delete", json!({ "condition": "<low" })),
        "there": n("in_cloud", json!({ "cloud": "q", "steps": "<more delete" })),
        "later": x("frame != 3", "frame"), "if": n("if", json!({ "condition": "<later", "then": "<there" })),
        "count": n("count", json!({ "cloud": "q" })), "note": set("left", "count"),
    });
    let graph = graph(&[("p", "emit if note"), ("q", "")], with(scattered(1), nodes));
    assert_eq!([1, 2, 3, 4].map(|frames| graph.run(frames).integers("left")[0]), [9, 8, 8, 6]);
}

#[test]
fn misuse_is_named() {
    let nodes = json!({
        "outer": n("in_cloud", json!({ "cloud": ".." })),
        "theirs": n("reference", json!({ "cloud": "q" })), "own": set("r", "me"), "other": set("r", "theirs"),
        "to_flag": n("add_to_particle", json!({ "reference": "<me", "name": "r", "value": 1 })),
        "emitting": n("in_turn", json!({ "steps": "<emit" })),
        "where": x("int(@heat)", ""), "moving": n("reference", json!({ "id": "<where" })),
        "add": n("add_to_particle", json!({ "reference": "<moving", "name": "heat", "value": 1 })),
        "chasing": n("in_turn", json!({ "steps": "<add" })),
        "box": plain("bounding_box"), "near": n("nearest_surface", json!({ "colliders": "<box" })),
        "ask": set("gap", "near.distance"), "loose": n("make_links", json!({ "cloud": "q" })),
    });
    for (steps, says) in [
        ("own other", "another cloud"),
        ("own to_flag", "cannot be added"),
        ("emitting", "In Turn"),
        ("chasing", "must not depend"),
        ("ask", "takes only Collide with Zone"),
        ("loose", "Connect"),
        ("outer", "under none"),
    ] {
        let problems =
            graph(&[("p", steps), ("q", "")], with(scattered(1), nodes.clone())).problems();
        assert!(problems.contains(says), "{steps}: {problems}");
    }
}

#[test]
fn a_value_can_be_read_for_another_particle_and_used_for_its_own_at_once() {
    let nodes = json!({
        "square": x("id * id", ""), "to": x("mod(id + 1, 700)", ""), "next": n("reference", json!({ "id": "<to" })),
        "theirs": n("read_particle", json!({ "reference": "<next", "value": "<square" })),
        "step": x("theirs - square", "theirs square"), "note": set("step", "step"),
    });
    let run = graph(&[("p", "emit note")], with(scattered(700), nodes)).run(1);
    assert_eq!(run.integers("step")[..699], Vec::from_iter((0..699).map(|id| 2 * id + 1)));
}

#[test]
fn only_the_chosen_take_turns() {
    let mut graph = evening(500, "id + 1");
    let nodes = &mut graph.document.graph.nodes;
    let mut even = nodes["to"].clone();
    even.values.insert("formula".into(), "mod(id, 2) == 0".into());
    nodes.insert("even".into(), even);
    nodes.get_mut("turns").unwrap().wires.insert("where".into(), vec!["even".into()]);
    let run = graph.run(1);
    for (heat, start) in run.scalars("heat").chunks(2).zip(run.scalars("start").chunks(2)) {
        assert!(heat.iter().all(|heat| (heat - (start[0] + start[1]) / 2.0).abs() < 1e-3));
    }
}
