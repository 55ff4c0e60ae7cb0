//! The nodes that make a curve.

use floe_graph_core::geometry::curves::{Curve, Strand};
use floe_graph_core::io::import::{read_strands, shows_text};

use super::curve_port;
use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![through_points(), from_file(), transform()]
}

fn through_points() -> NodeType {
    let about = "A smooth curve that passes through every point. As a route, those points are its \
        waypoints.";
    let node =
        NodeType::new("curve_through_points", "Curve through Points", about).duty(Duty::Route);
    let node =
        &mut node.aliases(&["Fit Curve", "Spline", "Catmull-Rom", "Path", "Route", "Waypoints"]);
    let points = Port::points("points", "What it passes through, in order.");
    let points = points.default([[-2, 0, 0], [0, 1, 0], [2, 0, 0]]).input(node);
    let about = "0 joins the points with straight lines.";
    let smoothness = Port::scalar("smoothness", about).default(1).range(0, 1).per_step(node);
    let closed = Port::bool("closed", "Go on from the last point to the first.").per_step(node);
    let curve = curve_port().output(node);
    node.gives(curve, move |cx| {
        let rows = points.read(cx)?;
        if rows.iter().all(|point| *point == rows[0]) {
            return Err(points.fail(cx, "a curve needs at least two different points"));
        }
        let arguments = (smoothness, closed).read(cx)?;
        cx.build(Through(bytemuck::cast_slice(&rows).into()), arguments)
    })
}

/// The points' bits.
#[derive(Hash)]
struct Through(Vec<u32>);

impl Builder for Through {
    type Takes = (Scalar, Bool);
    type Makes = Curve;

    fn build(&self, (smoothness, closed): Given<Self::Takes>) -> Built<Self> {
        Ok(Curve::new([Strand::through(bytemuck::cast_slice(&self.0), smoothness, closed)])?.into())
    }
}

#[derive(Debug, thiserror::Error)]
#[error("there is no strand {0}; the file has {1}")]
struct NoStrand(i32, usize);

fn from_file() -> NodeType {
    let about = "The lines of an OBJ file, or the outlines of an SVG drawing, upright and with its \
        bottom left corner at the origin.";
    let node = NodeType::new("curve_from_file", "Curve from File", about);
    let node = &mut node.aliases(&["Import Curve", "SVG Path"]).duty(Duty::Opens(&["svg"]));
    let path = Port::path("path", "An .obj or .svg file.").input(node);
    let about = "Which of the file's unbroken lines, from 1; 0 takes them all, one after another.";
    let strand = Port::integer("strand", about).range(0, 10).per_step(node);
    let about = "Read a drawing that shows text, and leave the text out.";
    let (skip_text, curve) =
        (Port::bool("skip_text", about).fixed(node), curve_port().output(node));
    node.gives(curve, move |cx| {
        if !skip_text.read(cx)? && cx.load(path, shows_text)?.0 {
            let message = "the drawing shows text, which Floe does not read from it; convert it to \
                outlines, or turn on Skip Text";
            return Err(path.fail(cx, message));
        }
        let strands = cx.load(path, read_strands)?;
        let arguments = (cx.ready(strands)?, strand.read(cx)?);
        cx.make("OfStrands", arguments, |(strands, which)| {
            let chosen = match which as usize {
                0 => &strands[..],
                at => strands.get(at - 1..at).ok_or(NoStrand(which, strands.len()))?,
            };
            Ok(Curve::new(chosen.iter().cloned())?)
        })
    })
}

fn transform() -> NodeType {
    let about = "Scales, turns and then moves a curve, with its gates.";
    let node = &mut NodeType::new("transform_curve", "Transform Curve", about);
    let inputs = (
        curve_port().per_step(node),
        Port::scalar("scale", "About its origin.").default(1).range(0, 10).per_step(node),
        Port::rotation("rotation", "About its origin.").per_step(node),
        Port::vector("position", "Where its origin goes.").handle(Handle::Position).per_step(node),
    );
    let curve = curve_port().output(node);
    node.gives(curve, move |cx| {
        let arguments = inputs.read(cx)?;
        cx.make("TransformCurve", arguments, |(curve, scale, rotation, position)| {
            Ok(curve.transformed(scale, rotation, position)?)
        })
    })
}
