//! `cargo bench`: the time of one frame of each workload and each example, and of an edit.
//!
//! The workloads are those of `tests/peers`, at one and at ten times their size. Each sample is
//! the next frame of one run, so the mean compares with the peers' figures.

mod inputs;

use std::path::Path;

use divan::Bencher;
use floe_graph_core::compiler::{compile, draft};
use floe_graph_core::edit::{Command, History};
use floe_tests::{Graph, Running};

/// As for the peers, the first frames are left out: they read files and build search trees.
const WARM_UP: u32 = 3;
const SCALES: [usize; 2] = [1, 10];
/// The sand workload's plain rule, or the Sand compound, which tosses a coin and compares masses.
const SWEEPS: [&str; 2] = ["rule", "compound"];

fn main() {
    divan::main();
}

fn frames(bencher: Bencher, graph: &Graph, warm_up: u32) {
    let mut simulation = graph.run(warm_up);
    bencher.bench_local(|| simulation.run(1));
}

fn workload(name: &str, folder: &Path, start: impl Iterator<Item = inputs::Particle>) -> Graph {
    let points = folder.join("start.ply");
    inputs::write_points(&points, start);
    Graph::example(&format!("benchmarks/{name}")).parameter("points", points.to_str().unwrap())
}

#[divan::bench(args = SCALES, sample_size = 1, sample_count = 60 - WARM_UP)]
fn forces(bencher: Bencher, scale: usize) {
    let folder = tempfile::tempdir().unwrap();
    frames(bencher, &workload("forces", folder.path(), inputs::forces(1_000_000 * scale)), WARM_UP);
}

#[divan::bench(args = SCALES, sample_size = 1, sample_count = 30 - WARM_UP)]
fn crawl(bencher: Bencher, scale: usize) {
    let folder = tempfile::tempdir().unwrap();
    let mesh = folder.path().join("torus.obj");
    inputs::write_torus(&mesh);
    let graph = workload("crawl", folder.path(), inputs::crawl(200_000 * scale));
    frames(bencher, &graph.parameter("mesh", mesh.to_str().unwrap()), WARM_UP);
}

#[divan::bench(args = SCALES, sample_size = 1, sample_count = 60 - WARM_UP)]
fn separate(bencher: Bencher, scale: usize) {
    let folder = tempfile::tempdir().unwrap();
    frames(
        bencher,
        &workload("separate", folder.path(), inputs::separate(100_000 * scale)),
        WARM_UP,
    );
}

fn sand_on(side: usize, sweep: &str, folder: &Path) -> Graph {
    let graph = workload("sand", folder, inputs::sand(side));
    let mut graph = graph.parameter("width", side as i32).parameter("height", side as i32);
    if sweep == "compound" {
        let node = graph.document.graph.nodes.get_mut("sweep").unwrap();
        node.ty = "sand".into();
        node.wires.remove("rule");
    }
    graph
}

#[divan::bench(args = SWEEPS, sample_size = 1, sample_count = 800 - WARM_UP)]
fn sand(bencher: Bencher, sweep: &str) {
    frames(bencher, &sand_on(1024, sweep, tempfile::tempdir().unwrap().path()), WARM_UP);
}

/// Once the last grain has come to rest.
#[divan::bench(args = SWEEPS, sample_size = 1, sample_count = 200)]
fn settled_sand(bencher: Bencher, sweep: &str) {
    frames(bencher, &sand_on(1024, sweep, tempfile::tempdir().unwrap().path()), 10_000);
}

/// Before any grain has landed. Later the sizes do not compare: in 800 frames all have landed in
/// the small grid, and not in the large one.
#[divan::bench(args = SCALES, sample_size = 1, sample_count = 200)]
fn falling_sand(bencher: Bencher, scale: usize) {
    let side = (1024 * 1024 * scale).isqrt();
    frames(bencher, &sand_on(side, "rule", tempfile::tempdir().unwrap().path()), WARM_UP);
}

/// From the middle of its frame range, when it is in full flow.
#[divan::bench(args = floe_examples::gallery().map(|example| example.name), sample_size = 1)]
fn example(bencher: Bencher, name: &str) {
    let graph = Graph::example(name);
    frames(bencher, &graph, graph.document.settings.last_frame / 2);
}

/// From the command to the program, with the example's files already read.
#[divan::bench(args = floe_examples::gallery().map(|example| example.name))]
fn compile_an_edit(bencher: Bencher, name: &str) {
    let (Graph { document, assets }, library) = (Graph::example(name), floe_nodes::library());
    let mut history = History::new(document, library);
    let mut edit = || {
        let mut settings = history.document().settings;
        settings.seed += 1;
        history.apply(Command::SetSettings(settings)).unwrap();
        compile(history.document(), library, &assets, &Default::default())
    };
    assert_eq!(edit().problems, []);
    bencher.bench_local(edit);
}

/// The same for the editor's preview, which starts from what was found before the edit.
#[divan::bench(args = floe_examples::gallery().map(|example| example.name))]
fn draft_an_edit(bencher: Bencher, name: &str) {
    let (Graph { mut document, assets }, library) = (Graph::example(name), floe_nodes::library());
    let before = compile(&document, library, &assets, &Default::default()).findings;
    document.settings.seed += 1;
    bencher
        .bench_local(|| draft(&document, library, &assets, &Default::default(), &before).unwrap());
}

/// From a mesh of a million triangles in memory to the answer of its first query.
#[divan::bench(sample_size = 1, sample_count = 5)]
fn million_triangles(bencher: Bencher) {
    let mesh = || floe_graph_core::geometry::shapes::torus(1.0, 0.35, 1000).unwrap();
    bencher.with_inputs(mesh).bench_local_refs(|mesh| mesh.closest(glam::Vec3::ZERO, f32::MAX));
}

/// The mean of the first four seconds, in which it falls and drapes.
#[divan::bench(sample_size = 1, sample_count = 240 - WARM_UP)]
fn cloth_of_100_by_100(bencher: Bencher) {
    frames(bencher, &Graph::example("cloth").parameter("resolution", 100), WARM_UP);
}

/// The mean of the first two seconds, in which it surges and splashes.
#[divan::bench(sample_size = 1, sample_count = 120 - WARM_UP)]
fn liquid_of_20_000(bencher: Bencher) {
    let sizes =
        [("width", 0.5), ("height", 1.0), ("depth", 0.625), ("tank", 2.5), ("spacing", 0.025)];
    let set = |graph: Graph, (name, value): (&str, f64)| graph.parameter(name, value);
    frames(bencher, &sizes.into_iter().fold(Graph::example("dam_break"), set), WARM_UP);
}

#[divan::bench(args = SCALES, sample_size = 1, sample_count = 60 - WARM_UP)]
fn by_id(bencher: Bencher, scale: usize) {
    let graph = Graph::example("benchmarks/by_id").parameter("count", 100_000 * scale as i32);
    frames(bencher, &graph, WARM_UP);
}

/// A stencil wired by hand, on 512 × 288 voxels. `tests/peers/diffusion.py` times NumPy's.
#[divan::bench(sample_size = 1, sample_count = 500)]
fn diffusion(bencher: Bencher) {
    frames(bencher, &Graph::example("benchmarks/diffusion"), WARM_UP);
}

/// The first four seconds, in which the smoke parts round the ball and reaches the top.
#[divan::bench(args = [256, 512, 1024], sample_size = 1, sample_count = 240 - WARM_UP)]
fn smoke_2d(bencher: Bencher, resolution: i32) {
    let graph = Graph::example("benchmarks/plume").parameter("resolution", resolution);
    frames(bencher, &graph.parameter("flat", true), WARM_UP);
}

#[divan::bench(args = [64, 128, 192], sample_size = 1, sample_count = 240 - WARM_UP)]
fn smoke_3d(bencher: Bencher, resolution: i32) {
    frames(
        bencher,
        &Graph::example("benchmarks/plume").parameter("resolution", resolution),
        WARM_UP,
    );
}
