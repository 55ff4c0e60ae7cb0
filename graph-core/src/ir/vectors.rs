//! Typed handles on values with several components.

use std::array::from_fn;
use std::ops;

use super::{Bool, Int, Scalar, Var};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Vector(pub [Scalar; 3]);

/// A unit quaternion: x, y, z, w.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rotation(pub [Scalar; 4]);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Colour(pub [Scalar; 4]);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    pub triangle: Int,
    pub u: Scalar,
    pub v: Scalar,
}

/// A value that can be combined with another of its type, component by component.
pub trait Parts: Copy {
    fn zip_parts(self, other: Self, combine: impl Fn(Var, Var) -> Var) -> Self;
}

impl Parts for Var {
    fn zip_parts(self, other: Self, combine: impl Fn(Var, Var) -> Var) -> Self {
        combine(self, other)
    }
}

impl<T: Parts, const N: usize> Parts for [T; N] {
    fn zip_parts(self, other: Self, combine: impl Fn(Var, Var) -> Var) -> Self {
        from_fn(|i| self[i].zip_parts(other[i], &combine))
    }
}

macro_rules! parts {
    ($($ty:ident { $($field:tt),* })*) => {$(
        impl Parts for $ty {
            fn zip_parts(mut self, other: Self, combine: impl Fn(Var, Var) -> Var) -> Self {
                $(self.$field = self.$field.zip_parts(other.$field, &combine);)*
                self
            }
        }
    )*};
}

parts!(Scalar {0} Int {0} Bool {0} Vector {0} Rotation {0} Colour {0} Location {triangle, u, v});

impl From<[f32; 3]> for Vector {
    fn from(parts: [f32; 3]) -> Self {
        Self(parts.map(Scalar::from))
    }
}

impl From<Scalar> for Vector {
    fn from(all: Scalar) -> Self {
        Self([all; 3])
    }
}

impl From<f32> for Vector {
    fn from(all: f32) -> Self {
        [all; 3].into()
    }
}

macro_rules! by_component {
    ($($trait:ident::$method:ident),*) => {$(
        impl<T: Into<Vector>> ops::$trait<T> for Vector {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.zip(other.into(), ops::$trait::$method)
            }
        }
    )*};
}

by_component!(Add::add, Sub::sub, Mul::mul, Div::div);

impl ops::Neg for Vector {
    type Output = Self;

    fn neg(self) -> Self {
        self.map(|part| -part)
    }
}

impl Vector {
    pub fn map(self, function: impl Fn(Scalar) -> Scalar) -> Self {
        Self(self.0.map(function))
    }

    pub fn zip(self, other: Self, function: impl Fn(Scalar, Scalar) -> Scalar) -> Self {
        Self(from_fn(|i| function(self.0[i], other.0[i])))
    }

    pub fn vars(self) -> [Var; 3] {
        self.0.map(Var::from)
    }

    /// From the first three of `vars`.
    pub fn from_vars(vars: &[Var]) -> Self {
        Self(from_fn(|i| Scalar(vars[i])))
    }

    pub fn dot(self, other: Self) -> Scalar {
        let ([a, b, c], [x, y, z]) = (self.0, other.0);
        a * x + b * y + c * z
    }

    pub fn cross(self, other: Self) -> Self {
        let ([a, b, c], [x, y, z]) = (self.0, other.0);
        Self([b * z - c * y, c * x - a * z, a * y - b * x])
    }

    pub fn length(self) -> Scalar {
        self.dot(self).sqrt()
    }

    /// Of length 1, or zero if `self` is.
    pub fn normalise(self) -> Self {
        self * Scalar::from(1.0).over(self.length())
    }

    pub fn blend(self, other: Self, amount: Scalar) -> Self {
        self.zip(other, |a, b| a.blend(b, amount))
    }

    /// The part at right angles to the unit vector `normal`.
    pub fn reject(self, normal: Self) -> Self {
        self - normal * self.dot(normal)
    }

    /// Two unit vectors at right angles to each other and to this unit vector.
    pub fn perpendiculars(self) -> (Self, Self) {
        let near_x = self.0[0].abs().greater(0.9);
        let helper = near_x.select(Self::from([0.0, 1.0, 0.0]), [1.0, 0.0, 0.0].into());
        let first = helper.reject(self).normalise();
        (first, self.cross(first))
    }
}

impl Rotation {
    fn from_parts(axis: Vector, w: Scalar) -> Self {
        let [x, y, z] = axis.0;
        Self([x, y, z, w])
    }

    fn split(self) -> (Vector, Scalar) {
        let [x, y, z, w] = self.0;
        (Vector([x, y, z]), w)
    }

    /// About a unit vector.
    pub fn from_axis_angle(axis: Vector, angle: Scalar) -> Self {
        Self::from_parts(axis * (angle * 0.5).sin(), (angle * 0.5).cos()).normalise()
    }

    /// The axis, and an angle from 0 to π.
    pub fn to_axis_angle(self) -> (Vector, Scalar) {
        let (axis, w) = self.split();
        (w.less(0.0).select(-axis, axis).normalise(), axis.length().atan2(w.abs()) * 2.0)
    }

    /// About X, then Y, then Z.
    pub fn from_angles(angles: Vector) -> Self {
        let halves = angles * 0.5;
        Self(crate::base::math::quaternion(halves.map(Scalar::sin).0, halves.map(Scalar::cos).0))
    }

    /// The rotation that turns +X onto `x` and +Y onto `y`: unit vectors at right angles.
    pub fn from_axes(x: Vector, y: Vector) -> Self {
        let ([xx, xy, xz], [yx, yy, yz], [zx, zy, zz]) = (x.0, y.0, x.cross(y).0);
        // Four multiples of the quaternion; the signs of the diagonal show one that is not tiny.
        let by_x = [1.0 + xx - yy - zz, xy + yx, xz + zx, yz - zy];
        let by_y = [xy + yx, 1.0 - xx + yy - zz, yz + zy, zx - xz];
        let by_z = [xz + zx, yz + zy, 1.0 - xx - yy + zz, xy - yx];
        let by_w = [yz - zy, zx - xz, xy - yx, 1.0 + xx + yy + zz];
        let (low, high) = (xx.greater(yy).select(by_x, by_y), xx.less(-yy).select(by_z, by_w));
        Self(zz.less(0.0).select(low, high)).normalise()
    }

    pub fn dot(self, other: Self) -> Scalar {
        self.split().0.dot(other.split().0) + self.0[3] * other.0[3]
    }

    pub fn normalise(self) -> Self {
        let length = self.dot(self).sqrt();
        let scale = 1.0 / length;
        let none = Self([0.0, 0.0, 0.0, 1.0].map(Scalar::from));
        length.equals(0.0).select(none, Self(self.0.map(|part| part * scale)))
    }

    pub fn inverse(self) -> Self {
        let (axis, w) = self.split();
        Self::from_parts(-axis, w)
    }

    /// This rotation, and then `next`.
    pub fn then(self, next: Self) -> Self {
        let ((a, s), (b, t)) = (next.split(), self.split());
        Self::from_parts(b * s + a * t + a.cross(b), s * t - a.dot(b))
    }

    pub fn rotate(self, vector: Vector) -> Vector {
        let (axis, w) = self.split();
        if axis.0.iter().all(|part| part.0.known::<f32>() == Some(0.0)) && w.0.known() == Some(1f32)
        {
            return vector;
        }
        let twice = axis.cross(vector) * 2.0;
        vector + twice * w + axis.cross(twice)
    }

    /// At an even pace, the short way round.
    pub fn blend(self, other: Self, amount: Scalar) -> Self {
        let (axis, angle) = self.inverse().then(other).to_axis_angle();
        self.then(Self::from_axis_angle(axis, angle * amount)).normalise()
    }
}
