//! Floe's node library, and the runtime for programs that embed it.
//!
//! ```
//! # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/crawl.floe");
//! let mut effect = floe_nodes::Effect::open(path)?;
//! effect.set("count", 500)?;
//! effect.run(30)?;
//! let [x, y, z] = effect.clouds().next().unwrap().floats("position").unwrap();
//! assert_eq!([x.len(), y.len(), z.len()], [500; 3]);
//! # Ok::<(), floe_nodes::Error>(())
//! ```
//!
//! What these pages show is kept from release to release. Hidden items, and Floe's other crates,
//! are internal. Each folder of this crate's source is one menu of the editor.
#![warn(missing_docs, missing_debug_implementations)]

mod advice;
mod arrays;
mod cells;
mod check;
mod collide;
mod colour;
mod counters;
mod crowd;
mod curves;
mod data;
mod display;
mod effect;
mod emit;
mod fields;
mod flow;
mod forces;
mod geometry;
mod habits;
mod life;
mod links;
mod logic;
mod math;
mod played;
mod prelude;
mod random;
mod reduce;
mod rotation;
pub mod scene;
mod simulate;
mod solvers;
mod states;
mod surface;
mod time;
mod vector;
mod words;
mod zones;

use std::collections::BTreeMap;
use std::sync::OnceLock;

pub use effect::{
    Effect, Error, FetchedFiles, MeshArrays, ParameterInfo, ParameterValue, Particles, Problem,
    Snapshot, Values,
};
use floe_graph_core::compiler::library::Library;
#[doc(inline)]
pub use floe_graph_core::document::Datum;
#[doc(inline)]
pub use floe_graph_core::io::{AssetSource, MemoryFiles};
#[doc(inline)]
pub use floe_graph_core::program::Arrays;
#[doc(no_inline)]
pub use scene::Scene;
pub use time::raise::Raised;

#[doc(hidden)]
pub use {
    advice::{Advice, advise},
    check::{Verdict, verdicts},
    display::results,
};

/// Every built-in node. For Floe's own crates; not a stable interface.
#[doc(hidden)]
pub fn library() -> &'static Library {
    static LIBRARY: OnceLock<Library> = OnceLock::new();
    LIBRARY.get_or_init(|| {
        let mut library = Library::default();
        library.add("Arrays", arrays::nodes());
        library.add("Cells", cells::nodes());
        library.add("Check", check::nodes());
        library.add("Collide", collide::nodes());
        library.add("Colour", colour::nodes());
        library.add("Counters", counters::nodes());
        library.add("Crowd", crowd::nodes());
        library.add("Curves", curves::nodes());
        library.add("Data", data::nodes());
        library.add("Display", display::nodes());
        library.add("Emit", emit::nodes());
        library.add("Fields", fields::nodes());
        library.add("Flow", flow::nodes());
        library.add("Forces", forces::nodes());
        library.add("Geometry", geometry::nodes());
        library.add("Life", life::nodes());
        library.add("Links", links::nodes());
        library.add("Logic", logic::nodes());
        library.add("Math", math::nodes());
        library.add("Random", random::nodes());
        library.add("Reduce", reduce::nodes());
        library.add("Rotation", rotation::nodes());
        library.add("Simulate", simulate::nodes());
        library.add("Solvers", solvers::nodes());
        library.add("States", states::nodes());
        library.add("Surface", surface::nodes());
        library.add("Time", time::nodes());
        library.add("Vector", vector::nodes());
        library.add("Zones", zones::nodes());
        let words = BTreeMap::from_iter(words::all());
        library.annotate(|ty| {
            (ty.words, ty.habits) = (words.get(&*ty.id).copied().unwrap_or(""), habits::of(ty));
        });
        library
    })
}
