//! States, and the triggers that lead from one to another.

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![compound!("go_to_state"), compound!("state"), compound!("state_machine")]
}
