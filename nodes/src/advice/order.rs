//! Steps of one cloud that undo or repeat one another.

use floe_graph_core::base::NodePath;
use floe_graph_core::compiler::library::{NodeType, Phase, Port};
use floe_graph_core::document::Node;
use floe_graph_core::edit::{Command, Edit, Input, Scope};

use super::Advice;

/// Each moves every particle by its velocity, so two would do that twice.
const SOLVERS: [&str; 7] = [
    "simulate",
    "rope_and_cloth",
    "cloth_sheet",
    "liquid",
    "grains",
    "walk_on_surface",
    "leave_by_exits",
];

/// A step's id and type.
type Step<'a> = (&'a str, &'a NodeType);

pub fn advise(scope: Scope, cloud: &str) -> Vec<Advice> {
    let steps = scope.steps(cloud).iter().filter_map(|step| {
        let node = scope.node(&step.node).filter(|node| !node.muted)?;
        Some((&*step.node, scope.library.get(&node.ty)?))
    });
    let steps = Vec::from_iter(steps);
    let overwriting = (0..steps.len()).filter_map(|at| overwrites(scope, cloud, &steps, at));
    let each = second_move(scope, &steps).into_iter().chain(overwriting);
    each.chain(round_colliders(scope, cloud, &steps)).collect()
}

fn is_solver((_, ty): &&Step) -> bool {
    SOLVERS.contains(&&*ty.id)
}

fn second_move(scope: Scope, steps: &[Step]) -> Option<Advice> {
    let (spare, _) = steps.iter().rfind(|(_, ty)| ty.id == "simulate")?;
    let (other, _) = steps.iter().filter(is_solver).find(|(id, _)| id != spare)?;
    let message = format!("{} moves the particles too, so they move twice", scope.title(other));
    Some(Advice::of(spare, message).cured("Remove It", Edit::Delete(vec![(*spare).into()])))
}

fn round_colliders(scope: Scope, cloud: &str, steps: &[Step]) -> Vec<Advice> {
    let solvers = || steps.iter().filter(is_solver);
    let mut advice = Vec::new();
    let takes_colliders = solvers().find(|(_, ty)| ty.find_input("colliders").is_some());
    let mut collider = None;
    for &(id, ty) in steps {
        match (ty.habits.phase, takes_colliders, collider) {
            (Some(Phase::Collide), Some((solver, _)), _) if ty.habits.under.is_some() => {
                let solver = scope.title(solver);
                let message = format!("{solver} heeds only the colliders that are wired into it");
                advice.push(Advice::of(id, message).by_wiring("Wire It There", Some(cloud)));
            }
            (Some(Phase::Collide), None, _) if ty.habits.under.is_some() => collider = Some(id),
            (Some(Phase::Move), ..) => collider = None,
            (Some(Phase::Force), _, Some(above)) if solvers().next().is_some() => {
                let above = scope.title(above);
                let message =
                    format!("it comes after {above}, and so can push particles through that");
                advice.push(Advice::of(id, message).by_wiring("Move It Up", Some(cloud)));
            }
            _ => {}
        }
    }
    advice
}

/// A Set among the steps that was meant for the birth: it undoes another step's work each time.
fn overwrites(scope: Scope, cloud: &str, steps: &[Step], at: usize) -> Option<Advice> {
    let (id, ty) = steps[at];
    let attribute = ty.id.strip_prefix("set_")?;
    let is_steady = |source: &str| {
        scope.node(source).is_some_and(|it| it.ty.starts_with("random") && !it.gives("vary"))
    };
    let mut behind = scope.upstream(id).into_keys();
    if !behind.all(is_steady) || !scope.node(id)?.parameters.is_empty() {
        return None;
    }
    let (undone, _) = match attribute {
        "position" => steps.iter().find(is_solver),
        "velocity" => steps.iter().find(|(_, ty)| ["gravity", "ground_plane"].contains(&&*ty.id)),
        "colour" => steps[..at]
            .iter()
            .find(|(_, ty)| ["colour_over_life", "fade_over_life"].contains(&&*ty.id)),
        "size" => steps[..at].iter().find(|(_, ty)| ty.id == "size_over_life"),
        _ => None,
    }?;
    let undone = scope.title(undone);
    let mut advice =
        Advice::of(id, format!("it sets the {attribute} in every step, which undoes {undone}"));
    let emitters = steps.iter().filter(|(_, ty)| ty.habits.phase == Some(Phase::Birth));
    let emitters = emitters.filter(|(_, ty)| ty.find_input(Port::ON_BIRTH).is_some());
    let connect = |(emitter, _): &Step| Edit::Connect {
        from: id.into(),
        to: Input::new(emitter, Port::ON_BIRTH, usize::MAX),
    };
    let mut edits = Vec::from_iter(emitters.map(connect));
    if !edits.is_empty() {
        let slot = scope.steps(cloud).iter().position(|step| step.node == id)?;
        edits.push(Edit::Disconnect(Input::new(cloud, Node::STEPS, slot)));
        let commands = edits.into_iter().map(|edit| Command::Graph(NodePath::default(), edit));
        advice.cure = Some(("Set It at Birth".into(), Command::All(commands.collect())));
    }
    Some(advice)
}
