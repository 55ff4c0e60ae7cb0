//! Keeping particles out of things, and of one another.

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![compound!("bounding_box"), compound!("wrap_around")]
}
