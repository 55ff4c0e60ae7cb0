//! Arithmetic on constants and parameters, cut out of the IR so that it can be worked out without
//! running a step.

use smallvec::SmallVec;

use super::{Alu, Input, Op, Var, with};

#[derive(Clone, Debug, PartialEq)]
pub struct Formula(Vec<Term>);

#[derive(Clone, Debug, PartialEq)]
enum Term {
    Constant(u32),
    Parameter(usize),
    /// Of earlier terms.
    Alu(Alu, SmallVec<[usize; 4]>),
}

impl Formula {
    /// `None` if anything else decides the value.
    pub fn of(var: Var) -> Option<Self> {
        with(|ir| {
            // Most values fail, and the way to all that they come from can be long.
            let is_term =
                |op| matches!(op, Op::Constant(_) | Op::Input(Input::Parameter(_)) | Op::Alu(_));
            let sources = Vec::from_iter(ir.sources(var, |var| is_term(ir[var].op))?);
            let place = |var: &Var| sources.partition_point(|source| source < var);
            let term = |&var: &Var| match ir[var].op {
                Op::Constant(word) => Some(Term::Constant(word)),
                Op::Input(Input::Parameter(word)) => Some(Term::Parameter(word)),
                Op::Alu(alu) => Some(Term::Alu(alu, ir[var].operands.iter().map(place).collect())),
                _ => None,
            };
            sources.iter().map(term).collect::<Option<_>>().map(Self)
        })
    }

    /// The words of parameters that it reads.
    pub fn parameters(&self) -> impl Iterator<Item = usize> {
        self.0.iter().filter_map(|term| match *term {
            Term::Parameter(word) => Some(word),
            _ => None,
        })
    }

    pub fn evaluate(&self, parameter: impl Fn(usize) -> u32) -> u32 {
        let mut words = SmallVec::<[u32; 16]>::new();
        for term in &self.0 {
            words.push(match term {
                Term::Constant(word) => *word,
                Term::Parameter(word) => parameter(*word),
                Term::Alu(alu, of) => {
                    alu.evaluate(&of.iter().map(|&at| words[at]).collect::<SmallVec<[_; 4]>>())
                }
            });
        }
        words[words.len() - 1]
    }
}
