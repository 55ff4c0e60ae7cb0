//! Finds where a formula's definitions begin and end, and which names stand for them.

use std::collections::BTreeSet;

use super::Kind;
use super::tokens::{Piece, Token};

/// Replaces each `name =` by one token, and ends each definition with a `;`.
///
/// A line ends a definition unless a bracket is open, the line ends in an operator, or the next
/// begins with one that no value could begin with. The result may be broken anywhere.
pub(super) fn mark<'a>(text: &str, pieces: Vec<Piece<'a>>) -> Vec<Piece<'a>> {
    let mut marked: Vec<Piece> = Vec::with_capacity(pieces.len());
    let (mut defined, mut defining, mut depth) = (BTreeSet::new(), None, 0usize);
    let mut pieces = pieces.into_iter().filter(|piece| piece.token != Token::Comment).peekable();
    while let Some(mut piece) = pieces.next() {
        if let Some(last) = marked.last().filter(|_| defining.is_some() && depth == 0)
            && text[last.bytes.end..piece.bytes.start].contains('\n')
            && ends_value(&last.token)
            && begins_value(&piece.token)
        {
            defined.extend(defining.take());
            let (bytes, column) = (piece.bytes.start..piece.bytes.start, piece.column);
            marked.push(Piece { token: Token::Symbol(";"), bytes, column });
        }
        let is_first = marked.last().is_none_or(|last| last.token == Token::Symbol(";"));
        let mut follows =
            |symbol| pieces.peek().is_some_and(|it| it.token == Token::Symbol(symbol));
        match piece.token {
            Token::Value(Kind::Name(name)) if is_first && follows("=") => {
                pieces.next();
                (piece.token, defining) = (Token::Define(name), Some(name));
            }
            Token::Value(Kind::Name(name)) if defined.contains(name) && !follows("(") => {
                piece.token = Token::Value(Kind::Defined(name));
            }
            Token::Symbol("(" | "[") => depth += 1,
            Token::Symbol(")" | "]") => depth = depth.saturating_sub(1),
            Token::Symbol(";") => defined.extend(defining.take()),
            _ => {}
        }
        marked.push(piece);
    }
    marked
}

fn ends_value(token: &Token) -> bool {
    matches!(token, Token::Value(_) | Token::Parts(_) | Token::Wrong(_) | Token::Symbol(")" | "]"))
}

fn begins_value(token: &Token) -> bool {
    matches!(
        token,
        Token::Value(_) | Token::Wrong(_) | Token::Symbol("(" | "[" | "-" | "!" | "not")
    )
}
