//! Where grains and walls come from.

use super::*;

#[test]
fn emission_takes_only_empty_cells_in_id_order() {
    let nodes = r#""birth": {"type": "birth"},
        "spot": {"type": "expression", "values": {"formula": "[i * 0.4, 0, 0]"}, "wires": {"i": "birth.index"}},
        "emit": {"type": "emit_now", "values": {"count": 11}, "wires": {"position": "spot", "on_birth": "take"}},
        "take": {"type": "take_empty_cell", "wires": {"grid": "grid"}}"#;
    let simulation = scene([5, 1, 1], &[[1, 0, 0]], &[[3, 0, 0]], &["emit"], nodes).run(3);
    assert_eq!(cells(&simulation), [[3, 0, 0], [0, 0, 0], [2, 0, 0], [4, 0, 0]]);
    assert_eq!(simulation.first().ids(), [0, 1, 5, 10]);
}

#[test]
fn newborns_in_a_few_rows_find_every_grain_of_those_rows() {
    let nodes = r#""birth": {"type": "birth"},
        "spot": {"type": "expression", "values": {"formula": "[mod(i, 3), 3.6 + floor(i / 3), 0]"}, "wires": {"i": "birth.index"}},
        "emit": {"type": "emit_now", "values": {"count": 6}, "wires": {"position": "spot", "on_birth": "take"}},
        "take": {"type": "take_empty_cell", "wires": {"grid": "grid"}}"#;
    let elders = [[0, 3, 0], [0, 4, 0], [1, 5, 0], [2, 6, 0]];
    let born = cells(&scene([3, 9, 1], &[], &elders, &["emit"], nodes).run(2)).split_off(4);
    assert_eq!(born, [[1, 4, 0], [2, 4, 0], [0, 5, 0], [2, 5, 0]]);
}

/// The cells of an 11 × 11 grid that the node `walls` makes walls: those that cannot be filled.
fn walls_of(depth: i32, nodes: &str) -> Vec<Cell> {
    let fill = r#""all": {"type": "fill_cells", "values": {"end": [99, 99, 99]}, "wires": {"grid": "walls"}}"#;
    let size = [11, 11, depth];
    let open = cells(&scene(size, &[], &[], &["all"], &format!("{fill}, {nodes}")).run(1));
    block(size).into_iter().filter(|cell| !open.contains(cell)).collect()
}

#[test]
fn boxes_lines_and_meshes_make_walls() {
    let frame = r#""solid": {"type": "wall_box", "values": {"start": [2, 2, 0], "end": [-5, 1, 0]}, "wires": {"grid": "grid"}},
        "walls": {"type": "wall_box", "values": {"end": [1, 9, 0], "erase": true}, "wires": {"grid": "solid"}}"#;
    assert_eq!(walls_of(1, frame), [[2, 1, 0], [2, 2, 0]]);
    let line = r#""walls": {"type": "wall_line", "values": {"end": [30, 30, 0]}, "wires": {"grid": "grid"}}"#;
    assert_eq!(walls_of(1, line), Vec::from_iter((0..11).map(|at| [at, at, 0])));
    let ball = r#""ball": {"type": "sphere_mesh", "values": {"radius": 4.15}},
        "walls": {"type": "wall_mesh", "wires": {"grid": "grid", "mesh": "ball"}}"#;
    let within = |cell: &Cell| glam::IVec3::from(*cell).length_squared() <= 21;
    assert_eq!(walls_of(6, ball), Vec::from_iter(block([11, 11, 6]).into_iter().filter(within)));
}

#[test]
fn a_picture_gives_walls_and_coloured_grains() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("level.png");
    let mut encoder = png::Encoder::new(std::fs::File::create(&path).unwrap(), 2, 2);
    encoder.set_color(png::ColorType::Rgba);
    let pixels = [[255, 255, 0, 255], [0, 0, 0, 0], [0, 0, 0, 255], [0, 255, 255, 255]];
    encoder.write_header().unwrap().write_image_data(pixels.as_flattened()).unwrap();
    let nodes = r#""picture": {"type": "image_from_file"},
        "walls": {"type": "wall_image", "wires": {"grid": "grid", "image": "picture"}},
        "grains": {"type": "grains_from_image", "wires": {"grid": "walls", "image": "picture"}}"#;
    let graph = scene([2, 2, 1], &[], &[], &["grains"], nodes);
    let simulation = graph.value("picture", "path", path.to_str().unwrap()).run(1);
    assert_eq!(cells(&simulation), [[1, 0, 0], [0, 1, 0]]);
    assert_eq!(
        simulation.first().floats("colour").unwrap(),
        [[0.0, 1.0], [1.0; 2], [1.0, 0.0], [1.0; 2]]
    );
}

#[test]
fn painting_while_it_plays_adds_grains_and_buries_none_for_good() {
    let graph = ruled("sugar", [3, 9, 1], &[], &[[0, 8, 0]]);
    let mut simulation = graph.run(2);
    let mut play = |graph: Graph| {
        simulation.replace_program(graph.compile(&Default::default()).program);
        simulation.run(2);
        cells(&simulation)
    };
    let graph = graph.value("fill", "cells", "8:0,2");
    assert_eq!(play(graph.clone().value("grid", "cells", "6:0")), [[0, 6, 0], [2, 6, 0]]);
    assert_eq!(play(graph), [[0, 4, 0], [2, 4, 0]]);
}
