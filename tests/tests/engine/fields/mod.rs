//! Fields.

mod distance;
mod files;
mod surface;
mod way;
