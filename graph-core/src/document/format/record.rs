//! An object whose keys are the format's: read, written and described from one list of them.

use serde_json::{Value, json};

use super::fields::{Field, advice};
use super::form::{Comments, Form, Set, Write, comment, named};
use crate::document::{Anchor, Graph};

/// Finds the `V` in a `T`, to read it and to change it.
pub(super) type Part<T, V> = (fn(&T) -> &V, fn(&mut T) -> &mut V);

type ReadInto<T> = Box<dyn Fn(Field, &mut T) -> bool + Send + Sync>;

/// One key of an object that stands for a `T`.
pub(super) struct Key<T> {
    name: &'static str,
    read: ReadInto<T>,
    write: Write<T>,
    schema: Value,
    is_required: bool,
    is_always_written: bool,
}

impl<V: 'static> Key<V> {
    pub fn new(name: &'static str, form: Form<V>, doc: &str) -> Self {
        let Form { read, write, schema } = form.with("description", doc);
        let read: ReadInto<V> = Box::new(move |field, to| read(field).map(|v| *to = v).is_some());
        Self { name, read, write, schema, is_required: false, is_always_written: false }
    }

    /// One that is checked but not kept, and is always written as `json`.
    pub fn unkept<U: 'static>(name: &'static str, form: Form<U>, json: String, doc: &str) -> Self {
        let Form { read, schema, .. } = form.with("description", doc);
        let read: ReadInto<V> = Box::new(move |field, _| read(field).is_some());
        let write: Write<V> = Box::new(move |_, _| json.clone());
        Self { name, read, write, schema, is_required: false, is_always_written: false }
    }

    /// Even with its usual value.
    pub fn always_written(self) -> Self {
        Self { is_always_written: true, ..self }
    }

    pub fn required(self) -> Self {
        Self { is_required: true, ..self.always_written() }
    }

    /// As a key of something that a `V` is part of.
    pub fn within<T: 'static>(self, (part, part_mut): Part<T, V>) -> Key<T> {
        let Self { name, read, write, schema, is_required, is_always_written } = self;
        let read: ReadInto<T> = Box::new(move |field, whole| read(field, part_mut(whole)));
        let write: Write<T> = Box::new(move |whole, comments| write(part(whole), comments));
        Key { name, read, write, schema, is_required, is_always_written }
    }
}

/// What an object turned out to hold.
#[derive(Default)]
pub(super) struct Given {
    /// Each key, and whether its value could be read.
    keys: Vec<(&'static str, bool)>,
    missing: Vec<&'static str>,
}

impl Given {
    pub fn has(&self, key: &'static str) -> bool {
        self.keys.contains(&(key, true))
    }

    pub fn require(&mut self, key: &'static str) {
        if self.keys.iter().all(|given| given.0 != key) {
            self.missing.push(key);
        }
    }
}

/// Names of keys. `*` stands for all others, as they are listed.
type Order = &'static [&'static str];

pub(super) struct Record<T: 'static> {
    /// In the schema.
    pub name: &'static str,
    /// In messages. `{}` stands for the name that the user gave it.
    pub what: &'static str,
    /// With the usual values, which a file leaves out.
    pub blank: T,
    pub keys: Vec<Key<T>>,
    pub read_in: Order,
    pub written_in: Order,
    pub set: Set,
    /// Keys that mean nothing any more.
    pub retired: &'static [&'static str],
    /// The graph whose comments stand among its keys.
    pub graph: fn(&T) -> Option<&Graph>,
    /// Settles what depends on several keys.
    pub finish: fn(&mut T, &mut Given, Field),
}

impl<T: Clone + Sync> Record<T> {
    pub fn new(name: &'static str, what: &'static str, blank: T, keys: Vec<Key<T>>) -> Self {
        Self {
            name,
            what,
            blank,
            keys,
            read_in: &["*"],
            written_in: &["*"],
            set: Set::OneLine,
            retired: &[],
            graph: |_| None,
            finish: |_, _, _| {},
        }
    }

    fn ordered(&self, order: Order) -> impl Iterator<Item = &Key<T>> + Clone {
        order.iter().flat_map(move |&name| {
            let fits = move |key: &str| key == name || (name == "*" && !order.contains(&key));
            self.keys.iter().filter(move |key| fits(key.name))
        })
    }

    /// Notes every fault. `None` if a required key is among them.
    pub fn read(&self, object: Field) -> Option<T> {
        let mut fields = object.fields()?;
        let (mut value, mut given) = (self.blank.clone(), Given::default());
        for key in self.ordered(self.read_in) {
            match fields.remove(key.name) {
                Some(field) => given.keys.push((key.name, (key.read)(field, &mut value))),
                None if key.is_required => given.missing.push(key.name),
                None => {}
            }
        }
        (self.finish)(&mut value, &mut given, object);
        fields.retain(|key, _| !self.retired.contains(key));
        let what = || self.what.replace("{}", &format!("{:.40}", object.key));
        for field in fields.values() {
            field.fault_with(|| {
                let advice = advice(field.key, self.ordered(self.read_in).map(|key| key.name));
                format!("{} has no key `{:.40}`{advice}", what(), field.key)
            });
        }
        // A misspelt key is the likelier cause, and one message is enough.
        for key in given.missing.iter().filter(|_| fields.is_empty()) {
            object.fault(format!("{} needs a `{key}`", what()));
        }
        self.keys.iter().all(|key| !key.is_required || given.has(key.name)).then_some(value)
    }

    pub fn write(&self, value: &T) -> String {
        let none = Comments::new();
        let comments = (self.graph)(value).map_or(&none, |graph| &graph.layout.comments);
        let entry = |key: &Key<T>| {
            let (json, section) = ((key.write)(value, comments), Anchor::Section(key.name));
            // Spellings are compared, not values, so that -0 is not taken for 0.
            let is_needed = key.is_always_written
                || comments.contains_key(&section)
                || json != (key.write)(&self.blank, &none);
            is_needed.then(|| format!("{}\"{}\": {json}", comment(comments, &section), key.name))
        };
        self.set.out('{', self.ordered(self.written_in).filter_map(entry), '}')
    }

    /// Its entry among the schema's definitions.
    pub fn definition(&self) -> (&'static str, Value) {
        let required = self.keys.iter().filter(|key| key.is_required).map(|key| key.name);
        let schema = json!({
            "type": "object",
            "required": Value::from_iter(required),
            "additionalProperties": false,
            "properties": Value::from_iter(self.keys.iter().map(|k| (k.name, k.schema.clone()))),
        });
        (self.name, schema)
    }

    pub fn form(&'static self) -> Form<T> {
        Form::new(named(self.name), |field| self.read(field), |value, _| self.write(value))
    }
}
