//! Tests of the engine and the node library, in one binary so that it links once.

mod arrays;
mod cells;
mod crowds;
mod editing;
mod files;
mod language;
mod layers;
mod links;
mod meshes;
mod motion;
mod reading;
mod surfaces;
