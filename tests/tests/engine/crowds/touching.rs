//! The pairs of balls that may touch, against brute force.

use floe_graph_core::cpu::{SlotPairs, Touching};
use floe_graph_core::program::Words;
use glam::Vec3;

#[test]
fn it_lists_once_each_pair_that_brute_force_finds() {
    let (mut touching, mut pairs) = (Touching::default(), SlotPairs::default());
    for seed in 0..120 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let mut shape = Vec3::splat([0.0, 3.0, 10.0, 40.0][seed as usize % 4]);
        if let Some(flat) = [None, None, Some(0), Some(1), Some(2)][seed as usize % 5] {
            shape[flat] = 0.0;
        }
        let mut ball = || {
            let place = Vec3::new(random.f32(), random.f32(), random.f32()) * shape;
            match random.u8(..60) {
                0 if seed % 3 == 0 => (place + shape * 1e5, 0.5),
                1 => (Vec3::NAN, 0.5),
                2 => (place, -1.0),
                3 | 4 => (place, 4.0),
                5 if seed % 7 == 0 => (place, random.f32() * 30.0),
                6..30 => (place, random.f32()),
                _ => (place, 0.5),
            }
        };
        let balls: Vec<(Vec3, f32)> = (0..seed * 5).map(|_| ball()).collect();
        let column = |of: &dyn Fn(&(Vec3, f32)) -> f32| -> Vec<u32> {
            balls.iter().map(|ball| of(ball).to_bits()).collect()
        };
        let [x, y, z] = [0, 1, 2].map(|axis| column(&|ball| ball.0[axis]));
        touching.sort([&x, &y, &z], Words::Each(&column(&|ball| ball.1)), &[], 1).unwrap();

        let (rows, mut found) = (touching.rows(), Vec::new());
        for mut slots in [0..rows.len() / 3, rows.len() / 3..rows.len()] {
            while !slots.is_empty() {
                touching.list(&mut slots, &mut pairs).unwrap();
                let listed = pairs.iter().map(|pair| pair.map(|at| rows[at as usize] as usize));
                found.extend(listed.map(|[a, b]| (a.min(b), a.max(b))));
            }
        }
        found.sort_unstable();
        let all = (0..balls.len()).flat_map(|a| (a + 1..balls.len()).map(move |b| (a, b)));
        let expected = all.filter(|&(a, b)| {
            let ((here, ours), (there, theirs)) = (balls[a], balls[b]);
            ours.min(theirs) >= 0.0
                && here.distance_squared(there) <= (ours + theirs) * (ours + theirs)
        });
        assert!(found.into_iter().eq(expected), "seed {seed}");
    }
}
