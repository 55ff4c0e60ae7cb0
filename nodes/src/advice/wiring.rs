//! What the wires of the document's own graph show by themselves.

use std::collections::BTreeSet;

use floe_graph_core::base::problem::Problem;
use floe_graph_core::compiler::library::Named;
use floe_graph_core::compiler::survey::{Act, Deed};
use floe_graph_core::document::Node;
use floe_graph_core::edit::{Assist, Edit, Scope};

use super::{Advice, title};

/// Steps that do nothing, or the same everywhere, until a zone is wired in: what goes wrong, and
/// each output of the zone with its input.
type Wanting = (&'static str, &'static str, &'static [(&'static str, &'static str)]);
const BOUNDARY: &[(&str, &str)] = &[("distance", "distance"), ("normal", "normal")];
const WANT_ZONES: [Wanting; 6] = [
    ("collide_zone", "nothing hits it", BOUNDARY),
    ("avoid_zone", "there is nothing to avoid", BOUNDARY),
    ("death_zone", "it cannot tell which particles to delete", &[("inside", "inside")]),
    ("feed_field", "it feeds no voxel", &[("distance", "distance")]),
    ("smoke", "no smoke comes", &[("distance", "source")]),
    ("fire_and_smoke", "nothing burns", &[("distance", "source")]),
];

/// The nodes that fail for want of a cloud or a field.
pub fn lacking_clouds(scope: Scope, problems: &[Problem]) -> Vec<Advice> {
    // A name that was typed is more likely misspelt, and the compiler says so.
    let is_misspelt = |it: &Problem| it.node.0.len() == 1 && it.message.contains("did you mean");
    let failing = problems.iter().filter(|it| !is_misspelt(it)).filter_map(|it| it.node.0.first());
    let has_field = scope.graph().nodes.values().any(|node| node.ty == Node::FIELD);
    let advise = |id: &String| {
        let node = scope.node(id)?;
        if scope.library.get(&node.ty)?.habits.names == Some(Named::AnyField) && !has_field {
            let maker = if node.ty == "leave_by_exits" { "floor_plan" } else { "smoke" };
            let advice = Advice::of(id, "it needs a field to go by, and the graph has none");
            let is_plain = ["leave_by_exits", "ride_field"].contains(&&*node.ty);
            return Some(if is_plain { advice.by_adding(maker, scope, id) } else { advice });
        }
        let missing = scope.clouds_named(id).into_iter().filter(|it| scope.node(it).is_none());
        let (message, label) = match &Vec::from_iter(missing)[..] {
            [] => return None,
            [name] => (format!("there is no cloud `{name}`"), "Add the Cloud"),
            names => (format!("there are no clouds `{}`", names.join("` and `")), "Add the Clouds"),
        };
        let equip = Edit::Assist(Assist::Equip { node: id.clone(), near: Vec::new() });
        Some(Advice::of(id, message).cured(label, equip))
    };
    let advice = BTreeSet::from_iter(failing).into_iter().filter_map(advise);
    advice.map(|advice| Advice { is_cause: true, ..advice }).collect()
}

/// The steps that nothing is wired from.
pub fn loose_steps(scope: Scope) -> Vec<Advice> {
    let nodes = &scope.graph().nodes;
    let wires = nodes.values().flat_map(|node| node.wires.values().flatten());
    let wired = BTreeSet::from_iter(wires.map(|source| &source.node));
    let loose = nodes.iter().filter(|(id, node)| {
        !node.muted && !wired.contains(id) && scope.type_of(id).is_some_and(|ty| ty.is_step())
    });
    let advise = |(id, _): (&String, _)| match scope.can_wire_in(id) {
        true => Advice::of(id, "it never runs, since it is not wired to a cloud's steps")
            .by_wiring("Wire It In", None),
        false => Advice::of(id, "it never runs, since it is not wired to the step that it is for"),
    };
    loose.map(advise).collect()
}

/// The steps that run without the zone that they are about.
pub fn idle_inputs(scope: Scope, deeds: &[Deed]) -> Vec<Advice> {
    let advise = |deed: &Deed| {
        let ([id], Act::Runs) = (&deed.node.0[..], &deed.act) else { return None };
        let node = scope.node(id)?;
        let (_, outcome, wires) = WANT_ZONES.iter().find(|(ty, ..)| *ty == node.ty)?;
        let port = wires[0].1;
        let is_fed_otherwise = |other: &Deed| {
            let feeds = matches!(&other.act, Act::Sets(name) if ["density", "heat", "fuel"].contains(&&**name));
            feeds && other.cloud == deed.cloud && other.node.0[0] != *id
        };
        if node.gives(port) || port == "source" && deeds.iter().any(is_fed_otherwise) {
            return None;
        }
        let mut advice = Advice::of(id, format!("no zone is wired in, so {outcome}"));
        advice.problem.port = Some(port.into());
        let mut zone = Node::new("sphere_zone");
        if scope.node(&deed.cloud)?.ty == Node::FIELD {
            // Low in a field of the usual size.
            zone.values =
                [("centre".into(), [0.0, -0.7, 0.0].into()), ("radius".into(), 0.2.into())].into();
        }
        let wires = wires.iter().filter(|(_, input)| scope.input(id, input).is_some());
        let wires = wires.map(|&(output, input)| (output.into(), input.into())).collect();
        let label = format!("Add {}", title(&zone.ty));
        Some(
            advice.cured(
                label,
                Edit::Assist(Assist::AddSource { node: zone, to: id.clone(), wires }),
            ),
        )
    };
    let mut advice = Vec::from_iter(deeds.iter().filter_map(advise));
    advice.sort_by(|a, b| a.problem.cmp(&b.problem));
    advice.dedup_by(|a, b| a.problem == b.problem);
    advice
}
