//! What a collider can learn of the zones behind its wires, beyond a distance and a normal.

use std::cell::RefCell;
use std::rc::Rc;

use floe_graph_core::base::types::Context;
use floe_graph_core::ir::Elements;

use super::Side;
use crate::prelude::*;

/// A zone, as seen from one point.
#[derive(Clone)]
pub struct Sighting {
    pub side: Side,
    pub pose: Pose,
    /// The convex spaces that are cut out of it.
    pub hollows: Vec<Side>,
    /// For a zone of any shape, which its nearest point tells too little about.
    pub trace: Option<Rc<Trace>>,
}

/// The share of its way at which a ball first runs into the boundary, or 0 if it does not.
pub type Trace = dyn Fn(&mut NodeContext, Ball) -> Scalar;

signature! {
    pub struct Ball {
        from: Vector,
        step: Vector,
        radius: Scalar,
        is_inside: Bool,
    }
}

impl Sighting {
    pub(super) fn new(side: Side, origin: Vector, facing: Facing) -> Self {
        Self { side, pose: Pose { origin, facing }, hollows: Vec::new(), trace: None }
    }

    pub fn traced(side: Side, origin: Vector, trace: Rc<Trace>) -> Self {
        Self { trace: Some(trace), ..Self::new(side, origin, Facing::Any) }
    }

    /// Cuts out all that is nearer than `inner` to what `core` was measured to.
    pub(super) fn bored(mut self, core: Side, inner: Scalar) -> Self {
        if inner.0.known() != Some(0f32) {
            let hollow = Side { distance: core.distance - inner, ..core };
            self.hollows.push(hollow.only(inner.greater(0.0)));
        }
        self
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Pose {
    origin: Vector,
    facing: Facing,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Facing {
    Any,
    /// Of length 1.
    Axis(Vector),
    Turned(Rotation),
}

impl Pose {
    /// How far a point that is fixed to the zone goes, as the zone goes from this pose to another.
    pub fn carries(self, point: Vector, to: Self) -> Vector {
        let turn = match (self.facing, to.facing) {
            (from, to) if from == to => None,
            (Facing::Axis(from), Facing::Axis(to)) => {
                let [x, y, z] = from.cross(to).0;
                Some(Rotation([x, y, z, 1.0 + from.dot(to)]).normalise())
            }
            (Facing::Turned(from), Facing::Turned(to)) => Some(from.inverse().then(to)),
            _ => None,
        };
        let (shift, arm) = (to.origin - self.origin, point - self.origin);
        turn.map_or(shift, |turn| shift + (turn.rotate(arm) - arm))
    }
}

struct Probe {
    elements: Elements,
    sightings: RefCell<Vec<Sighting>>,
}

/// Runs `read`, and gives the zones that it has read.
pub fn watch<R>(
    cx: &mut NodeContext,
    read: impl FnOnce(&mut NodeContext) -> R,
) -> (R, Vec<Sighting>) {
    let probe = Probe { elements: elements::current(cx), sightings: RefCell::default() };
    flow::with_local(cx, probe, |cx| {
        let result = read(cx);
        (result, flow::local::<Probe>(cx).map(|probe| probe.sightings.take()).unwrap_or_default())
    })
}

pub(super) fn report(cx: &mut NodeContext, sighting: Sighting) {
    let is_own = sighting.side.distance.0.context() < Context::Neighbour;
    let probe = flow::local::<Probe>(cx).filter(|probe| probe.elements == elements::current(cx));
    if is_own && let Some(probe) = probe {
        probe.sightings.borrow_mut().push(sighting);
    }
}
