//! What a curve encloses, for Curve Zone, and as a mesh.

use floe_graph_core::base::extras;
use floe_graph_core::geometry::curves::Curve;
use floe_graph_core::geometry::region::{Region, Rule};

use crate::prelude::*;

/// The ports that say which area is meant.
#[derive(Clone, Copy)]
pub struct Filling {
    curve: Input<kind::PerStep<kind::Curve>>,
    rule: Input<kind::Text>,
    tolerance: Input<kind::PerStep<Scalar>>,
}

impl Filling {
    /// `between` adds the node's own ports, which come after the curve.
    pub fn ports<T>(node: &mut NodeType, between: impl FnOnce(&mut NodeType) -> T) -> (Self, T) {
        let about = "Outlines that lie in one plane. An open one is closed by a straight line.";
        let (curve, own) = (Port::curve("curve", about).per_step(node), between(node));
        let about = "What is filled where outlines overlap: what the font or the drawing fills, all \
            that they wind round, or every other layer.";
        let rule = Port::choice("fill", &["as_drawn", "non_zero", "even_odd"], about).input(node);
        let about =
            "How far an edge may stray from its outline, as a share of that outline's size.";
        let tolerance = Port::scalar("tolerance", about).default(0.0005).range(0, 0.02).least(0);
        (Self { curve, rule, tolerance: tolerance.per_step(node) }, own)
    }

    pub fn read(self, cx: &mut NodeContext) -> Lowered<Shared<Region>> {
        extras::need("filling a curve").map_err(|why| cx.fail(why.to_string()))?;
        let rule = match &*self.rule.read(cx)? {
            "non_zero" => Rule::NonZero,
            "even_odd" => Rule::EvenOdd,
            _ => Rule::AsDrawn,
        };
        let arguments = (self.curve, self.tolerance).read(cx)?;
        cx.build(Enclose(rule), arguments)
    }
}

#[derive(Hash)]
struct Enclose(Rule);

impl Builder for Enclose {
    type Takes = (Shared<Curve>, Scalar);
    type Makes = Region;

    fn build(&self, (curve, tolerance): Given<Self::Takes>) -> Built<Self> {
        Ok(Region::new(&curve, self.0, tolerance)?.into())
    }
}

pub fn mesh_from_curve() -> NodeType {
    let about = "Fills the outlines of text or a drawing, as a sheet or as a closed solid.";
    let aliases = ["Fill Curve", "Extrude", "Text Mesh", "Curve to Mesh", "Logo"];
    let node = &mut NodeType::new("mesh_from_curve", "Mesh from Curve", about).aliases(&aliases);
    let (filling, depth) = Filling::ports(node, |node| {
        let about = "From back to front, half on either side of the curve. 0 gives a sheet.";
        Port::scalar("depth", about).default(0.2).range(0, 2).least(0).per_step(node)
    });
    let mesh = Port::geometry("mesh", "With normals and UVs.").output(node);
    node.gives(mesh, move |cx| {
        let arguments = (filling.read(cx)?, depth.read(cx)?);
        cx.make("Extrude", arguments, |(region, depth)| Ok(region.mesh(depth)?))
    })
}
