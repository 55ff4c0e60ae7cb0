//! A simulation that is timed, and watched for what its user should be warned of.

use std::time::Instant;

use floe_graph_core::compiler::Options;
use floe_graph_core::cpu::Simulation;

use super::warnings::Watch;
use super::{Failure, Job, Result, Summary, interrupted, warn};

pub struct Run {
    job: Job,
    simulation: Simulation,
    frame_ms: Vec<f32>,
    watch: Watch,
}

impl Run {
    pub fn start(job: &Job) -> Result<Self> {
        Ok(Self::new(job.clone(), job.simulation(&Options::default())?))
    }

    pub fn new(job: Job, simulation: Simulation) -> Self {
        Self { job, simulation, frame_ms: Vec::new(), watch: Watch::default() }
    }

    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    pub fn time_stages(&mut self) {
        self.simulation.time_stages();
    }

    /// Simulates the next frame.
    pub fn step(&mut self) -> Result {
        let frame = self.simulation.state().frame() + 1;
        let began = Instant::now();
        let outcome = self.simulation.step();
        self.frame_ms.push(began.elapsed().as_secs_f32() * 1000.0);
        if interrupted() {
            return Err(Failure::at(&self.job.path, format!("interrupted in frame {frame}")));
        }
        if let Err(mut problem) = outcome {
            problem.message =
                problem.message.replace("the particle limit", "it with --max-particles");
            return Err(self.job.locate(&[problem]));
        }
        for problem in self.watch.look(&self.job, self.simulation.state()) {
            warn(self.job.locate(&[problem]));
        }
        Ok(())
    }

    pub fn summary(&self) -> Summary {
        let (state, frame_ms) = (self.simulation.state(), self.frame_ms.clone());
        let clouds = state.clouds().iter().map(|cloud| {
            (
                cloud.name().into(),
                cloud.len(),
                if cloud.is_field() { "voxels" } else { "particles" },
            )
        });
        let clouds = clouds.collect();
        Summary { frames: state.frame(), hash: format!("{:016x}", state.hash()), clouds, frame_ms }
    }
}
