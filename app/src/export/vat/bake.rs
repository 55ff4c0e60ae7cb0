//! A layer's story as one mesh, and the texels that move it.

use floe_graph_core::geometry::Bounds;
use glam::{BVec3, Vec2, Vec3, Vec4};

use super::pose::{Piece, Vertex, soup, wound};
use super::record::{Frame, Kind, Part};
use super::texture::Layout;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Channel {
    Position,
    Normal,
    Rotation,
    Scale,
    Colour,
    Uv,
}

impl Channel {
    pub fn name(self) -> &'static str {
        ["position", "normal", "rotation", "scale", "colour", "uv"][self as usize]
    }
}

#[derive(Default)]
pub(super) struct Geometry {
    pub vertices: Vec<Vertex>,
    /// For each vertex, the middle of its texel in the first frame. Empty if nothing moves.
    pub lookup: Vec<Vec2>,
    /// By material.
    pub triangles: Vec<Vec<[u32; 3]>>,
}

pub(super) struct Baked {
    pub mesh: Geometry,
    pub channels: Vec<Channel>,
    /// Round all that any frame shows.
    pub bounds: Bounds,
}

/// What a slot stands for.
#[derive(Clone, Copy)]
enum Item<'a> {
    Piece(&'a Piece),
    Vertex(Vertex),
}

impl Item<'_> {
    fn colour(self) -> Vec4 {
        match self {
            Self::Piece(piece) => piece.colour,
            Self::Vertex(vertex) => vertex.colour,
        }
    }
}

/// Visits the slots that are in use in a frame. A still mesh counts as one that deforms.
fn each<'a>(kind: Kind, frame: &'a Frame, mut visit: impl FnMut(usize, Item<'a>)) {
    let (poses, mut next) = (&frame.poses, 0);
    for piece in frame.pieces.iter() {
        let (slot, vertex) = (piece.slot as usize, |at| Item::Vertex(piece.vertex(poses, at)));
        match kind {
            Kind::Rigid | Kind::Quads => visit(slot, Item::Piece(piece)),
            Kind::Still | Kind::Deforming => {
                let count = piece.pose(poses).faces.vertices;
                (0..count).for_each(|at| visit(slot * count + at, vertex(at)));
            }
            Kind::Soup => {
                let triangles = piece.pose(poses).faces.triangles.iter();
                for at in triangles.flat_map(|&it| wound(it, piece.is_mirrored())) {
                    visit(next, vertex(at as usize));
                    next += 1;
                }
            }
        }
    }
}

/// Row by row from the top. A slot that is not in use is all 0.
pub(super) fn texels(part: &Part, channel: Channel, layout: Layout) -> Vec<Vec4> {
    let (mut texels, stride) = (vec![Vec4::ZERO; layout.len()], layout.stride());
    for (number, frame) in part.frames.iter().enumerate() {
        each(part.kind(), frame, |slot, item| {
            let at = number * stride + slot;
            texels[at] = match (channel, item) {
                (Channel::Colour, _) => item.colour(),
                (Channel::Normal, Item::Vertex(vertex)) => vertex.normal.extend(1.0),
                (Channel::Uv, Item::Vertex(Vertex { uv, .. })) => {
                    Vec4::new(uv.x, 1.0 - uv.y, 0.0, 1.0)
                }
                (_, Item::Vertex(vertex)) => vertex.position.extend(1.0),
                // Of the two quaternions for a turn, the one that blends with the frame before.
                (Channel::Rotation, Item::Piece(piece)) => {
                    let before = at.checked_sub(stride).map_or(Vec4::ZERO, |at| texels[at]);
                    let turn = Vec4::from(piece.rotation);
                    if turn.dot(before) < 0.0 { -turn } else { turn }
                }
                (Channel::Scale, Item::Piece(piece)) => {
                    piece.scale.extend(part.quad.map_or(0.0, |_| piece.blend[0].0 as f32))
                }
                (_, Item::Piece(piece)) => piece.position.extend(1.0),
            };
        });
    }
    texels
}

impl Baked {
    pub fn of(part: &Part, layout: Layout) -> Self {
        let (kind, own) = (part.kind(), own_vertices(part));
        let is_of_pieces = matches!(kind, Kind::Rigid | Kind::Quads);
        let reach = Bounds::of(own.iter().map(|vertex| vertex.position));

        // The mesh has each slot as it first appears, and its colour too if that never changes.
        let mut firsts = vec![None; if is_of_pieces { part.pieces() } else { part.vertices() }];
        let (mut bounds, mut is_tinted, mut turns) = (Bounds::EMPTY, false, false);
        for frame in &part.frames[..if kind == Kind::Still { 1 } else { part.frames.len() }] {
            each(kind, frame, |slot, item| {
                is_tinted |= firsts[slot].get_or_insert(item).colour() != item.colour();
                // A mesh's own colours end at 1.
                is_tinted |= kind != Kind::Still && item.colour().max_element() > 1.0;
                bounds = bounds.union(match item {
                    Item::Vertex(vertex) => Bounds::of([vertex.position]),
                    Item::Piece(piece) => {
                        turns |= piece.rotation != glam::Quat::IDENTITY;
                        bounds_of(piece, kind, reach)
                    }
                });
            });
        }
        let mut mesh = Geometry::default();
        for (slot, first) in firsts.into_iter().enumerate() {
            let first = first.unwrap_or(Item::Vertex(Vertex::default()));
            let tint = if is_tinted { Vec4::ONE } else { first.colour() };
            match first {
                Item::Vertex(vertex) => mesh.vertices.push(Vertex { colour: tint, ..vertex }),
                Item::Piece(_) => {
                    let tinted = |it: &Vertex| Vertex { colour: it.colour * tint, ..*it };
                    mesh.vertices.extend(own.iter().map(tinted));
                }
            }
            if kind != Kind::Still {
                mesh.lookup.resize(mesh.vertices.len(), layout.lookup(slot));
            }
        }
        mesh.triangles = triangles(part);
        if kind == Kind::Soup {
            keep_area(&mut mesh.vertices, bounds);
        }

        let mut poses = part.frames.iter().flat_map(|frame| &frame.poses);
        let channels = [
            (Channel::Position, kind != Kind::Still),
            (Channel::Normal, matches!(kind, Kind::Deforming | Kind::Soup)),
            (Channel::Rotation, kind == Kind::Rigid || turns),
            (Channel::Scale, is_of_pieces),
            (Channel::Colour, is_tinted),
            (Channel::Uv, kind == Kind::Soup && poses.any(|pose| !pose.faces.uvs.is_empty())),
        ];
        let channels = channels.into_iter().filter(|it| it.1).map(|it| it.0).collect();
        Self { mesh, channels, bounds }
    }
}

/// Those of one piece, round its own origin.
fn own_vertices(part: &Part) -> Vec<Vertex> {
    let corner = |uv: Vec2| {
        let position = (uv - 0.5).extend(0.0);
        Vertex { position, normal: Vec3::Z, uv, colour: Vec4::ONE }
    };
    match &part.pose {
        Some(pose) => (0..pose.faces.vertices).map(|at| pose.vertex(at)).collect(),
        None => [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(corner).into(),
    }
}

fn bounds_of(piece: &Piece, kind: Kind, Bounds { min, max }: Bounds) -> Bounds {
    if kind == Kind::Quads {
        // It may face any way.
        let half = piece.scale * std::f32::consts::FRAC_1_SQRT_2;
        return Bounds { min: piece.position - half, max: piece.position + half };
    }
    let corner =
        |bits: u32| Vec3::select(BVec3::from([1, 2, 4].map(|bit| bits & bit != 0)), max, min);
    Bounds::of((0..8).map(|bits| piece.place(corner(bits))))
}

fn triangles(part: &Part) -> Vec<Vec<[u32; 3]>> {
    let (own, materials, count) = match &part.pose {
        _ if part.kind() == Kind::Soup => return vec![soup(part.vertices() / 3)],
        Some(pose) => (&pose.faces.triangles[..], &pose.faces.materials[..], pose.faces.vertices),
        None => (&[[0, 1, 2], [0, 2, 3]][..], &[][..], 4),
    };
    let mut lists = vec![Vec::new(); part.materials.len().max(1)];
    for piece in 0..part.pieces() {
        for (at, triangle) in own.iter().enumerate() {
            let material = materials.get(at).map_or(0, |&material| material as usize);
            let triangle = triangle.map(|vertex| (piece * count) as u32 + vertex);
            lists[material].push(wound(triangle, part.is_mirrored(piece)));
        }
    }
    lists
}

/// Importers drop a triangle that has no area, though it may have in other frames.
fn keep_area(vertices: &mut [Vertex], bounds: Bounds) {
    let side = bounds.min.abs().max(bounds.max.abs()).max_element() / 1024.0;
    for [a, b, c] in vertices.as_chunks_mut().0 {
        if (b.position - a.position).cross(c.position - a.position).length() < side * side / 16.0 {
            (b.position, c.position) = (a.position + Vec3::X * side, a.position + Vec3::Y * side);
        }
    }
}
