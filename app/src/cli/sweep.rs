//! `floe sweep`: runs every combination of some parameters, here or on a farm.

use std::path::PathBuf;

use floe_graph_core::base::disk::real_path;
use serde_json::json;

use crate::export::run::{
    Failure, Options, Overrides, Resources, Result, any_text, parse_size, print, report,
};
use crate::export::{Plan, Sweep, shell_word};

const PICTURE_SIZE: [u32; 2] = [320, 180];

#[derive(clap::Args)]
#[command(mut_arg("file", |file| file.help("The graph, or the folder of a sweep to go on with")))]
pub struct Arguments {
    #[command(flatten)]
    options: Options,
    /// Vary a parameter, or the seed: NAME=a,b,c or NAME=from:to:count. Vectors are parted by `;`
    #[arg(long, value_name = "NAME=VALUES", value_parser = any_text(), requires = "out")]
    vary: Vec<String>,
    /// The folder for results.csv, contact.png and the record of each variation
    #[arg(long, value_name = "DIR", requires = "vary")]
    out: Option<PathBuf>,
    /// Pixels in each picture of the contact sheet [default: 320x180]
    #[arg(long, value_name = "WxH", value_parser = parse_size, requires = "vary")]
    size: Option<[u32; 2]>,
    /// Run nothing; write slurm.sh and openjd.json, which run the sweep on a farm
    #[arg(long, conflicts_with_all = ["only", "gather"])]
    farm: bool,
    /// Run only this variation, counting from 1. The last to finish gathers the results
    #[arg(long, value_name = "N", conflicts_with = "gather")]
    only: Option<usize>,
    /// Run nothing; write the results of what has run
    #[arg(long)]
    gather: bool,
    /// Fail if the folder's plan is no longer this one; the jobs for a farm pass it
    #[arg(long, value_name = "ID", conflicts_with = "vary")]
    plan: Option<String>,
    /// Exit with 0 even if a variation fails, so that a farm goes on with the rest
    #[arg(long)]
    no_fail: bool,
}

pub fn run(arguments: &Arguments) -> Result {
    let sweep = open(arguments)?;
    let (count, folder) = (sweep.plan.count(), sweep.folder.as_path());
    if arguments.farm {
        let [slurm, openjd] = sweep.write_jobs(arguments.options.resources.threads)?;
        if arguments.options.json {
            return print(json!({ "variations": count, "slurm": slurm, "openjd": openjd }));
        }
        let paths = [slurm, openjd].map(|path| path.display().to_string());
        let [slurm, openjd] = paths.each_ref().map(|path| shell_word(path));
        let commands = format!("\n  sbatch {slurm}\n  openjd run {openjd}");
        return print(format!("{count} variations. Start them with one of:{commands}"));
    }

    if let Some(number) = arguments.only.filter(|number| !(1..=count).contains(number)) {
        return Err(Failure::usage(format!("--only {number}: the variations are 1 to {count}")));
    }
    let numbers = Vec::from_iter(arguments.only.map_or(1..=count, |number| number..=number));
    let ran = if arguments.gather { 0 } else { sweep.run_all(&numbers)? };
    if arguments.only.is_none() || sweep.is_complete() {
        sweep.gather()?;
    }

    let mut failed = 0;
    for &number in &numbers {
        if let Some(error) = sweep.error(number) {
            let values = sweep.caption(number).join(", ");
            report(&Failure::new(format!("variation {number} ({values}): {error}")));
            failed += 1;
        }
    }
    let asked = numbers.len();
    if arguments.options.json {
        print(json!({ "variations": asked, "ran": ran, "failed": failed }))?;
    } else {
        let done = format!("{asked} of {count} variations: {ran} run now, {failed} failed");
        print(format!("{done}. Results are in {}", folder.display()))?;
    }
    match failed == 0 || arguments.no_fail {
        true => Ok(()),
        false => Err(Failure::new(format!("{failed} of {asked} variations gave no result"))),
    }
}

fn open(arguments: &Arguments) -> Result<Sweep> {
    let Options { file, overrides, resources, .. } = &arguments.options;
    let Resources { threads, max_particles } = resources;
    if let Some(folder) = &arguments.out {
        let plan =
            Plan::new(&arguments.options, &arguments.vary, arguments.size.unwrap_or(PICTURE_SIZE))?;
        return Sweep::open(plan, real_path(folder), *threads, true);
    }
    if !file.is_dir() {
        return Err(Failure::usage("a new sweep needs --vary NAME=VALUES and --out DIR"));
    }
    if *overrides != Overrides::default() || max_particles.is_some() {
        let advice = "to change them, give the graph, --vary and --out again";
        return Err(Failure::usage(format!("a sweep keeps its settings; {advice}")));
    }
    let (plan, folder) = (Plan::load(file)?, real_path(file));
    if arguments.plan.as_ref().is_some_and(|id| *id != plan.id()) {
        let cause = "another sweep has been planned here since this job was made";
        return Err(Failure::at(file, cause));
    }
    if let Err(error) = std::env::set_current_dir(&plan.working_folder) {
        let cause = format!("cannot enter the folder in which the sweep was planned: {error}");
        return Err(Failure::at(&plan.working_folder, cause));
    }
    Sweep::open(plan, folder, *threads, false)
}
