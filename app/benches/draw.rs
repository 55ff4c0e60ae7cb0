//! What it costs to get particles to the screen, and to draw the examples on the CPU.

use std::path::Path;

use divan::Bencher;
use floe::export::run::{Job, Run};
use floe::render::render;
use floe_nodes::scene::Lister;

fn main() {
    divan::main();
}

fn open(name: &str) -> Job {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples");
    Job::open(&folder.join(format!("{name}.floe"))).unwrap()
}

/// A million particles under the forces workload.
fn million() -> Run {
    let folder = tempfile::tempdir().unwrap();
    let (points, mut random) = (folder.path().join("points.csv"), fastrand::Rng::with_seed(1));
    let row = |_| format!("{},{},{}\n", random.f32(), random.f32(), random.f32());
    std::fs::write(&points, "x,y,z\n".to_string() + &String::from_iter((0..1_000_000).map(row)))
        .unwrap();
    let mut job = open("benchmarks/forces");
    job.set("points", points.to_str().unwrap()).unwrap();
    let mut run = Run::start(&job).unwrap();
    run.step().unwrap();
    run
}

/// What the next is to be compared with.
#[divan::bench]
fn million_particles_step(bencher: Bencher) {
    let mut run = million();
    bencher.bench_local(|| run.step().unwrap());
}

/// The list, and one more copy of its columns, as the graphics driver makes.
#[divan::bench]
fn million_particles_to_the_viewport(bencher: Bencher) {
    let (run, mut lister, mut staging) = (million(), Lister::default(), Vec::<f32>::new());
    bencher.bench_local(|| {
        staging.clear();
        for layer in &lister.list(run.simulation()).layers {
            layer.columns().for_each(|column| staging.extend(column.values(layer.count)));
        }
        divan::black_box(&staging);
    });
}

#[divan::bench(sample_count = 5)]
fn million_particles_drawn_on_the_cpu(bencher: Bencher) {
    let list = Lister::default().list(million().simulation());
    let camera = list.view_camera();
    bencher.bench_local(|| render(&list, &camera, [1280, 720]));
}

#[divan::bench(args = floe_examples::gallery().map(|example| example.name), sample_count = 5)]
fn last_frame_drawn_on_the_cpu(bencher: Bencher, name: &str) {
    let job = open(name);
    let mut run = Run::start(&job).unwrap();
    (0..job.document.settings.last_frame).for_each(|_| run.step().unwrap());
    let list = Lister::default().list(run.simulation());
    let camera = list.view_camera();
    bencher.bench_local(|| render(&list, &camera, [1280, 720]));
}
