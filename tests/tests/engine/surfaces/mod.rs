//! Queries on meshes, and particles that live on them.

mod closest;
mod meshes;
mod rays;
mod scatter;
mod walking;
