//! The triangle mesh: checked once, then immutable and shared.
//!
//! A moving mesh is a series of poses of one rest mesh. The poses share all that does not move.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use glam::{Affine3A, Vec2, Vec3, Vec4};

use super::lottery::Lottery;
use super::nearby::LazyNearby;
use super::partition::Partition;
use super::topology::Topology;
use super::tree::Tree;
use super::{Bounds, Material, Materials, normals};
use crate::base::limits::TRIANGLES;
use crate::base::memory::{self, NoRoom};

/// Coordinates stay below this, so that squared distances fit an `f32`.
const REACH: f32 = 1e12;
/// The most that a triangle or a vertex takes, with all that is built on demand.
const ITEM_BYTES: usize = 160;

/// What a mesh is made from. Each optional list is empty, or has one entry for each position.
#[derive(Clone, Debug, Default)]
pub struct MeshData {
    pub positions: Vec<Vec3>,
    /// Anticlockwise, seen from outside.
    pub triangles: Vec<[u32; 3]>,
    pub normals: Vec<Vec3>,
    /// (0, 0) is a picture's bottom left corner.
    pub uvs: Vec<Vec2>,
    /// Linear light, with a straight alpha.
    pub colours: Vec<Vec4>,
}

/// Why some data is not a mesh. Triangles and vertices are counted from 0.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum MeshError {
    #[error("the mesh has no faces; export it with its faces, not as points or lines")]
    NoFaces,
    #[error("the mesh has {0} triangles or vertices, and the limit is {most}", most = TRIANGLES)]
    TooLarge(usize),
    #[error("the mesh has {0} triangles; {1}")]
    NoRoom(usize, NoRoom),
    #[error("triangle {triangle} uses vertex {vertex}, but the mesh has only {count} vertices")]
    NoSuchVertex { triangle: usize, vertex: u32, count: usize },
    #[error("vertex {vertex} is at {position}; coordinates must be numbers within ±{REACH:e}")]
    OutOfReach { vertex: usize, position: Vec3 },
    #[error("the mesh has {expected} vertices, but {found} {what}")]
    WrongCount { what: &'static str, expected: usize, found: usize },
    #[error("a triangle has none of the mesh's materials")]
    NoMaterial,
}

/// What every pose of a mesh has in common.
///
/// The lazy parts are built from the rest positions, so it does not matter which pose asks first.
#[derive(Default)]
struct Rest {
    positions: Arc<[Vec3]>,
    normals: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    partition: OnceLock<Partition>,
    topology: OnceLock<Topology>,
    shading_groups: OnceLock<Vec<u32>>,
    /// For each vertex, one of its corners: triangle times three, plus 0, 1 or 2.
    vertex_corners: OnceLock<Vec<Option<u32>>>,
}

/// How every pose looks. A mesh that is painted anew keeps its [`Rest`].
#[derive(Clone)]
struct Paint {
    id: u64,
    uvs: Arc<[Vec2]>,
    colours: Vec<Vec4>,
    materials: Materials,
}

/// What is built for one pose when it is first needed.
#[derive(Default)]
pub(super) struct Derived {
    tree: OnceLock<Tree>,
    pub nearby: LazyNearby,
    area: OnceLock<f64>,
    areas: OnceLock<Lottery>,
    /// It takes queries to fill, so `scatter` does that.
    pub volume: OnceLock<Vec<(u32, bool)>>,
    smooth_normals: OnceLock<Vec<Vec3>>,
    shading_normals: OnceLock<Vec<Vec3>>,
}

/// One pose of a triangle mesh. It has at least one triangle, and finite positions.
pub struct Mesh {
    id: u64,
    rest: Arc<Rest>,
    paint: Arc<Paint>,
    positions: Arc<[Vec3]>,
    velocities: Vec<Vec3>,
    bounds: Bounds,
    pub(super) derived: Arc<Derived>,
}

impl Mesh {
    /// Checks the data. Triangles keep their order, and those with no area are kept too.
    pub fn new(data: MeshData) -> Result<Self, MeshError> {
        let MeshData { positions, triangles, mut normals, uvs, colours } = data;
        let count = positions.len();
        if triangles.is_empty() {
            return Err(MeshError::NoFaces);
        }
        Self::check_size(triangles.len(), count)?;
        for (triangle, corners) in triangles.iter().enumerate() {
            if let Some(&vertex) = corners.iter().find(|&&vertex| vertex as usize >= count) {
                return Err(MeshError::NoSuchVertex { triangle, vertex, count });
            }
        }
        let optional = [("normals", normals.len()), ("UVs", uvs.len()), ("colours", colours.len())];
        if let Some((what, found)) = optional.into_iter().find(|(_, n)| ![0, count].contains(n)) {
            return Err(MeshError::WrongCount { what, expected: count, found });
        }
        normals.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
        let rest = Rest { positions: positions.into(), normals, triangles, ..Rest::default() };
        let paint =
            Paint { id: fresh_id(), uvs: uvs.into(), colours, materials: Materials::default() };
        let positions = rest.positions.clone();
        Self::pose(Arc::new(rest), Arc::new(paint), positions)
    }

    /// This pose with other vertex colours, of which there may be none, and other materials.
    pub fn painted(&self, colours: Vec<Vec4>, materials: Materials) -> Result<Self, MeshError> {
        if !colours.is_empty() {
            self.check_count("colours", colours.len())?;
        }
        let Materials { list, indices } = &materials;
        let expected = if list.is_empty() { 0 } else { self.triangles().len() };
        if indices.len() != expected || indices.iter().any(|&at| at as usize >= list.len()) {
            return Err(MeshError::NoMaterial);
        }
        let uvs = self.paint.uvs.clone();
        Ok(self.with_paint(Arc::new(Paint { id: fresh_id(), uvs, colours, materials })))
    }

    /// This pose with its UVs multiplied.
    pub fn tiled(self, tiles: Vec2) -> Self {
        if tiles == Vec2::ONE {
            return self;
        }
        let uvs = self.paint.uvs.iter().map(|&uv| uv * tiles).collect();
        self.with_uvs(uvs)
    }

    /// This pose with UVs from 0 to 1 across the box of the mesh as it was made, seen from the
    /// front, the top or the right: along whichever way that is thinnest.
    pub fn projected(self) -> Self {
        let bounds = self.rest_pose().bounds;
        let (size, positions) = (bounds.size(), self.rest.positions.iter());
        let uv = |&position: &Vec3| {
            let Vec3 { x, y, z } = (position - bounds.min) / size.max(Vec3::splat(1e-20));
            match size.min_element() {
                least if least == size.z => Vec2::new(x, y),
                least if least == size.y => Vec2::new(x, 1.0 - z),
                _ => Vec2::new(1.0 - z, y),
            }
        };
        let uvs = positions.map(uv).collect();
        self.with_uvs(uvs)
    }

    fn with_uvs(mut self, uvs: Arc<[Vec2]>) -> Self {
        let paint = Arc::make_mut(&mut self.paint);
        (paint.id, paint.uvs, self.id) = (fresh_id(), uvs, fresh_id());
        self
    }

    /// This pose with the UVs, colours and materials of `other`, and so with its [`Self::rest_id`].
    /// `None` unless [`Self::painted`] has made that of a pose of the same mesh.
    pub fn painted_like(&self, other: &Self) -> Option<Self> {
        Arc::ptr_eq(&self.rest, &other.rest).then(|| self.with_paint(other.paint.clone()))
    }

    fn with_paint(&self, paint: Arc<Paint>) -> Self {
        Self {
            id: fresh_id(),
            rest: self.rest.clone(),
            paint,
            positions: self.positions.clone(),
            velocities: self.velocities.clone(),
            bounds: self.bounds,
            derived: self.derived.clone(),
        }
    }

    /// Whether a mesh of this size is within the limit, and there is memory to use it.
    pub(crate) fn check_size(triangles: usize, vertices: usize) -> Result<(), MeshError> {
        if triangles.max(vertices) > TRIANGLES {
            return Err(MeshError::TooLarge(triangles.max(vertices)));
        }
        memory::ask(triangles + vertices, ITEM_BYTES)
            .map_err(|cause| MeshError::NoRoom(triangles, cause))
    }

    fn pose(rest: Arc<Rest>, paint: Arc<Paint>, positions: Arc<[Vec3]>) -> Result<Self, MeshError> {
        let is_beyond = |p: &Vec3| !p.abs().cmplt(Vec3::splat(REACH)).all();
        if let Some(vertex) = positions.iter().position(is_beyond) {
            return Err(MeshError::OutOfReach { vertex, position: positions[vertex] });
        }
        let used = rest.triangles.as_flattened().iter().map(|&vertex| positions[vertex as usize]);
        let bounds = Bounds::of(used);
        let (velocities, derived) = Default::default();
        Ok(Self { id: fresh_id(), rest, paint, positions, velocities, bounds, derived })
    }

    /// The mesh as it was made, standing still.
    pub fn rest_pose(&self) -> Self {
        Self::pose(self.rest.clone(), self.paint.clone(), self.rest.positions.clone())
            .expect("it was checked when made")
    }

    /// The same triangles on other positions. A location means the same spot on both.
    pub fn deformed(&self, positions: Vec<Vec3>) -> Result<Self, MeshError> {
        self.check_count("positions", positions.len())?;
        Self::pose(self.rest.clone(), self.paint.clone(), positions.into())
    }

    /// A pose with every position transformed.
    pub fn transformed(&self, transform: Affine3A) -> Result<Self, MeshError> {
        self.deformed(self.positions.iter().map(|&p| transform.transform_point3(p)).collect())
    }

    /// This pose, with the velocities that brought it from `earlier` positions in `seconds`.
    pub fn moving_from(mut self, earlier: &[Vec3], seconds: f32) -> Result<Self, MeshError> {
        self.check_count("earlier positions", earlier.len())?;
        let velocity = |(&now, &then): (&Vec3, &Vec3)| {
            Some((now - then) / seconds).filter(|v| v.is_finite()).unwrap_or_default()
        };
        self.velocities = self.positions.iter().zip(earlier).map(velocity).collect();
        Ok(self)
    }

    /// A mesh that was just made, with normals that normalising once more could round otherwise.
    pub(super) fn with_exact_normals(mut self, normals: Vec<Vec3>) -> Self {
        Arc::get_mut(&mut self.rest).expect("it has no other pose yet").normals = normals;
        self
    }

    /// This pose, with a velocity for each vertex, or with none.
    pub(super) fn moving_at(self, velocities: Vec<Vec3>) -> Result<Self, MeshError> {
        if !velocities.is_empty() {
            self.check_count("velocities", velocities.len())?;
        }
        Ok(Self { velocities, ..self })
    }

    fn check_count(&self, what: &'static str, found: usize) -> Result<(), MeshError> {
        let expected = self.positions.len();
        (found == expected).then_some(()).ok_or(MeshError::WrongCount { what, expected, found })
    }

    /// Differs between any two poses, for caches. It is not the same from run to run.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// The same for all poses of one mesh, for caches of triangles, UVs, colours and materials.
    pub fn rest_id(&self) -> u64 {
        self.paint.id
    }

    #[inline]
    pub fn positions(&self) -> &[Vec3] {
        &self.positions
    }

    #[inline]
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.rest.triangles
    }

    /// Normals for shading, one for each vertex. Without them, shade each face flat.
    pub fn normals(&self) -> Option<&[Vec3]> {
        let given = present(&self.rest.normals)?;
        if Arc::ptr_eq(&self.positions, &self.rest.positions) {
            return Some(given);
        }
        let groups = &self.rest.shading_groups;
        let groups = groups.get_or_init(|| normals::shading_groups(&self.topology().welded, given));
        let average = || normals::averaged(&self.positions, self.triangles(), groups);
        Some(self.derived.shading_normals.get_or_init(average))
    }

    #[inline]
    pub fn uvs(&self) -> Option<&[Vec2]> {
        present(&self.paint.uvs)
    }

    #[inline]
    pub fn colours(&self) -> Option<&[Vec4]> {
        present(&self.paint.colours)
    }

    /// Empty if it has none.
    #[inline]
    pub fn materials(&self) -> &[Material] {
        &self.paint.materials.list
    }

    /// One for each triangle, into [`Self::materials`].
    #[inline]
    pub fn material_indices(&self) -> Option<&[u32]> {
        present(&self.paint.materials.indices)
    }

    /// Both of those, for a mesh with the same triangles.
    pub fn copy_materials(&self) -> Materials {
        self.paint.materials.clone()
    }

    /// Units per second, one for each vertex. A mesh that stands still has none.
    #[inline]
    pub fn velocities(&self) -> Option<&[Vec3]> {
        present(&self.velocities)
    }

    /// The box round the triangles; vertices that none uses do not count.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// Whether it is the whole outside of a convex body. It takes time for each vertex of each triangle.
    pub fn is_convex(&self) -> bool {
        let (topology, count) = (self.topology(), self.triangles().len());
        let slack = 1e-5 * self.bounds().diagonal();
        let faces_out = |triangle: usize| {
            let [a, b, c] = self.corners(triangle);
            let normal = (b - a).cross(c - a).normalize();
            self.positions.iter().all(|&vertex| (vertex - a).dot(normal) <= slack)
        };
        topology.is_oriented
            && (0..3 * count).all(|edge| topology.across(edge).is_some())
            && (0..count).all(faces_out)
    }

    #[inline]
    pub fn corners(&self, triangle: usize) -> [Vec3; 3] {
        self.rest.triangles[triangle].map(|vertex| self.positions[vertex as usize])
    }

    pub fn triangle_area(&self, triangle: usize) -> f64 {
        let [a, b, c] = self.corners(triangle).map(Vec3::as_dvec3);
        (b - a).cross(c - a).length() / 2.0
    }

    pub fn area(&self) -> f64 {
        let areas = (0..self.triangles().len()).map(|triangle| self.triangle_area(triangle));
        *self.derived.area.get_or_init(|| areas.sum())
    }

    /// Where its velocities say that it was.
    pub fn positions_before(&self, seconds: f32) -> impl Iterator<Item = Vec3> {
        let velocities =
            self.velocities().into_iter().flatten().chain(std::iter::repeat(&Vec3::ZERO));
        self.positions().iter().zip(velocities).map(move |(&at, &velocity)| at - velocity * seconds)
    }

    pub fn has_moved_since(&self, earlier: &Self) -> bool {
        self.id() != earlier.id()
            && (self.rest_id() == earlier.rest_id() || self.triangles() == earlier.triangles())
            && self.positions().len() == earlier.positions().len()
            && self.positions() != earlier.positions()
    }
}

/// The structures that are built on demand.
impl Mesh {
    /// One normal for each vertex, averaged across seams and hard edges too. It is zero where the
    /// faces cancel out.
    #[inline]
    pub fn smooth_normals(&self) -> &[Vec3] {
        self.derived.smooth_normals.get_or_init(|| {
            normals::averaged(&self.positions, self.triangles(), &self.topology().welded)
        })
    }

    pub(super) fn corner_of(&self, vertex: usize) -> Option<u32> {
        let corners = self.rest.vertex_corners.get_or_init(|| {
            let mut corners = vec![None; self.positions.len()];
            for (&vertex, corner) in self.triangles().as_flattened().iter().zip(0..) {
                corners[vertex as usize] = Some(corner);
            }
            corners
        });
        corners.get(vertex).copied().flatten()
    }

    #[inline]
    pub(super) fn partition(&self) -> &Partition {
        self.rest.partition.get_or_init(|| Partition::new(&self.rest.positions, self.triangles()))
    }

    #[inline]
    pub(super) fn topology(&self) -> &Topology {
        self.rest.topology.get_or_init(|| Topology::new(&self.rest.positions, self.triangles()))
    }

    pub(super) fn tree(&self) -> &Tree {
        self.derived.tree.get_or_init(|| Tree::fit(self.partition(), |index| self.corners(index)))
    }

    pub(super) fn areas(&self) -> &Lottery {
        let areas = (0..self.triangles().len()).map(|triangle| self.triangle_area(triangle));
        self.derived.areas.get_or_init(|| Lottery::new(areas.collect()))
    }
}

impl fmt::Debug for Mesh {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Mesh({} triangles, {} vertices)", self.triangles().len(), self.positions.len())
    }
}

fn present<T>(list: &[T]) -> Option<&[T]> {
    (!list.is_empty()).then_some(list)
}

fn fresh_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}
