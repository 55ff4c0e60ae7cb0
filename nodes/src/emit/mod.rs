//! Births. Where they happen is a wire: any zone, curve or mesh gives a random point.

mod actions;
mod birth;
mod file;
mod spawn;

use floe_graph_core::document::attributes::SHARE;
use floe_graph_core::program::Action;

use crate::prelude::*;
use crate::simulate::flight;
use birth::Birth;
use file::from_file;

pub fn nodes() -> Vec<NodeType> {
    [
        vec![by_rate(), on_timer(), burst(), now(), from_file(), on_event()],
        spawn::nodes(),
        birth::nodes(),
    ]
    .concat()
}

/// Adds the inputs that are read for each newborn.
fn emitter(node: NodeType, position: &str) -> NodeType {
    node.input(Port::vector("position", position).handle(Handle::Position).deferred())
        .input(
            Port::vector("velocity", "Each newborn's velocity.")
                .handle(Handle::Direction)
                .deferred(),
        )
        .input(Port::execute(
            "on_birth",
            "Runs once for each newborn, after its position and velocity are set.",
        ))
        .executes()
}

const WHERE: &str = "Where each is born. Wire a random point of a zone or a mesh.";

/// Emits into `cloud`. The position and velocity inputs add to what the action has given.
fn give_birth(
    cx: &mut NodeContext,
    cloud: usize,
    action: impl Action + 'static,
    arguments: &[Var],
    birth: Birth,
) -> Lowered {
    cx.emit(cloud, action, arguments, |cx| {
        cx.with_local(birth, |cx| {
            let inherited = birth.inherited(cx)?;
            for (name, inherited) in ["position", "velocity"].into_iter().zip(inherited) {
                let own = cx.is_given(name).then(|| cx.vector(name)).transpose()?;
                if let Some(value) = inherited.into_iter().chain(own).reduce(|a, b| a + b) {
                    cx.set(name, value)?;
                }
            }
            cx.run("on_birth");
            catch_up(cx)
        })
    })
}

/// One that is born during the step, below what moves its cloud, still flies for the rest of it:
/// at once, or with its next move if it might hit something.
fn catch_up(cx: &mut NodeContext) -> Lowered {
    if !cx.is_past(flight::MOVES) || !cx.is_noted(flight::MOVES_ALL) {
        return Ok(());
    }
    let share = cx.get::<Scalar>(SHARE)?;
    if share.0.known() == Some(1f32) {
        return Ok(());
    }
    let missed = share.less(1.0).select(share, 0.0.into());
    if crate::collide::has_walls(cx) {
        return flight::spend(cx, -missed);
    }
    let (position, velocity) = (cx.get::<Vector>("position")?, cx.get::<Vector>("velocity")?);
    cx.set("position", position + velocity * (missed * cx.settings().step_length()))
}

/// Whether the emitter runs, and then its per-step inputs.
fn arguments(cx: &mut NodeContext, ports: &[&str]) -> Lowered<Vec<Var>> {
    Ok([vec![cx.once_per_step()?.0], cx.per_step_vars(ports)?].concat())
}

/// The same for a burst, whose first input is its delay.
fn burst_arguments(cx: &mut NodeContext, ports: &[&str]) -> Lowered<Vec<Var>> {
    let arguments = arguments(cx, ports)?;
    if arguments[1].known() != Some(0f32) {
        cx.columns(SHARE, Type::Scalar)?;
    }
    Ok(arguments)
}

fn beat(cx: &mut NodeContext, arguments: &[Var], by_interval: bool) -> Lowered {
    if arguments.iter().any(|&argument| cx.varies_in_time(argument)) {
        cx.prevents_loop("its rate changes, so its births need not repeat");
    }
    cx.columns(SHARE, Type::Scalar)?;
    give_birth(
        cx,
        cx.own_cloud(),
        actions::Beat { stream: cx.stream(), by_interval },
        arguments,
        Birth::Plain,
    )
}

fn by_rate() -> NodeType {
    let node = NodeType::new(
        "emit_rate",
        "Emit by Rate",
        "A steady stream of births, spread evenly through each step.",
    )
    .aliases(&["Emit", "Steady", "POP Source", "POP Location", "Emit from Geometry"])
    .input(
        Port::scalar(
            "rate",
            "Births in each second. With a loop period, it is rounded to a whole number in that.",
        )
        .default(100)
        .unit("1/s")
        .range(0, 10_000)
        .least(0),
    );
    emitter(node, WHERE).lower(|cx| {
        let arguments = [arguments(cx, &["rate"])?, vec![Var::constant(1)]].concat();
        beat(cx, &arguments, false)
    })
}

fn on_timer() -> NodeType {
    let node =
        NodeType::new("emit_timer", "Emit on Timer", "A batch of births on each tick of a timer.")
            .aliases(&["Pulse", "Tick"])
            .input(
                Port::scalar(
                    "interval",
                    "From one tick to the next, and from the start to the first. 0 stops it.",
                )
                .default(0.5)
                .unit("s")
                .range(0, 5)
                .least(0),
            )
            .input(
                Port::integer("count", "Births on each tick.").default(10).range(0, 1000).least(0),
            );
    emitter(node, WHERE).lower(|cx| {
        let arguments = arguments(cx, &["interval", "count"])?;
        beat(cx, &arguments, true)
    })
}

fn delay() -> PortOf<Scalar> {
    Port::scalar("delay", "From the start of the simulation, pre-roll included.")
        .unit("s")
        .range(0, 10)
        .least(0)
}

fn burst() -> NodeType {
    let node = NodeType::new("emit_burst", "Emit Burst", "Many births at one moment.")
        .aliases(&["Blast", "Add Points", "Impulse", "Scatter"])
        .input(Port::integer("count", "How many.").default(1000).range(0, 100_000).least(0))
        .input(delay())
        .input(Port::bool("every_loop", "With a loop period, burst again in each one."));
    emitter(node, WHERE).lower(|cx| {
        let arguments = burst_arguments(cx, &["delay", "count"])?;
        let repeats: bool = cx.fixed("every_loop")?;
        if !repeats {
            cx.prevents_loop("it bursts only once");
        }
        give_birth(
            cx,
            cx.own_cloud(),
            actions::Burst { stream: cx.stream(), repeats },
            &arguments,
            Birth::Plain,
        )
    })
}

fn now() -> NodeType {
    let node = NodeType::new(
        "emit_now",
        "Emit Now",
        "Births in every step in which it runs. Put it under an If, or wire the count.",
    )
    .aliases(&["Add Point", "Emit"])
    .input(Port::integer("count", "How many, in this step.").default(1).range(0, 1000).least(0));
    emitter(node, WHERE).lower(|cx| {
        let arguments = arguments(cx, &["count"])?;
        give_birth(
            cx,
            cx.own_cloud(),
            actions::Now { stream: cx.stream() },
            &arguments,
            Birth::Plain,
        )
    })
}

fn on_event() -> NodeType {
    let node = NodeType::new(
        "emit_event",
        "Emit on Event",
        "Births wherever a click or another event happens.",
    )
    .aliases(&["Emit on Click"])
    .input(Port::text("name", "The event.").default("click"))
    .input(Port::integer("count", "Births for each event.").default(1).range(0, 1000).least(0));
    emitter(node, "Added to the event's position.").lower(|cx| {
        let (arguments, name) = (arguments(cx, &["count"])?, cx.text("name")?);
        cx.event(&name);
        give_birth(
            cx,
            cx.own_cloud(),
            actions::OnEvent { stream: cx.stream(), name },
            &arguments,
            Birth::Event,
        )
    })
}
