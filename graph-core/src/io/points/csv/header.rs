//! Finds a CSV file's header, and with it the delimiter.

use csv::StringRecord;

use crate::io::error::{Result, refuse};
use crate::io::points::headings;
use crate::io::points::write::unguard;

/// How far down the header may be.
const LINES_SEARCHED: usize = 1_000;
const LONGEST_HEADER: usize = 1 << 20;
/// How the files that Floe writes begin.
const OUR_START: [&str; 5] = ["id", "position.x", "position.y", "position.z", "velocity.x"];

pub struct Header {
    pub line: usize,
    pub delimiter: u8,
    pub record: StringRecord,
    /// In Floe's spelling.
    pub names: Vec<String>,
    /// The columns that hold positions.
    pub positions: Vec<usize>,
}

impl Header {
    /// The first line that names positions, and the text below it.
    pub fn find(text: &str) -> Result<(Self, &str)> {
        let mut rest = text;
        for line in 1..=LINES_SEARCHED {
            let length = rest.find(['\r', '\n']).unwrap_or(rest.len());
            if rest.is_empty() || length > LONGEST_HEADER {
                break;
            }
            let (first, after) = rest.split_at(length);
            rest = after.strip_prefix("\r\n").or(after.get(1..)).unwrap_or("");
            // NumPy and CloudCompare write the header as a comment.
            let first = first.trim_start_matches(['#', '/', ' ']);
            let header = b",;\t| ".iter().find_map(|&delimiter| Self::read(first, delimiter, line));
            // A title can mention x and y too, but has no numbers parted in its way below it.
            if let Some(header) = header.filter(|header| header.delimiter != b' ' || spaced(rest)) {
                return Ok((header, rest));
            }
        }
        let first = text.lines().map(str::trim).find(|line| !line.is_empty());
        match first {
            None => refuse!("the file is empty; it needs a header such as `x,y,z`"),
            _ if text.contains('\0') => {
                refuse!("this is not text in UTF-8; save it as CSV in UTF-8")
            }
            Some(first) => refuse!(
                "no line names the positions; put a header such as `x,y,z` or \
                 `position.x,position.y,position.z` above the numbers \
                 (the file starts `{first:.60}`)"
            ),
        }
    }

    fn read(text: &str, delimiter: u8, line: usize) -> Option<Self> {
        if !text.contains(char::from(delimiter)) || !text.contains(char::is_alphabetic) {
            return None;
        }
        let text = if delimiter == b' ' { single_spaces(text) } else { text.into() };
        let record = records(&text, delimiter).records().next()?.ok()?;
        let written: Vec<&str> = record.iter().map(unquote).collect();
        let names: Vec<String> = match written.contains(&"position.x") {
            true => written.into_iter().map(unguard).collect(),
            false => headings::translate(&written),
        };
        let [x, y, z] = headings::POSITION.map(|axis| names.iter().position(|name| name == axis));
        let positions = [Some(x?), y, z].into_iter().flatten().collect();
        y.or(z).map(|_| Self { line, delimiter, record, names, positions })
    }

    pub fn is_written_by_floe(&self) -> bool {
        self.record.iter().take(OUR_START.len()).eq(OUR_START)
    }
}

pub fn records(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes())
}

/// Drops the quotes that a space after the delimiter hides from the CSV parser.
fn unquote(heading: &str) -> &str {
    let quoted = || heading.strip_prefix(' ')?.trim().strip_prefix('"')?.strip_suffix('"');
    quoted().unwrap_or(heading.trim())
}

/// Whether `text` is empty or starts with numbers that have spaces between them.
fn spaced(text: &str) -> bool {
    let first = text.split(['\r', '\n']).find(|line| !line.trim().is_empty());
    let is_number = |word: &&str| word.replacen(',', ".", 1).parse::<f32>().is_ok();
    first.is_none_or(|line| line.split_whitespace().filter(is_number).count() >= 2)
}

pub fn single_spaces(text: &str) -> String {
    let line = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n";
    text.replace("\r\n", "\n").split(['\r', '\n']).map(line).collect()
}
