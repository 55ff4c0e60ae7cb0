//! The arithmetic instructions. One line here defines an instruction for constant folding, for
//! per-step values and for the vector loops alike, so they cannot disagree.

use std::hint::select_unpredictable as pick;

use crate::base::{Word, hash, math};

/// Something that applies an instruction's function to operands of its own.
pub trait Apply {
    type Output;
    fn apply<const N: usize>(self, function: impl Fn([u32; N]) -> u32) -> Self::Output;
}

struct Once<'a>(&'a [u32]);

impl Apply for Once<'_> {
    type Output = u32;

    #[inline(always)]
    fn apply<const N: usize>(self, function: impl Fn([u32; N]) -> u32) -> u32 {
        function(std::array::from_fn(|i| self.0[i]))
    }
}

struct Arity;

impl Apply for Arity {
    type Output = usize;

    fn apply<const N: usize>(self, _: impl Fn([u32; N]) -> u32) -> usize {
        N
    }
}

macro_rules! instructions {
    ($($(#[$doc:meta])* $name:ident($($operand:ident),*: $ty:ty) = $body:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Alu {
            $($(#[$doc])* $name),*
        }

        impl Alu {
            #[inline(always)]
            pub fn dispatch<A: Apply>(self, to: A) -> A::Output {
                match self {
                    $(Self::$name => to.apply(
                        #[inline(always)]
                        |[$($operand),*]| {
                            $(let $operand = <$ty>::from_word($operand);)*
                            Word::word($body)
                        },
                    )),*
                }
            }
        }
    };
}

instructions! {
    Copy(a: u32) = a;
    Select(mask, yes, no: u32) = yes & mask | no & !mask;
    And(a, b: u32) = a & b;
    Or(a, b: u32) = a | b;
    Xor(a, b: u32) = a ^ b;

    Add(a, b: f32) = a + b;
    Sub(a, b: f32) = a - b;
    Mul(a, b: f32) = a * b;
    Div(a, b: f32) = a / b;
    Min(a, b: f32) = pick(b < a, b, a);
    Max(a, b: f32) = pick(b > a, b, a);
    Neg(a: f32) = -a;
    Abs(a: f32) = a.abs();
    Sqrt(a: f32) = a.sqrt();
    Floor(a: f32) = a.floor();
    Sin(a: f32) = math::sin(a);
    Cos(a: f32) = math::cos(a);
    Exp(a: f32) = math::exp(a);
    Ln(a: f32) = math::ln(a);
    Pow(a, b: f32) = math::pow(a, b);
    Atan2(y, x: f32) = math::atan2(y, x);
    Less(a, b: f32) = a < b;
    LessOrEqual(a, b: f32) = a <= b;
    Equal(a, b: f32) = a == b;
    FloorToInt(a: f32) = math::floor_to_int(a);

    IntAdd(a, b: i32) = a.wrapping_add(b);
    IntSub(a, b: i32) = a.wrapping_sub(b);
    IntMul(a, b: i32) = a.wrapping_mul(b);
    /// With the sign of `b`, and 0 if `b` is.
    IntModulo(a, b: i32) = {
        let rest = a.checked_rem(b).unwrap_or(0);
        pick(rest != 0 && (rest ^ b) < 0, rest.wrapping_add(b), rest)
    };
    IntLess(a, b: i32) = a < b;
    IntEqual(a, b: i32) = a == b;
    IntToScalar(a: i32) = a as f32;
    Hash(a, b: u32) = hash::pair(a, b);
    /// A hash as a scalar from 0 up to, but not including, 1.
    Unit(a: u32) = (a >> 8) as i32 as f32 * (1.0 / 16_777_216.0);

    /// This and the instructions after it only appear in tapes, where they save work.
    /// Each rounds exactly as its parts would.
    MulAdd(a, b, c: f32) = a * b + c;
    MulSub(a, b, c: f32) = a * b - c;
    SubMul(a, b, c: f32) = c - a * b;
    MulAddMul(a, b, c, d: f32) = a * b + c * d;
    MulSubMul(a, b, c, d: f32) = a * b - c * d;
    Unless(mask, a: u32) = a & !mask;
}

impl Alu {
    pub fn arity(self) -> usize {
        self.dispatch(Arity)
    }

    /// What a write leaves of an `old` word: the sum for `Add` and `IntAdd`, and else the `new` one.
    #[inline(always)]
    pub(crate) fn accumulate(self, old: u32, new: u32) -> u32 {
        match self {
            Self::Add => (f32::from_bits(old) + f32::from_bits(new)).to_bits(),
            Self::IntAdd => old.wrapping_add(new),
            _ => new,
        }
    }

    /// The instruction's result for one element.
    #[inline]
    pub fn evaluate(self, operands: &[u32]) -> u32 {
        self.dispatch(Once(operands))
    }
}
