//! Makes a mesh of a PLY file's elements.

use glam::{Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::Contents;
use super::polygon::Triangulator;
use super::rounding::Rounding;
use crate::geometry::Mesh;
use crate::io::error::{ReadError, Result, refuse};
use crate::io::points::colour::{ALPHAS, CHANNELS, Range};
use crate::io::points::ply::{self, Element, Property};

const INDICES: [&str; 2] = ["vertex_indices", "vertex_index"];

pub fn read(bytes: &[u8]) -> Result<Contents> {
    let ply = ply::parse(bytes)?;
    let vertices = ply.element("vertex").ok_or("it has no `vertex` element")?;
    let positions =
        rows(vertices, [&["x"], &["y"], &["z"]]).ok_or("its vertices lack x, y or z")?;
    let list = |element| ply.element(element)?.list(&INDICES);
    let corners = ["face", "tristrips"].map(|element| list(element).map_or(0, |l| l.values.len()));
    // No valid face has fewer than one triangle for three corners.
    Mesh::check_size((corners[0] + corners[1]) / 3, vertices.rows).map_err(ReadError::new)?;
    let normals = rows(vertices, [&["nx", "normal_x"], &["ny", "normal_y"], &["nz", "normal_z"]]);
    let (u, v) = (["s", "u", "texture_u", "texture_s"], ["t", "v", "texture_v", "texture_t"]);
    let uvs = rows(vertices, [&u, &v]);
    let mut contents = Contents {
        positions: positions.map(Vec3::from).collect(),
        normals: normals.into_iter().flatten().map(Vec3::from).collect(),
        uvs: uvs.into_iter().flatten().map(Vec2::from).collect(),
        colours: colours(vertices)?,
        ..Contents::default()
    };

    let mut rounding = Rounding::default();
    let axes = ["x", "y", "z"].into_iter().filter_map(|axis| vertices.scalar(&[axis]));
    axes.flat_map(|axis| &axis.values).for_each(|&value| rounding.note(value));
    rounding.check(&contents.positions)?;

    let count = contents.positions.len();
    let vertex = |&index: &f64| match index >= 0.0 && index < count as f64 {
        true => Ok(index as u32),
        false => refuse!("vertex {index} is used, but there are {count}"),
    };
    let lists = |element| list(element).into_iter().flat_map(Property::lists);
    let (mut triangulator, mut face) = (Triangulator::default(), Vec::new());
    let mut painter = Painter::new(ply.element("face"), &mut contents)?;
    for (row, corners) in lists("face").enumerate() {
        let in_face = |cause: ReadError| cause.after(format_args!("face {row}:"));
        face.clear();
        for corner in corners {
            face.push(vertex(corner).map_err(in_face)?);
        }
        contents.note_face(face.iter().map(|&corner| corner as usize));
        painter.paint(row, &mut face, &mut contents).map_err(in_face)?;
        triangulator.cut(&face, &mut contents).map_err(in_face)?;
    }
    // In a list of strips, -1 starts the next strip.
    for strip in lists("tristrips").flat_map(|all| all.split(|&i| i == -1.0)) {
        let strip = strip.iter().map(vertex).collect::<Result<Vec<u32>, _>>()?;
        contents.note_face(strip.iter().map(|&corner| corner as usize));
        contents.triangles.extend(super::polygon::strip(&strip));
    }
    Ok(contents)
}

/// Each row's values of `N` properties, which may each go by several names.
fn rows<'a, const N: usize>(
    element: &'a Element,
    names: [&[&str]; N],
) -> Option<impl Iterator<Item = [f32; N]> + use<'a, N>> {
    let columns: Vec<&Property> =
        names.iter().map(|names| element.scalar(names)).collect::<Option<_>>()?;
    Some((0..element.rows).map(move |row| std::array::from_fn(|i| columns[i].values[row] as f32)))
}

/// One for each row, or none.
fn colours(element: &Element) -> Result<Vec<Vec4>> {
    let channels = CHANNELS.iter().find_map(|names| {
        let [red, green, blue] = names.map(|name| element.scalar(&[name]));
        Some([red?, green?, blue?])
    });
    let Some(channels) = channels else { return Ok(Vec::new()) };
    let range =
        Range::of(channels[0].kind.into(), channels.iter().flat_map(|c| &c.values).copied())?;
    // Some programs write an alpha of 0 for one that was never set.
    let alpha = element.scalar(&ALPHAS).filter(|alpha| alpha.values.iter().any(|&a| a != 0.0));
    let alpha = alpha.map(|it| range_of(it).map(|range| (range, &it.values))).transpose()?;
    let colour = |row: usize| {
        let light = Vec3::from(channels.map(|channel| range.light(channel.values[row])));
        light.extend(alpha.map_or(1.0, |(range, values)| range.share(values[row])))
    };
    Ok((0..element.rows).map(colour).collect())
}

fn range_of(property: &Property) -> Result<Range> {
    Range::of(property.kind.into(), property.values.iter().copied())
}

/// Gives vertices the colours and UVs that the file keeps on faces, copying those that two faces
/// paint differently.
#[derive(Default)]
struct Painter<'a> {
    face_colours: Vec<Vec4>,
    /// For each face, as MeshLab writes them.
    corner_uvs: Vec<&'a [f64]>,
    corner_colours: Option<(Range, Vec<&'a [f64]>)>,
    is_painted: Vec<bool>,
    /// From a vertex of the file and its paint to the vertex that has it.
    vertices: FxHashMap<(u32, [u32; 2], [u32; 4]), u32>,
}

impl<'a> Painter<'a> {
    fn new(faces: Option<&'a Element>, contents: &mut Contents) -> Result<Self> {
        let Some(faces) = faces else { return Ok(Self::default()) };
        let list = |names| faces.list(names).filter(|list| !list.values.is_empty());
        let corner_uvs: Vec<_> =
            list(&["texcoord", "texcoords"]).into_iter().flat_map(Property::lists).collect();
        let corner_colours =
            list(&["color"]).map(|it| range_of(it).map(|range| (range, it.lists().collect())));
        let (corner_colours, mut face_colours) = (corner_colours.transpose()?, colours(faces)?);
        // MeshLab writes both, of which one is a filler. If neither is, vertices say more.
        let varies = |colours: &[Vec4]| colours.iter().any(|colour| *colour != colours[0]);
        let is_filler = |colours: &[Vec4]| {
            !varies(colours) && colours.first().is_none_or(|c| c.x == c.y && c.y == c.z)
        };
        if varies(&contents.colours) || (!contents.colours.is_empty() && is_filler(&face_colours)) {
            face_colours.clear();
        }
        let count = contents.positions.len();
        if !corner_uvs.is_empty() {
            contents.uvs.resize(count, Vec2::ZERO);
        }
        if !face_colours.is_empty() || corner_colours.is_some() {
            contents.colours.resize(count, Vec4::ONE);
        }
        let is_painted = vec![false; count];
        Ok(Self { face_colours, corner_uvs, corner_colours, is_painted, ..Self::default() })
    }

    /// Replaces each corner of a face with a vertex that has the corner's paint.
    fn paint(&mut self, row: usize, face: &mut [u32], contents: &mut Contents) -> Result<()> {
        let has_colours = !self.face_colours.is_empty() || self.corner_colours.is_some();
        if !has_colours && self.corner_uvs.is_empty() {
            return Ok(());
        }
        let corners = face.len();
        let checked = |list, numbers: Option<&&'a [f64]>, each: usize| match numbers {
            None | Some([]) => Ok(&[][..]),
            Some(&numbers) if numbers.len() == each * corners => Ok(numbers),
            Some(all) => {
                refuse!("it has {corners} corners, but {} numbers in its `{list}`", all.len())
            }
        };
        let uvs = checked("texcoord", self.corner_uvs.get(row), 2)?.as_chunks::<2>().0;
        let colours = self.corner_colours.as_ref().and_then(|(_, lists)| lists.get(row));
        let colours = checked("color", colours, 3)?.as_chunks::<3>().0;
        for (corner, vertex) in face.iter_mut().enumerate() {
            let original = *vertex as usize;
            let uv = uvs.get(corner).map(|uv| Vec2::from(uv.map(|part| part as f32)));
            let uv = uv.or(contents.uvs.get(original).copied());
            let own = colours.get(corner).zip(self.corner_colours.as_ref());
            let colour =
                own.map(|(rgb, (range, _))| Vec3::from(rgb.map(|c| range.light(c))).extend(1.0));
            let colour =
                colour.or(self.face_colours.get(row).or(contents.colours.get(original)).copied());
            let uv_bits = uv.unwrap_or_default().to_array().map(f32::to_bits);
            let key = (*vertex, uv_bits, colour.unwrap_or_default().to_array().map(f32::to_bits));
            *vertex = *self.vertices.entry(key).or_insert_with(|| {
                if !std::mem::replace(&mut self.is_painted[original], true) {
                    uv.inspect(|&uv| contents.uvs[original] = uv);
                    colour.inspect(|&colour| contents.colours[original] = colour);
                    return original as u32;
                }
                contents.copies.push(original as u32);
                contents.positions.push(contents.positions[original]);
                contents.normals.extend(contents.normals.get(original).copied());
                contents.uvs.extend(uv);
                contents.colours.extend(colour);
                contents.positions.len() as u32 - 1
            });
        }
        Ok(())
    }
}
