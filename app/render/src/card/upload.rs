//! Gets layers to the graphics card. Columns are copied as they are, and the shaders read them by
//! row; buffers are kept from frame to frame, and nothing unchanged is sent again.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable, bytes_of, cast_slice};
use floe_nodes::scene::{Column, Layer, Mesh, Profile, Shape, Slice, Texture, View};
use glam::{Vec3, Vec4};

use super::Card;
use super::coats::Coats;
use super::parts::{Part, room};
use super::resources::bits;
use crate::coat::Coat;
use crate::joints::{Joint, Joints};
use crate::order::{Stage, back_to_front, is_pack, is_soft, slice_pixels};
use crate::rig::{Rig, is_lit};

/// `Layer` in `common.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Style {
    /// Where each column starts, or all ones for one that is the same in every row.
    starts: [u32; 20],
    same: [f32; 20],
    tint: Vec4,
    /// A sprite's width, height and frames, or a mesh's vertices, poses and which of colours and UVs
    /// it has.
    counts: [u32; 3],
    shape: u32,
    scale: f32,
    min_pixels: f32,
    seconds: f32,
    flags: u32,
    clips: u32,
    softness: f32,
    padding: [u32; 2],
}

/// How the layers of one pass are seen.
#[derive(Clone, Copy)]
pub(super) struct Seen<'a> {
    pub view: &'a View,
    pub rig: &'a Rig,
    /// Whether what is blended goes from back to front.
    pub sorted: bool,
}

/// A buffer that is replaced only when it is too small.
struct Store(wgpu::Buffer);

impl Store {
    fn new(device: &wgpu::Device, size: u64) -> Self {
        use wgpu::BufferUsages as Use;
        let usage = Use::STORAGE | Use::COPY_DST;
        let buffer = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        Self(device.create_buffer(&buffer))
    }

    /// Writes the pieces one after another.
    fn fill(&mut self, card: &Card, pieces: &[&[u8]]) {
        let size: u64 = pieces.iter().map(|piece| piece.len() as u64).sum();
        let most = (room(&card.device.limits()) as u64).max(size);
        if size > self.0.size() {
            *self = Self::new(&card.device, size.next_power_of_two().min(most));
        }
        let mut offset = 0;
        for piece in pieces {
            card.queue.write_buffer(&self.0, offset, piece);
            offset += piece.len() as u64;
        }
    }
}

pub(super) fn uniform<T>(device: &wgpu::Device) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: size_of::<T>() as u64,
        usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    })
}

/// A part of one layer, on the card.
pub(super) struct Batch {
    style: wgpu::Buffer,
    columns: Store,
    order: Store,
    /// A sprite's texels or a mesh's vertices.
    points: Store,
    triangles: Store,
    held: Option<(Layer, Part)>,
    /// `Style::counts`.
    counts: [u32; 3],
    /// Whether its mesh is closed, once that has mattered.
    closed: Option<bool>,
    /// The corners of each copy, in runs of one material, and the index of that.
    runs: Vec<(Range<u32>, usize)>,
    /// The same runs, with their materials.
    pub coats: Vec<(Range<u32>, wgpu::BindGroup)>,
    pub copies: u32,
    /// If the copies are sorted, the nearness of each.
    pub nearness: Vec<u32>,
    pub stage: Stage,
    pub kind: Kind,
    /// Whether it is the first part of its layer.
    pub begins_layer: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Stamps,
    /// In 3D.
    Spheres,
    /// Opaque spheres in 2D.
    Pack,
    Meshes,
    Strands,
    Slice,
}

impl Batch {
    pub fn new(device: &wgpu::Device) -> Self {
        let [columns, order, points, triangles] = [(); 4].map(|()| Store::new(device, 256));
        Self {
            style: uniform::<Style>(device),
            columns,
            order,
            points,
            triangles,
            held: None,
            counts: [0; 3],
            closed: None,
            runs: Vec::new(),
            coats: Vec::new(),
            copies: 0,
            nearness: Vec::new(),
            stage: Stage::Blended,
            kind: Kind::Stamps,
            begins_layer: true,
        }
    }

    /// In the order of the bindings that follow the scene's.
    pub fn buffers(&self) -> [&wgpu::Buffer; 5] {
        [&self.style, &self.columns.0, &self.order.0, &self.points.0, &self.triangles.0]
    }

    pub fn update(
        &mut self,
        card: &Card,
        (stage, layer): &(Stage, Layer),
        part: Part,
        Seen { view, rig, sorted }: Seen,
    ) {
        let (stage, rows) = (*stage, part.rows.clone());
        (self.stage, self.copies) = (stage, rows.len() as u32);
        self.begins_layer = rows.start + part.triangles.as_ref().map_or(0, |it| it.start) == 0;
        let held = self.held.replace((layer.clone(), part.clone()));
        let sent = held.as_ref().map(|(layer, part)| (&layer.shape, &part.triangles));
        if sent != Some((&layer.shape, &part.triangles)) {
            self.send_shape(card, &layer.shape, &part);
        }

        let mut style = Style::zeroed();
        let mut pieces: Vec<&[u8]> = Vec::new();
        for (index, column) in layer.columns().enumerate() {
            match column {
                Column::Same(value) => (style.starts[index], style.same[index]) = (!0, *value),
                Column::Each(values) => {
                    style.starts[index] = (pieces.len() * rows.len()) as u32;
                    pieces.push(cast_slice(&values[rows.clone()]));
                }
            }
        }
        if held.is_none_or(|held| held.1.rows != rows || !held.0.columns().eq(layer.columns())) {
            self.columns.fill(card, &pieces);
        }

        // Solid particles sort themselves, by depth test.
        let sorted = sorted && stage == Stage::Blended;
        self.nearness.clear();
        if sorted {
            let keys = back_to_front(layer, view, rows.clone());
            let order: Vec<_> = keys.iter().map(|&key| key as u32 - rows.start as u32).collect();
            self.order.fill(card, &[cast_slice(&order)]);
            self.nearness.extend(keys.iter().map(|key| (key >> 32) as u32));
        }
        let in_front = stage == Stage::OnTop || view.camera.is_flat();
        let mut closed = false;
        self.kind = match &layer.shape {
            Shape::Mesh(poses) => {
                closed = stage == Stage::Blended
                    && *self.closed.get_or_insert_with(|| is_closed(&poses[0]));
                Kind::Meshes
            }
            Shape::Slice(_) => Kind::Slice,
            _ if is_pack(stage, layer, &view.camera) => Kind::Pack,
            Shape::Sphere if !in_front => Kind::Spheres,
            _ => Kind::Stamps,
        };
        let (opaque, turned) = (stage.casts(), layer.orientation != Column::same(Vec4::W));
        let (shaded, whole) = (rig.shades(layer), is_lit(layer) && layer.shape != Shape::Sphere);
        let Layer { additive, unlit, .. } = *layer;
        style.flags =
            bits(&[additive, sorted, in_front, unlit, opaque, turned, closed, shaded, whole]);
        style.softness = if is_soft(stage, layer, &view.camera) { layer.softness } else { 0.0 };
        style.clips = layer.clips as u32;
        (style.tint, style.scale, style.min_pixels) = (layer.tint, layer.scale, layer.min_pixels);
        (style.shape, style.counts) = (code(&layer.shape), self.counts);
        match &layer.shape {
            Shape::Streak(seconds) => style.seconds = *seconds,
            Shape::Slice(slice) => {
                let Slice { corner, sides: [across, up], crisp, .. } = **slice;
                let places = [corner, across, up].map(|vector| vector.extend(0.0));
                style.same[..12].copy_from_slice(cast_slice(&places));
                (style.seconds, style.scale) = (slice_pixels(slice, view), crisp.into());
                style.tint = layer.premultiplied(0);
            }
            _ => {}
        }
        card.queue.write_buffer(&self.style, 0, bytes_of(&style));
    }

    /// The same for one of the [`stretches`](super::parts::stretches) of a layer of strands.
    pub fn update_strands(
        &mut self,
        card: &Card,
        (stage, layer): &(Stage, Layer),
        (joints, profile): (&Joints, Profile),
        [own, needed]: [Range<usize>; 2],
        Seen { view, rig, sorted }: Seen,
    ) {
        let sorted = sorted && *stage == Stage::Blended;
        let mut pieces = joints.pieces(own, view, sorted);
        self.nearness.clear();
        self.nearness.extend(pieces.iter().filter(|_| sorted).map(|&piece| joints.nearness(piece)));
        pieces.iter_mut().for_each(|piece| *piece -= needed.start as u32);
        self.order.fill(card, &[cast_slice(&pieces)]);
        let floats = |&Joint {
                          centre, radius, depth, colour: c, bulge, goes_on, phase, ..
                      }: &Joint| {
            [centre.x, centre.y, radius, depth, c.x, c.y, c.z, c.w, bulge, goes_on.into(), phase]
        };
        let sent = Vec::from_iter(joints.0[needed].iter().map(floats));
        self.points.fill(card, &[cast_slice(&sent)]);

        (self.held, self.begins_layer) = (None, true);
        (self.stage, self.kind) = (*stage, Kind::Strands);
        (self.runs, self.copies) = (vec![(0..6, 0)], pieces.len() as u32);
        let in_front = *stage == Stage::OnTop || view.camera.is_flat();
        let counts = [sent.len() as u32, profile as u32, 0];
        let flags =
            [layer.additive, sorted, in_front, false, false, false, false, rig.shades(layer)];
        let style = Style { counts, flags: bits(&flags), ..Style::zeroed() };
        card.queue.write_buffer(&self.style, 0, bytes_of(&style));
    }

    /// Binds the materials of the layer that it was last updated with.
    pub fn dress(&mut self, layer: &Layer, coats: &mut Coats, plain: &wgpu::BindGroup) {
        let own = match (&layer.shape, &layer.tape) {
            (Shape::Mesh(poses), _) if !poses[0].materials().is_empty() => Coat::all(&poses[0]),
            (Shape::Strands(_), Some(tape)) => vec![Coat::of_tape(tape)],
            _ => Vec::new(),
        };
        let mut group =
            |index: usize| own.get(index).map_or_else(|| plain.clone(), |it| coats.group(it));
        self.coats =
            self.runs.iter().map(|(corners, index)| (corners.clone(), group(*index))).collect();
    }

    fn send_shape(&mut self, card: &Card, shape: &Shape, part: &Part) {
        (self.runs, self.closed) = (vec![(0..6, 0)], None);
        match shape {
            Shape::Sprite(texture) => self.send_texture(card, texture),
            Shape::Slice(slice) => self.send_texture(card, &slice.texture),
            Shape::Mesh(poses) => self.send_mesh(card, poses, part),
            _ => {}
        }
    }

    fn send_texture(&mut self, card: &Card, texture: &Texture) {
        self.counts = texture.size.extend(texture.frames as u32).into();
        self.points.fill(card, &[cast_slice(&texture.texels)]);
    }

    fn send_mesh(&mut self, card: &Card, poses: &[Arc<Mesh>], part: &Part) {
        let (mut corners, used) = part.corners(&poses[0]);
        self.runs = vec![(0..corners.len() as u32, 0)];
        if let Some(all) = poses[0].material_indices() {
            let materials = &all[part.triangles.clone().unwrap_or(0..all.len())];
            let mut order = Vec::from_iter(0..materials.len());
            order.sort_by_key(|&triangle| materials[triangle]);
            corners = order.iter().flat_map(|&at| &corners[3 * at..][..3]).copied().collect();
            let mut end = 0;
            let runs = order.chunk_by(|&a, &b| materials[a] == materials[b]).map(|run| {
                end += 3 * run.len() as u32;
                (end - 3 * run.len() as u32..end, materials[run[0]] as usize)
            });
            self.runs = runs.collect();
        }
        let count = used.as_ref().map_or(poses[0].positions().len(), Vec::len);
        // Zero normals count as creases, and so the faces are shaded flat.
        let none = LazyCell::new(|| vec![Vec3::ZERO; count]);
        let mut pieces: Vec<Cow<[u8]>> = Vec::new();
        for pose in poses {
            pieces.push(pick(pose.positions(), &used));
            let normals = pose.normals().map(|normals| pick(normals, &used));
            pieces.push(normals.unwrap_or_else(|| Cow::Borrowed(cast_slice(none.as_slice()))));
        }
        pieces.extend(poses[0].colours().map(|colours| pick(colours, &used)));
        pieces.extend(poses[0].uvs().map(|uvs| pick(uvs, &used)));
        self.points.fill(card, &Vec::from_iter(pieces.iter().map(|piece| &**piece)));
        self.triangles.fill(card, &[cast_slice(&corners)]);
        let has = bits(&[poses[0].colours().is_some(), poses[0].uvs().is_some()]);
        self.counts = [count as u32, poses.len() as u32, has];
    }
}

fn pick<'a, T: Pod>(all: &'a [T], used: &Option<Vec<u32>>) -> Cow<'a, [u8]> {
    let Some(used) = used else { return Cow::Borrowed(cast_slice(all)) };
    used.iter().flat_map(|&vertex| bytes_of(&all[vertex as usize])).copied().collect()
}

/// The faces of a closed mesh point as much one way as any other.
fn is_closed(mesh: &Mesh) -> bool {
    let faces = (0..mesh.triangles().len()).map(|triangle| {
        let [a, b, c] = mesh.corners(triangle).map(Vec3::as_dvec3);
        (b - a).cross(c - a)
    });
    faces.sum::<glam::DVec3>().length() <= 1e-4 * mesh.area()
}

/// The number by which the shaders know the shape.
fn code(shape: &Shape) -> u32 {
    match shape {
        Shape::Point => 0,
        Shape::Sphere => 1,
        Shape::Ring => 2,
        Shape::Soft => 3,
        Shape::Square => 4,
        Shape::Arrow => 5,
        Shape::Sprite(_) => 6,
        Shape::Cell => 7,
        Shape::Streak(_) => 8,
        Shape::Line => 9,
        Shape::Mesh(_) => 10,
        Shape::Strands(_) => 11,
        Shape::Slice(_) => 12,
        Shape::Volume(_) => 13,
        Shape::Smear => 14,
    }
}
