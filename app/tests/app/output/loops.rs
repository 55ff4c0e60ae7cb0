//! `floe render --loop`: each method, judged on the files that it writes.

use floe::render::{Picture, render};
use serde_json::{Value, json};

use super::bench::{Bench, add_step};
use super::examples::list_at;

/// Checks the method and the seam, and gives the pictures, the summary and the warnings.
#[track_caller]
fn looped(bench: &Bench, file: &str, frames: usize, method: &str) -> (Vec<Picture>, Value, String) {
    let outcome =
        bench.floe(&format!("render {file} --loop {frames} --size 96x72 --out f/####.png --json"));
    let warnings = outcome.err.clone();
    let summary = outcome.json();
    assert_eq!(summary["loop"], method, "{warnings}");
    let pictures: Vec<_> =
        bench.list("f").iter().map(|name| bench.picture(&format!("f/{name}"))).collect();
    assert_eq!(pictures.len(), frames);
    let steps = pictures.windows(2).map(|pair| change(&pair[0], &pair[1]));
    let (seam, largest) = (change(&pictures[frames - 1], &pictures[0]), steps.max().unwrap());
    assert!(
        0 < seam && seam <= largest,
        "the seam is {seam}, and the largest other step {largest}"
    );
    (pictures, summary, warnings)
}

fn change(a: &Picture, b: &Picture) -> u64 {
    a.bytes().iter().zip(b.bytes()).map(|(a, b)| u64::from(a.abs_diff(*b))).sum()
}

/// A wind that follows the clock, and so never repeats.
fn add_gusts(graph: &mut Value) {
    graph["nodes"]["clock"] = json!({ "type": "time" });
    graph["nodes"]["gust"] = json!({ "type": "make_vector", "wires": { "x": "clock" } });
    add_step(graph, "blow", json!({ "type": "add_force", "wires": { "force": "gust" } }));
}

#[test]
fn the_campfire_loops_exactly_and_frame_49_is_frame_1() {
    let bench = Bench::fountain();
    bench.floe("examples .").ok();
    let (pictures, summary, warnings) = looped(&bench, "campfire.floe", 48, "exact");
    assert_eq!((warnings.as_str(), &summary["loop_start"]), ("", &json!(1)));
    let picture = |frame| {
        let list = list_at("campfire", frame);
        render(&list, &list.view_camera(), [96, 72])
    };
    assert!(picture(49) == picture(1) && pictures[0] == picture(1));
    assert!(pictures[1..].iter().all(|later| *later != pictures[0]));
}

#[test]
fn a_graph_with_no_pre_roll_is_run_until_it_has_settled() {
    let bench = Bench::changed(|graph| add_step(graph, "eye", json!({ "type": "camera" })));
    let (pictures, summary, _) = looped(&bench, "g.floe", 5, "exact");
    // Much later, the simulation itself shows the same pictures.
    let later = summary["loop_start"].as_u64().unwrap() + 100;
    bench.change(|graph| {
        graph["settings"] = json!({ "fps": 20, "loop_period": 5, "first_frame": later })
    });
    bench
        .floe(&format!("render g.floe --frames {} --size 96x72 --out later/####.png", later + 4))
        .ok();
    assert!(
        bench.list("later").iter().map(|name| bench.picture(&format!("later/{name}"))).eq(pictures)
    );
}

#[test]
fn a_graph_that_repeats_though_it_might_not_is_a_cycle() {
    let bench = Bench::changed(|graph| {
        graph["nodes"]["number"] = json!({ "type": "get_id" });
        add_step(
            graph,
            "keep",
            json!({ "type": "set", "values": { "name": "n" }, "wires": { "value": "number" } }),
        );
    });
    assert!(looped(&bench, "g.floe", 10, "cycle").2.contains("node `number`"));
}

#[test]
fn short_lives_in_a_changing_wind_are_overlaid_and_the_node_is_named() {
    let bench = Bench::changed(add_gusts);
    let (pictures, _, warnings) = looped(&bench, "g.floe", 6, "overlay");
    assert!(
        warnings.contains("not an exact loop: g.floe:") && warnings.contains("node `clock`"),
        "{warnings}"
    );
    // The stream is as full in every picture, although lives are longer than the loop.
    let drawn =
        |picture: &Picture| picture.rgba.iter().filter(|&&pixel| pixel != picture.rgba[0]).count();
    let counts: Vec<_> = pictures.iter().map(drawn).collect();
    assert!(counts.iter().max().unwrap() * 2 < counts.iter().min().unwrap() * 3, "{counts:?}");
}

#[test]
fn particles_that_never_die_are_cross_faded() {
    let bench = Bench::changed(|graph| {
        graph["nodes"]["limit"] = json!({ "type": "execute" });
        graph["parameters"]["rate"]["value"] = 40.into();
    });
    let warnings = looped(&bench, "g.floe", 12, "cross-fade").2;
    assert!(warnings.contains("node `drops`: its particles never die"), "{warnings}");
}
