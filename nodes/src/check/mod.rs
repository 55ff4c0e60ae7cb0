//! Expect, which lets a graph test itself.

use floe_graph_core::base::problem::Problem;
use floe_graph_core::base::types::Context;
use floe_graph_core::cpu::State;
use floe_graph_core::ir::Reduction;

use crate::prelude::*;

const KIND: &str = "expect";
/// Starts the fields that hold the values to show.
const SHOWN: &str = "shown ";

pub fn nodes() -> Vec<NodeType> {
    vec![expect()]
}

fn expect() -> NodeType {
    let about = "States what must hold, for every particle or for a reduction. `floe test` judges \
        it at the end of each chosen frame; elsewhere it costs nothing.";
    let node = NodeType::new("expect", "Expect", about).aliases(&["Assert", "Test"]);
    let node = &mut node.duty(Duty::Judges);
    let about = "What must hold. A failure shows the inputs of the node wired here.";
    let condition = Port::bool("condition", about).default(true).input(node);
    let about = "In every frame, from First to Last, or in the document's last frame.";
    let when = Port::choice("when", &["always", "frames", "end"], about).input(node);
    let first = Port::integer("first", "The first of the frames.").default(1).per_step(node);
    let last = Port::integer("last", "The last of them; 0 for no end.").per_step(node);
    let message =
        Port::text("message", "What it means, for whoever reads the failure.").per_step(node);
    node.runs(move |cx| {
        time::observing(cx, |cx| {
            let (holds, live, frame) = (condition.read(cx)?, flow::live(cx), time::frame(cx));
            let (first, last) = (first, last).read(cx)?;
            let due = match &*when.read(cx)? {
                "frames" => !frame.less(first) & (last.equals(0) | !last.less(frame)),
                // In any other program, the last frame would keep a saved run from going further.
                "end" if cx.expecting() => frame.equals(cx.settings().last_frame as i32),
                _ => true.into(),
            };
            let (mut fields, shown) = (vec![message.field(cx)?], condition.inputs_behind(cx));
            fields.extend(findings(cx, live & !holds & due, shown)?);
            if cx.expecting() { cx.publish_when(due, KIND, fields) } else { Ok(()) }
        })
    })
}

type Fields = Vec<(String, Value)>;

/// How many fail, and the id and the `shown` values of the first that does.
fn findings(cx: &mut NodeContext, fails: Bool, mut shown: Fields) -> Lowered<Fields> {
    let mut fields = Fields::new();
    if fails.0.context() > Context::Step {
        let row = Int(elements::reduce(cx, Reduction::Lowest, Var::constant(0f32), fails)?);
        let failures = Int(elements::reduce(cx, Reduction::IntSum, Var::constant(1), fails)?);
        fields.push(("failures".into(), failures.into()));
        fields.push(("id".into(), elements::gather(cx, elements::id(cx).into(), row)?));
        for (_, value) in &mut shown {
            *value = elements::gather(cx, *value, row)?;
        }
    } else {
        fields.push(("failures".into(), fails.to_int().into()));
        shown.retain(|(_, value)| value.context() <= Context::Step);
    }
    fields.extend(shown.into_iter().map(|(name, value)| (format!("{SHOWN}{name}"), value)));
    Ok(fields)
}

/// What one Expect node found in one frame.
#[derive(Debug)]
pub struct Verdict {
    /// The node; with the frame, particle and values if it failed.
    pub problem: Problem,
    /// Whether it held.
    pub held: bool,
}

/// The verdicts of the Expect nodes that were due in the state's last frame. The program must
/// have been compiled with `Options::expect`.
pub fn verdicts(state: &State) -> impl Iterator<Item = Verdict> {
    state.records().filter(|record| record.kind() == KIND).map(|record| {
        let failures = record.integer("failures").unwrap_or(0);
        let mut message = format!("failed in frame {}", state.frame());
        if let Some(id) = record.integer("id") {
            message += &format!(" for particle {} of `{}`", id as u32, record.cloud().name());
            if failures > 1 {
                message += &format!(" and {} more", failures - 1);
            }
        }
        if let Some(meaning) = record.text("message").filter(|meaning| !meaning.is_empty()) {
            message += &format!(": {meaning}");
        }
        let show =
            |(name, value): (&str, _)| Some(format!("{} = {value}", name.strip_prefix(SHOWN)?));
        let values: Vec<String> = record.data().filter_map(show).collect();
        if !values.is_empty() {
            message += &format!(" ({})", values.join(", "));
        }
        let held = failures == 0;
        let message = if held { String::new() } else { message };
        Verdict { problem: Problem { node: record.node().clone(), port: None, message }, held }
    })
}
