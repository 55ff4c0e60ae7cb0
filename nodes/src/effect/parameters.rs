//! What a host needs to show a graph's parameters as controls.

use floe_graph_core::document::{Literal, Parameter};

use super::{Effect, ParameterValue};

/// An exposed parameter.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ParameterInfo<'a> {
    /// By which [`Effect::set`] knows it.
    pub name: &'a str,
    /// Its type, as a graph file names it: `scalar`, `vector`, `path` and so on.
    pub kind: &'static str,
    /// The ends of a slider. Values beyond them are allowed.
    pub range: Option<[f64; 2]>,
    /// For a tooltip.
    pub description: &'a str,
    /// As it will be in the next frame.
    pub value: ParameterValue,
}

impl ParameterValue {
    /// Of text, a choice or a path.
    pub fn text(&self) -> Option<&str> {
        self.0.as_text()
    }

    /// Of all else: one number, 0 or 1 for a bool, the parts of a vector, or row after row.
    pub fn numbers(&self) -> Vec<f64> {
        fn of(literal: &Literal) -> Vec<f64> {
            match literal {
                Literal::Bool(value) => vec![f64::from(*value)],
                Literal::List(all) => all.iter().flat_map(of).collect(),
                other => Vec::from_iter(other.as_number()),
            }
        }
        of(&self.0)
    }

    /// For Floe's own bindings.
    #[doc(hidden)]
    pub fn literal(&self) -> &Literal {
        &self.0
    }
}

#[doc(hidden)]
impl From<Literal> for ParameterValue {
    fn from(literal: Literal) -> Self {
        Self(literal)
    }
}

impl Effect {
    /// The exposed parameters, by name.
    pub fn parameters(&self) -> impl Iterator<Item = ParameterInfo<'_>> {
        let next = f64::from(self.frame()) + 1.0;
        let exposed = self.document.parameters.iter().filter(|(_, it)| !it.is_private);
        exposed.map(move |(name, parameter)| {
            let Parameter { ty, range, description, .. } = parameter;
            let value = ParameterValue(parameter.at(next));
            ParameterInfo { name, kind: ty.name(), range: *range, description, value }
        })
    }
}
