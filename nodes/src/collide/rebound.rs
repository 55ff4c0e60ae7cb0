//! How fast a particle leaves a surface, and what it leans on.

use super::solver::SUPPORTS;

use crate::prelude::*;
use crate::simulate::forces;

/// A particle that runs into a surface.
#[derive(Clone, Copy)]
pub struct Approach {
    /// Into the surface; 0 or more.
    pub speed: Scalar,
    /// How much of that the forces of this step gave it.
    pub gained: Scalar,
    /// How far through the step it hits, from 0 to 1.
    pub when: Scalar,
}

impl Approach {
    /// One that only this step's forces press on the surface lies still, and does not hop.
    pub fn is_resting(self) -> Bool {
        self.speed.at_most((self.gained * 2.0).max(0.0))
    }

    /// The speed away from the surface.
    ///
    /// A step's velocity is that of its middle. Mirrored as it is, a ball that hits early in the
    /// step would rise above where it fell from; this leaves its energy exactly as it was.
    pub fn rebound(self, bounce: Scalar) -> Scalar {
        let speed = (self.speed + self.gained * (self.when * 2.0 - 1.0)).max(0.0);
        self.is_resting().select(0.0.into(), speed * bounce)
    }
}

/// A note: something reads the supports.
const LEANS: Note = Note("leans");

/// The attributes that hold a surface's normal, its speed along that, and where along that the
/// particle touches it. The normal halves in each step in which the two do not meet.
fn support(slot: usize) -> [String; 3] {
    ["normal", "speed", "level"].map(|part| format!(".support {slot} {part}"))
}

/// A normal shorter than this is forgotten.
const FADED: f32 = 0.2;

/// Tells Bounce Apart of a surface that the particle touches at `level`, for a heap to stand on.
pub fn lean(
    cx: &mut NodeContext,
    touches: Bool,
    normal: Vector,
    speed: Scalar,
    level: Scalar,
) -> Lowered {
    if !LEANS.is_made(cx) {
        return Ok(());
    }
    // With no force on it, it leans on nothing.
    let gained = forces::gained(cx)?;
    let mut touches = touches & gained.dot(gained).greater(0.0);
    let mut slots = Vec::new();
    for names in (0..SUPPORTS).map(support) {
        let kept = cx.get::<Vector>(&names[0])?;
        let is_same = kept.dot(normal).greater(kept.length() * 0.98);
        slots.push((is_same, kept.length().less(FADED), names));
    }
    // The slot that has this surface already, or else the first that is free.
    let is_known = slots.iter().fold(Bool::from(false), |any, &(is_same, ..)| any | is_same);
    for (is_same, is_free, [normals, speeds, levels]) in slots {
        let takes = touches & is_known.select(is_same, is_free);
        flow::when(cx, takes, |cx| {
            cx.set(&normals, normal)?;
            cx.set(&speeds, speed)?;
            cx.set(&levels, level)
        })?;
        touches = touches & !takes;
    }
    Ok(())
}

/// Each support's normal, and the least speed along that which keeps the particle out of it.
pub fn supports(cx: &mut NodeContext) -> Lowered<Vec<Each<(Vector, Scalar)>>> {
    LEANS.make(cx);
    let (mut parts, step) = (Vec::new(), cx.settings().step_length());
    if !super::has_walls(cx) {
        return Ok(parts);
    }
    for [normals, speeds, levels] in (0..SUPPORTS).map(support) {
        let (kept, speed, level): (Vector, Scalar, Scalar) =
            (cx.get(&normals)?, cx.get(&speeds)?, cx.get(&levels)?);
        let kept = kept.length().less(FADED).select(0.0.into(), kept);
        let gap = (cx.get::<Vector>("position")?.dot(kept.normalise()) - level).max(0.0);
        parts.push(Each((kept.normalise(), speed - gap / step)));
        cx.set(&normals, kept * 0.5)?;
        cx.set(&levels, level + speed * step)?;
    }
    Ok(parts)
}
