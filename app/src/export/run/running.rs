//! A simulation that is timed, and watched for what its user should be warned of.

use std::time::Instant;

use floe_graph_core::compiler::Options;
use floe_graph_core::cpu::Simulation;
use serde::{Deserialize, Serialize};

use super::summary::Times;
use super::terminal::is_asked_to_stop;
use super::warnings::Watch;
use super::{Failure, Job, Result, Summary, interrupted};

pub struct Run {
    job: Job,
    simulation: Simulation,
    seen: Seen,
    has_stepped: bool,
}

/// What a run has gathered from its frames, which is saved with its state.
#[derive(Default, Deserialize, Serialize)]
struct Seen {
    times: Times,
    watch: Watch,
}

impl Run {
    /// Before the first frame, or at the saved state that the job goes on from.
    pub fn start(job: &Job) -> Result<Self> {
        let mut run = Self::new(job.clone(), job.simulation(&Options::default())?);
        if let Some((seen, is_own)) = job.keeping.start(&mut run.simulation)? {
            run.seen = Seen::deserialize(seen).unwrap_or_default();
            if !is_own {
                run.seen.times = Times::default();
            }
            run.seen.watch.repeat(job, run.simulation.state().frame());
        }
        Ok(run)
    }

    pub fn new(job: Job, simulation: Simulation) -> Self {
        Self { job, simulation, seen: Seen::default(), has_stepped: false }
    }

    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    pub fn time_stages(&mut self) {
        self.simulation.time_stages();
    }

    /// Between two frames: saves the state if that is due, or if the run is stopping here.
    pub fn pause(&self, is_stopping: bool) -> Result {
        self.job.keeping.pause(&self.simulation, &self.seen, self.has_stepped, is_stopping)
    }

    /// Simulates the next frame.
    pub fn step(&mut self) -> Result {
        self.pause(is_asked_to_stop())?;
        self.has_stepped = true;
        let frame = self.simulation.state().frame() + 1;
        let began = Instant::now();
        let outcome = self.simulation.step();
        self.seen.times.add(began.elapsed(), self.job.times_each_frame);
        if interrupted() {
            return Err(Failure::at(&self.job.path, format!("interrupted in frame {frame}")));
        }
        if let Err(mut problem) = outcome {
            problem.message =
                problem.message.replace("the particle limit", "it with --max-particles");
            return Err(self.job.locate(&[problem]));
        }
        self.seen.watch.look(&self.job, self.simulation.state());
        if frame == self.job.document.settings.last_frame {
            self.job.keeping.end(&self.simulation, &self.seen);
        }
        Ok(())
    }

    pub fn summary(&self) -> Summary {
        let (state, times) = (self.simulation.state(), self.seen.times.clone());
        let clouds = state.clouds().iter().map(|cloud| {
            (
                cloud.name().into(),
                cloud.len(),
                if cloud.is_field() { "voxels" } else { "particles" },
            )
        });
        let clouds = clouds.collect();
        Summary { frames: state.frame(), hash: format!("{:016x}", state.hash()), clouds, times }
    }
}
