//! A loop of one period's births: each frame shows them at every age, a period apart.

use floe_graph_core::program::Cloud;
use floe_nodes::scene::Scene;

use super::{Attempt, Made};
use crate::export::reel::{Framing, Reel};
use crate::export::run::Result;
use crate::export::shooter::Shooter;
use crate::export::target::Target;

/// How long the period's particles are given to die, in seconds.
const LONGEST_LIFE: f64 = 60.0;
/// Particles in all the loop's frames together, which are held in memory.
const ROWS: usize = 20_000_000;

impl Attempt<'_> {
    /// `None` if nothing is born in the period after the last frame, or if what is does not die.
    pub(super) fn overlay(&mut self) -> Result<Option<Made>> {
        let (&Target { job, export, progress, .. }, period) = (self.target, self.period);
        let start = job.document.settings.last_frame + 1;
        let end = start + period + (LONGEST_LIFE * job.document.settings.fps).min(1e5) as u32;
        let mut reel = Reel::new(job, progress)?;
        progress.begin("following one period's births", end);
        // A field that moves gets new voxels, but they are no births to follow.
        let born = |cloud: &Cloud| if cloud.is_field() { 0 } else { cloud.born() };
        let born = |reel: &Reel| Vec::from_iter(reel.state().clouds().iter().map(born));
        let mut born_by = |frame| reel.go_to(frame).map(|()| born(&reel));
        // Which clouds have births in the period is known only at its end, hence this first run.
        let (before, after) = (born_by(start - 1)?, born_by(start + period - 1)?);
        if before == after {
            return Ok(None);
        }
        let births = |cloud: &Cloud| {
            let index = job.document.clouds.iter().position(|name| name == cloud.name());
            index.map_or(0..0, |index| before[index]..after[index])
        };
        let births_or_all =
            |cloud: &Cloud| if births(cloud).is_empty() { 0..u64::MAX } else { births(cloud) };

        let (mut reel, mut shooter) = (Reel::new(job, progress)?, Shooter::new(export));
        reel.shoot(&mut shooter, start - 1)?;
        let (mut lists, mut rows): (Vec<Scene>, usize) = (Vec::new(), 0);
        for frame in start.. {
            reel.go_to(frame)?;
            let state = reel.state();
            if frame < start + period {
                // Scenery, and clouds that have no births, show once.
                lists.push(shooter.list(state, births_or_all)?);
            } else {
                let older = shooter.list(state, births)?.layers.into_iter();
                let older = older.filter(|layer| layer.particles.is_some());
                lists[((frame - start) % period) as usize].layers.extend(older);
            }
            let alive = |cloud: &Cloud| {
                let ids = births(cloud);
                cloud.ids().iter().filter(|id| ids.contains(id)).count()
            };
            let alive: usize = state.clouds().iter().map(alive).sum();
            rows += alive;
            if frame >= end || rows > ROWS {
                return Ok(None);
            }
            if alive == 0 && frame >= start + period - 1 {
                break;
            }
        }

        let mut framing = Framing::new(export);
        lists.iter().for_each(|list| _ = framing.include(list));
        progress.begin("drawing", period);
        for (index, list) in (0..).zip(lists) {
            progress.advance()?;
            self.keep(index, &framing.render(list)?)?;
        }
        Ok(Some((start, reel.run.summary())))
    }
}
