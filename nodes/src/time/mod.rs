//! Time and input events.

mod progress;

pub(crate) use progress::{Progress, progress};

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![substep(), time(), frame(), cycle(), event()]
}

fn substep() -> NodeType {
    NodeType::new(
        "substep",
        "Substep",
        "The length of this step. Multiply a rate per second by it.",
    )
    .aliases(&["Simulation Step", "Delta Time", "TimeInc", "dt"])
    .output(
        Port::scalar(
            "seconds",
            "For a particle born during the step, only the part that it lives through.",
        )
        .unit("s"),
    )
    .output(
        Port::scalar("whole", "The whole step, which is the same for every particle.").unit("s"),
    )
    .lower(|cx| {
        let seconds = cx.substep();
        cx.output("seconds", seconds)?;
        cx.output("whole", Scalar::from(cx.settings().step_length()))
    })
}

fn time() -> NodeType {
    NodeType::new(
        "time",
        "Time",
        "The time at the end of this step; in a birth port, the moment of that birth.",
    )
    .aliases(&["Current Time", "Scene Time"])
    .output(Port::scalar("seconds", "Below 0 during the pre-roll.").unit("s"))
    .lower(|cx| {
        cx.prevents_loop("time does not repeat; use Cycle");
        let time = cx.time();
        cx.result(time)
    })
}

fn frame() -> NodeType {
    NodeType::new("frame", "Frame", "The frame that is being simulated.")
        .aliases(&["Current Frame"])
        .output(Port::integer("frame", "From 1; 0 and below during the pre-roll."))
        .lower(|cx| {
            cx.prevents_loop("frame numbers do not repeat; use Cycle");
            cx.result(cx.frame())
        })
}

fn cycle() -> NodeType {
    NodeType::new(
        "cycle",
        "Cycle",
        "Goes round and round, and keeps its place when its rate changes. With a loop period, it makes a whole number of turns in that.",
    )
    .aliases(&["Oscillator", "Wave", "LFO", "Phase"])
    .input(Port::scalar("rate", "Turns in each second.").default(1).unit("1/s").range(0, 10))
    .input(Port::scalar("offset", "Turns to start ahead by.").range(0, 1))
    .output(Port::scalar("wave", "A sine wave from −1 to 1."))
    .output(Port::scalar("phase", "Rises from 0 to 1, and starts again."))
    .lower(|cx| {
        let turns = progress(cx, Some(1.0), |cx| cx.scalar("rate"))?;
        let phase = (turns.part + cx.scalar("offset")?).fract();
        cx.output("wave", (phase * std::f32::consts::TAU).sin())?;
        cx.output("phase", phase)
    })
}

fn event() -> NodeType {
    NodeType::new("event", "Event", "A click, a key, or a call from a host program. It lasts for the first substep of its frame.")
        .aliases(&["Input", "Mouse", "Click", "Key Down"])
        .input(Port::text("name", "`click`, `key:Space` and the like, or a name that the host sends.").default("click"))
        .output(Port::bool("happened", "Whether there is one in this step."))
        .output(Port::vector("position", "Where the last of them happened."))
        .output(Port::scalar("value", "The number that came with it."))
        .output(Port::integer("count", "How many there are."))
        .lower(|cx| {
            let name = cx.text("name")?;
            let (count, position, value) = cx.event(&name);
            cx.output("happened", !count.equals(0))?;
            cx.output("position", position)?;
            cx.output("value", value)?;
            cx.output("count", count)
        })
}
