//! Drawing what the particles move among.

use super::publishing;
use crate::prelude::*;

pub fn draw_mesh() -> NodeType {
    let node = NodeType::new("draw_mesh", "Draw Mesh", "Shows a mesh.")
        .aliases(&["Show Geometry", "Viewer"])
        .input(Port::geometry("mesh", "The mesh."))
        .input(
            Port::colour(
                "colour",
                "Multiplies its vertex colours. With an alpha below 1 it is like glass.",
            )
            .default([0.3, 0.32, 0.36, 1.0]),
        )
        .input(Port::bool("lit", "Turn it off to show the colours as they are: for flat shapes, or light that is painted on.").default(true));
    publishing("draw_mesh", node)
}

pub fn draw_curve() -> NodeType {
    let node = NodeType::new(
        "draw_curve",
        "Draw Curve",
        "Shows a curve as a line, and its gates or waypoints.",
    )
    .aliases(&["Show Route", "Draw Waylines"])
    .input(Port::curve("curve", "The curve."))
    .input(Port::colour("colour", "Of the line.").default([0.25, 0.3, 0.4, 0.6]))
    .input(Port::scalar("width", "Of the line, in pixels.").default(1.5).range(0, 8))
    .input(Port::bool(
        "gates",
        "Whether to show the gates, or the waypoints of a curve that has none.",
    ))
    .input(Port::colour("gate_colour", "Of the gates.").default([0.25, 0.3, 0.4, 0.35]));
    publishing("draw_curve", node)
}
