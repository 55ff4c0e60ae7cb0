//! Notices results that are not what they seem: NaNs, and positions too far out to be precise.

use floe_graph_core::base::NodePath;
use floe_graph_core::base::problem::Problem;
use floe_graph_core::compiler::Options;
use floe_graph_core::cpu::State;
use floe_graph_core::program::Cloud;
use floe_graph_core::program::probes::Probes;
use glam::Vec3;

use super::Job;

/// Looking at every particle costs about as much as a simple frame, so above this many it is done
/// only every [`SELDOM`] frames, and in the last.
const MANY: usize = 20_000;
const SELDOM: u32 = 32;
/// Positions are coarse if the gap between one and the next is more than this share of the effect.
const COARSE: f32 = 1e-4;
/// An effect that is nearer to the origin than this is taken to be tiny on purpose.
const FAR: f32 = 64.0;

#[derive(Default)]
pub(super) struct Watch {
    /// The last frame in which all was seen to be finite.
    clean_frame: u32,
    warned_of_nan: bool,
    /// The corners of a box round everywhere that a particle has been seen.
    bounds: Option<[Vec3; 2]>,
}

impl Watch {
    /// Call after each frame. No warning comes twice.
    pub fn look(&mut self, job: &Job, state: &State) -> Vec<Problem> {
        let (frame, clouds) = (state.frame(), state.clouds());
        let is_last = frame == job.document.settings.last_frame;
        let is_cheap = clouds.iter().map(Cloud::len).sum::<usize>() <= MANY;
        let is_due = is_last || frame % SELDOM == 1;
        let mut problems = Vec::new();
        if (is_due || is_cheap) && !self.warned_of_nan {
            if let Some(found) = clouds.iter().find_map(|cloud| non_finite(cloud, frame)) {
                problems.push(trace(job, self.clean_frame, frame).unwrap_or(found));
                self.warned_of_nan = true;
            }
            self.clean_frame = frame;
        }
        if is_due || is_cheap {
            let bounds = self.bounds.get_or_insert([Vec3::INFINITY, Vec3::NEG_INFINITY]);
            clouds.iter().for_each(|cloud| include(bounds, cloud));
            problems.extend(coarse(*bounds).filter(|_| is_last));
        }
        problems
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
