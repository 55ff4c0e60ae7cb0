//! All that a run's result follows from, by which a state is known to belong to it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Refusal;
use crate::base::disk::{Stamp, path_from_text, path_to_text};
use crate::base::hash::Digest;
use crate::document::{Document, Settings, format};
use crate::io::assets::Assets;

#[derive(Deserialize, Serialize)]
pub struct Origin {
    /// A digest, without the values below.
    graph: String,
    settings: BTreeMap<String, String>,
    parameters: BTreeMap<String, String>,
    /// A digest of each file or sequence that has been read, by its path from the graph's folder.
    inputs: BTreeMap<String, String>,
}

/// The files that a run reads.
pub trait Inputs {
    /// Those that have been read so far.
    fn paths(&mut self) -> Vec<PathBuf>;
    /// Of what the run has read or will read there. `None` if that has changed under it.
    fn digest(&mut self, path: &Path) -> Option<u64>;
}

impl Origin {
    /// Where nodes lie, comments, and the range of frames change no result, and do not count.
    pub fn new(document: &Document, folder: &Path, inputs: &mut dyn Inputs) -> Self {
        let paths = inputs.paths();
        let input = |path: PathBuf| {
            let digest = inputs.digest(&path).map_or("changed".into(), hex);
            (name_of(&path, folder), digest)
        };
        Self { inputs: paths.into_iter().map(input).collect(), ..Self::of(document) }
    }

    fn of(document: &Document) -> Self {
        let mut bare = document.clone();
        let Settings { first_frame: _, last_frame: _, fps, substeps, pre_roll, seed, loop_period } =
            std::mem::take(&mut bare.settings);
        let settings = [
            ("fps", fps),
            ("substeps", substeps.into()),
            ("pre_roll", pre_roll.into()),
            ("seed", seed.into()),
            ("loop_period", loop_period.into()),
        ];
        let mut parameters = BTreeMap::new();
        for (name, parameter) in &mut bare.parameters {
            let mut text = parameter.value.to_string();
            let all = format!("{:?}", (&parameter.value, &parameter.keys, &parameter.changes));
            if !(parameter.keys.is_empty() && parameter.changes.is_empty()) {
                text = format!("the keys {}", hex(Digest::of(all.as_bytes())));
            } else if text.len() > 200 {
                text = format!("the long value {}", hex(Digest::of(all.as_bytes())));
            }
            parameters.insert(name.clone(), text);
            parameter.set(0.into());
            (parameter.description, parameter.range) = Default::default();
        }
        bare.description.clear();
        for graph in bare.graphs_mut() {
            graph.drop_comments();
            graph.layout = Default::default();
        }
        Self {
            graph: hex(Digest::of(format::to_string(&bare).as_bytes())),
            settings: settings.map(|(name, value)| (name.into(), value.to_string())).into(),
            parameters,
            inputs: BTreeMap::new(),
        }
    }

    /// Whether the run that was saved had read this file.
    pub fn has_read(&self, path: &Path, folder: &Path) -> bool {
        self.inputs.contains_key(&name_of(path, folder))
    }

    /// Whether a run of this document on these files is the one that was saved.
    pub fn check(
        &self,
        document: &Document,
        folder: &Path,
        inputs: &mut dyn Inputs,
    ) -> Result<(), Refusal> {
        let own = Self::of(document);
        if own.graph != self.graph {
            return Err(Refusal::Graph);
        }
        for (now, saved) in [(own.settings, &self.settings), (own.parameters, &self.parameters)] {
            for (name, now) in now {
                let then = saved.get(&name).ok_or(Refusal::Graph)?.clone();
                if then != now {
                    return Err(Refusal::Value { name, then, now });
                }
            }
        }
        for (name, digest) in &self.inputs {
            let path = folder.join(path_from_text(name));
            if inputs.digest(&path).map(hex).as_ref() != Some(digest) {
                return Err(Refusal::Input(path.display().to_string()));
            }
        }
        Ok(())
    }
}

fn name_of(path: &Path, folder: &Path) -> String {
    path_to_text(path.strip_prefix(folder).unwrap_or(path))
}

fn hex(digest: u64) -> String {
    format!("{digest:016x}")
}

/// The [`Inputs`] of a graph on disk. Each file is read through once.
pub struct OnDisk {
    assets: Assets,
    digests: BTreeMap<PathBuf, Option<u64>>,
}

impl OnDisk {
    pub fn new(assets: Assets) -> Self {
        Self { assets, digests: BTreeMap::new() }
    }
}

impl Inputs for OnDisk {
    /// With those of the saved state that the run goes on from, and without the files that a
    /// sequence stands for.
    fn paths(&mut self) -> Vec<PathBuf> {
        let stamps = self.assets.stamps();
        let members = stamps.iter().flat_map(|it| it.files().into_iter().filter(|f| *f != it.path));
        let members = std::collections::BTreeSet::from_iter(members);
        for stamp in stamps.iter().filter(|stamp| !members.contains(&stamp.path)) {
            // A file that is replaced after it was first seen is caught by its digest.
            self.digests.entry(stamp.path.clone()).or_insert_with(|| contents(stamp));
        }
        self.digests.keys().cloned().collect()
    }

    fn digest(&mut self, path: &Path) -> Option<u64> {
        *self.digests.entry(path.into()).or_insert_with(|| contents(&Stamp::of(path)))
    }
}

fn contents(stamp: &Stamp) -> Option<u64> {
    Some(stamp.contents()).filter(|_| stamp.is_current())
}
