//! A file's text as a JSON tree that knows its lines, with plain words for bad syntax.

use std::borrow::Cow;

use jsonc_parser::ast::{Comment, Object, Value};
use jsonc_parser::common::Ranged;
use jsonc_parser::errors::ParseError;
use jsonc_parser::{CollectOptions, CommentCollectionStrategy, ParseOptions, parse_to_ast};

use super::Error;
use crate::base::disk::{decode_exactly, is_lfs_pointer};
use crate::base::{limits, memory};

/// A value takes far more memory in the tree than in the file, so their number is limited too.
const VALUES: usize = 4_000_000;
/// The most that a value takes, in the tree and in the document together.
const VALUE_BYTES: usize = 512;

/// Decoded text with Unix line ends.
pub(super) struct Text<'a> {
    text: Cow<'a, str>,
    line_ends: Vec<u32>,
}

impl<'a> Text<'a> {
    pub fn new(bytes: &'a [u8]) -> Result<Self, Error> {
        if bytes.len() as u64 > limits::GRAPH_BYTES {
            let limit = limits::GRAPH_BYTES >> 20;
            return Err(Error::new(format!("a graph may be at most {limit} MiB")));
        }
        let mut text = decode_exactly(bytes).map_err(|cause| Error::at(Some(cause.line), cause))?;
        if text.contains('\r') {
            text = text.replace("\r\n", "\n").replace('\r', "\n").into();
        }
        let values = text.bytes().filter(|byte| b",[{\n".contains(byte)).count()
            + text.matches("/*").count();
        if values > VALUES {
            let advice = "keep long lists of points in a CSV or PLY file";
            let message = format!("a graph may hold at most {VALUES} values and lines; {advice}");
            return Err(Error::new(message));
        }
        memory::ask(values, VALUE_BYTES).map_err(Error::new)?;
        let line_ends = text.match_indices('\n').map(|(offset, _)| offset as u32).collect();
        Ok(Self { text, line_ends })
    }

    /// The line of a byte, counted from 1.
    pub fn line(&self, offset: usize) -> usize {
        1 + self.line_ends.partition_point(|&end| (end as usize) < offset)
    }

    /// The object that the whole file is.
    pub fn root(&self) -> Result<Object<'_>, Error> {
        Ok(self.root_and_comments()?.0)
    }

    /// The comments are in the order of the text.
    pub fn root_and_comments(&self) -> Result<(Object<'_>, Vec<Comment<'_>>), Error> {
        let collect =
            CollectOptions { comments: CommentCollectionStrategy::Separate, tokens: false };
        let parsed =
            parse_to_ast(&self.text, &collect, &options()).map_err(|e| self.explain(&e))?;
        // Each is listed under the token before it and under the one after.
        let listed = parsed.comments.iter().flat_map(|all| all.values()).flat_map(|it| it.iter());
        let mut comments = Vec::from_iter(listed.cloned());
        comments.sort_unstable_by_key(Ranged::start);
        comments.dedup_by_key(|comment| comment.start());
        match parsed.value {
            Some(Value::Object(root)) => Ok((root, comments)),
            Some(_) => Err(not_a_graph()),
            None => Err(Error::new("the file is empty")),
        }
    }

    fn explain(&self, error: &ParseError) -> Error {
        let starting = |marks: &[&str]| {
            let is_marked = |line: &str| marks.iter().any(|mark| line.starts_with(mark));
            self.text.lines().position(is_marked).map(|index| index + 1)
        };
        if let line @ Some(_) = starting(&["<<<<<<<", "=======", ">>>>>>>"]) {
            let message = "this is a merge-conflict marker; resolve the conflict, keeping one side";
            return Error::at(line, message);
        } else if is_lfs_pointer(self.text.as_bytes()) {
            return Error::new("this is a Git LFS pointer; fetch the file with `git lfs pull`");
        } else if let line @ Some(_) = starting(&["```"]) {
            let message = "this is a Markdown fence; keep only what is between the fences";
            return Error::at(line, message);
        } else if !self.text.trim_start().starts_with(['{', '/']) {
            return not_a_graph();
        }
        let offset = error.range().start;
        let cause = error.kind().to_string().to_lowercase();
        let advice = match self.text.get(offset..).and_then(|rest| rest.chars().next()) {
            Some('“' | '”' | '‘' | '’') => "; use straight quotes (\")",
            Some('\\') => "; write paths with forward slashes",
            _ if cause.contains("escape") => "; write paths with forward slashes",
            _ if cause.contains("unterminated") => "; is the file cut short?",
            _ => "",
        };
        Error::at(Some(self.line(offset)), format!("this is not valid JSON: {cause}{advice}"))
    }
}

pub(super) fn not_a_graph() -> Error {
    Error::new("this is not a Floe graph, which starts with { \"floe\": 2")
}

/// Allows what has only one meaning. A missing comma or a stray escape may hide a mistake.
fn options() -> ParseOptions {
    ParseOptions {
        allow_missing_commas: false,
        allow_hexadecimal_numbers: false,
        allow_extended_string_escapes: false,
        ..ParseOptions::default()
    }
}
