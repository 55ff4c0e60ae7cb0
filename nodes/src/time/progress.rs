//! Time counted at a rate that may change: the sum of rate × step, without its rounding.
//!
//! It is rate × time, worked out in 64 bits, plus an offset that takes up each change of rate.

use floe_graph_core::base::math::as_typed;
use floe_graph_core::base::types::Context;
use floe_graph_core::ir::Elements;

use crate::prelude::*;

#[derive(Clone, Copy)]
pub struct Progress {
    pub whole: Int,
    /// From 0 to 1.
    pub part: Scalar,
    /// What changes of rate have added to rate × time, likewise in two parts.
    pub offset: (Int, Scalar),
    /// With a loop period, how many wholes fill it.
    pub period: Option<Scalar>,
}

/// What is kept from step to step.
const KEPT: [(&str, Type); 4] = [
    ("begun", Type::Bool),
    ("rate", Type::Scalar),
    ("whole", Type::Integer),
    ("part", Type::Scalar),
];

/// How far things have got at the rate in each second that `rate` reads. With a loop period, it
/// is bent so that a whole number, at least `least`, fill that.
pub fn progress(
    cx: &mut NodeContext,
    least: Option<f32>,
    rate: impl FnOnce(&mut NodeContext) -> Lowered<Scalar>,
) -> Lowered<Progress> {
    let (mut rate, settings) = (moments::at_step_end(cx, rate)?, cx.settings());
    let (mut steps, mut period, mut step) = (settings.steps_per_second(), None, time::plain_step());
    if let Some((loop_steps, least)) = settings.loop_steps().zip(least) {
        let whole = (rate.abs() * (loop_steps as f64 / steps) as f32).round().max(least);
        (rate, steps, period, step) =
            (whole * rate.sign(), loop_steps as f64, Some(whole), time::step());
    }
    if rate.0.known() == Some(0f32) {
        let (whole, part) = (0.into(), 0.0.into());
        return Ok(Progress { whole, part, offset: (whole, part), period });
    }
    let is_shared = rate.0.context() <= Context::Step;
    let is_own = !is_shared
        && rate.0.context().max(flow::live(cx).0.context()) == Context::Particle
        && matches!(elements::current(cx), Elements::Cloud(_))
        && !elements::is_visiting(cx);
    let memory = moments::memory(cx, &[rate.0]);
    let [begun, old_rate, whole, part] = KEPT.map(|(part, ty)| match is_shared {
        true => moments::recall(cx, &memory, part, ty).vars()[0],
        false => attributes::find(cx, &format!("{memory} {part}"))
            .map_or(Var::constant(0), |of| of.vars()[0]),
    });
    let kept = (Bool(begun), Scalar(old_rate), Int(whole), Scalar(part));
    let ((whole, part), offset) = cx.call(Count { steps: steps.to_bits() }, (step, rate, kept));
    let next = [Var::constant(true), rate.0, offset.0.0, offset.1.0];
    for ((part, ty), var) in KEPT.into_iter().zip(next) {
        if is_shared {
            moments::remember(cx, &memory, part, Value::new(ty, [var]));
        } else if is_own {
            cx.set(&format!("{memory} {part}"), Value::new(ty, [var]))?;
        }
    }
    let Some(lag) = moments::lag(cx) else {
        return Ok(Progress { whole, part, offset, period });
    };
    let part = part - lag * (rate / steps as f32);
    Ok(Progress { whole: whole + part.floor_to_int(), part: part.fract(), offset, period })
}

#[derive(Hash)]
struct Count {
    /// In the time that the rate is given for, as the bits of an `f64`.
    steps: u64,
}

impl Kernel for Count {
    /// The step, the rate and [`KEPT`].
    type Takes = (Int, Scalar, (Bool, Scalar, Int, Scalar));
    /// The progress and the new offset.
    type Gives = ((Int, Scalar), (Int, Scalar));

    fn run(&self, lanes: Lanes<Self>) {
        let exact = |rate: f32| {
            if rate.is_finite() { as_typed(rate.abs()).copysign(rate.into()) } else { 0.0 }
        };
        let split = |count: f64| {
            (count.floor() as i64 as i32, ((count - count.floor()) as f32).min(1f32.next_down()))
        };
        lanes.each_live(|(step, new_rate, (begun, old_rate, whole, part))| {
            let (step, steps, rate) =
                (f64::from(step), f64::from_bits(self.steps), exact(new_rate));
            let mut offset = f64::from(whole) + f64::from(part);
            if begun && old_rate != new_rate {
                // As if it changed in the middle of the step, which is exact for an even change.
                offset += (exact(old_rate) - rate) * (step - 0.5) / steps;
            }
            (split(rate * step / steps + offset), split(offset))
        });
    }
}
