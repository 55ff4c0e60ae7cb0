//! Time and input events.

mod progress;
pub(crate) mod raise;

pub(crate) use progress::{Progress, progress};

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![substep(), time(), frame(), cycle(), event(), raise::node()]
}

fn substep() -> NodeType {
    let about = "The length of this step, or under Substeps of its slice. Multiply a rate per second by it.";
    let aliases = ["Simulation Step", "Delta Time", "TimeInc", "dt"];
    let node = &mut NodeType::new("substep", "Substep", about).aliases(&aliases);
    let about = "For a particle born during the step, only the part that it lives through.";
    let seconds = Port::scalar("seconds", about).unit("s").output(node);
    let about = "The whole step, which is the same for every particle.";
    let whole = Port::scalar("whole", about).unit("s").output(node);
    node.lowers(move |cx| {
        let lived = time::substep(cx);
        seconds.give(cx, lived)?;
        let length = time::whole_substep(cx);
        whole.give(cx, length)
    })
}

fn time() -> NodeType {
    let about = "The time at the end of this step; in a birth port, the moment of that birth.";
    let node = &mut NodeType::new("time", "Time", about).aliases(&["Current Time", "Scene Time"]);
    let seconds = Port::scalar("seconds", "Below 0 during the pre-roll.").unit("s").output(node);
    node.gives(seconds, |cx| {
        time::prevents_loop(cx, "time does not repeat; use Cycle");
        Ok(time::now(cx))
    })
}

fn frame() -> NodeType {
    let about = "The frame that is being simulated.";
    let node = &mut NodeType::new("frame", "Frame", about).aliases(&["Current Frame"]);
    let frame = Port::integer("frame", "From 1; 0 and below during the pre-roll.").output(node);
    node.gives(frame, |cx| {
        time::prevents_loop(cx, "frame numbers do not repeat; use Cycle");
        Ok(time::frame(cx))
    })
}

fn cycle() -> NodeType {
    let about = "Goes round and round, and keeps its place when its rate changes. With a loop \
        period, it makes a whole number of turns in that.";
    let aliases = ["Oscillator", "Wave", "LFO", "Phase"];
    let node = &mut NodeType::new("cycle", "Cycle", about).aliases(&aliases);
    let about = "Turns in each second.";
    let rate = Port::scalar("rate", about).default(1).unit("1/s").range(0, 10).input(node);
    let offset = Port::scalar("offset", "Turns to start ahead by.").range(0, 1).input(node);
    let wave = Port::scalar("wave", "A sine wave from −1 to 1.").output(node);
    let phase = Port::scalar("phase", "Rises from 0 to 1, and starts again.").output(node);
    node.lowers(move |cx| {
        let turn = (progress(cx, Some(1.0), |cx| rate.read(cx))?.part + offset.read(cx)?).fract();
        wave.give(cx, (turn * std::f32::consts::TAU).sin())?;
        phase.give(cx, turn)
    })
}

fn event() -> NodeType {
    let about = "A click, a key, or a call from a host program. It lasts for the first substep of \
        its frame.";
    let aliases = ["Input", "Mouse", "Click", "Key Down"];
    let node = &mut NodeType::new("event", "Event", about).aliases(&aliases);
    let about = "`click`, `key:Space` and the like, or a name that the host sends.";
    let name = Port::text("name", about).default("click").input(node);
    let happened = Port::bool("happened", "Whether there is one in this step.").output(node);
    let position = Port::vector("position", "Where the last of them happened.").output(node);
    let value = Port::scalar("value", "The number that came with it.").output(node);
    let count = Port::integer("count", "How many there are.").output(node);
    node.lowers(move |cx| {
        let name = name.read(cx)?;
        let (events, place, number) = time::event(cx, &name);
        happened.give(cx, !events.equals(0))?;
        position.give(cx, place)?;
        value.give(cx, number)?;
        count.give(cx, events)
    })
}
