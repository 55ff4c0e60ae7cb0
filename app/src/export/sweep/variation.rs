//! Runs one variation, and keeps its record.
//!
//! A record's name is a fingerprint of Floe's version and of the graph with its values. It lists
//! the files that the run read and what they held, and it counts only while they still do.

use std::fs::{self, File};
use std::path::PathBuf;
use std::sync::OnceLock;

use floe_graph_core::base::disk::{Batch, real_path};
use floe_graph_core::cpu::State;
use floe_graph_core::document::format;
use floe_graph_core::program::Cloud;
use serde::{Deserialize, Serialize};

use super::folder::{self, RECORDS};
use super::inputs::{Digests, Input, digest_of};
use super::plan::Plan;
use crate::export::reel::{Framing, Reel};
use crate::export::run::{Job, Result};
use crate::export::shooter::Shooter;
use crate::export::sources::Sources;
use crate::export::{Export, Progress, png, unwritten};
use crate::render::Picture;

#[derive(Default, Deserialize, Serialize)]
pub(super) struct Outcome {
    pub hash: String,
    /// Headings and values: each cloud's count, and then the graph's Result nodes.
    pub measures: Vec<(String, String)>,
    /// Empty if it ran to the end.
    pub error: String,
    pub inputs: Vec<Input>,
    /// The digest of its picture's file. One that failed has none.
    pub picture: Option<String>,
}

pub(crate) struct Sweep {
    pub plan: Plan,
    /// An absolute path.
    pub folder: PathBuf,
    pub(super) base: Job,
    pub(super) digests: Digests,
    fingerprints: Vec<OnceLock<String>>,
    _lock: File,
}

impl Sweep {
    /// Goes on with the plan that was loaded from `folder`. One that `is_new` is stored there
    /// first, in place of any other and of that one's results.
    pub fn open(plan: Plan, folder: PathBuf, threads: Option<usize>, is_new: bool) -> Result<Self> {
        let base = plan.open(threads)?;
        if is_new {
            folder::claim(&folder, &plan, &base)?;
        }
        let _lock = folder::join(&folder, &plan)?;
        let fingerprints = vec![OnceLock::new(); plan.count()];
        Ok(Self { plan, folder, base, digests: Digests::default(), fingerprints, _lock })
    }

    pub fn caption(&self, number: usize) -> Vec<String> {
        self.plan.settings(number).map(|(name, value)| format!("{name}={value}")).collect()
    }

    /// `None` if it has not run as it now is.
    pub(super) fn outcome(&self, number: usize) -> Option<Outcome> {
        let read = |ending| fs::read(self.record(number, ending)).ok();
        let outcome: Outcome = serde_json::from_slice(&read("json")?).ok()?;
        let is_whole = outcome.picture.is_none()
            || outcome.picture == read("png").map(|bytes| digest_of(&bytes));
        let is_current = outcome.inputs.iter().all(|input| self.digests.is_current(input));
        (is_whole && is_current).then_some(outcome)
    }

    pub(super) fn picture(&self, number: usize) -> Option<Picture> {
        png::read(&self.record(number, "png"))
    }

    /// A fault of the variation's own goes into its record. Only Ctrl-C or the disk fails this.
    /// A run during which one of its files changed leaves no record.
    pub(super) fn run(&self, number: usize) -> Result {
        let (progress, assets) = (Progress::default(), self.base.assets.with_log());
        let job = self.job(number).map(|job| Job { assets: assets.clone(), ..job });
        let ran = job.and_then(|job| self.simulate(&job, &progress));
        progress.check()?;
        let inputs = assets.stamps().iter().map(|stamp| self.digests.input(stamp)).collect();
        let Some(inputs): Option<Vec<Input>> = inputs else { return Ok(()) };

        let [record, thumbnail] = ["json", "png"].map(|ending| self.record(number, ending));
        let sources = Sources::new(inputs.iter().map(Input::path));
        sources.spare(&record).and_then(|()| sources.spare(&thumbnail))?;
        let mut batch = Batch::default();
        let outcome = match ran {
            Ok((outcome, picture)) => {
                let mut bytes = Vec::new();
                png::encode(&mut bytes, &picture).map_err(unwritten(&thumbnail))?;
                batch.write(&thumbnail, |out| out.write_all(&bytes))?;
                Outcome { inputs, picture: Some(digest_of(&bytes)), ..outcome }
            }
            Err(failure) => Outcome { inputs, error: failure.to_string(), ..Outcome::default() },
        };
        batch.write(&record, |out| Ok(serde_json::to_writer_pretty(out, &outcome)?))?;
        Ok(batch.commit()?)
    }

    fn simulate(&self, job: &Job, progress: &Progress) -> Result<(Outcome, Picture)> {
        let mut reel = Reel::new(job, progress)?;
        let export = Export { size: self.plan.size, ..Export::new("") };
        let mut list = reel.shoot(&mut Shooter::new(&export), job.document.settings.last_frame)?;
        list.background.w = 1.0;
        let picture = Framing::new(&export).render(list)?.picture;
        let (hash, measures) = (reel.run.summary().hash, measures(reel.state()));
        Ok((Outcome { hash, measures, ..Outcome::default() }, picture))
    }

    fn job(&self, number: usize) -> Result<Job> {
        let mut job = self.base.clone();
        self.plan.settings(number).try_for_each(|(name, value)| job.set(name, value))?;
        Ok(job)
    }

    fn record(&self, number: usize, ending: &str) -> PathBuf {
        let fingerprint = self.fingerprints[number - 1].get_or_init(|| self.fingerprint(number));
        self.folder.join(RECORDS).join(fingerprint).with_extension(ending)
    }

    fn fingerprint(&self, number: usize) -> String {
        let graph = match self.job(number) {
            Ok(Job { mut document, .. }) => {
                for graph in document.graphs_mut() {
                    graph.drop_comments();
                    graph.layout = Default::default();
                }
                format::to_string(&document)
            }
            Err(failure) => failure.to_string(),
        };
        // The same text in another folder reads other files.
        let folder = real_path(self.base.assets.folder());
        let run = (env!("CARGO_PKG_VERSION"), self.plan.size, self.base.max_particles, folder);
        digest_of(format!("{run:?}{graph}").as_bytes())
    }
}

fn measures(state: &State) -> Vec<(String, String)> {
    let count = |cloud: &Cloud| (format!("{}.count", cloud.name()), cloud.len().to_string());
    let mut measures: Vec<_> = state.clouds().iter().map(count).collect();
    for (name, value) in floe_nodes::results(state) {
        for (index, (part, word)) in value.ty().components().iter().zip(value.words()).enumerate() {
            let (heading, text) = match (*part, value.ty().is_float(index)) {
                ("", false) => (name.to_string(), value.to_string()),
                ("", true) => (name.to_string(), f32::from_bits(word).to_string()),
                (_, false) => (format!("{name}.{part}"), (word as i32).to_string()),
                (_, true) => (format!("{name}.{part}"), f32::from_bits(word).to_string()),
            };
            let heading = unique(heading, |name| measures.iter().any(|(known, _)| known == name));
            measures.push((heading, text));
        }
    }
    measures
}

/// A heading, with as many underscores after it as set it apart.
pub(super) fn unique(heading: String, is_taken: impl Fn(&String) -> bool) -> String {
    if is_taken(&heading) { unique(heading + "_", is_taken) } else { heading }
}
