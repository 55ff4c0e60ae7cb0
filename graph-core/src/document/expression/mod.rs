//! Parses formulas, such as `speed > 2 ? normalise(v) * 2 : v`. Lines above the result may name
//! values for it, as in `speed = length(v)`.
//!
//! A formula comes out in postfix order, so that whoever evaluates it needs a stack but no
//! recursion. Types and functions are the evaluator's business.

mod parser;
mod reading;
mod statements;
#[cfg(test)]
mod tests;
mod tokens;

pub use reading::{Role, blamed, roles};
use tokens::Token;

/// One step of a formula. It takes its operands from the top of the stack, the last one topmost.
#[derive(Clone, Debug, PartialEq)]
pub struct Term<'a> {
    pub kind: Kind<'a>,
    /// Counted in letters through the whole text, from 1.
    pub column: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind<'a> {
    Bool(bool),
    Integer(i32),
    Scalar(f32),
    /// A free name.
    Name(&'a str),
    /// Takes a value off the stack, and names it from here on.
    Define(&'a str),
    /// A name that was defined above.
    Defined(&'a str),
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
#[error("{}column {column}: {message}", line.map_or(String::new(), |line| format!("line {line}, ")))]
pub struct Error {
    /// From 1. `None` in a formula that has only one.
    pub line: Option<usize>,
    /// Counted in letters along that line, from 1.
    pub column: usize,
    pub message: String,
}

impl Error {
    /// At a [`Term`]'s column.
    pub fn at(text: &str, column: usize, message: String) -> Self {
        let before = String::from_iter(text.chars().take(column - 1));
        let line = text.contains('\n').then(|| before.split('\n').count());
        let column = before.chars().rev().take_while(|&letter| letter != '\n').count() + 1;
        Self { line, column, message }
    }
}

/// Evaluating the terms in order leaves exactly one value on the stack.
pub fn parse(text: &str) -> Result<Vec<Term<'_>>, Error> {
    parser::parse(text, statements::mark(text, tokens::split(text)))
}

/// The free names, in the order in which they first appear. A broken formula has them too, so
/// that a node keeps its ports while its formula is being typed.
pub fn free_names(text: &str) -> Vec<&str> {
    let mut seen = std::collections::BTreeSet::new();
    let tokens = statements::mark(text, tokens::split(text));
    let names = tokens.windows(2).filter_map(|pair| match (&pair[0].token, &pair[1].token) {
        (_, Token::Symbol("(")) => None,
        (&Token::Value(Kind::Name(name)), _) => Some(name),
        _ => None,
    });
    names.filter(|&name| seen.insert(name)).collect()
}
