//! CSV, PLY and USD caches, and what other programs make of them.

use serde_json::json;

use super::bench::{Bench, peer, root};
use crate::cli::Outcome;

/// Frames 1 to 14 in every format: none alive at first, then births, then deaths too.
fn caches(instanced: bool) -> Bench {
    let bench = Bench::changed(|graph| {
        graph["nodes"]["clock"] = json!({ "type": "frame" });
        graph["nodes"]["late"] =
            json!({ "type": "greater", "values": { "b": 1 }, "wires": { "a": "clock" } });
        graph["nodes"]["start"] =
            json!({ "type": "if", "wires": { "condition": "late", "then": ["emit"] } });
        graph["nodes"]["drops"]["wires"]["steps"][0] = "start".into();
        if instanced {
            let file = root("examples/assets/ant.glb");
            let (values, wires) =
                (json!({ "file": file, "poses": 4 }), json!({ "phase": "width" }));
            graph["nodes"]["look"] =
                json!({ "type": "draw_instances", "values": values, "wires": wires });
        }
    });
    for out in ["csv/####.csv", "ply/####.ply", "all.usda"] {
        bench.floe(&format!("run g.floe --frames 14 --out {out}")).ok();
    }
    bench
}

fn check(python: &str, reader: &str, instanced: bool) {
    let bench = caches(instanced);
    let mut python = peer(python);
    python.arg(root("app/tests/app/output/check_caches.py")).arg(reader).arg(bench.path(""));
    assert!(Outcome::of(&mut python).ok().contains("14 frames agree"));
}

#[test]
fn a_numbered_cache_has_every_frame_and_a_plain_one_the_last() {
    let bench = caches(false);
    assert_eq!((bench.list("csv").len(), bench.list("ply").len()), (14, 14));
    bench.floe("run g.floe --frames 14 --out last.csv").ok();
    assert_eq!(bench.text("last.csv"), bench.text("csv/0014.csv"));
    assert_eq!(bench.text("csv/0001.csv").lines().count(), 1);

    let ids = bench.text("last.csv");
    let ids: Vec<_> = ids.lines().skip(1).map(|row| row.split(',').next().unwrap()).collect();
    assert!(ids[0] != "0" && bench.text("all.usda").contains(&format!("14: [{}]", ids.join(", "))));
    bench.floe("run g.floe --out a.csv --cloud drips").fails(1, &["did you mean `drops`"]);
    bench.floe("run g.floe --out a.abc").fails(2, &[".usda"]);
}

#[test]
#[ignore = "needs Python with usd-core"]
fn usd_core_reads_what_the_csv_holds() {
    check("pipeline/bin/python", "usd-core", false);
    check("pipeline/bin/python", "usd-core", true);
}

#[test]
#[ignore = "needs Blender"]
fn blender_imports_the_ply_sequence_with_its_colours() {
    check("blender/bin/python", "blender-ply", false);
}

#[test]
#[ignore = "needs Blender"]
fn blender_imports_the_usd() {
    check("blender/bin/python", "blender-usd", false);
    check("blender/bin/python", "blender-usd", true);
}
