//! Rates and counts for emitters. Steady, blast and pulse are emitters of their own.

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![compound!("random_counter"), compound!("sine_counter"), compound!("time_period_counter")]
}
