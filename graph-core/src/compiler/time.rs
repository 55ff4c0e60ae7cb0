//! What changes from step to step: time, ages, events and random numbers.

use super::attributes::{Scope, add};
use super::loops::Slice;
use super::lower::Compiler;
use super::{NodeContext, attributes, moments};
use crate::base::types::Type;
use crate::document::attributes::{AGE, AGE_ERROR, BORN, SHARE};
use crate::ir::{Bool, Elements, Formula, Input, Int, Op, Scalar, Var, Vector};

pub(super) fn input(input: Input) -> Var {
    add(Op::Input(input), &[])
}

impl Compiler<'_> {
    /// Ages a cloud's particles, and gives last step's newborns a whole step.
    pub fn begin_step(&mut self) {
        if self.stored(SHARE).is_some() {
            self.bind(SHARE, Scalar::from(1.0).into());
        }
        if self.stored(AGE).is_some() {
            // Kahan's sum: a plain one is seconds out within an hour.
            let step = self.given.settings.step_length() - self.standard::<Scalar>(AGE_ERROR);
            let before = self.standard::<Scalar>(AGE);
            let (age, error) = (before + step, (before + step - before) - step);
            self.bind(AGE, age.into());
            self.bind(AGE_ERROR, error.is_finite().select(error, 0.0.into()).into());
        }
        if self.stored(BORN).is_some() {
            let born = (Int::from(0) - self.standard::<Int>(BORN)).max(0);
            self.bind(BORN, born.into());
        }
    }

    /// Does the same for an emitter's newborns.
    pub fn begin_life(&mut self) {
        self.emissions += 1;
        if self.stored(AGE).is_some() {
            let age = self.substep();
            self.bind(AGE, age.into());
        }
        if self.stored(BORN).is_some() {
            self.bind(BORN, Int::from(-self.emissions).into());
        }
    }

    pub fn substep(&mut self) -> Scalar {
        let share = if self.whole_step { 1.0.into() } else { self.standard::<Scalar>(SHARE) };
        self.sliced(share) * self.given.settings.step_length()
    }

    fn sliced(&self, steps: Scalar) -> Scalar {
        self.slice().map_or(steps, |slice| steps * slice.length)
    }

    fn slice(&self) -> Option<Slice> {
        self.look();
        self.looping.slice
    }

    /// At a birth, the steps from the moment of birth to the end of this one.
    pub fn steps_since_birth(&mut self) -> Option<Scalar> {
        self.is_at_birth().then(|| self.standard(SHARE))
    }

    /// Asking is no [look](Self::look): what lasts is kept apart by the answer.
    pub fn is_at_birth(&self) -> bool {
        let is_newborn = |scope: &Scope| matches!(scope.elements, Elements::Newborn(_));
        !self.whole_step && self.scopes.last().is_some_and(is_newborn)
    }

    /// Runs `lower` so that time, the substep and parameters are one value for all particles.
    pub fn for_whole_step<R>(&mut self, lower: impl FnOnce(&mut Self) -> R) -> R {
        if self.whole_step {
            return lower(self);
        }
        self.whole_step = true;
        let result = self.apart(lower);
        self.whole_step = false;
        result
    }

    pub fn obstacle(&mut self, site: usize, why: &str) {
        if self.observing {
            // The node must be lowered again for any reader that does more than look.
            return self.look();
        }
        if self.is_settled() {
            self.obstacles.insert((site, why.into()));
        }
    }
}

/// Seconds that the particle lives in this step: less than a step for a newborn.
pub fn substep(cx: &mut NodeContext) -> Scalar {
    cx.compiler.substep()
}

/// Seconds in the step, or under Substeps in its slice: the same for every particle.
pub fn whole_substep(cx: &NodeContext) -> Scalar {
    sliced(cx, 1.0.into()) * cx.settings().step_length()
}

/// Some share of the step, or under Substeps the same share of the slice, in steps.
pub fn sliced(cx: &NodeContext, share: Scalar) -> Scalar {
    cx.compiler.sliced(share)
}

/// Seconds before the end of the step, from those before the end of any slice of it.
pub fn before_step_end(cx: &NodeContext, ago: Scalar) -> Scalar {
    cx.compiler.slice().map_or(ago, |slice| ago + slice.rest * cx.settings().step_length())
}

/// Whether the particle has not come past this point of the steps before.
pub fn is_newborn(cx: &mut NodeContext) -> Bool {
    attributes::declare(cx, BORN, Type::Integer);
    let born = cx.compiler.standard::<Int>(BORN);
    born.less(0) | Int::from(cx.compiler.emissions).less(born)
}

/// Seconds at the end of the step; at a birth, the moment of that birth.
pub fn now(cx: &mut NodeContext) -> Scalar {
    let time = Scalar(input(Input::Time));
    let step = cx.settings().step_length();
    moments::lag(cx).map_or(time, |back| time - back * step)
}

/// Lowers values as they were when each particle was `seconds` younger, or was born.
pub fn younger_by<R>(
    cx: &mut NodeContext,
    seconds: f32,
    lower: impl FnOnce(&mut NodeContext) -> R,
) -> R {
    if cx.compiler.stored(AGE).is_none() {
        return lower(cx);
    }
    let age: Scalar = cx.compiler.standard(AGE);
    cx.compiler.bind(AGE, (age - seconds).max(0.0).into());
    let lowered = lower(cx);
    cx.compiler.bind(AGE, age.into());
    lowered
}

pub fn frame(cx: &NodeContext) -> Int {
    Int(input(if cx.compiler.at_start { Input::PreviousFrame } else { Input::Frame }))
}

/// The step's number, wrapped by the loop period.
pub fn step() -> Int {
    Int(input(Input::Step))
}

pub fn plain_step() -> Int {
    Int(input(Input::PlainStep))
}

/// Whether anything but constants and parameters decides a per-step value.
pub fn varies(var: Var) -> bool {
    Formula::of(var).is_none()
}

/// Notes that this node may keep the effect from looping exactly.
pub fn prevents_loop(cx: &mut NodeContext, why: &str) {
    cx.compiler.obstacle(cx.site, why);
}

/// Runs `lower` for a node that only looks, so that nothing it reads can prevent a loop.
pub fn observing<R>(cx: &mut NodeContext, lower: impl FnOnce(&mut NodeContext) -> R) -> R {
    let observing = std::mem::replace(&mut cx.compiler.observing, true);
    let result = cx.through(|compiler, lower| compiler.apart(lower), |cx| lower(cx));
    cx.compiler.observing = observing;
    result
}

/// How many events with this name there are in the step, and the last one's position and value.
pub fn event(cx: &mut NodeContext, name: &str) -> (Int, Vector, Scalar) {
    prevents_loop(cx, "events do not repeat");
    let names = &mut cx.compiler.program.event_names;
    let name = names.iter().position(|known| known == name).unwrap_or_else(|| {
        names.push(name.into());
        names.len() - 1
    });
    let fields = [0, 1, 2, 3, 4].map(|field| input(Input::Event { name, field }));
    (Int(fields[0]), Vector::from_vars(&fields[1..]), Scalar(fields[4]))
}
