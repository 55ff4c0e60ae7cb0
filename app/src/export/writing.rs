//! One export from start to finish.

use std::ops::RangeInclusive;

use floe_graph_core::base::disk::extension;

use super::cache::Cache;
use super::looping::{self, Loop};
use super::pictures::Pictures;
use super::reel::{Framing, Reel};
use super::run::{Failure, Job, Summary};
use super::target::Target;
use super::usd::Takes;
use super::{Export, Progress, check_size};

pub struct Report {
    pub summary: Summary,
    pub looped: Option<Loop>,
    pub warnings: Vec<String>,
}

/// Simulates `job` from its start and writes it out. It returns only when done or cancelled.
pub fn export(job: &Job, export: &Export, progress: &Progress) -> Result<Report, Failure> {
    match extension(&export.path).as_str() {
        "csv" | "ply" | "usda" => export_cache(job, export, progress),
        _ => export_pictures(job, export, progress),
    }
}

/// The same, but it refuses pictures.
pub fn export_cache(job: &Job, export: &Export, progress: &Progress) -> Result<Report, Failure> {
    let mut reel = Reel::new(job, progress)?;
    into(Target::new(job, export, frames(job)), |target| {
        let takes = || Takes::new(job, export, frames(job), progress);
        let mut cache = Cache::create(target, reel.simulation(), takes)?;
        progress.begin("simulating", job.document.settings.last_frame);
        if *frames(job).start() > 1 {
            reel.go_to(frames(job).start() - 1)?;
            cache.precede(reel.simulation());
        }
        for frame in frames(job) {
            reel.go_to(frame)?;
            cache.frame(reel.simulation())?;
        }
        cache.finish(reel.simulation())?;
        Ok(Report { summary: reel.summary(), looped: None, warnings: Vec::new() })
    })
}

/// The same, but it refuses caches.
pub fn export_pictures(job: &Job, export: &Export, progress: &Progress) -> Result<Report, Failure> {
    check_size(export.size)?;
    job.read_assets();
    let numbers = export.loop_frames.map_or(frames(job), |count| 1..=count.max(1));
    into(Target::new(job, export, numbers), |target| {
        let mut files = Pictures::new(target, job.document.settings.fps)?;
        let mut warnings = Vec::from_iter(files.warning());
        let (summary, looped) = if export.loop_frames.is_some() {
            let count = target.frame_count();
            let (summary, looped) = looping::write(job, export, count, &mut files, progress)?;
            warnings.extend(looped.warnings());
            (summary, Some(looped))
        } else {
            (draw(job, export, &mut files, progress)?, None)
        };
        files.finish(progress)?;
        Ok(Report { summary, looped, warnings })
    })
}

fn frames(job: &Job) -> RangeInclusive<u32> {
    let settings = job.document.settings;
    settings.first_frame.min(settings.last_frame)..=settings.last_frame
}

/// However `write` ends, the frames that it wrote do not lie unnoticed among older ones.
fn into(
    target: Target,
    write: impl FnOnce(&Target) -> Result<Report, Failure>,
) -> Result<Report, Failure> {
    match (write(&target), target.settle_other_frames()) {
        (outcome, Ok(None)) => outcome,
        (Ok(mut report), Ok(Some(warning))) => {
            report.warnings.push(warning);
            Ok(report)
        }
        (Ok(_), Err(failure)) => Err(failure),
        (Err(failure), Ok(Some(warning))) => Err(failure.and(warning)),
        (Err(failure), Err(second)) => Err(failure.and(second)),
    }
}

fn draw(
    job: &Job,
    export: &Export,
    files: &mut Pictures,
    progress: &Progress,
) -> Result<Summary, Failure> {
    let last = job.document.settings.last_frame;
    let frames = if files.holds_every_frame() { frames(job) } else { last..=last };
    let mut framing = Framing::new(export);
    if frames.start() != frames.end() {
        framing.scout(job, frames.clone(), progress)?;
    }
    let mut reel = Reel::new(job, progress)?;
    progress.begin("drawing", last);
    for frame in frames {
        reel.go_to(frame)?;
        files.push(frame, &framing.render(reel.list())?)?;
    }
    Ok(reel.summary())
}
