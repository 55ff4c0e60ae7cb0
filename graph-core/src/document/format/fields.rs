//! Typed access to a JSON tree. A fault is noted and reading goes on, so that all are reported.

use std::cell::RefCell;
use std::collections::BTreeMap;

use jsonc_parser::ast::{ObjectProp, Value};
use jsonc_parser::common::Ranged;

use super::json::Text;
use super::{Error, Fault};
use crate::base::problem::did_you_mean;
use crate::document::Literal;

/// After this many, the rest are most likely the same mistake.
const FAULTS_SHOWN: usize = 50;

pub(super) struct Faults<'a> {
    text: &'a Text<'a>,
    found: RefCell<Vec<Fault>>,
}

impl<'a> Faults<'a> {
    pub fn new(text: &'a Text<'a>) -> Self {
        Self { text, found: RefCell::default() }
    }

    fn note(&self, offset: usize, message: impl FnOnce() -> String) {
        let mut found = self.found.borrow_mut();
        if found.len() < FAULTS_SHOWN {
            found.push(Fault { line: Some(self.text.line(offset)), message: message() });
        }
    }

    /// `value`, if nothing has been noted.
    pub fn or<T>(&self, value: T) -> Result<T, Error> {
        let mut faults = self.found.take();
        faults.sort_by_key(|fault| fault.line);
        if faults.is_empty() { Ok(value) } else { Err(Error { path: None, faults }) }
    }
}

/// A value, and the key that it or the list round it stands under.
#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    pub key: &'a str,
    pub value: &'a Value<'a>,
    faults: &'a Faults<'a>,
}

impl<'a> Field<'a> {
    pub fn root(value: &'a Value<'a>, faults: &'a Faults<'a>) -> Self {
        Self { key: "", value, faults }
    }

    pub fn fault(self, message: String) {
        self.fault_with(|| message);
    }

    /// For a message that takes long to make, and may not be shown.
    pub fn fault_with(self, message: impl FnOnce() -> String) {
        self.faults.note(self.value.start(), message);
    }

    pub fn wanted<T>(self, what: &str) -> Option<T> {
        self.fault_with(|| {
            let found = match self.value {
                Value::StringLit(text) => format!("the text \"{:.40}\"", text.value),
                Value::NumberLit(number) => format!("{:.40}", number.value),
                Value::BooleanLit(flag) => flag.value.to_string(),
                Value::Object(_) => "an object".into(),
                Value::Array(list) => format!("a list of {}", list.elements.len()),
                Value::NullKeyword(_) => "null".into(),
            };
            format!("`{}` takes {what}, not {found}", self.key)
        });
        None
    }

    pub fn flag(self) -> Option<bool> {
        self.value.as_boolean_lit().map(|flag| flag.value).or_else(|| self.wanted("true or false"))
    }

    pub fn text(self) -> Option<String> {
        let text = self.value.as_string_lit().map(|text| text.value.to_string());
        text.or_else(|| self.wanted("text in quotes"))
    }

    pub fn number(self) -> Option<f64> {
        match self.value.as_number_lit().map(|number| number.value.parse::<f64>()) {
            Some(Ok(number)) if number.is_finite() => Some(number),
            Some(_) => self.wanted("a finite number"),
            None => self.wanted("a number"),
        }
    }

    pub fn literal(self) -> Option<Literal> {
        match self.value {
            Value::BooleanLit(_) => self.flag().map(Literal::Bool),
            Value::NumberLit(_) => self.number().map(Literal::Number),
            Value::StringLit(_) => self.text().map(Literal::Text),
            Value::Array(_) => self.list(Self::literal).map(Literal::List),
            _ => self.wanted("a number, true, false, text or a list"),
        }
    }

    /// One of some names.
    pub fn choice<T: Copy>(self, options: &[(T, &str)]) -> Option<T> {
        let name = self.text()?;
        let chosen = options.iter().find(|option| option.1 == name).map(|option| option.0);
        if chosen.is_none() {
            let advice = advice(&name, options.iter().map(|option| option.1));
            self.fault(format!("`{}` cannot be `{name:.40}`{advice}", self.key));
        }
        chosen
    }

    pub fn list<T>(self, item: impl FnMut(Self) -> Option<T>) -> Option<Vec<T>> {
        let list = self.value.as_array().or_else(|| self.wanted("a list in [ ]"))?;
        Some(list.elements.iter().map(|value| Self { value, ..self }).filter_map(item).collect())
    }

    pub fn fields(self) -> Option<BTreeMap<&'a str, Self>> {
        let object = self.value.as_object().or_else(|| self.wanted("an object in { }"))?;
        let mut fields = BTreeMap::new();
        for ObjectProp { name, value, range } in &object.properties {
            let key = name.as_str();
            if let Some(first) = fields.insert(key, Self { key, value, ..self }) {
                let line = self.faults.text.line(first.value.start());
                let message =
                    || format!("`{key:.40}` is also on line {line}; rename or remove one");
                self.faults.note(range.start, message);
            }
        }
        Some(fields)
    }
}

pub(super) fn advice<'a>(name: &str, known: impl Iterator<Item = &'a str> + Clone) -> String {
    let guess = did_you_mean(name, known.clone());
    let all = || format!("; use one of {}", Vec::from_iter(known).join(", "));
    if guess.is_empty() { all() } else { guess }
}
