//! Time counted at a rate that may change: the sum of rate × step, without its rounding.
//!
//! It is rate × time, worked out in 64 bits, plus an offset that takes up each change of rate.

use floe_graph_core::base::Word;
use floe_graph_core::base::math::as_typed;
use floe_graph_core::base::types::Context;
use floe_graph_core::ir::Elements;
use floe_graph_core::program::{Kernel, Lanes};

use crate::prelude::*;

#[derive(Clone, Copy)]
pub struct Progress {
    pub whole: Int,
    /// From 0 to 1.
    pub part: Scalar,
    /// What changes of rate have added to rate × time, likewise in two parts.
    pub offset: [Var; 2],
    /// With a loop period, how many wholes fill it.
    pub period: Option<Scalar>,
}

/// What is kept from step to step, as [`Count`] takes and gives it.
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
    let (mut rate, settings) = (cx.at_step_end(rate)?, cx.settings());
    let (mut steps, mut period, mut step) = (settings.steps_per_second(), None, cx.plain_step());
    if let Some((loop_steps, least)) = settings.loop_steps().zip(least) {
        let whole = (rate.abs() * (loop_steps as f64 / steps) as f32).round().max(least);
        (rate, steps, period, step) =
            (whole * rate.sign(), loop_steps as f64, Some(whole), cx.step());
    }
    if rate.0.known() == Some(0f32) {
        return Ok(Progress {
            whole: 0.into(),
            part: 0.0.into(),
            offset: [Var::constant(0); 2],
            period,
        });
    }
    let is_shared = rate.0.context() <= Context::Step;
    let is_own = rate.0.context().max(cx.live().0.context()) == Context::Particle
        && matches!(cx.elements(), Elements::Cloud(_))
        && !cx.is_visiting();
    let memory = cx.memory(&[rate.0]);
    let kept = KEPT.map(|(part, ty)| match is_shared {
        true => cx.recall(&memory, part, ty).vars()[0],
        false => cx.find(&format!("{memory} {part}")).map_or(Var::constant(0), |of| of.vars()[0]),
    });
    let arguments = [&[step.0, rate.0], &kept[..]].concat();
    let [whole, part, offset_whole, offset_part] = cx.call(Count { steps }, &arguments);
    let next = [Var::constant(true), rate.0, offset_whole, offset_part];
    for ((part, ty), var) in KEPT.into_iter().zip(next) {
        if is_shared {
            cx.remember(&memory, part, Value::new(ty, [var]));
        } else if is_own {
            cx.set(&format!("{memory} {part}"), Value::new(ty, [var]))?;
        }
    }
    let offset = [offset_whole, offset_part];
    let Some(lag) = cx.lag() else {
        return Ok(Progress { whole: Int(whole), part: Scalar(part), offset, period });
    };
    let part = Scalar(part) - lag * (rate / steps as f32);
    Ok(Progress { whole: Int(whole) + part.floor_to_int(), part: part.fract(), offset, period })
}

/// The step, the rate and [`KEPT`] → the progress and the new offset, each as a whole and a part.
#[derive(Debug)]
struct Count {
    /// In the time that the rate is given for.
    steps: f64,
}

impl Kernel for Count {
    fn run(&self, lanes: &mut Lanes) {
        let [steps, begun, wholes] = [0, 2, 4].map(|at| lanes.argument::<i32>(at));
        let [rates, old_rates, parts] = [1, 3, 5].map(|at| lanes.argument::<f32>(at));
        let exact = |rate: f32| {
            if rate.is_finite() { as_typed(rate.abs()).copysign(rate.into()) } else { 0.0 }
        };
        let split = |count: f64| {
            let part = ((count - count.floor()) as f32).min(1f32.next_down());
            [count.floor() as i64 as u32, part.word()]
        };
        lanes.each_live(|i| {
            let (step, rate) = (f64::from(steps[i]), exact(rates[i]));
            let mut offset = f64::from(wholes[i]) + f64::from(parts[i]);
            if begun[i] != 0 && old_rates[i] != rates[i] {
                // As if it changed in the middle of the step, which is exact for an even change.
                offset += (exact(old_rates[i]) - rate) * (step - 0.5) / self.steps;
            }
            let ([a, b], [c, d]) = (split(rate * step / self.steps + offset), split(offset));
            [a, b, c, d]
        });
    }
}
