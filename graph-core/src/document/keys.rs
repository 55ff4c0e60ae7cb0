//! A keyframed parameter's value at a frame.

use super::{Ease, Key, Literal, Parameter};
use crate::base::types::Type;

/// Where a frame lies among some keys.
pub(crate) struct Between<'a> {
    keys: &'a [Key],
    /// The keys before and after it. They are the same one outside the keys.
    pub from: usize,
    pub to: usize,
    /// The share of the way from one to the other, in time.
    share: f64,
}

impl<'a> Between<'a> {
    /// `keys` is not empty.
    pub fn new(keys: &'a [Key], frame: f64) -> Self {
        let next = keys.partition_point(|key| key.frame <= frame);
        let (from, to) = (next.saturating_sub(1), next.min(keys.len() - 1));
        let span = keys[to].frame - keys[from].frame;
        let share = if from == to { 0.0 } else { (frame - keys[from].frame) / span };
        Self { keys, from, to, share }
    }

    /// One component of the value, which is `a` at the first key and `b` at the second.
    pub fn blend(&self, part: usize, a: f64, b: f64) -> f64 {
        let Self { keys, from, to, share } = *self;
        let smooth = a + (b - a) * (share * share * (3.0 - 2.0 * share));
        match keys[from].ease {
            Ease::Linear => a + (b - a) * share,
            Ease::Smooth => smooth,
            Ease::Hold => a + (b - a) * 0.0,
            // Hermite's cubic is the smooth step, and a bend for each slope.
            Ease::Curve => {
                let (leaving, arriving) = (slopes(keys, from, part)[1], slopes(keys, to, part)[0]);
                let bend = share * (1.0 - share) * (leaving * (1.0 - share) - arriving * share);
                smooth + bend * (keys[to].frame - keys[from].frame)
            }
        }
    }
}

/// How much one component changes in a frame as it arrives at a key, and as it leaves.
///
/// A key that states none is passed smoothly and without overshooting: level at the ends and at a
/// turn, and elsewhere by Fritsch and Butland's weighted harmonic mean.
pub fn slopes(keys: &[Key], index: usize, part: usize) -> [f64; 2] {
    if let Some(stated) = &keys[index].slopes {
        return stated.each_ref().map(|slope| slope.part(part).unwrap_or(0.0));
    }
    let Some([before, key, after]) = keys.get(index.wrapping_sub(1)..index + 2) else {
        return [0.0; 2];
    };
    let chord = |a: &Key, b: &Key| {
        // Only an alpha can be left out.
        let [from, to] = [a, b].map(|key| key.value.part(part).unwrap_or(1.0));
        (b.frame - a.frame, (to - from) / (b.frame - a.frame))
    };
    let ((h, first), (k, second)) = (chord(before, key), chord(key, after));
    let mean = 3.0 * (h + k) / ((h + 2.0 * k) / first + (2.0 * h + k) / second);
    [if first * second > 0.0 { mean } else { 0.0 }; 2]
}

impl Key {
    pub fn new(frame: f64, value: Literal, ease: Ease) -> Self {
        Self { frame, value, ease, slopes: None }
    }
}

impl Parameter {
    pub fn new(ty: Type, value: Literal) -> Self {
        let (description, range, keys, changes) = Default::default();
        Self { ty, value, description, range, keys, changes, is_private: false }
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
        let between = Between::new(&self.keys, frame);
        match blend(&self.keys[between.from].value, &self.keys[between.to].value, 0, &between) {
            Literal::Number(number) if self.ty == Type::Integer => number.round().into(),
            value => value,
        }
    }

    /// The key at `frame`, or else one that would keep the value there and ease as its neighbour does.
    pub fn key_at(&self, frame: f64) -> Key {
        match self.keys.iter().rfind(|key| key.frame <= frame).or(self.keys.first()) {
            Some(key) if key.frame == frame => key.clone(),
            near => Key::new(frame, self.at(frame), near.map_or(Ease::Curve, |key| key.ease)),
        }
    }
}

fn blend(from: &Literal, to: &Literal, part: usize, between: &Between) -> Literal {
    match (from, to) {
        (&Literal::Number(a), &Literal::Number(b)) => between.blend(part, a, b).into(),
        (Literal::List(a), Literal::List(b)) if a.len() == b.len() => {
            let pairs = a.iter().zip(b).enumerate();
            Literal::List(pairs.map(|(part, (a, b))| blend(a, b, part, between)).collect())
        }
        _ => from.clone(),
    }
}
