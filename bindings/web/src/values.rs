//! Values and errors, between JavaScript's and Floe's.

use floe_graph_core::document::Literal;
use floe_nodes::Datum;
use floe_nodes::scene::Array;
use js_sys::{Float32Array, Object, Reflect, Uint32Array};
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

pub type Outcome<T = ()> = Result<T, JsValue>;

fn error(message: &str, problems: &Value) -> JsValue {
    let (message, problems) = (JsValue::from(message), problems.to_string().into());
    let made =
        crate::MAKE_ERROR.with(|make| make.get()?.call2(&JsValue::NULL, &message, &problems).ok());
    made.unwrap_or(message)
}

pub fn refused(cause: floe_nodes::Error) -> JsValue {
    let problems = cause.problems().iter().map(|it| {
        let node = (!it.node.is_empty()).then(|| it.node.join("/"));
        json!({ "node": node, "port": it.port, "line": it.line, "message": it.message })
    });
    error(&cause.to_string(), &problems.collect())
}

pub fn failed(message: String) -> JsValue {
    error(&message, &json!([{ "node": null, "port": null, "line": null, "message": message }]))
}

pub fn object<'a>(fields: impl IntoIterator<Item = (&'a str, JsValue)>) -> Object {
    let object = Object::new();
    fields.into_iter().for_each(|(name, value)| _ = Reflect::set(&object, &name.into(), &value));
    object
}

/// No value of Floe's is deeper than rows of numbers.
pub fn literal(value: &JsValue, depth: u8) -> Outcome<Literal> {
    let plain = (value.as_bool().map(Literal::Bool))
        .or_else(|| value.as_f64().map(Literal::Number))
        .or_else(|| value.as_string().map(Literal::Text));
    let items = || js_sys::try_iter(value).ok()?.filter(|_| depth < 2);
    let list = || Some(items()?.map(|item| literal(&item?, depth + 1)).collect::<Outcome<_>>());
    let wrong = || failed("a value is a boolean, a number, text, or a list of numbers".into());
    plain.map(Ok).or_else(|| Some(list()?.map(Literal::List))).unwrap_or_else(|| Err(wrong()))
}

pub fn of_datum(datum: Datum) -> Value {
    match datum {
        Datum::Bool(value) => value.into(),
        Datum::Integer(value) | Datum::Reference(_, value) => value.into(),
        Datum::Scalar(value) => value.into(),
        Datum::Vector(parts) => json!(parts),
        Datum::Rotation(parts) | Datum::Colour(parts) => json!(parts),
        other => other.to_string().into(),
    }
}

/// A copy, which the module's memory may grow without harm to.
pub fn of_array(Array { is_float, words, .. }: &Array) -> JsValue {
    match is_float {
        true => Float32Array::from(bytemuck::cast_slice::<_, f32>(words)).into(),
        false => Uint32Array::from(&**words).into(),
    }
}

/// Of a flat array that has `N` numbers to a row.
pub fn rows<'a, T, const N: usize>(numbers: &'a [T], name: &str) -> Outcome<&'a [[T; N]]> {
    let (rows, rest) = numbers.as_chunks();
    let wrong =
        || failed(format!("`{name}` takes {N} numbers to a row, but has {}", numbers.len()));
    rest.is_empty().then_some(rows).ok_or_else(wrong)
}
