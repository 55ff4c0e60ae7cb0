//! Tidy layout: data flows left to right, steps read top to bottom, and each comment frame is a
//! block of its own. The nodes of each frame are arranged first, and then the blocks, in the same
//! way. Our own, as general layered layouts keep neither the order of steps nor frames together.
//! A value that is used far away becomes a named link, and no longer pulls its users together.

mod far;
mod outline;
mod tree;

use std::collections::BTreeMap;

use super::Scope;
use super::draft::within_reach;
use super::shape::{Holds, Shape, Socket};
use crate::base::types::Type;
use crate::compiler::library::Library;
use crate::document::{Compound, Document, Frame, Layout, Node, Source};
use tree::{End, Link};

/// Between a frame's edge and its nodes.
const FRAME_PADDING: i32 = 16;
const FRAME_TITLE: i32 = 22;
/// The height of a line of a frame's text, and a generous mean width of its letters.
const FRAME_LINE: i32 = 15;
const FRAME_LETTER: i32 = 6;
/// Between trees that no wire joins: within a frame, and outside.
const TREE_GAPS: [i32; 2] = [24, 56];

/// A rectangle of the graph.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Area {
    pub min: [i32; 2],
    pub max: [i32; 2],
}

impl Area {
    pub fn new(min: [i32; 2], size: [i32; 2]) -> Self {
        Self { min, max: add(min, size) }
    }

    fn size(self) -> [i32; 2] {
        subtract(self.max, self.min)
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            min: [0, 1].map(|axis| self.min[axis].min(other.min[axis])),
            max: [0, 1].map(|axis| self.max[axis].max(other.max[axis])),
        }
    }

    pub fn overlaps(self, other: Self) -> bool {
        (0..2).all(|axis| self.min[axis] < other.max[axis] && other.min[axis] < self.max[axis])
    }
}

pub(super) fn add(a: [i32; 2], b: [i32; 2]) -> [i32; 2] {
    [a[0].saturating_add(b[0]), a[1].saturating_add(b[1])]
}

pub(super) fn subtract(a: [i32; 2], b: [i32; 2]) -> [i32; 2] {
    [a[0].saturating_sub(b[0]), a[1].saturating_sub(b[1])]
}

/// The top left corner of some positions.
pub(super) fn corner(positions: &BTreeMap<String, [i32; 2]>) -> [i32; 2] {
    positions.values().map(|&at| Area::new(at, [0, 0])).reduce(Area::union).unwrap_or_default().min
}

/// Where a frame lies if its nodes cover `nodes`: round them, with room above for its words.
pub fn frame_area(frame: &Frame, nodes: Area) -> Area {
    let length = |text: &str| text.chars().take(10_000).count() as i32;
    let for_words = (length(&frame.text) * FRAME_LETTER / 3).min(360).max(length(&frame.title) * 8);
    let width = nodes.size()[0].max(for_words).max(FRAME_LETTER);
    let mut lines = 0;
    for paragraph in frame.text.lines().take(1_000) {
        let mut used = 0;
        lines += 1;
        for word in paragraph.split(' ').map(|word| length(word) * FRAME_LETTER) {
            if used > 0 && used + word > width {
                (lines, used) = (lines + 1, 0);
            }
            used += word + FRAME_LETTER;
        }
    }
    let words = FRAME_TITLE + lines * FRAME_LINE + if lines > 0 { 4 } else { 0 };
    Area {
        min: subtract([nodes.max[0], nodes.min[1]], [width + FRAME_PADDING, words + FRAME_PADDING]),
        max: add(nodes.max, [FRAME_PADDING; 2]),
    }
}

/// Lays out the document's graph and those of its compounds.
pub fn tidy_document(document: &mut Document, library: &Library) {
    let scope = Scope { document, library, compound: None };
    let inside = |compound| tidy(Scope { compound: Some(compound), ..scope });
    let inner: Vec<_> = document.compounds.values().map(inside).collect();
    document.graph.layout = tidy(scope);
    for (compound, layout) in document.compounds.values_mut().zip(inner) {
        compound.graph.layout = layout;
    }
}

/// Lays out a compound that uses only the library's nodes.
pub fn tidy_compound(compound: &mut Compound, library: &Library) {
    let scope = Scope { document: &Document::default(), library, compound: Some(compound) };
    compound.graph.layout = tidy(scope);
}

/// The top left corner of every node. Those that the file does not place go below the others.
pub fn positions(scope: Scope) -> BTreeMap<String, [i32; 2]> {
    let graph = scope.graph();
    let saved = |id: &String| Some((id.clone(), within_reach(*graph.layout.positions.get(id)?)));
    let mut positions: BTreeMap<_, _> = graph.nodes.keys().filter_map(saved).collect();
    if positions.len() == graph.nodes.len() {
        return positions;
    }
    let shapes = scope.shapes();
    let areas = positions.iter().map(|(id, &at)| Area::new(at, shapes[id.as_str()].size));
    let below = areas.reduce(Area::union).map_or([0, 0], |all| [all.min[0], all.max[1] + 60]);
    let mut missing = arrange(scope, &shapes);
    missing.retain(|id, _| !positions.contains_key(id));
    let shift = subtract(below, corner(&missing));
    positions.extend(missing.into_iter().map(|(id, at)| (id, within_reach(add(at, shift)))));
    positions
}

/// The graph's layout with new positions, no reroute points, and a name for each long wire.
pub(super) fn tidy(scope: Scope) -> Layout {
    let mut layout = scope.graph().layout.clone();
    layout.wires.iter_mut().for_each(|course| course.via.clear());
    layout.wires.retain(|course| !course.name.is_empty());
    // Lengths are measured as if nothing were a link yet, so a second tidying changes nothing.
    let shapes = scope.shapes_in(&Layout::default());
    let at = arrange(scope, &shapes);
    far::name_long_wires(scope, &shapes, &at, &mut layout);
    let has_links = !layout.wires.is_empty();
    layout.positions = if has_links { arrange(scope, &scope.shapes_in(&layout)) } else { at };
    layout
}

/// The output that is wired to a socket, its index, and where it lies on its node.
fn feeder<'a>(
    socket: &'a Socket,
    shapes: &BTreeMap<&str, Shape>,
) -> Option<(&'a Source, usize, [i32; 2])> {
    let Holds::Wire(source) = &socket.holds else { return None };
    let shape = shapes.get(source.node.as_str())?;
    let output = shape.output(&source.port)?;
    Some((source, output, [shape.size[0], shape.sockets[output].y]))
}

fn arrange(scope: Scope, shapes: &BTreeMap<&str, Shape>) -> BTreeMap<String, [i32; 2]> {
    let ids = reading_order(scope, shapes);
    let index: BTreeMap<&str, usize> = ids.iter().copied().zip(0..).collect();
    let links = links(&ids, &index, shapes);

    let frames = &scope.graph().layout.frames;
    let mut frame_of = vec![None; ids.len()];
    for (number, frame) in frames.iter().enumerate() {
        for &node in frame.nodes.iter().filter_map(|id| index.get(id.as_str())) {
            frame_of[node].get_or_insert(number);
        }
    }
    // A block is a frame or a node outside any. `seats` holds each node's block and place in it.
    let mut blocks: Vec<Vec<usize>> = Vec::new();
    let mut block_of_frame = vec![None; frames.len()];
    let mut seats = Vec::new();
    for (node, frame) in frame_of.iter().enumerate() {
        let block =
            frame.map_or(blocks.len(), |at| *block_of_frame[at].get_or_insert(blocks.len()));
        blocks.resize(blocks.len().max(block + 1), Vec::new());
        seats.push((block, blocks[block].len()));
        blocks[block].push(node);
    }
    let (mut inner, mut outer) = (vec![Vec::new(); blocks.len()], Vec::new());
    for link in links {
        let seated = |end: End| End { block: seats[end.block].1, ..end };
        match seats[link.from.block].0 {
            block if block == seats[link.to.block].0 => inner[block].push(link.map(seated)),
            _ => outer.push(link),
        }
    }

    let mut offsets = vec![[0, 0]; ids.len()];
    let mut sizes = Vec::new();
    for (members, links) in blocks.iter().zip(&inner) {
        let member_sizes: Vec<_> = members.iter().map(|&node| shapes[ids[node]].size).collect();
        let areas = tree::arrange(&member_sizes, links, TREE_GAPS[0]);
        let all = areas.iter().copied().reduce(Area::union).unwrap_or_default();
        let all = frame_of[members[0]].map_or(all, |frame| frame_area(&frames[frame], all));
        for (&node, area) in members.iter().zip(areas) {
            offsets[node] = subtract(area.min, all.min);
        }
        sizes.push(all.size());
    }
    let lifted = |end: End| End { block: seats[end.block].0, at: add(end.at, offsets[end.block]) };
    let outer: Vec<_> = outer.into_iter().map(|link| link.map(lifted)).collect();
    let areas = tree::arrange(&sizes, &outer, TREE_GAPS[1]);
    let origin = areas.iter().copied().reduce(Area::union).unwrap_or_default().min;
    let position = |node: usize| add(subtract(areas[seats[node].0].min, origin), offsets[node]);
    (0..ids.len()).map(|node| (ids[node].to_owned(), within_reach(position(node)))).collect()
}

/// The nodes as a reader meets them: from each root, through its inputs from the top down.
fn reading_order<'a>(scope: Scope<'a>, shapes: &'a BTreeMap<&str, Shape>) -> Vec<&'a str> {
    let nodes = &scope.graph().nodes;
    let clouds = scope.document.clouds.iter().filter(|_| scope.compound.is_none());
    let outputs = nodes.iter().filter(|(_, node)| node.ty == Node::OUTPUTS).map(|(id, _)| id);
    let roots = clouds.chain(outputs).chain(nodes.keys());
    let mut pending: Vec<&str> = roots.map(String::as_str).rev().collect();
    let (mut order, mut unmet) = (Vec::new(), shapes.iter().collect::<BTreeMap<_, _>>());
    while let Some(id) = pending.pop() {
        let Some((&id, shape)) = unmet.remove_entry(&id) else { continue };
        order.push(id);
        for socket in shape.sockets.iter().rev() {
            if let Holds::Wire(source) = &socket.holds {
                pending.push(&source.node);
            }
        }
    }
    order
}

/// Every wire, between the nodes' indices.
fn links(ids: &[&str], index: &BTreeMap<&str, usize>, shapes: &BTreeMap<&str, Shape>) -> Vec<Link> {
    let mut links = Vec::new();
    for (node, id) in ids.iter().enumerate() {
        for socket in &shapes[id].sockets {
            if let Some((source, _, at)) = feeder(socket, shapes) {
                links.push(Link {
                    from: End { block: index[source.node.as_str()], at },
                    to: End { block: node, at: [0, socket.y] },
                    executes: socket.port.ty == Type::Execute,
                    is_named: socket.link.is_some(),
                });
            }
        }
    }
    links
}
