//! Edits that work out the wiring for themselves, from the nodes' [`Habits`].

use std::collections::{BTreeMap, BTreeSet};

use super::draft::Draft;
use super::layout::Area;
use super::wiring::rewire;
use super::{Input, Outcome, Scope, identifier, refuse};
use crate::base::limits;
use crate::base::types::Type;
use crate::compiler::library::{Habits, Home, Named, NodeType, Phase, Port};
use crate::document::{Literal, Node, Source};

/// Between a node that is placed unasked and those round it.
const GAP: [i32; 2] = [70, 24];

/// `near` lists the nodes that the user is working on. They decide between clouds and sources.
#[derive(Clone, Debug)]
pub enum Assist {
    /// Gives a new node what it cannot do without: the clouds that it names, and a mesh, curve or
    /// grid that the graph has. If it is such a source itself, it feeds the steps that lack one.
    Equip { node: String, near: Vec<String> },
    /// Makes a step run at its proper place in a cloud, and nowhere else.
    WireIn { node: String, near: Vec<String> },
    /// Adds a step beside its cloud, and does both of those.
    AddStep { node: Node, near: Vec<String> },
    /// Adds a node beside `to`, with a wire for each pair of an output and an input.
    AddSource { node: Node, to: String, wires: Vec<(String, String)> },
}

impl Assist {
    pub(super) fn label(&self) -> &'static str {
        match self {
            Self::Equip { .. } | Self::WireIn { .. } => "Connect",
            Self::AddStep { .. } | Self::AddSource { .. } => "Add Node",
        }
    }

    pub(super) fn apply(self, mut draft: Draft) -> Outcome {
        match self {
            Self::Equip { node, near } => draft.equip(&node, &near).map(|()| Vec::new()),
            Self::WireIn { node, near } => draft.wire_in(&node, &near).map(|_| Vec::new()),
            Self::AddStep { node, near } => {
                let at = near.first().map_or([0, 0], |near| draft.position(near));
                let id = draft.add(node, at)?;
                let into = draft.wire_in(&id, &near)?;
                draft.equip(&id, &near)?;
                draft.put_before(&id, &into);
                Ok(vec![id])
            }
            Self::AddSource { node, to, wires } => {
                let id = draft.add(node, [0, 0])?;
                for (port, input) in wires {
                    draft
                        .connect(&Source { node: id.clone(), port }, &Input::new(&to, &input, 0))?;
                }
                draft.put_before(&id, &Input::new(&to, "", 0));
                Ok(vec![id])
            }
        }
    }
}

impl NodeType {
    /// Whether running is what it is chiefly for.
    pub fn is_step(&self) -> bool {
        self.outputs.first().is_some_and(|port| port.ty == Type::Execute)
    }

    /// The input that a step works on, if that is a mesh, a curve or a grid.
    fn subject(&self) -> Option<&Port> {
        let is_one = |port: &&Port| matches!(port.ty, Type::Geometry | Type::Curve | Type::Grid);
        self.inputs.first().filter(is_one).filter(|_| self.is_step())
    }
}

impl<'a> Scope<'a> {
    fn habits(self, id: &str) -> Habits {
        self.node(id)
            .and_then(|node| self.library.get(&node.ty))
            .map_or_else(<_>::default, |ty| ty.habits)
    }

    /// A step's own phase. One that has none and runs others takes Move if any of those has it, and
    /// else the earliest of theirs.
    pub fn phase(self, id: &str) -> Option<Phase> {
        let mut phases = BTreeSet::new();
        let (mut pending, mut entered) = (vec![(self, id.to_owned())], BTreeSet::new());
        while let Some((scope, id)) = pending.pop() {
            let Some(node) = scope.node(&id) else { continue };
            if let Some(phase) = scope.habits(&id).phase {
                phases.insert(phase);
            } else if entered.insert(std::ptr::from_ref(node)) {
                let is_step = |source: &&Source| {
                    scope.output(source).is_some_and(|port| port.ty == Type::Execute)
                };
                let run = node.wires.values().flatten().filter(is_step);
                pending.extend(run.map(|source| (scope, source.node.clone())));
                if let Some(inner) = scope.enter(&id) {
                    let ends = inner.graph().nodes.iter().filter(|(_, it)| it.ty == Node::OUTPUTS);
                    pending.extend(ends.map(|(id, _)| (inner, id.clone())));
                }
            }
        }
        phases.get(&Phase::Move).or(phases.first()).copied()
    }

    /// The nodes that are wired straight to a cloud's steps.
    pub fn steps(self, cloud: &str) -> &'a [Source] {
        self.node(cloud).and_then(|root| root.wires.get(Node::STEPS)).map_or(&[], Vec::as_slice)
    }

    /// The clouds that a node names, itself or through the built-in compounds in it.
    pub fn clouds_named(self, id: &str) -> BTreeSet<String> {
        let mut names = BTreeSet::new();
        self.gather_clouds(id, &BTreeMap::new(), limits::NESTING, &mut names);
        names.retain(|name| !name.is_empty() && identifier(name) == *name);
        names
    }

    /// `outer` has the texts that the compound round the node is given.
    fn gather_clouds(
        self,
        id: &str,
        outer: &BTreeMap<String, String>,
        depth: usize,
        names: &mut BTreeSet<String>,
    ) {
        let (Some(node), Some(ty)) = (self.node(id), self.type_of(id)) else { return };
        let text = |port: &Port| match node.wires.get(&port.id).and_then(|wires| wires.first()) {
            Some(wire) => outer.get(&wire.port).cloned(),
            None if node.parameters.contains_key(&port.id) => None,
            None => node.values.get(&port.id).or(port.default.as_ref())?.as_text().map(Into::into),
        };
        let texts = ty.inputs.iter().filter(|port| port.ty == Type::Text);
        let texts = BTreeMap::from_iter(texts.filter_map(|it| Some((it.id.clone(), text(it)?))));
        match self.enter(id).filter(|_| depth > 0 && !node.ty.starts_with(Node::LOCAL)) {
            Some(inner) => {
                let ids = inner.graph().nodes.keys();
                ids.for_each(|id| inner.gather_clouds(id, &texts, depth - 1, names));
            }
            None => names.extend(texts.get(Port::CLOUD).cloned()),
        }
    }

    /// Where a step would go. `None` if that needs a cloud or another step that is not there.
    pub fn place_for(self, id: &str, near: &[String]) -> Option<Input> {
        let Habits { under, phase, .. } = self.habits(id);
        let cloud = self.cloud_for(id, near)?;
        if let Some(port) = under {
            let takes_it = |host: &&str| {
                let is_step = *host != id && self.type_of(host).is_some_and(|ty| ty.is_step());
                is_step && self.input(host, port).is_some_and(|port| port.ty == Type::Execute)
            };
            let hosts = self.upstream(cloud).into_keys().filter(takes_it);
            match hosts.min_by_key(|host| !near.iter().any(|near| near == host)) {
                Some(host) => return Some(Input::new(host, port, usize::MAX)),
                None => _ = phase?,
            }
        }
        let phase = self.phase(id).unwrap_or(Phase::Look);
        let others = self.steps(cloud).iter().filter(|step| step.node != id);
        let phases = Vec::from_iter(others.map(|step| self.phase(&step.node)));
        let after = phases.iter().rposition(|other| other.is_some_and(|other| other <= phase));
        let after = after.map_or(0, |last| last + 1);
        let after = after + phases[after..].iter().take_while(|other| other.is_none()).count();
        // Up to the move the order changes the result, however the later steps are arranged.
        let must_follow = |other: Phase| phase < other && other <= Phase::Move;
        let before = phases.iter().position(|other| other.is_some_and(must_follow));
        Some(Input::new(cloud, Node::STEPS, before.map_or(after, |before| before.min(after))))
    }

    /// That of the nodes in `near`, or else the nearest that is not just kept for another's use.
    fn cloud_for(self, id: &str, near: &[String]) -> Option<&'a str> {
        let home = self.habits(id).home;
        let suits = |cloud: &&'a String| match self.node(cloud).filter(|root| root.is_cloud()) {
            Some(root) => home == Home::Either || (home == Home::Field) == (root.ty == Node::FIELD),
            None => false,
        };
        let at = |id: &str| self.graph().layout.positions.get(id).copied().unwrap_or_default();
        let is_idle = |cloud: &str| self.node(cloud).is_some_and(|root| root.wires.is_empty());
        let rank = |cloud: &&'a String| {
            let upstream = self.upstream(cloud);
            let is_near = near.iter().any(|it| it == *cloud || upstream.contains_key(&**it));
            let distance =
                |other: &str| (0..2).map(|i| u64::from(at(other)[i].abs_diff(at(id)[i]))).sum();
            let nearest: Option<u64> =
                upstream.into_keys().chain([cloud.as_str()]).map(distance).min();
            (!is_near, is_idle(cloud) && *cloud != &self.document.clouds[0], nearest)
        };
        let clouds = self.document.clouds.iter().filter(|_| self.compound.is_none());
        clouds.filter(suits).min_by_key(rank).map(String::as_str)
    }

    /// Whether [`Assist::WireIn`] would find the node a place, or make one.
    pub fn can_wire_in(self, id: &str) -> bool {
        let Habits { under, phase, .. } = self.habits(id);
        let is_step = self.compound.is_none() && self.type_of(id).is_some_and(|ty| ty.is_step());
        is_step && (under.is_none() || phase.is_some() || self.place_for(id, &[]).is_some())
    }
}

impl Draft<'_> {
    /// Gives the input that the step now ends at.
    fn wire_in(&mut self, id: &str, near: &[String]) -> Outcome<Input> {
        if !self.scope().can_wire_in(id) {
            refuse!("{} has no place in a cloud's steps", self.scope().title(id));
        }
        let outputs = self.scope().type_of(id).map(|ty| ty.outputs.clone()).unwrap_or_default();
        let step = Source { node: id.into(), port: outputs[0].id.clone() };
        let mut near = near.to_vec();
        if self.scope().cloud_for(id, &near).is_none() {
            let is_field = self.scope().habits(id).home == Home::Field;
            let ty = if is_field { Node::FIELD } else { Node::CLOUD };
            let root = self.add_root(ty, ty, id)?;
            // A step that knows what its field should be like has outputs for the field's inputs.
            for port in &outputs[1..] {
                if self.scope().input(&root, &port.id).is_some() {
                    let from = Source { node: id.into(), port: port.id.clone() };
                    self.connect(&from, &Input::new(&root, &port.id, 0))?;
                }
            }
            near = vec![root];
            let all = Vec::from_iter(self.graph().nodes.keys().cloned());
            let waiting = |id: &&String| self.scope().habits(id).names == Some(Named::AnyField);
            for id in Vec::from_iter(all.iter().filter(waiting)) {
                self.name_cloud(id)?;
            }
        }
        let Some(into) = self.scope().place_for(id, &near) else {
            refuse!("{} has no place in a cloud's steps", self.scope().title(id));
        };
        let is_it = |from: &Source| from.node == id && (from.port.is_empty() || *from == step);
        for node in self.graph_mut().nodes.values_mut() {
            rewire(node, |source| (!is_it(&source)).then_some(source));
        }
        self.connect(&step, &into).map(|()| into)
    }

    fn equip(&mut self, id: &str, near: &[String]) -> Outcome<()> {
        let Some(ty) = self.scope().type_of(id).map(|ty| ty.into_owned()) else { return Ok(()) };
        if self.owner.is_none() {
            self.name_cloud(id)?;
            for name in self.scope().clouds_named(id) {
                if self.scope().node(&name).is_none() {
                    self.add_root(Node::CLOUD, &name, id)?;
                }
            }
        }
        let scope = self.scope();
        let lacks = |id: &str| {
            let subject = scope.type_of(id)?.subject()?.clone();
            (!scope.node(id)?.gives(&subject.id)).then_some(subject)
        };
        let gives = |id: &str| Some(scope.type_of(id)?.outputs.first()?.ty);
        let ids = || scope.graph().nodes.keys().filter(|other| *other != id);
        let mut wires = Vec::new();
        if let Some(subject) = lacks(id) {
            let mut sources = Vec::from_iter(ids().filter(|it| gives(it) == Some(subject.ty)));
            if sources.iter().any(|source| near.contains(source)) {
                sources.retain(|source| near.contains(source));
            }
            // Of a mesh that is read and then moved, the moved one is meant.
            let feeds = sources.iter().flat_map(|source| scope.upstream(source).into_keys());
            let feeds = BTreeSet::from_iter(feeds);
            sources.retain(|source| !feeds.contains(source.as_str()));
            if let [only] = sources[..] {
                wires.push((only.clone(), Input::new(id, &subject.id, 0)));
            }
        } else if !ty.is_step() && ty.inputs.first().map(|port| port.ty) != gives(id) {
            for (step, subject) in ids().filter_map(|step| Some((step, lacks(step)?))) {
                if Some(subject.ty) == gives(id) && scope.cycle(id, step).is_none() {
                    wires.push((id.into(), Input::new(step, &subject.id, 0)));
                }
            }
        }
        wires.retain(|(from, to)| scope.cycle(from, &to.node).is_none());
        wires.iter().try_for_each(|(from, to)| self.connect(&from.as_str().into(), to))
    }

    /// Fills in a cloud input that may not stay empty.
    fn name_cloud(&mut self, id: &str) -> Outcome<()> {
        let scope = self.scope();
        let is_field = |id: &&String| scope.node(id).is_some_and(|root| root.ty == Node::FIELD);
        let name = match scope.habits(id).names {
            Some(Named::Cloud(name)) => Some(name),
            Some(Named::AnyField) => scope.document.clouds.iter().find(is_field).map(|id| &**id),
            None => None,
        };
        match name.filter(|_| scope.node(id).is_some_and(|node| !node.gives(Port::CLOUD))) {
            Some(name) => {
                let name = Literal::from(name);
                self.set_value(id, Port::CLOUD, Some(name))
            }
            None => Ok(()),
        }
    }

    /// Adds a cloud below the last one, or else to the right of the node that it is for.
    fn add_root(&mut self, ty: &str, name: &str, wanted_by: &str) -> Outcome<String> {
        let name = super::free_name(name, |name| self.graph().nodes.contains_key(name));
        let [x, y] = self.position(wanted_by);
        let at = self.document.clouds.last().map_or([x + 320, y], |last| self.position(last));
        self.insert(&name, Node::new(ty), at)?;
        self.slide_clear(&name, at);
        Ok(name)
    }

    /// Puts a node to the left of the one that it feeds, level with the step above it if any.
    fn put_before(&mut self, id: &str, input: &Input) {
        let above = input.slot.checked_sub(1).map(|slot| Input { slot, ..input.clone() });
        let above = above.and_then(|above| self.scope().source(&above)).map(|it| it.node.clone());
        let width = self.scope().shapes().get(id).map_or(0, |shape| shape.size[0]);
        let [x, y] = self.position(&input.node);
        let y = above.map_or(y, |above| self.position(&above)[1]);
        self.slide_clear(id, [x - width - GAP[0], y]);
    }

    /// Places a node at `at`, or as little below that as keeps it off the others.
    fn slide_clear(&mut self, id: &str, mut at: [i32; 2]) {
        let shapes = self.scope().shapes();
        let size = shapes.get(id).map_or([0, 0], |shape| shape.size.map(|side| side + GAP[1]));
        let others = shapes.iter().filter(|(other, _)| **other != id);
        let others = others.map(|(other, shape)| Area::new(self.position(other), shape.size));
        let mut others = Vec::from_iter(others);
        others.sort_by_key(|other| other.min[1]);
        for other in others {
            if other.overlaps(Area::new(at, size)) {
                at[1] = other.max[1] + GAP[1];
            }
        }
        self.place(id, at);
    }
}
