//! Fields: clouds whose rows are the voxels of a box. All are laid out as a step begins, so a field
//! has one lattice throughout a step, for the clouds above it too.

use std::marker::PhantomData;

use glam::Vec3;

use super::attributes::{self, add};
use super::library::{NodeType, Port};
use super::{Inputs, Lowered, NodeContext, elements, flow, loops, random};
use crate::base::hash;
use crate::base::memory::{self, NoRoom};
use crate::base::types::Type;
use crate::document::attributes::DEAD;
use crate::document::{Handle, Node};
use crate::geometry::field::{Beyond, Edge, Lattice, Padded};
use crate::ir::{Bool, Domain, Elements, Int, Op, Scalar, Var, Vector};
use crate::program::{Action, Builder, Built, Fault, Given, Held, Remembers, Shared, Step};

/// Whether a voxel has run its field's On Birth.
const STARTED: &str = ".started";

/// A field as it lies in this step.
#[derive(Clone, Copy)]
pub struct Field {
    pub cloud: usize,
    pub lattice: Shared<Lattice>,
    /// A voxel's width.
    pub voxel: Scalar,
    /// Whether it is known to be 2D, so that nothing along Z need be computed.
    pub flat: bool,
    /// Which axes are wrapped.
    pub wraps: [bool; 3],
}

impl Field {
    /// All its voxels' values of `var`, which must have been read for those, for a kernel.
    pub fn padded(self, cx: &NodeContext, var: Var, beyond: Beyond) -> Shared<Padded> {
        cx.compiler.look();
        let domain = Domain { elements: Elements::Cloud(self.cloud), epoch: cx.compiler.epoch };
        Shared(add(Op::Padded(domain, beyond), &[var]), PhantomData)
    }

    /// Runs `lower`, which may only read, for its voxels, and checks that it gives one value each.
    pub fn read<T: Into<super::Value> + Copy>(
        self,
        cx: &mut NodeContext,
        lower: impl FnOnce(&mut NodeContext) -> Lowered<T>,
    ) -> Lowered<T> {
        elements::among(cx, Elements::Cloud(self.cloud), |cx| {
            let value = lower(cx)?;
            attributes::check_own(cx, value.into()).map(|()| value)
        })
    }
}

/// The field whose voxels the node is read for.
pub fn own(cx: &mut NodeContext) -> Lowered<Field> {
    match elements::current(cx) {
        Elements::Cloud(cloud) if cx.compiler.program.clouds[cloud].is_field => of(cx, cloud),
        _ => Err(cx.fail(
            "it works on voxels, so it must be read in the steps of a Field, or through a Sample \
             Field",
        )),
    }
}

pub fn of(cx: &mut NodeContext, cloud: usize) -> Lowered<Field> {
    cx.compiler.look();
    let clouds = &cx.compiler.program.clouds;
    let name = &clouds[cloud].name;
    let fault = match cx.compiler.fields.get(&cloud) {
        Some(&field) => return field,
        None if !clouds[cloud].is_field => {
            let fields = clouds.iter().filter(|of| of.is_field).map(|of| format!("`{}`", of.name));
            match &*fields.collect::<Vec<_>>().join(", ") {
                "" => format!("`{name}` is a cloud of particles, and the graph has no field"),
                fields => format!(
                    "it works on a field, such as {fields}, and `{name}` is a cloud of particles"
                ),
            }
        }
        None => format!("the field `{name}` is not laid out yet; list it earlier in `clouds`"),
    };
    Err(cx.fail(fault))
}

/// Refuses what would move or delete a voxel.
pub(super) fn check_writable(cx: &mut NodeContext, name: &str) -> Lowered {
    let fault = match name {
        "position" => "voxels stay where they are; to move what they hold, use Advect",
        DEAD => "voxels cannot be deleted; set what they hold to 0",
        _ => return Ok(()),
    };
    match elements::current(cx).cloud() {
        Some(cloud) if cx.compiler.program.clouds[cloud].is_field => Err(cx.fail(fault)),
        _ => Ok(()),
    }
}

pub(super) fn root() -> NodeType {
    let about = "A box of voxels, and what they do. Get, Set and all the math work on each voxel \
        as on a particle that stays at its centre.";
    let aliases = ["Volume", "Voxel Grid", "VDB", "Domain", "Container"];
    let node = &mut NodeType::new(Node::FIELD, "Field", about).aliases(&aliases);
    let about = "Of the box. It may move, by whole voxels, and those that stay keep their values.";
    let centre = Port::vector("centre", about).handle(Handle::Position).per_step(node);
    let about = "Of the box, which comes as near to it as whole voxels can.";
    let size =
        Port::vector("size", about).default([2, 2, 2]).least(0).handle(Handle::Size).per_step(node);
    let voxel = Port::scalar("voxel", "The width of one.").default(0.05).range(0.01, 1).least(0);
    let voxel = voxel.per_step(node);
    let about = "One layer, parallel to XY, which stands for any depth.";
    let flat = Port::bool("flat", about).label("2D").fixed(node);
    let about = "Closed is a wall. Past an open edge all is 0, and air comes and goes. Wrapped joins \
        it to the opposite one.";
    let mut edge = |id| Port::choice(id, &["closed", "open", "wrapped"], about).input(node);
    let edges = [["left", "right"], ["bottom", "top"], ["back", "front"]];
    let edges = edges.map(|ids| ids.map(&mut edge));
    let about = "Runs once for each new voxel, before any cloud's steps.";
    let on_birth = Port::execute(Port::ON_BIRTH, about).input(node);
    Port::execute(Node::STEPS, "Run from top to bottom in every substep.").input(node);
    node.lowers(move |cx| {
        let edge = |name: String| match &*name {
            "open" => Edge::Open,
            "wrapped" => Edge::Wrapped,
            _ => Edge::Closed,
        };
        let (edges, flat) = (edges.read(cx)?.map(|names| names.map(edge)), flat.read(cx)?);
        let (centre, mut size, voxel) = (centre, size, voxel).read(cx)?;
        if flat {
            size.0[2] = 0.0.into();
        }
        // A size that is known now is refused now, so that `floe check` reports it.
        if let ([Some(x), Some(y), Some(z)], Some(voxel)) =
            (size.vars().map(Var::known), voxel.0.known())
        {
            let lattice = Lattice::new(Vec3::ZERO, Vec3::new(x, y, z), voxel, edges);
            lattice.map_err(|error| cx.fail(error))?;
        }
        let lattice = cx.build(Measure(edges), (centre, size, voxel))?;
        let stream = random::stream(cx);
        cx.act(LayOut { stream }, lattice)?;
        let (cloud, wraps) = (elements::own_cloud(cx), edges.map(|of| of.contains(&Edge::Wrapped)));
        cx.compiler.fields.insert(cloud, Ok(Field { cloud, lattice, voxel, flat, wraps }));
        if !on_birth.is_given(cx) {
            return Ok(());
        }
        let may_have_new = has_changed(cx, lattice);
        loops::only_if(cx, may_have_new, |cx| {
            let is_new = !cx.get::<Bool>(STARTED)?;
            flow::run_where(cx, &[(is_new, on_birth)])?;
            cx.set(STARTED, Bool::from(true))
        })
    })
}

/// Whether the lattice is another than in the last step.
fn has_changed(cx: &mut NodeContext, lattice: Shared<Lattice>) -> Bool {
    let now: Int = cx.query("Stamp", lattice, |lattice| {
        let place = lattice.corner.extend(lattice.voxel).to_array().map(f32::to_bits);
        (place.into_iter().chain(lattice.size.map(|count| count as u32)).fold(0, hash::pair) | 1)
            as i32
    });
    let name = format!(".lattice {}", cx.compiler.program.clouds[cx.compiler.cloud()].name);
    let before = cx.compiler.kept(&name).map_or(0.into(), |kept| Int(kept.vars()[0]));
    cx.compiler.schema.declare_variable(&name, Type::Integer);
    cx.compiler.variables.insert(name, now.into());
    !now.equals(before)
}

#[derive(Hash)]
struct Measure([[Edge; 2]; 3]);

impl Builder for Measure {
    type Takes = (Vector, Vector, Scalar);
    type Makes = Lattice;
    const REMEMBERS: Remembers<Self::Makes> = Remembers::AS_STATE;

    fn build(&self, (centre, size, voxel): Given<Self::Takes>) -> Built<Self> {
        Ok(Lattice::new(centre, size, voxel, self.0)?.into())
    }

    fn rebuild(&self, given: Given<Self::Takes>, previous: Held<Lattice>) -> Built<Self> {
        let lattice = self.build(given)?.in_step_with(&previous);
        Ok(if lattice == *previous { previous.keep() } else { lattice.into() })
    }
}

struct LayOut {
    stream: u32,
}

#[derive(Debug, thiserror::Error)]
#[error("the field has {} × {} × {} voxels, and {why}; make them wider", size[0], size[1], size[2])]
struct TooLarge {
    size: [usize; 3],
    why: NoRoom,
}

impl Action for LayOut {
    type Takes = Shared<Lattice>;

    fn run(&self, step: &mut Step, lattice: Given<Self::Takes>) -> Result<(), Fault> {
        /// Each column may be copied once and computed once more, and a solver needs some too.
        const WORKING: usize = 5;
        if step.cloud.lattice() == Some(&*lattice) {
            return Ok(());
        }
        memory::ask(lattice.len(), step.cloud.bytes_for_each() * WORKING)
            .map_err(|why| TooLarge { size: lattice.size, why })?;
        Ok(step.cloud.lay_out(*lattice, self.stream)?)
    }
}
