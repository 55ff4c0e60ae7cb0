//! `results.csv`: a row for each variation, and nothing that depends on where or when it ran.

use std::io::{self, Write};

use super::plan::Plan;
use super::variation::{Outcome, unique};

/// `outcomes` has an entry for every variation: `None` for one that has not run.
pub fn write(out: &mut dyn Write, plan: &Plan, outcomes: &[Option<Outcome>]) -> io::Result<()> {
    let mut measures: Vec<&str> = Vec::new();
    for (name, _) in outcomes.iter().flatten().flat_map(|outcome| &outcome.measures) {
        if !measures.contains(&name.as_str()) {
            measures.push(name);
        }
    }
    let mut header: Vec<String> = Vec::new();
    let varied = Vec::from_iter(plan.vary.iter().map(|axis| axis.name.as_str()));
    for name in [&["variation"], &varied[..], &["hash"], &measures, &["error"]].concat() {
        header.push(unique(name.into(), |name| header.contains(name)));
    }

    let mut table = csv::Writer::from_writer(out);
    table.write_record(header.iter().map(|name| inert(name)))?;
    let missing = Outcome { error: "not run".into(), ..Outcome::default() };
    for (number, outcome) in (1..).zip(outcomes) {
        let Outcome { hash, measures: measured, error, .. } = outcome.as_ref().unwrap_or(&missing);
        let value = |name| measured.iter().find(|(own, _)| own == name).map(|(_, value)| value);
        let mut row = vec![number.to_string()];
        row.extend(plan.settings(number).map(|(_, value)| inert(value)));
        row.push(hash.clone());
        row.extend(measures.iter().map(|name| value(name).cloned().unwrap_or_default()));
        row.push(inert(&error.replace('\n', "; ")));
        table.write_record(row)?;
    }
    table.flush()
}

/// Puts an apostrophe before text that a spreadsheet would run as a formula.
fn inert(text: &str) -> String {
    let numbers = text.split(',').all(|part| part.trim().parse::<f64>().is_ok());
    let formula = text.trim_start().starts_with(['=', '+', '-', '@']) && !numbers;
    format!("{}{text}", if formula { "'" } else { "" })
}
