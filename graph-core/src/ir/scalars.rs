//! Typed handles on single values. Using an operator on them emits its instruction.

use std::ops;

use super::{Alu, Op, Operands, Var, with};
use crate::base::Word;
use crate::base::types::Context;

impl Var {
    pub fn constant(value: impl Word) -> Self {
        with(|ir| ir.constant(value.word()))
    }

    pub fn alu(alu: Alu, operands: &[Var]) -> Self {
        with(|ir| ir.alu(alu, operands))
    }

    /// What it is made of, if it is arithmetic.
    pub fn as_alu(self) -> Option<(Alu, Operands)> {
        with(|ir| match ir[self].op {
            Op::Alu(alu) => Some((alu, ir[self].operands.clone())),
            _ => None,
        })
    }

    pub fn context(self) -> Context {
        with(|ir| ir.context(self))
    }

    /// The value, if it is known while compiling.
    pub fn known<T: Word>(self) -> Option<T> {
        with(|ir| ir.as_constant(self)).map(T::from_word)
    }
}

macro_rules! handles {
    ($($name:ident($plain:ty);)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $name(pub Var);

        impl From<$plain> for $name {
            fn from(value: $plain) -> Self {
                Self(Var::constant(value))
            }
        }

        impl From<$name> for Var {
            fn from(value: $name) -> Self {
                value.0
            }
        }
    )*};
}

handles! {
    Scalar(f32);
    Int(i32);
    Bool(bool);
}

macro_rules! operators {
    ($($ty:ident: $trait:ident::$method:ident = $alu:ident;)*) => {$(
        impl<T: Into<$ty>> ops::$trait<T> for $ty {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                Self(Var::alu(Alu::$alu, &[self.0, other.into().0]))
            }
        }
    )*};
}

operators! {
    Scalar: Add::add = Add;
    Scalar: Sub::sub = Sub;
    Scalar: Mul::mul = Mul;
    Scalar: Div::div = Div;
    Int: Add::add = IntAdd;
    Int: Sub::sub = IntSub;
    Int: Mul::mul = IntMul;
    Bool: BitAnd::bitand = And;
    Bool: BitOr::bitor = Or;
    Bool: BitXor::bitxor = Xor;
}

macro_rules! number_on_the_left {
    ($($trait:ident::$method:ident),*) => {$(
        impl ops::$trait<Scalar> for f32 {
            type Output = Scalar;

            fn $method(self, other: Scalar) -> Scalar {
                ops::$trait::$method(Scalar::from(self), other)
            }
        }
    )*};
}

number_on_the_left!(Add::add, Sub::sub, Mul::mul, Div::div);

macro_rules! methods {
    ($($(#[$doc:meta])* $method:ident($($other:ident)?) -> $result:ident = $alu:ident;)*) => {$(
        $(#[$doc])*
        pub fn $method(self $(, $other: impl Into<Self>)?) -> $result {
            $result(Var::alu(Alu::$alu, &[self.0 $(, $other.into().0)?]))
        }
    )*};
}

impl ops::Neg for Scalar {
    type Output = Self;

    fn neg(self) -> Self {
        Self(Var::alu(Alu::Neg, &[self.0]))
    }
}

impl ops::Not for Bool {
    type Output = Self;

    fn not(self) -> Self {
        self ^ true
    }
}

impl Scalar {
    methods! {
        abs() -> Scalar = Abs;
        sqrt() -> Scalar = Sqrt;
        floor() -> Scalar = Floor;
        /// Of radians, as are all angles in the IR.
        sin() -> Scalar = Sin;
        cos() -> Scalar = Cos;
        exp() -> Scalar = Exp;
        ln() -> Scalar = Ln;
        min(other) -> Scalar = Min;
        max(other) -> Scalar = Max;
        atan2(x) -> Scalar = Atan2;
        less(other) -> Bool = Less;
        at_most(other) -> Bool = LessOrEqual;
        equals(other) -> Bool = Equal;
        floor_to_int() -> Int = FloorToInt;
    }

    pub fn greater(self, other: impl Into<Self>) -> Bool {
        other.into().less(self)
    }

    pub fn at_least(self, other: impl Into<Self>) -> Bool {
        other.into().at_most(self)
    }

    pub fn pow(self, exponent: impl Into<Self>) -> Self {
        let exponent = exponent.into();
        match exponent.0.known::<f32>() {
            Some(0.5) => self.sqrt(),
            Some(1.5) => self * self.sqrt(),
            Some(2.0) => self * self,
            Some(3.0) => self * self * self,
            _ => Self(Var::alu(Alu::Pow, &[self.0, exponent.0])),
        }
    }

    pub fn ceil(self) -> Self {
        -(-self).floor()
    }

    /// Halves go up.
    pub fn round(self) -> Self {
        let floor = self.floor();
        (self - floor).less(0.5).select(floor, floor + 1.0)
    }

    pub fn fract(self) -> Self {
        self - self.floor()
    }

    /// -1, 0 or 1.
    pub fn sign(self) -> Self {
        self.greater(0.0).to_scalar() - self.less(0.0).to_scalar()
    }

    /// With the sign of `period`, and 0 if that is.
    pub fn modulo(self, period: impl Into<Self>) -> Self {
        let period = period.into();
        period.equals(0.0).select(0.0.into(), self - (self / period).floor() * period)
    }

    /// `self / divisor`, but 0 where the divisor is.
    pub fn over(self, divisor: Self) -> Self {
        divisor.equals(0.0).select(0.0.into(), self / divisor)
    }

    pub fn clamp(self, low: impl Into<Self>, high: impl Into<Self>) -> Self {
        self.max(low).min(high)
    }

    /// Exactly `self` at 0 and exactly `other` at 1.
    pub fn blend(self, other: Self, amount: Self) -> Self {
        self * (1.0 - amount) + other * amount
    }

    /// Eases from 0 to 1 as `self` does.
    pub fn smooth(self) -> Self {
        self * self * (3.0 - 2.0 * self)
    }

    pub fn tan(self) -> Self {
        self.sin() / self.cos()
    }

    /// Past ±1, which rounding often gives, it stays at ±90°.
    pub fn asin(self) -> Self {
        self.atan2(((1.0 - self) * (1.0 + self)).max(0.0).sqrt())
    }

    pub fn acos(self) -> Self {
        ((1.0 - self) * (1.0 + self)).max(0.0).sqrt().atan2(self)
    }

    pub fn to_radians(self) -> Self {
        self * (std::f32::consts::PI / 180.0)
    }

    pub fn to_degrees(self) -> Self {
        self * (180.0 / std::f32::consts::PI)
    }

    pub fn is_finite(self) -> Bool {
        self.abs().less(f32::INFINITY)
    }
}

impl Int {
    methods! {
        modulo(period) -> Int = IntModulo;
        less(other) -> Bool = IntLess;
        equals(other) -> Bool = IntEqual;
        to_scalar() -> Scalar = IntToScalar;
        /// Mixes in `other`, giving evenly spread bits.
        hash(other) -> Int = Hash;
        /// A hash as a scalar from 0 up to, but not including, 1.
        unit() -> Scalar = Unit;
    }

    pub fn min(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        other.less(self).select(other, self)
    }

    pub fn max(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        self.less(other).select(other, self)
    }
}

impl Bool {
    pub fn select<T: super::Parts>(self, yes: T, no: T) -> T {
        yes.zip_parts(no, |yes, no| Var::alu(Alu::Select, &[self.0, yes, no]))
    }

    /// 1 or 0.
    pub fn to_scalar(self) -> Scalar {
        Scalar(Var::alu(Alu::And, &[self.0, Var::constant(1f32)]))
    }

    /// 1 or 0.
    pub fn to_int(self) -> Int {
        Int(Var::alu(Alu::And, &[self.0, Var::constant(1)]))
    }
}
