//! `floe test`: runs graphs to their last frames and judges their Expect nodes.

use std::collections::BTreeMap;
use std::path::PathBuf;

use floe_graph_core::base::NodePath;
use floe_graph_core::base::problem::Problem;
use floe_graph_core::compiler::Options;
use floe_graph_core::compiler::library::Duty;

use super::files::{for_each_graph, open_effect};
use crate::export::run::{Failure, Job, Resources, Result, Run, print, progress, warn};

#[derive(clap::Args)]
pub struct Arguments {
    /// Graph files, or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    resources: Resources,
}

pub fn run(Arguments { paths, resources }: &Arguments) -> Result {
    for_each_graph(paths, |path| {
        let Some(mut job) = open_effect(path)? else { return Ok(()) };
        resources.give_to(&mut job)?;
        let (held, frames) = (judge(&job)?, job.document.settings.last_frame);
        print(format_args!("{}: ok, {held} Expect nodes held over {frames} frames", path.display()))
    })
}

/// How many Expect nodes held, or else the first failure of each that did not.
fn judge(job: &Job) -> Result<usize> {
    let options = Options { expect: true, ..Options::default() };
    let mut run = Run::new(job.clone(), job.simulation(&options)?);
    let frames = job.document.settings.last_frame;
    let mut judged: BTreeMap<NodePath, Option<Problem>> = BTreeMap::new();
    for _ in progress(frames.into()).wrap_iter(0..frames) {
        run.step()?;
        for verdict in floe_nodes::verdicts(run.simulation().state()) {
            let failure = judged.entry(verdict.problem.node.clone()).or_default();
            if !verdict.held {
                failure.get_or_insert(verdict.problem);
            }
        }
    }
    let mut failures: Vec<Problem> = judged.values().flatten().cloned().collect();
    // One that is never judged would pass whatever it said.
    for (id, node) in &job.document.graph.nodes {
        let path = NodePath::default().join(id);
        let judges = floe_nodes::library().duty_of(node) == Some(Duty::Judges);
        if judges && !node.muted && !judged.contains_key(&path) {
            let message =
                "it was never judged; wire it to a cloud and check its frames, or mute it";
            failures.push(Problem { node: path, ..Problem::new(message) });
        }
    }
    if !failures.is_empty() {
        return Err(job.locate(&failures));
    }
    if judged.is_empty() {
        warn(Failure::at(&job.path, "has no Expect node, so this shows only that it runs"));
    }
    Ok(judged.len())
}
