//! What declaring a port gives a node: the one way to read it, run it or give it.
//!
//! ```
//! # use floe_graph_core::compiler::{Inputs, library::{NodeType, Port}};
//! let node = &mut NodeType::new("scale_vector", "Scale Vector", "Multiplies a vector.");
//! let vector = Port::vector("vector", "The vector.").input(node);
//! let factor = Port::scalar("factor", "The number.").default(1).input(node);
//! let result = Port::vector("result", "The product.").output(node);
//! node.gives(result, move |cx| Ok(vector.read(cx)? * factor.read(cx)?));
//! ```
//!
//! A port that is taken for another type does not compile:
//!
//! ```compile_fail
//! # use floe_graph_core::compiler::{Inputs, library::{NodeType, Port}};
//! # let node = &mut NodeType::new("", "", "");
//! let (factor, result) = (Port::scalar("f", "").input(node), Port::vector("r", "").output(node));
//! node.gives(result, move |cx| factor.read(cx));
//! ```

use std::fmt::Display;
use std::marker::PhantomData;

use super::flatten::Feed;
use super::kind::{Execute, PerStep, Readable, Wired};
use super::library::Port;
use super::{Failed, Fix, Lowered, NodeContext, Typed, Value};
use crate::base::problem::Problem;
use crate::base::types::{Context, Type};
use crate::document::Node;

macro_rules! handles {
    ($($(#[$about:meta])* $name:ident),*) => {$(
        $(#[$about])*
        pub struct $name<K> {
            pub(super) index: usize,
            kind: PhantomData<fn() -> K>,
        }

        impl<K> $name<K> {
            pub(super) fn at(index: usize) -> Self {
                Self { index, kind: PhantomData }
            }
        }

        impl<K> Copy for $name<K> {}

        impl<K> Clone for $name<K> {
            fn clone(&self) -> Self {
                *self
            }
        }
    )*};
}

handles! {
    /// An input of the node that declared it, of the [kind](super::kind) `K`.
    Input,
    Output
}

/// An input, or a tuple or an array of them, which is read from left to right.
pub trait Inputs: Copy {
    type Read;
    /// Lowers whatever is wired in, there and then, so it sees the attributes as they stand.
    fn read(self, cx: &mut NodeContext) -> Lowered<Self::Read>;
}

impl<K: Readable> Inputs for Input<K> {
    type Read = K::Read;
    fn read(self, cx: &mut NodeContext) -> Lowered<K::Read> {
        K::read(self, cx)
    }
}

impl<I: Inputs, const N: usize> Inputs for [I; N] {
    type Read = [I::Read; N];
    fn read(self, cx: &mut NodeContext) -> Lowered<Self::Read> {
        let mut values = [const { None }; N];
        for (value, input) in values.iter_mut().zip(self) {
            *value = Some(input.read(cx)?);
        }
        Ok(values.map(|value| value.expect("each was read")))
    }
}

macro_rules! tuples {
    ($(($($name:ident $index:tt),*)),*) => {$(
        impl<$($name: Inputs),*> Inputs for ($($name,)*) {
            type Read = ($($name::Read,)*);
            fn read(self, cx: &mut NodeContext) -> Lowered<Self::Read> {
                Ok(($(self.$index.read(cx)?,)*))
            }
        }
    )*};
}

tuples!(
    (A 0, B 1), (A 0, B 1, C 2), (A 0, B 1, C 2, D 3), (A 0, B 1, C 2, D 3, E 4),
    (A 0, B 1, C 2, D 3, E 4, F 5)
);

/// Inputs that are brought to one type; see [`Value::unify`].
#[derive(Clone, Copy)]
pub struct Unified<const N: usize>(pub [Input<Value>; N]);

impl<const N: usize> Inputs for Unified<N> {
    type Read = [Value; N];
    fn read(self, cx: &mut NodeContext) -> Lowered<[Value; N]> {
        let mut values = self.0.read(cx)?;
        Value::unify(&mut values).map_err(|why| cx.fail(format!("it {why}")))?;
        Ok(values)
    }
}

impl<K> Input<K> {
    pub(super) fn cast<L>(self) -> Input<L> {
        Input::at(self.index)
    }

    pub fn port<'d>(self, cx: &NodeContext<'_, 'd>) -> &'d Port {
        &cx.compiler.type_of(cx.site).inputs[self.index]
    }

    /// Reports a problem with this input. Return the result as the error.
    pub fn fail(self, cx: &mut NodeContext, message: impl Display) -> Failed {
        let port = self.port(cx);
        cx.compiler.fail(cx.site, Some(&port.id), message)
    }

    /// Reports a problem that typing one value in would mend.
    pub fn fail_with_fix(self, cx: &mut NodeContext, message: String, fix: Fix) -> Failed {
        let (node, port) = (cx.compiler.site(cx.site).path.clone(), Some(self.port(cx).id.clone()));
        cx.compiler.fixes.insert(Problem { node, port, message: message.clone() }, fix);
        self.fail(cx, message)
    }

    /// Its feed, followed out through the compounds that merely pass it in.
    fn outermost_feed<'d>(self, cx: &NodeContext<'_, 'd>) -> (&'d Port, &'d Feed<'d>) {
        let (mut site, mut input) = (cx.site, self.index);
        loop {
            let feed = &cx.compiler.site(site).feeds[input];
            if let Feed::Wires(wires) = feed
                && let [(source, output)] = wires[..]
                && cx.compiler.site(source).node.ty == Node::INPUTS
                && let Some(parent) = cx.compiler.site(source).parent
            {
                (site, input) = (parent, output);
            } else {
                return (&cx.compiler.type_of(site).inputs[input], feed);
            }
        }
    }

    /// Whether it has a wire, a parameter or a typed-in value. A wire from an empty input of the
    /// compound around the node counts only if that input has a default.
    pub fn is_given(self, cx: &NodeContext) -> bool {
        match (&cx.compiler.site(cx.site).feeds[self.index], self.outermost_feed(cx)) {
            (Feed::Default, _) => false,
            (_, (outer, Feed::Default)) => outer.default.is_some() || outer.attribute.is_some(),
            _ => true,
        }
    }

    /// The inputs of the node that is wired in, by id: what it compared.
    pub fn inputs_behind(self, cx: &mut NodeContext) -> Vec<(String, Value)> {
        let Feed::Wires(wires) = self.outermost_feed(cx).1 else { return Vec::new() };
        let source = wires[0].0;
        let inputs = cx.compiler.type_of(source).inputs.iter().enumerate();
        let shown = inputs.filter(|(_, port)| port.ty.fits(Type::Any) && !port.deferred);
        // A compound's input may only make sense where another of its outputs is read.
        let problems = std::mem::take(&mut cx.compiler.problems);
        let values = shown.filter_map(|(input, port)| {
            let value = cx.compiler.apart(|compiler| compiler.read(source, input)).ok()?;
            (value.ty.is_data() && value.context() < Context::Neighbour)
                .then(|| (port.id.clone(), value))
        });
        let values = values.collect();
        cx.compiler.problems = problems;
        values
    }
}

impl<K: Readable> Input<K> {
    pub fn read_if_given(self, cx: &mut NodeContext) -> Lowered<Option<K::Read>> {
        self.is_given(cx).then(|| self.read(cx)).transpose()
    }
}

impl Input<Execute> {
    /// Runs what is wired in, from top to bottom.
    pub fn run(self, cx: &mut NodeContext) {
        cx.compiler.run_port(cx.site, self.index);
    }
}

impl Input<Value> {
    /// For a node that finds out which type it needs.
    pub fn read_as<T: Typed>(self, cx: &mut NodeContext) -> Lowered<T> {
        T::from_value(self.read(cx)?).map_err(|misfit| self.fail(cx, misfit))
    }
}

impl<K> Input<PerStep<K>> {
    /// As a field of a record, under the port's id.
    pub fn field(self, cx: &mut NodeContext) -> Lowered<(String, Value)> {
        Ok((self.port(cx).id.clone(), self.cast::<PerStep<Value>>().read(cx)?))
    }
}

impl<K: Wired> Output<K> {
    pub fn give(self, cx: &mut NodeContext, value: K::Given) -> Lowered {
        let port = &cx.compiler.type_of(cx.site).outputs[self.index];
        let value = super::arrays::even(value.into()).convert(port.ty);
        let fail = |misfit| cx.compiler.fail(cx.site, Some(&port.id), misfit);
        cx.outputs[self.index] = Some(value.map_err(fail)?);
        Ok(())
    }

    /// Whether anything is wired to it.
    pub fn is_read(self, cx: &NodeContext) -> bool {
        cx.compiler.site(cx.site).wired >> self.index & 1 != 0
    }
}
