//! Drawing what the particles move among.

use floe_graph_core::geometry::curves::Curve;
use glam::{Vec3, Vec4};

use crate::geometry::drawn;
use crate::prelude::*;
use crate::scene::{Layer, Segment, Shape, Showing};

pub fn draw_mesh() -> NodeType {
    let node = &mut NodeType::new("draw_mesh", "Draw Mesh", "Shows a mesh.")
        .aliases(&["Show Geometry", "Viewer"])
        .duty(Duty::Draws);
    let mesh = Port::geometry("mesh", "The mesh.").per_step(node);
    let about = "Multiplies its own colours; left alone, it does not dim a mesh that has a texture. \
        With an alpha below 1 it is like glass.";
    let colour = Port::colour("colour", about).default([0.3, 0.32, 0.36, 1.0]).per_step(node);
    let about = "Turn it off to show the colours as they are: for flat shapes, or light that is \
        painted on.";
    let lit = Port::bool("lit", about).default(true).per_step(node);
    node.runs(move |cx| {
        let mut showing = Showing::default();
        let (mesh, behind) = drawn::watch(cx, |cx| mesh.read(cx));
        let mesh = mesh?;
        let later = behind.later(mesh).map(|later| showing.made("later", later));
        let now = later.is_none().then(|| showing.made("mesh", mesh));
        let is_plain = !colour.is_given(cx);
        let (colour, lit) = (showing.once(cx, colour)?, showing.once(cx, lit)?);
        showing.show(cx, move |canvas| {
            canvas.covered.extend(&behind.clouds);
            let mesh = match &later {
                Some(later) => canvas.get(later)?.mesh().ok(),
                None => canvas.get(now.as_ref()?),
            };
            // A mesh of no faces is a single point.
            let mesh = mesh.filter(|mesh| mesh.bounds().diagonal() > 0.0)?;
            *canvas.lowest = canvas.lowest.min(mesh.bounds().min.y);
            let is_textured = mesh.materials().iter().any(|material| material.texture.is_some());
            let colour = if is_plain && is_textured { Vec4::ONE } else { canvas.get(&colour)? };
            let layer = Layer::mesh(mesh, colour);
            canvas.add(Layer { unlit: !canvas.get(&lit)?, ..layer });
            Some(())
        })
    })
}

pub fn draw_curve() -> NodeType {
    let about = "Shows a curve as a line, and its gates or waypoints.";
    let node = &mut NodeType::new("draw_curve", "Draw Curve", about)
        .aliases(&["Show Route", "Draw Waylines"])
        .duty(Duty::Draws);
    let curve = Port::curve("curve", "The curve.").per_step(node);
    let colour =
        Port::colour("colour", "Of the line.").default([0.25, 0.3, 0.4, 0.6]).per_step(node);
    let about = "Of the line, in pixels.";
    let width = Port::scalar("width", about).least(0).default(1.5).range(0, 8).per_step(node);
    let about = "Whether to show the gates, or the waypoints of a curve that has none.";
    let gated = Port::bool("gates", about).per_step(node);
    let gate_colour =
        Port::colour("gate_colour", "Of the gates.").default([0.25, 0.3, 0.4, 0.35]).per_step(node);
    node.runs(move |cx| {
        let mut showing = Showing::default();
        let curve = showing.once(cx, curve)?;
        let (colour, width) = (showing.once(cx, colour)?, showing.once(cx, width)?);
        let (gated, gate_colour) = (showing.once(cx, gated)?, showing.once(cx, gate_colour)?);
        showing.show(cx, move |canvas| {
            let (curve, width) = (canvas.get(&curve)?, canvas.get(&width)?);
            canvas.add(line(&curve, canvas.get(&colour)?, width));
            if canvas.get(&gated)? {
                let [lines, rings] = gates(&curve, canvas.get(&gate_colour)?, width);
                canvas.add_part("gates", lines);
                canvas.add_part("waypoints", rings);
            }
            Some(())
        })
    })
}

fn line(curve: &Curve, colour: Vec4, width: f32) -> Layer {
    let pairs = curve.points().flat_map(|strand| strand.windows(2));
    let segments: Vec<_> = pairs.map(|pair| Segment { ends: [pair[0], pair[1]], colour }).collect();
    Layer::lines(&segments, width)
}

/// Gates are lines, and waypoints, which have no width, are rings.
fn gates(curve: &Curve, colour: Vec4, width: f32) -> [Layer; 2] {
    let (mut lines, mut rings) = (Vec::new(), Vec::new());
    for gate in curve.gates() {
        let ends = [gate.centre - gate.across, gate.centre + gate.across];
        match gate.across == Vec3::ZERO {
            true => rings.push(gate.centre),
            false => lines.push(Segment { ends, colour }),
        }
    }
    [Layer::lines(&lines, width), Layer::marks(Shape::Ring, &rings, colour, 10.0)]
}
