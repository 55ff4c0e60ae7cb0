//! Closest Point on Mesh.

use floe_graph_core::geometry::{self, Mesh};
use floe_graph_core::ir::Location;
use floe_graph_core::program::{Gives, Takes};

use super::location::{Read, drift, read};
use super::unlimited_if_zero;
use crate::prelude::*;

pub fn node() -> NodeType {
    let about = "Finds the nearest point on a mesh's surface, exactly.";
    let aliases = [
        "Get Closest Location",
        "Geometry Proximity",
        "Sample Nearest Surface",
        "xyzdist",
        "minpos",
    ];
    let node = NodeType::new("closest_point_on_mesh", "Closest Point on Mesh", about);
    let node = &mut node.aliases(&aliases);
    let mesh = Port::geometry("mesh", "The mesh to search.").input(node);
    let from = Port::vector("position", "Where to look from.").or_attribute("position").input(node);
    let about = "How far to look; 0 for any distance. A short one is quicker.";
    let cutoff = Port::scalar("cutoff", about).least(0).range(0, 10).input(node);
    let about = "It stays on that spot as the mesh moves. Nowhere, if none is found.";
    let location = Port::location("location", about).output(node);
    let about = "The point. If none is found, the position looked from.";
    let position = Port::vector("position", about).output(node);
    let about = "That of the face. For a smoothed one, use Read Location.";
    let normal = Port::vector("normal", about).output(node);
    let about = "To the point. If none is found, the cutoff.";
    let distance = Port::scalar("distance", about).output(node);
    let found = Port::bool("found", "Whether there is one within the cutoff.").output(node);
    node.lowers(move |cx| {
        let (mesh, from) = (mesh, from).read(cx)?;
        let from = drift(cx, mesh, from).map_or(from, |drift| from + drift);
        let cutoff = cutoff.read(cx)?;
        let (at, mut point, gap) = within(cx, mesh, from, cutoff);
        let face = read(cx, Read::Normal, mesh, at);
        if let Some(seconds) = moments::seconds_since_birth(cx) {
            point = point - read(cx, Read::Velocity, mesh, at) * seconds;
        }
        location.give(cx, at)?;
        position.give(cx, point)?;
        normal.give(cx, face)?;
        distance.give(cx, gap)?;
        found.give(cx, !at.triangle.less(0))
    })
}

/// With nothing in reach, it gives nowhere, and the point and the cutoff themselves.
pub fn within(cx: &mut NodeContext, mesh: Shared<Mesh>, point: Vector, cutoff: Scalar) -> Found {
    cx.call_with_hint(Closest, (mesh, point, cutoff))
}

#[derive(Hash)]
struct Closest;

type Search = (Shared<Mesh>, Vector, Scalar);
type Found = (Location, Vector, Scalar);

impl Kernel for Closest {
    type Takes = (Search, Var);
    type Gives = (Found, Var);

    fn run(&self, lanes: Lanes<Self>) {
        let (live, ((search, [old_hints]), (mut room, [hints]))) = (lanes.live(), lanes.columns());
        let ((mesh, [x, y, z], [cutoffs]), (places, [px, py, pz], [distances])) =
            (search, &mut room);
        let geometry::Location { triangle, u, v } = geometry::Location::NOWHERE;
        let nowhere = [triangle, u.to_bits(), v.to_bits()];
        places.iter_mut().zip(nowhere).for_each(|(to, word)| to.fill(word));
        for (to, from) in [px, py, pz, distances].into_iter().zip([x, y, z, cutoffs]) {
            to.copy_from_slice(from);
        }
        hints.copy_from_slice(old_hints);
        mesh.closest_each(
            hints,
            #[inline(always)]
            |i| {
                let (_, point, cutoff) = Search::at(&search, i);
                (live[i] != 0).then_some((point, unlimited_if_zero(cutoff)))
            },
            #[inline(always)]
            |i, found| Found::store(&mut room, i, (found.location, found.position, found.distance)),
        );
    }
}
