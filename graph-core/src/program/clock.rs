//! Time, counted in whole steps so that it never drifts.

use crate::document::Settings;

/// Where one step lies in time.
#[derive(Clone, Copy, Debug)]
pub struct Clock {
    pub settings: Settings,
    /// Steps before this one, pre-roll included.
    pub elapsed: u64,
}

impl Settings {
    pub fn steps_per_second(&self) -> f64 {
        self.fps * f64::from(self.substeps)
    }

    /// Seconds in one step.
    pub fn step_length(&self) -> f32 {
        (1.0 / self.steps_per_second()) as f32
    }

    /// Steps in one loop period, if there is one.
    pub fn loop_steps(&self) -> Option<u64> {
        (self.loop_period > 0).then(|| u64::from(self.loop_period) * u64::from(self.substeps))
    }
}

impl Clock {
    /// 1 for the first step of frame 1; less during the pre-roll.
    pub fn step(&self) -> i64 {
        let pre_roll = i64::from(self.settings.pre_roll) * i64::from(self.settings.substeps);
        self.elapsed as i64 + 1 - pre_roll
    }

    /// The step's number, wrapped by the loop period.
    pub fn wrapped_step(&self) -> i64 {
        self.settings.loop_steps().map_or(self.step(), |steps| self.step().rem_euclid(steps as i64))
    }

    pub fn frame(&self) -> i64 {
        (self.step() - 1).div_euclid(self.settings.substeps.into()) + 1
    }

    pub fn starts_frame(&self) -> bool {
        self.elapsed.is_multiple_of(self.settings.substeps.into())
    }

    /// Seconds at the end of the step.
    pub fn time(&self) -> f64 {
        self.step() as f64 / self.settings.steps_per_second()
    }

    /// Frames at the end of the step.
    pub fn fractional_frame(&self) -> f64 {
        self.step() as f64 / f64::from(self.settings.substeps)
    }
}
