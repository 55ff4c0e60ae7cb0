//! How a display node says what it shows.
//!
//! While it is lowered, the node takes a typed handle on each input that it will need, and leaves a
//! function. After any step in which it ran, that function reads the handles and adds to the scene.

use std::any::Any;
use std::sync::Arc;

use floe_graph_core::base::Resource;
use floe_graph_core::base::types::Context;
use floe_graph_core::cpu::Record;
use glam::{Vec3, Vec4};

use super::columns::{Each, Look};
use super::lister::{Canvas, Once, SHOW, Show};
use crate::prelude::*;

/// What an input that is one value in a step can be read as.
pub(crate) trait Shown: Sized {
    fn read(record: Record, port: &str) -> Option<Self>;
}

macro_rules! shown {
    ($($ty:ty: $read:expr;)*) => {$(
        impl Shown for $ty {
            fn read(record: Record, port: &str) -> Option<Self> {
                let read: fn(Record, &str) -> Option<Self> = $read;
                read(record, port)
            }
        }
    )*};
}

shown! {
    bool: |record, port| Some(record.flag(port));
    i32: |record, port| record.integer(port);
    f32: |record, port| record.scalar(port);
    Vec3: |record, port| record.floats(port).map(Vec3::from_array).filter(|v| v.is_finite());
    Vec4: |record, port| record.floats(port).map(Vec4::from_array);
}

impl<T: Any + Send + Sync> Shown for Arc<T> {
    fn read(record: Record, port: &str) -> Option<Self> {
        record.resource(port)
    }
}

/// The values that a node's function will read.
#[derive(Default)]
pub(crate) struct Showing {
    fields: Vec<(&'static str, Value)>,
    /// Conditions then choose among the particles, and not whether the node shows at all.
    draws_particles: bool,
}

impl Showing {
    /// An input that is one value in a step.
    pub fn once<T: Shown>(&mut self, cx: &mut NodeContext, port: &'static str) -> Lowered<Once<T>> {
        Ok(self.made(port, cx.per_step(port)?))
    }

    /// The same for a value that the node has made.
    pub fn made<T: Shown>(&mut self, name: &'static str, value: Value) -> Once<T> {
        self.fields.push((name, value));
        Once { name, read: T::read }
    }

    /// An input that may differ between particles, if anything is wired or typed into it.
    pub fn each(&mut self, cx: &mut NodeContext, port: &'static str) -> Lowered<Option<Each>> {
        if !cx.is_given(port) {
            return Ok(None);
        }
        let value = cx.value(port)?;
        self.keep(cx, port, value).map(Some)
    }

    /// A value that differs between particles goes into a hidden attribute.
    pub fn keep(
        &mut self,
        cx: &mut NodeContext,
        port: &'static str,
        value: Value,
    ) -> Lowered<Each> {
        if value.context() <= Context::Step {
            self.fields.push((port, value));
            return Ok(Each::Field(port));
        }
        let name = format!(".draw {:08x} {port}", cx.stream());
        cx.set(&name, value)?;
        Ok(Each::Attribute(name))
    }

    /// The cloud's particles, by the inputs `colour` and `where`.
    pub fn particles(&mut self, cx: &mut NodeContext) -> Lowered<Look> {
        self.draws_particles = true;
        let colour = self.each(cx, "colour")?;
        // A Set cannot reach particles that an If has left out. So those that are shown note the
        // frame, and the lister looks for that.
        let (shown, frame) = (cx.live() & cx.bool("where")?, cx.frame());
        let shown_in = Some(self.keep(cx, "where", (shown.to_int() * frame).into())?);
        Ok(Look { colour, shown_in, ..Look::default() })
    }

    /// Where `show` gives `None`, a value was unusable, and the node shows no more.
    pub fn show(
        mut self,
        cx: &mut NodeContext,
        show: impl Fn(&mut Canvas) -> Option<()> + Send + Sync + 'static,
    ) -> Lowered {
        self.fields.push((SHOW, cx.ready(Type::Geometry, Resource::new(Show(Box::new(show))))?));
        match self.draws_particles {
            true => cx.publish_when(true.into(), SHOW, self.fields),
            false => cx.publish(SHOW, self.fields),
        }
    }
}
