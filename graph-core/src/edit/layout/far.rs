//! Which wires a tidy layout shows as named links.

use std::collections::BTreeMap;

use super::super::Scope;
use super::super::shape::Shape;
use super::{add, feeder, subtract};
use crate::base::types::Type;
use crate::document::{Course, Layout};

/// A longer wire is hard to follow: its ends are seldom in view together at a size that reads.
const FAR: i64 = 440;

/// Names the long wires that carry values, when the nodes lie `at` these places. An output's links
/// share one name. A node keeps its shortest wire, unless that leaves its frame.
pub fn name_long_wires(
    scope: Scope,
    shapes: &BTreeMap<&str, Shape>,
    at: &BTreeMap<String, [i32; 2]>,
    layout: &mut Layout,
) {
    let mut wires = Vec::new();
    for (&id, shape) in shapes {
        for socket in shape.sockets.iter().filter(|socket| socket.port.ty != Type::Execute) {
            let Some((source, output, start)) = feeder(socket, shapes) else { continue };
            let span = subtract(add(at[id], [0, socket.y]), add(at[&source.node], start));
            let square: i64 = span.iter().map(|&side| i64::from(side).pow(2)).sum();
            wires.push((square, source, output, id, &socket.port.id));
        }
    }
    wires.sort();
    let mut names = BTreeMap::new();
    for &(_, source, output, id, port) in &wires {
        let name = layout.course(&source.node, id, port).map(|course| course.name.clone());
        names.extend(name.map(|name| ((&source.node, output), name)));
    }
    let frames = scope.graph().layout.frames.iter().enumerate().rev();
    let members = frames.flat_map(|(index, it)| it.nodes.iter().map(move |id| (&**id, index)));
    let frame_of: BTreeMap<&str, usize> = members.collect();
    let mut shortest = BTreeMap::new();
    for (square, source, output, id, port) in wires {
        let is_shortest = *shortest.entry(&source.node).or_insert((id, port)) == (id, port);
        let is_kept = is_shortest && frame_of.get(&*source.node) == frame_of.get(id);
        if square > FAR * FAR && !is_kept && layout.course(&source.node, id, port).is_none() {
            let name = names.entry((&source.node, output));
            let name = name.or_insert_with(|| scope.link_name(source)).clone();
            layout.set_course(Course { name, ..Course::plain(&source.node, id, port) });
        }
    }
}
