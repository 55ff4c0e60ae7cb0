//! A loop that is the simulation itself: a period whose every frame is drawn as in the next.

use floe_graph_core::base::NodePath;
use floe_graph_core::base::hash::Digest;
use floe_graph_core::base::problem::Problem;
use floe_graph_core::cpu::State;
use floe_graph_core::program::Cloud;

use super::{Attempt, Made};
use crate::export::reel::{Framing, Reel};
use crate::export::run::Failure;

/// How long a graph that should repeat is given to settle, in seconds: the longest life covered.
const SETTLING: f64 = 120.0;

impl Attempt<'_> {
    /// Also gives what prevents an exact loop.
    pub(super) fn repeat(&mut self) -> Result<(Vec<String>, Option<Made>), Failure> {
        let Self { period, progress, .. } = *self;
        let mut job = self.job.clone();
        job.document.settings.loop_period = period;
        let mut reel = Reel::new(&job, progress)?;
        let mut obstacles = reel.simulation().program().loop_obstacles.clone();

        progress.begin("looking for a repeat", job.document.settings.last_frame + 3 * period);
        let found = match first_repeat(&mut reel, &mut obstacles) {
            // Repeated bursts may pass a limit that the graph itself keeps.
            Err(_) if !obstacles.is_empty() && !progress.is_cancelled() => None,
            found => found?,
        };
        let obstacles =
            obstacles.chunks(1).map(|obstacle| job.locate(obstacle).to_string()).collect();
        let Some(start) = found else { return Ok((obstacles, None)) };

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

/// The first frame of the first period that the next one repeats. A period with no particles does
/// not count: the effect may be over, or not have begun. If there is none, `obstacles` says why.
fn first_repeat(reel: &mut Reel, obstacles: &mut Vec<Problem>) -> Result<Option<u32>, Failure> {
    let settings = reel.simulation().program().settings;
    let period = settings.loop_period;
    let enough = settings.last_frame + 2 * period;
    let too_long = enough + (SETTLING * settings.fps).min(1e5) as u32;
    let (mut start, mut before) = (settings.first_frame, None);
    loop {
        let earlier = digests(reel.simulation().state());
        let (mut digest, mut any) = (Digest::default(), false);
        for frame in start..start + period {
            reel.go_to(frame)?;
            reel.list().digest(&mut digest);
            any |= reel.simulation().state().clouds().iter().any(|cloud| !cloud.is_empty());
        }
        let now = any.then(|| digest.finish());
        if std::mem::replace(&mut before, now) == now && any {
            return Ok(Some(start - period));
        }
        start += period;
        if start <= enough {
            continue;
        }

        let state = reel.simulation().state();
        let clouds = state.clouds().iter().zip(digests(state).into_iter().zip(earlier));
        let changing: Vec<&Cloud> =
            clouds.filter(|(_, (a, b))| a != b).map(|(cloud, _)| cloud).collect();
        let undying = |cloud: &&&Cloud| {
            cloud.born() == cloud.len() as u64 && cloud.attribute("lifetime").is_none()
        };
        let blame = |cloud: &&Cloud, why| Problem {
            node: NodePath(vec![cloud.name().into()]),
            ..Problem::new(why)
        };
        obstacles.extend(
            changing
                .iter()
                .filter(undying)
                .map(|cloud| blame(cloud, "its particles never die; give them an Age Limit")),
        );
        if obstacles.is_empty() && start > too_long {
            obstacles.extend(changing.iter().map(|cloud| {
                blame(cloud, "it is still changing from period to period; shorten its lives")
            }));
            obstacles.extend(
                changing.is_empty().then(|| {
                    Problem::new("there are no particles, or what is drawn keeps changing")
                }),
            );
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
