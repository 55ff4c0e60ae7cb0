//! To come.

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    Vec::new()
}
