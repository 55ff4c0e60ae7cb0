//! Document in, program out.

/// What a node sees while it emits its instructions.
pub struct NodeContext;
pub type Lowered = Result<(), crate::problem::Problem>;
