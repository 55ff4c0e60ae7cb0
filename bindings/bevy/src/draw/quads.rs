//! A layer in, and out a mesh with a quad for each particle, piece of a strand or sheet of smoke.

use bevy::asset::RenderAssetUsages;
use bevy::mesh::{Indices, MeshVertexAttribute, PrimitiveTopology, VertexFormat};
use bevy::prelude::*;
use floe_nodes::scene::{Layer, Shape, Strands};

use super::material::Look;

const WAY: MeshVertexAttribute =
    MeshVertexAttribute::new("Floe_Way", 0x666c_6f65_0001, VertexFormat::Float32x4);
const TEXEL: MeshVertexAttribute =
    MeshVertexAttribute::new("Floe_Texel", 0x666c_6f65_0002, VertexFormat::Float32x3);
/// In the order of `Corner` in `quads.wgsl`.
pub(super) const ATTRIBUTES: [MeshVertexAttribute; 5] =
    [Mesh::ATTRIBUTE_POSITION, WAY, Mesh::ATTRIBUTE_UV_0, Mesh::ATTRIBUTE_COLOR, TEXEL];

/// The most sheets that a volume is cut into.
const SHEETS: f32 = 160.0;

/// The camera, in the effect's space.
pub(super) struct Eye {
    pub ahead: Vec3,
}

/// The shader moves it from `position` by `side` half widths: along `way` as that is seen, and across.
#[derive(Clone, Copy, Default)]
struct Corner {
    position: Vec3,
    way: Vec3,
    width: f32,
    side: Vec2,
    colour: Vec4,
    texel: Vec3,
}

type Quad = [Corner; 4];

const SIDES: [Vec2; 4] =
    [Vec2::new(-1.0, -1.0), Vec2::new(1.0, -1.0), Vec2::new(-1.0, 1.0), Vec2::new(1.0, 1.0)];

/// Floe and Bevy have different versions of `glam`.
fn ours(vector: impl Into<[f32; 3]>) -> Vec3 {
    vector.into().into()
}

fn middle(layer: &Layer, row: usize) -> Corner {
    let (position, colour) = (ours(layer.position(row)), layer.colour(row).to_array().into());
    Corner { position, width: layer.width(row), colour, ..default() }
}

fn stamp(layer: &Layer, row: usize) -> Quad {
    let middle = middle(layer, row);
    let heading = || Quat::from_array(layer.orientation(row).to_array()) * Vec3::X;
    SIDES.map(|side| {
        let (corner, is_head) = (Corner { side, ..middle }, side.x > 0.0);
        match &layer.shape {
            Shape::Square | Shape::Arrow => Corner { way: heading(), ..corner },
            Shape::Sprite(texture) => {
                let frame = (layer.frame(row, texture.frames) as f32 + 0.5) / texture.frames as f32;
                let texel = (side * Vec2::new(0.5, -0.5) + 0.5).extend(frame);
                let side = side * Vec2::new(1.0, texture.size.y as f32 / texture.size.x as f32);
                let is_turned = !layer.orientation(row).is_near_identity();
                Corner {
                    way: if is_turned { heading() } else { Vec3::ZERO },
                    side,
                    texel,
                    ..corner
                }
            }
            Shape::Streak(seconds) => {
                let way = ours(layer.velocity(row)) * *seconds;
                let tail = Corner {
                    position: middle.position - way,
                    colour: middle.colour.with_w(0.0),
                    ..corner
                };
                Corner { way, ..if is_head { corner } else { tail } }
            }
            Shape::Line => {
                let way = ours(layer.velocity(row));
                let position = middle.position + way * f32::from(is_head);
                Corner { position, way, side: side.with_x(0.0), ..corner }
            }
            _ => corner,
        }
    })
}

fn pieces<'a>(layer: &'a Layer, strands: &'a Strands) -> impl Iterator<Item = Quad> + 'a {
    strands.rows().flat_map(move |rows| {
        let (first, last) = (rows.start, rows.end - 1);
        let corner = move |row: usize, across: f32| {
            let way = layer.position(last.min(row + 1)) - layer.position(row.max(first + 1) - 1);
            let texel = Vec3::new(layer.phase.at(row), 0.5 - 0.5 * across, 0.5);
            Corner { way: ours(way), side: Vec2::Y * across, texel, ..middle(layer, row) }
        };
        (first..last)
            .map(move |row| SIDES.map(|side| corner(row + usize::from(side.x > 0.0), side.y)))
    })
}

/// Sheets that face the camera and fill a volume's box. Each one's `width` is minus the voxels that it
/// stands for.
fn sheets(corner: Vec3, size: Vec3, voxel: f32, colour: Vec4, eye: &Eye) -> Vec<Quad> {
    let (across, up) = eye.ahead.any_orthonormal_pair();
    let [wide, high, deep] = [across, up, eye.ahead].map(|axis| axis.abs().dot(size));
    let count = (deep / voxel).ceil().clamp(1.0, SHEETS);
    let sheet = |index: u32| {
        let middle = corner + size / 2.0 + eye.ahead * deep * ((index as f32 + 0.5) / count - 0.5);
        SIDES.map(|side| {
            let position = middle + (across * side.x * wide + up * side.y * high) / 2.0;
            Corner {
                position,
                width: -deep / count / voxel,
                colour,
                texel: (position - corner) / size,
                ..default()
            }
        })
    };
    (0..count as u32).rev().map(sheet).collect()
}

/// `None` if there is nothing to draw.
pub(super) fn of(layer: &Layer, look: &Look, eye: &Eye) -> Option<Mesh> {
    let mut quads = match &layer.shape {
        Shape::Strands(strands) => pieces(layer, strands).collect(),
        Shape::Slice(slice) => vec![SIDES.map(|side| {
            let (share, [across, up]) = (side / 2.0 + 0.5, slice.sides);
            let position = ours(slice.corner + across * share.x + up * share.y);
            Corner { position, texel: share.extend(0.5), ..middle(layer, 0) }
        })],
        Shape::Volume(volume) => {
            let lit = volume.lit()?;
            let size = ours(lit.voxels.size.as_vec3()) * lit.voxel;
            sheets(ours(lit.corner), size, lit.voxel, middle(layer, 0).colour, eye)
        }
        _ => Vec::from_iter((0..layer.count).map(|row| stamp(layer, row))),
    };
    quads.retain(|quad| quad.iter().all(|it| it.position.is_finite() && it.way.is_finite()));
    let mut order = Vec::from_iter(0..quads.len() as u32);
    if !(look.is_solid || look.keeps_order) {
        let depth = |quad: &Quad| (quad[0].position + quad[3].position).dot(eye.ahead);
        let depths = Vec::from_iter(quads.iter().map(depth));
        order.sort_by(|&a, &b| depths[b as usize].total_cmp(&depths[a as usize]));
    }
    let indices = order.iter().flat_map(|quad| [0, 1, 2, 2, 1, 3].map(|corner| 4 * quad + corner));
    let corners = || quads.iter().flatten();
    let [position, way, side, colour, texel] = ATTRIBUTES;
    let mesh = || {
        Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
            .with_inserted_indices(Indices::U32(indices.collect()))
            .with_inserted_attribute(position, Vec::from_iter(corners().map(|it| it.position)))
            .with_inserted_attribute(
                way,
                Vec::from_iter(corners().map(|it| it.way.extend(it.width))),
            )
            .with_inserted_attribute(side, Vec::from_iter(corners().map(|it| it.side)))
            .with_inserted_attribute(colour, Vec::from_iter(corners().map(|it| it.colour)))
            .with_inserted_attribute(texel, Vec::from_iter(corners().map(|it| it.texel)))
    };
    (!quads.is_empty()).then(mesh)
}
