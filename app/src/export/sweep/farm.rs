//! Job descriptions that share a sweep out over a farm.
//!
//! They name the sweep's folder and nothing else of the user's: each task reads its values from the
//! plan there. So no value ever passes through a shell or a template.

use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use floe_graph_core::base::disk::Batch;
use serde_json::json;

use super::folder::{self, LOGS, OPENJD, SLURM};
use super::variation::Sweep;
use crate::export::run::{Failure, Result};
use crate::export::unwritten;

/// Slurm refuses a longer array unless it has been told otherwise.
const SLURM_TASKS: usize = 1000;

static LAUNCHER: OnceLock<PathBuf> = OnceLock::new();

/// Has jobs start this script, where the running program is an interpreter and not Floe.
pub(crate) fn launch_with(script: PathBuf) {
    _ = LAUNCHER.set(script);
}

impl Sweep {
    /// Writes the jobs for Slurm and for Open Job Description, and gives their paths.
    pub fn write_jobs(&self, threads: Option<usize>) -> Result<[PathBuf; 2]> {
        let text = |path: &Path| {
            let text = path.to_str().map(str::to_owned);
            text.ok_or_else(|| Failure::at(path, "a job script needs a path that is valid Unicode"))
        };
        let floe = LAUNCHER.get().cloned().map_or_else(std::env::current_exe, Ok);
        let floe = floe.map_err(|error| Failure::at(&self.folder, error))?;
        let (floe, folder) = (text(&floe)?, text(&self.folder)?);
        let job =
            Job { floe, folder, plan: self.plan.id(), variations: self.plan.count(), threads };

        let paths = [SLURM, OPENJD].map(|name| self.folder.join(name));
        if paths.iter().any(|path| path.exists()) {
            let sources = folder::sources(&self.plan, &self.base);
            paths.iter().try_for_each(|path| sources.spare(path))?;
        }
        // Slurm makes no folder for its logs.
        let logs = self.folder.join(LOGS);
        fs::create_dir_all(&logs).map_err(unwritten(&logs))?;
        let mut batch = Batch::default();
        for (path, text) in paths.iter().zip([slurm(&job), open_job_description(&job)]) {
            batch.write(path, |out| out.write_all(text.as_bytes()))?;
        }
        batch.commit()?;
        Ok(paths)
    }
}

struct Job {
    floe: String,
    folder: String,
    /// Its id. A task that has waited while the folder was given another plan does not run that.
    plan: String,
    variations: usize,
    threads: Option<usize>,
}

fn slurm(job: &Job) -> String {
    let Job { plan, variations, .. } = job;
    let (tasks, threads) = (job.variations.min(SLURM_TASKS), job.threads.unwrap_or(1));
    let [floe, folder] = [&job.floe, &job.folder].map(|path| shell_word(path));
    let (output, redirect) = match directive_path(&job.folder) {
        Some(folder) => (format!(r#""{folder}/{LOGS}/%a.log""#), String::new()),
        None => {
            ("/dev/null".into(), format!("exec >\"$sweep/{LOGS}/$SLURM_ARRAY_TASK_ID.log\" 2>&1\n"))
        }
    };
    format!(
        r#"#!/bin/sh
# Written by `floe sweep --farm`; submit it with sbatch. The last task to end gathers the results.
#SBATCH --job-name=floe-sweep
#SBATCH --array=1-{tasks}
#SBATCH --cpus-per-task={threads}
#SBATCH --output={output}

floe={floe}
sweep={folder}
{redirect}
status=0
variation=$SLURM_ARRAY_TASK_ID
while [ "$variation" -le {variations} ]; do
    "$floe" sweep "$sweep" --plan {plan} --only "$variation" --threads "${{SLURM_CPUS_PER_TASK:-1}}" || status=1
    variation=$((variation + {tasks}))
done
exit $status
"#
    )
}

/// A path as it stands between double quotes in a directive, which is not read by a shell. `None`
/// if it cannot: a directive is one line, and a backslash turns off `%a`.
fn directive_path(path: &str) -> Option<String> {
    let fits = !path.contains(|letter: char| letter == '\\' || letter.is_control());
    fits.then(|| path.replace('%', "%%").replace('"', "\\\""))
}

/// A path as one word of a shell's command.
pub(crate) fn shell_word(path: &str) -> Cow<'_, str> {
    // The only error is for a zero byte, which no path has.
    shlex::try_quote(path).unwrap_or_default()
}

fn open_job_description(Job { floe, plan, variations, threads, .. }: &Job) -> String {
    let script = |options: &[&str]| {
        let arguments = [&["sweep", "{{Param.Sweep}}", "--plan", plan], options].concat();
        json!({ "actions": { "onRun": { "command": "{{Param.Floe}}", "args": arguments } } })
    };
    let threads = threads.map(|threads| threads.to_string());
    let mut one = vec!["--only", "{{Task.Param.Variation}}", "--no-fail"];
    one.extend(threads.iter().flat_map(|threads| ["--threads", threads]));
    let template = json!({
        "specificationVersion": "jobtemplate-2023-09",
        "name": "Floe sweep",
        "parameterDefinitions": [
            { "name": "Floe", "type": "STRING", "default": floe,
              "description": "The floe program, as the workers reach it." },
            { "name": "Sweep", "type": "PATH", "default": ".", "objectType": "DIRECTORY",
              "dataFlow": "INOUT", "description": "The folder that holds sweep.json." },
        ],
        "steps": [
            { "name": "Simulate",
              "parameterSpace": { "taskParameterDefinitions": [
                  { "name": "Variation", "type": "INT", "range": format!("1-{variations}") },
              ] },
              "script": script(&one) },
            { "name": "Gather",
              "dependencies": [{ "dependsOn": "Simulate" }],
              "script": script(&["--gather"]) },
        ],
    });
    format!("{template:#}\n")
}
