//! Queries on meshes, and particles that live on them.

mod closest;
mod meshes;
mod rays;
mod samples;
mod scatter;
mod walking;
