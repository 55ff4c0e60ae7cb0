//! Where a node usually stands, so that a new one can be wired in without being told.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Habits {
    /// `None` for a step that may stand anywhere, and for a node that is no step.
    pub phase: Option<Phase>,
    pub home: Home,
    /// The execute input of another step that it belongs in. Where no step has one, it goes among
    /// the cloud's steps only if it has a phase.
    pub under: Option<&'static str>,
    /// What its cloud input should name, where leaving that empty would not do.
    pub names: Option<Named>,
}

/// The order of a cloud's steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    Birth,
    Force,
    /// Holds the speed that the forces give.
    Limit,
    /// Particles meet one another.
    Touch,
    Collide,
    Move,
    /// Follows from the new place or velocity.
    Moved,
    Death,
    /// Changes the look, as with age.
    Look,
    /// Needs to know who has died.
    Wake,
    Draw,
}

/// The kind of cloud in whose steps a node works.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Home {
    #[default]
    Either,
    Particles,
    Field,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Named {
    AnyField,
    /// A cloud of this name, which is made if need be.
    Cloud(&'static str),
}
