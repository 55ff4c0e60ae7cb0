//! Puts tokens into postfix order, by precedence climbing.

use super::tokens::{Piece, Token};
use super::{Error, Kind, Term};
use crate::base::limits;

const CHOICE: u8 = 1;
const NOT: u8 = 4;
const COMPARISON: u8 = 5;
const SIGN: u8 = 8;

/// How tightly an operator between two operands binds.
fn binding(symbol: &str) -> Option<u8> {
    Some(match symbol {
        "?" => CHOICE,
        "||" => 2,
        "&&" => 3,
        "<" | "<=" | ">" | ">=" | "==" | "!=" => COMPARISON,
        "+" | "-" => 6,
        "*" | "/" | "%" => 7,
        "^" => SIGN + 1,
        _ => return None,
    })
}

pub(super) fn parse<'a>(text: &'a str, pieces: Vec<Piece<'a>>) -> Result<Vec<Term<'a>>, Error> {
    let tokens = pieces.into_iter().rev().map(|piece| (piece.token, piece.column)).collect();
    let mut parser = Parser { text, tokens, terms: Vec::new(), depth: 0 };
    while let (Token::Define(name), column) = parser.peek() {
        parser.tokens.pop();
        parser.expression(0)?;
        parser.push(Kind::Define(name), column);
        if parser.end_statement()? {
            parser.push(Kind::Defined(name), column);
            return Ok(parser.terms);
        }
    }
    parser.expression(0)?;
    match parser.end_statement()? {
        true => Ok(parser.terms),
        false => Err(parser.error(AFTER_RESULT.into())),
    }
}

const AFTER_RESULT: &str =
    "the result comes last; give the value before this a name, as in `a = …`";

struct Parser<'a> {
    text: &'a str,
    /// The next one last. `End` is never taken.
    tokens: Vec<(Token<'a>, usize)>,
    terms: Vec<Term<'a>>,
    depth: usize,
}

impl<'a> Parser<'a> {
    /// Gives whether it was the last.
    fn end_statement(&mut self) -> Result<bool, Error> {
        let is_ended = self.take(";");
        let is_definition = matches!(
            self.tokens[..],
            [.., (Token::Symbol("="), _), (Token::Value(Kind::Name(_) | Kind::Defined(_)), _)]
        );
        match self.peek().0 {
            Token::End => Ok(true),
            _ if is_ended => Ok(false),
            _ if is_definition => Err(self.error(
                "a definition starts a line, and only other definitions stand above it".into(),
            )),
            _ => Err(self.unexpected("an operator such as `*`")),
        }
    }

    /// Reads an operand, and the operators after it that bind at least as tightly as `least`.
    fn expression(&mut self, least: u8) -> Result<(), Error> {
        self.depth += 1;
        if self.depth > limits::EXPRESSION_DEPTH {
            let limit = limits::EXPRESSION_DEPTH;
            return Err(self.error(format!("this is nested over {limit} deep; split the formula")));
        }
        self.operand()?;
        let mut compared = false;
        while let (Token::Symbol(symbol), column) = self.peek()
            && let Some(binding) = binding(symbol).filter(|&binding| binding >= least)
        {
            if std::mem::replace(&mut compared, binding == COMPARISON) && binding == COMPARISON {
                return Err(self.error("comparisons do not chain; write `a < b && b < c`".into()));
            }
            self.tokens.pop();
            if symbol == "?" {
                self.expression(0)?;
                self.expect(":", "`:` and the value for false")?;
            }
            self.expression(match symbol {
                "?" => CHOICE,
                "^" => SIGN,
                _ => binding + 1,
            })?;
            self.push(Kind::Call(symbol, if symbol == "?" { 3 } else { 2 }), column);
        }
        self.depth -= 1;
        Ok(())
    }

    fn operand(&mut self) -> Result<(), Error> {
        let (token, column) = self.peek();
        match token {
            Token::Value(kind) => {
                self.tokens.pop();
                let kind = match kind {
                    Kind::Name(name) if self.take("(") => Kind::Call(name, self.list(")")?),
                    kind => kind,
                };
                self.push(kind, column);
            }
            Token::Symbol(symbol @ ("-" | "+" | "!" | "not")) => {
                self.tokens.pop();
                self.expression(if symbol == "not" { NOT } else { SIGN })?;
                if symbol != "+" {
                    self.push(Kind::Call(if symbol == "-" { "-" } else { "!" }, 1), column);
                }
            }
            Token::Symbol(open @ ("(" | "[")) => {
                self.tokens.pop();
                match self.list(if open == "(" { ")" } else { "]" })? {
                    1 => {}
                    items => self.push(Kind::Call("[]", items), column),
                }
            }
            _ => return Err(self.unexpected("a number, a name or `(`")),
        }
        while let (Token::Parts(parts), column) = self.peek() {
            self.tokens.pop();
            self.push(Kind::Parts(parts), column);
        }
        Ok(())
    }

    /// Reads values parted by commas, up to and including `close`, and counts them.
    fn list(&mut self, close: &str) -> Result<usize, Error> {
        let mut items = 0;
        while !self.take(close) {
            if items > 0 {
                self.expect(",", &format!("an operator, `,` or `{close}`"))?;
            }
            self.expression(0)?;
            items += 1;
        }
        Ok(items)
    }

    fn peek(&self) -> (Token<'a>, usize) {
        self.tokens.last().cloned().unwrap_or((Token::End, 1))
    }

    fn take(&mut self, symbol: &str) -> bool {
        self.tokens.pop_if(|(next, _)| matches!(next, Token::Symbol(s) if *s == symbol)).is_some()
    }

    fn expect(&mut self, symbol: &str, wanted: &str) -> Result<(), Error> {
        if self.take(symbol) { Ok(()) } else { Err(self.unexpected(wanted)) }
    }

    fn push(&mut self, kind: Kind<'a>, column: usize) {
        self.terms.push(Term { kind, column });
    }

    fn unexpected(&self, wanted: &str) -> Error {
        self.error(match self.peek().0 {
            Token::Wrong(message) => message,
            Token::End => format!("the formula ends where it needs {wanted}"),
            Token::Symbol("=") => "`=` names a value only at the start of a line; compare with \
                `==`, and to store a value, wire the result to a Set node"
                .into(),
            Token::Symbol(symbol) => format!("found `{symbol}` where the formula needs {wanted}"),
            _ => format!("the formula needs {wanted} here"),
        })
    }

    fn error(&self, message: String) -> Error {
        Error::at(self.text, self.peek().1, message)
    }
}
