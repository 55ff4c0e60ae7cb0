//! Parses one-line formulas, such as `speed > 2 ? normalise(v) * 2 : v`.
//!
//! A formula comes out in postfix order, so that whoever evaluates it needs a stack but no
//! recursion. Types and functions are the evaluator's business.

mod parser;
#[cfg(test)]
mod tests;
mod tokens;

use tokens::Token;

/// One step of a formula. It takes its operands from the top of the stack, the last one topmost.
#[derive(Clone, Debug, PartialEq)]
pub struct Term<'a> {
    pub kind: Kind<'a>,
    /// Counted in letters, from 1.
    pub column: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind<'a> {
    Bool(bool),
    Integer(i32),
    Scalar(f32),
    /// A free name.
    Name(&'a str),
    /// `@name`.
    Attribute(&'a str),
    /// `.x`, `.rgb` and the like.
    Parts(&'a str),
    /// A function or an operator, with the number of its operands. An operator is named by its
    /// symbol: `and`, `or` and `not` come out as `&&`, `||` and `!`, `**` as `^`, `a ? b : c` as
    /// `?`, and a list in brackets as `[]`.
    Call(&'a str, usize),
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("column {column}: {message}")]
pub struct Error {
    /// Counted in letters, from 1.
    pub column: usize,
    pub message: String,
}

/// Evaluating the terms in order leaves exactly one value on the stack.
pub fn parse(text: &str) -> Result<Vec<Term<'_>>, Error> {
    parser::parse(tokens::split(text))
}

/// The free names, in the order in which they first appear. A broken formula has them too, so
/// that a node keeps its ports while its formula is being typed.
pub fn free_names(text: &str) -> Vec<&str> {
    let mut seen = std::collections::BTreeSet::new();
    let tokens = tokens::split(text);
    let names = tokens.windows(2).filter_map(|pair| match (&pair[0].0, &pair[1].0) {
        (_, Token::Symbol("(")) => None,
        (&Token::Value(Kind::Name(name)), _) => Some(name),
        _ => None,
    });
    names.filter(|&name| seen.insert(name)).collect()
}
