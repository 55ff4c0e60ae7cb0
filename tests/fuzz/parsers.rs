//! What must hold of each of our parsers for any bytes at all. The fuzz targets and the seeded
//! mutation tests both call these. Each says whether the bytes were accepted.

use std::path::PathBuf;

use floe_graph_core::document::expression::{self, Kind};
use floe_graph_core::document::format;
use floe_graph_core::io::cache::{Cache, Wanted};
use floe_graph_core::io::import::{self, Model, Pose};
use floe_graph_core::io::points::{self, AttributeRef, Table};
use floe_graph_core::io::vdb::Archive;

/// What loads, saves; and what was saved loads as the same document.
pub fn graph(bytes: &[u8]) -> bool {
    format::Lines::new(bytes);
    if let Ok(file) = format::parse_compound(bytes) {
        let saved = format::compound_to_string(&file);
        let again = format::parse_compound(saved.as_bytes()).unwrap();
        assert_eq!(format::compound_to_string(&again), saved);
    }
    let Ok(document) = format::parse(bytes) else { return false };
    let saved = format::to_string(&document);
    assert_eq!(format::parse(saved.as_bytes()).unwrap(), document);
    true
}

/// A formula leaves exactly one value, and has a port for each name that it uses.
pub fn expression(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    let names = expression::free_names(&text);
    let Ok(terms) = expression::parse(&text) else { return false };
    let mut depth = 0_usize;
    for term in terms {
        if let Kind::Define(_) = term.kind {
            assert_eq!(std::mem::take(&mut depth), 1);
            continue;
        }
        let operands = match term.kind {
            Kind::Call(_, operands) => operands,
            Kind::Parts(_) => 1,
            _ => 0,
        };
        depth = depth.checked_sub(operands).unwrap() + 1;
        assert!(!matches!(term.kind, Kind::Name(name) if !names.contains(&name)));
    }
    assert_eq!(depth, 1);
    true
}

pub fn csv(bytes: &[u8]) -> bool {
    points::parse_csv(bytes).inspect(check_table).is_ok()
}

pub fn ply(bytes: &[u8]) -> bool {
    points::parse_ply(bytes).inspect(check_table).is_ok() | mesh(bytes, "ply")
}

pub fn obj(bytes: &[u8]) -> bool {
    mesh(bytes, "obj") | curve(bytes, "obj")
}

pub fn stl(bytes: &[u8]) -> bool {
    mesh(bytes, "stl")
}

pub fn gltf(bytes: &[u8]) -> bool {
    let extension = if bytes.starts_with(b"glTF") { "glb" } else { "gltf" };
    let track = import::CameraTrack::open(&as_file(bytes, extension));
    mesh(bytes, extension) | track.and_then(|track| track.at("", 0.5)).is_ok()
}

pub fn svg(bytes: &[u8]) -> bool {
    curve(bytes, "svg")
}

/// A grid that opens can be measured and sampled.
pub fn vdb(bytes: &[u8]) -> bool {
    let Ok(archive) = Archive::parse(bytes) else { return false };
    let grids = archive.names().take(16).filter_map(|name| archive.grid(name).ok());
    let sampled = grids.map(|grid| grid.sample(grid.bounds().centre() + grid.voxel() / 3.0));
    sampled.map(std::hint::black_box).count() > 0
}

/// The columns are as long as the table, and what is written from them is read again.
fn check_table(table: &Table) {
    assert!(table.attributes.iter().any(|attribute| attribute.name == "position"));
    let mut attributes = Vec::new();
    for attribute in &table.attributes {
        let columns: Vec<&[u32]> = attribute.columns.iter().map(Vec::as_slice).collect();
        assert_eq!(columns.len(), attribute.ty.components().len());
        assert!(columns.iter().all(|column| column.len() == table.rows));
        attributes.push(AttributeRef {
            offsets: None,
            name: &attribute.name,
            ty: attribute.ty,
            columns,
        });
    }
    let ids: Vec<u64> = (0..table.rows as u64).collect();
    let (mut csv, mut ply) = (Vec::new(), Vec::new());
    points::write_csv(&mut csv, &ids, &attributes).unwrap();
    points::write_ply(&mut ply, &ids, &attributes).unwrap();
    assert_eq!(points::parse_csv(&csv).unwrap().rows, table.rows);
    assert_eq!(points::parse_ply(&ply).unwrap().rows, table.rows);
}

/// A cache that opens gives, at any moment, an error or whole columns in id order.
pub fn usd(bytes: &[u8]) -> bool {
    let is_mesh = mesh(bytes, "usd");
    let Ok(cache) = Cache::open(&as_file(bytes, "usd"), Wanted::default()) else { return is_mesh };
    for frame in [0.0, 0.4, 1.0].into_iter().flat_map(|share| cache.at(share * cache.span(), 24.0))
    {
        assert!(frame.ids.is_sorted_by(|a, b| a < b));
        let mut columns = frame.attributes.iter().flat_map(|attribute| &attribute.columns);
        assert!(columns.all(|column| column.len() == frame.ids.len()));
    }
    true
}

/// A mesh that opens can be searched and posed.
fn mesh(bytes: &[u8], extension: &str) -> bool {
    let Ok(model) = Model::open(&as_file(bytes, extension)) else { return false };
    let positions = model.mesh().positions();
    assert!(positions.iter().all(|position| position.is_finite()));
    model.mesh().closest(positions[0], f32::INFINITY);
    for name in model.clip_names().into_iter().take(4).chain([""]) {
        let clip = model.clip(name, 24.0).unwrap();
        if let Ok(Pose::Moved(moved)) = model.pose(clip, clip.duration() / 3.0) {
            assert_eq!(moved.len(), positions.len());
        }
    }
    true
}

/// A curve that opens can be followed and searched.
fn curve(bytes: &[u8], extension: &str) -> bool {
    let Ok(curve) = import::read_curve(&as_file(bytes, extension)) else { return false };
    assert!(curve.length().is_finite());
    curve.closest(curve.at(curve.length() / 3.0).position);
    true
}

fn as_file(bytes: &[u8], extension: &str) -> PathBuf {
    thread_local!(static FOLDER: tempfile::TempDir = tempfile::tempdir().unwrap());
    let path = FOLDER.with(|folder| folder.path().join("input").with_extension(extension));
    std::fs::write(&path, bytes).unwrap();
    path
}
