//! A loop that is the simulation itself: a period whose every frame is drawn as in the next.

use floe_graph_core::hash::Digest;

use super::{Attempt, Made};
use crate::output::reel::{Framing, Reel};
use crate::run::{Failure, Job};

/// How long a graph that must repeat is given to settle, in seconds: the longest life covered.
const SETTLING: f64 = 120.0;

impl Attempt<'_> {
    /// Also gives what prevents an exact loop.
    pub(super) fn repeat(&mut self) -> Result<(Vec<String>, Option<Made>), Failure> {
        let Self { period, progress, .. } = *self;
        let mut job = self.job.clone();
        job.document.settings.loop_period = period;
        let mut reel = Reel::new(&job, progress)?;
        let mut obstacles = Vec::new();
        for obstacle in &reel.simulation().program().loop_obstacles {
            obstacles.push(job.locate(std::slice::from_ref(obstacle)).to_string());
        }
        let settings = job.document.settings;
        let patience = match obstacles.is_empty() {
            true => settings.last_frame.max((SETTLING * settings.fps).min(1e5) as u32),
            false => settings.last_frame,
        };

        progress.begin("looking for a repeat", settings.first_frame + patience + 3 * period);
        let found = match first_repeat(&mut reel, &job, patience) {
            // Repeated bursts of particles that never die may pass a limit that the graph keeps.
            Err(_) if !obstacles.is_empty() && !progress.is_cancelled() => None,
            found => found?,
        };
        let Some(start) = found else {
            if obstacles.is_empty() {
                obstacles.push(format!(
                    "the effect was still changing from period to period after {patience} frames"
                ));
            }
            return Ok((obstacles, None));
        };

        let mut framing = Framing::new(self.export);
        framing.scout(&job, start..=start + period - 1, progress)?;
        let mut reel = Reel::new(&job, progress)?;
        progress.begin("drawing", start + period - 1);
        for index in 0..period {
            reel.go_to(start + index)?;
            self.keep(index, &framing.render(reel.list())?)?;
        }
        Ok((obstacles, Some((start, reel.summary()))))
    }
}

/// The first frame of the first period that the next one repeats. A period in which nothing is
/// drawn does not count: the effect may be over, or not have begun.
fn first_repeat(reel: &mut Reel, job: &Job, patience: u32) -> Result<Option<u32>, Failure> {
    let (first, period) = (job.document.settings.first_frame, job.document.settings.loop_period);
    let mut before = None;
    for start in (first..first + patience + 3 * period).step_by(period as usize) {
        let (mut digest, mut any) = (Digest::default(), false);
        for frame in start..start + period {
            reel.go_to(frame)?;
            reel.list().digest(&mut digest);
            any |= reel.simulation().state().clouds().iter().any(|cloud| !cloud.is_empty());
        }
        let now = any.then(|| digest.finish());
        if now.is_some() && std::mem::replace(&mut before, now) == now {
            return Ok(Some(start - period));
        }
    }
    Ok(None)
}
