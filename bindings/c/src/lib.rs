//! [`floe_nodes::Effect`] for C. The comments on its items are those of `include/floe.h`.
//!
//! Every function has one rule of safety, which `FloeStatus` states: a pointer is null, or valid for
//! what its type and any count say.
#![allow(unsafe_code, clippy::missing_safety_doc)]

mod boundary;
mod effect;
mod given;
mod particles;
mod scene;
