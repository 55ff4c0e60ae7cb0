//! Files dropped on the window: a graph is opened, and anything else becomes an input of this one.

use std::path::{Path, PathBuf};

use eframe::egui::{Align2, Color32, Context, Id, LayerId, Order, StrokeKind};
use floe_graph_core::base::problem::Problem;
use floe_graph_core::base::types::Type;
use floe_graph_core::base::{NodePath, disk};
use floe_graph_core::compiler::library::Duty;
use floe_graph_core::document::{Literal, Node, format};
use floe_graph_core::edit::{Command, Edit, Fragment, Scope};

use super::action::Action;
use super::dock::Panel;
use super::file::{absolute, saved_path};
use super::theme;
use super::window::Editor;

#[derive(Debug, thiserror::Error)]
enum Refusal {
    #[error("Floe cannot use {name}. It reads these kinds: floe, {kinds}")]
    Kind { name: String, kinds: String },
    #[error(transparent)]
    Unread(#[from] format::Error),
    #[error(transparent)]
    NotText(#[from] disk::NotUtf8),
    #[error("{}", .0.message)]
    Edit(#[from] Problem),
}

impl Editor {
    pub(super) fn take_dropped_files(&mut self, ctx: &Context) {
        if ctx.input(|input| !input.raw.hovered_files.is_empty()) {
            invite(ctx);
        }
        let paths: Vec<PathBuf> = ctx.input(|input| {
            input.raw.dropped_files.iter().map(|file| absolute(file.path())).collect()
        });
        for path in paths {
            if let Err(refusal) = self.take_file(ctx, &path) {
                self.notice.refuse(refusal);
            }
        }
    }

    fn take_file(&mut self, ctx: &Context, path: &Path) -> Result<(), Refusal> {
        let kind = disk::extension(path);
        let is_compound =
            kind == "floe" && format::read(path).is_ok_and(|bytes| format::holds_compound(&bytes));
        if kind == "floe" && !is_compound {
            self.actions.push(Action::OpenFile(path.into()));
            return Ok(());
        }
        let name = path.file_name().unwrap_or_default().display();
        let readers = self.file.history.library().duties().filter_map(|(duty, ty)| match duty {
            Duty::Opens(kinds) => Some((ty, kinds)),
            _ => None,
        });
        let readers: Vec<_> = readers.collect();
        let reader = readers.iter().find(|(_, kinds)| kinds.contains(&&*kind));
        if reader.is_none() && !is_compound {
            let kinds = readers.iter().flat_map(|&(_, kinds)| kinds).copied();
            let kinds = kinds.collect::<Vec<_>>().join(", ");
            return Err(Refusal::Kind { name: name.to_string(), kinds });
        }
        if self.gallery.take().is_some() && !self.has_document {
            self.carry_out(ctx, Action::New);
        }
        self.preferences.dock.reveal(Panel::Graph);
        let Some(&(ty, _)) = reader else { return self.paste_compound(path) };
        let saved = Literal::from(saved_path(path, self.file.folder()));

        let history = &mut self.file.history;
        let port = ty.input_of(Type::Path).unwrap_or_default().to_owned();
        let top =
            Scope { document: history.document(), library: history.library(), compound: None };
        let readers = Vec::from_iter(top.graph().nodes.iter().filter_map(|(id, node)| {
            Some((NodePath::default().join(id), path_input(top, node, &ty.id, &port)?, node))
        }));
        // A reader is asking for a file if it is selected, takes a parameter, or has none yet.
        let selection = self.graph.selection();
        let selected = readers.iter().find(|(reader, ..)| selection.contains(reader));
        let asks = |(_, port, node): &&(_, String, &Node)| {
            node.parameters.contains_key(port) || !node.gives(port)
        };
        let taker = selected.or_else(|| readers.iter().find(asks));
        match taker.map(|(node, port, _)| (node.clone(), port.clone())) {
            Some((node, port)) => {
                history.apply(Command::SetInput { node, port, value: saved, frame: 1 })?;
                self.player.seek(history.document().settings.first_frame);
                self.notice.say(format!("The graph now uses {name}."));
            }
            None => {
                let mut node = Node::new(&ty.id);
                node.values.insert(port, saved);
                self.graph.add(node, history);
                self.notice.say(format!("Added {} for {name}.", ty.title));
            }
        }
        Ok(())
    }

    fn paste_compound(&mut self, path: &Path) -> Result<(), Refusal> {
        let bytes = format::read(path)?;
        let text = disk::decode_exactly(&bytes)?;
        let library = self.file.history.library();
        let fragment = Fragment::from_text(&text).map_err(|error| error.in_file(path))?;
        let fragment =
            fragment.leaving(disk::folder_of(path), library).arriving(self.file.folder(), library);
        let paste = Edit::Paste { fragment, at: self.graph.middle() };
        self.graph.make(&mut self.file.history, paste);
        Ok(())
    }
}

/// The input by which a node takes its path: it is a `reader`, or a compound that passes one on.
fn path_input(scope: Scope, node: &Node, reader: &str, port: &str) -> Option<String> {
    if node.ty == reader {
        return Some(port.into());
    }
    let inner = &scope.library.compound_of(node, scope.document)?.graph.nodes;
    let mut wires =
        inner.values().filter(|it| it.ty == reader).filter_map(|it| it.wires.get(port)?.first());
    let passed = wires.find(|wire| inner.get(&wire.node).is_some_and(|it| it.ty == Node::INPUTS));
    passed.map(|wire| wire.port.clone())
}

fn invite(ctx: &Context) {
    let painter = ctx.layer_painter(LayerId::new(Order::Foreground, Id::new("drop")));
    let window = ctx.content_rect();
    painter.rect_filled(window, 0, Color32::from_black_alpha(150));
    painter.rect_stroke(window.shrink(16.0), 10, (2.0, theme::ACCENT), StrokeKind::Inside);
    let text = "Drop a graph, mesh, picture, curve or table of points";
    let font = theme::bold(18.0);
    painter.text(window.center(), Align2::CENTER_CENTER, text, font, theme::TEXT_STRONG);
}
