//! The graph language, the compiler and the executor.

mod flow;
