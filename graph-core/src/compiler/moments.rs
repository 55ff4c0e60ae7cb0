//! Moments within a step. A birth reads whatever moves its emitter at its own moment, and a
//! collider reads its zone at the step's start as well as at its end.

use std::borrow::Cow;

use super::lower::Compiler;
use super::time::input;
use super::{Failed, Lowered, NodeContext, Value};
use crate::base::types::{Context, Type};
use crate::document::Datum;
use crate::ir::{Bool, Input, Int, Rotation, Scalar, Var};

impl Compiler<'_> {
    pub fn parameter(&mut self, site: usize, name: &str) -> Lowered<Value> {
        let parameter = &self.given.document.parameters[name];
        // A parameter with a bad value has been reported, and has no words.
        if parameter.ty.is_setting() {
            let value = parameter.at(self.given.frame.into());
            return self.literal(Cow::Owned(value), parameter.ty).map_err(|_| Failed(()));
        }
        let words = self.program.parameters.words(name).ok_or(Failed(()))?;
        if !parameter.keys.is_empty() || !parameter.changes.is_empty() {
            self.obstacle(site, &format!("the parameter `{name}` has keys"));
        }
        let read =
            |of: fn(usize) -> Input| Value::new(parameter.ty, words.clone().map(of).map(input));
        let value = self.between(|| read(Input::PreviousParameter), read(Input::Parameter));
        let keys = self.program.parameters.keys(name).filter(|_| !self.at_start);
        let Some((keys, lag)) = keys.and_then(|keys| Some((keys, self.steps_since_birth()?)))
        else {
            return Ok(value);
        };
        let keys = keys.in_steps(self.given.settings.substeps);
        let keyed = Value::new(value.ty, self.call(keys, (Int(input(Input::PlainStep)), lag)));
        let follows = Bool(input(Input::FollowsKeys(words.start)));
        Ok(keyed.zip(value, |keyed, value| follows.select(keyed, value)))
    }

    /// What goes from `before` to `now` in this step, at the moment that is being read. A birth
    /// that gets the whole step, as at an event, gets the value that came with it.
    fn between(&mut self, before: impl FnOnce() -> Value, now: Value) -> Value {
        if self.at_start {
            return before();
        }
        let lag = now.ty.is_float(0).then(|| self.steps_since_birth()).flatten();
        let Some(lag) = lag.filter(|lag| lag.0.known() != Some(1f32)) else { return now };
        let (lag, before) = (lag.less(1.0).select(lag, 0.0.into()), before());
        if now.ty == Type::Rotation {
            let [now, before] =
                [now, before].map(|of| Rotation([0, 1, 2, 3].map(|i| Scalar(of.vars()[i]))));
            return differ(now.into(), before.into()).select(now.blend(before, lag), now).into();
        }
        now.zip(before, |now, before| (Scalar(now) + (Scalar(before) - Scalar(now)) * lag).0)
    }

    fn with_start<R>(&mut self, at_start: bool, lower: impl FnOnce(&mut Self) -> R) -> R {
        if self.at_start == at_start {
            return lower(self);
        }
        self.at_start = at_start;
        let result = self.apart(lower);
        self.at_start = !at_start;
        result
    }
}

fn differ(a: Value, b: Value) -> Bool {
    let parts = a.vars().iter().zip(b.vars());
    parts.fold(false.into(), |any, (&a, &b)| any | !Int(a).equals(Int(b)))
}

/// The steps from the moment that is being read to the end of this one, if there are any.
pub fn lag(cx: &mut NodeContext) -> Option<Scalar> {
    if cx.compiler.at_start { Some(1.0.into()) } else { cx.compiler.steps_since_birth() }
}

/// At a birth, the seconds from it to the end of the step, which is when a mesh or a curve
/// stands as its wire gives it.
pub fn seconds_since_birth(cx: &mut NodeContext) -> Option<Scalar> {
    Some(cx.compiler.steps_since_birth()? * cx.settings().step_length())
}

/// Runs `lower` with time, and all that follows it, as they were when the step began.
pub fn at_step_start<R>(cx: &mut NodeContext, lower: impl FnOnce(&mut NodeContext) -> R) -> R {
    cx.through(|compiler, lower| compiler.with_start(true, lower), |cx| lower(cx))
}

/// Runs `lower` with them as they are at its end, whatever the moment that is being read.
pub fn at_step_end<R>(cx: &mut NodeContext, lower: impl FnOnce(&mut NodeContext) -> R) -> R {
    cx.through(
        |compiler, lower| compiler.with_start(false, |this| this.for_whole_step(lower)),
        |cx| lower(cx),
    )
}

/// Whether things did not get here from where they were a step ago; see [`Input::Cut`].
pub fn is_cut() -> Bool {
    Bool(input(Input::Cut))
}

/// A value that is known only once in a step, such as a variable, at the moment that is being
/// read. One that changes in step after step is taken to move evenly; a lone change is a jump.
pub fn glide(
    cx: &mut NodeContext,
    read: impl FnOnce(&mut NodeContext) -> Lowered<Value>,
) -> Lowered<Value> {
    if lag(cx).is_none() {
        return read(cx);
    }
    let now = cx.through(|compiler, read| compiler.with_start(false, read), |cx| read(cx))?;
    if now.context() != Context::Step || !now.ty.is_float(0) {
        return Ok(now);
    }
    let memory = memory(cx, now.vars());
    let [before, changes] = [("value", now.ty), ("changes", Type::Integer)]
        .map(|(part, ty)| recall(cx, &memory, part, ty));
    // 0 before the first step, 1 while it stands still, and 2 once it has changed.
    let changes = Int(changes.vars()[0]);
    let changed = differ(now, before) & !changes.equals(0);
    remember(cx, &memory, "value", now);
    remember(cx, &memory, "changes", (changed.to_int() + 1).into());
    let before = || before.zip(now, |before, now| changes.equals(2).select(before, now));
    Ok(cx.compiler.between(before, now))
}

/// A name for what this node keeps about `subject` from step to step. It survives edits.
pub fn memory(cx: &mut NodeContext, subject: &[Var]) -> String {
    let key = (cx.site, subject.to_vec());
    let known = cx.compiler.pending.memories.get(&key).copied();
    let name = known.unwrap_or_else(|| cx.compiler.lasting_name(cx.site));
    cx.compiler.pending.memories.insert(key, name);
    format!(".memory {name:x}")
}

/// What [`remember`] was given in the step before: at first, the type's initial value.
pub fn recall(cx: &mut NodeContext, memory: &str, part: &str, ty: Type) -> Value {
    let kept = cx.compiler.kept(&format!("{memory} {part}")).filter(|kept| kept.ty == ty);
    kept.unwrap_or_else(|| Value::constant(Datum::initial(ty)))
}

/// Keeps a per-step value for the next step, whatever the conditions.
pub fn remember(cx: &mut NodeContext, memory: &str, part: &str, value: Value) {
    // A loop may have no rounds, so what it keeps is kept again below it.
    if cx.compiler.looping.is_inside() {
        cx.compiler.look();
    }
    let name = format!("{memory} {part}");
    if cx.compiler.schema.declare_variable(&name, value.ty) == value.ty {
        cx.compiler.variables.insert(name, value);
    }
}
