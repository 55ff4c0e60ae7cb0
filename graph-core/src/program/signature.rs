//! The types in which an intrinsic declares what it takes and gives.
//!
//! One declaration has three forms: the handles that the node passes, the columns that the
//! executor holds, and the plain values that the implementation works on.
//!
//! | Handle | Plain |
//! |---|---|
//! | `Bool`, `Int`, `Scalar`, `Var` | `bool`, `i32`, `f32`, `u32` |
//! | `Vector`, `Rotation`, `Colour`, `Location` | `Vec3`, `Quat`, `[f32; 4]`, a mesh's `Location` |
//! | [`Shared`] | [`Held`] |
//! | [`Each`] | [`Rows`] |
//! | A tuple, `Option`, `Vec` or [`signature!`] of handles | The same, of their plain values |

use std::any::Any;

use glam::{Quat, Vec3};

use super::{Held, Shared};
use crate::base::{Resource, Word};
use crate::geometry;
use crate::ir::{Bool, Colour, Int, Location, Rotation, Scalar, Var, Vector};

/// One component of an argument, for every row.
pub trait Component: Copy {
    fn word(self, row: usize) -> u32;
}

/// Hands out an intrinsic's arguments in the order that the node passed them.
pub trait Supply<'a> {
    type Component: Component;

    fn component(&mut self) -> Self::Component;
    fn resource(&mut self) -> &'a Resource;
}

/// What an intrinsic can take.
pub trait Takes: 'static {
    type Columns<'a, C: Component>: Clone;
    type Plain<'a, C: Component>;

    fn pass(self, vars: &mut Vec<Var>);
    fn columns<'a, S: Supply<'a>>(supply: &mut S) -> Self::Columns<'a, S::Component>;
    fn at<'a, C: Component>(columns: &Self::Columns<'a, C>, row: usize) -> Self::Plain<'a, C>;
}

/// What a kernel can give.
pub trait Gives: 'static {
    const WORDS: usize;
    type Room<'a>;
    type Answer;

    fn receive(next: &mut impl FnMut() -> Var) -> Self;
    fn room<'a>(next: &mut impl Iterator<Item = &'a mut [u32]>) -> Self::Room<'a>;
    fn store(room: &mut Self::Room<'_>, lane: usize, answer: Self::Answer);
}

pub type Answer<T> = <T as Gives>::Answer;

/// Each handle and plain value is written once, and serves as a pattern and as an expression.
macro_rules! leaves {
    ($($ty:ty, $plain:ty, $words:literal: $($part:ident)+ => $handle:tt, $value:tt;)*) => {$(
        #[allow(unused_parens)]
        impl Takes for $ty {
            type Columns<'a, C: Component> = [C; $words];
            type Plain<'a, C: Component> = $plain;

            fn pass(self, vars: &mut Vec<Var>) {
                let $handle = self;
                vars.extend([$($part),+]);
            }

            #[inline(always)]
            fn columns<'a, S: Supply<'a>>(supply: &mut S) -> Self::Columns<'a, S::Component> {
                $(let $part = supply.component();)+
                [$($part),+]
            }

            #[inline(always)]
            fn at<'a, C: Component>(of: &Self::Columns<'a, C>, row: usize) -> Self::Plain<'a, C> {
                let [$($part),+] = *of;
                $(let $part = Word::from_word($part.word(row));)+
                $value
            }
        }

        #[allow(unused_parens)]
        impl Gives for $ty {
            const WORDS: usize = $words;
            type Room<'a> = [&'a mut [u32]; $words];
            type Answer = $plain;

            fn receive(next: &mut impl FnMut() -> Var) -> Self {
                $(let $part = next();)+
                $handle
            }

            #[inline(always)]
            fn room<'a>(next: &mut impl Iterator<Item = &'a mut [u32]>) -> Self::Room<'a> {
                $(let $part = next.next().expect("the call has the signature's results");)+
                [$($part),+]
            }

            #[inline(always)]
            fn store([$($part),+]: &mut Self::Room<'_>, lane: usize, answer: $plain) {
                [$($part[lane]),+] = { let $value = answer; [$(Word::word($part)),+] };
            }
        }
    )*};
}

leaves! {
    Var, u32, 1: x => x, x;
    [Var; 4], [u32; 4], 4: x y z w => [x, y, z, w], [x, y, z, w];
    Bool, bool, 1: x => (Bool(x)), x;
    Int, i32, 1: x => (Int(x)), x;
    Scalar, f32, 1: x => (Scalar(x)), x;
    Vector, Vec3, 3: x y z => (Vector([Scalar(x), Scalar(y), Scalar(z)])), (Vec3 { x, y, z });
    Rotation, Quat, 4: x y z w =>
        (Rotation([Scalar(x), Scalar(y), Scalar(z), Scalar(w)])), (Quat { x, y, z, w });
    Colour, [f32; 4], 4: r g b a =>
        (Colour([Scalar(r), Scalar(g), Scalar(b), Scalar(a)])), [r, g, b, a];
    Location, geometry::Location, 3: triangle u v =>
        (Location { triangle: Int(triangle), u: Scalar(u), v: Scalar(v) }),
        (geometry::Location { triangle, u, v });
}

/// Declares arguments or results by name, for where two have one type and could be swapped.
/// The one struct holds handles in the node, and plain values in the implementation.
#[macro_export]
macro_rules! signature {
    ($(#[$doc:meta])* $vis:vis struct $name:ident {
        $($(#[$about:meta])* $field:ident: $ty:ty),+ $(,)?
    }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Default, PartialEq)]
        #[allow(non_camel_case_types)]
        $vis struct $name<$($field = $ty),+> { $($(#[$about])* pub $field: $field),+ }

        $crate::signature!(@ [$($field $field)+] $name {$($field),+} =>
            $name<$($field),+>,
            $name<$($field::Columns<'a, C>),+>, $name<$($field::Plain<'a, C>),+>,
            $name<$($field::Room<'a>),+>, $name<$($field::Answer),+>);
    };
    (($($field:tt $part:ident),+)) => {
        $crate::signature!(@ [$($field $part)+] ($($part),+) =>
            ($($part),+),
            ($($part::Columns<'a, C>),+), ($($part::Plain<'a, C>),+),
            ($($part::Room<'a>),+), ($($part::Answer),+));
    };
    (@ [$($field:tt $part:ident)+] $whole:expr =>
        $ty:ty, $columns:ty, $plain:ty, $room:ty, $answer:ty
    ) => {
        #[allow(non_camel_case_types)]
        const _: () = {
            use $crate::ir::Var;
            use $crate::program::{Component, Gives, Supply, Takes};

            impl<$($part: Takes),+> Takes for $ty {
                type Columns<'a, C: Component> = $columns;
                type Plain<'a, C: Component> = $plain;

                fn pass(self, vars: &mut Vec<Var>) {
                    $(self.$field.pass(vars);)+
                }

                #[inline(always)]
                fn columns<'a, S: Supply<'a>>(supply: &mut S) -> Self::Columns<'a, S::Component> {
                    $(let $part = $part::columns(supply);)+
                    $whole
                }

                #[inline(always)]
                fn at<'a, C: Component>(of: &$columns, row: usize) -> Self::Plain<'a, C> {
                    $(let $part = $part::at(&of.$field, row);)+
                    $whole
                }
            }

            impl<$($part: Gives),+> Gives for $ty {
                const WORDS: usize = 0 $(+ $part::WORDS)+;
                type Room<'a> = $room;
                type Answer = $answer;

                fn receive(next: &mut impl FnMut() -> Var) -> Self {
                    $(let $part = $part::receive(next);)+
                    $whole
                }

                #[inline(always)]
                fn room<'a>(next: &mut impl Iterator<Item = &'a mut [u32]>) -> Self::Room<'a> {
                    $(let $part = $part::room(next);)+
                    $whole
                }

                #[inline(always)]
                fn store(room: &mut Self::Room<'_>, lane: usize, answer: $answer) {
                    $($part::store(&mut room.$field, lane, answer.$field);)+
                }
            }
        };
    };
}
pub use signature;

signature!((0 a, 1 b));
signature!((0 a, 1 b, 2 c));
signature!((0 a, 1 b, 2 c, 3 d));
signature!((0 a, 1 b, 2 c, 3 d, 4 e));

impl Takes for () {
    type Columns<'a, C: Component> = ();
    type Plain<'a, C: Component> = ();

    fn pass(self, _: &mut Vec<Var>) {}
    fn columns<'a, S: Supply<'a>>(_: &mut S) -> Self::Columns<'a, S::Component> {}
    fn at<'a, C: Component>(_: &Self::Columns<'a, C>, _: usize) -> Self::Plain<'a, C> {}
}

impl Gives for () {
    const WORDS: usize = 0;
    type Room<'a> = ();
    type Answer = ();

    fn receive(_: &mut impl FnMut() -> Var) {}
    fn room<'a>(_: &mut impl Iterator<Item = &'a mut [u32]>) -> Self::Room<'a> {}
    fn store((): &mut (), _: usize, (): ()) {}
}

impl<T: Any + Send + Sync> Takes for Shared<T> {
    type Columns<'a, C: Component> = Held<'a, T>;
    type Plain<'a, C: Component> = Held<'a, T>;

    fn pass(self, vars: &mut Vec<Var>) {
        vars.push(self.0);
    }

    #[inline(always)]
    fn columns<'a, S: Supply<'a>>(supply: &mut S) -> Self::Columns<'a, S::Component> {
        Held::new(supply.resource()).expect("the compiler has checked the wire's type")
    }

    #[inline(always)]
    fn at<'a, C: Component>(held: &Self::Columns<'a, C>, _: usize) -> Self::Plain<'a, C> {
        *held
    }
}

/// An argument of a builder or an action that may differ from row to row.
pub struct Each<T>(pub T);

pub struct Rows<'a, T: Takes, C: Component>(pub T::Columns<'a, C>);

impl<'a, T: Takes, C: Component> Rows<'a, T, C> {
    #[inline(always)]
    pub fn at(&self, row: usize) -> T::Plain<'a, C> {
        T::at(&self.0, row)
    }
}

impl<T: Takes> Takes for Each<T> {
    type Columns<'a, C: Component> = T::Columns<'a, C>;
    type Plain<'a, C: Component> = Rows<'a, T, C>;

    fn pass(self, vars: &mut Vec<Var>) {
        self.0.pass(vars);
    }

    fn columns<'a, S: Supply<'a>>(supply: &mut S) -> Self::Columns<'a, S::Component> {
        T::columns(supply)
    }

    fn at<'a, C: Component>(columns: &Self::Columns<'a, C>, _: usize) -> Self::Plain<'a, C> {
        Rows(columns.clone())
    }
}

/// A list's length is passed before it.
macro_rules! lists {
    ($($list:ident: |$items:ident| $gather:expr;)*) => {$(
        impl<T: Takes> Takes for $list<T> {
            type Columns<'a, C: Component> = $list<T::Columns<'a, C>>;
            type Plain<'a, C: Component> = $list<T::Plain<'a, C>>;

            fn pass(self, vars: &mut Vec<Var>) {
                vars.push(Var::constant(self.as_slice().len() as u32));
                self.into_iter().for_each(|item| item.pass(vars));
            }

            fn columns<'a, S: Supply<'a>>(supply: &mut S) -> Self::Columns<'a, S::Component> {
                let $items = &mut (0..supply.component().word(0)).map(|_| T::columns(supply));
                $gather
            }

            #[inline(always)]
            fn at<'a, C: Component>(of: &Self::Columns<'a, C>, row: usize) -> Self::Plain<'a, C> {
                let $items = &mut of.iter().map(|item| T::at(item, row));
                $gather
            }
        }
    )*};
}

lists! {
    Option: |items| items.next();
    Vec: |items| items.collect();
}
