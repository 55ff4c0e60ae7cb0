//! Values and errors, between Python's and Floe's.

use floe_graph_core::document::Literal;
use floe_nodes::Datum;
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyString};

pyo3::import_exception!(floe._errors, Error);

pub fn refused(error: floe_nodes::Error) -> PyErr {
    let problems = error.problems().iter().cloned();
    let problems = problems.map(|it| (it.node.join("/"), it.port, it.file, it.line, it.message));
    Error::new_err((error.to_string(), Vec::from_iter(problems)))
}

pub fn failed(message: impl ToString) -> PyErr {
    Error::new_err((message.to_string(),))
}

/// No value of Floe's is deeper than rows of numbers.
pub fn literal(value: &Bound<PyAny>) -> PyResult<Literal> {
    fn within(value: &Bound<PyAny>, depth: u8) -> PyResult<Literal> {
        if value.is_instance_of::<PyBool>() {
            Ok(Literal::Bool(value.extract()?))
        } else if value.is_instance_of::<PyString>() {
            Ok(Literal::Text(value.extract()?))
        } else if value.hasattr("__fspath__")? {
            Ok(Literal::Text(value.call_method0("__fspath__")?.extract()?))
        } else if depth < 3 && value.hasattr("tolist")? {
            within(&value.call_method0("tolist")?, depth + 1)
        } else if let Ok(number) = value.extract() {
            Ok(Literal::Number(number))
        } else if let Some(items) =
            value.len().and_then(|_| value.try_iter()).ok().filter(|_| depth < 4)
        {
            items.map(|item| within(&item?, depth + 1)).collect::<PyResult<_>>().map(Literal::List)
        } else {
            let kind = value.get_type().name()?;
            Err(PyTypeError::new_err(format!(
                "a value is a bool, a number, text, a path or a list of numbers, not {kind}"
            )))
        }
    }
    within(value, 0)
}

pub fn of_literal(py: Python, literal: &Literal, is_whole: bool) -> PyResult<Py<PyAny>> {
    match literal {
        Literal::Bool(value) => value.into_py_any(py),
        Literal::Number(value) if is_whole => (*value as i64).into_py_any(py),
        Literal::Number(value) => value.into_py_any(py),
        Literal::Text(value) => value.into_py_any(py),
        Literal::List(all) => all
            .iter()
            .map(|it| of_literal(py, it, false))
            .collect::<PyResult<Vec<_>>>()?
            .into_py_any(py),
    }
}

pub fn of_datum(py: Python, datum: Datum) -> PyResult<Py<PyAny>> {
    match datum {
        Datum::Bool(value) => value.into_py_any(py),
        Datum::Integer(value) | Datum::Reference(_, value) => value.into_py_any(py),
        Datum::Scalar(value) => value.into_py_any(py),
        Datum::Vector(parts) => parts.into_py_any(py),
        Datum::Rotation(parts) | Datum::Colour(parts) => parts.into_py_any(py),
        other => other.to_string().into_py_any(py),
    }
}
