//! The graph language, the compiler and the executor.

mod allocation;
mod driving;
mod embedding;
mod emit;
mod expression;
mod flow;
mod given;
mod guides;
mod hosting;
mod inspect;
mod nodes;
mod problems;
mod reference;
mod runtime;
mod saved;
mod uses;
