//! Meshes, their animation and cameras, read from files.

mod cameras;
mod damaged;
mod extensions;
mod gltf;
mod materials;
mod painting;
mod plain;
mod samples;
mod sequences;
mod usd;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use floe_graph_core::geometry::Mesh;
use floe_graph_core::io::AssetError;
use floe_graph_core::io::assets::Assets;
use floe_graph_core::io::import::{Camera, CameraTrack};
use floe_graph_core::io::import::{Model, Pose};
use glam::Vec3;

fn write(folder: &Path, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
    let path = folder.join(name);
    std::fs::write(&path, bytes).unwrap();
    path
}

/// Opens `bytes` as a file called `name`.
fn open(name: &str, bytes: impl AsRef<[u8]>) -> Result<Model, String> {
    let folder = tempfile::tempdir().unwrap();
    Model::open(&write(folder.path(), name, bytes)).map_err(|error| error.to_string())
}

/// The model in a file, through the cache that graphs use.
fn cached(assets: &Assets, name: &str) -> Result<Arc<Model>, String> {
    let loaded = assets.load(name, Model::open).map_err(|error| error.to_string());
    Ok(loaded?.get_shared().unwrap())
}

#[track_caller]
fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, cause: &str) {
    let message = open(name, bytes).err().expect("the file is refused");
    assert!(message.contains(name) && message.contains(cause), "{message}");
}

/// Each triangle's area, as a vector along its normal.
fn areas(mesh: &Mesh) -> impl Iterator<Item = Vec3> {
    let corners = mesh.triangles().iter().map(|t| t.map(|i| mesh.positions()[i as usize]));
    corners.map(|[a, b, c]| (b - a).cross(c - a) / 2.0)
}

fn posed(model: &Model, clip: &str, seconds: f64) -> Vec<Vec3> {
    match model.pose(model.clip(clip, 10.0).unwrap(), seconds).unwrap() {
        Pose::Moved(positions) => positions,
        Pose::Replaced(_) => panic!("the faces changed"),
    }
}

#[track_caller]
fn assert_near(found: Vec3, expected: [f32; 3]) {
    assert!(found.distance(expected.into()) < 1e-5, "{found} is not {expected:?}");
}

/// Runs a script of this folder in Blender. Its first argument is the JSON file that it writes.
fn blender(script: &str, arguments: &[&Path]) -> serde_json::Value {
    python("blender", &format!("meshes/{script}"), arguments)
}

/// The same for a script below `tests/engine`, in any of the peers' environments.
pub fn python(environment: &str, script: &str, arguments: &[&Path]) -> serde_json::Value {
    let peers = PathBuf::from(std::env::var_os("FLOE_PEERS").expect("FLOE_PEERS is set"));
    let out = tempfile::NamedTempFile::new().unwrap();
    let run = std::process::Command::new(peers.join(environment).join("bin/python"))
        .args([&floe_tests::root("tests/tests/engine").join(script), out.path()])
        .args(arguments)
        .output()
        .unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    serde_json::from_slice(&std::fs::read(&out).unwrap()).unwrap()
}

fn read_camera(path: &std::path::Path) -> Result<Camera, AssetError> {
    CameraTrack::open(path)?.at("", 0.0)
}
