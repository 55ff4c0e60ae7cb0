//! A folder with a small graph in it, on which the commands are tried.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use floe::render::Picture;
use floe_graph_core::io::picture;
use serde_json::{Value, json};

use crate::cli::{Outcome, floe};

pub fn root(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// A program from one of the Python environments that `.ci/run` installs.
pub fn peer(program: &str) -> Command {
    let peers = std::env::var_os("FLOE_PEERS").expect("FLOE_PEERS names the peers' folder");
    Command::new(Path::new(&peers).join(program))
}

pub fn read_picture(path: &Path) -> Picture {
    let image = picture::read(path).unwrap();
    Picture { size: [image.width(), image.height()], rgba: image.to_srgb8().as_chunks().0.to_vec() }
}

pub struct Bench(tempfile::TempDir);

impl Bench {
    /// With `g.floe`: coloured drops that are born, thrown up, and die after eight frames.
    pub fn fountain() -> Self {
        Self::changed(|_| {})
    }

    pub fn changed(change: impl FnOnce(&mut Value)) -> Self {
        let bench = Self(tempfile::tempdir().unwrap());
        fs::write(bench.path("g.floe"), include_bytes!("fountain.floe")).unwrap();
        bench.change(change);
        bench
    }

    /// With a `g.floe` of one cloud that runs these steps, at 20 frames a second.
    pub fn of(steps: &[&str], mut nodes: Value) -> Self {
        nodes["cloud"] = json!({ "type": "cloud", "wires": { "steps": steps } });
        let settings = json!({ "fps": 20, "last_frame": 4 });
        Self::changed(|graph| *graph = json!({ "floe": 2, "settings": settings, "nodes": nodes }))
    }

    pub fn change(&self, change: impl FnOnce(&mut Value)) {
        let mut graph = serde_json::from_str(&self.text("g.floe")).unwrap();
        change(&mut graph);
        fs::write(self.path("g.floe"), format!("{graph:#}")).unwrap();
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The arguments are parted by spaces.
    #[track_caller]
    pub fn floe(&self, line: &str) -> Outcome {
        floe(self.0.path(), &line.split(' ').collect::<Vec<_>>())
    }

    #[track_caller]
    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn picture(&self, name: &str) -> Picture {
        read_picture(&self.path(name))
    }

    /// The names in a folder, in order.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).into_iter().flatten();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Waits until something else has put a file into a folder.
    pub fn wait_for(&self, folder: &str, ending: &str) {
        let deadline = std::time::Instant::now() + std::time::Duration::from_secs(120);
        while !self.list(folder).iter().any(|name| name.ends_with(ending)) {
            assert!(std::time::Instant::now() < deadline, "nothing came to {folder}");
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
    }
}

/// Adds a node to the end of the fountain's steps.
pub fn add_step(graph: &mut Value, id: &str, node: Value) {
    graph["nodes"][id] = node;
    graph["nodes"]["drops"]["wires"]["steps"].as_array_mut().unwrap().push(id.into());
}
