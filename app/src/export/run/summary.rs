//! What a run prints when it is over.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub struct Summary {
    pub frames: u32,
    /// Sixteen hexadecimal digits that cover every attribute of every particle.
    pub hash: String,
    /// Each one's name, how many rows it has and what those are, in running order.
    pub clouds: Vec<(String, usize, &'static str)>,
    pub times: Times,
}

/// The wall time of the frames, without reading and writing files.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Times {
    frames: u32,
    seconds: f64,
    /// Empty unless it was asked for.
    each_ms: Vec<f32>,
}

impl Times {
    pub(super) fn add(&mut self, frame: Duration, is_listed: bool) {
        self.frames += 1;
        self.seconds += frame.as_secs_f64();
        self.each_ms.extend(is_listed.then_some(frame.as_secs_f32() * 1000.0));
    }
}

impl Summary {
    pub fn json(&self) -> Value {
        let clouds = self.clouds.iter().map(|(name, count, _)| (name, json!({ "count": count })));
        let to_the_nanosecond = |&ms| (f64::from(ms) * 1e6).round() / 1e6;
        json!({
            "frames": self.frames,
            "hash": self.hash,
            "clouds": clouds.collect::<Value>(),
            "frame_ms": self.times.each_ms.iter().map(to_the_nanosecond).collect::<Value>(),
        })
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Times { frames, seconds, .. } = self.times;
        let mean = 1000.0 * seconds / f64::from(frames.max(1));
        writeln!(f, "frames: {} in {seconds:.2} s, {mean:.3} ms each", self.frames)?;
        for (name, count, rows) in &self.clouds {
            writeln!(f, "{rows} in {name}: {count}")?;
        }
        write!(f, "hash: {}", self.hash)
    }
}
