//! What the viewport adds to the picture that an export does not have: guides, and the ghost.

use eframe::egui::{self, Color32, Painter, Rgba, RichText, Ui, Vec2};
use floe_graph_core::base::NodePath;
use floe_nodes::scene::{Column, Layer, Shape};
use glam::Vec4;

use super::Scene;
use super::lens::Lens;
use crate::editor::player::{Guide, Kept, Snapshot, is_shape};
use crate::editor::theme;

#[derive(Default)]
pub struct Overlays {
    /// Whether guides show only for the selected nodes.
    hides_guides: bool,
    /// Whether the ghost shows as it looked, in place of the present run.
    pub flips: bool,
}

pub fn is_selected(guide: &Guide, selection: &[NodePath]) -> bool {
    guide.nodes.iter().any(|node| selection.iter().any(|selected| node.lies_in(selected)))
}

fn linear(colour: Color32, alpha: f32) -> Vec4 {
    Vec4::from(Rgba::from(colour).to_array()).with_w(alpha)
}

impl Overlays {
    pub fn menu(&mut self, ui: &mut Ui) {
        let mut shows = !self.hides_guides;
        ui.checkbox(&mut shows, "Guides").on_hover_text(
            "Shows emitters, zones, colliders and the camera as wireframes. The selected ones always show.",
        );
        self.hides_guides = !shows;
    }

    /// Asks the simulation thread for the shapes of selected nodes that the run does not make.
    pub fn ask_for_spares(scene: &mut Scene) {
        let (ports, scope) = (&scene.player.compiled().ports, scene.history.scope(&[]));
        let spare = scene.graph.selection().into_iter().filter_map(|path| {
            let [id] = &path.0[..] else { return None };
            let output = scope?.output(&id.as_str().into())?;
            (is_shape(output.ty) && !ports.contains_key(&(path.clone(), output.id)))
                .then(|| id.clone())
        });
        scene.looking.spare = spare.take(super::tools::MOST_WITH_HANDLES).collect();
    }

    /// The guides that show, each with its colour and opacity.
    fn shown<'a>(
        &self,
        guides: &[&'a Guide],
        selection: &[NodePath],
    ) -> Vec<(&'a Guide, Color32, f32)> {
        let look = |&guide: &&'a Guide| match is_selected(guide, selection) {
            true => Some((guide, theme::ACCENT, if guide.is_mesh { 0.6 } else { 1.0 })),
            false if self.hides_guides || guide.is_shy => None,
            false => Some((guide, theme::TEXT_WEAK, if guide.is_mesh { 0.25 } else { 0.4 })),
        };
        guides.iter().filter_map(look).collect()
    }

    pub fn add_guides(
        &self,
        list: &mut floe_nodes::Scene,
        guides: &[&Guide],
        selection: &[NodePath],
    ) {
        let shown =
            self.shown(guides, selection).into_iter().filter(|(guide, ..)| guide.lines.count > 0);
        list.layers.extend(shown.map(|(guide, colour, alpha)| Layer {
            tint: linear(colour, alpha),
            ..guide.lines.clone()
        }));
    }

    pub fn paint_markers(
        &self,
        painter: &Painter,
        lens: &Lens,
        guides: &[&Guide],
        selection: &[NodePath],
    ) {
        for (guide, colour, alpha) in self.shown(guides, selection) {
            let stroke = (1.0, colour.gamma_multiply(alpha.sqrt()));
            for at in guide.markers.iter().filter_map(|&point| lens.project(point)) {
                painter.circle_stroke(at, 4.0, stroke);
                for way in [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y] {
                    painter.line_segment([at + 4.0 * way, at + 8.0 * way], stroke);
                }
            }
        }
    }

    /// What the picture starts from: the frame, with the ghost under it or in its place.
    pub fn list(&self, shown: &Snapshot) -> floe_nodes::Scene {
        let mut list = shown.list.clone();
        let Some(ghost) = &shown.ghost else { return list };
        if self.flips {
            return ghost.list.clone();
        }
        let mark = |layer: &Layer| (layer.name.clone(), layer.bounds().min, layer.bounds().max);
        let scenery = list.layers.iter().filter(|layer| layer.particles.is_none());
        let scenery: Vec<_> = scenery.filter(|layer| layer.is_one_mesh()).map(mark).collect();
        let layers = ghost.list.layers.iter().filter(|layer| match layer.shape {
            // Two clouds of smoke in one place would only make a thicker one.
            Shape::Volume(_) | Shape::Slice(_) => false,
            _ => !(layer.is_one_mesh() && scenery.contains(&mark(layer))),
        });
        let pale = layers.map(|layer| Layer {
            colour: Column::same(Vec4::ONE),
            tint: linear(theme::GHOST, 0.3),
            additive: false,
            unlit: true,
            ..layer.clone()
        });
        list.layers.splice(..0, pale);
        list
    }

    pub fn ghost_menu(&mut self, ui: &mut Ui, scene: &mut Scene) {
        let hint = "Goes on showing the graph as it is now, beside whatever you make of it.";
        if ui.button("Keep This Run").on_hover_text(hint).clicked() {
            scene.looking.ghost = Some(Kept(scene.history.document().clone()));
            self.flips = false;
        }
        ui.add_enabled_ui(scene.looking.ghost.is_some(), |ui| {
            let flip =
                egui::Button::selectable(self.flips, "Show Only the Ghost").shortcut_text("G");
            self.flips ^= ui.add(flip).clicked();
            if ui.button("Forget the Ghost").clicked() {
                scene.looking.ghost = None;
            }
        });
    }

    pub fn ghost_verdict(&self, ui: &mut Ui, shown: &Snapshot) {
        let Some(ghost) = &shown.ghost else { return };
        let text = if self.flips { "Only the ghost. G goes back." } else { &ghost.verdict };
        super::floating(ui, egui::Align2::RIGHT_TOP, "ghost", |ui| {
            ui.add(egui::Label::new(RichText::new(text).small().color(theme::GHOST)).extend());
        });
    }
}
