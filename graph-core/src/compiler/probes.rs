//! Compiles wires as probes: calls that pass their values to a recorder and give nothing.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::attributes::add;
use super::intrinsics::operands;
use super::lower::Compiler;
use super::{Neighbours, Value, arrays};
use crate::base::types::{Context, Type};
use crate::ir::{self, Bool, Branch, Int, Op, Var};
use crate::program::Kernel;
use crate::program::probes::{Interest, Probes, Recorder, Tap, input_path};

pub(super) struct Probing {
    recorder: Option<Arc<Recorder>>,
    /// The calls that the next barrier must run.
    pub taps: Vec<Var>,
    pub inner: Vec<InnerProbe>,
    seen: FxHashSet<(usize, Option<usize>, Vec<Var>, Var)>,
}

/// A probe on something that only a visit's action can compute.
#[derive(Clone, Debug)]
pub struct InnerProbe {
    /// Whether the particle reaches the node.
    pub live: Var,
    pub values: Vec<Var>,
    /// Call [`Tap::record`] for each live particle that it [`Tap::wants`].
    pub tap: Tap,
}

impl Probing {
    pub fn new(probes: &Probes) -> Self {
        let recorder = (*probes != Probes::default()).then(Arc::default);
        Self { recorder, taps: Vec::new(), inner: Vec::new(), seen: FxHashSet::default() }
    }

    pub fn finish(self) -> Option<Arc<Recorder>> {
        self.recorder
    }
}

impl Compiler<'_> {
    pub fn probe_execution(&mut self, site: usize) {
        self.probe(site, None, Bool::from(true).into());
    }

    pub fn probe_output(&mut self, site: usize, output: usize, value: Value) {
        if value.ty.is_data() {
            self.probe(site, Some(output), value);
        }
    }

    /// For an input that reads an attribute, and so has no wire to look at. Only a trace sees it.
    pub fn probe_input(&mut self, site: usize, input: usize, value: Value) {
        if self.given.options.probes.particle.is_some() {
            self.probe_output(site, self.type_of(site).outputs.len() + input, value);
        }
    }

    /// `output` counts on through the inputs.
    fn probe(&mut self, site: usize, output: Option<usize>, value: Value) {
        let Some(recorder) = self.probing.recorder.clone() else { return };
        let Some(cloud) = self.scope().elements.cloud() else { return };
        let probes = &self.given.options.probes;
        let cloud = &self.program.clouds[cloud].name;
        let node = self.site(site).path.clone();
        let ty = self.type_of(site);
        let input = output.and_then(|at| ty.inputs.get(at.checked_sub(ty.outputs.len())?));
        let path = match input {
            Some(port) => input_path(node, &port.id),
            None => (node, output.map_or_else(String::new, |at| ty.outputs[at].id.clone())),
        };
        let interest = Interest {
            shown: probes.shown.contains(&path),
            particle: probes.particle.as_ref().filter(|(of, _)| of == cloud).map(|&(_, id)| id),
            non_finite: probes.non_finite
                && input.is_none()
                && !matches!(value.ty, Type::Bool | Type::Integer),
        };
        if interest == Interest::default() {
            return;
        }

        // A condition that is judged for each neighbour or element applies only to their values.
        let visit = self.scope().visit;
        let search = ir::with(|ir| value.vars().iter().find_map(|&var| ir[var].inner));
        let search = search.filter(|&search| Some(search) != visit);
        let innermost = |inner: Option<Var>, of_array: bool| {
            ir::with(|ir| {
                let fits = |&mask: &Var| {
                    (ir[mask].inner.is_none() || ir[mask].inner == inner)
                        && (of_array || !ir[mask].is_of_array())
                };
                Bool(ir.masks_around(ir.branch).find(fits).unwrap_or(Var::TRUE))
            })
        };
        let live = innermost(search.or(visit), value.is_array());
        if !self.probing.seen.insert((site, output, value.vars().to_vec(), live.0)) {
            return;
        }
        let is_visited = ir::with(|ir| {
            visit.is_some()
                && value.vars().iter().chain([&live.0]).any(|&var| ir[var].inner == visit)
        });
        if value.is_array() && (search.is_some() || is_visited) {
            return;
        }
        // Every particle's neighbours are far too many to keep.
        let interest = match search {
            Some(_) if interest.particle.is_none() => return,
            Some(_) => Interest { particle: interest.particle, ..Interest::default() },
            None => interest,
        };
        // An execute node is always judged particle by particle, since there may be none.
        let per_particle =
            output.is_none() || value.context().max(live.0.context()) > Context::Step;
        let tap = recorder.add(path, cloud, (value.ty, value.context()), interest, per_particle);
        if is_visited {
            let values = value.vars().to_vec();
            return self.probing.inner.push(InnerProbe { live: live.0, values, tap });
        }
        let earlier = ir::with(|ir| ir.clash.take());
        let id = Int(if per_particle { add(Op::Id(self.domain()), &[]) } else { Var::ZERO });
        let calls = if search.is_some() || value.is_array() {
            let chosen = interest.particle.map_or(false.into(), |chosen| id.equals(chosen as i32));
            let (reached, (reaches, elements)) = (innermost(None, false), tap.for_list());
            let (value, live) = match search {
                Some(search) => {
                    let rows = self.neighbours_rows(Neighbours(search).afresh().0, chosen);
                    let live = arrays::through_neighbours(live.into(), rows).vars()[0];
                    (arrays::through_neighbours(value, rows), Bool(live))
                }
                None => (value, live),
            };
            let wanted = reached & (chosen | (interest.shown || interest.non_finite));
            let length = wanted.select(arrays::length(value).unwrap_or(0.into()), 0.into());
            let flat = self.flat(length, Some(self.domain()));
            let each = operands(((live, id.0, four(value)), arrays::indices(length)));
            let reached = operands((reached, id.0, [Var::ZERO; 4]));
            vec![self.tap(reaches, &reached), self.tap(elements, &flat.of(&each))]
        } else {
            vec![self.tap(tap, &operands((live, id.0, four(value))))]
        };
        if ir::with(|ir| std::mem::replace(&mut ir.clash, earlier)).is_none() {
            self.probing.taps.extend(calls);
        }
    }

    fn tap(&mut self, tap: impl Kernel<Gives = ()>, operands: &[Var]) -> Var {
        let op = Op::Call { kernel: self.kernel(tap), results: 0 };
        ir::with(|ir| ir.add_guarded(op, operands, Branch::ALWAYS))
    }
}

/// The components, repeated to make four.
fn four(value: Value) -> [Var; 4] {
    std::array::from_fn(|part| value.vars()[part % value.vars().len()])
}
