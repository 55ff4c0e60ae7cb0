//! One layer of a field's voxels, as a picture that stands among them.

use floe_graph_core::base::threads;
use floe_graph_core::geometry::Bounds;
use floe_graph_core::geometry::field::Lattice;
use glam::{USizeVec3, UVec2, Vec2, Vec3, Vec4};

use super::{Texture, Volume};

/// A flat field's smoke is shaded at about this many points along its longer side, if it has fewer
/// voxels, so that flames have clean edges.
const POINTS: usize = 512;

/// A rectangle with a picture on both sides. It is where it says, and the layer's tint applies.
#[derive(Debug)]
pub struct Slice {
    /// The name of the field that it shows.
    pub field: String,
    /// Where the picture's first texel has its outer corner.
    pub corner: Vec3,
    /// From there to the end of the first row, and of the first column.
    pub sides: [Vec3; 2],
    /// It has one frame.
    pub texture: Texture,
    /// Texels are squares, and do not blend into one another.
    pub crisp: bool,
    /// Whether every texel hides what is behind it.
    pub opaque: bool,
}

/// The axes along a slice's rows and its columns, by the axis that it is across.
pub(crate) const ALONG: [[usize; 2]; 3] = [[2, 1], [0, 2], [0, 1]];

impl Slice {
    /// Through the middles of the voxels whose place along an axis is `layer`. `texels` are
    /// premultiplied, and `size` says how many of them lie along each side.
    pub fn new(
        field: &str,
        lattice: &Lattice,
        (axis, layer): (usize, usize),
        size: UVec2,
        texels: Vec<Vec4>,
    ) -> Self {
        let whole = USizeVec3::from(lattice.size).as_vec3() * lattice.voxel;
        Self {
            field: field.into(),
            corner: lattice.corner + Vec3::AXES[axis] * ((layer as f32 + 0.5) * lattice.voxel),
            sides: ALONG[axis].map(|axis| Vec3::AXES[axis] * whole),
            crisp: false,
            opaque: texels.iter().all(|texel| texel.w >= 1.0),
            texture: Texture::of(size, 1, texels),
        }
    }

    /// The smoke and fire of a flat field.
    pub(crate) fn of_flat(volume: &Volume) -> Self {
        let lattice = &volume.medium().lattice;
        let [wide, high, _] = lattice.size;
        let each = (POINTS / wide.max(high)).clamp(1, 8);
        let mut texels = vec![Vec4::ZERO; wide * high * each * each];
        if let Some(lit) = volume.lit() {
            let threads = threads::worth_waking(threads::allowed(), texels.len(), 100);
            threads::for_each(threads, texels.chunks_mut(wide * each).enumerate(), |(y, row)| {
                for (x, texel) in row.iter_mut().enumerate() {
                    let at = (Vec2::new(x as f32, y as f32) + 0.5) * (lattice.voxel / each as f32);
                    *texel = lit.flat(lattice.corner + at.extend(0.0));
                }
            });
        }
        let size = UVec2::new(wide as u32, high as u32) * each as u32;
        Self { opaque: false, ..Self::new(volume.field(), lattice, (2, 0), size, texels) }
    }

    /// A box round it.
    pub fn bounds(&self) -> Bounds {
        let [across, up] = self.sides;
        Bounds::of([Vec3::ZERO, across, up, across + up].map(|side| self.corner + side))
    }
}
