//! Grouping nodes into a compound. It changes no result: see
//! [`Node::stream_or_default`] for how the random numbers stay the same.

use std::collections::{BTreeMap, BTreeSet};

use super::draft::{Draft, Ids, local_type};
use super::fragment::lies_in;
use super::layout::Area;
use super::nodes::is_boundary;
use super::ports::expose;
use super::standalone::lift_parameters;
use super::{Outcome, Scope, free_name, refuse};
use crate::base::types::Type;
use crate::document::{Compound, Node, Port, Source, title_case};

/// Between the grouped nodes and the compound's Inputs and Outputs.
const BOUNDARY_GAP: i32 = 70;
const INPUTS_WIDTH: i32 = 130;

/// The ports on one side of a new compound, each with the wires that it stands for.
#[derive(Default)]
struct Crossings {
    ports: Vec<Port>,
    wires: Vec<Vec<Source>>,
}

impl Crossings {
    /// Sends the wires into `id` that `crosses` picks through ports of the node `through`. Steps
    /// that run one after another share a port.
    fn reroute(
        &mut self,
        scope: Scope,
        (id, node): (&str, &mut Node),
        through: &str,
        crosses: impl Fn(&Source) -> bool,
    ) {
        // In the order of the node's ports, which the new ports take too.
        let inputs = scope.type_of(id).map(|ty| ty.inputs.clone()).unwrap_or_default();
        let mut wires: Vec<_> = node.wires.iter_mut().collect();
        wires.sort_by_key(|(port, _)| inputs.iter().position(|input| input.id == **port));
        for (port, sources) in wires {
            let input = inputs.iter().find(|input| input.id == *port);
            for run in std::mem::take(sources).chunk_by(|a, b| crosses(a) == crosses(b)) {
                if crosses(&run[0]) {
                    let port = self.port_for(scope, run, input);
                    sources.push(Source { node: through.into(), port });
                } else {
                    sources.extend_from_slice(run);
                }
            }
        }
    }

    fn port_for(&mut self, scope: Scope, run: &[Source], input: Option<&Port>) -> String {
        if let Some(known) = self.wires.iter().position(|wires| wires == run) {
            return self.ports[known].id.clone();
        }
        // The port has the type of what it carries, so that nothing is converted on the way.
        let output = scope.output(&run[0]);
        let carried = output.as_ref().or(input).map_or(Type::Any, |port| port.ty);
        let telling = |port: &&Port| port.id.len() > 1 && !["result", "value"].contains(&&*port.id);
        let named = output.as_ref().filter(telling).or(input).filter(|port| port.ty == carried);
        let plain = || Port::new(output.as_ref().map_or("value", |port| &port.id), carried, "");
        let like = Port { attribute: None, ..named.cloned().unwrap_or_else(plain) };
        self.wires.push(run.to_vec());
        expose(&like, &mut self.ports).id.clone()
    }
}

impl Draft<'_> {
    /// Gives the id of the compound's node. Clouds, Inputs and Outputs stay where they are.
    pub fn group(&mut self, ids: &[String]) -> Outcome<String> {
        let scope = self.scope();
        let movable = |node: &Node| !node.is_cloud() && !is_boundary(node);
        let members = ids.iter().filter(|id| scope.node(id).is_some_and(movable));
        let members: BTreeSet<String> = members.cloned().collect();
        if members.is_empty() {
            refuse!("select the nodes to group; a cloud cannot be among them");
        }
        let name = self.free_compound_name("group");
        let id = Ids::of(self.document).take(&name);
        let boundary_id = |ty| free_name(ty, |id| members.contains(id));
        let (inputs_id, outputs_id) = (boundary_id(Node::INPUTS), boundary_id(Node::OUTPUTS));

        let mut compound = Compound { title: title_case(&name), ..Compound::default() };
        let (mut inputs, mut outputs) = (Crossings::default(), Crossings::default());
        let mut outside = BTreeMap::new();
        let mut nodes: Vec<_> = scope.graph().nodes.clone().into_iter().collect();
        nodes.sort_by_key(|(id, _)| self.position(id)[1]);
        for (old, mut node) in nodes {
            let is_member = |source: &Source| members.contains(&source.node);
            if members.contains(&old) {
                inputs.reroute(scope, (&old, &mut node), &inputs_id, |source| !is_member(source));
                compound.graph.nodes.insert(old, node);
            } else {
                outputs.reroute(scope, (&old, &mut node), &id, is_member);
                outside.insert(old, node);
            }
        }
        for feeder in inputs.wires.iter().flatten() {
            let upstream = scope.upstream(&feeder.node);
            if let Some(member) = members.iter().find(|id| upstream.contains_key(id.as_str())) {
                let (between, member) = (scope.title(&feeder.node), scope.title(member));
                refuse!(
                    "the group would be part of a cycle: {member} feeds {between}, which feeds \
                     the group; select {between} too"
                );
            }
        }

        let wired = |crossings: &Crossings| {
            let ids = crossings.ports.iter().map(|port| port.id.clone());
            ids.zip(crossings.wires.clone()).collect()
        };
        let wires = wired(&inputs);
        let sink = Node { wires: wired(&outputs), ..Node::new(Node::OUTPUTS) };
        (compound.inputs, compound.outputs) = (inputs.ports, outputs.ports);
        compound.outputs.iter_mut().for_each(|port| port.default = None);
        let parameters = lift_parameters(scope, &mut compound, &inputs_id);
        let user = Node { stream: Some(0), wires, parameters, ..Node::new(local_type(&name)) };
        compound.graph.nodes.insert(inputs_id.clone(), Node::new(Node::INPUTS));
        compound.graph.nodes.insert(outputs_id.clone(), sink);

        let shapes = scope.shapes();
        let area = |id: &String| Area::new(self.position(id), shapes[id.as_str()].size);
        let all = members.iter().map(area).reduce(Area::union).unwrap_or_default();
        let middle = all.min[1].midpoint(all.max[1]) - 30;
        let places = &mut compound.graph.layout.positions;
        places.extend(members.iter().map(|id| (id.clone(), self.position(id))));
        places.insert(inputs_id, [all.min[0] - BOUNDARY_GAP - INPUTS_WIDTH, middle]);
        places.insert(outputs_id, [all.max[0] + BOUNDARY_GAP, middle]);

        // Frames round nothing but members go inside; the group joins any other that held one.
        let graph = self.graph_mut();
        let frames = graph.layout.frames.extract_if(.., |frame| lies_in(frame, &members));
        compound.graph.layout.frames = frames.collect();
        compound.graph.layout.wires.clone_from(&graph.layout.wires);
        let frame = members.iter().find_map(|id| self.frame_of(id));
        self.document.compounds.insert(name, compound);
        self.graph_mut().nodes = outside;
        self.insert(&id, user, [(all.max[0] - 140).max(all.min[0]), middle])?;
        self.reframe(std::slice::from_ref(&id), frame);
        self.delete(&Vec::from_iter(members));
        Ok(id)
    }
}
