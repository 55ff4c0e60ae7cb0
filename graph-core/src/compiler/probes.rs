//! Compiles wires as probes: calls that pass their values to a recorder and give nothing.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Value;
use super::attributes::add;
use super::intrinsics::operands;
use super::lower::Compiler;
use crate::base::types::{Context, Type};
use crate::ir::{self, Bool, Branch, Op, Var};
use crate::program::Kernel;
use crate::program::probes::{Interest, Probes, Recorder, Tap};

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

    fn probe(&mut self, site: usize, output: Option<usize>, value: Value) {
        let Some(recorder) = self.probing.recorder.clone() else { return };
        let Some(cloud) = self.scope().elements.cloud() else { return };
        let probes = &self.given.options.probes;
        let cloud = &self.program.clouds[cloud].name;
        let node = self.site(site).path.clone();
        let path =
            (node, output.map_or_else(String::new, |at| self.type_of(site).outputs[at].id.clone()));
        let interest = Interest {
            shown: probes.shown.contains(&path),
            particle: probes.particle.as_ref().filter(|(of, _)| of == cloud).map(|&(_, id)| id),
            non_finite: probes.non_finite && !matches!(value.ty, Type::Bool | Type::Integer),
        };
        if interest == Interest::default() {
            return;
        }

        let live = ir::with(|ir| ir.mask(ir.branch));
        if !self.probing.seen.insert((site, output, value.vars().to_vec(), live)) {
            return;
        }
        let all = || value.vars().iter().copied().chain([live]);
        let inner = all().find_map(|var| ir::with(|ir| ir[var].inner));
        if inner.is_some() && inner != self.scope().visit {
            return;
        }
        // An execute node is always judged particle by particle, since there may be none.
        let per_particle = output.is_none() || all().any(|var| var.context() > Context::Step);
        let tap = recorder.add(path, cloud, (value.ty, value.context()), interest, per_particle);
        if inner.is_some() {
            return self.probing.inner.push(InnerProbe {
                live,
                values: value.vars().to_vec(),
                tap,
            });
        }
        let id = if per_particle { add(Op::Id(self.domain()), &[]) } else { Var::ZERO };
        let op = Op::Call { kernel: self.kernel(tap), results: 0 };
        let parts = std::array::from_fn(|part| value.vars()[part % value.vars().len()]);
        let operands = operands::<<Tap as Kernel>::Takes>((Bool(live), id, parts));
        let (call, clash) = ir::with(|ir| {
            let earlier = ir.clash.take();
            let call = ir.add_guarded(op, &operands, Branch::ALWAYS);
            (call, std::mem::replace(&mut ir.clash, earlier))
        });
        self.probing.taps.extend(clash.is_none().then_some(call));
    }
}
