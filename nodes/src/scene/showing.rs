//! How a display node says what it shows.
//!
//! While it is lowered, the node takes a typed handle on each input that it will need, and leaves a
//! function. After any step in which it ran, that function reads the handles and adds to the scene.

use std::any::Any;
use std::sync::Arc;

use floe_graph_core::base::types::Context;
use floe_graph_core::cpu::Record;
use glam::{Vec3, Vec4};

use super::columns::{Each, Look};
use super::lister::{Canvas, Once, SHOW, Show};
use crate::prelude::*;

/// A kind of input, and what the node's function gets of it.
pub(crate) trait Shown {
    type As;
    fn read(record: Record, name: &str) -> Option<Self::As>;
}

macro_rules! shown {
    ($($kind:ty => $ty:ty: $read:expr;)*) => {$(
        impl Shown for $kind {
            type As = $ty;
            fn read(record: Record, name: &str) -> Option<$ty> {
                let read: fn(Record, &str) -> Option<$ty> = $read;
                read(record, name)
            }
        }
    )*};
}

shown! {
    Bool => bool: |record, name| Some(record.flag(name));
    Int => i32: |record, name| record.integer(name);
    Scalar => f32: |record, name| record.scalar(name);
    Vector => Vec3: |record, name| record.floats(name).map(Vec3::from).filter(|v| v.is_finite());
    Colour => Vec4: |record, name| record.floats(name).map(Vec4::from);
}

impl<T: Any + Send + Sync> Shown for Shared<T> {
    type As = Arc<T>;
    fn read(record: Record, name: &str) -> Option<Arc<T>> {
        record.resource(name)
    }
}

/// The values that a node's function will read.
#[derive(Default)]
pub(crate) struct Showing {
    fields: Vec<(String, Value)>,
    /// Conditions then choose among the particles, and not whether the node shows at all.
    draws_particles: bool,
}

impl Showing {
    /// An input that is one value in a step.
    pub fn once<K: Shown>(
        &mut self,
        cx: &mut NodeContext,
        input: Input<kind::PerStep<K>>,
    ) -> Lowered<Once<K::As>> {
        let (name, value) = input.field(cx)?;
        self.fields.push((name.clone(), value));
        Ok(Once { name, read: K::read })
    }

    /// The same for a resource that the node has made.
    pub fn made<T: Any + Send + Sync>(&mut self, name: &str, made: Shared<T>) -> Once<Arc<T>> {
        self.fields.push((name.into(), Value::new(Type::Geometry, [made.0])));
        Once { name: name.into(), read: <Shared<T> as Shown>::read }
    }

    /// An input that may differ between particles, if anything is wired or typed into it.
    pub fn each<T: Typed>(
        &mut self,
        cx: &mut NodeContext,
        input: Input<T>,
    ) -> Lowered<Option<Each>> {
        let Some(value) = input.read_if_given(cx)? else { return Ok(None) };
        self.keep(cx, &input.port(cx).id, value.into()).map(Some)
    }

    /// An input that may differ between voxels. Left alone it is the attribute `otherwise`, if there
    /// is one, as the step leaves it: that costs a run nothing.
    pub fn voxels<T: Typed>(
        &mut self,
        cx: &mut NodeContext,
        input: Input<T>,
        otherwise: &str,
    ) -> Lowered<Option<Each>> {
        if input.is_given(cx) {
            return self.each(cx, input);
        }
        let Some(value) = attributes::find(cx, otherwise) else { return Ok(None) };
        if value.ty == T::TYPE && !value.is_array() {
            return Ok(Some(Each::Attribute(otherwise.into())));
        }
        let converted = value.convert(T::TYPE).ok().filter(|_| !value.is_array());
        let misfit = || input.fail(cx, format!("it needs `{otherwise}` to be {}", T::TYPE));
        let converted = converted.ok_or_else(misfit)?;
        self.keep(cx, &input.port(cx).id, converted).map(Some)
    }

    /// An input that may differ along a strand too: what it is for each particle, and the attribute
    /// that holds any arrays of it. That is `otherwise` if the input is left alone.
    pub fn along<T: Typed>(
        &mut self,
        cx: &mut NodeContext,
        input: Input<T>,
        otherwise: &str,
    ) -> Lowered<(Option<Each>, Option<String>)> {
        let port = &input.port(cx).id;
        let value: Value = match input.read_if_given(cx)? {
            Some(value) => value.into(),
            None => match attributes::find(cx, otherwise) {
                None => return Ok((None, None)),
                Some(value) if value.is_array() && value.ty == T::TYPE => {
                    return Ok((None, Some(otherwise.into())));
                }
                Some(value) => value.convert(T::TYPE).map_err(|_| {
                    input.fail(cx, format!("it needs `{otherwise}` to be {}", T::TYPE))
                })?,
            },
        };
        if !value.is_array() {
            return Ok((Some(self.keep(cx, port, value)?), None));
        }
        let name = attributes::private(cx, &format!("{port} along"));
        arrays::set(cx, &name, value)?;
        Ok((None, Some(name)))
    }

    /// A value that differs between particles goes into a hidden attribute.
    pub fn keep(&mut self, cx: &mut NodeContext, name: &str, value: Value) -> Lowered<Each> {
        if value.context() <= Context::Step {
            self.fields.push((name.into(), value));
            return Ok(Each::Field(name.into()));
        }
        let name = attributes::private(cx, name);
        cx.set(&name, value)?;
        Ok(Each::Attribute(name))
    }

    /// How far into its round something is that has gone at `rate` rounds a second all its life.
    pub fn rounds(cx: &mut NodeContext, rate: Scalar) -> Lowered<Scalar> {
        let name = attributes::private(cx, "rounds");
        attributes::declare(cx, &name, Type::Scalar);
        let rounds = cx.get::<Scalar>(&name)? + rate * time::substep(cx);
        let rounds = rounds.is_finite().select(rounds.fract(), 0.0.into());
        cx.set(&name, rounds).map(|()| rounds)
    }

    /// The cloud's particles where `mask` holds.
    pub fn particles(
        &mut self,
        cx: &mut NodeContext,
        colour: Input<Colour>,
        mask: Input<Bool>,
    ) -> Lowered<Look> {
        Ok(Look { colour: self.each(cx, colour)?, ..self.chosen(cx, mask)? })
    }

    /// The same in their own colours.
    pub fn chosen(&mut self, cx: &mut NodeContext, mask: Input<Bool>) -> Lowered<Look> {
        self.draws_particles = true;
        // A Set cannot reach particles that an If has left out. So those that are shown note the
        // frame, and the lister looks for that.
        let (shown, frame) = (flow::live(cx) & mask.read(cx)?, time::frame(cx));
        let shown_in = Some(self.keep(cx, "where", (shown.to_int() * frame).into())?);
        Ok(Look { shown_in, ..Look::default() })
    }

    /// Where `show` gives `None`, a value was unusable, and the node shows no more.
    pub fn show(
        mut self,
        cx: &mut NodeContext,
        show: impl Fn(&mut Canvas) -> Option<()> + Send + Sync + 'static,
    ) -> Lowered {
        self.made(SHOW, cx.ready(Show(Box::new(show)).into())?);
        match self.draws_particles {
            true => cx.publish_when(true.into(), SHOW, self.fields),
            false => cx.publish(SHOW, self.fields),
        }
    }
}
