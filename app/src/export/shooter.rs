//! Lists frames as an export is to show them: through its camera, and with their motion if that
//! will be seen.

use std::ops::Range;

use floe_graph_core::cpu::State;
use floe_graph_core::program::Cloud;
use floe_nodes::scene::{Lister, Scene};

use super::Export;
use super::run::{Failure, Result};

pub(super) struct Shooter<'a> {
    export: &'a Export,
    lister: Lister,
    /// The last frame that was listed, and its scene if that has been tracked.
    last: Option<(u32, Option<Scene>)>,
}

impl<'a> Shooter<'a> {
    pub fn new(export: &'a Export) -> Self {
        Self { export, lister: Lister::default(), last: None }
    }

    /// Whether it has just listed the frame before this one.
    pub fn is_ready_for(&self, frame: u32) -> bool {
        self.last.as_ref().is_some_and(|last| last.0 + 1 == frame)
    }

    /// With only the particles whose ids are in a range for each cloud.
    pub fn list(&mut self, state: &State, ids: impl Fn(&Cloud) -> Range<u64>) -> Result<Scene> {
        let (mut scene, frame) = (self.lister.list_some(state, ids), state.frame());
        scene.film.shutter = self.export.shutter.unwrap_or(scene.film.shutter);
        if let Some(track) = &self.export.camera_track {
            let seconds = f64::from(frame) / state.program().settings.fps;
            scene.camera = Some(track.at("", seconds).map_err(Failure::new)?.into());
        }
        let is_tracked = scene.film.shutter > 0.0 || self.export.has_layers();
        if is_tracked {
            let before =
                self.last.take().filter(|last| last.0 + 1 == frame).and_then(|last| last.1);
            scene.track(state, before.as_ref());
        }
        self.last = Some((frame, is_tracked.then(|| scene.clone())));
        Ok(scene)
    }
}
