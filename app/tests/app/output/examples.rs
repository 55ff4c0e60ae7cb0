//! The examples' pictures, which the gallery shows, are also the references that guard them.

use floe::export::run::{Job, Run};
use floe::export::{Export, Progress, export};
use floe_nodes::scene::{Lister, Scene};

use super::bench::{Bench, read_picture, root};

fn job(name: &str) -> Job {
    Job::open(&root(&format!("examples/{name}.floe"))).unwrap()
}

pub fn list_at(name: &str, frame: u32) -> Scene {
    let mut run = Run::start(&job(name)).unwrap();
    (0..frame).for_each(|_| run.step().unwrap());
    Lister::default().list(run.simulation())
}

#[test]
fn every_example_in_the_gallery_is_drawn_as_its_reference_picture() {
    let bench = Bench::fountain();
    let differs = |example: &floe_examples::Example| {
        let path = root(&format!("examples/pictures/{}.png", example.name));
        let wanted = Export { size: [480, 270], ..Export::new(bench.path("a.png")) };
        let mut job = job(example.name);
        let frames = include_str!("../../../../examples/src/picture-frames.txt");
        let mut chosen = frames.lines().filter_map(|line| line.split_once(' '));
        if let Some((_, frame)) = chosen.find(|(name, _)| *name == example.name) {
            job.document.settings.last_frame = frame.parse().unwrap();
        }
        export(&job, &wanted, &Progress::default()).unwrap();
        !path.exists() || bench.picture("a.png") != read_picture(&path)
    };
    let changed: Vec<_> = floe_examples::gallery()
        .chain(floe_examples::starts())
        .filter(differs)
        .map(|example| example.name)
        .collect();
    assert!(
        changed.is_empty(),
        "{changed:?}: if that is meant, run examples/src/remake-pictures and look at them"
    );
}

#[test]
fn every_example_renders_to_the_same_bytes_on_any_number_of_threads() {
    let bench = Bench::fountain();
    bench.floe("examples .").ok();
    for name in floe_examples::all().map(|example| example.name) {
        let [one, five] = [1, 5].map(|threads| {
            bench
                .floe(&format!(
                    "render {name}.floe --frames 8 --size 200x150 --threads {threads} --out a.png"
                ))
                .ok();
            std::fs::read(bench.path("a.png")).unwrap()
        });
        assert!(one == five, "{name}");
    }
}
