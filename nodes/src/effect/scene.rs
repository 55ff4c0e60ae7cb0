//! What an effect shows, for a host to draw.

use super::Effect;
use crate::Scene;

impl Effect {
    /// What the last frame shows. The scene owns its data, so it can be drawn on another thread
    /// while the effect steps on. Once it is dropped, a later call uses its memory again.
    pub fn scene(&mut self) -> Scene {
        self.lister.list(&self.simulation)
    }
}
