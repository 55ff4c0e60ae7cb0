//! Saved states to scrub from, within a budget of memory.

use std::collections::BTreeMap;

/// Holds every frame while they fit, then every second one, then every fourth, and so on. So no
/// frame that has been simulated is ever further than the stride from a checkpoint.
pub struct Checkpoints<State> {
    /// By frame, each with its size in bytes.
    states: BTreeMap<u32, (State, usize)>,
    stride: u32,
    bytes: usize,
}

/// What a checkpoint is reckoned to take besides its particles.
const OVERHEAD: usize = 4096;

impl<State> Default for Checkpoints<State> {
    fn default() -> Self {
        Self { states: BTreeMap::new(), stride: 1, bytes: 0 }
    }
}

impl<State> Checkpoints<State> {
    pub fn wants(&self, frame: u32) -> bool {
        frame.is_multiple_of(self.stride) && !self.states.contains_key(&frame)
    }

    pub fn offer(&mut self, frame: u32, state: State, bytes: usize, budget: usize) {
        if self.wants(frame) && bytes + OVERHEAD <= budget {
            self.states.insert(frame, (state, bytes + OVERHEAD));
            self.bytes += bytes + OVERHEAD;
        }
        while self.bytes > budget {
            self.stride = self.stride.saturating_mul(2);
            let stride = self.stride;
            self.states.retain(|frame, _| frame.is_multiple_of(stride) && stride < u32::MAX);
            self.bytes = self.states.values().map(|(_, bytes)| bytes).sum();
        }
    }

    /// Takes out the checkpoints of `frame` and later. Freeing them may take milliseconds.
    pub fn forget_from(&mut self, frame: u32) -> Vec<State> {
        let later = self.states.split_off(&frame);
        self.bytes -= later.values().map(|(_, bytes)| bytes).sum::<usize>();
        if self.states.len() <= 1 {
            self.stride = 1;
        }
        later.into_values().map(|(state, _)| state).collect()
    }

    /// Those of `frame` and earlier, latest first.
    pub fn back_from(&self, frame: u32) -> impl Iterator<Item = (u32, &State)> {
        self.states.range(..=frame).rev().map(|(&frame, (state, _))| (frame, state))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn checkpoints_stay_within_the_budget_and_evenly_spaced_while_states_grow() {
        let (mut checkpoints, budget) = (Checkpoints::default(), 10_000_000);
        for frame in 0..=1000 {
            let bytes = 500 * frame as usize;
            checkpoints.offer(frame, bytes, bytes, budget);
            assert!(checkpoints.back_from(frame).map(|(_, bytes)| bytes).sum::<usize>() <= budget);
        }
        let frames: Vec<u32> = checkpoints.back_from(1000).map(|(frame, _)| frame).collect();
        assert_eq!(frames, (0..=31).rev().map(|index| index * 32).collect::<Vec<_>>());
    }

    #[test]
    fn a_state_larger_than_the_budget_is_not_kept_and_costs_no_others() {
        let mut checkpoints = Checkpoints::default();
        checkpoints.offer(1, (), 100, 1 << 20);
        checkpoints.offer(2, (), 2 << 20, 1 << 20);
        assert_eq!(checkpoints.back_from(9).map(|(frame, _)| frame).collect::<Vec<_>>(), [1]);
    }
}
