//! Cells at rest are passed over, and that changes no result. A copy of a state knows nothing of
//! what sleeps, so a run that starts from one in every frame visits every grain.

use super::*;

/// Things that disturb a settled grid: births, a wall that moves, a change of mass, and a deletion.
const DISTURBANCES: &str = r#"
    "frame": {"type": "frame"},
    "at_40": {"type": "expression", "values": {"formula": "f == 40"}, "wires": {"f": "frame"}},
    "more": {"type": "if", "wires": {"condition": "at_40", "then": "refill"}},
    "refill": {"type": "fill_cells", "values": {"start": [60, 18, 0], "end": [68, 19, 0], "refill": true}, "wires": {"grid": "moving"}},
    "end": {"type": "expression", "values": {"formula": "[f < 70 ? 90 : 40, 6, 0]"}, "wires": {"f": "frame"}},
    "moving": {"type": "wall_line", "values": {"start": [30, 6, 0]}, "wires": {"grid": "grid", "end": "end"}},
    "weight": {"type": "expression", "values": {"formula": "f > 100 && id % 7 == 0 ? 3 : 1"}, "wires": {"f": "frame"}},
    "weigh": {"type": "set", "values": {"name": "mass"}, "wires": {"value": "weight"}},
    "doomed": {"type": "expression", "values": {"formula": "f == 130 && id % 50 == 0"}, "wires": {"f": "frame"}},
    "delete": {"type": "delete", "wires": {"condition": "doomed"}}"#;

#[test]
fn every_rule_ends_as_if_no_cell_had_slept() {
    let rules = ["sugar", "sand", "water", "classic water", "level_water", "sticky_snow", "gas"];
    for (seed, rule) in (0..).zip(rules.repeat(4)) {
        let mut random = fastrand::Rng::with_seed(seed);
        let size = [random.i32(100..200), 20, 1];
        let (walls, mut grains) = scatter(&mut random, size);
        grains.retain(|cell| cell[1] > 6 && random.bool());
        let nodes =
            format!("{DISTURBANCES}, {}", rule_node(rule).replace(r#": "grid""#, r#": "moving""#));
        let steps =
            [&["more", "rule"][..], &["more", "weigh", "rule", "delete"]][random.usize(..2)];
        let side = ["solid", "wrap"][random.usize(..2)];
        let graph = scene(size, &walls, &grains, steps, &nodes).value("empty", "left", side);
        let [mut sleeping, mut awake] = [graph.start(), graph.start()];
        for frame in 1..=160 {
            awake.restore(awake.state().clone());
            awake.run(1);
            sleeping.run(1);
            assert_eq!(
                sleeping.state().hash(),
                awake.state().hash(),
                "{rule}, seed {seed}, frame {frame}"
            );
        }
    }
}

#[test]
fn a_settled_grid_is_not_written_to() {
    for rule in ["sugar", "sand", "water"] {
        let grains = Vec::from_iter(block([130, 12, 1]).into_iter().filter(|cell| cell[1] > 4));
        let mut simulation = ruled(rule, [130, 12, 1], &[], &grains).run(20);
        let before = simulation.first().revision(1);
        simulation.run(5);
        assert_eq!(simulation.first().revision(1), before, "{rule}");
    }
}
