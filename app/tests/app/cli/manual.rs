//! The manual is true: its generated pages are current, and its commands and graphs run.

use std::fs;
use std::path::PathBuf;

use super::{floe, root};

fn pages() -> impl Iterator<Item = (PathBuf, String)> {
    let docs = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let docs = docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let read = |path| (PathBuf::clone(&path), fs::read_to_string(path).unwrap().replace('\r', ""));
    docs.chain([root().join("README.md")]).map(read)
}

#[test]
fn the_generated_pages_are_current() {
    for (page, arguments) in
        [("docs/nodes.md", &["nodes", "--markdown"][..]), ("docs/floe.schema.json", &["schema"])]
    {
        let (path, current) = (root().join(page), floe(root(), arguments).ok());
        if std::env::var_os("UPDATE").is_some() {
            fs::write(&path, &current).unwrap();
        }
        let is_current = fs::read_to_string(path).unwrap().lines().eq(current.lines());
        assert!(is_current, "{page} is stale: UPDATE=1 cargo test -p floe --test app generated");
    }
}

#[test]
fn every_link_to_a_file_leads_to_one() {
    let mut links = 0;
    for (path, text) in pages() {
        let prose = text.split("```").step_by(2);
        for rest in prose.flat_map(|prose| prose.split("](").skip(1)) {
            let target = rest.split([')', '#']).next().unwrap();
            let is_local = !target.is_empty() && !target.contains("://");
            assert!(
                !is_local || path.with_file_name(target).exists(),
                "{}: {target}",
                path.display()
            );
            links += usize::from(is_local);
        }
    }
    assert!(links > 0);
}

/// Each page starts in a folder that holds only the examples. A `json` block with a graph is saved
/// under the name after its fence, if it has one. In `sh` blocks, the `floe` commands are run.
#[test]
#[cfg(unix)]
fn every_command_and_graph_in_the_manual_runs() {
    use super::Outcome;

    let (mut commands, mut graphs) = (0, 0);
    for (path, text) in pages() {
        let folder = tempfile::tempdir().unwrap();
        floe_examples::write_to(&folder.path().join("examples")).unwrap();
        for block in text.split("```").skip(1).step_by(2) {
            let (fence, body) = block.split_once('\n').unwrap();
            if fence.starts_with("json") && body.contains("\"floe\": ") {
                let name = fence.split(' ').nth(1).unwrap_or("graph.floe");
                fs::write(folder.path().join(name), body).unwrap();
                eprintln!("{}: {name}", path.display());
                floe(folder.path(), &["test", name]).ok();
                graphs += 1;
            }
            let script = if fence == "sh" { body.replace("\\\n", "") } else { String::new() };
            for line in script.lines().filter(|line| line.trim_start().starts_with("floe ")) {
                eprintln!("{}: {line}", path.display());
                let mut shell = std::process::Command::new("sh");
                shell.current_dir(&folder).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
                let script = format!("floe() {{ \"$0\" \"$@\"; }}; {line}");
                let first = line.split_whitespace().nth(1).unwrap_or("#");
                let opens_editor = first.ends_with(".floe") || first == "#";
                if opens_editor {
                    assert!(first == "#" || folder.path().join(first).exists());
                } else {
                    Outcome::of(shell.args(["-c", &script, env!("CARGO_BIN_EXE_floe")])).ok();
                    commands += 1;
                }
            }
        }
    }
    assert!(commands > 0 && graphs > 0);
}
