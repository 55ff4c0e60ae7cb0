//! `floe check` and `floe test`.

use std::fs;

use floe_graph_core::document::format;

use super::{DRIFT, floe, folder_with, root};

#[test]
fn check_reports_every_problem_of_every_file_with_its_line_and_a_guess() {
    let bad = DRIFT
        .replace(r#""simulate""#, r#""simulte""#)
        .replace(r#""vector": "position""#, r#""vectr": "position""#);
    let bad = bad.replace(r#""value": "luck""#, r#""value": "lick""#);
    let folder =
        folder_with(&[("bad.floe", &bad), ("cut.floe", &DRIFT[..60]), ("good.floe", DRIFT)]);
    let outcome = floe(folder.path(), &["check", "bad.floe", "cut.floe", "good.floe"]);
    let lines: Vec<&str> = outcome.err.lines().collect();
    for (line, (start, end)) in lines.iter().zip([
        ("bad.floe:15: node `mark`, port `value`", "did you mean `luck`?"),
        ("bad.floe:16: node `move`", "did you mean `simulate`?"),
        ("bad.floe:19: node `reach`", "did you mean `vector`?"),
        ("cut.floe:", "cut short?"),
    ]) {
        assert!(line.starts_with(&format!("error: {start}")) && line.ends_with(end), "{line}");
    }
    outcome.fails(1, &["2 of 3 files failed"]);
    assert_eq!((lines.len(), &*outcome.out), (5, "good.floe: ok\n"));
}

#[test]
fn a_failed_expectation_names_its_node_frame_particle_and_values() {
    let fast = DRIFT.replace(r#""scalar", "value": 2"#, r#""scalar", "value": 5"#);
    let folder = folder_with(&[
        ("all/deep/fast.FLOE", &fast),
        ("all/slow.floe", DRIFT),
        ("all/notes.txt", ""),
    ]);
    let outcome = floe(folder.path(), &["test", "all"]);
    let pieces =
        ["fast.FLOE:17: node `near`", "frame 3", "particle 0", "stays near", "3.75", "1 of 2"];
    outcome.fails(1, &pieces);
    assert!(outcome.out.contains("slow.floe: ok"), "{}", outcome.out);
}

#[test]
fn a_test_that_judges_nothing_does_not_pass_quietly() {
    let unwired = DRIFT.replace(r#", "near"]"#, "]");
    let muted = DRIFT.replace(r#""expect","#, r#""expect", "muted": true,"#);
    let folder =
        folder_with(&[("unwired.floe", &unwired), ("muted.floe", &muted), ("empty/a.txt", "")]);
    floe(folder.path(), &["test", "unwired.floe"]).fails(1, &["node `near`", "never judged"]);
    floe(folder.path(), &["test", "empty"]).fails(1, &["holds no .floe file"]);
    assert!(floe(folder.path(), &["test", "muted.floe"]).err.contains("has no Expect node"));
}

#[test]
fn a_file_of_a_newer_format_is_refused_and_left_untouched() {
    let newer = DRIFT.replace(r#""floe": 2"#, r#""floe":  3"#);
    let folder = folder_with(&[("a.floe", &newer)]);
    for command in ["run", "check", "test", "format"] {
        floe(folder.path(), &[command, "a.floe"]).fails(1, &["a.floe:2:", "newer Floe"]);
    }
    assert_eq!(fs::read_to_string(folder.path().join("a.floe")).unwrap(), newer);
}

/// The fixtures are examples of the release that brought the format, and are never edited.
#[test]
fn the_graphs_of_format_2_still_load_whole_and_meet_their_expectations() {
    floe(root(), &["test", "tests/fixtures/format-2"]).ok();
    floe(root(), &["format", "--check", "tests/fixtures/format-2"]).ok();
}

/// The fixtures are the examples of the first release, and are never edited.
#[test]
fn the_graphs_of_format_1_still_load_whole_and_meet_their_expectations() {
    floe(root(), &["test", "tests/fixtures/format-1"]).ok();
    for folder in ["tests/fixtures/format-1", "tests/fixtures/format-1/benchmarks"] {
        let paths = fs::read_dir(root().join(folder)).unwrap().map(|entry| entry.unwrap().path());
        for path in paths.filter(|path| path.extension().is_some_and(|end| end == "floe")) {
            let mut saved = format::to_string(&format::load(&path).unwrap());
            // Format 1 gave a compound's port a handle by its name; now the file says so.
            for handle in [r#""handle": "position", "#, r#""handle": "radius", "#] {
                assert!(saved.contains(handle) || !path.ends_with("flock.floe"));
                saved = saved.replace(handle, "");
            }
            let old = fs::read_to_string(&path).unwrap();
            assert_eq!(saved, old.replacen(r#""floe": 1"#, r#""floe": 2"#, 1), "{path:?}");
        }
    }
}
