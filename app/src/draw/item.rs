//! One entry of the draw list: a shape, and columns that say where and how to draw it many times.

use std::sync::Arc;

use floe_graph_core::geometry::{Bounds, Mesh};
use glam::{Quat, Vec3, Vec4};

use super::Texture;

/// One component of an attribute.
#[derive(Clone, Debug)]
pub enum Column {
    Same(f32),
    Each(Arc<[f32]>),
}

impl Column {
    pub fn same<const N: usize>(values: impl Into<[f32; N]>) -> [Self; N] {
        values.into().map(Self::Same)
    }

    /// Splits vectors or colours into a column for each component.
    pub fn split<const N: usize>(
        rows: impl Iterator<Item = impl Into<[f32; N]>> + Clone,
    ) -> [Self; N] {
        std::array::from_fn(|part| Self::Each(rows.clone().map(|row| row.into()[part]).collect()))
    }

    #[inline(always)]
    pub fn at(&self, row: usize) -> f32 {
        match self {
            Self::Same(value) => *value,
            Self::Each(values) => values[row],
        }
    }

    pub fn values(&self, count: usize) -> &[f32] {
        match self {
            Self::Same(value) => std::slice::from_ref(value),
            Self::Each(values) => &values[..count],
        }
    }
}

/// Columns are equal when they are the same column, which is quick to tell.
impl PartialEq for Column {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Same(a), Self::Same(b)) => a.to_bits() == b.to_bits(),
            (Self::Each(a), Self::Each(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }
}

/// What each particle looks like. All but meshes face the camera.
#[derive(Clone)]
pub enum Shape {
    Point,
    /// A point, lit as a ball.
    Sphere,
    Ring,
    /// Fades from its middle to nothing at its edge.
    Soft,
    /// Turned, like the next two, as the particle's +X is seen.
    Square,
    Arrow,
    Sprite(Arc<Texture>),
    /// A square with hard edges, so that neighbours meet without a seam.
    Cell,
    /// The way that the particle came in this many seconds, fading towards its tail.
    Streak(f32),
    /// From `position` to `position + velocity`.
    Line,
    /// Poses of one mesh, through which `phase` cycles.
    Mesh(Vec<Arc<Mesh>>),
}

impl Shape {
    /// The number by which the shaders know the shape.
    pub(super) fn code(&self) -> u32 {
        match self {
            Self::Point => 0,
            Self::Sphere => 1,
            Self::Ring => 2,
            Self::Soft => 3,
            Self::Square => 4,
            Self::Arrow => 5,
            Self::Sprite(_) => 6,
            Self::Cell => 7,
            Self::Streak(_) => 8,
            Self::Line => 9,
            Self::Mesh(_) => 10,
        }
    }
}

impl PartialEq for Shape {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Sprite(a), Self::Sprite(b)) => Arc::ptr_eq(a, b),
            (Self::Streak(a), Self::Streak(b)) => a == b,
            (Self::Mesh(a), Self::Mesh(b)) => a.iter().map(|a| a.id()).eq(b.iter().map(|b| b.id())),
            _ => self.code() == other.code(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Segment {
    pub ends: [Vec3; 2],
    pub colour: Vec4,
}

/// `count` copies of a shape. Every `Column::Each` has at least `count` rows.
#[derive(Clone, PartialEq)]
pub struct Item {
    pub shape: Shape,
    pub count: usize,
    pub position: [Column; 3],
    /// The full width. For a mesh, what it is scaled by.
    pub size: Column,
    /// Linear light, with a straight alpha.
    pub colour: [Column; 4],
    pub orientation: [Column; 4],
    pub velocity: [Column; 3],
    /// How far through its poses or a sprite's frames each is: 1 is once round.
    pub phase: Column,
    /// Multiplies `size`.
    pub scale: f32,
    /// Multiplies `colour`.
    pub tint: Vec4,
    /// The least width in pixels.
    pub min_pixels: f32,
    /// Adds its light to what is behind it, and hides nothing.
    pub additive: bool,
    /// A mesh shows its colours as they are.
    pub unlit: bool,
    /// Is drawn last, and nothing hides it.
    pub on_top: bool,
}

impl Item {
    /// White copies of the least size.
    pub fn new(shape: Shape, count: usize, position: [Column; 3]) -> Self {
        Self {
            shape,
            count,
            position,
            size: Column::Same(0.0),
            colour: Column::same(Vec4::ONE),
            orientation: Column::same(Vec4::W),
            velocity: Column::same(Vec3::ZERO),
            phase: Column::Same(0.0),
            scale: 1.0,
            tint: Vec4::ONE,
            min_pixels: 0.0,
            additive: false,
            unlit: false,
            on_top: false,
        }
    }

    /// One mesh, where it is.
    pub fn mesh(mesh: Arc<Mesh>, colour: Vec4) -> Self {
        let once = Self::new(Shape::Mesh(vec![mesh]), 1, Column::same(Vec3::ZERO));
        Self { size: Column::Same(1.0), tint: colour, ..once }
    }

    /// Marks whose width is in pixels.
    pub fn marks(shape: Shape, points: &[Vec3], colour: Vec4, width: f32) -> Self {
        let marks = Self::new(shape, points.len(), Column::split(points.iter().copied()));
        Self { tint: colour, min_pixels: width, ..marks }
    }

    /// Lines whose width is in pixels.
    pub fn lines(segments: &[Segment], width: f32) -> Self {
        let starts = Column::split(segments.iter().map(|segment| segment.ends[0]));
        Self {
            velocity: Column::split(segments.iter().map(|s| s.ends[1] - s.ends[0])),
            colour: Column::split(segments.iter().map(|segment| segment.colour)),
            min_pixels: width,
            ..Self::new(Shape::Line, segments.len(), starts)
        }
    }

    #[inline]
    pub fn position(&self, row: usize) -> Vec3 {
        let [x, y, z] = &self.position;
        Vec3::new(x.at(row), y.at(row), z.at(row))
    }

    #[inline]
    pub(super) fn velocity(&self, row: usize) -> Vec3 {
        let [x, y, z] = &self.velocity;
        Vec3::new(x.at(row), y.at(row), z.at(row))
    }

    #[inline]
    pub fn orientation(&self, row: usize) -> Quat {
        Quat::from_vec4(four(&self.orientation, row).normalize_or(Vec4::W))
    }

    #[inline]
    pub fn width(&self, row: usize) -> f32 {
        (self.size.at(row) * self.scale).abs()
    }

    /// Tinted, within range, and multiplied by its alpha.
    #[inline]
    pub(super) fn premultiplied(&self, row: usize) -> Vec4 {
        let brightest = Vec4::new(1e3, 1e3, 1e3, 1.0);
        let colour = (four(&self.colour, row) * self.tint).max(Vec4::ZERO).min(brightest);
        (colour.truncate() * colour.w).extend(colour.w)
    }

    /// Which of `count` poses or frames a row is at, and how far it is towards the next.
    #[inline]
    pub fn pose(&self, row: usize, count: usize) -> (usize, f32) {
        let phase = self.phase.at(row);
        let along = if phase.is_finite() { (phase - phase.floor()) * count as f32 } else { 0.0 };
        (along as usize % count, along.fract())
    }

    /// In the order in which the shaders read them.
    pub fn columns(&self) -> impl Iterator<Item = &Column> {
        let Self { position, size, colour, orientation, velocity, phase, .. } = self;
        position
            .iter()
            .chain([size])
            .chain(colour)
            .chain(orientation)
            .chain(velocity)
            .chain([phase])
    }

    pub(super) fn is_opaque(&self) -> bool {
        let opaque = |all, &alpha: &f32| all & (alpha * self.tint.w >= 1.0);
        !self.additive && self.colour[3].values(self.count).iter().fold(true, opaque)
    }

    /// A box round every copy whose place is finite.
    pub fn bounds(&self) -> Bounds {
        let of_row = |row| {
            let (position, width) = (self.position(row), self.width(row));
            let (centre, half) = match &self.shape {
                Shape::Line => (self.velocity(row) / 2.0, self.velocity(row).abs() / 2.0),
                Shape::Mesh(poses) => {
                    let (bounds, turn) = (poses[0].bounds(), self.orientation(row));
                    let half = glam::Mat3::from_quat(turn).abs() * bounds.size() / 2.0;
                    (turn * bounds.centre() * width, half * width)
                }
                _ => (Vec3::ZERO, Vec3::splat(width / 2.0)),
            };
            Bounds { min: position + centre - half, max: position + centre + half }
        };
        let finite = (0..self.count).map(of_row).filter(|bounds| bounds.size().is_finite());
        finite.fold(Bounds::EMPTY, Bounds::union)
    }
}

#[inline(always)]
fn four([x, y, z, w]: &[Column; 4], row: usize) -> Vec4 {
    Vec4::new(x.at(row), y.at(row), z.at(row), w.at(row))
}
