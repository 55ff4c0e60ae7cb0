//! An effect that any thread may call, one at a time, and none with the interpreter's lock held.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use bytemuck::Pod;
use floe::render::{expose, render, still_camera};
use floe_nodes::scene::Layer;
use floe_nodes::{MemoryFiles, MeshArrays, Particles, Raised, Values};
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes};

use crate::values::{failed, literal, of_datum, of_literal, refused};

/// How long it simulates before it looks for Ctrl-C.
const PATIENCE: Duration = Duration::from_millis(50);

#[pyclass(frozen, module = "floe._native")]
pub struct Effect(Mutex<Inner>);

#[derive(Clone)]
struct Inner {
    effect: floe_nodes::Effect,
    /// In the whole of the last call, which may have been made in parts.
    raised: Vec<Raised>,
}

/// An attribute's name, its type, how many parts it has, its words row by row, and for arrays the
/// offsets of each particle's rows.
type Column<Bytes> = (String, &'static str, usize, Bytes, Option<Bytes>);
/// An attribute's name, whether it has floats, and its words.
type Given = (String, bool, Vec<u8>);
type Listed = (String, &'static str, Option<(f64, f64)>, String, Py<PyAny>);
/// A layer's name, shape, count and least width, whether it adds its light, and its arrays: each
/// one's name, width, whether it has floats, and its words.
type Drawn<'py> = (
    String,
    &'static str,
    usize,
    f32,
    bool,
    Vec<(&'static str, usize, bool, Bound<'py, PyByteArray>)>,
);
type Event = (String, u32, u64, (f32, f32, f32), f32);

impl From<floe_nodes::Effect> for Effect {
    fn from(effect: floe_nodes::Effect) -> Self {
        Self(Mutex::new(Inner { effect, raised: Vec::new() }))
    }
}

impl Effect {
    fn inner<T: Send>(&self, py: Python, work: impl FnOnce(&mut Inner) -> T + Send) -> T {
        py.detach(|| work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner)))
    }

    fn with<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut floe_nodes::Effect) -> T + Send,
    ) -> T {
        self.inner(py, |inner| work(&mut inner.effect))
    }
}

fn bytes(words: &[u32]) -> Vec<u8> {
    bytemuck::cast_slice(words).into()
}

fn columns(cloud: Particles) -> Vec<Column<Vec<u8>>> {
    let ids = ("id".into(), "id", 1, bytemuck::cast_slice(cloud.ids()).into(), None);
    let tables = cloud.tables();
    let all = tables
        .map(|it| (it.name.into(), it.kind, it.width, bytes(&it.words), it.offsets.map(bytes)));
    [ids].into_iter().chain(all).collect()
}

/// NumPy has made them of whole rows, but Python's bytes need not be aligned.
fn rows<T: Pod>(bytes: &[u8]) -> Vec<T> {
    bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect()
}

/// Hands `work` the attributes as Floe takes them.
fn as_values<T>(given: &[Given], work: impl FnOnce(&[(&str, Values)]) -> T) -> T {
    let words = Vec::from_iter(given.iter().map(|(.., bytes)| rows::<i32>(bytes)));
    let all = given.iter().zip(&words).map(|((name, is_float, _), words)| {
        (
            &**name,
            if *is_float {
                Values::Floats(bytemuck::cast_slice(words))
            } else {
                Values::Integers(words)
            },
        )
    });
    work(&Vec::from_iter(all))
}

#[pymethods]
impl Effect {
    #[staticmethod]
    fn open(py: Python, path: PathBuf) -> PyResult<Self> {
        py.detach(|| floe_nodes::Effect::open(path)).map(Self::from).map_err(refused)
    }

    #[staticmethod]
    fn from_files(py: Python, files: Vec<(String, Vec<u8>)>, path: &str) -> PyResult<Self> {
        let files = Arc::new(MemoryFiles::from_iter(files));
        py.detach(|| floe_nodes::Effect::from_source(files, path)).map(Self::from).map_err(refused)
    }

    fn copy(&self, py: Python) -> Self {
        Self(Mutex::new(self.inner(py, |inner| inner.clone())))
    }

    fn parameters(&self, py: Python) -> PyResult<Vec<Listed>> {
        let all = self.with(py, |effect| {
            let all = effect.parameters();
            Vec::from_iter(all.map(|it| {
                (it.name.to_owned(), it.kind, it.range, it.description.to_owned(), it.value)
            }))
        });
        let listed = all.into_iter().map(|(name, kind, range, description, value)| {
            Ok((
                name,
                kind,
                range.map(Into::into),
                description,
                of_literal(py, value.literal(), kind == "integer")?,
            ))
        });
        listed.collect()
    }

    fn set(&self, py: Python, name: &str, value: &Bound<PyAny>) -> PyResult<()> {
        let value = literal(value)?;
        self.with(py, |effect| effect.set(name, value)).map_err(refused)
    }

    fn set_mesh(&self, py: Python, parameter: &str, arrays: [Vec<u8>; 5]) -> PyResult<()> {
        let [positions, triangles, normals, uvs, colours] = &arrays;
        let mesh = MeshArrays {
            positions: &rows(positions),
            triangles: &rows(triangles),
            normals: &rows(normals),
            uvs: &rows(uvs),
            colours: &rows(colours),
        };
        self.with(py, |effect| effect.set_mesh(parameter, mesh)).map_err(refused)
    }

    fn set_pose(&self, py: Python, parameter: &str, positions: &[u8]) -> PyResult<()> {
        self.with(py, |effect| effect.set_pose(parameter, &rows(positions))).map_err(refused)
    }

    fn set_image(&self, py: Python, parameter: &str, size: [u32; 2], rgba: &[u8]) -> PyResult<()> {
        self.with(py, |effect| effect.set_image(parameter, size, rgba)).map_err(refused)
    }

    fn layers<'py>(&self, py: Python<'py>) -> Vec<Drawn<'py>> {
        let drawn = |layer: &Layer| {
            let arrays = Layer::ARRAYS.into_iter().filter_map(|name| {
                let it = layer.array(name)?;
                Some((
                    name,
                    it.width,
                    it.is_float,
                    PyByteArray::new(py, bytemuck::cast_slice(&it.words)),
                ))
            });
            let &Layer { count, min_pixels, additive, .. } = layer;
            (layer.name.clone(), layer.shape.name(), count, min_pixels, additive, arrays.collect())
        };
        self.with(py, |effect| effect.scene()).layers.iter().map(drawn).collect()
    }

    fn send(&self, py: Python, name: &str, position: [f32; 3], value: f32) -> PyResult<()> {
        self.with(py, |effect| effect.send(name, position, value)).map_err(refused)
    }

    /// It stops between two frames, so the effect can go on afterwards.
    fn run(&self, py: Python, frames: u32) -> PyResult<()> {
        let mut done = 0;
        loop {
            let some = |Inner { effect, raised }: &mut Inner| {
                let began = Instant::now();
                raised.truncate(if done == 0 { 0 } else { raised.len() });
                while done < frames && (done == 0 || began.elapsed() < PATIENCE) {
                    effect.step()?;
                    raised.extend_from_slice(effect.raised());
                    done += 1;
                }
                Ok(())
            };
            self.inner(py, some).map_err(refused)?;
            if done == frames {
                return Ok(());
            }
            py.check_signals()?;
        }
    }

    fn advance(&self, py: Python, seconds: f64) -> PyResult<u32> {
        let advance = |Inner { effect, raised }: &mut Inner| {
            effect.advance(seconds).inspect(|_| *raised = effect.raised().into())
        };
        self.inner(py, advance).map_err(refused)
    }

    fn raised(&self, py: Python) -> Vec<Event> {
        let event =
            |it: &Raised| (it.name.to_string(), it.frame, it.id, it.position.into(), it.value);
        self.inner(py, |inner| inner.raised.iter().map(event).collect())
    }

    fn rewind(&self, py: Python) {
        self.inner(py, |inner| (inner.effect.rewind(), inner.raised.clear()));
    }

    fn set_threads(&self, py: Python, threads: usize) {
        self.with(py, |effect| effect.set_threads(threads));
    }

    fn set_particle_limit(&self, py: Python, limit: usize) {
        self.with(py, |effect| effect.set_particle_limit(limit));
    }

    fn warnings(&self, py: Python) -> Vec<String> {
        self.with(py, |effect| effect.warnings())
    }

    fn frame(&self, py: Python) -> u32 {
        self.with(py, |effect| effect.frame())
    }

    fn fps(&self, py: Python) -> f64 {
        self.with(py, |effect| effect.fps())
    }

    fn hash(&self, py: Python) -> u64 {
        self.with(py, |effect| effect.hash())
    }

    fn variable(&self, py: Python, name: &str) -> PyResult<Option<Py<PyAny>>> {
        self.with(py, |effect| effect.variable(name)).map(|datum| of_datum(py, datum)).transpose()
    }

    fn clouds(&self, py: Python) -> Vec<String> {
        self.with(py, |effect| effect.clouds().map(|cloud| cloud.name().into()).collect())
    }

    fn cloud<'py>(
        &self,
        py: Python<'py>,
        name: &str,
    ) -> PyResult<Vec<Column<Bound<'py, PyByteArray>>>> {
        let all = self.with(py, |effect| effect.named(name).map(columns));
        let own = |bytes: Vec<u8>| PyByteArray::new(py, &bytes);
        let all = all.map_err(refused)?.into_iter();
        Ok(all
            .map(|(name, kind, parts, words, offsets)| {
                (name, kind, parts, own(words), offsets.map(own))
            })
            .collect())
    }

    /// The type of each attribute, and how many parts it has.
    fn kinds(&self, py: Python, cloud: &str) -> Vec<(String, (&'static str, usize))> {
        self.with(py, |effect| {
            let all = effect.cloud(cloud).into_iter().flat_map(Particles::words);
            all.map(|(name, kind, parts)| (name.into(), (kind, parts.len()))).collect()
        })
    }

    fn write(&self, py: Python, cloud: &str, given: Given) -> PyResult<()> {
        let write = |effect: &mut floe_nodes::Effect| {
            as_values(&[given], |all| effect.write(cloud, all[0].0, all[0].1))
        };
        self.with(py, write).map_err(refused)
    }

    fn add(
        &self,
        py: Python,
        cloud: &str,
        count: usize,
        given: Vec<Given>,
    ) -> PyResult<(u64, u64)> {
        let ids = self.with(py, |effect| as_values(&given, |all| effect.add(cloud, count, all)));
        ids.map(|ids| (ids.start, ids.end)).map_err(refused)
    }

    fn render<'py>(
        &self,
        py: Python<'py>,
        size: [u32; 2],
        linear: bool,
        transparent: bool,
    ) -> PyResult<Bound<'py, PyByteArray>> {
        let mut scene = self.with(py, |effect| effect.scene());
        scene.background *= f32::from(!transparent);
        let camera = still_camera(&scene, size).map_err(failed)?;
        Ok(match linear {
            true => {
                let plate = py.detach(|| expose(&scene, &camera, size).on_background(&scene));
                PyByteArray::new(py, bytemuck::cast_slice(&plate.light))
            }
            false => PyByteArray::new(py, py.detach(|| render(&scene, &camera, size)).bytes()),
        })
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        self.with(py, |effect| effect.save(path)).map_err(refused)
    }

    fn save_state<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(py, &self.with(py, |effect| effect.save_state()).map_err(refused)?))
    }

    fn load_state(&self, py: Python, bytes: &[u8]) -> PyResult<()> {
        self.inner(py, |inner| inner.effect.load_state(bytes).map(|()| inner.raised.clear()))
            .map_err(refused)
    }
}
