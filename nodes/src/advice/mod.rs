//! A document and its survey in; what it plainly means and cannot do comes out, each with its cure.
//!
//! Advice never stops a graph from running. `wiring` and `order` read the wires, and `clouds` goes by
//! what the compiler saw the nodes do, so it holds inside compounds and for a user's own.

mod clouds;
mod order;
mod wiring;

use floe_graph_core::base::NodePath;
use floe_graph_core::base::problem::Problem;
use floe_graph_core::compiler::Compiled;
use floe_graph_core::document::{Document, Node};
use floe_graph_core::edit::{Assist, Command, Edit, Scope};

/// Something to say of a graph.
#[derive(Clone, Debug)]
pub struct Advice {
    /// The node that it is about, and what is wrong.
    pub problem: Problem,
    /// The node fails to compile, and this is why.
    pub is_cause: bool,
    /// What its button says, and what that does.
    pub cure: Option<(String, Command)>,
}

/// `compiled` needs its survey. Where it has problems, the survey lacks the nodes that they reach,
/// so nothing is concluded from that.
pub fn advise(document: &Document, compiled: &Compiled) -> Vec<Advice> {
    let scope = Scope { document, library: crate::library(), compound: None };
    let mut advice = wiring::lacking_clouds(scope, &compiled.problems);
    let loose = wiring::loose_steps(scope);
    // What else is lacking may well be among those.
    let is_whole = loose.is_empty() && compiled.problems.is_empty();
    advice.extend(loose);
    advice.extend(wiring::idle_inputs(scope, &compiled.deeds));
    for cloud in &document.clouds {
        advice.extend(order::advise(scope, cloud));
        if is_whole {
            advice.extend(clouds::advise(scope, cloud, &compiled.deeds));
        }
    }
    advice
}

impl Advice {
    /// Of a node in the document's own graph.
    fn of(node: &str, message: impl Into<String>) -> Self {
        let problem = Problem { node: NodePath(vec![node.into()]), ..Problem::new(message) };
        Self { problem, is_cause: false, cure: None }
    }

    fn cured(self, label: impl Into<String>, edit: Edit) -> Self {
        Self { cure: Some((label.into(), Command::Graph(NodePath::default(), edit))), ..self }
    }

    /// Or by unmuting such a step, if the cloud has one.
    fn by_adding(self, ty: &str, scope: Scope, cloud: &str) -> Self {
        let is_muted = |id: &&String| scope.node(id).is_some_and(|it| it.muted && it.ty == ty);
        if let Some(id) = scope.steps(cloud).iter().map(|step| &step.node).find(is_muted) {
            return self
                .cured(format!("Unmute {}", title(ty)), Edit::Mute(vec![id.clone()], false));
        }
        let step = Assist::AddStep { node: Node::new(ty), near: vec![cloud.into()] };
        self.cured(format!("Add {}", title(ty)), Edit::Assist(step))
    }

    /// By giving the node its usual place.
    fn by_wiring(self, label: &str, cloud: Option<&str>) -> Self {
        let (node, near) = (self.problem.node.0[0].clone(), Vec::from_iter(cloud.map(Into::into)));
        self.cured(label, Edit::Assist(Assist::WireIn { node, near }))
    }
}

fn title(ty: &str) -> &'static str {
    crate::library().get(ty).map_or("", |ty| &ty.title)
}
