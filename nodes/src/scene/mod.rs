//! What a frame shows: a state goes in, and a [`Scene`] comes out.
//!
//! Floe's renderers and its USD exporter read nothing else, so a host that draws a scene shows what
//! they show. A later release may add fields and shapes. Vectors and rotations are those of the
//! `glam` crate; `to_array` makes plain numbers of them.

mod arrays;
mod camera;
mod chains;
mod columns;
mod film;
mod layer;
mod light;
mod lister;
mod motion;
mod posed;
mod seeing;
mod showing;
mod slice;
mod strands;
mod texture;
mod volume;

use floe_graph_core::base::hash::Digest;
use glam::Vec4;

#[doc(hidden)]
pub use self::arrays::Array;
pub use self::camera::{Camera, Sight, View};
pub(crate) use self::chains::{Along, End};
pub(crate) use self::columns::{Look, Voxels};
pub use self::film::{Film, Tone};
pub use self::layer::{Column, Layer, Members, Rows, Segment, Shape};
pub use self::light::Light;
pub(crate) use self::lister::Canvas;
#[doc(hidden)]
pub use self::lister::Lister;
pub use self::motion::Motion;
pub use self::posed::Posed;
pub(crate) use self::showing::Showing;
pub(crate) use self::slice::ALONG;
pub use self::slice::Slice;
pub use self::strands::{Profile, Strands, Tape};
pub use self::texture::Texture;
pub use self::volume::{Baked, Medium, Volume};
#[doc(hidden)]
pub use self::volume::{Flame, Fog, Lit, Ray, Texels};
#[doc(no_inline)]
pub use floe_graph_core::geometry::field::{Edge, Lattice};
#[doc(no_inline)]
pub use floe_graph_core::geometry::{Alpha, Bounds, Map, Material, Mesh, Wrap, image::Image};

/// All that one frame shows. It is cheap to clone: columns, meshes and textures are shared.
#[derive(Clone, Debug, PartialEq)]
pub struct Scene {
    /// In the order in which their nodes ran.
    pub layers: Vec<Layer>,
    /// The graph's own camera.
    pub camera: Option<Camera>,
    /// With none, a studio of lights turns with the camera.
    pub lights: Vec<Light>,
    /// Exposure, tone, bloom and shutter.
    pub film: Film,
    /// Linear light, with a straight alpha.
    pub background: Vec4,
    /// Whether a 3D picture shows a grid on the ground.
    pub ground: bool,
    /// Where the ground is along Y.
    pub ground_height: f32,
    /// No anti-aliasing and no smoothing of sprites, for pixel art.
    pub crisp: bool,
}

impl Default for Scene {
    fn default() -> Self {
        Self {
            layers: Vec::new(),
            camera: None,
            lights: Vec::new(),
            film: Film::default(),
            background: Vec4::new(0.008, 0.009, 0.013, 1.0),
            ground: false,
            ground_height: 0.0,
            crisp: false,
        }
    }
}

impl Scene {
    /// A box round all that has a finite place.
    pub fn bounds(&self) -> Bounds {
        self.layers.iter().map(Layer::bounds).fold(Bounds::EMPTY, Bounds::union)
    }

    /// Whether this is a 2D effect: by its camera, or else because all lies in the XY plane.
    pub fn is_flat(&self) -> bool {
        let in_plane = |layer: &Layer| {
            let solid = match &layer.shape {
                Shape::Mesh(poses) => poses[0].bounds().size().z > 0.0,
                Shape::Slice(slice) => slice.bounds().size().z > 0.0,
                Shape::Volume(_) => true,
                _ => false,
            };
            let is_line = matches!(layer.shape, Shape::Line | Shape::Smear);
            let reach = if is_line { layer.velocity[2].values(layer.count) } else { &[] };
            !solid && layer.position[2].values(layer.count).iter().chain(reach).all(|&z| z == 0.0)
        };
        self.camera.map_or_else(|| self.layers.iter().all(in_plane), |camera| camera.is_flat())
    }

    /// The graph's camera, or one that frames what there is now.
    pub fn view_camera(&self) -> Camera {
        self.camera.unwrap_or_else(|| Camera::framing(self.bounds(), self.is_flat()))
    }

    /// Adds all that can change from frame to frame, so that equal digests mean equal pictures.
    #[doc(hidden)]
    pub fn digest(&self, digest: &mut Digest) {
        let Self { layers, camera, lights, film, background, ground, ground_height, crisp } = self;
        let setting =
            (camera.map(Camera::still), lights, film, background, ground, ground_height, crisp);
        digest.bytes(format!("{setting:?}").as_bytes());
        for layer in layers {
            let style = [layer.count as f32, layer.scale, layer.min_pixels, layer.softness];
            let columns = layer.columns().map(|column| column.values(layer.count));
            for values in columns.chain([&style[..], layer.tint.as_ref()]) {
                digest.bytes(bytemuck::cast_slice(values));
            }
            match &layer.shape {
                Shape::Mesh(poses) => digest.bytes(bytemuck::cast_slice(poses[0].positions())),
                Shape::Strands(strands) => digest.bytes(bytemuck::cast_slice(&strands.offsets)),
                Shape::Volume(volume) => volume.digest(digest),
                Shape::Slice(slice) => {
                    digest.bytes(format!("{slice:?}").as_bytes());
                    digest.bytes(bytemuck::cast_slice(&slice.texture.texels));
                }
                shape => digest.bytes(format!("{shape:?}").as_bytes()),
            }
        }
    }
}
