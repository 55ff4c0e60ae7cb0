//! What every link and face is born with.

use floe_graph_core::base::hash;

use crate::emit::birth::Birth;
use crate::emit::newborns::{christen, write};
use crate::prelude::*;

const ENDS: [&str; 3] = ["a", "b", "c"];

/// The inputs of a node that makes links or faces.
#[derive(Clone, Copy)]
pub struct Maker {
    pub cloud: Input<kind::Cloud>,
    on_birth: Input<kind::Execute>,
}

impl Maker {
    pub fn new(node: &mut NodeType, what: &str) -> Self {
        let cloud = Port::cloud("cloud", &format!("Where the {what} go: a cloud of their own."));
        let about = "Runs once for each, after its references are set.";
        Self { cloud: cloud.input(node), on_birth: Port::execute("on_birth", about).input(node) }
    }

    /// `ends` are the clouds that `action` names particles of, with [`connect`].
    pub fn emit<A: Action>(
        self,
        cx: &mut NodeContext,
        ends: &[usize],
        (action, arguments): (A, A::Takes),
        birth: impl FnOnce(&mut NodeContext) -> Lowered,
    ) -> Lowered {
        let cloud = self.cloud.read(cx)?;
        if ends.contains(&cloud) {
            let fault = "they need a cloud of their own; add a Cloud node, and type its name here";
            return Err(self.cloud.fail(cx, fault));
        }
        elements::emit(cx, cloud, action, arguments, |cx| {
            birth(cx)?;
            let mut places = Vec::new();
            for (name, &of) in ENDS.into_iter().zip(ends) {
                let ty = Value::from(Reference::to(cx, of, 0.into())?).ty;
                attributes::columns(cx, name, ty)?;
                let id = Int(attributes::find(cx, name).map_or(Var::ZERO, |end| end.vars()[0]));
                let position = |cx: &mut NodeContext| Ok(attributes::value(cx, "position"));
                let (place, _) = Reference::to(cx, of, id)?.read(cx, position)?;
                places.push(Vector::from_vars(place.vars()));
            }
            let sum = places.iter().fold(Vector::from(0.0), |sum, &place| sum + place);
            cx.set("position", sum * Scalar::from(1.0 / places.len() as f32))?;
            if let [a, b] = places[..] {
                cx.set("length", (b - a).length())?;
            }
            flow::with_local(cx, Birth::Plain, |cx| self.on_birth.run(cx));
            Ok(())
        })
    }
}

/// Gives birth to a particle for each list of ids.
pub fn connect<const N: usize>(
    step: &mut Step,
    stream: u32,
    ids: &[[i32; N]],
) -> Result<(), Fault> {
    let rows = step.cloud.grow(ids.len() as u64, step.particle_limit)?;
    christen(step.cloud, rows.clone(), hash::pair(step.clock.wrapped_step() as u32, stream), 0);
    for (end, name) in ENDS.into_iter().enumerate().take(N) {
        write(step.cloud, name, rows.clone(), |index| ids[index][end]);
    }
    Ok(())
}
