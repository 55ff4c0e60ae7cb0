//! What one node of a cloud needs of the others, and none of them does.

use floe_graph_core::compiler::library::Phase;
use floe_graph_core::compiler::survey::{Act, Deed};
use floe_graph_core::document::Node;
use floe_graph_core::document::attributes::{DEAD, FORCE};
use floe_graph_core::edit::{Edit, Scope};

use super::Advice;
use crate::simulate::LIFETIME;
use crate::simulate::forces::APPLIES;

const STRAND: &str = "strand";

pub fn advise(scope: Scope, name: &str, deeds: &[Deed]) -> Vec<Advice> {
    let deeds = Vec::from_iter(deeds.iter().filter(|deed| deed.cloud == name));
    let cloud = Cloud { scope, name, deeds };
    if scope.node(name).is_some_and(|root| root.ty == Node::FIELD) {
        return Vec::from_iter(cloud.unseen_field());
    }
    let hidden = ["colour", "size"].map(|attribute| cloud.hidden_by_drawing(attribute));
    let each =
        [cloud.unborn(), cloud.still(), cloud.ageless(), cloud.deathless(), cloud.unseen_strands()];
    each.into_iter().chain(hidden).flatten().collect()
}

struct Cloud<'a> {
    scope: Scope<'a>,
    name: &'a str,
    /// In running order.
    deeds: Vec<&'a Deed>,
}

/// The node of the document's own graph that it happens in.
fn top(deed: &Deed) -> &str {
    &deed.node.0[0]
}

/// The type of the outermost built-in node that it happens in: the one that a user chose.
fn chosen(deed: &Deed) -> &str {
    deed.types.iter().find(|ty| !ty.starts_with(Node::LOCAL)).map_or("", String::as_str)
}

fn phase(deed: &Deed) -> Option<Phase> {
    crate::library().get(chosen(deed))?.habits.phase
}

fn sets(deed: &Deed, attribute: &str) -> bool {
    matches!(&deed.act, Act::Sets(name) if name == attribute)
}

fn reads(deed: &Deed, attribute: &str) -> bool {
    matches!(&deed.act, Act::Reads(name) if name == attribute)
}

/// Whether the user's own wires take the attribute somewhere.
fn uses(deed: &Deed, attribute: &str) -> bool {
    let is_step = crate::library().get(chosen(deed)).is_some_and(|ty| ty.is_step());
    reads(deed, attribute) && !is_step
}

impl Cloud<'_> {
    fn first(&self, is_it: impl Fn(&Deed) -> bool) -> Option<&Deed> {
        self.deeds.iter().copied().find(|deed| is_it(deed))
    }

    fn any(&self, is_it: impl Fn(&Deed) -> bool) -> bool {
        self.first(is_it).is_some()
    }

    fn unborn(&self) -> Option<Advice> {
        let is_for_particles = |deed: &Deed| match phase(deed) {
            Some(Phase::Draw) => ["draw_particles", "draw_instances"].contains(&chosen(deed)),
            phase => phase.is_some(),
        };
        self.first(|deed| deed.act == Act::Runs && is_for_particles(deed))?;
        let message = "nothing is born in it, so its steps have no particles to work on";
        let advice = Advice::of(self.name, message).by_adding("emit_shape", self.scope, self.name);
        (!self.any(|deed| deed.act == Act::Bears)).then_some(advice)
    }

    fn still(&self) -> Option<Advice> {
        let holds = |deed: &Deed| {
            let is_collider =
                crate::library().get(chosen(deed)).is_some_and(|it| it.category == "Collide");
            is_collider || phase(deed) == Some(Phase::Collide)
        };
        let moves = self.any(|deed| !deed.at_birth && sets(deed, "position") && !holds(deed));
        let applies = self.any(|deed| deed.act == Act::Notes(APPLIES.0));
        let is_force = |deed: &Deed| {
            deed.act == Act::Runs && phase(deed) == Some(Phase::Force) || sets(deed, FORCE)
        };
        let force =
            self.first(|deed| is_force(deed) && !holds(deed) && (!moves || sets(deed, FORCE)));
        let force = force.filter(|_| !(moves && applies || self.any(|deed| uses(deed, FORCE))));
        let is_thrown = |deed: &Deed| {
            let is_read_in = ["emit_file", "play_cache"].contains(&chosen(deed));
            sets(deed, "velocity") && !is_read_in && !holds(deed)
        };
        // An arrow or a streak that stands still shows a velocity.
        let is_shown = self.any(|deed| uses(deed, "velocity") || phase(deed) == Some(Phase::Moved));
        let (deed, message) = match (force, self.first(is_thrown)) {
            (Some(force), _) => {
                (force, "it has no effect, since nothing moves the particles by their forces")
            }
            (None, Some(thrown)) if !moves && !is_shown => {
                (thrown, "it gives the particles a velocity, but nothing moves them by it")
            }
            _ => return None,
        };
        Some(Advice::of(top(deed), message).by_adding("simulate", self.scope, self.name))
    }

    fn ageless(&self) -> Option<Advice> {
        let is_reader =
            |deed: &Deed| reads(deed, LIFETIME) && deed.types.last().is_some_and(|ty| ty == "life");
        let reader = self.first(is_reader)?;
        if !self.any(|deed| sets(deed, LIFETIME)) {
            let message = "it goes by how far a particle is through its life, but nothing gives \
                the particles a lifetime";
            return Some(Advice::of(top(reader), message).by_adding(
                "age_limit",
                self.scope,
                self.name,
            ));
        }
        let is_step = |deed: &Deed| deed.types[0].ends_with("_over_life");
        let is_at_birth_only = |deed: &Deed| !self.any(|it| top(it) == top(deed) && !it.at_birth);
        let early =
            self.first(|deed| is_reader(deed) && is_step(deed) && is_at_birth_only(deed))?;
        let message = "it runs only at birth, so nothing changes as a particle ages";
        Some(Advice::of(top(early), message).by_wiring("Move It to the Steps", Some(self.name)))
    }

    fn deathless(&self) -> Option<Advice> {
        let is_wake = |deed: &&Deed| phase(deed) == Some(Phase::Wake) && deed.act == Act::Runs;
        let wake = self.deeds.iter().position(is_wake)?;
        let id = top(self.deeds[wake]);
        match self.deeds.iter().position(|deed| sets(deed, DEAD) && !deed.at_birth) {
            None => {
                let advice = Advice::of(id, "it never runs, since nothing deletes a particle");
                Some(advice.by_adding("age_limit", self.scope, self.name))
            }
            Some(death) if death > wake && self.deeds[wake].node.0.len() == 1 => {
                let advice = Advice::of(id, "it never runs, since particles only die below it");
                Some(advice.by_wiring("Move It Down", Some(self.name)))
            }
            Some(_) => None,
        }
    }

    fn unseen_strands(&self) -> Option<Advice> {
        let maker = self.first(|deed| sets(deed, STRAND) && phase(deed).is_some())?;
        let is_seen = self.any(|deed| chosen(deed) == "draw_strands" || uses(deed, STRAND));
        let advice = Advice::of(top(maker), "it makes strands, but nothing draws them");
        (!is_seen).then(|| advice.by_adding("draw_strands", self.scope, self.name))
    }

    /// A look that changes with age, and a draw node that has a value of its own typed in.
    fn hidden_by_drawing(&self, attribute: &str) -> Option<Advice> {
        let changer =
            self.first(|deed| sets(deed, attribute) && phase(deed) == Some(Phase::Look))?;
        let draws = self.deeds.iter().filter(|deed| {
            let shows = ["draw_particles", "draw_instances", "draw_strands", "draw_links"];
            deed.act == Act::Runs && shows.contains(&chosen(deed))
        });
        let has_own = |deed: &&&Deed| {
            let node = self.scope.node(top(deed)).filter(|_| deed.node.0.len() == 1);
            node.is_some_and(|it| {
                it.values.contains_key(attribute) && !it.wires.contains_key(attribute)
            })
        };
        let id = top(draws.clone().find(has_own)?);
        if !draws.clone().all(|deed| has_own(&deed)) || self.any(|deed| uses(deed, attribute)) {
            return None;
        }
        let changer = self.scope.title(top(changer));
        let mut advice = Advice::of(id, format!("its own {attribute} hides that of {changer}"));
        advice.problem.port = Some(attribute.into());
        let clear = Edit::SetValue { node: id.into(), port: attribute.into(), value: None };
        Some(advice.cured(
            format!("Use the Particles' {}", floe_graph_core::document::title_case(attribute)),
            clear,
        ))
    }

    fn unseen_field(&self) -> Option<Advice> {
        let solver = self.first(|deed| ["smoke", "fire_and_smoke"].contains(&chosen(deed)))?;
        let is_seen = |deed: &Deed| {
            let is_measured = ["result", "expect"].contains(&chosen(deed));
            deed.during != self.name || chosen(deed).starts_with("draw_") || is_measured
        };
        let advice = Advice::of(top(solver), "nothing draws its field, or reads it");
        (!self.any(is_seen)).then(|| advice.by_adding("draw_field", self.scope, self.name))
    }
}
