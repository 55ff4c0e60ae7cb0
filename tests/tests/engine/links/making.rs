use super::*;

fn joined(emit: Value, connect: &str) -> Simulation {
    let mut nodes = json!({
        "stranger": n("emit_burst", json!({ "count": 3 })), "emit": emit,
        "sheet": n("plane_mesh", json!({ "divisions": 4 })), "cube": plain("box_mesh"),
        "square": n("curve_through_points", json!({
            "points": [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], "smoothness": 0, "closed": true
        })),
        "join": n("make_links", json!({ "cloud": "links" })), "cover": n("make_faces", json!({ "cloud": "faces" })),
    });
    nodes["emit"]["wires"]["connect"] = connect.split(' ').collect();
    graph(&[("p", "stranger emit"), ("links", ""), ("faces", "")], nodes).run(3)
}

/// For each kind, how many links there are, and their one length.
fn kinds(run: &Simulation) -> [(usize, f32); 3] {
    let (links, places) = (cloud(run, "links"), run.vectors("position"));
    let (kinds, [lengths]) = (links.integers("kind").unwrap(), links.floats("length").unwrap());
    for ([a, b], length) in ends(links).into_iter().zip(lengths) {
        assert!(a > 2 && b > 2);
        assert!((places[a as usize].distance(places[b as usize]) - length).abs() < 1e-6);
    }
    for (([a, b], &via), &kind) in
        ends(links).into_iter().zip(links.integers("via").unwrap()).zip(kinds)
    {
        let is_next_to =
            |end: i32| (places[end as usize].distance(places[via as usize]) - 0.5).abs() < 1e-5;
        assert!(if kind == 2 { is_next_to(a) && is_next_to(b) } else { via == -1 });
    }
    [0, 1, 2].map(|kind| {
        let own = || lengths.iter().zip(kinds).filter(|of| *of.1 == kind).map(|of| *of.0);
        (own().count(), (own().fold(0.0, f32::max) * 100.0).round() / 100.0)
    })
}

#[test]
fn a_mesh_or_a_curve_gives_its_links_and_faces_once() {
    let sheet = joined(n("emit_vertices", json!({ "mesh": "<sheet" })), "join cover");
    assert_eq!(kinds(&sheet), [(40, 0.5), (32, 0.71), (30, 1.0)]);
    assert_eq!([sheet.first().len(), cloud(&sheet, "faces").len()], [3 + 25, 32]);
    // Its 24 vertices lie at 8 corners.
    let cube = joined(n("emit_vertices", json!({ "mesh": "<cube" })), "join cover");
    assert_eq!((cube.first().len(), kinds(&cube)), (3 + 8, [(12, 2.0), (12, 2.83), (0, 0.0)]));
    let ring = joined(n("emit_curve", json!({ "curve": "<square", "count": 8 })), "join");
    assert_eq!(kinds(&ring), [(8, 0.5), (0, 0.0), (8, 1.0)]);
}

fn plexus(radius: f32) -> Graph {
    let nodes = json!({
        "spot": n("random", json!({ "min": [0, 0, 0], "max": [1, 1, 1] })),
        "emit": n("emit_now", json!({ "count": 1000, "position": "<spot" })),
        "near": n("neighbours", json!({ "radius": radius })),
        "link": n("link_neighbours", json!({ "over": "<near", "cloud": "links" })),
    });
    graph(&[("p", "emit link"), ("links", "")], nodes)
}

#[test]
fn neighbours_are_linked_once_however_often_it_runs() {
    let run = on_any_threads(&plexus(0.08), 3);
    let places = run.vectors("position");
    let pairs = (0..3000).flat_map(|a| (a + 1..3000).map(move |b| [a, b]));
    let near =
        pairs.filter(|&[a, b]: &[i32; 2]| places[a as usize].distance(places[b as usize]) <= 0.08);
    let mut links = ends(cloud(&run, "links"));
    links.sort_unstable();
    assert!(links.len() > 5000 && links == Vec::from_iter(near));
    let refusal = plexus(0.5).start().step().unwrap_err().to_string();
    assert!(refusal.contains("smaller Radius"), "{refusal}");
}
