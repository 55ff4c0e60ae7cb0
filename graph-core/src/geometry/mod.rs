//! Triangle meshes, and queries on them.
