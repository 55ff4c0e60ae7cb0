//! The attributes that nodes, files and users agree on.

use super::Datum;

/// One that can be read without having been set.
pub struct Standard {
    pub name: &'static str,
    pub initial: Datum,
    /// Follows "Reads" and "Writes".
    pub meaning: &'static str,
}

/// `id` can be read too, but it is not stored like these, and cannot be set.
pub const STANDARD: [Standard; 8] = {
    const fn of(name: &'static str, initial: Datum, meaning: &'static str) -> Standard {
        Standard { name, initial, meaning }
    }
    let (zero, one) = (Datum::Vector([0.0; 3]), Datum::Scalar(1.0));
    let newborn = Datum::Scalar(0.0);
    let unturned = Datum::Rotation([0.0, 0.0, 0.0, 1.0]);
    [
        of("position", zero, "where the particle is"),
        of("velocity", zero, "the particle's velocity, in units per second"),
        of(FORCE, zero, "the sum of the forces that Simulate Particles has yet to apply"),
        of("mass", one, "the particle's mass, which starts as 1"),
        of("size", one, "the particle's full width, which starts as 1"),
        of("colour", Datum::Colour([1.0; 4]), "the particle's colour, which starts as white"),
        of("orientation", unturned, "the rotation that turns +X onto the particle's heading"),
        of(AGE, newborn, "the seconds from the particle's birth to the end of this step"),
    ]
};

/// The random key that a particle is born with.
pub const KEY: &str = ".key";
/// The part of this step that a particle has lived through.
pub const SHARE: &str = ".share";
/// Whether a particle is to be deleted.
pub const DEAD: &str = ".dead";
/// The number of the emission that gave birth to the particle, from 1: negative in that step,
/// positive in the next, and 0 from then on.
pub const BORN: &str = ".born";
/// What rounding has added to `age`.
pub(crate) const AGE_ERROR: &str = ".age error";
pub const AGE: &str = "age";
pub const FORCE: &str = "force";

/// Starts the name of an attribute that is back at its initial value when each step begins.
pub const OF_STEP: &str = ".step ";
/// Starts the name of one that a later node uses up, though perhaps in the next step.
pub const PENDING: &str = ".pending ";

/// The spelling under which an attribute is stored.
pub fn spelt(name: &str) -> &str {
    if name == "color" { "colour" } else { name }
}

/// What an attribute starts as, if it is standard or one of the engine's own.
pub fn standard(name: &str) -> Option<Datum> {
    Some(match name {
        SHARE => Datum::Scalar(1.0),
        AGE_ERROR => Datum::Scalar(0.0),
        KEY | BORN => Datum::Integer(0),
        DEAD => Datum::Bool(false),
        _ => STANDARD.iter().find(|known| known.name == name)?.initial,
    })
}
