//! What a draw node can learn of the meshes behind its wire.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::{Arc, OnceLock};

use floe_graph_core::base::{limits, memory};
use floe_graph_core::geometry::{Mesh, MeshError};
use glam::Vec3;

use crate::prelude::*;

#[derive(Default)]
pub struct Behind {
    /// The clouds that they are made of.
    pub clouds: Vec<usize>,
    /// Those that need not be made in the step.
    put_off: Vec<(Var, Shared<Later>)>,
}

impl Behind {
    pub fn later(&self, mesh: Shared<Mesh>) -> Option<Shared<Later>> {
        self.put_off.iter().find(|(known, _)| *known == mesh.0).map(|&(_, later)| later)
    }
}

struct Watch(Rc<RefCell<Behind>>);

/// The ways in which the meshes face that lie as their files have them.
struct Ways(Rc<RefCell<Vec<(Var, Vec3)>>>);

/// Runs `read`, and tells of the meshes that it has read.
pub fn watch<R>(cx: &mut NodeContext, read: impl FnOnce(&mut NodeContext) -> R) -> (R, Behind) {
    let behind = Rc::new(RefCell::default());
    (flow::with_local(cx, Watch(Rc::clone(&behind)), read), behind.take())
}

/// Reads a mesh, with the way that it faces if it comes straight from a file.
pub fn facing(
    cx: &mut NodeContext,
    read: impl FnOnce(&mut NodeContext) -> Lowered<Shared<Mesh>>,
) -> Lowered<(Shared<Mesh>, Option<Vec3>)> {
    let ways = Rc::new(RefCell::default());
    let (mesh, _) = watch(cx, |cx| flow::asking(cx, Ways(Rc::clone(&ways)), read));
    let mesh = mesh?;
    Ok((mesh, ways.take().iter().find(|(known, _)| *known == mesh.0).map(|it| it.1)))
}

/// Tells which way a mesh faces, if that is being asked.
pub fn faces(
    cx: &mut NodeContext,
    mesh: Shared<Mesh>,
    way: impl FnOnce(&mut NodeContext) -> Lowered<Vec3>,
) -> Lowered {
    if let Some(ways) = flow::asked::<Ways>(cx) {
        let way = way(cx)?;
        ways.0.borrow_mut().push((mesh.0, way));
    }
    Ok(())
}

/// Says that a cloud shows as part of a mesh.
pub fn made_of(cx: &mut NodeContext, cloud: usize) {
    if let Some(watch) = flow::local::<Watch>(cx) {
        watch.0.borrow_mut().clouds.push(cloud);
    }
}

/// A mesh that is made when it is first asked for. If it is only drawn, that is when a scene is
/// listed, so substeps and frames that nobody sees do without it.
pub struct Later {
    make: Box<dyn Fn() -> Result<Mesh, MeshError> + Send + Sync>,
    made: OnceLock<Result<Arc<Mesh>, MeshError>>,
}

impl Later {
    /// One with so many triangles `at_most` that it could fail is made now, since a scene cannot
    /// report that.
    pub fn new(
        at_most: usize,
        make: impl Fn() -> Result<Mesh, MeshError> + Send + Sync + 'static,
    ) -> Result<Self, MeshError> {
        let later = Self { make: Box::new(make), made: OnceLock::new() };
        if Self::could_fail(at_most) {
            later.mesh()?;
        }
        Ok(later)
    }

    pub fn could_fail(triangles: usize) -> bool {
        const BYTES: usize = 240;
        triangles > limits::TRIANGLES || memory::ask(triangles, BYTES).is_err()
    }

    pub fn mesh(&self) -> Result<Arc<Mesh>, MeshError> {
        self.made.get_or_init(|| (self.make)().map(Arc::new)).clone()
    }
}

/// The mesh for a wire. It is built in the step only if more than Draw Mesh reads it.
pub fn when_needed(
    cx: &mut NodeContext,
    later: Shared<Later>,
    cloud: usize,
) -> Lowered<Shared<Mesh>> {
    let mesh = cx.build(MakeMesh, later)?;
    made_of(cx, cloud);
    if let Some(watch) = flow::local::<Watch>(cx) {
        watch.0.borrow_mut().put_off.push((mesh.0, later));
    }
    Ok(mesh)
}

/// There may be none, or one for each vertex.
pub fn with_velocities(mesh: Mesh, velocities: &[Vec3]) -> Result<Mesh, MeshError> {
    /// Over so long a time, next to nothing is lost to the rounding of positions.
    const SECONDS: f32 = 1_048_576.0;
    if velocities.iter().all(|&velocity| velocity == Vec3::ZERO) {
        return Ok(mesh);
    }
    let earlier = mesh.positions().iter().zip(velocities).map(|(&at, &by)| at - by * SECONDS);
    let earlier = Vec::from_iter(earlier);
    mesh.moving_from(&earlier, SECONDS)
}

#[derive(Hash)]
struct MakeMesh;

impl Builder for MakeMesh {
    type Takes = Shared<Later>;
    type Makes = Mesh;

    fn build(&self, later: Given<Self::Takes>) -> Built<Self> {
        // Another pose of the one that may be drawn, with which it shares all that is large.
        let mesh = later.mesh()?;
        Ok(with_velocities(mesh.rest_pose(), mesh.velocities().unwrap_or_default())?.into())
    }
}
