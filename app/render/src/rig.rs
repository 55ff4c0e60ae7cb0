//! A scene's lights in the camera's axes, and the maps from which their shadows are read.
//!
//! A light has a list of maps, and a point is looked up in the first that holds it. A sun has a fine
//! map round the camera's target and perhaps a coarse one beyond; a point light has six.

use std::ops::Range;

use floe_graph_core::io::import::{self, Lens};
use floe_nodes::scene::{Bounds, Camera, Layer, Light, Profile, Shape, Strands, View};
use glam::{Mat4, Quat, Vec2, Vec3, Vec3Swizzles, Vec4, vec3};

use super::order::Stage;

/// Towards the studio's key light, in the camera's axes: it turns with the camera.
pub(super) const KEY: Vec3 = vec3(-0.48, 0.64, 0.6);
/// A sun's coarse map is at most this many times as wide as its fine one.
const BEYOND: f32 = 12.0;
/// The angle that each of a point light's maps spans: a right angle, and room for the filter.
const FACE: f32 = 1.68;

pub(super) struct Rig {
    /// Whether the scene has no lights of its own. The one source is then the studio's key.
    pub is_studio: bool,
    /// The first is the one that smoke stops.
    pub sources: Vec<Source>,
    pub sky: Vec3,
    pub ground: Vec3,
    pub lamps: Vec<Lamp>,
}

pub(super) struct Source {
    /// A position with a `w` of 1, or the direction towards a sun with one of 0.
    pub place: Vec4,
    pub colour: Vec3,
    pub radius: f32,
    pub lamps: Range<usize>,
}

pub(super) struct Lamp {
    /// The scene as the light sees it, on a square map.
    pub view: View,
    /// From the camera's axes to the map's pixels and depth.
    pub from_camera: Mat4,
}

impl Source {
    /// The direction towards it from a point, and the light that arrives there.
    #[inline]
    pub fn arriving(&self, point: Vec3) -> (Vec3, Vec3) {
        if self.place.w == 0.0 {
            return (self.place.truncate(), self.colour);
        }
        let way = self.place.truncate() - point;
        let spread = way.length_squared() + self.radius * self.radius;
        (way.normalize_or(Vec3::Z), self.colour / spread)
    }
}

impl Rig {
    /// Maps follow the camera alone, so shadows do not shimmer as things move. They have about the
    /// picture's own resolution, up to a side of `largest` pixels. There are none if nothing could
    /// receive a shadow.
    pub fn new(lights: &[Light], view: &View, staged: &[(Stage, Layer)], largest: u32) -> Self {
        let (sky, ground, is_studio) = (Vec3::ZERO, Vec3::ZERO, lights.is_empty());
        let mut rig = Self { is_studio, sources: Vec::new(), sky, ground, lamps: Vec::new() };
        let receives = |(stage, layer): &(Stage, Layer)| match layer.shape {
            Shape::Mesh(_) => !layer.unlit && (*stage == Stage::OpaqueMesh || !is_studio),
            _ => is_lit(layer) && rig.shades(layer),
        };
        let has_shadows = !view.camera.is_flat() && staged.iter().any(receives);
        let pixels = 1.1 * view.size.length();
        let side = |share: f32, least: f32| {
            Vec2::splat((share * pixels).round().clamp(least, 4096.0).min(largest as f32))
        };
        let (target, width) = (view.camera.target, pixels / view.scale);
        if is_studio {
            let turn = Quat::from_rotation_arc(Vec3::Z, KEY);
            let camera =
                Camera::orthographic(target, view.camera.rotation * turn, Vec2::splat(width));
            let view = camera.view(side(1.0, 512.0));
            let from_camera = view.projection * Mat4::from_quat(turn.inverse());
            rig.add(
                KEY.extend(0.0),
                Vec3::ONE,
                0.0,
                has_shadows.then_some(Lamp { view, from_camera }),
            );
        }
        let mut bounds = None;
        for light in lights {
            let mut views = Vec::new();
            let (place, colour, radius) = match *light {
                Light::Ambient { sky, ground } => {
                    (rig.sky, rig.ground) = (rig.sky + sky, rig.ground + ground);
                    continue;
                }
                Light::Sun { towards, colour, shadows } => {
                    if shadows && has_shadows && colour != Vec3::ZERO {
                        let turn = Quat::from_rotation_arc(Vec3::Z, towards);
                        let map = |width| Camera::orthographic(target, turn, Vec2::splat(width));
                        views.push(map(width).view(side(0.7, 512.0)));
                        let bounds = *bounds.get_or_insert_with(|| casters(staged));
                        let reach = views[0].local(bounds.centre()).abs()
                            + views[0].turn.abs() * bounds.size() / 2.0;
                        let needed = 2.1 * reach.xy().max_element();
                        if needed > width {
                            views.push(map(needed.min(BEYOND * width)).view(side(0.5, 512.0)));
                        }
                    }
                    ((view.turn * towards).extend(0.0), colour, 0.0)
                }
                Light::Point { position, colour, radius, shadows } => {
                    if shadows && has_shadows && colour != Vec3::ZERO {
                        views.extend(faces(position, radius).map(|it| it.view(side(0.35, 512.0))));
                    }
                    (view.local(position).extend(1.0), colour, radius)
                }
            };
            let lamp = |own: View| {
                let mut into_own = Mat4::from_mat3(own.turn * view.turn.transpose());
                into_own.w_axis = own.local(target).extend(1.0);
                Lamp { view: own, from_camera: own.projection * into_own }
            };
            rig.add(place, colour, radius, views.into_iter().map(lamp));
        }
        let strength = |source: &Source| source.arriving(Vec3::ZERO).1.element_sum();
        rig.sources.sort_by(|a, b| strength(b).total_cmp(&strength(a)));
        rig
    }

    fn add(
        &mut self,
        place: Vec4,
        colour: Vec3,
        radius: f32,
        lamps: impl IntoIterator<Item = Lamp>,
    ) {
        let first = self.lamps.len();
        self.lamps.extend(lamps);
        self.sources.push(Source { place, colour, radius, lamps: first..self.lamps.len() });
    }

    pub fn drop_shadows(&mut self) {
        self.lamps.clear();
        self.sources.iter_mut().for_each(|source| source.lamps = 0..0);
    }

    /// Whether shadows fall on a layer of particles or strands, if it is lit at all.
    pub fn shades(&self, layer: &Layer) -> bool {
        !self.is_studio || layer.shaded
    }
}

/// Whether light makes any difference to a layer of particles or strands.
pub(super) fn is_lit(layer: &Layer) -> bool {
    match layer.shape {
        Shape::Sphere | Shape::Strands(Strands { profile: Profile::Round, .. }) => true,
        Shape::Smear => !layer.unlit,
        _ => layer.shaded,
    }
}

fn casters(staged: &[(Stage, Layer)]) -> Bounds {
    let casters = staged.iter().filter(|(stage, _)| stage.casts());
    casters.map(|(_, layer)| layer.bounds()).fold(Bounds::EMPTY, Bounds::union)
}

fn faces(position: Vec3, near: f32) -> [Camera; 6] {
    [Vec3::NEG_Y, Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z, Vec3::Y].map(|ahead| {
        let rotation = Quat::from_rotation_arc(Vec3::NEG_Z, ahead);
        let lens = Lens::Perspective { vertical_fov: FACE };
        import::Camera { position, rotation, lens, near, far: f32::INFINITY }.into()
    })
}
