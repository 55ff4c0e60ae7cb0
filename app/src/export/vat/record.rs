//! Scenes in, frame by frame; out, the whole story of each layer, and the least that can tell it.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use floe_graph_core::base::memory;
use floe_graph_core::cpu::State;
use floe_graph_core::geometry::{Bounds, Material};
use floe_nodes::scene::{Layer, Mesh, Scene, Shape};
use glam::Vec3;

use super::pose::{Piece, Pose, shared};
use super::slots::Slots;
use super::texture::Layout;

/// In all the parts together. Far more than a game would draw, and well within a `.glb`'s 4 GiB.
const VERTICES: usize = 1 << 24;
/// A width in pixels is taken to be of a picture this high, which the particles' paths fill.
const PIXELS: f32 = 720.0;

/// Of meshes, each can tell all that those before it can.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub(super) enum Kind {
    #[default]
    Still,
    Rigid,
    Deforming,
    Soup,
    Quads,
}

impl Kind {
    pub fn name(self) -> &'static str {
        ["still", "rigid", "deforming", "soup", "quads"][self as usize]
    }
}

#[derive(Clone, Default)]
pub(super) struct Frame {
    pub poses: Vec<Arc<Pose>>,
    pub pieces: Arc<Vec<Piece>>,
}

/// One layer, through all the frames.
#[derive(Default)]
pub(super) struct Part {
    /// Fit for a file's name.
    pub name: String,
    pub frames: Vec<Frame>,
    /// The first that was seen.
    pub pose: Option<Arc<Pose>>,
    pub materials: Vec<Material>,
    /// The name of the particles' shape, and how many frames it has.
    pub quad: Option<(&'static str, usize)>,
    pub additive: bool,
    pub unlit: bool,
    kind: Kind,
    /// The most in any frame.
    triangles: usize,
    slots: Slots,
    cloud: Option<String>,
    min_pixels: f32,
    /// The ids of the meshes that the last frame's poses are of.
    meshes: Vec<u64>,
}

#[derive(Default)]
pub(super) struct Recording {
    parts: Vec<Part>,
    /// By a layer's name, how many before it have that too, and whether it is of quads.
    numbers: HashMap<(String, usize, bool), usize>,
    left_out: BTreeSet<String>,
    frames: usize,
}

fn quad(shape: &Shape) -> Option<(&'static str, usize)> {
    let name = match shape {
        Shape::Sprite(texture) => return Some(("sprite", texture.frames)),
        Shape::Point => "point",
        Shape::Sphere => "sphere",
        Shape::Ring => "ring",
        Shape::Soft => "soft",
        Shape::Square => "square",
        Shape::Arrow => "arrow",
        Shape::Cell => "cell",
        Shape::Streak(_) => "streak",
        _ => return None,
    };
    Some((name, 1))
}

impl Recording {
    pub fn add(&mut self, scene: &Scene, state: &State) {
        for part in &mut self.parts {
            let cloud = part.cloud.as_deref().and_then(|name| state.cloud(name));
            part.slots.keep(|id| cloud.is_none_or(|cloud| cloud.row_of(id).is_some()));
        }
        let mut namesakes = HashMap::<&str, usize>::new();
        for layer in &scene.layers {
            let (quad, nth) = (quad(&layer.shape), namesakes.entry(&layer.name).or_default());
            *nth += 1;
            let meshes = match &layer.shape {
                // What has no faces yet stands as a point.
                Shape::Mesh(poses) if poses[0].area() == 0.0 => continue,
                Shape::Mesh(poses) => &poses[..],
                _ if quad.is_some() => &[],
                _ => {
                    self.left_out.insert(layer.name.clone());
                    continue;
                }
            };
            let key = (layer.name.clone(), *nth, quad.is_some());
            let number = *self.numbers.entry(key).or_insert_with(|| {
                self.parts.push(Part::new(layer, &self.parts, self.frames));
                self.parts.len() - 1
            });
            self.parts[number].add(layer, meshes, state);
        }
        self.frames += 1;
        for part in &mut self.parts {
            part.frames.resize_with(self.frames, Frame::default);
            part.judge();
        }
    }

    /// Whether `frames` frames could still fit. What is needed never shrinks.
    pub fn check(&self, frames: u32, side: u32) -> Result<(), String> {
        /// A frame's record, and a texture in two forms.
        const TEXEL_BYTES: usize = size_of::<Piece>() + 32;
        let mut vertices = 0;
        for part in &self.parts {
            let (name, kind) = (&part.name, part.kind.name());
            let layout = Layout::new(part.slots().max(1), frames, side)
                .map_err(|why| format!("`{name}` ({kind}) is too large: {why}"))?;
            memory::ask(layout.len(), TEXEL_BYTES).map_err(|why| format!("`{name}`: {why}"))?;
            vertices += part.vertices();
        }
        if vertices > VERTICES {
            return Err(format!(
                "the mesh has {vertices} vertices, and the limit is {VERTICES}; show fewer copies"
            ));
        }
        Ok(())
    }

    /// The parts that were ever seen, and any warnings.
    pub fn finish(mut self) -> (Vec<Part>, Vec<String>) {
        self.parts.retain(|part| part.pieces() > 0);
        self.parts.iter_mut().for_each(Part::give_widths);
        let why = "vertex animation holds meshes and particles, not lines, strands or fields";
        let left_out = self.left_out.iter().map(|name| format!("`{name}` is left out: {why}"));
        let mixed = self.parts.iter().filter(|it| it.kind == Kind::Soup && it.materials.len() > 1);
        let mixed = mixed.map(|Part { name, .. }| {
            format!("the faces of `{name}` change, so all of them get its first material")
        });
        let warnings = left_out.chain(mixed).collect();
        (self.parts, warnings)
    }
}

impl Part {
    fn new(layer: &Layer, others: &[Self], frames: usize) -> Self {
        let plain = |letter: char| if letter.is_ascii_alphanumeric() { letter } else { '_' };
        let stem = String::from_iter(layer.name.chars().take(48).map(plain));
        let numbered = (2..).map(|number| format!("{stem}_{number}"));
        let is_free = |name: &String| !others.iter().any(|it| it.name.eq_ignore_ascii_case(name));
        let quad = quad(&layer.shape);
        Self {
            name: [stem.clone()].into_iter().chain(numbered).find(is_free).unwrap_or_default(),
            frames: vec![Frame::default(); frames],
            kind: if quad.is_some() { Kind::Quads } else { Kind::Still },
            quad,
            additive: layer.additive,
            unlit: layer.unlit,
            cloud: layer.particles.as_ref().map(|members| members.cloud.clone()),
            ..Self::default()
        }
    }

    fn add(&mut self, layer: &Layer, meshes: &[Arc<Mesh>], state: &State) {
        let last = self.frames.last().cloned().unwrap_or_default();
        let mut poses: Vec<Arc<Pose>> = Vec::new();
        for (at, mesh) in meshes.iter().enumerate() {
            let same = last.poses.get(at).filter(|_| self.meshes.get(at) == Some(&mesh.id()));
            let like = last.poses.get(at).or(poses.first()).or(self.pose.as_ref());
            poses.push(same.cloned().unwrap_or_else(|| Pose::of(mesh, like)));
        }
        self.meshes = meshes.iter().map(|mesh| mesh.id()).collect();

        let members = layer.particles.as_ref();
        let members = members.and_then(|it| Some((state.cloud(&it.cloud)?.ids(), &it.rows)));
        let piece = |row: usize| {
            let piece = match self.quad {
                Some((_, frames)) => Piece::of_quad(layer, row, frames),
                None => Piece::of_mesh(layer, row),
            }?;
            let id = members.map_or(row as u64, |(ids, rows)| ids[rows.at(row)]);
            Some(Piece { slot: self.slots.of(id, piece.is_mirrored()), ..piece })
        };
        let pieces = shared((0..layer.count).filter_map(piece).collect(), Some(&last.pieces));
        if let (None, None, Some(first)) = (self.quad, &self.pose, pieces.first()) {
            self.pose = Some(first.pose(&poses).clone());
            self.materials = meshes[first.blend[0].0 as usize].materials().into();
        }
        self.min_pixels = self.min_pixels.max(layer.min_pixels);
        self.frames.push(Frame { poses, pieces });
    }

    /// Takes the last frame into account.
    fn judge(&mut self) {
        let (Some(first), Some(Frame { poses, pieces })) = (&self.pose, self.frames.last()) else {
            return;
        };
        let has_moved = !Arc::ptr_eq(pieces, &self.frames[0].pieces);
        let (mut least, mut triangles) = (if has_moved { Kind::Rigid } else { Kind::Still }, 0);
        let need = |pose: &Arc<Pose>| match () {
            () if pose == first => Kind::Still,
            () if pose.faces == first.faces => Kind::Deforming,
            () => Kind::Soup,
        };
        let needs = Vec::from_iter(poses.iter().map(need));
        for piece in pieces.iter() {
            triangles += piece.pose(poses).faces.triangles.len();
            for (pose, weight) in piece.blend {
                if weight > 0.0 && needs[pose as usize] > least {
                    least = needs[pose as usize];
                }
            }
        }
        if least > self.kind {
            self.kind = least;
        }
        self.triangles = self.triangles.max(triangles);
    }

    /// To particles that had theirs only in pixels.
    fn give_widths(&mut self) {
        let all = || self.frames.iter().flat_map(|frame| frame.pieces.iter());
        if self.quad.is_none() || all().all(|piece| piece.scale.x > 0.0) {
            return;
        }
        let reach = Bounds::of(all().map(|piece| piece.position)).size().max_element();
        let width = if reach > 0.0 { reach } else { 1.0 } * self.min_pixels / PIXELS;
        for frame in &mut self.frames {
            let bare = Arc::make_mut(&mut frame.pieces).iter_mut().filter(|it| it.scale.x == 0.0);
            bare.for_each(|piece| piece.scale = Vec3::splat(width));
        }
    }

    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The most that are alive at once, or a few more.
    pub fn pieces(&self) -> usize {
        self.slots.is_mirrored.len()
    }

    pub fn is_mirrored(&self, piece: usize) -> bool {
        self.slots.is_mirrored[piece]
    }

    pub fn vertices(&self) -> usize {
        match self.kind {
            Kind::Soup => 3 * self.triangles,
            Kind::Quads => 4 * self.pieces(),
            _ => self.pieces() * self.pose.as_ref().map_or(0, |pose| pose.faces.vertices),
        }
    }

    /// The texels of one frame.
    pub fn slots(&self) -> usize {
        match self.kind {
            Kind::Still => 0,
            Kind::Rigid | Kind::Quads => self.pieces(),
            Kind::Deforming | Kind::Soup => self.vertices(),
        }
    }
}
