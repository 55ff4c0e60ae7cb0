//! What is seen is what collides.

use crate::display;
use crate::prelude::*;

/// The width that the particle is drawn at: 0 for a point or a streak of a few pixels.
pub fn seen(cx: &mut NodeContext) -> Lowered<Scalar> {
    if cx.attribute_names().any(|name| name == "size") {
        return cx.get("size");
    }
    display::least_size(cx)
}

pub fn port() -> PortOf<Scalar> {
    let about = "The particle's full width. Left alone, its `size`; if nothing sets that, the width \
        that it is drawn at, which for a point or a streak is 0.";
    Port::scalar("size", about).or_attribute("size").range(0, 2).least(0)
}

/// Half of [`port`].
pub fn radius(cx: &mut NodeContext) -> Lowered<Scalar> {
    Ok(if cx.is_given("size") { cx.scalar("size")? } else { seen(cx)? }.abs() * 0.5)
}

pub fn node() -> NodeType {
    let about = "The particle's width as a ball: its `size`, or else the width that it is drawn at. \
        Mere points could never meet, so they become balls of size 1, and are drawn so.";
    NodeType::new("ball_size", "Ball Size", about)
        .output(Port::scalar("size", "The full width."))
        .lower(|cx| {
            let mut size = seen(cx)?;
            if size.0.known() == Some(0f32) && cx.knows_all_notes() {
                cx.declare("size", Type::Scalar);
                size = cx.get("size")?;
            }
            cx.result(size.abs())
        })
}
