//! Leaves records of what the viewport draws as wireframes: the inputs of the nodes that have a
//! [figure](super::library::Figure), and the meshes and curves that nodes work against.
//!
//! This must change no result. So it builds no resource, and only notes where those lie that the
//! graph builds anyway; and it follows no wire that has a resource behind it.

use std::collections::{BTreeMap, BTreeSet};

use super::Value;
use super::lower::Compiler;
use crate::base::types::{Context, Type};
use crate::document::Node;
use crate::ir::{self, Bool, Branch, Var};
use crate::program::Publication;

/// The kind of a record with the inputs of a node that has a figure, where they are one value.
pub const FIGURE: &str = ".figure";
/// In that, a flag for whether any cloud depends on the node.
pub const IS_USED: &str = ".is used";
/// The kind of a record with a mesh or a curve, in the field of this name too. The node that works
/// against it leaves one, and so does each that had a part in making it.
pub const SHAPE: &str = ".shape";

#[derive(Default)]
pub(super) struct Guides {
    /// The sites with figures that have been reached, and whether each has its record yet.
    figures: BTreeMap<usize, bool>,
    /// By site and input, in the cloud that is being lowered.
    shapes: BTreeMap<(usize, usize), Value>,
}

fn is_shape(ty: Type) -> bool {
    matches!(ty, Type::Geometry | Type::Curve)
}

impl Compiler<'_> {
    fn wants_guides(&self) -> bool {
        let is_never = || ir::with(|ir| ir.masks_around(ir.branch).any(|mask| mask == Var::ZERO));
        self.given.options.guides && !is_never()
    }

    /// A compound's own figure stands for all that is in it.
    fn is_covered(&self, site: usize) -> bool {
        let mut outer = std::iter::successors(self.site(site).parent, |&it| self.site(it).parent);
        outer.any(|it| self.type_of(it).figure.is_some())
    }

    pub fn note_figure(&mut self, site: usize) {
        if self.type_of(site).figure.is_some() && self.wants_guides() {
            self.guides.figures.entry(site).or_default();
        }
    }

    /// Notes a mesh or a curve that the site reads, unless it only shows it or makes another of it.
    pub fn note_shape(&mut self, site: usize, input: usize, value: Value) {
        let (ty, placed) = (self.type_of(site), self.site(site));
        let passes_on = placed.outputs.is_some() || placed.node.ty == Node::OUTPUTS;
        if is_shape(value.ty)
            && !(passes_on || self.at_start || ty.category == "Display")
            && !ty.outputs.iter().any(|port| is_shape(port.ty))
            && self.wants_guides()
            && !self.is_covered(site)
        {
            self.guides.shapes.entry((site, input)).or_insert(value);
        }
    }

    /// Call after a cloud's steps.
    pub fn leave_guides(&mut self, cloud: usize) {
        if !self.given.options.guides {
            return;
        }
        for ((site, input), value) in std::mem::take(&mut self.guides.shapes) {
            for maker in self.behind(site, input, is_shape) {
                self.leave(SHAPE, maker, cloud, vec![(SHAPE.into(), value)]);
            }
        }
        self.note_figure(self.given.roots[cloud]);
        let figures = self.guides.figures.iter_mut();
        let new =
            figures.filter_map(|(&site, done)| (!std::mem::replace(done, true)).then_some(site));
        let mut sites: Vec<(usize, bool)> = new.map(|site| (site, true)).collect();
        if cloud + 1 == self.given.roots.len() {
            let spare = self.given.flat.top.values().filter(|&site| {
                let has_figure = self.site(*site).ty.as_ref().is_some_and(|ty| ty.figure.is_some());
                has_figure && !self.guides.figures.contains_key(site)
            });
            sites.extend(BTreeSet::from_iter(spare).into_iter().map(|&site| (site, false)));
        }
        for (site, is_used) in sites {
            if !(self.is_covered(site) || self.site(site).node.muted || self.site(site).broken) {
                let mut fields = self.steady_inputs(site, is_used);
                fields.push((IS_USED.into(), Bool::from(is_used).into()));
                self.leave(FIGURE, site, cloud, fields);
            }
        }
    }

    fn leave(
        &mut self,
        kind: &'static str,
        site: usize,
        cloud: usize,
        fields: Vec<(String, Value)>,
    ) {
        self.pending.per_step.push(Var::TRUE);
        let shown = Var::TRUE.index();
        self.pending
            .records
            .push((Publication { kind, site, cloud, shown, fields: Vec::new() }, fields));
    }

    /// The site's inputs that are one value in a step. Wires are followed only if `is_used`.
    fn steady_inputs(&mut self, site: usize, is_used: bool) -> Vec<(String, Value)> {
        let problems = std::mem::take(&mut self.problems);
        let (fixes, ports) = (std::mem::take(&mut self.fixes), std::mem::take(&mut self.ports));
        let observing = std::mem::replace(&mut self.observing, true);
        let mut fields = Vec::new();
        for (input, port) in self.type_of(site).inputs.iter().enumerate() {
            let is_unwired = self.site(site).feeds[input].wires().is_empty();
            if port.ty.is_data()
                && port.attribute.is_none()
                && (is_unwired || is_used && self.is_arithmetic(site, input))
                && let Ok(value) = self.apart(|this| this.read_unchecked(site, input))
                && value.context() <= Context::Step
            {
                value.need(Branch::ALWAYS);
                self.pending.per_step.extend(value.vars());
                fields.push((port.id.clone(), value));
            }
        }
        (self.problems, self.fixes, self.ports, self.observing) =
            (problems, fixes, ports, observing);
        fields
    }

    /// Whether every wire behind an input carries plain values.
    fn is_arithmetic(&self, site: usize, input: usize) -> bool {
        let is_plain =
            |ty: Type| ty.is_data() || ty.is_setting() || matches!(ty, Type::Number | Type::Any);
        let behind = self.behind(site, input, |_| true).into_iter().filter(|&other| other != site);
        let mut natives = behind
            .map(|it| self.site(it))
            .filter(|it| it.outputs.is_none() && it.node.ty != Node::INPUTS);
        natives.all(|it| {
            it.ty.as_ref().is_some_and(|ty| ty.outputs.iter().all(|port| is_plain(port.ty)))
        })
    }

    /// The site, and all that feed one of its inputs through ports of the types that `follows`.
    fn behind(&self, site: usize, input: usize, follows: fn(Type) -> bool) -> BTreeSet<usize> {
        let (mut sites, mut seen) = (BTreeSet::from([site]), BTreeSet::new());
        let mut inputs = vec![(site, input)];
        while let Some((site, input)) = inputs.pop() {
            let wires = self.site(site).feeds.get(input).map_or(&[][..], |feed| feed.wires());
            for &(source, output) in wires.iter().filter(|&&wire| seen.insert(wire)) {
                let placed = self.site(source);
                sites.insert(source);
                match if placed.node.ty == Node::INPUTS { placed.parent } else { placed.outputs } {
                    Some(through) => inputs.push((through, output)),
                    None => {
                        let ports = placed.ty.iter().flat_map(|ty| ty.inputs.iter().enumerate());
                        let followed = ports.filter(|(_, port)| follows(port.ty));
                        inputs.extend(followed.map(|(input, _)| (source, input)));
                    }
                }
            }
        }
        sites
    }
}
