//! A layer as plain arrays with names, for hosts in other languages.

use std::borrow::Cow;

use bytemuck::{Pod, cast_slice};
use glam::Vec3;

use super::{Layer, Shape, Texture};

/// Rows of numbers, one after another.
#[derive(Clone, Debug)]
pub struct Array<'a> {
    /// Numbers in each row.
    pub width: usize,
    /// Whether they are the bits of floats, and not whole numbers.
    pub is_float: bool,
    /// The numbers.
    pub words: Cow<'a, [u32]>,
}

fn floats<T: Pod>(rows: &[T]) -> Option<Array<'_>> {
    Some(Array { width: size_of::<T>() / 4, is_float: true, words: cast_slice(rows).into() })
}

fn made<const N: usize>(rows: impl Iterator<Item = impl Into<[f32; N]>>) -> Option<Array<'static>> {
    let words = rows.flat_map(|row| row.into().map(f32::to_bits)).collect();
    Some(Array { width: N, is_float: true, words })
}

fn whole<'a>(width: usize, words: impl Into<Cow<'a, [u32]>>) -> Option<Array<'a>> {
    Some(Array { width, is_float: false, words: words.into() })
}

impl Shape {
    /// A word for it, in lower case. A cell is a `square`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Point | Self::Smear => "point",
            Self::Sphere => "sphere",
            Self::Ring => "ring",
            Self::Soft => "soft",
            Self::Square | Self::Cell => "square",
            Self::Arrow => "arrow",
            Self::Sprite(_) => "sprite",
            Self::Streak(_) => "streak",
            Self::Line => "line",
            Self::Mesh(_) => "mesh",
            Self::Strands(_) => "strands",
            Self::Slice(_) => "slice",
            Self::Volume(_) => "volume",
        }
    }

    fn texture(&self) -> Option<&Texture> {
        match self {
            Self::Sprite(texture) => Some(texture),
            Self::Slice(slice) => Some(&slice.texture),
            _ => None,
        }
    }
}

/// For Floe's own bindings. `docs/embedding.md` says what each array holds.
#[doc(hidden)]
impl Layer {
    pub const ARRAYS: [&'static str; 19] = [
        "position",
        "width",
        "colour",
        "orientation",
        "way",
        "frame",
        "stretch",
        "poses",
        "weights",
        "vertices",
        "normals",
        "uvs",
        "vertex_colours",
        "triangles",
        "offsets",
        "texels",
        "size",
        "corner",
        "sides",
    ];

    /// `None` if a layer of this shape has no such array.
    pub fn array(&self, name: &str) -> Option<Array<'_>> {
        let (rows, texture) = (0..self.count, self.shape.texture());
        match (name, &self.shape) {
            ("position", _) => made(rows.map(|row| self.position(row))),
            ("width", _) => made(rows.map(|row| [self.width(row)])),
            ("colour", _) => made(rows.map(|row| self.colour(row))),
            ("orientation", _) => made(rows.map(|row| self.orientation(row))),
            ("way", Shape::Line) => made(rows.map(|row| self.velocity(row))),
            ("way", &Shape::Streak(seconds)) => made(rows.map(|row| self.velocity(row) * -seconds)),
            ("frame", Shape::Sprite(texture)) => {
                whole(1, Vec::from_iter(rows.map(|row| self.frame(row, texture.frames) as u32)))
            }
            ("offsets", Shape::Strands(strands)) => whole(1, &*strands.offsets),
            (_, Shape::Mesh(poses)) => match name {
                "stretch" => made(rows.map(|row| self.stretch(row))),
                "poses" => {
                    let blends = rows.flat_map(|row| self.blend(row));
                    whole(4, Vec::from_iter(blends.map(|(pose, _)| pose as u32)))
                }
                "weights" => made(rows.map(|row| self.blend(row).map(|(_, weight)| weight))),
                "vertices" => made(poses.iter().flat_map(|pose| pose.positions()).copied()),
                "normals" => {
                    poses[0].normals()?;
                    made(poses.iter().filter_map(|pose| pose.normals()).flatten().copied())
                }
                "uvs" => floats(poses[0].uvs()?),
                "vertex_colours" => floats(poses[0].colours()?),
                "triangles" => whole(3, poses[0].triangles().as_flattened()),
                _ => None,
            },
            (_, Shape::Volume(volume)) => {
                let (lit, size) = volume.lit().map(|lit| (lit, lit.voxels.size))?;
                match name {
                    "size" => whole(3, size.as_uvec3().to_array().to_vec()),
                    "corner" => floats(std::slice::from_ref(&lit.corner)),
                    "sides" => {
                        made(Vec3::AXES.map(|axis| axis * size.as_vec3() * lit.voxel).into_iter())
                    }
                    "texels" => made(volume.baked()?.texels.into_iter()),
                    _ => None,
                }
            }
            ("corner", Shape::Slice(slice)) => floats(std::slice::from_ref(&slice.corner)),
            ("sides", Shape::Slice(slice)) => floats(&slice.sides),
            ("size", _) => {
                whole(3, texture?.size.extend(texture?.frames as u32).to_array().to_vec())
            }
            ("texels", _) => floats(texture?.finest()),
            _ => None,
        }
    }
}
