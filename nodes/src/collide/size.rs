//! What is seen is what collides.

use crate::display;
use crate::prelude::*;

/// The width that the particle is drawn at: 0 for a point or a streak of a few pixels.
pub fn seen(cx: &mut NodeContext) -> Lowered<Scalar> {
    if attributes::names(cx).any(|name| name == "size") {
        return cx.get("size");
    }
    display::least_size(cx)
}

pub fn input(node: &mut NodeType) -> Input<Scalar> {
    let about = "The particle's full width. Left alone, its `size`; if nothing sets that, the \
        width that it is drawn at, which for a point or a streak is 0.";
    Port::scalar("size", about).or_attribute("size").range(0, 2).least(0).input(node)
}

/// Half of [`input`].
pub fn radius(cx: &mut NodeContext, size: Input<Scalar>) -> Lowered<Scalar> {
    Ok(if size.is_given(cx) { size.read(cx)? } else { seen(cx)? }.abs() * 0.5)
}

pub fn node() -> NodeType {
    let about = "The particle's width as a ball: its `size`, or else the width that it is drawn \
        at. Mere points could never meet, so they become balls of size 1, and are drawn so.";
    let node = &mut NodeType::new("ball_size", "Ball Size", about);
    let size = Port::scalar("size", "The full width.").output(node);
    node.gives(size, move |cx| {
        let mut size = seen(cx)?;
        if size.0.known() == Some(0f32) && Note::all_are_in(cx) {
            attributes::declare(cx, "size", Type::Scalar);
            size = cx.get("size")?;
        }
        Ok(size.abs())
    })
}
