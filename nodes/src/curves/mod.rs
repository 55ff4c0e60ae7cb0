//! Paths through space, and the gates across them.

mod gates;
mod intrinsics;

use crate::curves::intrinsics::{MakeCurve, OnCurve};
use floe_graph_core::io::import::{ShowsText, read_strands, shows_text};

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    let own = vec![through_points(), from_file(), transform(), length(), point_on(), closest()];
    [own, gates::nodes()].concat()
}

/// Adds the output of a node that makes a curve from the per-step inputs `ports`.
fn making(
    node: NodeType,
    ports: &'static [&str],
    builder: fn(&mut NodeContext) -> Lowered<MakeCurve>,
) -> NodeType {
    node.output(Port::curve("curve", "The curve.")).lower(move |cx| {
        let (builder, arguments) = (builder(cx)?, cx.per_step_vars(ports)?);
        let curve = cx.build(Type::Curve, builder, &arguments)?;
        cx.result(curve)
    })
}

fn through_points() -> NodeType {
    let points = Port::points("points", "What it passes through, in order.");
    let node = NodeType::new("curve_through_points", "Curve through Points", "A smooth curve that passes through every point. As a route, those points are its waypoints.")
        .aliases(&["Fit Curve", "Spline", "Catmull-Rom", "Path", "Route", "Waypoints"])
        .duty(Duty::Route)
        .input(points.default([[-2, 0, 0], [0, 1, 0], [2, 0, 0]]))
        .input(Port::scalar("smoothness", "0 joins the points with straight lines.").default(1).range(0, 1))
        .input(Port::bool("closed", "Go on from the last point to the first."));
    making(node, &["smoothness", "closed"], |cx| {
        let points = cx.rows::<3>("points")?;
        if points.iter().all(|point| *point == points[0]) {
            return Err(cx.fail_at("points", "a curve needs at least two different points"));
        }
        Ok(MakeCurve::Through(points.into_iter().map(Into::into).collect()))
    })
}

fn from_file() -> NodeType {
    NodeType::new("curve_from_file", "Curve from File", "The lines of an OBJ file, or the outlines of an SVG drawing, upright and with its bottom left corner at the origin.")
        .aliases(&["Import Curve", "SVG Path"])
        .duty(Duty::Opens(&["svg"]))
        .input(Port::path("path", "An .obj or .svg file."))
        .input(Port::integer("strand", "Which of the file's unbroken lines, from 1; 0 takes them all, one after another.").range(0, 10))
        .input(Port::bool("skip_text", "Read a drawing that shows text, and leave the text out."))
        .output(Port::curve("curve", "The curve."))
        .lower(|cx| {
            if !cx.fixed::<bool>("skip_text")?
                && let Some(ShowsText(true)) = cx.load("path", shows_text)?.get()
            {
                let advice = "convert it to outlines, or turn on Skip Text";
                return Err(cx.fail_at("path", format!("the drawing shows text, for which Floe has no fonts; {advice}")));
            }
            let strands = cx.load("path", read_strands)?;
            let arguments = [cx.ready(Type::Curve, strands)?.vars()[0], cx.per_step("strand")?.vars()[0]];
            let curve = cx.build(Type::Curve, MakeCurve::OfStrands, &arguments)?;
            cx.result(curve)
        })
}

fn transform() -> NodeType {
    let node = NodeType::new(
        "transform_curve",
        "Transform Curve",
        "Scales, turns and then moves a curve, with its gates.",
    )
    .input(Port::curve("curve", "The curve."))
    .input(Port::scalar("scale", "About its origin.").default(1).range(0, 10))
    .input(Port::rotation("rotation", "About its origin."))
    .input(Port::vector("position", "Where its origin goes.").handle(Handle::Position));
    making(node, &["curve", "scale", "rotation", "position"], |_| Ok(MakeCurve::Transformed))
}

fn length() -> NodeType {
    NodeType::new("curve_length", "Curve Length", "How long a curve is, and how many gates it has.")
        .aliases(&["Arc Length"])
        .input(Port::curve("curve", "The curve."))
        .output(Port::scalar("length", "Along the curve, from end to end."))
        .output(Port::integer("gates", "The number of its waylines, or else of its waypoints."))
        .lower(|cx| {
            let curve = cx.resource("curve")?;
            let [length, gates] = cx.call(OnCurve::Measure, &[curve]);
            cx.output("length", Scalar(length))?;
            cx.output("gates", Int(gates))
        })
}

/// Adds the outputs that [`sample`] gives.
fn sampling(node: NodeType) -> NodeType {
    node.output(Port::vector("position", "The point on the curve."))
        .output(Port::vector("tangent", "The way that the curve runs there, of length 1."))
        .output(Port::scalar("along", "The distance along the curve from its start."))
}

/// Gives the outputs, and returns the position.
fn sample(cx: &mut NodeContext, query: OnCurve, arguments: &[Var]) -> Lowered<Vector> {
    let curve = cx.resource("curve")?;
    let found: [Var; 7] = cx.call(query, &[&[curve], arguments].concat());
    let (mut position, mut tangent) = (Vector::from_vars(&found), Vector::from_vars(&found[3..]));
    let along = Scalar(found[6]);
    // A birth finds a moving curve between where it was and where it is.
    if let Some(seconds) = cx.seconds_since_birth() {
        let before = cx.at_step_start(|cx| cx.resource("curve"))?;
        if curve != before {
            let lag = seconds / cx.settings().step_length();
            let [length, earlier] =
                [curve, before].map(|of| Scalar(cx.call::<2>(OnCurve::Measure, &[of])[0]));
            let was: [Var; 7] = cx.call(OnCurve::At, &[before, (along * earlier.over(length)).0]);
            position = position + (Vector::from_vars(&was) - position) * lag;
            tangent = tangent.blend(Vector::from_vars(&was[3..]), lag).normalise();
        }
    }
    cx.output("position", position)?;
    cx.output("tangent", tangent)?;
    cx.output("along", along)?;
    Ok(position)
}

fn point_on() -> NodeType {
    let node = NodeType::new("point_on_curve", "Point on Curve", "The point at a distance along a curve. With a Random as its Fraction, it emits evenly along it.")
        .aliases(&["Sample Curve", "Evaluate Curve", "Emit from Curve", "Curve Distance to Curve Location"])
        .input(Port::curve("curve", "The curve."))
        .input(Port::scalar("distance", "From the start. It wraps round a closed curve, and stops at an open one's ends.").range(0, 10))
        .input(Port::scalar("fraction", "A share of the whole length, added to Distance.").range(0, 1));
    sampling(node).lower(|cx| {
        let curve = cx.resource("curve")?;
        let [length, _] = cx.call(OnCurve::Measure, &[curve]);
        let distance = cx.scalar("distance")? + cx.scalar("fraction")? * Scalar(length);
        sample(cx, OnCurve::At, &[distance.0]).map(drop)
    })
}

fn closest() -> NodeType {
    let node = NodeType::new(
        "closest_point_on_curve",
        "Closest Point on Curve",
        "The point of a curve that is nearest to a position.",
    )
    .aliases(&["Get Closest Location", "Nearest Point", "Geometry Proximity"])
    .input(Port::curve("curve", "The curve."))
    .input(Port::vector("position", "Where to look from.").or_attribute("position"));
    sampling(node).output(Port::scalar("distance", "From the position to that point.")).lower(
        |cx| {
            let from = cx.vector("position")?;
            let found = sample(cx, OnCurve::Closest, &from.vars())?;
            cx.output("distance", (found - from).length())
        },
    )
}
