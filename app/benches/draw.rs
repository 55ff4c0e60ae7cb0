//! What it costs to get particles to the screen, and to draw the examples on the CPU.

use std::path::Path;

use divan::Bencher;
use floe::export::run::{Job, Run};
use floe::render::render;
use floe_nodes::scene::{Column, Film, Lattice, Layer, Lister, Medium, Scene, Shape, Volume};
use glam::{Vec3, Vec4};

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

/// A lumpy ball of smoke with a hot middle, which all but fills 128 voxels a side.
fn fireball() -> Medium {
    let lattice = Lattice::new(Vec3::ZERO, Vec3::splat(2.0), 2.0 / 128.0, Default::default());
    let lattice = lattice.unwrap();
    let depth = |row| {
        let at = lattice.centre(lattice.place(row));
        0.85 + 0.15 * (at * 9.0).map(f32::sin).element_product() - at.length()
    };
    let depths = Column::Each((0..lattice.len()).map(depth).collect());
    let glow = std::array::from_fn(|at| Vec4::new(4.0, 1.0, 0.1, (at as f32 - 8.0) / 56.0));
    Medium {
        extinction: 50.0,
        colour: Column::same(Vec3::splat(0.2)),
        heat: depths.clone(),
        glow: glow.into(),
        light_colour: Vec3::ONE,
        ..Medium::new(lattice, depths)
    }
}

/// Once for each frame, whatever draws it.
#[divan::bench(sample_count = 10)]
fn volume_of_128_cubed_lit(bencher: Bencher) {
    let medium = fireball();
    bencher.bench_local(|| Volume::new("air", medium.clone()).lit().is_some());
}

#[divan::bench(sample_count = 5)]
fn volume_of_128_cubed_drawn_on_the_cpu(bencher: Bencher) {
    let volume = Volume::new("air", fireball());
    volume.lit();
    let list = Scene { layers: vec![Layer::volume(volume)], ..Scene::default() };
    let camera = list.view_camera();
    bencher.bench_local(|| render(&list, &camera, [1280, 720]));
}

#[divan::bench(args = floe_examples::gallery().map(|example| example.name), sample_count = 5)]
fn last_frame_drawn_on_the_cpu(bencher: Bencher, name: &str) {
    let list = last_frame(name);
    let camera = list.view_camera();
    bencher.bench_local(|| render(&list, &camera, [1280, 720]));
}

/// With no Film, lens or volume, and the studio's light.
#[divan::bench(args = ["charge", "lightning", "shot", "smoke", "title", "trails"], sample_count = 5)]
fn last_frame_without_effects(bencher: Bencher, name: &str) {
    let mut list = Scene { film: Film::default(), lights: Vec::new(), ..last_frame(name) };
    let mut camera = list.view_camera();
    camera.aperture = 0.0;
    list.layers.retain(|layer| !matches!(layer.shape, Shape::Volume(_)));
    bencher.bench_local(|| render(&list, &camera, [1280, 720]));
}

fn last_frame(name: &str) -> Scene {
    let job = open(name);
    let mut run = Run::start(&job).unwrap();
    (0..job.document.settings.last_frame).for_each(|_| run.step().unwrap());
    Lister::default().list(run.simulation())
}
