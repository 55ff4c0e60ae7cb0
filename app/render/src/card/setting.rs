//! What the shaders know of a whole pass: its view and its lights.

use bytemuck::{Pod, Zeroable};
use floe_nodes::scene::{Light, View};
use glam::{Mat4, Vec2, Vec3, Vec4};

use crate::rig::Rig;

/// As in `common.wgsl`.
const SOURCES: usize = 32;
const LAMPS: usize = 64;

/// Why the shaders have no room for some lights, if they have none.
pub(super) fn too_many(lights: &[Light]) -> Option<String> {
    let maps = lights.iter().map(|light| match light {
        Light::Sun { shadows: true, .. } => 2,
        Light::Point { shadows: true, .. } => 6,
        _ => 0,
    });
    let why = format!("it takes {SOURCES} lights, of which {} may cast shadows", LAMPS / 6);
    (lights.len() > SOURCES || maps.sum::<usize>() > LAMPS).then_some(why)
}

/// `Scene` in `common.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Setting {
    projection: Mat4,
    turn: Mat4,
    origin: Vec3,
    scale: f32,
    size: [f32; 2],
    middle: [f32; 2],
    line_scale: f32,
    crisp: u32,
    pub side: u32,
    /// Whether fire is eased towards white.
    pub eases: u32,
    sky: Vec3,
    is_studio: u32,
    ground: Vec3,
    source_count: u32,
    /// How many pixels meshes are moved by.
    pub nudge: Vec2,
    padding: [u32; 2],
    sources: [Source; SOURCES],
    lamps: [Lamp; LAMPS],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Source {
    place: Vec4,
    colour: Vec3,
    radius: f32,
    lamps: [u32; 4],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Lamp {
    from_camera: Mat4,
    scale: f32,
    side: f32,
    padding: [u32; 2],
}

impl Setting {
    /// With no light.
    pub fn new(view: &View, crisp: bool) -> Self {
        Self {
            projection: view.projection,
            turn: Mat4::from_mat3(view.turn),
            origin: view.camera.target,
            scale: view.scale,
            size: view.size.into(),
            middle: view.middle.into(),
            line_scale: view.line_scale(),
            crisp: crisp.into(),
            ..Self::zeroed()
        }
    }

    pub fn lit_by(mut self, rig: &Rig) -> Self {
        (self.sky, self.ground) = (rig.sky, rig.ground);
        (self.is_studio, self.source_count) = (rig.is_studio.into(), rig.sources.len() as u32);
        for (sent, it) in self.sources.iter_mut().zip(&rig.sources) {
            let lamps = [it.lamps.start as u32, it.lamps.end as u32, 0, 0];
            *sent = Source { place: it.place, colour: it.colour, radius: it.radius, lamps };
        }
        for (sent, it) in self.lamps.iter_mut().zip(&rig.lamps) {
            let (scale, side) = (it.view.scale, it.view.size.x);
            *sent = Lamp { from_camera: it.from_camera, scale, side, padding: [0; 2] };
        }
        self
    }
}
