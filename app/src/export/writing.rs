//! One export from start to finish.

use floe_graph_core::base::disk::extension;

use super::looping::{self, Loop};
use super::pictures::Pictures;
use super::reel::{Reel, film};
use super::run::{Job, Result, Run, Summary};
use super::target::Target;
use super::vat::{self, Vat};
use super::{Export, Progress, cache, check_size};

pub struct Report {
    pub summary: Summary,
    pub looped: Option<Loop>,
    pub warnings: Vec<String>,
}

/// Simulates `job` from its start, or from its saved state, and writes it out. It returns only when done or cancelled.
pub fn export(job: &Job, export: &Export, progress: &Progress) -> Result<Report> {
    match &*extension(&export.path) {
        Vat::ENDING => export_vat(job, export, &Vat::default(), progress),
        kind if cache::KINDS.contains(&kind) => export_cache(job, export, progress),
        _ => export_pictures(job, export, progress),
    }
}

/// The same for a `.glb` with the textures of its vertex animation, and their description.
pub fn export_vat(job: &Job, export: &Export, vat: &Vat, progress: &Progress) -> Result<Report> {
    let mut reel = Reel::new(job, progress)?;
    into(Target::new(job, export, progress), |target| {
        job.mention_lacks();
        let warnings = vat::write(target, &mut reel, vat)?;
        Ok(Report { summary: reel.run.summary(), looped: None, warnings })
    })
}

/// The same, but it refuses all but caches.
pub fn export_cache(job: &Job, export: &Export, progress: &Progress) -> Result<Report> {
    let mut reel = Reel::new(job, progress)?;
    into(Target::new(job, export, progress), |target| {
        let warnings = cache::write(target, &mut reel)?;
        Ok(Report { summary: reel.run.summary(), looped: None, warnings })
    })
}

/// The same, but it refuses caches.
pub fn export_pictures(job: &Job, export: &Export, progress: &Progress) -> Result<Report> {
    check_size(export.size)?;
    job.read_assets();
    job.mention_lacks();
    let mut target = Target::new(job, export, progress);
    target.frames = export.loop_frames.map_or(target.frames, |count| 1..=count.max(1));
    into(target, |target| {
        let mut files = Pictures::new(target)?;
        let mut warnings = Vec::from_iter(files.warning(job.document.settings.fps));
        let frames = target.resume(files.frames(target), 0)?;
        if frames.is_empty() {
            return Ok(Report { summary: Run::start(job)?.summary(), looped: None, warnings });
        }
        let keep = |number, frame| files.push(target, number, &frame);
        let (summary, looped) = match export.loop_frames {
            Some(_) => {
                looping::write(target, keep).map(|(summary, looped)| (summary, Some(looped)))?
            }
            None => (film(job, frames, target, keep)?, None),
        };
        warnings.extend(looped.iter().flat_map(Loop::warnings));
        files.finish(target)?;
        Ok(Report { summary, looped, warnings })
    })
}

/// However `write` ends, the frames that it wrote do not lie unnoticed among older ones.
fn into(target: Target, write: impl FnOnce(&Target) -> Result<Report>) -> Result<Report> {
    let finish = |report| target.job.keeping.finish().map(|()| report);
    match (write(&target).and_then(finish), target.settle_other_frames()) {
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
