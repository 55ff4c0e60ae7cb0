//! The commands, run as a script would run them.

mod check;
mod collect;
mod examples;
mod explain;
mod format;
#[cfg(target_os = "linux")]
mod limits;
mod manual;
mod meshes;
mod nodes;
mod run;
#[cfg(unix)]
mod states;

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

/// Three particles that start at `start` and move at `speed` along X, one node on each line.
const DRIFT: &str = include_str!("drift.floe");

/// The root of the repository.
fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// A new folder with these files in it.
fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

pub struct Outcome {
    pub status: i32,
    pub out: String,
    pub err: String,
}

/// The program, to be run in `folder` with no display.
pub fn command(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_floe"));
    command.current_dir(folder).args(arguments).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    command
}

#[track_caller]
pub fn floe(folder: &Path, arguments: &[&str]) -> Outcome {
    Outcome::of(&mut command(folder, arguments))
}

impl Outcome {
    /// Runs a command, which must neither panic nor die of a signal.
    #[track_caller]
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
        match output.status.code() {
            Some(status @ 0..=2) => Self { status, out, err },
            _ => panic!("{command:?} ended with {}:\n{err}", output.status),
        }
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.status, 0, "{}{}", self.out, self.err);
        self.out
    }

    #[track_caller]
    pub fn json(self) -> serde_json::Value {
        serde_json::from_str(&self.ok()).unwrap()
    }

    /// Checks that the command failed with this status, and said all these things.
    #[track_caller]
    pub fn fails(&self, status: i32, pieces: &[&str]) {
        assert_eq!(self.status, status, "{}{}", self.out, self.err);
        for piece in pieces {
            assert!(self.err.contains(piece), "no `{piece}` in:\n{}", self.err);
        }
    }
}
