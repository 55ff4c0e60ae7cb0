//! How a wire is drawn, where that is not left to the editor. It never affects a result.

/// A wire's name or its reroute points.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Course {
    /// The ids of the nodes at its ends, and of the input.
    pub from: String,
    pub to: String,
    pub port: String,
    /// Unless this is empty the wire is a link: its name is shown at both ends, and no line.
    pub name: String,
    /// The points that it passes, from the output on.
    pub via: Vec<[i32; 2]>,
}

impl Course {
    /// With neither a name nor points.
    pub fn plain(from: &str, to: &str, port: &str) -> Self {
        Self { from: from.into(), to: to.into(), port: port.into(), ..Self::default() }
    }

    /// What tells it from the others, and orders them.
    pub fn wire(&self) -> [&str; 3] {
        [&self.to, &self.port, &self.from]
    }

    pub(super) fn is_plain(&self) -> bool {
        self.name.is_empty() && self.via.is_empty()
    }
}
