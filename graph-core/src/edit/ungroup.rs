//! Replacing a compound's node by the nodes inside it. It changes no result.

use std::collections::BTreeMap;

use super::draft::{Draft, Ids};
use super::layout::{add, corner, subtract};
use super::nodes::is_boundary;
use super::parameters::concrete_type;
use super::ports::spell_out;
use super::shape::Holds;
use super::wiring::rewire;
use super::{Outcome, Scope, free_name, positions};
use crate::base::hash;
use crate::base::problem::Problem;
use crate::base::types::Type;
use crate::compiler::library::{Duty, Port};
use crate::document::{Compound, Graph, Literal, Node, Source, check_literal};

impl Draft<'_> {
    /// Gives the ids of the nodes that were inside.
    pub fn ungroup(&mut self, id: &str) -> Outcome {
        let user = self.node_mut(id)?.clone();
        let scope = self.scope();
        let refusal = |why: &str| Problem::new(format!("{} {why}", scope.title(id)));
        let compound = self.library.compound_of(&user, scope.document);
        let mut compound = compound.ok_or_else(|| refusal("is not a compound"))?.clone();
        if user.muted {
            return Err(refusal("is muted; unmute it first"));
        }
        compound.graph.layout.positions = positions(Scope { compound: Some(&compound), ..scope });
        spell_out(&mut compound.graph, Node::INPUTS, &compound.inputs);
        for port in compound.inputs.iter().map(Port::completed).collect::<Vec<_>>() {
            settle_input(scope, &mut compound, &user, &port);
        }
        convert_outputs(scope, &mut compound);

        let Graph { mut nodes, mut layout } = compound.graph;
        let boundaries: BTreeMap<_, _> =
            nodes.extract_if(.., |_, node| is_boundary(node)).collect();
        layout.positions.retain(|id, _| nodes.contains_key(id));
        // A node keeps its id unless the graph has that already.
        let mut ids = Ids::of(self.document);
        let mut rename = |old: &String| match scope.node(old) {
            Some(_) => ids.take(old),
            None => ids.reserve(old),
        };
        let (clashing, free): (Vec<_>, Vec<_>) =
            nodes.keys().partition(|id| scope.node(id).is_some());
        let olds = free.into_iter().chain(clashing);
        let renamed = BTreeMap::from_iter(olds.map(|old| (old.clone(), rename(old))));
        let outward = |source: Source| match renamed.get(&source.node) {
            Some(node) => vec![Source { node: node.clone(), ..source }],
            None => user.wires.get(&source.port).cloned().unwrap_or_default(),
        };
        let through_output = |source: Source| {
            if source.node != id {
                return vec![source];
            }
            let first = compound.outputs.first().filter(|_| source.port.is_empty());
            let port = first.map_or(&source.port, |first| &first.id);
            let inner = boundaries.values().filter_map(|node| node.wires.get(port)).flatten();
            inner.cloned().flat_map(outward).collect()
        };

        let shift = subtract(self.position(id), corner(&layout.positions));
        self.graph_mut().nodes.values_mut().for_each(|node| rewire(node, through_output));
        for (old, mut node) in nodes {
            let stream = node.stream_or_default(&old).wrapping_add(user.stream_or_default(id));
            node.stream = Some(stream).filter(|&stream| stream != hash::text(&renamed[&old]));
            rewire(&mut node, outward);
            self.insert(&renamed[&old], node, add(layout.positions[&old], shift))?;
        }
        self.adopt_courses(layout.wires, &renamed, shift);
        let made: Vec<String> = renamed.values().cloned().collect();
        // Frames do not nest, so those from inside take their nodes out of the one round the group.
        self.reframe(&made, self.frame_of(id));
        for mut frame in layout.frames {
            frame.nodes = frame.nodes.iter().filter_map(|id| renamed.get(id).cloned()).collect();
            self.reframe(&frame.nodes, None);
            self.graph_mut().layout.frames.extend(Some(frame).filter(|it| !it.nodes.is_empty()));
        }
        self.delete(&[id.into()]);
        Ok(made)
    }
}

/// Whether a port turns what a wire carries into something else, such as an integer into a scalar.
fn converts(carried: Option<Port>, port: Type) -> bool {
    port.is_data() && carried.is_some_and(|carried| carried.ty.is_data() && carried.ty != port)
}

/// Gives the nodes that one of the compound's inputs feeds whatever `user` gives to that input.
/// Those that would take it in another sense get it from a node that stands in for the input.
fn settle_input(outer: Scope, compound: &mut Compound, user: &Node, port: &Port) {
    let holds = Holds::of(user, port);
    let mut stand_in = Node::new(port.ty.name());
    match &holds {
        Holds::Wire(source) if !converts(outer.output(source), port.ty) => return,
        Holds::Attribute(name) => {
            for (duty, ty) in outer.library.duties() {
                let Duty::Gets { otherwise } = duty else { continue };
                stand_in = Node::new(&ty.id);
                stand_in.values.insert(Port::NAME.into(), name.as_str().into());
                stand_in.values.extend(port.default.clone().map(|value| (otherwise.into(), value)));
            }
        }
        Holds::Value(value) => stand_in.ty = concrete_type(port.ty, value).name().into(),
        _ => {}
    }
    let scope = Scope { compound: Some(compound), ..outer };
    let from_port = |source: &Source| {
        source.port == port.id && scope.node(&source.node).is_some_and(|it| it.ty == Node::INPUTS)
    };
    let mut fed = Vec::new();
    for (id, node) in &compound.graph.nodes {
        for (input, sources) in node.wires.iter().filter(|_| port.ty != Type::Execute) {
            let source = sources.iter().find(|source| from_port(source));
            let taker = scope.input(id, input).filter(|_| !is_boundary(node));
            fed.extend(source.map(|source| (id.clone(), input.clone(), taker, source.clone())));
        }
    }
    let can_stand_in = outer.library.get(&stand_in.ty).is_some();
    let stand_in_id = free_name(&port.id, |id| compound.graph.nodes.contains_key(id));
    for (id, input, taker, source) in fed {
        let same_sense = taker.is_some_and(|taker| match &holds {
            Holds::Attribute(name) => taker.attribute.as_ref() == Some(name),
            // A whole number that is typed into a port of no one type may be taken for an integer.
            Holds::Value(Literal::Number(number)) if port.ty.is_data() && !taker.ty.is_data() => {
                port.ty == Type::Scalar && number.fract() != 0.0
            }
            // Likewise a rotation's three angles for a vector.
            Holds::Value(value) if port.ty.is_data() && !taker.ty.is_data() => {
                concrete_type(taker.ty, value) == port.ty
            }
            Holds::Value(value) => check_literal(value, taker.ty, &[]).is_ok(),
            Holds::Parameter(name) => {
                let parameter = outer.document.parameters.get(name);
                taker.ty == port.ty || parameter.is_none_or(|parameter| parameter.ty == port.ty)
            }
            _ => taker.ty == port.ty,
        });
        let give = |node: &mut Node, input: &str| {
            node.forget(input);
            match holds.clone() {
                Holds::Wire(_) => drop(node.wires.insert(input.into(), vec![source.clone()])),
                Holds::Parameter(name) => drop(node.parameters.insert(input.into(), name)),
                Holds::Value(value) => drop(node.values.insert(input.into(), value)),
                Holds::Attribute(_) | Holds::Nothing => {}
            }
        };
        let Graph { nodes, layout } = &mut compound.graph;
        if same_sense || !can_stand_in || holds == Holds::Nothing {
            nodes.entry(id).and_modify(|node| give(node, &input));
            continue;
        }
        give(&mut stand_in, "value");
        nodes.insert(stand_in_id.clone(), stand_in.clone());
        let beside = add(layout.positions[&id], [-180, 0]);
        layout.positions.entry(stand_in_id.clone()).or_insert(beside);
        let wire = vec![Source::from(stand_in_id.as_str())];
        nodes.entry(id).and_modify(|node| drop(node.wires.insert(input, wire)));
    }
}

/// Puts a node in place of each conversion that an output of the compound makes.
fn convert_outputs(outer: Scope, compound: &mut Compound) {
    let sink = compound.graph.nodes.iter().find(|(_, node)| node.ty == Node::OUTPUTS);
    let Some((id, mut sink)) = sink.map(|(id, node)| (id.clone(), node.clone())) else { return };
    for port in compound.outputs.clone() {
        let Some(sources) = sink.wires.get_mut(&port.id) else { continue };
        let scope = Scope { compound: Some(compound), ..outer };
        let carried = sources.first().and_then(|source| scope.output(source));
        if converts(carried, port.ty) && outer.library.get(port.ty.name()).is_some() {
            let Graph { nodes, layout } = &mut compound.graph;
            let new = free_name(&port.id, |id| nodes.contains_key(id));
            let wires = [("value".into(), std::mem::replace(sources, vec![new.as_str().into()]))];
            layout.positions.insert(new.clone(), layout.positions[&id]);
            nodes.insert(new, Node { wires: wires.into(), ..Node::new(port.ty.name()) });
        }
    }
    compound.graph.nodes.insert(id, sink);
}
