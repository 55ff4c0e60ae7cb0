//! What is wrong with a graph, and where.

use std::fmt;

use super::NodePath;

/// One fault or warning, tied to the node and port that cause it where there are any.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub struct Problem {
    /// Empty if the problem is with the document as a whole.
    pub node: NodePath,
    pub port: Option<String>,
    /// The cause and, where it is not plain, what to do.
    pub message: String,
}

impl Problem {
    pub fn new(message: impl Into<String>) -> Self {
        Self { node: NodePath::default(), port: None, message: message.into() }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.port {
            _ if self.node.0.is_empty() => {}
            Some(port) => write!(f, "node `{}`, port `{port}`: ", self.node)?,
            None => write!(f, "node `{}`: ", self.node)?,
        }
        f.write_str(&self.message)
    }
}

/// "; did you mean `x`?" for the known name nearest to a misspelt one, or nothing.
pub fn did_you_mean<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    nearest(name, known).map_or_else(String::new, |other| format!("; did you mean `{other}`?"))
}

/// The known name that `name` could be a misspelling of.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    let tolerance = name.chars().count().div_ceil(3).min(3);
    let distance = |other: &str| strsim::damerau_levenshtein(&name, &other.to_lowercase());
    known
        .into_iter()
        .filter(|other| other.len().abs_diff(name.len()) <= 2 * tolerance)
        .map(|other| (distance(other), other))
        .filter(|&(distance, _)| distance <= tolerance)
        .min()
        .map(|(_, other)| other)
}

/// The likely spelling, or else all the names.
pub fn hint<'a>(
    name: &str,
    these_are: &str,
    known: impl Iterator<Item = &'a str> + Clone,
) -> String {
    let likely = did_you_mean(name, known.clone());
    let all: Vec<String> = known.take(30).map(|known| format!("`{known}`")).collect();
    if likely.is_empty() && !all.is_empty() {
        format!("; {these_are} {}", all.join(", "))
    } else {
        likely
    }
}
