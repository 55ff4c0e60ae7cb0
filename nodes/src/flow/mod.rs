//! What runs, for which particles, and how often.

use floe_graph_core::document::Literal;

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![
        execute(),
        branch(),
        if_value(),
        select_case(),
        select_value(),
        repeat(),
        substeps(),
        repeat_index(),
    ]
}

fn execute() -> NodeType {
    let node = &mut NodeType::new("execute", "Execute", "Runs several things, from top to bottom.")
        .aliases(&["Sequence", "Merge"])
        .duty(Duty::Runs);
    let steps = Port::execute("steps", "What to run.").input(node);
    node.runs(move |cx| {
        steps.run(cx);
        Ok(())
    })
}

fn branch() -> NodeType {
    let about =
        "Runs one thing for the particles where a condition holds, and another for the rest.";
    let node = &mut NodeType::new("if", "If", about)
        .aliases(&["Branch", "Filter", "POP Group"])
        .duty(Duty::Runs);
    let condition =
        Port::bool("condition", "Judged once, before either side runs.").default(true).input(node);
    let then = Port::execute("then", "Runs where it holds.").input(node);
    let otherwise = Port::execute("else", "Runs where it does not.").input(node);
    node.runs(move |cx| {
        let condition = condition.read(cx)?;
        flow::run_where(cx, &[(condition, then), (!condition, otherwise)])
    })
}

fn if_value() -> NodeType {
    let about = "One value where a condition holds, and another where it does not.";
    let aliases = ["Switch", "Two Way Switch", "Choose"];
    let node = &mut NodeType::new("if_value", "If Value", about).aliases(&aliases);
    let condition = Port::bool("condition", "Which to take.").default(true).input(node);
    let then = Port::any("then", "The result where it holds.").default(1).input(node);
    let otherwise = Port::any("else", "The result where it does not.").input(node);
    let result = Port::any("result", "Of the wider input's type.").output(node);
    node.gives(result, move |cx| {
        let condition = condition.read(cx)?;
        choose(cx, &[(condition, then), (!condition, otherwise)])
    })
}

/// The value of the input whose condition holds. Exactly one does.
fn choose(cx: &mut NodeContext, cases: &[(Bool, Input<Value>)]) -> Lowered<Value> {
    let values = cases.iter().map(|&(holds, input)| flow::when(cx, holds, |cx| input.read(cx)));
    let mut values: Vec<Value> = values.collect::<Lowered<_>>()?;
    // Widening one side's value must not make the other side compute it.
    let ty = Value::widest(&values);
    for (value, &(holds, input)) in values.iter_mut().zip(cases) {
        *value = flow::when(cx, holds, |_| value.widen(ty))
            .map_err(|why| input.fail(cx, format!("it {why}")))?;
    }
    let (&last, others) = values.split_last().expect("there is always a last case");
    let others = others.iter().zip(cases);
    Ok(others.rfold(last, |rest, (&value, &(holds, _))| Value::choose(holds, value, rest)))
}

const MOST_CASES: i32 = 64;

/// Ends a node that has a `port` for each case, and hands `lower` each with its condition.
fn selector<K: 'static>(
    node: &mut NodeType,
    port: fn(&str, &str) -> PortOf<K>,
    lower: impl Fn(&mut NodeContext, &[(Bool, Input<K>)]) -> Lowered + Copy + Send + Sync + 'static,
) -> NodeType {
    let index = Port::integer("index", "Which case, from 0.").input(node);
    let typed = Port::integer("cases", "How many cases there are. Type it in.").default(2);
    let typed = typed.range(1, MOST_CASES).input(node);
    node.shaped(move |placed, node| {
        let count = placed.values.get("cases").and_then(Literal::as_number).unwrap_or(2.0);
        let count = (count as i32).clamp(0, MOST_CASES);
        let case = |index| port(&format!("case_{index}"), &format!("For the index {index}."));
        let ports = (0..count).map(case).chain([port("default", "For any other index.")]);
        let cases: Vec<_> = ports.map(|port| port.input(node)).collect();
        node.lowers(move |cx| {
            let index = index.read(cx)?;
            if typed.read(cx)?.0.known() != Some(count) {
                return Err(typed.fail(cx, format!("type in a number from 0 to {MOST_CASES}")));
            }
            let holds = |case: i32| {
                if case < count { index.equals(case) } else { index.less(0) | !index.less(count) }
            };
            lower(cx, &Vec::from_iter((0..=count).map(holds).zip(cases.iter().copied())))
        })
    })
}

fn select_case() -> NodeType {
    let about = "Runs one of several things, by number.";
    let node = &mut NodeType::new("select_case", "Select Case", about).aliases(&["Switch"]);
    Port::runs().output(node);
    selector(node, Port::execute, flow::run_where)
}

fn select_value() -> NodeType {
    let about = "One of several values, by number.";
    let node = &mut NodeType::new("select_value", "Select Value", about)
        .aliases(&["Select Case", "Index Switch"]);
    let about = "Of the widest input's type. Cases that are left alone give 0, false or white.";
    let result = Port::any("result", about).output(node);
    selector(node, Port::any, move |cx, cases| choose(cx, cases).and_then(|it| result.give(cx, it)))
}

fn repeat() -> NodeType {
    let about = "Runs something several times. Each round sees what the one before has set.";
    let aliases = ["Loop", "For Loop", "While", "Repeat Zone"];
    let node = &mut NodeType::new("repeat", "Repeat", about).aliases(&aliases);
    let about = "How many rounds. It may differ from step to step, and between particles.";
    let count = Port::integer("count", about).least(0).default(2).range(0, 20).input(node);
    let about = "Judged before each round; a particle skips the rounds in which it is false, and \
        the loop ends once all do.";
    let goes_on = Port::bool("while", about).default(true).deferred().input(node);
    let steps = Port::execute("steps", "What to run.").input(node);
    node.runs(move |cx| loops::Repeat { count, goes_on: Some(goes_on), steps }.run(cx))
}

fn substeps() -> NodeType {
    let about = "Cuts the step into equal slices, and runs something for each. Inside, forces, \
        Simulate Particles, solvers and Substep see only the slice. Keep emitters outside.";
    let node =
        &mut NodeType::new("substeps", "Substeps", about).aliases(&["Subframes", "Time Slices"]);
    let about = "How many slices. It may differ from step to step.";
    let count = Port::integer("count", about).least(1).default(4).range(1, 20).input(node);
    let steps = Port::execute("steps", "What to run.").input(node);
    node.runs(move |cx| loops::Repeat { count, goes_on: None, steps }.run(cx))
}

fn repeat_index() -> NodeType {
    let about = "Which round the innermost Repeat is in.";
    let node = &mut NodeType::new("repeat_index", "Repeat Index", about).aliases(&["Iteration"]);
    let index = Port::integer("index", "From 0.").output(node);
    node.gives(index, |cx| {
        let lost = "it only has a value under a Repeat; wire what it feeds into one's steps";
        loops::index(cx).ok_or_else(|| cx.fail(lost))
    })
}
