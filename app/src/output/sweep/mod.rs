//! `floe sweep`: every combination of some parameters, run here or shared out over a farm.
//!
//! A sweep's folder holds its plan, and a record of each variation that has run. Records are all
//! that runs share, so any number may work on one folder at once, and any may be killed.

mod contact;
mod farm;
mod plan;
mod table;
mod variation;
mod vary;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use floe_graph_core::format::write_atomically_with;
use serde_json::json;

use self::contact::Contact;
use self::plan::Plan;
use self::variation::{Outcome, Sweep};
use super::command::parse_size;
use super::{Progress, png, unwritten};
use crate::run::{self, Failure, Options, Resources};

const PICTURE_SIZE: [u32; 2] = [320, 180];

#[derive(clap::Args, Clone, Debug)]
#[command(mut_arg("file", |file| file.help("The graph, or the folder of a sweep to go on with")))]
pub struct SweepOptions {
    #[command(flatten)]
    run: Options,
    /// Vary a parameter, or the seed: NAME=a,b,c or NAME=from:to:count. Vectors are parted by `;`
    #[arg(long, value_name = "NAME=VALUES", requires = "out")]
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
    /// Exit with 0 even if a variation fails, so that a farm goes on with the rest
    #[arg(long)]
    no_fail: bool,
}

pub fn sweep(options: &SweepOptions) -> Result<(), Failure> {
    let sweep = open(options)?;
    let (count, folder) = (sweep.plan.count(), sweep.folder.as_path());
    if options.farm {
        farm::write(folder, count, options.run.resources.threads)?;
        let [slurm, openjd] = ["slurm.sh", "openjd.json"].map(|name| folder.join(name));
        return run::print(match options.run.json {
            true => json!({ "variations": count, "slurm": slurm, "openjd": openjd }).to_string(),
            false => format!(
                "{count} variations. Start them with one of:\n  sbatch {slurm:?}\n  openjd run {openjd:?}"
            ),
        });
    }

    let numbers: Vec<usize> = match options.only {
        Some(number) if (1..=count).contains(&number) => vec![number],
        Some(number) => {
            return Err(Failure::usage(format_args!(
                "--only {number}: the variations are 1 to {count}"
            )));
        }
        None => (1..=count).collect(),
    };
    let ran = if options.gather { 0 } else { run_all(&sweep, &numbers)? };
    // From the end, because farms start from the beginning.
    if options.only.is_none() || (1..=count).rev().all(|number| sweep.outcome(number).is_some()) {
        gather(&sweep)?;
    }

    let mut failed = 0;
    for &number in &numbers {
        let error = sweep.outcome(number).map_or("not run".into(), |outcome| outcome.error);
        if !error.is_empty() {
            let values = sweep.caption(number).join(", ");
            run::report(&Failure::new(format_args!("variation {number} ({values}): {error}")));
            failed += 1;
        }
    }
    let asked = numbers.len();
    run::print(match options.run.json {
        true => json!({ "variations": asked, "ran": ran, "failed": failed }).to_string(),
        false => format!(
            "{asked} of {count} variations: {ran} run now, {failed} failed. Results are in {}",
            folder.display()
        ),
    })?;
    match failed == 0 || options.no_fail {
        true => Ok(()),
        false => Err(Failure::new(format_args!("{failed} of {asked} variations gave no result"))),
    }
}

fn open(options: &SweepOptions) -> Result<Sweep, Failure> {
    let Options { file, frames, fps, substeps, seed, set, resources, .. } = &options.run;
    let Resources { threads, max_particles } = resources;
    let absolute =
        |path: &Path| std::path::absolute(path).map_err(|error| Failure::at(path, error));
    if let Some(folder) = &options.out {
        let plan = Plan::new(&options.run, &options.vary, options.size.unwrap_or(PICTURE_SIZE))?;
        plan.save(folder)?;
        return Sweep::new(plan, absolute(folder)?, *threads);
    }
    if !file.is_dir() {
        return Err(Failure::usage("a new sweep needs --vary NAME=VALUES and --out DIR"));
    }
    if frames.or(*substeps).or(*seed).is_some()
        || fps.is_some()
        || max_particles.is_some()
        || !set.is_empty()
    {
        return Err(Failure::usage(
            "a sweep keeps its settings; to change them, give the graph, --vary and --out again",
        ));
    }
    let (plan, folder) = (Plan::load(file)?, absolute(file)?);
    std::env::set_current_dir(&plan.working_folder).map_err(|error| {
        Failure::at(
            &plan.working_folder,
            format_args!("cannot enter the folder in which the sweep was planned: {error}"),
        )
    })?;
    Sweep::new(plan, folder, *threads)
}

/// Runs those that have no current result, one to a thread. Gives how many that was.
fn run_all(sweep: &Sweep, numbers: &[usize]) -> Result<usize, Failure> {
    let unfinished =
        |&number: &usize| sweep.outcome(number).is_none_or(|old| !old.error.is_empty());
    let waiting: Vec<usize> = numbers.iter().copied().filter(unfinished).collect();
    let (progress, next) = (Progress::on_terminal(), AtomicUsize::new(0));
    progress.begin("variations", waiting.len() as u64);
    let work = |_: rayon::BroadcastContext| {
        while let Some(&number) = waiting.get(next.fetch_add(1, Ordering::Relaxed)) {
            sweep.run(number).and_then(|()| progress.advance())?;
        }
        Ok(())
    };
    rayon::broadcast(work).into_iter().collect::<Result<(), Failure>>()?;
    Ok(waiting.len())
}

fn gather(sweep: &Sweep) -> Result<(), Failure> {
    let Sweep { plan, folder, .. } = sweep;
    let outcomes: Vec<Option<Outcome>> = (1..=plan.count()).map(|n| sweep.outcome(n)).collect();
    let path = folder.join("results.csv");
    write_atomically_with(&path, |out| table::write(out, plan, &outcomes))
        .map_err(unwritten(&path))?;

    let run = plan.vary.last().map_or(1, |axis| axis.values.len());
    let contact = Contact::new(plan.size, plan.vary.len() + 1, outcomes.len(), run);
    for (page_index, outcomes) in outcomes.chunks(contact.capacity).enumerate() {
        let mut page = contact.page(outcomes.len());
        for (index, outcome) in outcomes.iter().enumerate() {
            let number = page_index * contact.capacity + index + 1;
            let (picture, title) = match outcome {
                Some(outcome) if outcome.error.is_empty() => (sweep.picture(number), ""),
                Some(_) => (None, "  failed"),
                None => (None, "  not run"),
            };
            let caption = [vec![format!("{number}{title}")], sweep.caption(number)].concat();
            contact.place(&mut page, index, picture.as_ref(), &caption);
        }
        let path = folder.join(match page_index {
            0 => "contact.png".into(),
            _ => format!("contact_{}.png", page_index + 1),
        });
        png::write(&path, &page).map_err(unwritten(&path))?;
    }
    Ok(())
}
