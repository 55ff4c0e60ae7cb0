//! The native half of the module `floe`. `python/floe` gives it NumPy and its documentation.
//!
//! Arrays cross as bytes that are copied, so nothing that Python holds can dangle.

mod effect;
mod graph;
mod values;

use std::ffi::OsString;
use std::path::PathBuf;

use floe::render::Picture;
use pyo3::prelude::*;

#[pyfunction]
fn command_line(py: Python, launcher: PathBuf, arguments: Vec<OsString>) -> u8 {
    py.detach(|| floe::cli::main_within(launcher, arguments))
}

#[pyfunction]
fn png(size: [u32; 2], rgba: &[u8]) -> PyResult<Vec<u8>> {
    let mut bytes = Vec::new();
    floe::export::encode_png(&mut bytes, &Picture { size, rgba: rgba.as_chunks().0.into() })?;
    Ok(bytes)
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<effect::Effect>()?;
    module.add_class::<graph::Graph>()?;
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(png, module)?)?;
    module.add_function(wrap_pyfunction!(command_line, module)?)
}
