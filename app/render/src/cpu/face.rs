//! What one triangle of one copy of a mesh looks like, before it is lit.

use glam::{Mat3, Mat4, Vec2, Vec3, Vec4};

use floe_graph_core::geometry::Mesh;
use floe_nodes::scene::Layer;

use super::light::Lighting;
use super::survey::Detail;
use crate::coat::{Coat, Finish, Skin};

/// The cosine of the angle from its face past which a vertex normal is taken to straddle a crease.
const CREASE: f32 = 0.75;

/// What all rows of a layer of meshes share.
pub(super) struct Model<'a> {
    pub layer: &'a Layer,
    /// Has all that its poses share.
    pub mesh: &'a Mesh,
    /// As it was a frame ago, for a survey.
    pub before: Option<Layer>,
    pub coats: Vec<Coat>,
    pub has_clear_parts: bool,
    pub lighting: Option<&'a Lighting<'a>>,
}

/// One row of a layer of model.
pub(super) struct Placed {
    /// The layer's index among the staged ones.
    pub layer: usize,
    pub row: usize,
    /// These take its normals and its vertices into the camera's axes.
    pub turn: Mat3,
    pub local: Mat4,
    pub colour: Vec4,
}

/// How much a spot is of each corner, and how that changes across and down.
type Spot = (Vec3, [Vec3; 2]);

pub(super) struct Face<'a> {
    model: &'a Model<'a>,
    pub copy: &'a Placed,
    mesh: &'a Mesh,
    vertices: [usize; 3],
    coat: &'a Coat,
}

impl<'a> Face<'a> {
    #[inline]
    pub fn new(model: &'a Model<'a>, copy: &'a Placed, triangle: usize) -> Self {
        let ([a, b, c], mesh) = (model.mesh.triangles()[triangle], model.mesh);
        let coat = &model.coats[mesh.material_indices().map_or(0, |all| all[triangle] as usize)];
        Self { model, copy, mesh, vertices: [a as usize, b as usize, c as usize], coat }
    }

    /// Its corners' places and their normals.
    #[inline]
    pub fn corners(&self) -> [Mat3; 2] {
        let Placed { row, turn, local, .. } = self.copy;
        let Some(posed) = self.model.layer.posed(*row) else { return [Mat3::ZERO; 2] };
        let [i, j, k] = self.vertices;
        let (a, b, c) = (posed.position(i), posed.position(j), posed.position(k));
        let face = (b - a).normalize_or_zero().cross(c - a).normalize_or(Vec3::Z);
        let normal = |vertex: usize| match posed.mesh().normals().zip(posed.normal(vertex)) {
            Some((now, normal)) if now[vertex].dot(face).abs() > CREASE => {
                *turn * normal * normal.dot(face).signum()
            }
            _ => *turn * face,
        };
        let place = |corner: Vec3| local.transform_point3(corner);
        [
            Mat3::from_cols(place(a), place(b), place(c)),
            Mat3::from_cols(normal(i), normal(j), normal(k)),
        ]
    }

    /// Those of its vertices.
    #[inline]
    pub fn alphas(&self) -> Vec3 {
        let colours = self.mesh.colours().filter(|_| self.model.has_clear_parts);
        colours.map_or(Vec3::ONE, |all| {
            Vec3::from(self.vertices.map(|vertex| all[vertex].w)).saturate()
        })
    }

    pub fn is_clear(&self) -> bool {
        self.coat.is_clear
    }

    /// A clear texture's empty parts must not hide the surface behind them.
    pub fn has_holes(&self) -> bool {
        self.coat.cutoff.is_some() || self.coat.is_clear
    }

    pub fn is_there(&self, spot: Spot) -> bool {
        let cutoff = self.coat.cutoff.unwrap_or(Coat::FAINTEST);
        self.coat.colour.as_ref().is_none_or(|skin| self.sample(skin, spot).w >= cutoff)
    }

    #[inline]
    fn sample(&self, skin: &Skin, (weights, [across, down]): Spot) -> Vec4 {
        let uvs = self.mesh.uvs();
        let [a, b, c] = self.vertices.map(|vertex| uvs.map_or(Vec2::ZERO, |uvs| uvs[vertex]));
        let uv = |weights: Vec3| a * weights.x + b * weights.y + c * weights.z;
        skin.at(uv(weights), [uv(across), uv(down)])
    }

    /// Its vertices' premultiplied colours, each with how clear it is in place of its alpha.
    #[inline]
    pub fn painted(&self) -> Option<[Vec4; 3]> {
        self.mesh.colours()?;
        let (colours, alphas) =
            (self.model.layer.posed(self.copy.row)?.mesh().colours()?, self.alphas());
        let paint = |corner: usize| {
            (colours[self.vertices[corner]].truncate() * alphas[corner])
                .extend(1.0 - alphas[corner])
        };
        Some([paint(0), paint(1), paint(2)])
    }

    pub fn is_textured(&self) -> bool {
        self.coat.colour.is_some()
    }

    /// What its texture multiplies its colour by.
    #[inline]
    pub fn texel(&self, spot: Spot) -> Vec4 {
        let own = self.coat.colour.as_ref().map_or(Vec4::ONE, |skin| self.sample(skin, spot));
        if self.coat.is_clear { own } else { (own / own.w.max(1e-3)).with_w(1.0) }
    }

    pub fn is_lit(&self) -> bool {
        !(self.model.layer.unlit || self.coat.unlit)
    }

    pub fn finish(&self) -> Finish {
        self.coat.finish
    }

    pub fn glows(&self) -> bool {
        self.coat.emission != Vec3::ZERO
    }

    pub fn glow(&self, spot: Spot) -> Vec3 {
        let skin = self.coat.emission_skin.as_ref();
        skin.map_or(Vec3::ONE, |skin| self.sample(skin, spot).truncate()) * self.coat.emission
    }

    /// 0 if it is additive, and otherwise 1.
    pub fn hiding(&self) -> f32 {
        if self.model.layer.additive { 0.0 } else { 1.0 }
    }

    pub fn detail(&self, weights: Vec3, point: Vec3, normal: Vec3) -> Detail {
        let row = self.copy.row;
        let place = |layer: &Layer| {
            let posed = layer.posed(row)?;
            let [a, b, c] = self.vertices.map(|vertex| posed.position(vertex));
            Some(layer.placing(row).transform_point3(Mat3::from_cols(a, b, c) * weights))
        };
        let both = place(self.model.layer).zip(self.model.before.as_ref().and_then(place));
        Detail { point, normal, way: both.map_or(Vec3::ZERO, |(now, then)| now - then), row }
    }
}
