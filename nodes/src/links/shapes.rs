//! Particles, links and faces from a mesh or a curve.

use floe_graph_core::base::limits;
use floe_graph_core::geometry::Mesh;
use floe_graph_core::geometry::curves::Curve;
use floe_graph_core::ir::Reduction;

use super::born::{Maker, connect};
use super::net::{Kind, Net};
use crate::emit::birth::Birth;
use crate::emit::burst::{Burst, Timing, delay};
use crate::emit::emitter::{Emitter, count_port};
use crate::emit::newborns::{write, write_component};
use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![from_mesh(), along_curve(), links(), faces()]
}

/// A mesh, or a curve and the points on each of its strands.
type Shape = (Option<Shared<Mesh>>, Option<(Shared<Curve>, Int)>);

#[derive(Debug, thiserror::Error)]
#[error("it would make {0} particles, and the limit is {1}")]
struct TooMany(usize, usize);

fn net(shape: Given<Shape>, limit: usize) -> Result<Net, TooMany> {
    match shape {
        (Some(mesh), _) => Ok(Net::of_mesh(&mesh)),
        (_, Some((curve, count))) => match curve.points().count() * count.max(0) as usize {
            points if points > limit => Err(TooMany(points, limit)),
            _ => Ok(Net::of_curve(&curve, count.max(0) as usize)),
        },
        (None, None) => Ok(Net::default()),
    }
}

/// The particles that an emitter has just made of a shape.
#[derive(Clone, Copy)]
struct Made {
    shape: Shape,
    cloud: usize,
    any: Bool,
    first_id: Int,
}

fn from_mesh() -> NodeType {
    let about = "A birth at each vertex of a mesh, in order, with its `uv` and `location`. \
        Vertices at one place become one particle.";
    let node = &mut NodeType::new("emit_vertices", "Emit from Vertices", about).aliases(&[
        "Mesh to Points",
        "Make Cloth",
        "Soft Body",
    ]);
    let mesh = Port::geometry("mesh", "As it stands at that moment.").per_step(node);
    emitter(node, move |cx| Ok((Some(mesh.read(cx)?), None)))
}

fn along_curve() -> NodeType {
    let about = "Births at even steps along a curve, from its start to its end. The X of their \
        `uv` goes from 0 to 1.";
    let node = &mut NodeType::new("emit_curve", "Emit along Curve", about).aliases(&[
        "Curve to Points",
        "Resample",
        "Make Rope",
    ]);
    let curve = Port::curve("curve", "It may have many strands.").per_step(node);
    let count = count_port("How many on each strand.", 50, 1000).per_step(node);
    emitter(node, move |cx| Ok((None, Some((curve, count).read(cx)?))))
}

fn emitter(
    node: &mut NodeType,
    shape: impl Fn(&mut NodeContext) -> Lowered<Shape> + Send + Sync + 'static,
) -> NodeType {
    let timing = delay(node);
    let emitter = Emitter::new(node, "Added to each one's place.");
    let about = "Wire Make Links and Make Faces here, to join the newborns as the shape does.";
    let joins = Port::execute("connect", about).input(node);
    node.runs(move |cx| {
        let (timing, shape, cloud) = (timing(cx)?, shape(cx)?, elements::own_cloud(cx));
        time::prevents_loop(cx, "it emits only once");
        let action = AtPoints(Burst { stream: random::stream(cx), repeats: false });
        let mut made = Made { shape, cloud, any: false.into(), first_id: 0.into() };
        elements::emit(cx, cloud, action, (timing, shape), |cx| {
            attributes::columns(cx, "uv", Type::Vector)?;
            if shape.0.is_some() {
                attributes::columns(cx, "location", Type::Location)?;
            }
            let (id, all) = (elements::id(cx).0, true.into());
            made.first_id = Int(elements::reduce(cx, Reduction::IntMin, id, all)?);
            made.any = Int::from(0).less(Int(elements::reduce(
                cx,
                Reduction::IntSum,
                Var::constant(1),
                all,
            )?));
            [made.first_id.0, made.any.0].into_iter().for_each(|var| flow::keep(cx, var));
            emitter.at_birth(cx, Birth::Event)
        })?;
        flow::with_local(cx, made, |cx| joins.run(cx));
        Ok(())
    })
}

struct AtPoints(Burst);

impl Action for AtPoints {
    type Takes = (Timing, Shape);

    fn run(&self, step: &mut Step, (timing, shape): Given<Self::Takes>) -> Result<(), Fault> {
        let mut made = Net::default();
        let rows = self.0.fire_lazily(step, timing, |limit| {
            made = net(shape, limit)?;
            Ok(made.points.len() as u64)
        })?;
        for axis in 0..3 {
            write_component(step.cloud, "position", axis, rows.clone(), |at| made.points[at][axis]);
            write_component(step.cloud, "uv", axis, rows.clone(), |at| made.uvs[at][axis]);
        }
        if let Some(mesh) = shape.0 {
            let place = |at: usize| mesh.vertex_location(made.vertices[at]);
            write(step.cloud, "location", rows.clone(), |at| place(at).triangle);
            write_component(step.cloud, "location", 1, rows.clone(), |at| place(at).u);
            write_component(step.cloud, "location", 2, rows, |at| place(at).v);
        }
        Ok(())
    }
}

/// The shape, whether to connect its particles now, and the id of the first.
type Joining = (Shape, Bool, Int);

fn joining(cx: &mut NodeContext) -> Lowered<(Joining, usize)> {
    let Some(made) = flow::local::<Made>(cx) else {
        return Err(cx.fail("wire it to the Connect of Emit from Vertices or Emit along Curve"));
    };
    Ok(((made.shape, made.any & flow::once_per_step(cx)?, made.first_id), made.cloud))
}

fn links() -> NodeType {
    let about = "Links the newborns of a mesh or a curve. Each link has `a`, `b`, its `length`, \
        and a `kind`: 0 along an edge, 1 across a quad, 2 straight on past the particle \
        `via`.";
    let node = &mut NodeType::new("make_links", "Make Links", about).aliases(&[
        "Constraints",
        "Edges",
        "Springs",
    ]);
    let maker = Maker::new(node, "links");
    let shear = Port::bool("shear", "Make those of kind 1.").default(true).per_step(node);
    let bend = Port::bool("bend", "Make those of kind 2.").default(true).per_step(node);
    node.runs(move |cx| {
        let ((joining, cloud), wanted) = (joining(cx)?, (shear, bend).read(cx)?);
        maker.emit(cx, &[cloud; 2], (Links(random::stream(cx)), (joining, wanted)), |cx| {
            let via = Value::from(Reference::to(cx, cloud, 0.into())?).ty;
            attributes::columns(cx, "via", via)?;
            attributes::columns(cx, "kind", Type::Integer).map(drop)
        })
    })
}

struct Links(u32);

impl Action for Links {
    type Takes = (Joining, (Bool, Bool));

    fn run(&self, step: &mut Step, given: Given<Self::Takes>) -> Result<(), Fault> {
        let ((shape, runs, first), (shear, bend)) = given;
        let mut links =
            if runs { net(shape, limits::PARTICLES_AT_MOST)?.links() } else { Vec::new() };
        links.retain(|link| (shear || link.0 != Kind::Shear) && (bend || link.0 != Kind::Bend));
        let ids = links.iter().map(|link| link.1.map(|point| first.wrapping_add_unsigned(point)));
        connect(step, self.0, &Vec::from_iter(ids))?;
        let rows = step.cloud.first_newborn()..step.cloud.len();
        let via = |at: usize| links[at].2.map_or(-1, |point| first.wrapping_add_unsigned(point));
        write(step.cloud, "via", rows.clone(), via);
        write(step.cloud, "kind", rows, |at| links[at].0 as i32);
        Ok(())
    }
}

fn faces() -> NodeType {
    let about = "Makes a face, with `a`, `b` and `c`, for each triangle of the mesh that the \
        newborns came from.";
    let node = &mut NodeType::new("make_faces", "Make Faces", about).aliases(&["Triangles"]);
    let maker = Maker::new(node, "faces");
    node.runs(move |cx| {
        let (joining, cloud) = joining(cx)?;
        if joining.0.0.is_none() {
            return Err(cx.fail("a curve has no faces; wire it to Emit from Vertices"));
        }
        maker.emit(cx, &[cloud; 3], (Faces(random::stream(cx)), joining), |_| Ok(()))
    })
}

struct Faces(u32);

impl Action for Faces {
    type Takes = Joining;

    fn run(&self, step: &mut Step, (shape, runs, first): Given<Joining>) -> Result<(), Fault> {
        let faces = if runs { net(shape, 0)?.faces } else { Vec::new() };
        let ids = faces.iter().map(|face| face.map(|point| first.wrapping_add_unsigned(point)));
        connect(step, self.0, &Vec::from_iter(ids))
    }
}
