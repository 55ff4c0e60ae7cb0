//! Arrays in CSV and PLY.

use floe_graph_core::cpu::Simulation;
use floe_graph_core::io::points::{self, AttributeRef};
use floe_tests::Running;
use glam::Vec3;

use super::{LISTS, graph, vectors};

const NAMES: [&str; 5] = ["list", "odd []", "ratio", "strand", "tint"];

fn made() -> Simulation {
    let nodes = "list := a\n o: a % 2 == 1 | a<a\n odd [] := o\n r: a / 7 | a<a\n ratio := r
        s: [r, i, -1] + 0 | r<r | i<i\n strand := s\n t: gradient | value<r\n tint := t";
    let nodes = format!("{LISTS}{nodes}").replace("3000", "30");
    let mut graph = graph("emit list odd ratio strand tint", &nodes.replace("odd []", "odd"));
    graph = graph.value("odd", "name", NAMES[1]);
    graph.run(1)
}

fn written(run: &Simulation, extension: &str) -> Vec<u8> {
    let cloud = run.first();
    let plain = cloud.attributes().map(|of| {
        let columns = of.columns().map(|column| cloud.column(column)).collect();
        AttributeRef { name: &of.name, ty: of.ty, columns, offsets: None }
    });
    let arrays = cloud.array_attributes().map(|(name, of)| {
        let columns = (0..of.ty().components().len()).map(|part| of.column(part)).collect();
        AttributeRef { name, ty: of.ty(), columns, offsets: Some(of.offsets()) }
    });
    let (attributes, mut bytes) = (Vec::from_iter(plain.chain(arrays)), Vec::new());
    match extension {
        "csv" => points::write_csv(&mut bytes, cloud.ids(), &attributes).unwrap(),
        _ => points::write_ply(&mut bytes, cloud.ids(), &attributes).unwrap(),
    }
    bytes
}

#[test]
fn arrays_come_back_from_a_file_as_they_were_and_a_strand_moves_with_its_particle() {
    let (run, folder) = (made(), tempfile::tempdir().unwrap());
    for extension in ["csv", "ply"] {
        let path = folder.path().join("points").with_extension(extension);
        std::fs::write(&path, written(&run, extension)).unwrap();
        let reader = graph("emit", "emit: emit_file").value("emit", "path", path.to_str().unwrap());
        let read = reader.run(2);
        for name in NAMES {
            assert!(run.first().arrays(name).is_some());
            assert_eq!(
                read.first().arrays(name),
                run.first().arrays(name),
                "{name} in {extension}"
            );
        }
        let moved = reader.value("emit", "position", [10, 0, 0]).value("emit", "up", "z").run(1);
        let expected = vectors(&run, "strand")[3]
            .iter()
            .map(|it| Vec3::new(it.x + 10.0, it.z, -it.y))
            .collect::<Vec<_>>();
        assert_eq!(vectors(&moved, "strand")[3], expected);
    }
}

#[test]
fn a_csv_cell_is_a_list_and_a_damaged_one_is_refused_with_its_line() {
    let text = String::from_utf8(written(&made(), "csv")).unwrap();
    assert!(text.lines().next().unwrap().contains(",list[],odd %5B][],ratio[],strand[].x,"));
    assert!(text.lines().nth(3).unwrap().contains(r#","[6,3]","[false,true]","#));
    for to in ["[6,x]", "6"] {
        let error = points::parse_csv(text.replacen("[6,3]", to, 1).as_bytes()).unwrap_err();
        assert!(
            error.to_string().contains("`list` must hold lists") && error.line == Some(4),
            "{error}"
        );
    }
    let error =
        points::parse_csv(text.replacen("[-1.0,-1.0]", "[-1.0]", 1).as_bytes()).unwrap_err();
    assert!(error.to_string().contains("`strand` differ in length"), "{error}");
}
