//! Reads the faces and lines of a Wavefront OBJ file.
//!
//! The reader is ours because `tobj` takes a polyline for a face, and does not read continued
//! lines.

use std::borrow::Cow;
use std::str::SplitAsciiWhitespace;
use std::sync::{Arc, OnceLock};

use glam::{Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::Contents;
use super::mtl::{self, Libraries};
use super::polygon::Triangulator;
use super::rounding::Rounding;
use super::words::{coordinate, quoted};
use crate::base::memory;
use crate::io::error::{ReadError, Result, refuse};
use crate::io::points::Stored;
use crate::io::points::colour::Range;

/// The most that a word of the file takes once it is read, where every corner needs a copy.
const WORD_BYTES: usize = 64;

/// Indices counted from 0. One that is past the end of its list stands for none.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Corner {
    position: u32,
    uv: u32,
    normal: u32,
    material: u32,
}

#[derive(Default)]
struct Statements {
    positions: Vec<Vec3>,
    rounding: Rounding,
    /// As the file has them, for the vertices up to the last that has one.
    colours: Vec<Option<Vec3>>,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
    corners: Vec<Corner>,
    elements: Vec<Element>,
    /// What follows each `mtllib`.
    libraries: Vec<String>,
    /// The last `usemtl`, and its number once a face has it.
    material: (String, Option<u32>),
    /// The number of each that a face has.
    materials: FxHashMap<String, u32>,
}

/// A face or a polyline.
struct Element {
    line: usize,
    is_face: bool,
    corners: std::ops::Range<usize>,
}

/// What a file is read for.
#[derive(Clone, Copy)]
pub enum Wanted {
    Faces,
    Lines,
}

pub fn read(text: &str, wanted: Wanted) -> Result<Contents> {
    let pairs = text.bytes().zip(text.bytes().skip(1));
    memory::ask(pairs.filter(|&(last, next)| (last > b' ') & (next <= b' ')).count(), WORD_BYTES)?;
    let mut statements = Statements::default();
    // Classic Mac OS ends its lines with a carriage return alone.
    let separator = if text.contains('\n') { '\n' } else { '\r' };
    let mut lines = (1..).zip(text.split(separator).map(without_comment));
    while let Some((number, first)) = lines.next() {
        let mut line = Cow::Borrowed(first);
        while line.ends_with('\\') && !names_a_file(&line) {
            line.to_mut().pop();
            line.to_mut().push(' ');
            line.to_mut().push_str(lines.next().map_or("", |(_, next)| next));
        }
        statements.add(&line, number, wanted).map_err(|cause| cause.at_line(number))?;
    }
    statements.rounding.check(&statements.positions)?;
    statements.assemble()
}

fn without_comment(line: &str) -> &str {
    if names_a_file(line.trim_start()) {
        return mtl::without_remark(line.trim());
    }
    line.split_once('#').map_or(line, |(before, _)| before).trim()
}

/// A Windows folder's closing backslash does not continue the line.
fn names_a_file(line: &str) -> bool {
    line.starts_with("mtllib") || line.starts_with("usemtl")
}

impl Statements {
    fn add(&mut self, line: &str, number: usize, wanted: Wanted) -> Result<()> {
        let mut words = line.split_ascii_whitespace();
        match words.next() {
            Some("v") => self.add_vertex(words)?,
            Some(keyword @ ("vt" | "vn")) => {
                // Exporters write `nan` for a corner never unwrapped, or a face without area.
                let mut next = || words.next().and_then(|word| coordinate(word).ok());
                let vector = Vec3::from([next(), next(), next()].map(Option::unwrap_or_default));
                match keyword {
                    "vt" => self.uvs.push(vector.truncate()),
                    _ => self.normals.push(vector),
                }
            }
            Some(keyword @ ("f" | "l")) => {
                let start = self.corners.len();
                let material = if keyword == "f" { self.material() } else { 0 };
                for word in words {
                    let mut parts = word.split('/');
                    let position = index(parts.next().unwrap_or(""), self.positions.len())?;
                    let [uv, normal] = [self.uvs.len(), self.normals.len()].map(|count| {
                        let part = parts.next().filter(|part| !part.is_empty());
                        part.and_then(|part| index(part, count).ok()).unwrap_or(u32::MAX)
                    });
                    self.corners.push(Corner { position, uv, normal, material });
                }
                let corners = start..self.corners.len();
                self.elements.push(Element { line: number, is_face: keyword == "f", corners });
            }
            Some("usemtl") => self.material = (mtl::first_word(line).1.into(), None),
            Some("mtllib") => self.libraries.push(mtl::first_word(line).1.into()),
            Some("surf") if matches!(wanted, Wanted::Faces) => {
                refuse!("Floe reads no NURBS surface; export it as polygons");
            }
            Some("curv") if matches!(wanted, Wanted::Lines) => {
                refuse!("Floe reads no NURBS curve; export it as lines, or as a mesh");
            }
            _ => {}
        }
        Ok(())
    }

    fn material(&mut self) -> u32 {
        let ((name, number), next) = (&mut self.material, self.materials.len() as u32);
        *number.get_or_insert_with(|| *self.materials.entry(name.clone()).or_insert(next))
    }

    fn add_vertex(&mut self, mut words: SplitAsciiWhitespace) -> Result<()> {
        let mut next =
            || self.rounding.coordinate(words.next().ok_or("a vertex needs three coordinates")?);
        self.positions.push(Vec3::new(next()?, next()?, next()?));
        let mut next = || words.next().and_then(|word| coordinate(word).ok());
        if let (Some(red), Some(green), Some(blue)) = (next(), next(), next()) {
            self.colours.resize(self.positions.len() - 1, None);
            self.colours.push(Some(Vec3::new(red, green, blue)));
        }
        Ok(())
    }

    /// Keeps the file's vertex order, and adds a copy of a vertex for each further texture
    /// coordinate, normal or material that it is used with.
    fn assemble(mut self) -> Result<Contents> {
        let count = self.positions.len();
        let mut contents =
            Contents { positions: std::mem::take(&mut self.positions), ..Contents::default() };
        // A file that was joined from many names its library once for each.
        self.libraries.dedup();
        self.libraries.retain(|line| !line.is_empty());
        let has_materials =
            !self.libraries.is_empty() && self.materials.keys().any(|name| !name.is_empty());
        if !has_materials {
            self.corners.iter_mut().for_each(|corner| corner.material = 0);
        }
        let mut indices = Vec::new();
        // What each vertex was made from; `None` until a face uses it.
        let mut sources: Vec<Option<Corner>> = vec![None; count];
        let mut copies: FxHashMap<Corner, usize> = FxHashMap::default();
        let (mut triangulator, mut face) = (Triangulator::default(), Vec::new());
        for element in &self.elements {
            let corners = &self.corners[element.corners.clone()];
            let at_line = |cause: ReadError| cause.at_line(element.line);
            let originals = corners.iter().map(|corner| corner.position as usize);
            if let Some(missing) = originals.clone().find(|&original| original >= count) {
                let cause = format!("vertex {} is used, but there are {count}", missing + 1);
                return Err(at_line(ReadError::new(cause)));
            }
            if !element.is_face {
                contents.lines.push(originals.map(|vertex| contents.positions[vertex]).collect());
                continue;
            }
            contents.note_face(originals);
            face.clear();
            for &corner in corners {
                let mut vertex = corner.position as usize;
                if *sources[vertex].get_or_insert(corner) != corner {
                    vertex = *copies.entry(corner).or_insert_with(|| {
                        contents.positions.push(contents.positions[vertex]);
                        contents.copies.push(corner.position);
                        sources.push(Some(corner));
                        sources.len() - 1
                    });
                }
                face.push(vertex as u32);
            }
            triangulator.cut(&face, &mut contents).map_err(at_line)?;
            if let Some(corner) = corners.first().filter(|_| has_materials) {
                indices.resize(contents.triangles.len(), corner.material);
            }
        }
        self.add_vertex_data(&sources, &mut contents)?;
        contents.libraries = has_materials.then(|| self.into_libraries(&sources, indices).into());
        Ok(contents)
    }

    fn into_libraries(self, sources: &[Option<Corner>], indices: Vec<u32>) -> Libraries {
        let mut names = vec![String::new(); self.materials.len()];
        self.materials.into_iter().for_each(|(name, number)| names[number as usize] = name);
        let colour = |source: &Option<Corner>| *self.colours.get((*source)?.position as usize)?;
        let is_coloured = sources.iter().map(|source| colour(source).is_some()).collect();
        let (lines, indices) = (self.libraries, Arc::from(indices));
        Libraries { lines, names, indices, is_coloured, coats: OnceLock::new() }
    }

    fn add_vertex_data(&self, sources: &[Option<Corner>], contents: &mut Contents) -> Result<()> {
        if !self.uvs.is_empty() {
            let uv = |source: &Option<Corner>| self.uvs.get((*source)?.uv as usize).copied();
            contents.uvs = sources.iter().map(|source| uv(source).unwrap_or_default()).collect();
        }
        if !self.normals.is_empty() {
            // Unless every corner has one, they are all left to be worked out from the faces.
            let normal = |source: &Option<Corner>| match source {
                Some(corner) => self.normals.get(corner.normal as usize).copied(),
                None => Some(Vec3::ZERO),
            };
            contents.normals =
                sources.iter().map(normal).collect::<Option<_>>().unwrap_or_default();
        }
        if !self.colours.is_empty() {
            let channels =
                self.colours.iter().flatten().flat_map(|colour| colour.as_dvec3().to_array());
            let range = Range::of(Stored::Text, channels)?;
            let light = |rgb: Vec3| rgb.map(|channel| range.light(channel.into())).extend(1.0);
            let colour =
                |at: usize| self.colours.get(at).copied().flatten().map_or(Vec4::ONE, light);
            let copies = contents.copies.iter().map(|&original| original as usize);
            contents.colours =
                (0..sources.len() - copies.len()).chain(copies).map(colour).collect();
        }
        Ok(())
    }
}

/// Files count from 1, or backwards from the latest of the `count` items so far.
fn index(word: &str, count: usize) -> Result<u32> {
    match word.parse::<i32>() {
        Ok(number @ 1..) => Ok(number as u32 - 1),
        Ok(0) => Err("vertex 0 is used, but vertices count from 1".into()),
        Ok(back) if let Some(index) = (count as u32).checked_add_signed(back) => Ok(index),
        Ok(back) => refuse!("vertex {back} is used, but only {count} come before this line"),
        Err(_) => refuse!("{} is not a vertex's number", quoted(word)),
    }
}
