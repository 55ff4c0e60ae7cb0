//! The kinds of value in a file. Each says at once how it is read, written and described.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::comments;
use super::fields::Field;
use crate::document::{Anchor, Literal};

/// Those of the graph that is being written.
pub(super) type Comments = BTreeMap<Anchor, String>;
type Read<T> = Box<dyn Fn(Field) -> Option<T> + Send + Sync>;
/// Gives JSON, or no text for a value that is left out.
pub(super) type Write<T> = Box<dyn Fn(&T, &Comments) -> String + Send + Sync>;

pub(super) struct Form<T> {
    pub read: Read<T>,
    pub write: Write<T>,
    pub schema: Value,
}

/// Gives the lines that go above a named entry.
type Above<T> = fn(&str, &T, &Comments) -> String;

/// How a list or an object is set out.
#[derive(Clone, Copy)]
pub(super) enum Set {
    OneLine,
    /// With a line for each entry.
    Block,
}

impl Set {
    /// Line ends within text are escaped, so every one here is the layout's or ends a comment.
    pub fn out(self, open: char, entries: impl Iterator<Item = String>, close: char) -> String {
        let entries = Vec::from_iter(entries);
        match self {
            Self::Block if !entries.is_empty() => {
                format!("{open}\n  {}\n{close}", entries.join(",\n").replace('\n', "\n  "))
            }
            _ if open == '{' && !entries.is_empty() => format!("{{ {} }}", entries.join(", ")),
            _ => format!("{open}{}{close}", entries.join(", ")),
        }
    }
}

impl<T: 'static> Form<T> {
    pub fn new(
        schema: Value,
        read: impl Fn(Field) -> Option<T> + Send + Sync + 'static,
        write: impl Fn(&T, &Comments) -> String + Send + Sync + 'static,
    ) -> Self {
        Self { read: Box::new(read), write: Box::new(write), schema }
    }

    /// Adds a keyword to the schema.
    pub fn with(mut self, keyword: &str, value: impl Into<Value>) -> Self {
        self.schema[keyword] = value.into();
        self
    }

    /// Checks or tidies what was read.
    pub fn then(self, after: fn(&mut T, Field)) -> Self {
        let Self { read, write, schema } = self;
        let read = move |field: Field| {
            let mut value = read(field)?;
            after(&mut value, field);
            Some(value)
        };
        Self::new(schema, read, write)
    }

    pub fn optional(self) -> Form<Option<T>> {
        let Self { read, write, schema } = self;
        let write = move |value: &Option<T>, comments: &Comments| {
            value.as_ref().map(|value| write(value, comments)).unwrap_or_default()
        };
        Form::new(schema, move |field| read(field).map(Some), write)
    }

    pub fn list(self, set: Set) -> Form<Vec<T>> {
        let Self { read, write, schema } = self;
        let write = move |items: &Vec<T>, comments: &Comments| {
            set.out('[', items.iter().map(|item| write(item, comments)), ']')
        };
        Form::new(json!({ "type": "array", "items": schema }), move |all| all.list(&read), write)
    }

    pub fn array<const N: usize>(self) -> Form<[T; N]> {
        let Self { read, write, schema } = self;
        let write = move |items: &[T; N], comments: &Comments| {
            Set::OneLine.out('[', items.iter().map(|item| write(item, comments)), ']')
        };
        let schema = json!({ "type": "array", "items": schema, "minItems": N, "maxItems": N });
        let read = move |all: Field| match all.value.as_array().map(|list| list.elements.len()) {
            Some(length) if length == N => all.list(&read)?.try_into().ok(),
            _ => all.wanted(&format!("a list of {N} numbers")),
        };
        Form::new(schema, read, write)
    }

    /// An object whose keys are the user's names.
    pub fn map(self, set: Set) -> Form<BTreeMap<String, T>> {
        self.map_under(set, |_, _, _| String::new())
    }

    /// The same, with the lines that `above` gives before each entry.
    pub fn map_under(self, set: Set, above: Above<T>) -> Form<BTreeMap<String, T>> {
        let Self { read, write, schema } = self;
        let write = move |map: &BTreeMap<String, T>, comments: &Comments| {
            let entry = |(name, value): (&String, &T)| {
                let json = Some(write(value, comments)).filter(|json| !json.is_empty())?;
                Some(format!("{}{}: {json}", above(name, value, comments), quoted(name)))
            };
            set.out('{', map.iter().filter_map(entry), '}')
        };
        let schema = json!({ "type": "object", "additionalProperties": schema });
        let entry = move |field: Field| Some((field.key.into(), read(field)?));
        let read = move |all: Field| Some(all.fields()?.into_values().filter_map(&entry).collect());
        Form::new(schema, read, write)
    }
}

/// The lines, if any, that go above something.
pub(super) fn comment(comments: &Comments, anchor: &Anchor) -> String {
    comments.get(anchor).map(|text| comments::spell(text)).unwrap_or_default()
}

pub(super) fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}

/// Refers to one of the schema's definitions.
pub(super) fn named(definition: &str) -> Value {
    json!({ "$ref": format!("#/$defs/{definition}") })
}

pub(super) fn flag() -> Form<bool> {
    Form::new(json!({ "type": "boolean" }), |field| field.flag(), |flag, _| flag.to_string())
}

pub(super) fn text() -> Form<String> {
    Form::new(json!({ "type": "string" }), |field| field.text(), |text, _| quoted(text))
}

pub(super) fn choice<T: Copy + PartialEq + Sync>(options: &'static [(T, &'static str)]) -> Form<T> {
    let write = |chosen: &T, _: &Comments| {
        options.iter().filter(|option| option.0 == *chosen).map(|option| quoted(option.1)).collect()
    };
    let names = Value::from_iter(options.iter().map(|option| option.1));
    Form::new(json!({ "enum": names }), |field| field.choice(options), write)
}

pub(super) fn whole(least: u32, most: u32) -> Form<u32> {
    let schema = json!({ "type": "integer", "minimum": least, "maximum": most });
    let read = move |field: Field| match field.number()? {
        n if n.fract() == 0.0 && n >= least.into() && n <= most.into() => Some(n as u32),
        _ => field.wanted(&format!("a whole number from {least} to {most}")),
    };
    Form::new(schema, read, |number, _| number.to_string())
}

pub(super) fn number() -> Form<f64> {
    Form::new(json!({ "type": "number" }), |field| field.number(), |&n, _| double(n))
}

/// Read straight from the digits: going through `f64` would round twice.
pub(super) fn single() -> Form<f32> {
    let read = |field: Field| {
        let number = field.value.as_number_lit().and_then(|number| number.value.parse().ok());
        number.filter(|n: &f32| n.is_finite()).or_else(|| field.wanted("a finite number"))
    };
    let write =
        |n: &f32, _: &Comments| decimal(if n.is_nan() { 0.0 } else { n.clamp(f32::MIN, f32::MAX) });
    Form::new(number().schema, read, write)
}

/// JSON has no NaN or infinity, and what is saved must load again.
fn double(number: f64) -> String {
    decimal(if number.is_nan() { 0.0 } else { number.clamp(f64::MIN, f64::MAX) })
}

/// The fewest digits that read back exactly.
fn decimal(number: impl std::fmt::Debug) -> String {
    format!("{number:?}").trim_end_matches(".0").into()
}

pub(super) fn literal() -> Form<Literal> {
    fn spell(literal: &Literal) -> String {
        match literal {
            Literal::Bool(flag) => flag.to_string(),
            Literal::Number(number) => double(*number),
            Literal::Text(text) => quoted(text),
            Literal::List(items) => Set::OneLine.out('[', items.iter().map(spell), ']'),
        }
    }
    Form::new(named("value"), |field| field.literal(), |literal, _| spell(literal))
}
