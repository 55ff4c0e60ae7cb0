//! The things that have keys, and the list of them beside the plot.

use eframe::egui::{Color32, Pos2, Rect, Response, Ui, pos2, vec2};
use floe_graph_core::base::NodePath;
use floe_graph_core::base::types::Type;
use floe_graph_core::document::Parameter;
use floe_graph_core::edit::Scope;

use super::edits::{self, Point};
use super::plot::Plot;
use crate::editor::theme;

pub const ROW: f32 = 20.0;

pub struct Channel<'a> {
    pub name: &'a str,
    pub parameter: &'a Parameter,
    pub title: String,
    /// The first node of the document's own graph that uses it.
    pub node: Option<NodePath>,
}

pub fn all(scope: Scope<'_>) -> Vec<Channel<'_>> {
    let keyed =
        scope.document.parameters.iter().filter(|(_, parameter)| !parameter.keys.is_empty());
    let channels = keyed.map(|(name, parameter)| {
        let user = scope.graph().nodes.iter().find_map(|(id, node)| {
            Some((id, node.parameters.iter().find(|(_, bound)| *bound == name)?.0))
        });
        let own = user.filter(|_| parameter.is_private).and_then(|(id, port)| {
            Some(format!("{} › {}", scope.title(id), scope.input(id, port)?.label))
        });
        let node = user.map(|(id, _)| NodePath::default().join(id));
        Channel { name, parameter, title: own.unwrap_or_else(|| name.clone()), node }
    });
    channels.collect()
}

/// Something to click in the plot: a whole key in the dope sheet, and one component among curves.
pub struct Dot {
    pub at: Pos2,
    pub points: Vec<Point>,
    pub label: String,
    pub colour: Color32,
}

impl Channel<'_> {
    pub fn parts(&self) -> std::ops::Range<usize> {
        0..edits::parts(self.parameter.ty)
    }

    /// A value of one component shows whichever is asked for.
    pub fn shown_parts(&self, only: Option<usize>) -> impl Iterator<Item = usize> + use<> {
        let only = only.filter(|_| self.parts().len() > 1);
        self.parts().filter(move |&part| only.is_none_or(|only| only == part))
    }

    pub fn colour(&self, part: usize) -> Color32 {
        if self.parts().len() == 1 { theme::WARNING } else { theme::AXES[part] }
    }

    /// Its keys as diamonds along a row.
    pub fn in_row(&self, plot: &Plot, y: f32) -> impl Iterator<Item = Dot> {
        self.parameter.keys.iter().map(move |key| Dot {
            at: pos2(plot.x(key.frame), y),
            points: self.parts().map(|part| Point::new(self.name, key.frame, part)).collect(),
            label: format!("{} at {}", self.title, key.frame),
            colour: theme::WARNING,
        })
    }

    /// Its keys on one of its curves.
    pub fn on_curve(&self, plot: &Plot, part: usize) -> impl Iterator<Item = Dot> {
        let letters = if self.parameter.ty == Type::Colour {
            [" r", " g", " b", " a"]
        } else {
            [" x", " y", " z", ""]
        };
        let letter = if self.parts().len() == 1 { "" } else { letters[part] };
        self.parameter.keys.iter().map(move |key| Dot {
            at: plot.at(key.frame, edits::number(&key.value, part)),
            points: vec![Point::new(self.name, key.frame, part)],
            label: format!("{}{letter} at {}", self.title, key.frame),
            colour: self.colour(part),
        })
    }

    /// Its curves across the plot, as the run reads them.
    pub fn curves(&self, plot: &Plot, only: Option<usize>) -> Vec<(usize, Vec<Pos2>)> {
        let columns = (0..=plot.rect.width() as u32 / 2 + 1)
            .map(|column| plot.frame(plot.rect.left() + 2.0 * column as f32));
        let mut frames: Vec<f64> = columns.collect();
        // Corners and jumps lie exactly at keys.
        let keys = self.parameter.keys.iter().map(|key| key.frame);
        let keys = keys.filter(|frame| (plot.frames.0[0]..plot.frames.0[1]).contains(frame));
        frames.extend(keys.take(frames.len()).flat_map(|frame| [frame - 1e-6, frame]));
        frames.sort_by(f64::total_cmp);
        let values: Vec<_> =
            frames.into_iter().map(|frame| (frame, self.parameter.at(frame))).collect();
        let curve = |part| {
            let mut line = Vec::from_iter(
                values.iter().map(|(frame, value)| plot.at(*frame, edits::number(value, part))),
            );
            line.dedup_by(|a, b| a.distance(*b) < 0.5);
            (part, line)
        };
        self.shown_parts(only).map(curve).collect()
    }

    /// Its name, as a row of the list.
    pub fn button(&self, ui: &mut Ui, is_chosen: bool) -> Response {
        let text =
            (eframe::egui::RichText::new(&self.title).size(11.5), eframe::egui::Atom::grow());
        let row = Rect::from_min_size(ui.cursor().min, vec2(ui.available_width(), ROW));
        ui.put(row, eframe::egui::Button::selectable(is_chosen, text).truncate())
    }
}
