//! Going by a host's own clock, and showing the moments between frames.

use super::{Effect, Error};
use crate::scene::Scene;

/// The most seconds that one call may simulate.
const LONGEST: f64 = 3600.0;

#[derive(Clone, Default)]
pub(super) struct Clock {
    /// How far the simulation is ahead of the host, in frames, while that goes by its own clock.
    pub ahead: Option<f64>,
    /// The last two frames that were listed with their motion, the later first.
    pub listed: [Option<(u32, Scene)>; 2],
}

impl Effect {
    /// Lets some seconds pass, and gives the number of frames that were simulated for that, which
    /// may be none. Until the next [`Self::step`], [`Self::scene`] shows that very moment: between
    /// the last two frames. The frames are those that `step` gives, however the time is cut up.
    pub fn advance(&mut self, seconds: f64) -> Result<u32, Error> {
        if !(0.0..=LONGEST).contains(&seconds) {
            return Err(Error::new(format!(
                "it can advance by 0 to {LONGEST} seconds, not {seconds}"
            )));
        }
        let behind = seconds * self.fps() - self.clock.ahead.unwrap_or(0.0);
        // A sum of sixtieths may pass a whole frame by a rounding error.
        let frames = (behind - 1e-6).ceil().max(0.0) as u32;
        self.raised.clear();
        for left in (0..frames).rev() {
            if left == 0 {
                self.tracked();
            }
            self.simulate()?;
        }
        self.clock.ahead = Some(f64::from(frames) - behind);
        Ok(frames)
    }

    /// What the last frame shows, or after [`Self::advance`] the host's own moment. The scene owns
    /// its data, so it can be drawn on another thread while the effect steps on. Once it is dropped,
    /// a later call uses its memory again.
    ///
    /// If the graph has motion blur, layers have their `motion`. That is measured from the frame
    /// before if its scene was asked for too, and otherwise follows from the velocities.
    pub fn scene(&mut self) -> Scene {
        if let Some(ahead) = self.clock.ahead {
            return self.tracked().earlier(ahead.max(0.0) as f32);
        }
        let scene = self.lister.list(&self.simulation);
        if scene.film.shutter > 0.0 { self.track(scene) } else { scene }
    }

    fn tracked(&mut self) -> Scene {
        match &self.clock.listed[0] {
            Some((frame, scene)) if *frame == self.frame() && !self.is_written => scene.clone(),
            _ => {
                let scene = self.lister.list(&self.simulation);
                self.track(scene)
            }
        }
    }

    fn track(&mut self, mut scene: Scene) -> Scene {
        let frame = self.frame();
        let mut listed = std::mem::take(&mut self.clock.listed).into_iter().flatten();
        let before = listed.find(|(then, _)| then + 1 == frame);
        scene.track(self.simulation.state(), before.as_ref().map(|(_, scene)| scene));
        self.clock.listed = [Some((frame, scene.clone())), before];
        scene
    }
}
