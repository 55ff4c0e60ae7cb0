//! A loop that is the simulation itself: a period whose every frame is drawn as in the next.

use floe_graph_core::base::NodePath;
use floe_graph_core::base::hash::Digest;
use floe_graph_core::base::problem::Problem;
use floe_graph_core::cpu::State;
use floe_graph_core::program::Cloud;

use super::{Attempt, Made};
use crate::export::reel::{Reel, film};
use crate::export::run::Result;

/// How long a graph that should repeat is given to settle, in seconds: the longest life covered.
const SETTLING: f64 = 120.0;

impl Attempt<'_> {
    /// Also gives what prevents an exact loop.
    pub(super) fn repeat(&mut self) -> Result<(Vec<String>, Option<Made>)> {
        let Self { target, period, .. } = *self;
        let (mut job, progress) = (target.job.clone(), target.progress);
        job.document.settings.loop_period = period;
        let mut reel = Reel::new(&job, progress)?;
        let mut obstacles = reel.run.simulation().program().loop_obstacles.clone();

        progress.begin("looking for a repeat", job.document.settings.last_frame + 3 * period);
        let found = match first_repeat(&mut reel, &mut obstacles) {
            // Repeated bursts may pass a limit that the graph itself keeps.
            Err(_) if !obstacles.is_empty() && !progress.is_cancelled() => None,
            found => found?,
        };
        let obstacles =
            obstacles.chunks(1).map(|obstacle| job.locate(obstacle).to_string()).collect();
        let Some(start) = found else { return Ok((obstacles, None)) };

        let keep = |frame, picture| self.keep(frame - start, &picture);
        Ok((obstacles, Some((start, film(&job, start..=start + period - 1, target, keep)?))))
    }
}

/// The first frame of the first period that the next one repeats. A period with no particles does
/// not count: the effect may be over, or not have begun. If there is none, `obstacles` says why.
fn first_repeat(reel: &mut Reel, obstacles: &mut Vec<Problem>) -> Result<Option<u32>> {
    let settings = reel.run.simulation().program().settings;
    let period = settings.loop_period;
    let enough = settings.last_frame + 2 * period;
    let too_long = enough + (SETTLING * settings.fps).min(1e5) as u32;
    let (mut start, mut before) = (settings.first_frame, None);
    loop {
        let earlier = digests(reel.state());
        let (mut digest, mut any) = (Digest::default(), false);
        for frame in start..start + period {
            reel.go_to(frame)?;
            reel.list().digest(&mut digest);
            any |= reel.state().clouds().iter().any(|cloud| !cloud.is_empty());
        }
        let now = any.then(|| digest.finish());
        if std::mem::replace(&mut before, now) == now && any {
            return Ok(Some(start - period));
        }
        start += period;
        if start <= enough {
            continue;
        }

        let state = reel.state();
        let clouds = state.clouds().iter().zip(digests(state).into_iter().zip(earlier));
        let changing: Vec<&Cloud> =
            clouds.filter(|(_, (a, b))| a != b).map(|(cloud, _)| cloud).collect();
        let (fields, changing): (Vec<&Cloud>, Vec<&Cloud>) =
            changing.into_iter().partition(|cloud| cloud.is_field());
        obstacles
            .extend(blame(fields.iter(), "its voxels are still changing from period to period"));
        let is_undying =
            |it: &&&Cloud| it.born() == it.len() as u64 && it.attribute("lifetime").is_none();
        let undying = changing.iter().filter(is_undying);
        obstacles.extend(blame(undying, "its particles never die; give them an Age Limit"));
        if obstacles.is_empty() && start > too_long {
            let why = "it is still changing from period to period; shorten its lives";
            obstacles.extend(blame(changing.iter(), why));
            let why = "there are no particles, or what is drawn keeps changing";
            obstacles.extend(changing.is_empty().then(|| Problem::new(why)));
        }
        if !obstacles.is_empty() {
            return Ok(None);
        }
    }
}

fn digests(state: &State) -> Vec<u64> {
    let digest = |cloud: &Cloud| {
        let mut digest = Digest::default();
        cloud.digest_attributes(&mut digest);
        digest.finish()
    };
    state.clouds().iter().map(digest).collect()
}

fn blame<'a>(clouds: impl Iterator<Item = &'a &'a Cloud>, why: &str) -> Vec<Problem> {
    let node = |cloud: &Cloud| NodePath(vec![cloud.name().into()]);
    clouds.map(|cloud| Problem { node: node(cloud), ..Problem::new(why) }).collect()
}
