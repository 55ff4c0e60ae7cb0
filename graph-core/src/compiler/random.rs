//! Random bits. They follow from the seed, the node and the particle, and so from no order of work.

use super::{NodeContext, elements, time};
use crate::base::hash;
use crate::document::attributes::KEY;
use crate::ir::{Elements, Int};

/// Random bits that belong to this node, in this round of any Repeat, with this seed.
pub fn source(cx: &NodeContext) -> Int {
    Int::from(seeded(cx) as i32).hash(cx.compiler.looping.salt())
}

/// The same, known while compiling, for an emitter. A Repeat round the node is written out if it
/// can be.
pub fn stream(cx: &NodeContext) -> u32 {
    hash::pair(seeded(cx), cx.compiler.looping.fixed_salt())
}

fn seeded(cx: &NodeContext) -> u32 {
    cx.compiler.look();
    hash::pair(cx.compiler.site(cx.site).stream, cx.settings().seed)
}

/// The random bits that the particle was born with; the row of any other element.
fn birth_key(cx: &mut NodeContext) -> Int {
    match elements::current(cx) {
        Elements::Counted(_) => elements::row(cx).hash(0),
        _ => cx.compiler.standard(KEY),
    }
}

/// Random bits for this node and particle: the same in every step unless they are to `vary`.
/// For several numbers, take `bits.hash(0).unit()`, `bits.hash(1).unit()` and so on.
pub fn bits(cx: &mut NodeContext, vary: bool) -> Int {
    let stream = source(cx);
    birth_key(cx).hash(if vary { time::step().hash(stream) } else { stream })
}
