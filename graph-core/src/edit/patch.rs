//! The difference between two documents. Undo keeps these, so no command needs an inverse of its
//! own and a step costs only as much memory as it changed.

use std::collections::BTreeMap;
use std::mem::swap;

use crate::document::{
    Anchor, Compound, Course, Document, Event, Frame, Node, Parameter, Settings,
};

/// What a map should hold under some keys. `None` for nothing.
type Entries<T> = Vec<(String, Option<T>)>;

#[derive(Default, PartialEq)]
pub(super) struct Patch {
    description: Option<String>,
    settings: Option<Settings>,
    parameters: Entries<Parameter>,
    clouds: Option<Vec<String>>,
    nodes: Entries<Node>,
    positions: Entries<[i32; 2]>,
    frames: Option<Vec<Frame>>,
    courses: Option<Vec<Course>>,
    comments: Option<BTreeMap<Anchor, String>>,
    compounds: Entries<Compound>,
    events: Option<Vec<Event>>,
}

impl Patch {
    /// The patch that turns `old` into `new`.
    pub fn between(old: &Document, new: Document) -> Self {
        // Taken apart so that a new field cannot be forgotten here.
        let Document { description, settings, parameters, clouds, graph, compounds, events } = new;
        Self {
            description: changed(&old.description, description),
            settings: changed(&old.settings, settings),
            parameters: changed_entries(&old.parameters, parameters),
            clouds: changed(&old.clouds, clouds),
            nodes: changed_entries(&old.graph.nodes, graph.nodes),
            positions: changed_entries(&old.graph.layout.positions, graph.layout.positions),
            frames: changed(&old.graph.layout.frames, graph.layout.frames),
            courses: changed(&old.graph.layout.wires, graph.layout.wires),
            comments: changed(&old.graph.layout.comments, graph.layout.comments),
            compounds: changed_entries(&old.compounds, compounds),
            events: changed(&old.events, events),
        }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Whether applying this to `document` could change what it simulates.
    pub fn affects_results(&self, document: &Document) -> bool {
        let only_layout = |(name, new): &(String, Option<Compound>)| {
            new.as_ref().zip(document.compounds.get(name)).is_some_and(|(new, old)| {
                (&new.inputs, &new.outputs, &new.graph.nodes)
                    == (&old.inputs, &old.outputs, &old.graph.nodes)
            })
        };
        self.settings.is_some()
            || self.clouds.is_some()
            || self.events.is_some()
            || !self.parameters.is_empty()
            || !self.nodes.is_empty()
            || !self.compounds.iter().all(only_layout)
    }

    /// Applies the patch, which becomes the one that leads back.
    pub fn exchange(&mut self, document: &mut Document) {
        exchange(&mut self.description, &mut document.description);
        exchange(&mut self.settings, &mut document.settings);
        exchange_entries(&mut self.parameters, &mut document.parameters);
        exchange(&mut self.clouds, &mut document.clouds);
        exchange_entries(&mut self.nodes, &mut document.graph.nodes);
        exchange_entries(&mut self.positions, &mut document.graph.layout.positions);
        exchange(&mut self.frames, &mut document.graph.layout.frames);
        exchange(&mut self.courses, &mut document.graph.layout.wires);
        exchange(&mut self.comments, &mut document.graph.layout.comments);
        exchange_entries(&mut self.compounds, &mut document.compounds);
        exchange(&mut self.events, &mut document.events);
    }
}

fn changed<T: PartialEq>(old: &T, new: T) -> Option<T> {
    (*old != new).then_some(new)
}

fn changed_entries<T: PartialEq>(
    old: &BTreeMap<String, T>,
    new: BTreeMap<String, T>,
) -> Entries<T> {
    if old.keys().eq(new.keys()) {
        let differing = new.into_iter().zip(old.values()).filter(|((_, new), old)| new != *old);
        return differing.map(|((key, value), _)| (key, Some(value))).collect();
    }
    let gone = old.keys().filter(|key| !new.contains_key(*key));
    let mut entries: Entries<T> = gone.map(|key| (key.clone(), None)).collect();
    let differing = new.into_iter().filter(|(key, value)| old.get(key) != Some(value));
    entries.extend(differing.map(|(key, value)| (key, Some(value))));
    entries
}

fn exchange<T>(kept: &mut Option<T>, field: &mut T) {
    if let Some(kept) = kept {
        swap(kept, field);
    }
}

fn exchange_entries<T>(entries: &mut Entries<T>, map: &mut BTreeMap<String, T>) {
    for (key, kept) in entries {
        *kept = match kept.take() {
            Some(value) => map.insert(key.clone(), value),
            None => map.remove(key),
        };
    }
}
