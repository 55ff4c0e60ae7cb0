//! A second run, of the graph as it once was, kept in step with the first.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use floe_graph_core::compiler::{Options, compile};
use floe_graph_core::cpu::{Simulation, State};
use floe_graph_core::document::Document;
use floe_graph_core::io::assets::Assets;
use floe_nodes::scene::Lister;

use super::checkpoints::Checkpoints;
use super::snapshot::{GhostFrame, positions};
use crate::editor::{values, widgets};

/// The document as it was when the user kept it.
#[derive(Clone)]
pub struct Kept(pub Arc<Document>);

impl PartialEq for Kept {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

pub struct Ghost {
    pub of: Kept,
    simulation: Simulation,
    checkpoints: Checkpoints<State>,
    lister: Lister,
}

impl Ghost {
    /// Reads its files now, so that it stays as it is when they change.
    pub fn new(of: Kept, assets: &Assets) -> Self {
        let program = compile(&of.0, floe_nodes::library(), assets, &Options::default()).program;
        let (checkpoints, lister) = Default::default();
        Self { of, simulation: Simulation::new(program), checkpoints, lister }
    }

    /// The ghost in the frame of `now`.
    pub fn beside(&mut self, now: &State, budget: usize, cancel: &Arc<AtomicBool>) -> GhostFrame {
        let (frame, at) = (now.frame(), self.simulation.state().frame());
        match self.checkpoints.back_from(frame).next() {
            Some((kept, state)) if at > frame || kept > at => {
                self.simulation.restore(state.clone())
            }
            None if at > frame => self.simulation.rewind(),
            _ => {}
        }
        self.simulation.cancel_on(cancel.clone());
        while self.simulation.state().frame() < frame && !cancel.load(Ordering::Relaxed) {
            if let Err(problem) = self.simulation.step() {
                self.simulation.rewind();
                let verdict = format!("The ghost has stopped: {}", problem.message);
                return GhostFrame { verdict, ..GhostFrame::default() };
            }
            let state = self.simulation.state();
            if self.checkpoints.wants(state.frame()) {
                self.checkpoints.offer(state.frame(), state.clone(), state.bytes(), budget);
            }
        }
        let verdict = compare(self.simulation.state(), now);
        GhostFrame { list: self.lister.list(&self.simulation), verdict }
    }
}

/// Particles are matched by cloud and id.
fn compare(ghost: &State, now: &State) -> String {
    if ghost.hash() == now.hash() {
        return "The same particles and voxels as the ghost, bit for bit".into();
    }
    let (mut counts, mut shared, mut sum, mut most) = ([0; 2], 0, 0.0, 0f32);
    for (count, state) in counts.iter_mut().zip([now, ghost]) {
        *count = state.clouds().iter().filter(|it| !it.is_field()).map(|it| it.len()).sum();
    }
    for cloud in now.clouds().iter().filter(|cloud| !cloud.is_field()) {
        let Some(old) = ghost.cloud(cloud.name()) else { continue };
        let (here, there) = (positions(cloud), positions(old));
        let mut old_ids = old.ids().iter().enumerate().peekable();
        for (row, id) in cloud.ids().iter().enumerate() {
            while old_ids.next_if(|&(_, other)| other < id).is_some() {}
            if let Some((old_row, _)) = old_ids.next_if(|&(_, other)| other == id) {
                let distance = here(row).distance(there(old_row));
                (shared, sum, most) = (shared + 1, sum + f64::from(distance), most.max(distance));
            }
        }
    }
    let mut parts = Vec::new();
    if counts[0] != counts[1] {
        let [now, ghost] = [widgets::counted(counts[0], "particle"), widgets::grouped(counts[1])];
        parts.push(format!("{now}, to the ghost's {ghost}"));
    }
    if most > 0.0 {
        let [mean, most] = [(sum / f64::from(shared)) as f32, most].map(|it| values::short(it, 3));
        parts.push(format!("{mean} from the ghost on average, {most} at most"));
    }
    if parts.is_empty() {
        "As the ghost in place, but not in every attribute".into()
    } else {
        parts.join("\n")
    }
}
