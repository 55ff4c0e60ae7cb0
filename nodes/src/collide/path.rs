//! A particle's way through part of a step, and the first thing that it meets.

use crate::prelude::*;

/// Where a particle is going in what is left of its step.
#[derive(Clone, Copy)]
pub struct Path {
    /// Where it was before any hit.
    pub origin: Vector,
    pub position: Vector,
    pub velocity: Vector,
    pub duration: Scalar,
    /// Seconds from its start to the end of the step, which is when colliders stand as wired.
    pub ahead: Scalar,
    /// Whether the particle stays wherever this path's contact is.
    pub is_last: bool,
}

signature! {
    pub struct Contact {
        found: Bool,
        /// Of the path, from 0 to 1.
        share: Scalar,
        /// Clear of the surface, as that stands at the end of the step.
        position: Vector,
        /// On the particle's side.
        normal: Vector,
        surface_velocity: Vector,
    }
}

impl Contact {
    /// The earlier of two, and whether that is `other`.
    pub fn or_earlier(self, other: Self) -> (Self, Bool) {
        let first = other.found & (!self.found | other.share.less(self.share));
        let contact = Self {
            found: self.found | other.found,
            share: first.select(other.share, self.share),
            position: first.select(other.position, self.position),
            normal: first.select(other.normal, self.normal),
            surface_velocity: first.select(other.surface_velocity, self.surface_velocity),
        };
        (contact, first)
    }
}
