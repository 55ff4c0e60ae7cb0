//! The ways in which a port is read and given: the `K` of [`Input`] and [`super::Output`].
//!
//! The IR's handles, such as `Scalar`, are kinds too, and [`Value`] is that of a port of any type.

use std::borrow::Cow;
use std::marker::PhantomData;

use super::{Input, Inputs, Lowered, Neighbours, NodeContext, Reference, Typed, Value, elements};
use crate::base::Word;
use crate::base::problem::hint;
use crate::base::types::{Context, Type};
use crate::document::{Literal, check_literal};
use crate::geometry::{Mesh, curves, grid, image};
use crate::ir::{Bool, Int, Scalar};
use crate::program::Shared;

/// A kind of input that has a value.
pub trait Readable: Sized {
    type Read;
    fn read(input: Input<Self>, cx: &mut NodeContext) -> Lowered<Self::Read>;
}

/// A kind of port whose wires carry IR values.
pub trait Wired {
    /// What an input gives the node.
    type Taken;
    /// What the node gives an output.
    type Given: Into<Value>;
    /// From a value of the port's type.
    fn take(value: Value) -> Self::Taken;
}

impl<K: Wired> Readable for K {
    type Read = K::Taken;
    fn read(input: Input<K>, cx: &mut NodeContext) -> Lowered<K::Taken> {
        cx.compiler.read(cx.site, input.index).map(K::take)
    }
}

impl<T: Typed> Wired for T {
    type Taken = T;
    type Given = T;
    fn take(value: Value) -> T {
        T::from_parts(value.parts)
    }
}

impl Wired for Value {
    type Taken = Self;
    type Given = Self;
    fn take(value: Self) -> Self {
        value
    }
}

impl Wired for Neighbours {
    type Taken = Self;
    type Given = Self;
    fn take(value: Value) -> Self {
        Self(value.parts[0])
    }
}

impl Wired for Reference {
    type Taken = Self;
    type Given = Self;
    fn take(value: Value) -> Self {
        Self { ty: value.ty, id: Int(value.parts[0]) }
    }
}

macro_rules! resources {
    ($($name:ident: $ty:ty),*) => {$(
        pub type $name = Shared<$ty>;

        impl From<$name> for Value {
            fn from(shared: $name) -> Self {
                Self::new(Type::$name, [shared.0])
            }
        }

        impl Wired for $name {
            type Taken = Self;
            type Given = Self;
            fn take(value: Value) -> Self {
                Shared(value.parts[0], PhantomData)
            }
        }
    )*};
}

resources!(Geometry: Mesh, Curve: curves::Curve, Image: image::Image, Grid: grid::Grid);

/// It is run, not read.
pub enum Execute {}

/// One value in each step, as the inputs of builders and records are.
pub struct PerStep<K>(PhantomData<K>);

impl<K: Wired> Readable for PerStep<K> {
    type Read = K::Taken;
    fn read(input: Input<Self>, cx: &mut NodeContext) -> Lowered<K::Taken> {
        let site = cx.site;
        let value = cx.compiler.for_whole_step(|compiler| compiler.read(site, input.index))?;
        if value.is_array() {
            return Err(input.fail(cx, "it takes one value, but the wire carries an array"));
        }
        if value.context() > Context::Step {
            let message = "it takes one value, but the wire carries one for each particle; \
                reduce them with Sum, Average, Minimum or Maximum";
            return Err(input.fail(cx, message));
        }
        Ok(K::take(value))
    }
}

/// A number that the program's shape depends on. It may come from arithmetic on parameters, and
/// changing those then compiles the graph again.
pub struct Fixed<K>(PhantomData<K>);

/// A kind that can be [`Fixed`].
pub trait Single {
    type Known: Word;
}

impl Single for Bool {
    type Known = bool;
}

impl Single for Int {
    type Known = i32;
}

impl Single for Scalar {
    type Known = f32;
}

impl<K: Single> Readable for Fixed<K> {
    type Read = K::Known;
    fn read(input: Input<Self>, cx: &mut NodeContext) -> Lowered<K::Known> {
        let var = input.cast::<PerStep<Value>>().read(cx)?.vars()[0];
        let message = "it cannot change while the graph runs; type in a value, or use a \
            parameter without keys";
        cx.fix(var).ok_or_else(|| input.fail(cx, message))
    }
}

fn setting<'d, K>(input: Input<K>, cx: &mut NodeContext<'_, 'd>) -> Lowered<Cow<'d, Literal>> {
    let index = input.cast::<Value>().read(cx)?.setting_index();
    let (literal, port) = (cx.compiler.settings[index].clone(), input.port(cx));
    if port.ty == Type::Choice {
        check_literal(&literal, port.ty, &port.choices).map_err(|fault| input.fail(cx, fault))?;
    }
    Ok(literal)
}

/// A text, a path or a choice.
pub enum Text {}

impl Readable for Text {
    type Read = String;
    fn read(input: Input<Self>, cx: &mut NodeContext) -> Lowered<String> {
        Ok(setting(input, cx)?.as_text().unwrap_or_default().into())
    }
}

/// A ramp (`N` = 2), points (3) or a gradient (5).
pub enum Rows<const N: usize> {}

impl<const N: usize> Readable for Rows<N> {
    type Read = Vec<[f32; N]>;
    fn read(input: Input<Self>, cx: &mut NodeContext) -> Lowered<Self::Read> {
        let rows = setting(input, cx)?.as_rows().unwrap_or_default();
        Ok(rows.into_iter().map(|row| row.map(|number| number as f32)).collect())
    }
}

/// The name of an attribute or a variable.
pub enum Name {}

impl Readable for Name {
    type Read = String;
    fn read(input: Input<Self>, cx: &mut NodeContext) -> Lowered<String> {
        let name = input.cast::<Text>().read(cx)?;
        let fault = match name.trim() {
            "" => "type in a name",
            trimmed if trimmed != name => "a name cannot start or end with a space",
            _ if name.contains('.') => {
                "a name cannot hold a `.`; for a vector's parts, use Split Vector"
            }
            _ if name.contains(char::is_control) => "a name cannot hold a line break or a tab",
            _ => return Ok(name),
        };
        Err(input.fail(cx, fault))
    }
}

/// The name of a cloud, read as its index. Empty, it is the node's own.
pub enum Cloud {}

impl Readable for Cloud {
    type Read = usize;
    fn read(input: Input<Self>, cx: &mut NodeContext) -> Lowered<usize> {
        let name = input.cast::<Text>().read(cx)?;
        let names = cx.compiler.program.clouds.iter().map(|cloud| &*cloud.name);
        match names.clone().position(|known| known == name) {
            Some(cloud) => Ok(cloud),
            None if name.is_empty() => Ok(elements::own_cloud(cx)),
            None if name == ".." => {
                let own = elements::own_cloud(cx);
                let mut outer =
                    cx.compiler.scopes.iter().rev().filter_map(|of| of.elements.cloud());
                let lost = "`..` is the cloud that an In Cloud stands in, and this is under none";
                outer.find(|&cloud| cloud != own).ok_or_else(|| input.fail(cx, lost))
            }
            None => {
                let hint = hint(&name, "the clouds are", names);
                Err(input.fail(cx, format!("there is no cloud `{name}`{hint}")))
            }
        }
    }
}
