//! A document that is changed by the editor's own commands, with their checks and their undo.

use std::path::{Path, PathBuf};

use floe_graph_core::base::NodePath;
use floe_graph_core::base::disk::folder_of;
use floe_graph_core::base::problem::did_you_mean;
use floe_graph_core::document::{Document, Ease, Key, Node, Settings, Source, format};
use floe_graph_core::edit::{
    Command, Edit, History, Input, new_document, rebase_assets, tidy_document,
};
use floe_nodes::library;
use pyo3::prelude::*;

use crate::effect::Effect;
use crate::values::{failed, literal, refused};

#[pyclass(module = "floe._native")]
pub struct Graph {
    history: History,
    /// Where its paths start.
    folder: PathBuf,
    /// Whether nodes have been added, which nobody has placed.
    is_untidy: bool,
}

impl Graph {
    fn of(document: Document, folder: &Path) -> PyResult<Self> {
        let (history, folder) = (History::new(document, library()), std::path::absolute(folder)?);
        Ok(Self { history, folder, is_untidy: false })
    }

    fn edit(&mut self, edit: Edit) -> PyResult<Vec<String>> {
        self.history.apply(Command::Graph(NodePath::default(), edit)).map_err(failed)
    }

    fn apply(&mut self, command: Command) -> PyResult<()> {
        self.history.apply(command).map(drop).map_err(failed)
    }

    /// The editor offers only the ports that there are, but a script may name any.
    fn check_input(&self, node: &Node, port: &str) -> PyResult<()> {
        match library().type_of(node, None, self.history.document()) {
            Some(ty) if ty.find_input(port).is_none() => {
                let hint = did_you_mean(port, ty.inputs.iter().map(|input| &*input.id));
                Err(failed(format!("{} has no input `{port}`{hint}", ty.title)))
            }
            _ => Ok(()),
        }
    }
}

#[pymethods]
impl Graph {
    #[new]
    fn new() -> PyResult<Self> {
        Self::of(new_document(), Path::new("."))
    }

    #[staticmethod]
    fn open(path: PathBuf) -> PyResult<Self> {
        Self::of(format::load(&path).map_err(|error| refused(error.into()))?, folder_of(&path))
    }

    fn nodes(&self) -> Vec<(String, String)> {
        self.history
            .document()
            .graph
            .nodes
            .iter()
            .map(|(id, node)| (id.clone(), node.ty.clone()))
            .collect()
    }

    fn clouds(&self) -> Vec<String> {
        self.history.document().clouds.clone()
    }

    /// Its values and wires are set in the same step, so that a refusal leaves nothing behind.
    fn add(
        &mut self,
        kind: &str,
        values: Vec<(String, Bound<PyAny>)>,
        wires: Vec<(String, String)>,
    ) -> PyResult<String> {
        if library().get(kind).is_none() && !kind.starts_with(Node::LOCAL) {
            let hint = did_you_mean(kind, library().types().map(|it| &*it.id));
            return Err(failed(format!("there is no node `{kind}`{hint}")));
        }
        let mut node = Node::new(kind);
        // Which ports it has may depend on its values, as on a formula's text.
        for (port, value) in &values {
            node.values.insert(port.clone(), literal(value)?);
        }
        values.iter().try_for_each(|(port, _)| self.check_input(&node, port))?;
        let mut edits = vec![Edit::Add { node: Node::new(kind), at: [0, 0] }];
        let mut trial = History::new(Document::clone(self.history.document()), library());
        let ids =
            trial.apply(Command::Graph(NodePath::default(), edits[0].clone())).map_err(failed)?;
        let id = ids.into_iter().next().ok_or_else(|| failed("no node was added"))?;
        for (port, value) in values {
            edits.push(Edit::SetValue { node: id.clone(), port, value: Some(literal(&value)?) });
        }
        let wire = |(port, from): (String, String)| Edit::Connect {
            from: Source::from(&*from),
            to: Input::new(&id, &port, usize::MAX),
        };
        edits.extend(wires.into_iter().map(wire));
        self.apply(Command::All(
            edits.into_iter().map(|edit| Command::Graph(NodePath::default(), edit)).collect(),
        ))?;
        self.is_untidy = true;
        Ok(id)
    }

    fn set(&mut self, node: String, port: String, value: Option<Bound<PyAny>>) -> PyResult<()> {
        // `None` may clear a value that has lost its port.
        if let (Some(node), Some(_)) = (self.history.document().graph.nodes.get(&node), &value) {
            self.check_input(node, &port)?;
        }
        self.edit(Edit::SetValue { node, port, value: value.as_ref().map(literal).transpose()? })
            .map(drop)
    }

    fn connect(
        &mut self,
        source: &str,
        node: &str,
        port: &str,
        slot: Option<usize>,
    ) -> PyResult<()> {
        self.edit(Edit::Connect {
            from: source.into(),
            to: Input::new(node, port, slot.unwrap_or(usize::MAX)),
        })
        .map(drop)
    }

    fn disconnect(&mut self, node: &str, port: &str, slot: usize) -> PyResult<()> {
        self.edit(Edit::Disconnect(Input::new(node, port, slot))).map(drop)
    }

    fn delete(&mut self, nodes: Vec<String>) -> PyResult<()> {
        self.edit(Edit::Delete(nodes)).map(drop)
    }

    fn mute(&mut self, nodes: Vec<String>, is_muted: bool) -> PyResult<()> {
        self.edit(Edit::Mute(nodes, is_muted)).map(drop)
    }

    fn group(&mut self, nodes: Vec<String>) -> PyResult<Vec<String>> {
        self.edit(Edit::Group(nodes))
    }

    fn expose(&mut self, node: String, port: String) -> PyResult<Option<String>> {
        self.edit(Edit::ExposeAsParameter { node: node.clone(), port: port.clone() })?;
        Ok(self
            .history
            .document()
            .graph
            .nodes
            .get(&node)
            .and_then(|node| node.parameters.get(&port).cloned()))
    }

    fn key(&mut self, name: String, frame: f64, value: &Bound<PyAny>, ease: &str) -> PyResult<()> {
        let found = Ease::NAMES.into_iter().find(|known| known.1 == ease);
        let (ease, _) = found.ok_or_else(|| {
            failed(format!("an ease is `linear`, `smooth`, `hold` or `curve`, not `{ease}`"))
        })?;
        self.apply(Command::SetKey { name, key: Key::new(frame, literal(value)?, ease) })
    }

    fn configure(&mut self, fps: Option<f64>, whole: [Option<u32>; 6]) -> PyResult<()> {
        let mut settings = self.history.document().settings;
        let Settings { first_frame, last_frame, substeps, pre_roll, seed, loop_period, .. } =
            &mut settings;
        for (setting, given) in
            [first_frame, last_frame, substeps, pre_roll, seed, loop_period].into_iter().zip(whole)
        {
            *setting = given.unwrap_or(*setting);
        }
        self.apply(Command::SetSettings(Settings { fps: fps.unwrap_or(settings.fps), ..settings }))
    }

    fn undo(&mut self) -> bool {
        self.history.undo()
    }

    fn redo(&mut self) -> bool {
        self.history.redo()
    }

    fn text(&self) -> String {
        format::to_string(self.history.document())
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        let mut document = Document::clone(self.history.document());
        rebase_assets(&mut document, library(), &self.folder, folder_of(&path));
        if self.is_untidy {
            tidy_document(&mut document, library());
        }
        format::save(&document, &path).map_err(|error| refused(error.into()))
    }

    fn effect(&self, py: Python) -> PyResult<Effect> {
        let (text, folder) = (self.text(), &self.folder);
        py.detach(|| floe_nodes::Effect::from_bytes(text.as_bytes(), folder))
            .map(Effect::from)
            .map_err(refused)
    }
}
