//! Reads STL files, binary or text.
//!
//! The reader is ours because `stl_io` stops at the end of the first solid, and tells text from
//! binary by the word `solid`, with which many binary files also begin.

use glam::Vec3;

use super::Contents;
use super::rounding::Rounding;
use crate::base::disk::decode_text;
use crate::io::error::{ReadError, Result, refuse};

const HEADER: usize = 84;
/// A normal, three corners and two spare bytes.
const RECORD: usize = 50;

pub fn read(bytes: &[u8]) -> Result<Contents> {
    let claimed = bytes.get(80..).and_then(<[u8]>::first_chunk).map(|&n| u32::from_le_bytes(n));
    let held = bytes.len().saturating_sub(HEADER) / RECORD;
    let miscounted = |count: usize, advice: &str| {
        refuse!("its header claims {count} triangles, but the file holds {held}; {advice}")
    };
    // Four bytes of text make a count far larger than the file could hold.
    let positions = match claimed.map(|count| count as usize) {
        Some(count) if (1..=held).contains(&count) => {
            let rest = &bytes[HEADER + count * RECORD..];
            if rest.len().is_multiple_of(RECORD) && rest.iter().any(|&byte| byte > b' ') {
                return miscounted(count, "export it again");
            }
            binary(bytes, count)
        }
        claimed => {
            let text = decode_text(bytes);
            match claimed {
                _ if is_text(&text) => from_text(&text)?,
                // A writer that streams its triangles cannot go back to count them.
                Some(0) => binary(bytes, held),
                Some(count) => return miscounted(count, "it is cut short, or is not an STL file"),
                None => refuse!("it is too short to be an STL file"),
            }
        }
    };
    let triangles = (0..positions.len() as u32 / 3).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]);
    Ok(Contents { triangles: triangles.collect(), positions, ..Contents::default() })
}

fn is_text(text: &str) -> bool {
    let first = text.trim_start().get(..5).unwrap_or("").to_ascii_lowercase();
    matches!(first.as_str(), "solid" | "facet") && !text.trim_end_matches('\0').contains('\0')
}

fn binary(bytes: &[u8], count: usize) -> Vec<Vec3> {
    let records = &bytes[HEADER..].as_chunks::<RECORD>().0[..count];
    let corners = records.iter().flat_map(|record| record[12..48].as_chunks::<12>().0);
    let vector = |corner: &[u8; 12]| {
        let numbers = corner.as_chunks::<4>().0;
        Vec3::from_array(std::array::from_fn(|axis| f32::from_le_bytes(numbers[axis])))
    };
    corners.map(vector).collect()
}

fn starts_a_facet<'a>(words: impl Iterator<Item = &'a str>) -> bool {
    let start = ["facet", "normal", "", "", "", "outer", "loop"];
    let fits = |(word, known): &(&str, &str)| known.is_empty() || word.eq_ignore_ascii_case(known);
    words.zip(start).take_while(fits).count() == start.len()
}

fn from_text(text: &str) -> Result<Vec<Vec3>> {
    let (mut positions, mut rounding) = (Vec::new(), Rounding::default());
    // Where the open facet's corners begin.
    let mut facet = None;
    for (number, line) in (1..).zip(text.split(if text.contains('\n') { '\n' } else { '\r' })) {
        let at_line = |cause: ReadError| cause.at_line(number);
        let mut words = line.split_ascii_whitespace();
        while let Some(word) = words.next() {
            if word.eq_ignore_ascii_case("solid") || word.eq_ignore_ascii_case("endsolid") {
                // A name runs to the end of its line, or in a file of one line to the next facet.
                while !starts_a_facet(words.clone()) && words.next().is_some() {}
            } else if word.eq_ignore_ascii_case("vertex") {
                facet.ok_or_else(|| at_line("a vertex lies outside any `outer loop`".into()))?;
                let mut next =
                    || rounding.coordinate(words.next().ok_or("a vertex needs three coordinates")?);
                let mut corner = || Ok(Vec3::new(next()?, next()?, next()?));
                positions.push(corner().map_err(at_line)?);
            } else if word.eq_ignore_ascii_case("loop") {
                facet = facet.or(Some(positions.len()));
            } else if word.eq_ignore_ascii_case("endloop")
                && facet.take().is_some_and(|start| positions.len() != start + 3)
            {
                return Err(at_line("a facet needs exactly three vertices".into()));
            }
        }
    }
    match facet {
        None => rounding.check(&positions).map(|()| positions),
        Some(_) => Err("it ends in the middle of a facet; the file is cut short".into()),
    }
}
