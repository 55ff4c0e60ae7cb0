//! Gets layers to the graphics card. Columns are copied as they are, and the shaders read them by
//! row; buffers are kept from frame to frame, and nothing unchanged is sent again.

use std::ops::Range;

use bytemuck::{Pod, Zeroable, bytes_of, cast_slice};
use eframe::egui_wgpu::RenderState;
use eframe::wgpu;
use floe_nodes::scene::{Column, Layer, Scene, Shape, View};
use glam::{Mat4, Vec3, Vec4};

use crate::draw::order::{Stage, back_to_front, needs_sorting};
use crate::draw::shadow::Lamp;

/// Rows in one batch: sixteen columns of them fit the smallest binding that wgpu promises.
pub(super) const BATCH_ROWS: usize = 2_000_000;

/// `Scene` in `common.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Setting {
    projection: Mat4,
    turn: Mat4,
    origin: Vec3,
    scale: f32,
    background: Vec4,
    size: [f32; 2],
    line_scale: f32,
    crisp: u32,
    to_shadow: Mat4,
    /// Zero for no shadows.
    shadow_scale: f32,
    padding: [u32; 3],
}

impl Setting {
    pub fn new(scene: &Scene, view: &View, lamp: Option<&Lamp>) -> Self {
        Self {
            projection: view.projection,
            turn: Mat4::from_mat3(view.turn),
            origin: view.camera.target,
            scale: view.scale,
            background: scene.background,
            size: view.size.into(),
            line_scale: view.line_scale(),
            crisp: scene.crisp.into(),
            to_shadow: lamp.map_or(Mat4::ZERO, |lamp| lamp.from_camera),
            shadow_scale: lamp.map_or(0.0, |lamp| lamp.view.scale),
            padding: [0; 3],
        }
    }
}

/// `Layer` in `common.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Style {
    /// Where each column starts, or all ones for one that is the same in every row.
    starts: [u32; 16],
    same: [f32; 16],
    tint: Vec4,
    /// A sprite's width, height and frames, or a mesh's vertices, poses and whether it has colours.
    counts: [u32; 3],
    shape: u32,
    scale: f32,
    min_pixels: f32,
    seconds: f32,
    flags: u32,
}

/// A buffer that is replaced only when it is too small.
struct Store(wgpu::Buffer);

impl Store {
    fn new(device: &wgpu::Device, size: u64) -> Self {
        use wgpu::BufferUsages as Use;
        let usage = Use::STORAGE | Use::COPY_DST;
        Self(device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        }))
    }

    /// Writes the pieces one after another. False if the card cannot bind that much.
    fn fill(&mut self, state: &RenderState, pieces: &[&[u8]]) -> bool {
        let size: u64 = pieces.iter().map(|piece| piece.len() as u64).sum();
        let limits = state.device.limits();
        let most = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
        if size > most {
            return false;
        }
        if size > self.0.size() {
            *self = Self::new(&state.device, size.next_power_of_two().min(most));
        }
        let mut offset = 0;
        for piece in pieces {
            state.queue.write_buffer(&self.0, offset, piece);
            offset += piece.len() as u64;
        }
        true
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

/// Some rows of one layer, on the card.
pub(super) struct Batch {
    style: wgpu::Buffer,
    columns: Store,
    order: Store,
    /// A sprite's texels or a mesh's vertices.
    points: Store,
    triangles: Store,
    held: Option<(Layer, Range<usize>)>,
    /// For each copy; zero if the shape is too large for the card.
    pub corners: u32,
    pub copies: u32,
    pub stage: Stage,
}

impl Batch {
    pub fn new(device: &wgpu::Device) -> Self {
        let [columns, order, points, triangles] = [(); 4].map(|()| Store::new(device, 256));
        let style = uniform::<Style>(device);
        Self {
            style,
            columns,
            order,
            points,
            triangles,
            held: None,
            corners: 0,
            copies: 0,
            stage: Stage::Blended,
        }
    }

    /// In the order of the bindings that follow the scene's.
    pub fn buffers(&self) -> [&wgpu::Buffer; 5] {
        [&self.style, &self.columns.0, &self.order.0, &self.points.0, &self.triangles.0]
    }

    pub fn update(
        &mut self,
        state: &RenderState,
        stage: Stage,
        layer: &Layer,
        rows: Range<usize>,
        view: &View,
    ) {
        (self.stage, self.copies) = (stage, rows.len() as u32);
        let held = self.held.replace((layer.clone(), rows.clone()));
        if held.as_ref().is_none_or(|(held, _)| held.shape != layer.shape) {
            self.corners = self.send_shape(state, &layer.shape);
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
        if held.is_none_or(|held| held.1 != rows || !held.0.columns().eq(layer.columns())) {
            self.columns.fill(state, &pieces);
        }

        // Solid particles sort themselves, by depth test.
        let sorted = stage == Stage::Blended && needs_sorting(layer, view);
        if sorted {
            let mut order = back_to_front(layer, view, rows.clone());
            order.iter_mut().for_each(|row| *row -= rows.start as u32);
            self.order.fill(state, &[cast_slice(&order)]);
        }
        let in_front = stage == Stage::OnTop || view.camera.is_flat();
        let flags = [layer.additive, sorted, in_front, layer.unlit];
        style.flags = (0..).zip(flags).map(|(bit, flag)| u32::from(flag) << bit).sum();
        (style.tint, style.scale, style.min_pixels) = (layer.tint, layer.scale, layer.min_pixels);
        style.shape = code(&layer.shape);
        match &layer.shape {
            Shape::Streak(seconds) => style.seconds = *seconds,
            Shape::Sprite(texture) => {
                style.counts = texture.size.extend(texture.frames as u32).into()
            }
            Shape::Mesh(poses) => {
                let (vertices, painted) =
                    (poses[0].positions().len(), poses[0].colours().is_some());
                style.counts = [vertices as u32, poses.len() as u32, painted.into()];
            }
            _ => {}
        }
        state.queue.write_buffer(&self.style, 0, bytes_of(&style));
    }

    /// Gives the number of corners in one copy of the shape.
    fn send_shape(&mut self, state: &RenderState, shape: &Shape) -> u32 {
        match shape {
            Shape::Sprite(texture) if !self.points.fill(state, &[cast_slice(&texture.texels)]) => 0,
            Shape::Mesh(poses) => {
                // Zero normals count as creases, and so the faces are shaded flat.
                let none =
                    std::cell::LazyCell::new(|| vec![Vec3::ZERO; poses[0].positions().len()]);
                let mut pieces: Vec<&[u8]> = Vec::new();
                for pose in poses {
                    pieces.push(cast_slice(pose.positions()));
                    pieces.push(cast_slice(pose.normals().unwrap_or_else(|| none.as_slice())));
                }
                pieces.extend(poses[0].colours().map(cast_slice));
                let triangles = poses[0].triangles();
                let fits = self.points.fill(state, &pieces)
                    && self.triangles.fill(state, &[cast_slice(triangles)]);
                if fits { 3 * triangles.len() as u32 } else { 0 }
            }
            _ => 6,
        }
    }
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
    }
}
