//! The ants example: walkers on an animated mesh, with avoidance and obstacles.

use std::path::Path;

use floe_graph_core::compiler::Options;
use floe_graph_core::cpu::Simulation;
use floe_graph_core::geometry::Location;
use floe_graph_core::io::import::{Model, Pose};
use floe_tests::{Graph, Running, root};

use super::samples::sample;
use super::{example_on, mean};

fn ants_on(mesh: &Path, count: i32) -> Graph {
    example_on("ants", mesh).parameter("clip", "Run").parameter("count", count)
}

fn locations(simulation: &Simulation) -> Vec<Location> {
    let columns = simulation.first().words::<3>("location").unwrap();
    let at = |row: usize| Location {
        triangle: columns[0][row],
        u: f32::from_bits(columns[1][row]),
        v: f32::from_bits(columns[2][row]),
    };
    (0..simulation.first().len()).map(at).collect()
}

/// Runs through the whole clip. The mesh is posed here, apart from the graph.
fn assert_ants_ride_and_walk(mesh: &Path, count: i32, avoid: bool) {
    let model = Model::open(mesh).unwrap();
    let clip = model.clip("Run", 0.0).unwrap();
    let graph = ants_on(mesh, count).parameter("avoid", avoid);
    let mut simulation =
        Simulation::new(graph.compile(&Options { expect: true, ..Options::default() }).program);
    let frames = (clip.duration() * 60.0) as u32 + 10;
    let (mut covered, mut furthest) = (vec![0.0; count as usize], 0f32);
    simulation.run(1);
    for frame in 2..=frames {
        let before = locations(&simulation);
        simulation.run(1);
        let seconds = (f64::from(frame) / 60.0 + 1e-9) % clip.duration();
        let Pose::Moved(positions) = model.pose(clip, seconds).unwrap() else { panic!("a rig") };
        let pose = model.mesh().deformed(positions).unwrap();
        for (ant, position) in simulation.vectors("position").into_iter().enumerate() {
            furthest = furthest.max(pose.closest(position, f32::INFINITY).unwrap().distance);
            covered[ant] += position.distance(pose.position_at(before[ant]));
        }
        let verdicts: Vec<_> = floe_nodes::verdicts(simulation.state()).collect();
        assert_eq!(verdicts.len(), 2);
        verdicts.iter().for_each(|verdict| assert!(verdict.held, "{}", verdict.problem));
    }
    let speeds = simulation.vectors("velocity").into_iter().map(|velocity| velocity.length());
    let expected = speeds.map(|speed| speed * (frames - 1) as f32 / 60.0);
    let mut shares: Vec<f32> = covered.iter().zip(expected).map(|(a, b)| a / b).collect();
    shares.sort_by(f32::total_cmp);
    let off = furthest / model.mesh().bounds().diagonal();
    // Without avoidance, only the few that meet an obstacle are held up.
    let percentiles = if avoid { [50, 50] } else { [5, 95] };
    let shares = percentiles.map(|percentile| shares[shares.len() * percentile / 100]);
    println!("{off:e} of the diagonal off; percentiles {percentiles:?} cover {shares:?}");
    assert!(off < 1e-5 && shares.iter().all(|share| (share - 1.0).abs() < 0.05));
}

/// Pairs whose centres are nearer than an ant is long, averaged over some frames.
fn overlaps(graph: &Graph) -> f32 {
    let mut simulation = graph.run(30);
    mean((0..6).map(|_| {
        simulation.run(7);
        let (mut p, size) = (simulation.vectors("position"), simulation.scalars("size")[0]);
        p.sort_by(|a, b| a.z.total_cmp(&b.z));
        let near = |i: usize| {
            let later = p[i + 1..].iter().take_while(|other| other.z - p[i].z < size);
            later.filter(|other| other.distance(p[i]) < size).count()
        };
        (0..p.len()).map(near).sum::<usize>() as f32
    }))
}

fn assert_avoidance_works(graph: Graph) {
    let (with, without) = (overlaps(&graph), overlaps(&graph.parameter("avoid", false)));
    println!("{with} overlapping pairs with avoidance, {without} without");
    assert!(with * 10.0 <= without && without > 100.0, "{with} against {without}");
}

#[test]
fn ants_ride_the_running_hound_keep_walking_and_stay_out_of_obstacles() {
    for avoid in [false, true] {
        assert_ants_ride_and_walk(&root("examples/assets/hound.glb"), 1000, avoid);
    }
}

#[test]
fn avoidance_makes_overlaps_ten_times_rarer() {
    assert_avoidance_works(Graph::example("ants"));
}

#[test]
#[ignore = "needs the sample meshes in ../shared/meshes"]
fn twenty_thousand_ants_ride_the_running_fox_and_avoid_each_other() {
    for avoid in [false, true] {
        assert_ants_ride_and_walk(&sample("Fox.glb"), 20_000, avoid);
    }
    assert_avoidance_works(ants_on(&sample("Fox.glb"), 20_000));
}

#[test]
fn a_restored_state_goes_on_as_the_first_run_did() {
    let mut simulation = Graph::example("ants").parameter("count", 200).run(5);
    let checkpoint = simulation.state().clone();
    simulation.run(5);
    let hash = simulation.state().hash();
    simulation.restore(checkpoint);
    simulation.run(5);
    assert_eq!(simulation.state().hash(), hash);
}
