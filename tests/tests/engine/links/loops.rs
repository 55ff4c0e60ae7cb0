use super::*;

/// `body` is repeated `count` times; `count` may be wired to `three`, which only the step knows.
fn repeated(count: Value, goes_on: Value, body: &str) -> Graph {
    let nodes = json!({
        "emit": n("emit_burst", json!({ "count": 300 })), "index": plain("repeat_index"),
        "three": x("min(frame, 1) * 3", "frame"), "forty": x("min(frame, 1) * 40", "frame"),
        "own": x("mod(id, 5)", ""),
        "dice": plain("random"), "noise": n("noise", json!({ "position": "<dice" })),
        "stirred": x("@x * 0.5 + dice + noise + index", "dice noise index"), "stir": set("x", "stirred"),
        "more": x("@n + 1", ""), "tick": set("n", "more"),
        "kept": n("get_variable", json!({ "name": "v" })), "double": x("kept * 2 + 1", "kept"),
        "grow": n("set_variable", json!({ "name": "v", "value": "<double" })), "note": set("v", "double"),
        "drag": n("damp", json!({ "linear": 0.5 })), "fall": plain("gravity"), "move": plain("simulate"),
        "few": x("@n < mod(id, 9)", ""), "small": x("kept < 100", "kept"), "even": x("mod(index, 2) == 0", "index"),
        "spot": plain("random"), "born": n("emit_now", json!({ "count": 2, "position": "<spot" })),
        "burst": n("emit_burst", json!({ "count": 2, "position": "<spot" })),
        "loop": n("repeat", json!({ "count": count, "while": goes_on, "steps": format!("<{body}") })),
    });
    let after = if body.contains("grow") { " note" } else { "" };
    graph(&[("p", &format!("emit loop fall move{after}"))], nodes)
}

#[test]
fn a_loop_gives_the_bits_of_its_rounds_written_out() {
    for goes_on in [json!(true), json!("<few"), json!("<even")] {
        for body in ["tick stir", "drag tick", "fall tick move drag"] {
            let [written, looped] = [json!(3), json!("<three")]
                .map(|count| on_any_threads(&repeated(count, goes_on.clone(), body), 3));
            // The loop may also have to store `force` between its rounds.
            for kept in written.first().attributes().filter(|kept| !kept.is_hidden()) {
                let theirs = looped.first().attribute(&kept.name).unwrap().columns();
                let is_same = |(a, b)| written.first().column(a) == looped.first().column(b);
                assert!(kept.columns().zip(theirs).all(is_same), "{body} while {goes_on}");
            }
        }
    }
}

#[test]
fn a_count_may_be_huge_or_differ_between_particles_and_while_ends_it() {
    let run = repeated(json!("<own"), json!(true), "tick").run(2);
    assert_eq!(run.integers("n"), Vec::from_iter((0..300).map(|id| 2 * (id % 5))));
    let run = repeated(json!(1_000_000), json!("<few"), "tick").run(200);
    assert_eq!(run.integers("n"), Vec::from_iter((0..300).map(|id| id % 9)));
    assert_eq!(repeated(json!(5000), json!(true), "tick").run(1).integers("n"), [5000; 300]);
}

#[test]
fn a_variable_goes_from_round_to_round_and_out_of_the_loop() {
    let run = repeated(json!("<forty"), json!("<small"), "grow").run(2);
    assert_eq!(run.state().variable("v").unwrap().to_string(), "127");
    assert_eq!(run.first().value("v", 0).unwrap().to_string(), "255");
}

#[test]
fn an_emitter_gives_other_particles_in_each_round() {
    for count in [json!(40), json!("<forty")] {
        for (emitter, born) in [("born", 160), ("burst", 80)] {
            let run = repeated(count.clone(), json!(true), emitter).run(2);
            let mut places =
                Vec::from_iter(run.vectors("position")[300..].iter().map(|p| p.x.to_bits()));
            places.sort_unstable();
            places.dedup();
            assert_eq!(places.len(), born, "{emitter} × {count}");
        }
    }
}

#[test]
fn too_many_rounds_are_refused_before_the_first() {
    let mut graph = repeated(json!("<forty"), json!(true), "tick");
    graph = graph.value("forty", "formula", "frame * 2000000");
    let problem = graph.start().step().unwrap_err().to_string();
    assert!(problem.contains("`loop`") && problem.contains("limit is 1000000"), "{problem}");
}

#[test]
fn substeps_move_particles_as_the_same_number_in_the_settings_do() {
    let falling = |steps: &str, count: Value| {
        let nodes = json!({
            "aim": plain("random_direction"), "emit": n("emit_burst", json!({ "count": 50, "velocity": "<aim" })),
            "spring": x("position * -90", ""), "pull": n("add_force", json!({ "force": "<spring" })),
            "drag": n("damp", json!({ "linear": 0.5 })), "move": plain("simulate"),
            "five": x("min(frame, 1) * 5", "frame"),
            "cut": n("substeps", json!({ "count": count, "steps": "<pull drag move" })),
        });
        graph(&[("p", steps)], nodes)
    };
    let mut plain = falling("emit pull drag move", json!(1));
    plain.document.settings.substeps = 5;
    let expected = plain.run(30).vectors("position");
    for count in [json!(5), json!("<five")] {
        let found = falling("emit cut", count).run(30).vectors("position");
        assert!(found.iter().zip(&expected).all(|(a, &b)| a.distance(b) < 1e-5));
    }
}

#[test]
fn a_margin_never_changes_which_neighbours_are_found_unless_its_list_is_trusted_too_long() {
    let counted = |margin: f32, trust: Value| {
        let nodes = json!({
            "spot": n("random", json!({ "min": [0, 0, 0], "max": [1, 1, 1] })), "aim": plain("random_direction"),
            "emit": n("emit_burst", json!({ "count": 5000, "position": "<spot", "velocity": "<aim" })),
            "index": plain("repeat_index"), "round": x("index / 4 + 1", "index"), "fourth": n("to_integer", json!({ "value": "<round", "rounding": "down" })),
            "own": x("0.01 * mod(id, 5)", ""), "id": plain("get_id"), "move": plain("simulate"),
            "near": n("neighbours", json!({ "radius": 0.05, "their_radius": "<own", "margin": margin, "trust": trust })),
            "theirs": n("neighbour_value", json!({ "neighbours": "<near", "value": "<id" })),
            "ids": n("sum", json!({ "over": "<near", "value": "<theirs" })),
            "listed": n("neighbours", json!({ "radius": 0.05, "margin": margin })),
            "all": n("collect", json!({ "over": "<listed", "value": "<listed.distance" })),
            "again": n("sum", json!({ "over": "<all", "value": "<all" })), "check": set("again", "again"),
            "more": x("@seen * 3 + ids", "ids"), "note": set("seen", "more"),
            "cut": n("substeps", json!({ "count": 20, "steps": "<move note" })),
        });
        let run = on_any_threads(&graph(&[("p", "emit cut check")], nodes), 3);
        (run.integers("seen"), run.scalars("again"))
    };
    let expected = counted(0.0, json!(0));
    assert!(expected.0.iter().filter(|&&seen| seen != 0).count() > 4000);
    assert!([1e-9, 0.01, 0.2].into_iter().all(|margin| counted(margin, json!(0)) == expected));
    // In four slices two can close by 0.007, so a trusted list needs that margin.
    assert!(
        counted(0.01, json!("<fourth")) == expected && counted(1e-9, json!("<fourth")) != expected
    );
}
