//! A keyframed parameter's value at a frame.

use super::{Ease, Key, Literal, Parameter};
use crate::base::types::Type;

/// The keys before and after `frame`, and the eased share of the second. `keys` is not empty.
pub(crate) fn between_keys(keys: &[Key], frame: f64) -> (usize, usize, f64) {
    let next = keys.partition_point(|key| key.frame <= frame);
    if next == 0 || next == keys.len() {
        let end = next.saturating_sub(1);
        return (end, end, 0.0);
    }
    let (from, to) = (&keys[next - 1], &keys[next]);
    let share = (frame - from.frame) / (to.frame - from.frame);
    let eased = match from.ease {
        Ease::Linear => share,
        Ease::Smooth => share * share * (3.0 - 2.0 * share),
        Ease::Hold => 0.0,
    };
    (next - 1, next, eased)
}

impl Parameter {
    pub fn new(ty: Type, value: Literal) -> Self {
        let (description, range, keys, changes) = Default::default();
        Self { ty, value, description, range, keys, changes }
    }

    /// Gives it one value in every frame.
    pub fn set(&mut self, value: Literal) {
        (self.value, self.keys, self.changes) = (value, Vec::new(), Vec::new());
    }

    pub fn at(&self, frame: f64) -> Literal {
        if let Some(change) = self.changes.iter().rfind(|c| f64::from(c.frame) <= frame.ceil()) {
            return change.value.clone();
        }
        if self.keys.is_empty() {
            return self.value.clone();
        }
        let (from, to, share) = between_keys(&self.keys, frame);
        match blend(&self.keys[from].value, &self.keys[to].value, share) {
            Literal::Number(number) if self.ty == Type::Integer => number.round().into(),
            value => value,
        }
    }
}

fn blend(from: &Literal, to: &Literal, share: f64) -> Literal {
    match (from, to) {
        (Literal::Number(a), Literal::Number(b)) => (a + (b - a) * share).into(),
        (Literal::List(a), Literal::List(b)) if a.len() == b.len() => {
            Literal::List(a.iter().zip(b).map(|(a, b)| blend(a, b, share)).collect())
        }
        _ => from.clone(),
    }
}
