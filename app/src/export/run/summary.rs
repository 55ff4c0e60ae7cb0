//! What a run prints when it is over.

use std::fmt;

use serde_json::{Value, json};

pub struct Summary {
    pub frames: u32,
    /// Sixteen hexadecimal digits that cover every attribute of every particle.
    pub hash: String,
    /// Each one's name, how many rows it has and what those are, in running order.
    pub clouds: Vec<(String, usize, &'static str)>,
    /// The wall time of each frame, without reading and writing files.
    pub frame_ms: Vec<f32>,
}

impl Summary {
    pub fn json(&self) -> Value {
        let clouds = self.clouds.iter().map(|(name, count, _)| (name, json!({ "count": count })));
        let to_the_nanosecond = |&ms| (f64::from(ms) * 1e6).round() / 1e6;
        json!({
            "frames": self.frames,
            "hash": self.hash,
            "clouds": clouds.collect::<Value>(),
            "frame_ms": self.frame_ms.iter().map(to_the_nanosecond).collect::<Value>(),
        })
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let total: f64 = self.frame_ms.iter().copied().map(f64::from).sum();
        let mean = total / self.frame_ms.len().max(1) as f64;
        writeln!(f, "frames: {} in {:.2} s, {mean:.3} ms each", self.frames, total / 1000.0)?;
        for (name, count, rows) in &self.clouds {
            writeln!(f, "{rows} in {name}: {count}")?;
        }
        write!(f, "hash: {}", self.hash)
    }
}
