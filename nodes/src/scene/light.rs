//! What lights a scene. Colours are linear light, with the light's strength multiplied in.

use glam::Vec3;

/// One light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Light {
    /// Parallel light. A white surface that faces it shows its colour.
    Sun {
        /// A unit vector towards it.
        towards: Vec3,
        /// Of the light.
        colour: Vec3,
        /// Whether opaque things stop it.
        shadows: bool,
    },
    /// A white surface that faces it from a distance `d` shows its colour over `d² + radius²`.
    Point {
        /// Where it is.
        position: Vec3,
        /// Of the light.
        colour: Vec3,
        /// Nothing within this casts a shadow.
        radius: f32,
        /// Whether opaque things stop it.
        shadows: bool,
    },
    /// From all round, with no shadows.
    Ambient {
        /// What a white surface shows that faces up.
        sky: Vec3,
        /// And one that faces down.
        ground: Vec3,
    },
}
