//! What runs, for which particles, and how often.

use floe_graph_core::base::limits;
use floe_graph_core::document::{Literal, Node};

use crate::prelude::*;

pub fn nodes() -> Vec<NodeType> {
    vec![execute(), branch(), if_value(), select_case(), select_value(), repeat(), repeat_index()]
}

fn execute() -> NodeType {
    NodeType::new("execute", "Execute", "Runs several things, from top to bottom.")
        .aliases(&["Sequence", "Merge"])
        .duty(Duty::Runs)
        .input(Port::execute("steps", "What to run."))
        .executes()
        .lower(|cx| {
            cx.run("steps");
            Ok(())
        })
}

fn branch() -> NodeType {
    NodeType::new(
        "if",
        "If",
        "Runs one thing for the particles where a condition holds, and another for the rest.",
    )
    .aliases(&["Branch", "Filter", "POP Group"])
    .duty(Duty::Runs)
    .input(Port::bool("condition", "Judged once, before either side runs.").default(true))
    .input(Port::execute("then", "Runs where it holds."))
    .input(Port::execute("else", "Runs where it does not."))
    .executes()
    .lower(|cx| {
        let condition = cx.bool("condition")?;
        cx.run_cases(&[(condition, "then"), (!condition, "else")])
    })
}

fn if_value() -> NodeType {
    NodeType::new(
        "if_value",
        "If Value",
        "One value where a condition holds, and another where it does not.",
    )
    .aliases(&["Switch", "Two Way Switch", "Choose"])
    .input(Port::bool("condition", "Which to take.").default(true))
    .input(Port::any("then", "The result where it holds.").default(1))
    .input(Port::any("else", "The result where it does not."))
    .output(Port::any("result", "Of the wider input's type."))
    .lower(|cx| {
        let condition = cx.bool("condition")?;
        choose(cx, &[(condition, "then".into()), (!condition, "else".into())])
    })
}

/// Gives the input whose condition holds. Exactly one does.
fn choose(cx: &mut NodeContext, cases: &[(Bool, String)]) -> Lowered {
    let values = cases.iter().map(|(holds, port)| cx.when(*holds, |cx| cx.value(port)));
    let mut values: Vec<Value> = values.collect::<Lowered<_>>()?;
    // Widening one side's value must not make the other side compute it.
    let ty = Value::widest(&values);
    for (value, (holds, port)) in values.iter_mut().zip(cases) {
        *value =
            cx.when(*holds, |_| value.widen(ty)).map_err(|message| cx.fail_at(port, message))?;
    }
    let (&last, others) = values.split_last().expect("there is always a last case");
    let chosen = others
        .iter()
        .zip(cases)
        .rfold(last, |rest, (&value, &(holds, _))| Value::choose(holds, value, rest));
    cx.result(chosen)
}

const MOST_CASES: usize = 64;

fn case_ports(node: &Node, ty: Type) -> Vec<Port> {
    let count = node.values.get("cases").and_then(Literal::as_number).unwrap_or(2.0) as usize;
    let case = |index| Port::new(&format!("case_{index}"), ty, &format!("For the index {index}."));
    (0..count.min(MOST_CASES))
        .map(case)
        .chain([Port::new("default", ty, "For any other index.")])
        .collect()
}

fn selector(node: NodeType) -> NodeType {
    node.input(Port::integer("index", "Which case, from 0.")).input(
        Port::integer("cases", "How many cases there are. Type it in.")
            .default(2)
            .range(1, MOST_CASES as u32),
    )
}

/// Each case's condition and port.
fn cases(cx: &mut NodeContext) -> Lowered<Vec<(Bool, String)>> {
    let (index, ports) = (cx.integer("index")?, &cx.input_ports()[2..]);
    let count = ports.len() as i32 - 1;
    if cx.integer("cases")?.0.known() != Some(count) {
        return Err(cx.fail_at("cases", format!("type in a number from 0 to {MOST_CASES}")));
    }
    let holds = |case: i32| {
        if case < count { index.equals(case) } else { index.less(0) | !index.less(count) }
    };
    Ok((0..).zip(ports).map(|(case, port)| (holds(case), port.id.clone())).collect())
}

fn select_case() -> NodeType {
    selector(NodeType::new("select_case", "Select Case", "Runs one of several things, by number."))
        .aliases(&["Switch"])
        .more_inputs(|node| case_ports(node, Type::Execute))
        .executes()
        .lower(|cx| {
            let cases = cases(cx)?;
            cx.run_cases(&cases.iter().map(|(holds, port)| (*holds, &**port)).collect::<Vec<_>>())
        })
}

fn select_value() -> NodeType {
    selector(NodeType::new("select_value", "Select Value", "One of several values, by number."))
        .aliases(&["Select Case", "Index Switch"])
        .more_inputs(|node| case_ports(node, Type::Any))
        .output(Port::any(
            "result",
            "Of the widest input's type. Cases that are left alone give 0, false or white.",
        ))
        .lower(|cx| {
            let cases = cases(cx)?;
            choose(cx, &cases)
        })
}

/// The round of the innermost Repeat.
struct Round(i32);

fn repeat() -> NodeType {
    NodeType::new(
        "repeat",
        "Repeat",
        "Runs something several times. Each round sees what the one before has set.",
    )
    .aliases(&["Loop", "For Loop", "While", "Repeat Zone"])
    .input(
        Port::integer("count", "How many rounds. It cannot change while the graph runs.")
            .least(0)
            .default(2)
            .range(0, 20),
    )
    .input(
        Port::bool(
            "while",
            "Judged before each round; a particle skips the rounds in which it is false.",
        )
        .default(true)
        .deferred(),
    )
    .input(Port::execute("steps", "What to run."))
    .executes()
    .lower(|cx| {
        let count: i32 = cx.fixed("count")?;
        if count > limits::REPEATS {
            return Err(
                cx.fail_at("count", format!("it is {count}, and the limit is {}", limits::REPEATS))
            );
        }
        let round = |cx: &mut NodeContext| {
            let goes_on = cx.bool("while")?;
            cx.run_cases(&[(goes_on, "steps")])
        };
        (0..count).try_for_each(|index| cx.round(index, |cx| cx.with_local(Round(index), round)))
    })
}

fn repeat_index() -> NodeType {
    NodeType::new("repeat_index", "Repeat Index", "Which round the innermost Repeat is in.")
        .aliases(&["Iteration"])
        .output(Port::integer("index", "From 0."))
        .lower(|cx| match cx.local::<Round>() {
            Some(round) => cx.result(Int::from(round.0)),
            None => Err(
                cx.fail("it only has a value under a Repeat; wire what it feeds into one's steps")
            ),
        })
}
