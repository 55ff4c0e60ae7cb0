//! What the editor remembers between runs, and where it keeps it.

use std::path::{Path, PathBuf};

use floe_graph_core::base::disk;
use serde::{Deserialize, Serialize};

use super::dock::Dock;

const RECENT_FILES: usize = 10;

/// The editor's own folder. `FLOE_HOME` moves it.
#[derive(Clone)]
pub struct Home(pub PathBuf);

impl Home {
    pub fn of_user() -> Self {
        let usual = || dirs::data_dir().unwrap_or_else(std::env::temp_dir).join("floe");
        Self(std::env::var_os("FLOE_HOME").map_or_else(usual, PathBuf::from))
    }

    pub fn compounds(&self) -> PathBuf {
        self.0.join("compounds")
    }

    /// By release, since a graph may name these files.
    pub fn examples(&self) -> PathBuf {
        self.0.join("examples").join(env!("CARGO_PKG_VERSION"))
    }

    pub fn recovery(&self) -> PathBuf {
        self.0.join("recovery")
    }

    fn preferences(&self) -> PathBuf {
        self.0.join("editor.json")
    }
}

#[derive(Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    /// Newest first.
    pub recent: Vec<PathBuf>,
    pub dock: Dock,
    pub window_size: Option<[f32; 2]>,
    /// The most that checkpoints may take.
    pub checkpoint_megabytes: u32,
    /// Whether saving copies the files that lie outside the graph's folder.
    pub saves_copies: bool,
    pub play_on_opening: bool,
}

impl Default for Preferences {
    fn default() -> Self {
        let (recent, dock, window_size) = Default::default();
        Self {
            recent,
            dock,
            window_size,
            checkpoint_megabytes: 1024,
            saves_copies: true,
            play_on_opening: true,
        }
    }
}

impl Preferences {
    /// A missing or damaged file gives the defaults.
    pub fn load(home: &Home) -> Self {
        let bytes = std::fs::read(home.preferences()).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    /// A failure is not worth interrupting the user for: only the panels' places are lost.
    pub fn store(&self, home: &Home) {
        if let (Ok(()), Ok(bytes)) = (std::fs::create_dir_all(&home.0), serde_json::to_vec(self)) {
            _ = disk::write_atomically(&home.preferences(), &bytes);
        }
    }

    pub fn remember(&mut self, file: &Path) {
        self.recent.retain(|other| other != file);
        self.recent.insert(0, file.into());
        self.recent.truncate(RECENT_FILES);
    }
}
