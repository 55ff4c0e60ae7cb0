//! What the engine's tests and benchmarks share.

use std::path::PathBuf;

use floe_graph_core::compiler::{Compiled, Options, compile};
use floe_graph_core::cpu::Simulation;
use floe_graph_core::document::{Document, Literal, format};
use floe_graph_core::io::assets::Assets;
use floe_graph_core::program::Cloud;
use glam::Vec3;

/// A path from the root of the repository.
pub fn root(path: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "..", path].iter().collect()
}

/// A document and the folder of its files.
#[derive(Clone)]
pub struct Graph {
    pub document: Document,
    pub assets: Assets,
}

impl Graph {
    /// The text of a whole file.
    pub fn parse(text: &str) -> Self {
        let document = format::parse(text.as_bytes()).unwrap_or_else(|error| panic!("{error}"));
        Self { document, assets: Assets::new(root("examples")) }
    }

    /// One cloud, `p`, that runs `steps`. `nodes` is the inside of a file's `nodes` map.
    pub fn of(steps: &[&str], nodes: &str) -> Self {
        let root = format!(r#""p": {{"type": "cloud", "wires": {{"steps": {steps:?}}}}}"#);
        Self::parse(&format!(r#"{{"floe": 1, "clouds": ["p"], "nodes": {{{root}, {nodes}}}}}"#))
    }

    /// `examples/NAME.floe`.
    pub fn example(name: &str) -> Self {
        let path = root(&format!("examples/{name}.floe"));
        let document = format::load(&path).unwrap_or_else(|error| panic!("{error}"));
        Self { document, assets: Assets::beside(&path) }
    }

    pub fn parameter(mut self, name: &str, value: impl Into<Literal>) -> Self {
        self.document.parameters.get_mut(name).expect("no such parameter").value = value.into();
        self
    }

    /// Types a value into an input of a node of the main graph.
    pub fn value(mut self, node: &str, port: &str, value: impl Into<Literal>) -> Self {
        let node = self.document.graph.nodes.get_mut(node).expect("no such node");
        node.values.insert(port.into(), value.into());
        self
    }

    pub fn fps(mut self, fps: f64) -> Self {
        self.document.settings.fps = fps;
        self
    }

    pub fn compile(&self, options: &Options) -> Compiled {
        compile(&self.document, floe_nodes::library(), &self.assets, options)
    }

    /// Every problem, a line each.
    pub fn problems(&self) -> String {
        self.compile(&Options::default())
            .problems
            .iter()
            .map(|problem| format!("{problem}\n"))
            .collect()
    }

    /// Panics if the graph has a problem.
    pub fn start(&self) -> Simulation {
        let compiled = self.compile(&Options::default());
        assert!(compiled.problems.is_empty(), "{}", self.problems());
        Simulation::new(compiled.program)
    }

    pub fn run(&self, frames: u32) -> Simulation {
        let mut simulation = self.start();
        simulation.run(frames);
        simulation
    }
}

/// Short ways to step and read a simulation. Attributes are those of its first cloud.
pub trait Running {
    fn run(&mut self, frames: u32);
    fn first(&self) -> &Cloud;

    fn vectors(&self, attribute: &str) -> Vec<Vec3> {
        vectors(self.first(), attribute)
    }

    fn scalars(&self, attribute: &str) -> Vec<f32> {
        let [values] = self.first().floats(attribute).expect("no such scalar attribute");
        values.to_vec()
    }

    fn integers(&self, attribute: &str) -> Vec<i32> {
        self.first().integers(attribute).expect("no such integer attribute").to_vec()
    }
}

impl Running for Simulation {
    fn run(&mut self, frames: u32) {
        (0..frames).for_each(|_| self.step().unwrap_or_else(|problem| panic!("{problem}")));
    }

    fn first(&self) -> &Cloud {
        &self.state().clouds()[0]
    }
}

pub fn vectors(cloud: &Cloud, attribute: &str) -> Vec<Vec3> {
    let [x, y, z] = cloud.floats(attribute).expect("no such vector attribute");
    (0..cloud.len()).map(|row| Vec3::new(x[row], y[row], z[row])).collect()
}
