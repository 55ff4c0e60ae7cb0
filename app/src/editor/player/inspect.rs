//! Looking into a frame by simulating a copy of it again, with probes.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use floe_graph_core::base::types::{Context, Type};
use floe_graph_core::compiler::Carried;
use floe_graph_core::compiler::library::Port;
use floe_graph_core::cpu::{Simulation, State};
use floe_graph_core::document::{Datum, Document};
use floe_graph_core::edit::Scope;
use floe_graph_core::program::Program;
use floe_graph_core::program::probes::{OutputPath, Report, Shown};
use floe_nodes::scene::{Lattice, Scene, Shape};
use glam::Vec3;

use super::snapshot::{Overlay, Sample, Subject, Summary, positions};
use crate::editor::values::{self, magnitude};

const BINS: usize = 24;
const MOST_LISTED: usize = 64;
/// Motive nodes keep their vectors in attributes that start with this.
const MOTIVE: &str = "motive_";

/// Steps a copy of `from` up to `frame`. The simulation's report is of that frame alone.
pub fn replay(
    program: &Arc<Program>,
    from: &State,
    frame: u32,
    cancel: &Arc<AtomicBool>,
) -> Option<Simulation> {
    let mut simulation = Simulation::new(program.clone());
    simulation.restore(from.clone());
    simulation.cancel_on(cancel.clone());
    simulation.measure_costs(true);
    for _ in from.frame()..frame {
        simulation.report();
        simulation.step().ok()?;
    }
    Some(simulation)
}

/// Puts what the probes saw on the graph, and gives what is to be drawn on the particles.
pub fn read_report(
    report: Report,
    is_tracing: bool,
    state: &State,
    list: &Scene,
    overlay: &mut Overlay,
) -> Vec<Sample> {
    let values = report.values.into_iter().map(|(output, value)| (output, values::text(value)));
    let lists = report.lists.into_iter();
    let lists =
        lists.map(|(output, list)| (output, values::list_text(list.into_iter(), MOST_LISTED)));
    overlay.values = values.chain(lists).collect();
    overlay.taken = is_tracing.then_some(report.taken);
    let mut samples = Vec::new();
    for (output, shown) in report.shown {
        overlay.summaries.insert(output.clone(), summary(&shown));
        samples.extend(on_particles(Subject::Wire(output), shown, state, list));
    }
    samples
}

/// What stands in for the summary of an output that no probe saw.
pub fn why_no_values(
    output: &OutputPath,
    document: &Document,
    ports: &Carried,
    state: &State,
) -> Summary {
    let path = &output.0.0;
    let top = Scope::at(document, floe_nodes::library(), &[]);
    let readers = top.iter().flat_map(|&top| {
        document.clouds.iter().filter(move |id| top.upstream(id).contains_key(path[0].as_str()))
    });
    let clouds: Vec<&String> = readers.collect();
    let is_empty = |name: &&String| state.cloud(name).is_none_or(|cloud| cloud.is_empty());
    let is_for_births = top.is_some_and(|top| {
        let upstream = clouds.first().map(|cloud| top.upstream(cloud)).unwrap_or_default();
        let way = std::iter::successors(Some(path[0].as_str()), |id| upstream.get(id).copied());
        let mut way = way.take(upstream.len() + 1).skip(1);
        way.any(|id| top.type_of(id).is_some_and(|ty| ty.find_input(Port::ON_BIRTH).is_some()))
    });
    let why: String = match ports.get(output) {
        None if clouds.is_empty() => "it is not wired through to a cloud".into(),
        None => {
            "nothing reads it; what it feeds is muted, has a problem or does not need it".into()
        }
        Some((ty, _)) if !ty.is_data() => format!("it carries {ty}, which is not a value"),
        Some((_, Context::Neighbour)) => {
            "it has one for each neighbour; click a particle to see its own".into()
        }
        Some(_) if is_for_births => "it is read at birth, and none was born in this step".into(),
        Some(_) if clouds.iter().all(is_empty) => "there are no particles in this frame".into(),
        Some(_) => "no particle took a branch that reads it in this step".into(),
    };
    Summary { text: format!("No values: {why}"), histogram: Vec::new() }
}

pub fn motives(state: &State) -> Vec<Sample> {
    let mut samples = Vec::new();
    for cloud in state.clouds() {
        for attribute in cloud.attributes().filter(|attribute| attribute.ty == Type::Vector) {
            if let (Some(name), Some(columns)) =
                (attribute.name.strip_prefix(MOTIVE), cloud.floats(&attribute.name))
            {
                let rows = 0..cloud.len();
                let values =
                    rows.clone().map(|row| Datum::Vector(columns.map(|column| column[row])));
                let (ids, positions) = (cloud.ids().into(), rows.map(positions(cloud)).collect());
                let subject = Subject::Motive(name.into());
                samples.push(sample(subject, Type::Vector, ids, positions, values.collect()));
            }
        }
    }
    samples
}

/// Joins a wire's values to those of their particles that are still alive.
fn on_particles(subject: Subject, shown: Shown, state: &State, list: &Scene) -> Option<Sample> {
    let cloud = state.cloud(&shown.cloud)?;
    let position = positions(cloud);
    let mut seen = shown.ids.iter().zip(shown.values).peekable();
    let (mut ids, mut places, mut values) = (Vec::new(), Vec::new(), Vec::new());
    let marked =
        cloud.lattice().map(|lattice| (lattice, marked_layer(cloud.name(), lattice, list)));
    for (row, &id) in cloud.ids().iter().enumerate() {
        let key = match marked.map(|(lattice, layer)| (lattice.place(row), layer)) {
            None => id,
            Some((place, (axis, layer))) if place[axis] == layer => {
                interleaved([1, 2].map(|by| place[(axis + by) % 3] as u64))
            }
            Some(_) => continue,
        };
        while seen.next_if(|&(&other, _)| other < id as u32).is_some() {}
        if let Some((_, value)) = seen.next_if(|&(&other, _)| other == id as u32) {
            ids.push(key);
            places.push(position(row));
            values.push(value);
        }
    }
    Some(sample(subject, shown.ty, ids, places, values))
}

/// Marks on all of a field would only hide one another, so they go on one layer: that of its slice,
/// or else the middle one. Gives the axis that it cuts too.
fn marked_layer(field: &str, lattice: &Lattice, list: &Scene) -> (usize, usize) {
    let sliced = list.layers.iter().find_map(|layer| match &layer.shape {
        Shape::Slice(slice) if slice.field == field => {
            let axis = (slice.sides[0] + slice.sides[1]).abs().min_position();
            Some((axis, lattice.place_at(slice.bounds().centre())?[axis]))
        }
        _ => None,
    });
    sliced.unwrap_or((2, lattice.size[2] / 2))
}

/// The bits of two numbers in turn. Those that are multiples of a power of two make an even grid.
fn interleaved([x, y]: [u64; 2]) -> u64 {
    (0..32).map(|bit| (x >> bit & 1 | (y >> bit & 1) << 1) << (2 * bit)).sum()
}

fn sample(
    subject: Subject,
    ty: Type,
    ids: Vec<u64>,
    positions: Vec<Vec3>,
    values: Vec<Datum>,
) -> Sample {
    let some = values.iter().step_by(values.len() / 2000 + 1).map(|&value| magnitude(value));
    let mut some: Vec<f32> = some.filter(|magnitude| magnitude.is_normal()).collect();
    some.sort_by(f32::total_cmp);
    let typical = some.get(some.len() * 9 / 10).copied().unwrap_or(0.0);
    let range = if ty == Type::Bool { [0.0, 1.0] } else { range(&values).unwrap_or_default() };
    Sample { subject, ty, ids, positions, values, range, typical, dots: Default::default() }
}

fn finite(values: &[Datum]) -> impl Iterator<Item = f32> {
    values.iter().map(|&value| magnitude(value)).filter(|magnitude| magnitude.is_finite())
}

fn range(values: &[Datum]) -> Option<[f32; 2]> {
    finite(values).map(|x| [x, x]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}

fn summary(Shown { ty, values, .. }: &Shown) -> Summary {
    let (count, histogram) = (values.len(), Vec::new());
    if let Some(&first) = values.first().filter(|&first| values.iter().all(|value| value == first))
    {
        return Summary { text: values::text(first), histogram };
    }
    let Some([least, most]) = range(values) else {
        return Summary { text: "not finite".into(), histogram };
    };
    let mut histogram = vec![0; if *ty == Type::Bool { 2 } else { BINS }];
    let last = histogram.len() - 1;
    for magnitude in finite(values) {
        let bin = ((magnitude - least) / (most - least) * histogram.len() as f32) as usize;
        histogram[bin.min(last)] += 1;
    }
    let span = format!("{} … {}", values::short(least, 3), values::short(most, 3));
    let mut text = match ty {
        Type::Bool => format!("true for {} of {count}", histogram[1]),
        Type::Vector => format!("length {span}"),
        Type::Colour => format!("brightness {span}"),
        Type::Rotation => format!("{span}°"),
        Type::Location => format!("triangles {span}"),
        _ => span,
    };
    if let bad @ 1.. = count - finite(values).count() {
        text += &format!(", {bad} not finite");
    }
    Summary { text, histogram }
}
