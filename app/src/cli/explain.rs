//! `floe explain`: the stages that a graph became, and what each costs.

use floe_graph_core::program::Explained;
use serde_json::{Value, json};

use crate::export::run::{Options, Result, Run, print, progress};

#[derive(clap::Args)]
#[command(mut_arg("cloud", |cloud| cloud.hide(true)))]
pub struct Arguments {
    #[command(flatten)]
    options: Options,
    /// List each pass's instructions too
    #[arg(long)]
    code: bool,
}

pub fn run(Arguments { options, code }: &Arguments) -> Result {
    let job = options.open()?;
    let (mut run, last) = (Run::start(&job)?, job.document.settings.last_frame);
    // Earlier frames build meshes and fill the clouds.
    let first = last - last / 4;
    for frame in progress(last.into()).wrap_iter(1..=last) {
        if frame == first {
            run.time_stages();
        }
        run.step()?;
    }
    let to_ms = 1000.0 / f64::from(last - first + 1);
    let timed = run.simulation().stage_times().map(|(stage, seconds)| (stage, seconds * to_ms));
    let (values, mut stages): (Vec<_>, Vec<_>) = timed.partition(|(of, _)| of.kind == "value");
    let what = format!("{} that all particles share", values.len());
    let shared = Explained { kind: "values", what, ..Explained::default() };
    stages.push((shared, values.iter().map(|(_, ms)| ms).sum()));

    if options.json {
        let stages = stages.iter().map(|(Explained { kind, what, nodes, code }, ms)| {
            json!({ "kind": kind, "what": what, "nodes": nodes, "code": code, "ms": ms })
        });
        return print(json!({ "frames": [first, last], "stages": stages.collect::<Value>() }));
    }
    let total: f64 = stages.iter().map(|(_, ms)| ms).sum();
    print(format_args!("{total:.3} ms a frame, as the mean of frames {first} to {last}"))?;
    for (name, count, rows) in run.summary().clouds {
        print(format_args!("{rows} in {name}: {count}"))?;
    }
    print("\n      ms share stage")?;
    for (stage, ms) in &stages {
        let Explained { kind, what, nodes, .. } = stage;
        let share = 100.0 * ms / total.max(f64::MIN_POSITIVE);
        let nodes =
            if nodes.is_empty() { String::new() } else { format!("  [{}]", nodes.join(", ")) };
        print(format_args!("{ms:8.3} {share:4.0}% {kind:6} {what}{nodes}"))?;
        for line in stage.code.iter().filter(|_| *code) {
            print(format_args!("{:24}{line}", ""))?;
        }
    }
    Ok(())
}
