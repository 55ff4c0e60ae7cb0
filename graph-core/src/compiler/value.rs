//! What a wire carries while the graph is compiled.

use crate::base::types::{Context, Type};
use crate::document::Datum;
use crate::ir::{Bool, Branch, Colour, Int, Location, Rotation, Scalar, Var, Vector, with};

/// A value of any type: one IR value for each component, or one for a resource.
///
/// Its type is [`Type::Any`] only while the compiler does not yet know an attribute's type. It
/// then turns into any other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value {
    pub ty: Type,
    pub(super) parts: [Var; 4],
    /// A typed-in number on a port of no fixed type: it is an integer beside other integers.
    pub(super) typed_in: bool,
}

/// A value of the first type does not fit a port of the second.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("{}", .0.misfit(*.1))]
pub struct Misfit(Type, Type);

/// Two types have none in common.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("cannot combine {0} with {1}")]
pub struct Mismatch(Type, Type);

impl Value {
    pub(super) const UNKNOWN: Self = Self { ty: Type::Any, parts: [Var::ZERO; 4], typed_in: false };

    /// From as many of `parts` as the type has components; one for a resource.
    pub fn new(ty: Type, parts: impl IntoIterator<Item = Var>) -> Self {
        let mut value = Self { ty, ..Self::UNKNOWN };
        let count = ty.components().len().max(1);
        value.parts[..count].iter_mut().zip(parts).for_each(|(to, from)| *to = from);
        value
    }

    pub fn constant(datum: Datum) -> Self {
        Self::new(datum.ty(), datum.words().into_iter().map(Var::constant))
    }

    /// A setting is no IR value, but an index into the compiler's list of them.
    pub(super) fn setting(ty: Type, index: usize) -> Self {
        Self::new(ty, [Var(index as u32)])
    }

    pub(super) fn setting_index(self) -> usize {
        self.parts[0].index()
    }

    pub fn vars(&self) -> &[Var] {
        let count = if self.ty.is_setting() { 0 } else { self.ty.components().len().max(1) };
        &self.parts[..count]
    }

    pub fn context(&self) -> Context {
        with(|ir| self.vars().iter().map(|&var| ir.context(var)).max()).unwrap_or(Context::Constant)
    }

    pub fn is_array(&self) -> bool {
        self.context() == Context::Element
    }

    pub fn map(self, function: impl FnMut(Var) -> Var) -> Self {
        Self::new(self.ty, self.vars().iter().copied().map(function))
    }

    /// Combines two values of one type, component by component.
    pub fn zip(self, other: Self, function: impl Fn(Var, Var) -> Var) -> Self {
        Self::new(self.ty, self.vars().iter().zip(other.vars()).map(|(&a, &b)| function(a, b)))
    }

    /// The value as a port of type `ty` takes it, or why it does not fit.
    #[inline]
    pub fn convert(self, ty: Type) -> Result<Self, Misfit> {
        if self.ty == ty { Ok(self) } else { self.change_to(ty) }
    }

    fn change_to(self, ty: Type) -> Result<Self, Misfit> {
        let first = self.parts[0];
        Ok(match (self.ty, ty) {
            (Type::Any, Type::Number) => Int::from(0).into(),
            (Type::Any, _) if ty.is_data() => Self::constant(Datum::initial(ty)),
            (Type::Scalar, Type::Integer) if let Some(whole) = self.whole() => whole.into(),
            (from, _) if !from.fits(ty) => return Err(Misfit(from, ty)),
            (Type::Integer, Type::Scalar | Type::Vector) => {
                Self::new(ty, [Int(first).to_scalar().0; 3])
            }
            (Type::Scalar, Type::Vector) | (Type::REFERENCE, Type::Reference(_)) => {
                Self::new(ty, [first; 3])
            }
            _ => self,
        })
    }

    fn whole(self) -> Option<Int> {
        let number = self.parts[0].known::<f32>().filter(|_| self.typed_in)?;
        (number as i32 as f32 == number).then(|| Int::from(number as i32))
    }

    /// The type that all of `values` can be widened to, if there is one.
    pub fn widest(values: &[Self]) -> Type {
        let rank = |value: &&Self| match value.ty {
            Type::Any => 0,
            Type::Scalar if value.whole().is_some() => 1,
            Type::Integer => 2,
            Type::Scalar | Type::REFERENCE => 3,
            _ => 4,
        };
        values.iter().rev().max_by_key(rank).map_or(Type::Scalar, |value| value.ty)
    }

    /// Like [`Self::convert`], but a scalar also fills the four channels of a colour, and a
    /// typed-in 0, which is what an untouched port holds, stands for any type's initial value.
    pub fn widen(self, ty: Type) -> Result<Self, Mismatch> {
        let widened = match (self.convert(Type::Scalar), ty) {
            (Ok(all), Type::Colour) if self.ty != Type::Any => Ok(Self::new(ty, [all.parts[0]; 4])),
            _ if !self.ty.fits(ty) && self.whole() == Some(Int::from(0)) => {
                Self::UNKNOWN.convert(ty)
            }
            _ => self.convert(ty),
        };
        widened.map_err(|_| Mismatch(ty, self.ty))
    }

    /// Widens values to one type.
    pub fn unify(values: &mut [Self]) -> Result<Type, Mismatch> {
        let ty = Self::widest(values);
        values.iter_mut().try_for_each(|value| value.widen(ty).map(|wide| *value = wide))?;
        Ok(ty)
    }

    /// `yes` where `condition` holds and `no` elsewhere. They have one type, and each need only
    /// be right on its own side, as values read under [`super::flow::when`] are.
    pub fn choose(condition: Bool, yes: Self, no: Self) -> Self {
        with(|ir| ir.need(condition.0, ir.branch));
        yes.zip(no, |yes, no| with(|ir| ir.choose(condition.0, yes, no, ir.branch)))
    }

    pub(super) fn need(&self, branch: Branch) {
        with(|ir| self.vars().iter().for_each(|&var| ir.need(var, branch)));
    }
}

/// A typed handle that a [`Value`] can be taken as.
pub trait Typed: Into<Value> {
    const TYPE: Type;
    fn from_parts(parts: [Var; 4]) -> Self;

    fn from_value(value: Value) -> Result<Self, Misfit> {
        Ok(Self::from_parts(value.convert(Self::TYPE)?.parts))
    }
}

macro_rules! typed {
    ($($handle:ident: $ty:ident, |$parts:pat_param| $from:expr, |$this:ident| $to:expr;)*) => {$(
        impl From<$handle> for Value {
            fn from($this: $handle) -> Self {
                Self::new(Type::$ty, $to)
            }
        }

        impl Typed for $handle {
            const TYPE: Type = Type::$ty;

            fn from_parts($parts: [Var; 4]) -> Self {
                $from
            }
        }
    )*};
}

typed! {
    Bool: Bool, |[a, ..]| Self(a), |this| [this.0];
    Int: Integer, |[a, ..]| Self(a), |this| [this.0];
    Scalar: Scalar, |[a, ..]| Self(a), |this| [this.0];
    Vector: Vector, |parts| Self::from_vars(&parts), |this| this.vars();
    Rotation: Rotation, |parts| Self(parts.map(Scalar)), |this| this.0.map(Var::from);
    Colour: Colour, |parts| Self(parts.map(Scalar)), |this| this.0.map(Var::from);
    Location: Location,
        |[triangle, u, v, _]| Self { triangle: Int(triangle), u: Scalar(u), v: Scalar(v) },
        |this| [this.triangle.0, this.u.0, this.v.0];
}
