//! Notices results that are not what they seem: NaNs, and positions too far out to be precise.

use floe_graph_core::base::NodePath;
use floe_graph_core::base::problem::Problem;
use floe_graph_core::compiler::Options;
use floe_graph_core::cpu::State;
use floe_graph_core::program::Cloud;
use floe_graph_core::program::probes::Probes;
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Job, warn};

/// Looking at every particle costs about as much as a simple frame, so above this many it is done
/// only every [`SELDOM`] frames, and in the last.
const MANY: usize = 20_000;
const SELDOM: u32 = 32;
/// Positions are coarse if the gap between one and the next is more than this share of the effect.
const COARSE: f32 = 1e-4;
/// An effect that is nearer to the origin than this is taken to be tiny on purpose.
const FAR: f32 = 64.0;

#[derive(Default, Deserialize, Serialize)]
pub(super) struct Watch {
    /// The last frame in which all was seen to be finite.
    clean_frame: u32,
    /// The warning of the first that was not.
    nan: Option<String>,
    /// The corners of a box round everywhere that a particle has been seen.
    bounds: Option<[[f32; 3]; 2]>,
}

impl Watch {
    /// Call after each frame. No warning comes twice.
    pub fn look(&mut self, job: &Job, state: &State) {
        let (frame, clouds) = (state.frame(), state.clouds());
        let is_last = frame == job.document.settings.last_frame;
        let is_cheap = clouds.iter().map(Cloud::len).sum::<usize>() <= MANY;
        if !(is_cheap || is_last || frame % SELDOM == 1) {
            return;
        }
        if self.nan.is_none() {
            if let Some(found) = clouds.iter().find_map(|cloud| non_finite(cloud, frame)) {
                let problem = trace(job, self.clean_frame, frame).unwrap_or(found);
                warn(self.nan.insert(job.locate(&[problem]).to_string()));
            }
            self.clean_frame = frame;
        }
        let empty = [Vec3::INFINITY, Vec3::NEG_INFINITY];
        let mut bounds = self.bounds.map_or(empty, |corners| corners.map(Vec3::from));
        clouds.iter().for_each(|cloud| include(&mut bounds, cloud));
        self.bounds = bounds[0].is_finite().then_some(bounds.map(Into::into)).or(self.bounds);
        self.conclude(job, frame);
    }

    /// Gives again the warnings that came before a state was saved.
    pub fn repeat(&self, job: &Job, frame: u32) {
        self.nan.iter().for_each(warn);
        self.conclude(job, frame);
    }

    fn conclude(&self, job: &Job, frame: u32) {
        let bounds = self.bounds.filter(|_| frame == job.document.settings.last_frame);
        if let Some(problem) = bounds.and_then(|corners| coarse(corners.map(Vec3::from))) {
            warn(job.locate(&[problem]));
        }
    }
}

fn non_finite(cloud: &Cloud, frame: u32) -> Option<Problem> {
    let (name, row, value) = cloud.first_non_finite()?;
    let whose = match cloud.lattice() {
        Some(lattice) => format!("the voxel {:?}", lattice.place(row)),
        None => format!("particle {}", cloud.ids()[row]),
    };
    let message = format!("`{name}` is {value} for {whose} in frame {frame}");
    Some(Problem { node: NodePath::default().join(cloud.name()), ..Problem::new(message) })
}

/// Runs the job again, with probes after `clean_frame`, to find the node that began it.
fn trace(job: &Job, clean_frame: u32, bad_frame: u32) -> Option<Problem> {
    let probes = Probes { non_finite: true, ..Probes::default() };
    let probed = job.simulation(&Options { probes, ..Options::default() }).ok()?;
    let mut again = job.simulation(&Options::default()).ok()?;
    (0..clean_frame).try_for_each(|_| again.step()).ok()?;
    again.replace_program(probed.program().clone());
    let mut reports =
        (clean_frame..bad_frame).map_while(|_| again.step().ok().map(|()| again.report()));
    reports.find_map(|report| report.non_finite).map(|found| found.to_problem())
}

fn include([low, high]: &mut [Vec3; 2], cloud: &Cloud) {
    for (axis, column) in cloud.floats::<3>("position").into_iter().flatten().enumerate() {
        // In lanes that do not wait for one another, so that it vectorises.
        let (mut lows, mut highs) = ([low[axis]; 16], [high[axis]; 16]);
        let mut take = |values: &[f32]| {
            for ((low, high), &value) in lows.iter_mut().zip(&mut highs).zip(values) {
                let finite_or_nan = value + (value * 0.0);
                *low = if finite_or_nan < *low { finite_or_nan } else { *low };
                *high = if finite_or_nan > *high { finite_or_nan } else { *high };
            }
        };
        let (whole, rest) = column.as_chunks::<16>();
        whole.iter().for_each(|values| take(values));
        take(rest);
        low[axis] = lows.into_iter().fold(f32::INFINITY, f32::min);
        high[axis] = highs.into_iter().fold(f32::NEG_INFINITY, f32::max);
    }
}

/// Particles that all stay at one point give no scale to judge by.
fn coarse([low, high]: [Vec3; 2]) -> Option<Problem> {
    let reach = low.abs().max(high.abs()).max_element();
    let (gap, size) = (reach.next_up() - reach, (high - low).max_element());
    (reach > FAR && size > 0.0 && gap > COARSE * size).then(|| {
        Problem::new(format!(
            "the effect is {size} across and {reach} from the origin, where positions go in steps \
             of {gap}; move it and its meshes nearer"
        ))
    })
}
