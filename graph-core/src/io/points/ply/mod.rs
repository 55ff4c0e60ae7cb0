//! Parses any PLY file into its elements, for point clouds and meshes alike.
//!
//! It is our own so that memory follows the bytes that are there, never the header's counts, and
//! so that values land in columns instead of one map per row.

mod body;
mod header;

use crate::io::error::Result;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ply {
    /// The header's comments, without the word `comment`.
    pub comments: Vec<String>,
    pub elements: Vec<Element>,
}

/// A table, such as `vertex` or `face`.
#[derive(Clone, Debug, PartialEq)]
pub struct Element {
    pub name: String,
    /// The file really holds this many. It is 0 for an element with no properties.
    pub rows: usize,
    pub properties: Vec<Property>,
}

/// A column, with one number or one list of numbers in each row.
#[derive(Clone, Debug, PartialEq)]
pub struct Property {
    pub name: String,
    pub kind: Kind,
    /// Every number, row after row. An `f64` holds each kind exactly.
    pub values: Vec<f64>,
    list: Option<List>,
}

#[derive(Clone, Debug, PartialEq)]
struct List {
    length: Kind,
    /// Where each row ends in the property's values.
    ends: Vec<usize>,
}

/// How the file stores a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    F32,
    F64,
}

/// Reads ASCII, or binary in either byte order. The error names the line or row.
pub fn parse(bytes: &[u8]) -> Result<Ply> {
    let (mut ply, body) = header::parse(bytes)?;
    body.read(&mut ply.elements)?;
    Ok(ply)
}

/// The elements with no rows, from the start of a file.
pub fn parse_header(bytes: &[u8]) -> Result<Ply> {
    let (mut ply, _) = header::parse(bytes)?;
    ply.elements.iter_mut().for_each(|element| element.rows = 0);
    Ok(ply)
}

impl Ply {
    /// The first element of this name, in any letter case.
    pub fn element(&self, name: &str) -> Option<&Element> {
        self.elements.iter().find(|element| element.name.eq_ignore_ascii_case(name))
    }
}

impl Element {
    /// The first of `names`, in any letter case, that holds one number in each row.
    pub fn scalar(&self, names: &[&str]) -> Option<&Property> {
        self.find(names, false)
    }

    /// The first of `names`, in any letter case, that holds a list in each row.
    pub fn list(&self, names: &[&str]) -> Option<&Property> {
        self.find(names, true)
    }

    fn find(&self, names: &[&str], list: bool) -> Option<&Property> {
        let properties = || self.properties.iter().filter(|property| property.is_list() == list);
        names.iter().find_map(|name| properties().find(|it| it.name.eq_ignore_ascii_case(name)))
    }
}

impl Property {
    pub fn is_list(&self) -> bool {
        self.list.is_some()
    }

    /// The list in each row. Nothing for a property that is not a list.
    pub fn lists(&self) -> impl Iterator<Item = &[f64]> {
        let ends = self.list.iter().flat_map(|list| &list.ends);
        ends.scan(0, |start, &end| Some(&self.values[std::mem::replace(start, end)..end]))
    }
}

impl Kind {
    pub fn is_integer(self) -> bool {
        !matches!(self, Self::F32 | Self::F64)
    }

    fn bytes(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::F64 => 8,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn header(format: &str) -> String {
        format!(
            "ply\nformat {format} 1.0 \ncomment a b\nelement vertex 2\nproperty float x\n\
             property short n\nelement face 2\nproperty list uchar int vertex_index\nend_header\n"
        )
    }

    fn binary(format: &str, order: fn(&mut [u8])) -> Vec<u8> {
        let mut bytes = header(format).into_bytes();
        let mut put = |little: &[u8]| {
            let mut word = little.to_vec();
            order(&mut word);
            bytes.extend(word);
        };
        for (x, n) in [(0.1f32, -3i16), (2.0, 300)] {
            put(&x.to_le_bytes());
            put(&n.to_le_bytes());
        }
        put(&[2]);
        put(&1i32.to_le_bytes());
        put(&70_000i32.to_le_bytes());
        put(&[0]);
        bytes
    }

    #[test]
    fn all_three_formats_and_every_line_ending_give_the_same_elements() {
        let text = header("ascii") + "0.1 -3\n\n2 300\n2 1 70000\n0";
        let ply = parse(text.as_bytes()).unwrap();
        let vertex = ply.element("Vertex").unwrap();
        assert_eq!(vertex.scalar(&["X"]).unwrap().values, [0.1f32.into(), 2.0]);
        assert_eq!(vertex.scalar(&["n"]).unwrap().values, [-3.0, 300.0]);
        let faces = ply.elements[1].list(&["vertex_indices", "vertex_index"]).unwrap();
        assert_eq!(faces.lists().collect::<Vec<_>>(), [&[1.0, 70_000.0][..], &[]]);
        assert_eq!(ply.comments, ["a b"]);
        for other in [
            text.replace('\n', "\r\n").into_bytes(),
            text.replace('\n', "\r").into_bytes(),
            format!("\u{feff}{text}").into_bytes(),
            binary("binary_little_endian", |_| {}),
            binary("binary_big_endian", <[u8]>::reverse),
        ] {
            assert_eq!(parse(&other).unwrap(), ply);
        }
    }

    #[test]
    fn a_header_that_claims_too_much_is_refused() {
        for format in ["ascii", "binary_little_endian"] {
            let text = header(format).replace("vertex 2", "vertex 1000000000000") + "1 2\n";
            let error = parse(text.as_bytes()).unwrap_err().message;
            assert!(error.contains("1000000000000") && error.contains("cut short"), "{error}");
        }
        let empty = "ply\nformat ascii 1.0\nelement nothing 1000000000000\nend_header\n";
        assert_eq!(parse(empty.as_bytes()).unwrap().elements[0].rows, 0);
    }

    #[test]
    fn a_file_cut_anywhere_is_an_error() {
        let bytes = binary("binary_little_endian", |_| {});
        assert!((0..bytes.len()).all(|end| parse(&bytes[..end]).is_err()));
    }

    #[test]
    fn a_bad_number_is_named_with_its_line() {
        let text = header("ascii") + "0.1 -3\n2,5 300\n0\n0\n";
        let error = parse(text.as_bytes()).unwrap_err().message;
        assert!(error.contains("line 11") && error.contains("`2,5`"), "{error}");
    }
}
