//! One layer of a scene: a shape, and columns that say where and how to draw it many times.

use std::mem::discriminant;
use std::ops::Range;
use std::sync::Arc;

use floe_graph_core::geometry::field::Lattice;
use floe_graph_core::geometry::{Bounds, Mesh};
use glam::{Affine3A, BVec3, Quat, Vec3, Vec4};

use super::{Motion, Slice, Strands, Tape, Texture, Volume};

/// A phase that falls this short of a sprite's next frame, in frames, was meant to reach it.
const ROUNDING: f32 = 1.0 / 256.0;

/// One component of an attribute.
#[derive(Clone, Debug)]
pub enum Column {
    /// One value for every row.
    Same(f32),
    /// A value for each row, and perhaps spare room after them.
    Each(Arc<[f32]>),
}

impl Column {
    /// A column for each component of one vector or colour.
    pub fn same<const N: usize>(values: impl Into<[f32; N]>) -> [Self; N] {
        values.into().map(Self::Same)
    }

    /// Splits vectors or colours into a column for each component.
    pub fn split<const N: usize>(
        rows: impl Iterator<Item = impl Into<[f32; N]>> + Clone,
    ) -> [Self; N] {
        std::array::from_fn(|part| Self::Each(rows.clone().map(|row| row.into()[part]).collect()))
    }

    /// The value in a row.
    #[inline(always)]
    pub fn at(&self, row: usize) -> f32 {
        match self {
            Self::Same(value) => *value,
            Self::Each(values) => values[row],
        }
    }

    /// The first `count` rows, or the one value that they share.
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

/// What each particle looks like. All but meshes, slices and volumes face the camera.
#[derive(Clone, Debug)]
pub enum Shape {
    /// A disc of plain colour.
    Point,
    /// A point, lit as a ball.
    Sphere,
    /// The outline of a disc.
    Ring,
    /// Fades from its middle to nothing at its edge.
    Soft,
    /// Turned, like the next two, as the particle's +X is seen.
    Square,
    /// A dart.
    Arrow,
    /// Upright where nothing turns it, and mirrored where its +Y would be seen on the wrong side.
    Sprite(Arc<Texture>),
    /// A square with hard edges, so that neighbours meet without a seam.
    Cell,
    /// The way that the particle came in this many seconds, fading towards its tail.
    Streak(f32),
    /// From `position` to `position + velocity`.
    Line,
    /// A disc, spread evenly along that way: what a shutter and a lens make of a small particle. No
    /// node draws it.
    Smear,
    /// Poses of one mesh, clip after clip. `phase` cycles through a clip, and `clip` chooses.
    Mesh(Vec<Arc<Mesh>>),
    /// Each row is a point of a strand, or an end of a link.
    Strands(Strands),
    /// A layer of a field's voxels, or all of a flat field. The layer has one row.
    Slice(Arc<Slice>),
    /// A field's smoke and fire. The layer has one row.
    Volume(Arc<Volume>),
}

impl PartialEq for Shape {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Sprite(a), Self::Sprite(b)) => Arc::ptr_eq(a, b),
            (Self::Streak(a), Self::Streak(b)) => a == b,
            (Self::Mesh(a), Self::Mesh(b)) => a.iter().map(|a| a.id()).eq(b.iter().map(|b| b.id())),
            (Self::Strands(a), Self::Strands(b)) => a == b,
            (Self::Slice(a), Self::Slice(b)) => Arc::ptr_eq(a, b),
            (Self::Volume(a), Self::Volume(b)) => Arc::ptr_eq(a, b),
            _ => discriminant(self) == discriminant(other),
        }
    }
}

/// A straight piece of a line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Segment {
    /// Where it starts and ends.
    pub ends: [Vec3; 2],
    /// Linear light, with a straight alpha.
    pub colour: Vec4,
}

/// Rows of a cloud, rising. The points of one strand all have the row of its particle.
#[derive(Clone, Debug, PartialEq)]
pub enum Rows {
    /// All of a range.
    Run(Range<usize>),
    /// Those that a condition chose.
    Picked(Arc<Vec<u32>>),
}

impl Rows {
    /// How many there are.
    pub fn count(&self) -> usize {
        match self {
            Self::Run(rows) => rows.len(),
            Self::Picked(rows) => rows.len(),
        }
    }

    /// The cloud's row for a row of the layer.
    #[inline]
    pub fn at(&self, row: usize) -> usize {
        match self {
            Self::Run(rows) => rows.start + row,
            Self::Picked(rows) => rows[row] as usize,
        }
    }
}

/// The particles that a layer shows, by which to find their ids and other attributes.
#[derive(Clone, Debug, PartialEq)]
pub struct Members {
    /// The name of their cloud.
    pub cloud: String,
    /// Where they are in it.
    pub rows: Rows,
}

/// `count` copies of a shape. Every `Column::Each` has at least `count` rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Layer {
    /// The id of the node that shows it, or of a cloud that has no draw node. A node's further
    /// layers add a word, such as `walls`.
    pub name: String,
    /// `None` for scenery.
    pub particles: Option<Members>,
    /// What is drawn for each row.
    pub shape: Shape,
    /// The number of rows.
    pub count: usize,
    /// X, Y and Z.
    pub position: [Column; 3],
    /// The full width. For a mesh, what it is scaled by.
    pub size: Column,
    /// Linear light, with a straight alpha.
    pub colour: [Column; 4],
    /// A quaternion: x, y, z, w.
    pub orientation: [Column; 4],
    /// For streaks and lines.
    pub velocity: [Column; 3],
    /// How far through its poses or a sprite's frames each is: 1 is once round.
    pub phase: Column,
    /// Multiplies a mesh's size along each of its own axes.
    pub stretch: [Column; 3],
    /// Which clip a mesh plays, from 0. Between two numbers it is a blend of the two.
    pub clip: Column,
    /// How many clips a mesh's poses are of. Each has as many poses.
    pub clips: usize,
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
    /// A flat shape takes light and shadow, as a ball there would on the whole.
    pub shaded: bool,
    /// The share of its width over which a clear particle fades where it meets a mesh.
    pub softness: f32,
    /// For strands.
    pub tape: Option<Tape>,
    /// What it did in the last frame, if that has been looked into.
    pub motion: Option<Arc<Motion>>,
    /// Is drawn last, and nothing hides it.
    pub on_top: bool,
}

impl Layer {
    /// White copies of the least size.
    pub fn new(shape: Shape, count: usize, position: [Column; 3]) -> Self {
        Self {
            name: String::new(),
            particles: None,
            shape,
            count,
            position,
            size: Column::Same(0.0),
            colour: Column::same(Vec4::ONE),
            orientation: Column::same(Vec4::W),
            velocity: Column::same(Vec3::ZERO),
            phase: Column::Same(0.0),
            stretch: Column::same(Vec3::ONE),
            clip: Column::Same(0.0),
            clips: 1,
            scale: 1.0,
            tint: Vec4::ONE,
            min_pixels: 0.0,
            additive: false,
            unlit: false,
            shaded: false,
            softness: 0.0,
            tape: None,
            motion: None,
            on_top: false,
        }
    }

    /// One mesh, where it is.
    pub fn mesh(mesh: Arc<Mesh>, colour: Vec4) -> Self {
        let once = Self::new(Shape::Mesh(vec![mesh]), 1, Column::same(Vec3::ZERO));
        Self { size: Column::Same(1.0), tint: colour, ..once }
    }

    /// Whether it is such a mesh, and not copies of one.
    pub fn is_one_mesh(&self) -> bool {
        let in_place = self.position == Column::same(Vec3::ZERO) && self.particles.is_none();
        matches!(self.shape, Shape::Mesh(_)) && self.count == 1 && in_place
    }

    /// One slice, where it is.
    pub fn slice(slice: Slice) -> Self {
        let middle = Column::same(slice.bounds().centre());
        Self::new(Shape::Slice(Arc::new(slice)), 1, middle)
    }

    /// One volume, where it is.
    pub fn volume(volume: Volume) -> Self {
        let middle = Column::same(volume.medium().lattice.bounds().centre());
        Self::new(Shape::Volume(Arc::new(volume)), 1, middle)
    }

    /// The edges of a box, or of a rectangle, as thin lines.
    pub(crate) fn edges(Bounds { min, max }: Bounds, colour: Vec4) -> Self {
        let corner =
            |bits: u32| Vec3::select(BVec3::from([1, 2, 4].map(|bit| bits & bit != 0)), max, min);
        let corners = if min.z == max.z { 4 } else { 8 };
        let edges = (0..corners).flat_map(|from| [1, 2, 4].map(|bit| (from, from | bit)));
        let edges = edges.filter(|&(from, to)| from != to && to < corners);
        let segment = |(from, to)| Segment { ends: [corner(from), corner(to)], colour };
        Self::lines(&Vec::from_iter(edges.map(segment)), 1.0)
    }

    /// Those of a field.
    pub(crate) fn outline(lattice: &Lattice, colour: Vec4) -> Self {
        let mut bounds = lattice.bounds();
        if lattice.flat {
            (bounds.min.z, bounds.max.z) = [lattice.centre([0; 3]).z; 2].into();
        }
        Self::edges(bounds, colour)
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

    /// Where a row is.
    #[inline]
    pub fn position(&self, row: usize) -> Vec3 {
        let [x, y, z] = &self.position;
        Vec3::new(x.at(row), y.at(row), z.at(row))
    }

    /// The same, but halfway along a line or a smear.
    #[inline]
    pub fn middle(&self, row: usize) -> Vec3 {
        match self.shape {
            Shape::Line | Shape::Smear => self.position(row) + self.velocity(row) / 2.0,
            _ => self.position(row),
        }
    }

    /// A streak's velocity, or the way from a line's start to its end.
    #[inline]
    pub fn velocity(&self, row: usize) -> Vec3 {
        let [x, y, z] = &self.velocity;
        Vec3::new(x.at(row), y.at(row), z.at(row))
    }

    /// How a row is turned.
    #[inline]
    pub fn orientation(&self, row: usize) -> Quat {
        Quat::from_vec4(four(&self.orientation, row).normalize_or(Vec4::W))
    }

    /// A row's full width, or what its mesh is scaled by.
    #[inline]
    pub fn width(&self, row: usize) -> f32 {
        (self.size.at(row) * self.scale).abs()
    }

    /// What a row's width is multiplied by along each of its mesh's axes. A negative part mirrors.
    #[inline]
    pub fn stretch(&self, row: usize) -> Vec3 {
        let [x, y, z] = &self.stretch;
        Vec3::new(x.at(row), y.at(row), z.at(row))
    }

    /// From a mesh's own axes to the world's, for a row.
    #[inline]
    pub fn placing(&self, row: usize) -> Affine3A {
        let (turn, position) = (self.orientation(row), self.position(row));
        Affine3A::from_scale_rotation_translation(
            self.stretch(row) * self.width(row),
            turn,
            position,
        )
    }

    /// A row's colour, tinted and within range.
    #[inline]
    pub fn colour(&self, row: usize) -> Vec4 {
        let brightest = Vec4::new(1e3, 1e3, 1e3, 1.0);
        (four(&self.colour, row) * self.tint).max(Vec4::ZERO).min(brightest)
    }

    /// The same, multiplied by its alpha.
    #[inline]
    pub fn premultiplied(&self, row: usize) -> Vec4 {
        let colour = self.colour(row);
        (colour.truncate() * colour.w).extend(colour.w)
    }

    /// Which of `count` poses a row is at, and how far it is towards the next.
    #[inline]
    pub fn pose(&self, row: usize, count: usize) -> (usize, f32) {
        let phase = self.phase.at(row);
        let along = if phase.is_finite() { (phase - phase.floor()) * count as f32 } else { 0.0 };
        (along as usize % count, along.fract())
    }

    /// Which of a sprite's `count` frames a row shows. A phase of just 1 is the end of the last.
    #[inline]
    pub fn frame(&self, row: usize, count: usize) -> usize {
        let (frame, along) = self.pose(row, count);
        let frame = frame + usize::from(along + ROUNDING >= 1.0);
        if self.phase.at(row) == 1.0 { count - 1 } else { frame % count }
    }

    /// The twenty columns, in the order of their fields.
    pub fn columns(&self) -> impl Iterator<Item = &Column> {
        let Self { position, size, colour, orientation, velocity, phase, stretch, clip, .. } = self;
        let still = position.iter().chain([size]).chain(colour).chain(orientation);
        still.chain(velocity).chain([phase]).chain(stretch).chain([clip])
    }

    /// Only some of its rows, which must rise. Not for strands.
    pub fn picked(&self, rows: &[u32]) -> Self {
        let pick = |column: &Column| match column {
            Column::Each(all) => Column::Each(rows.iter().map(|&row| all[row as usize]).collect()),
            same => same.clone(),
        };
        let members = |Members { cloud, rows: all }: &Members| Members {
            cloud: cloud.clone(),
            rows: Rows::Picked(Arc::new(
                rows.iter().map(|&row| all.at(row as usize) as u32).collect(),
            )),
        };
        let motion = |all: &Arc<Motion>| Motion {
            ids: rows.iter().filter_map(|&row| all.ids.get(row as usize).copied()).collect(),
            way: all.way.each_ref().map(pick),
            turned_from: all.turned_from.as_ref().map(|from| from.each_ref().map(pick)),
            phase: pick(&all.phase),
            vertices: all.vertices.clone(),
        };
        Self {
            particles: self.particles.as_ref().map(members),
            count: rows.len(),
            position: self.position.each_ref().map(pick),
            size: pick(&self.size),
            colour: self.colour.each_ref().map(pick),
            orientation: self.orientation.each_ref().map(pick),
            velocity: self.velocity.each_ref().map(pick),
            phase: pick(&self.phase),
            stretch: self.stretch.each_ref().map(pick),
            clip: pick(&self.clip),
            motion: self.motion.as_ref().map(motion).map(Arc::new),
            ..self.clone()
        }
    }

    /// Whether every row's colour hides what is behind it.
    #[inline]
    pub fn is_opaque(&self) -> bool {
        let opaque = |all, &alpha: &f32| all & (alpha * self.tint.w >= 1.0);
        !self.additive && self.colour[3].values(self.count).iter().fold(true, opaque)
    }

    /// A box round every copy whose place is finite, in any of its poses.
    #[inline]
    pub fn bounds(&self) -> Bounds {
        let poses = match &self.shape {
            Shape::Mesh(poses) => &poses[..],
            Shape::Slice(slice) => return slice.bounds(),
            Shape::Volume(volume) => return volume.medium().lattice.bounds(),
            _ => &[],
        };
        let bounds = poses.iter().map(|pose| pose.bounds()).fold(Bounds::EMPTY, Bounds::union);
        let of_row = |row| {
            let (position, width) = (self.position(row), self.width(row));
            let (centre, half) = match &self.shape {
                Shape::Line | Shape::Smear => {
                    (self.velocity(row) / 2.0, self.velocity(row).abs() / 2.0)
                }
                Shape::Mesh(_) => {
                    let (turn, stretch) = (self.orientation(row), self.stretch(row));
                    let half = (bounds.size() * stretch).abs();
                    let half = glam::Mat3::from_quat(turn).abs() * half / 2.0;
                    (turn * (bounds.centre() * stretch) * width, half * width)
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
