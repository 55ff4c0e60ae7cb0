//! The program itself, in a window.

use std::path::Path;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use super::harness::Rig;

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

fn floe(home: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_floe"));
    command.env("FLOE_HOME", home).env_remove("WAYLAND_DISPLAY");
    command
}

fn xdotool(arguments: &str) -> String {
    let output = Command::new("xdotool").args(arguments.split(' ')).output().expect("xdotool runs");
    String::from_utf8(output.stdout).unwrap().trim().into()
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_the_editor_points_to_run_and_render() {
    let home = tempfile::TempDir::new().unwrap();
    let output = floe(home.path()).env_remove("DISPLAY").output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(
        ["no display", "floe run", "floe render"].iter().all(|text| message.contains(text)),
        "{message}"
    );
}

#[test]
#[ignore = "needs an X server with -noreset, a graphics driver and xdotool"]
fn an_edit_survives_the_editor_being_killed_ten_seconds_later() {
    let folder = tempfile::TempDir::new().unwrap();
    let file = folder.path().join("doomed.floe");
    std::fs::write(&file, super::FOUNTAIN).unwrap();
    let mut editor = Running(floe(&folder.path().join("home")).arg(&file).spawn().unwrap());

    // The graph has no layout, so Tidy is an edit. It is asked for until the window is ready.
    let began = Instant::now();
    while xdotool("search --name ^doomed..edited").is_empty() {
        assert_eq!(editor.0.try_wait().unwrap(), None, "the editor has ended");
        assert!(began.elapsed() < Duration::from_secs(120), "the window never showed an edit");
        let window = xdotool("search --name ^doomed");
        if !window.is_empty() {
            xdotool(&format!("windowfocus {window} mousemove --window {window} 700 300 key l"));
        }
        std::thread::sleep(Duration::from_millis(500));
    }
    std::thread::sleep(Duration::from_secs(9));
    drop(editor);

    let mut rig = Rig::start(folder, None);
    rig.click("Recover");
    assert_eq!(rig.document().graph.layout.positions.len(), rig.document().graph.nodes.len());
}
