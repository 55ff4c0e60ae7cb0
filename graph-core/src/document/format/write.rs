//! A document to text, in its one spelling.
//!
//! Each node, parameter, port, event, position and frame has a line to itself, however long. So
//! setting, changing or clearing a value changes that line alone, and edits of different nodes
//! merge. Maps are sorted and defaults left out. Comments stand on the lines above their entries.

use std::collections::BTreeMap;

use super::read::{EASES, HANDLES};
use super::{CompoundFile, VERSION, comments};
use crate::base::types::Type;
use crate::document::{
    Anchor, Change, Compound, CompoundPort, Document, Ease, Event, Frame, Graph, Handle, Key,
    Layout, Literal, Node, Parameter, Settings, Source,
};

pub fn to_string(document: &Document) -> String {
    let graph = &document.graph;
    let parameters = Entries::commented(&document.parameters, |name, _| {
        comment(graph, &Anchor::Item("parameters", name.into()))
    });
    let entries = Entries::default()
        .always("floe", VERSION)
        .unless_default("description", &document.description)
        .part(graph, "settings", document.settings.spell())
        .part(graph, "parameters", parameters.block())
        .needed_part(graph, "clouds", document.clouds.spell())
        .needed_part(graph, "nodes", nodes(graph))
        .part(graph, "compounds", compounds(&document.compounds))
        .part(graph, "events", rows(&document.events))
        .part(graph, "layout", layout(&graph.layout).block());
    file(graph, entries)
}

pub fn compound_to_string(CompoundFile { compound: outer, nested }: &CompoundFile) -> String {
    file(&outer.graph, compound(Entries::default().always("floe", VERSION), outer, nested))
}

fn file(graph: &Graph, entries: Entries) -> String {
    let [start, end] = [Anchor::Start, Anchor::End].map(|anchor| comment(graph, &anchor));
    format!("{start}{}\n{end}", entries.block())
}

fn compound(head: Entries, compound: &Compound, nested: &BTreeMap<String, Compound>) -> Entries {
    let graph = &compound.graph;
    let ports = |side, ports: &[CompoundPort]| {
        let line = |port: &CompoundPort| {
            comment(graph, &Anchor::Item(side, port.id.clone())) + &port.spell()
        };
        indented('[', &Vec::from_iter(ports.iter().map(line)), ']')
    };
    head.unless_default("title", &compound.title)
        .unless_default("description", &compound.description)
        .unless_default("aliases", &compound.aliases)
        .part(graph, "inputs", ports("inputs", &compound.inputs))
        .needed_part(graph, "outputs", ports("outputs", &compound.outputs))
        .needed_part(graph, "nodes", nodes(graph))
        .part(graph, "compounds", compounds(nested))
        .part(graph, "layout", layout(&graph.layout).block())
}

fn compounds(compounds: &BTreeMap<String, Compound>) -> String {
    Entries::commented(compounds, |_, compound| comment(&compound.graph, &Anchor::Start)).block()
}

fn nodes(graph: &Graph) -> String {
    Entries::commented(&graph.nodes, |_, node| comments::spell(&node.comment)).block()
}

/// The lines, if any, that go above something.
fn comment(graph: &Graph, anchor: &Anchor) -> String {
    graph.layout.comments.get(anchor).map(|text| comments::spell(text)).unwrap_or_default()
}

fn layout(layout: &Layout) -> Entries {
    Entries::default()
        .section("positions", Entries::of(&layout.positions))
        .rows("frames", &layout.frames)
}

/// The `"key": value` pairs of an object.
#[derive(Default)]
struct Entries(Vec<String>);

impl Entries {
    fn of<T: Spell>(map: &BTreeMap<String, T>) -> Self {
        map.iter().fold(Self::default(), |entries, (key, value)| entries.always(key, value))
    }

    /// For a [`Self::block`] only.
    fn commented<T: Spell>(map: &BTreeMap<String, T>, above: impl Fn(&str, &T) -> String) -> Self {
        let entry = |(key, value): (&String, &T)| {
            format!("{}{}: {}", above(key, value), key.spell(), value.spell())
        };
        Self(map.iter().map(entry).collect())
    }

    /// One of a graph's sections, under its comment.
    fn needed_part(mut self, graph: &Graph, key: &'static str, json: String) -> Self {
        self.0.push(format!("{}{}: {json}", comment(graph, &Anchor::Section(key)), key.spell()));
        self
    }

    /// The same, unless it is empty and has no comment.
    fn part(self, graph: &Graph, key: &'static str, json: String) -> Self {
        let is_needed = !matches!(&*json, "{}" | "[]")
            || graph.layout.comments.contains_key(&Anchor::Section(key));
        if is_needed { self.needed_part(graph, key, json) } else { self }
    }

    fn always(mut self, key: &str, value: impl Spell) -> Self {
        self.0.push(format!("{}: {}", key.spell(), value.spell()));
        self
    }

    fn optional(self, key: &str, value: Option<impl Spell>) -> Self {
        value.into_iter().fold(self, |entries, value| entries.always(key, value))
    }

    /// Compares spellings, not values, so that -0 is not taken for 0.
    fn unless<T: Spell>(self, key: &str, value: &T, usual: &T) -> Self {
        let value = value.spell();
        self.optional(key, (value != usual.spell()).then_some(Spelt(value)))
    }

    fn unless_default<T: Spell + Default>(self, key: &str, value: &T) -> Self {
        self.unless(key, value, &T::default())
    }

    /// An object with a line for each entry, unless it has none.
    fn section(self, key: &str, inner: Self) -> Self {
        self.optional(key, (!inner.0.is_empty()).then(|| Spelt(inner.block())))
    }

    /// A list with a line for each item, unless it has none.
    fn rows(self, key: &str, items: &[impl Spell]) -> Self {
        self.optional(key, (!items.is_empty()).then(|| Spelt(rows(items))))
    }

    fn line(self) -> String {
        if self.0.is_empty() { "{}".into() } else { format!("{{ {} }}", self.0.join(", ")) }
    }

    fn block(self) -> String {
        indented('{', &self.0, '}')
    }
}

fn rows(items: &[impl Spell]) -> String {
    indented('[', &items.iter().map(Spell::spell).collect::<Vec<_>>(), ']')
}

/// Line ends within text are escaped, so every one here is the layout's or ends a comment.
fn indented(open: char, items: &[String], close: char) -> String {
    match items {
        [] => format!("{open}{close}"),
        _ => format!("{open}\n  {}\n{close}", items.join(",\n").replace('\n', "\n  ")),
    }
}

trait Spell {
    /// The value as JSON.
    fn spell(&self) -> String;
}

/// Text that is JSON already.
struct Spelt(String);

/// Implements [`Spell`] with one expression for each type.
macro_rules! spell {
    ($($ty:ty: |$value:ident| $json:expr;)*) => {$(
        impl Spell for $ty {
            fn spell(&self) -> String {
                let $value = self;
                $json
            }
        }
    )*};
}

spell! {
    Spelt: |json| json.0.clone();
    bool: |flag| flag.to_string();
    u32: |number| number.to_string();
    i32: |number| number.to_string();
    // JSON has no NaN or infinity, and what is saved must load again.
    f32: |number| decimal(if number.is_nan() { 0.0 } else { number.clamp(f32::MIN, f32::MAX) });
    f64: |number| decimal(if number.is_nan() { 0.0 } else { number.clamp(f64::MIN, f64::MAX) });
    str: |text| serde_json::Value::from(text).to_string();
    String: |text| text.as_str().spell();
    Type: |ty| ty.name().spell();
    Ease: |ease| EASES[*ease as usize].1.spell();
    Handle: |handle| HANDLES[*handle as usize].1.spell();
    Source: |source| source.to_string().spell();
    Compound: |inner| compound(Entries::default(), inner, &BTreeMap::new()).block();
}

/// The fewest digits that read back exactly.
fn decimal(number: impl std::fmt::Debug) -> String {
    format!("{number:?}").trim_end_matches(".0").into()
}

impl<T: Spell + ?Sized> Spell for &T {
    fn spell(&self) -> String {
        T::spell(self)
    }
}

impl<T: Spell> Spell for [T] {
    fn spell(&self) -> String {
        format!("[{}]", self.iter().map(T::spell).collect::<Vec<_>>().join(", "))
    }
}

impl<T: Spell> Spell for Vec<T> {
    fn spell(&self) -> String {
        self.as_slice().spell()
    }
}

impl<T: Spell, const N: usize> Spell for [T; N] {
    fn spell(&self) -> String {
        self.as_slice().spell()
    }
}

impl<T: Spell> Spell for BTreeMap<String, T> {
    fn spell(&self) -> String {
        Entries::of(self).line()
    }
}

impl Spell for Literal {
    fn spell(&self) -> String {
        match self {
            Self::Bool(flag) => flag.spell(),
            Self::Number(number) => number.spell(),
            Self::Text(text) => text.spell(),
            Self::List(items) => items.spell(),
        }
    }
}

impl Spell for Settings {
    fn spell(&self) -> String {
        let usual = Self::default();
        Entries::default()
            .unless("first_frame", &self.first_frame, &usual.first_frame)
            .unless("last_frame", &self.last_frame, &usual.last_frame)
            .unless("fps", &self.fps, &usual.fps)
            .unless("substeps", &self.substeps, &usual.substeps)
            .unless("pre_roll", &self.pre_roll, &usual.pre_roll)
            .unless("seed", &self.seed, &usual.seed)
            .unless("loop_period", &self.loop_period, &usual.loop_period)
            .line()
    }
}

impl Spell for Parameter {
    fn spell(&self) -> String {
        Entries::default()
            .always("type", self.ty)
            .always("value", &self.value)
            .optional("range", self.range)
            .unless_default("description", &self.description)
            .rows("keys", &self.keys)
            .rows("changes", &self.changes)
            .line()
    }
}

impl Spell for Change {
    fn spell(&self) -> String {
        Entries::default().always("frame", self.frame).always("value", &self.value).line()
    }
}

impl Spell for Key {
    fn spell(&self) -> String {
        Entries::default()
            .always("frame", self.frame)
            .always("value", &self.value)
            .unless_default("ease", &self.ease)
            .line()
    }
}

impl Spell for Event {
    fn spell(&self) -> String {
        Entries::default()
            .always("frame", self.frame)
            .always("name", &self.name)
            .unless_default("position", &self.position)
            .unless_default("value", &self.value)
            .line()
    }
}

impl Spell for Node {
    fn spell(&self) -> String {
        let wires = self.wires.iter().fold(Entries::default(), |wires, (port, sources)| {
            match sources.as_slice() {
                [] => wires,
                [only] => wires.always(port, only),
                several => wires.always(port, several),
            }
        });
        Entries::default()
            .always("type", &self.ty)
            .unless_default("label", &self.label)
            .unless_default("muted", &self.muted)
            .optional("stream", self.stream)
            .unless_default("values", &self.values)
            .unless_default("parameters", &self.parameters)
            .optional("wires", (!wires.0.is_empty()).then(|| Spelt(wires.line())))
            .line()
    }
}

impl Spell for CompoundPort {
    fn spell(&self) -> String {
        Entries::default()
            .always("id", &self.id)
            .always("type", self.ty)
            .unless_default("label", &self.label)
            .optional("default", self.default.as_ref())
            .optional("attribute", self.attribute.as_ref())
            .optional("range", self.range)
            .optional("least", self.least)
            .unless_default("unit", &self.unit)
            .unless_default("choices", &self.choices)
            .optional("handle", self.handle)
            .unless_default("description", &self.description)
            .line()
    }
}

impl Spell for Frame {
    fn spell(&self) -> String {
        Entries::default()
            .unless_default("title", &self.title)
            .unless_default("text", &self.text)
            .unless_default("nodes", &self.nodes)
            .line()
    }
}
