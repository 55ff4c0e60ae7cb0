//! Closed surfaces round particles, and through a field's values.

mod bodies;
mod contour;
mod cubes;
mod density;
mod field;
mod points;
mod skin;

use skin::Carried;

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![points::node(), field::node()]
}

/// The inputs that paint a surface.
#[derive(Clone, Copy)]
struct Paint {
    colour: Input<Colour>,
    uv: Input<Vector>,
}

type Painted = (Option<Each<Colour>>, Option<Each<Vector>>);

impl Paint {
    fn new(node: &mut NodeType) -> Self {
        let colour = Port::colour("colour", "Read for each: the surface's colour near it.");
        let about = "Read for each: any two numbers, as X and Y, for Read Location to give back. \
            Left alone, any `uv`.";
        Self {
            colour: colour.or_attribute("colour").deferred().input(node),
            uv: Port::vector("uv", about).label("UV").deferred().input(node),
        }
    }

    /// What is neither wired nor an attribute is left out.
    fn read(self, cx: &mut NodeContext) -> Lowered<Painted> {
        let is_painted =
            self.colour.is_given(cx) || attributes::names(cx).any(|name| name == "colour");
        let colour = is_painted.then(|| self.colour.read(cx)).transpose()?;
        let uv = self.uv.read_if_given(cx)?.or_else(|| {
            let stored =
                attributes::find(cx, "uv").filter(|uv| uv.ty == Type::Vector && !uv.is_array());
            stored.map(|uv| Vector::from_vars(uv.vars()))
        });
        Ok((colour.map(Each), uv.map(Each)))
    }
}

/// A column for each component that is carried over, with the values of some rows. What is no
/// number would spread, so it counts as 0.
fn attributes_of(
    rows: impl Iterator<Item = usize> + Clone,
    velocity: &Given<Each<Vector>>,
    (colour, uv): &Given<Painted>,
) -> (Carried, Vec<Vec<f32>>) {
    let moves = velocity.0.iter().any(|part| part.shared() != Some(0));
    let carried = Carried { velocity: moves, colour: colour.is_some(), uv: uv.is_some() };
    let parts = velocity.0.iter().filter(|_| moves).chain(colour.iter().flat_map(|all| &all.0));
    let parts = parts.chain(uv.iter().flat_map(|all| &all.0[..2]));
    let sound = |value: f32| if value.abs() < 1e20 { value } else { 0.0 };
    (carried, parts.map(|part| rows.clone().map(|row| sound(part.at(row))).collect()).collect())
}
