//! The operators and functions of formulas.

use std::sync::LazyLock;

use floe_graph_core::base::problem::did_you_mean;
use floe_graph_core::compiler::{Misfit, Mismatch};
use rustc_hash::FxHashMap;

use crate::logic::{Test, are_equal};
use crate::math::by_component;
use crate::prelude::*;

/// Why a function refuses its values. Its name goes before the text.
#[derive(Debug, thiserror::Error)]
enum Refusal {
    #[error("takes {0} value{plural}, but gets {1}", plural = if *.0 == 1 { "" } else { "s" })]
    Count(usize, usize),
    #[error("takes {0} numbers, but gets {1}")]
    Numbers(&'static str, usize),
    #[error("takes {takes}, but gets {gets}{advice}")]
    Type { takes: Type, gets: Type, advice: &'static str },
    #[error(transparent)]
    Misfit(#[from] Misfit),
    #[error(transparent)]
    Mismatch(#[from] Mismatch),
}

type Outcome<T = Value> = Result<T, Refusal>;
type Function = fn(&[Value]) -> Outcome;

/// Each under its names, of which the first is the documented one.
const FUNCTIONS: &[(&str, Function)] = &[
    ("+", |v| whole_too(v, |[a, b]| a + b, |[a, b]| a + b)),
    ("-", |v| match v {
        [_] => whole_too(v, |[x]| -x, |[x]| Int::from(0) - x),
        _ => whole_too(v, |[a, b]| a - b, |[a, b]| a - b),
    }),
    ("*", |v| match v {
        [a, b] if (a.ty, b.ty) == (Type::Rotation, Type::Rotation) => {
            typed(v).map(|[a, b]: [Rotation; 2]| b.then(a).into())
        }
        [a, b] if a.ty == Type::Rotation => {
            Ok(Rotation::from_value(*a)?.rotate(Vector::from_value(*b)?).into())
        }
        _ => whole_too(v, |[a, b]| a * b, |[a, b]| a * b),
    }),
    ("/", |v| each(v, |[a, b]| a / b)),
    ("<", |v| order(v, |a, b| a.less(b), |a, b| a.less(b))),
    (">", |v| order(v, |a, b| b.less(a), |a, b| b.less(a))),
    ("<=", |v| order(v, |a, b| a.at_most(b), |a, b| !b.less(a))),
    (">=", |v| order(v, |a, b| b.at_most(a), |a, b| !a.less(b))),
    ("==", |v| equal(v).map(Value::from)),
    ("!=", |v| equal(v).map(|same| (!same).into())),
    ("&&", |v| typed(v).map(|[a, b]: [Bool; 2]| (a & b).into())),
    ("||", |v| typed(v).map(|[a, b]: [Bool; 2]| (a | b).into())),
    ("!", |v| typed(v).map(|[a]: [Bool; 1]| (!a).into())),
    ("?", |v| {
        let ([condition], [yes, no]): ([Bool; 1], _) = (typed(&v[..1])?, unified(&v[1..])?);
        Ok(yes.zip(no, |yes, no| condition.select(yes, no)))
    }),
    ("[]", |v| if components(v)?.len() == 4 { colour(v) } else { vector(v) }),
    ("abs", |v| whole_too(v, |[x]| x.abs(), |[x]| x.max(Int::from(0) - x))),
    ("sign", |v| whole_too(v, |[x]| x.sign(), |[x]| x.max(-1).min(1))),
    ("floor", |v| whole_too(v, |[x]| x.floor(), |[x]| x)),
    ("ceil", |v| whole_too(v, |[x]| x.ceil(), |[x]| x)),
    ("round", |v| whole_too(v, |[x]| x.round(), |[x]| x)),
    ("fract frac", |v| each(v, |[x]| x.fract())),
    ("mod %", |v| whole_too(v, |[a, b]| a.modulo(b), |[a, b]| a.modulo(b))),
    ("min", |v| fold(v, |pair| whole_too(pair, |[a, b]| a.min(b), |[a, b]| a.min(b)))),
    ("max", |v| fold(v, |pair| whole_too(pair, |[a, b]| a.max(b), |[a, b]| a.max(b)))),
    ("clamp", |v| whole_too(v, |[x, a, b]| x.clamp(a, b), |[x, a, b]| x.max(a).min(b))),
    ("saturate", |v| each(v, |[x]| x.clamp(0.0, 1.0))),
    ("mix lerp blend", |v| each(v, |[a, b, amount]| a.blend(b, amount))),
    ("step", |v| each(v, |[edge, x]| x.at_least(edge).to_scalar())),
    ("smoothstep", |v| each(v, |[from, to, x]| share(x, from, to).smooth())),
    ("rescale fit", |v| each(v, |[x, from, to, a, b]| a.blend(b, share(x, from, to)))),
    ("sqrt", |v| each(v, |[x]| x.sqrt())),
    ("pow ^", |v| each(v, |[a, b]| a.pow(b))),
    ("exp", |v| each(v, |[x]| x.exp())),
    ("log ln", |v| each(v, |[x]| x.ln())),
    ("sin", |v| each(v, |[x]| x.to_radians().sin())),
    ("cos", |v| each(v, |[x]| x.to_radians().cos())),
    ("tan", |v| each(v, |[x]| x.to_radians().tan())),
    ("asin", |v| each(v, |[x]| x.asin().to_degrees())),
    ("acos", |v| each(v, |[x]| x.acos().to_degrees())),
    ("atan", |v| each(v, |[x]| x.atan2(1.0).to_degrees())),
    ("atan2", |v| each(v, |[y, x]| y.atan2(x).to_degrees())),
    ("length", |v| typed(v).map(|[a]: [Vector; 1]| a.length().into())),
    ("distance", |v| typed(v).map(|[a, b]: [Vector; 2]| (a - b).length().into())),
    ("normalise normalize", |v| typed(v).map(|[a]: [Vector; 1]| a.normalise().into())),
    ("dot", |v| typed(v).map(|[a, b]: [Vector; 2]| a.dot(b).into())),
    ("cross", |v| typed(v).map(|[a, b]: [Vector; 2]| a.cross(b).into())),
    ("reflect", |v| typed(v).map(|[a, n]: [Vector; 2]| (a - n * (a.dot(n) * 2.0)).into())),
    ("vector vec vec3", vector),
    ("colour color rgb rgba", colour),
    ("scalar float", |v| match typed(v) {
        Ok([flag]) => Ok(Bool::to_scalar(flag).into()),
        Err(_) => typed(v).map(|[x]: [Scalar; 1]| x.into()),
    }),
    ("integer int", |v| match (typed(v), typed::<Int, 1>(v)) {
        (Ok([flag]), _) => Ok(Bool::to_int(flag).into()),
        (_, Ok([whole])) => Ok(whole.into()),
        _ => typed(v).map(|[x]: [Scalar; 1]| x.floor_to_int().into()),
    }),
];

/// How each is called, for an editor to offer.
pub const CALLS: &[&str] = &[
    "abs(x)",
    "sign(x)",
    "floor(x)",
    "ceil(x)",
    "round(x)",
    "fract(x)",
    "mod(x, divisor)",
    "min(a, b, …)",
    "max(a, b, …)",
    "clamp(x, least, most)",
    "saturate(x)",
    "mix(a, b, amount)",
    "step(edge, x)",
    "smoothstep(from, to, x)",
    "rescale(x, from, to, new_from, new_to)",
    "sqrt(x)",
    "pow(x, power)",
    "exp(x)",
    "log(x)",
    "sin(degrees)",
    "cos(degrees)",
    "tan(degrees)",
    "asin(x)",
    "acos(x)",
    "atan(x)",
    "atan2(y, x)",
    "length(v)",
    "distance(a, b)",
    "normalise(v)",
    "dot(a, b)",
    "cross(a, b)",
    "reflect(v, normal)",
    "vector(x, y, z)",
    "colour(r, g, b, a)",
    "scalar(x)",
    "integer(x)",
];

pub fn names() -> impl Iterator<Item = &'static str> {
    let first = FUNCTIONS.iter().filter_map(|(names, _)| names.split(' ').next());
    first.filter(|name| name.starts_with(char::is_alphabetic))
}

pub fn call(name: &str, values: &[Value]) -> Result<Value, String> {
    static BY_NAME: LazyLock<FxHashMap<&str, Function>> = LazyLock::new(|| {
        let named = |&(names, f): &(&'static str, _)| names.split(' ').map(move |name| (name, f));
        FUNCTIONS.iter().flat_map(named).collect()
    });
    let Some(function) = BY_NAME.get(name) else {
        return Err(match name {
            "rand" | "random" | "noise" => {
                format!("there is no `{name}`; wire that node to a name")
            }
            "radians" | "degrees" => format!("there is no `{name}`; every angle is in degrees"),
            _ => format!("there is no function `{name}`{}", did_you_mean(name, names())),
        });
    };
    function(values).map_err(|cause| format!("`{name}` {cause}"))
}

/// `.x`, or several components such as `.zyx` and `.rgb` as a vector or a colour.
pub fn parts(value: Value, parts: &str) -> Result<Value, String> {
    let component = |name: &str| {
        let index = value.ty.components().iter().position(|&known| known == name)?;
        let ty = if value.ty.is_float(index) { Type::Scalar } else { Type::Integer };
        Some(Value::new(ty, [value.vars()[index]]))
    };
    let letters: Option<Vec<_>> = parts.split_inclusive(|_| true).map(component).collect();
    match (component(parts), letters) {
        _ if value.ty == Type::Any => Ok(value),
        (Some(part), _) => Ok(part),
        (None, Some(several)) => call("[]", &several),
        (None, None) => Err(match value.ty.components() {
            [_] => format!("`.{parts}` needs a vector or a colour, but gets {}", value.ty),
            known => format!("a {} has no `.{parts}`; it has {}", value.ty, known.join(", ")),
        }),
    }
}

fn exactly<const N: usize>(values: &[Value]) -> Outcome<[Value; N]> {
    values.try_into().map_err(|_| Refusal::Count(N, values.len()))
}

fn converted(value: Value, ty: Type) -> Outcome {
    let advice = match (value.ty, ty) {
        (Type::Bool, _) => "; write `condition ? 1 : 0`",
        (Type::Integer | Type::Scalar, Type::Bool) => "; compare it, as in `x > 0`",
        (Type::Vector, Type::Scalar) => "; take its `length`, or a part such as `.x`",
        _ => "",
    };
    value.convert(ty).map_err(|_| Refusal::Type { takes: ty, gets: value.ty, advice })
}

fn typed<T: Typed, const N: usize>(values: &[Value]) -> Outcome<[T; N]> {
    let mut values = exactly::<N>(values)?;
    for value in &mut values {
        // An untouched input holds 0, which stands for false too.
        *value = value.widen(T::TYPE).or_else(|_| converted(*value, T::TYPE))?;
    }
    Ok(values
        .map(|value| T::from_parts(std::array::from_fn(|i| value.vars()[i % value.vars().len()]))))
}

fn unified<const N: usize>(values: &[Value]) -> Outcome<[Value; N]> {
    let mut values = exactly::<N>(values)?;
    Value::unify(&mut values)?;
    Ok(values)
}

fn numbers<const N: usize>(values: &[Value]) -> Outcome<[Value; N]> {
    values.iter().try_for_each(|&value| converted(value, Type::Number).map(drop))?;
    let mut numbers = exactly::<N>(values)?;
    for value in &mut numbers {
        *value = converted(*value, Type::Number)?;
    }
    unified(&numbers)
}

/// A function of each component, which widens integers.
fn each<const N: usize>(values: &[Value], scalars: fn([Scalar; N]) -> Scalar) -> Outcome {
    Ok(by_component(numbers(values)?, scalars, None))
}

/// The same for one that keeps integers whole.
fn whole_too<const N: usize>(
    values: &[Value],
    scalars: fn([Scalar; N]) -> Scalar,
    integers: fn([Int; N]) -> Int,
) -> Outcome {
    Ok(by_component(numbers(values)?, scalars, Some(integers)))
}

fn fold(values: &[Value], pair: Function) -> Outcome {
    let (first, rest) = values.split_at(values.len().min(2));
    rest.iter().try_fold(pair(first)?, |so_far, &next| pair(&[so_far, next]))
}

fn order(values: &[Value], scalars: Test<Scalar>, integers: Test<Int>) -> Outcome {
    match numbers::<2>(values)? {
        [a, b] if a.ty == Type::Integer => typed(&[a, b]).map(|[a, b]| integers(a, b).into()),
        _ => typed(values).map(|[a, b]| scalars(a, b).into()),
    }
}

fn equal(values: &[Value]) -> Outcome<Bool> {
    unified(values).map(|pair| are_equal(pair, 0.0.into()))
}

/// How far `x` is from `from` to `to`, kept between 0 and 1.
fn share(x: Scalar, from: Scalar, to: Scalar) -> Scalar {
    crate::math::ranges::share_of(x, from, to).clamp(0.0, 1.0)
}

/// The components of all the values in a row, as scalars.
fn components(values: &[Value]) -> Outcome<Vec<Var>> {
    let mut components = Vec::new();
    for &value in values {
        let is_wide = matches!(value.ty, Type::Vector | Type::Colour);
        components.extend(if is_wide { value } else { converted(value, Type::Scalar)? }.vars());
    }
    Ok(components)
}

fn vector(values: &[Value]) -> Outcome {
    let parts = match components(values)?[..] {
        [all] => [all; 3],
        [x, y] => [x, y, Var::constant(0f32)],
        [x, y, z] => [x, y, z],
        ref parts => return Err(Refusal::Numbers("1 to 3", parts.len())),
    };
    Ok(Value::new(Type::Vector, parts))
}

fn colour(values: &[Value]) -> Outcome {
    let opaque = Var::constant(1f32);
    let parts = match components(values)?[..] {
        [grey] => [grey, grey, grey, opaque],
        [r, g, b] => [r, g, b, opaque],
        [r, g, b, a] => [r, g, b, a],
        ref parts => return Err(Refusal::Numbers("1, 3 or 4", parts.len())),
    };
    Ok(Value::new(Type::Colour, parts))
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_function_is_offered() {
        assert!(super::CALLS.iter().filter_map(|call| call.split('(').next()).eq(super::names()));
    }
}
