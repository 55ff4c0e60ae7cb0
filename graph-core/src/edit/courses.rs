//! Named links and reroute points, and how they follow other edits.

use std::collections::BTreeMap;

use super::draft::{Draft, within_reach};
use super::layout::{add, subtract};
use super::{Input, Outcome, Scope, refuse};
use crate::base::types::Type;
use crate::document::{Course, Node, Source};

impl<'a> Scope<'a> {
    /// The name and reroute points of the wire that ends at `input`, if it has any.
    pub fn course(self, input: &Input) -> Option<&'a Course> {
        self.graph().layout.course(&self.source(input)?.node, &input.node, &input.port)
    }

    /// What to call a link from an output that has none yet.
    pub fn link_name(self, source: &Source) -> String {
        let node = self.node(&source.node);
        let port = self.output(source).map_or_else(|| source.port.clone(), |port| port.label);
        let label = node.map(|node| &node.label).filter(|label| !label.is_empty());
        let own = label.cloned().unwrap_or_else(|| source.node.replace('_', " "));
        match self.type_of(&source.node) {
            _ if node.is_some_and(|node| node.ty == Node::INPUTS) => port.to_lowercase(),
            Some(ty) if ty.outputs.len() > 1 => format!("{own}.{}", port.to_lowercase()),
            _ => own,
        }
    }
}

impl Draft<'_> {
    fn change_course(&mut self, wire: &Input, change: impl FnOnce(&mut Course)) -> Outcome<()> {
        let scope = self.scope();
        let Some(source) = scope.source(wire) else { refuse!("there is no such wire") };
        let plain = || Course::plain(&source.node, &wire.node, &wire.port);
        let mut course = scope.course(wire).cloned().unwrap_or_else(plain);
        change(&mut course);
        self.graph_mut().layout.set_course(course);
        Ok(())
    }

    pub fn name_wire(&mut self, wire: &Input, name: &str) -> Outcome<()> {
        let port = self.scope().input(&wire.node, &wire.port);
        if !name.trim().is_empty() && port.is_some_and(|port| port.ty == Type::Execute) {
            refuse!("only a value can be a link; a step keeps its wire");
        }
        self.change_course(wire, |course| course.name = name.trim().into())
    }

    pub fn reroute(&mut self, wire: &Input, via: Vec<[i32; 2]>) -> Outcome<()> {
        self.change_course(wire, |course| course.via = via.into_iter().map(within_reach).collect())
    }

    /// A wire whose ends move as one takes its reroute points along.
    pub fn move_nodes(&mut self, moves: Vec<(String, [i32; 2])>) -> Outcome<()> {
        let mut shifts = BTreeMap::new();
        for (id, at) in moves {
            self.node_mut(&id)?;
            let shift = subtract(within_reach(at), self.position(&id));
            self.place(&id, at);
            shifts.insert(id, shift);
        }
        for course in &mut self.graph_mut().layout.wires {
            let shared = shifts.get(&course.from).filter(|&it| shifts.get(&course.to) == Some(it));
            if let Some(&shift) = shared {
                course.via.iter_mut().for_each(|point| *point = within_reach(add(*point, shift)));
            }
        }
        Ok(())
    }

    /// Takes over the courses of wires into nodes that have come here under new ids, and moved by
    /// `shift`. A wire from another node keeps only its name.
    pub fn adopt_courses(
        &mut self,
        courses: Vec<Course>,
        renamed: &BTreeMap<String, String>,
        shift: [i32; 2],
    ) {
        for mut course in courses {
            let Some(to) = renamed.get(&course.to) else { continue };
            course.to.clone_from(to);
            course.via.iter_mut().for_each(|point| *point = within_reach(add(*point, shift)));
            match renamed.get(&course.from) {
                Some(from) => course.from.clone_from(from),
                None => course.via.clear(),
            }
            self.graph_mut().layout.set_course(course);
        }
    }
}
