//! What an empty document offers in place of an empty viewport: small effects to start from.

use eframe::egui::{
    self, Align2, Button, ColorImage, Context, CursorIcon, Frame, Id, Image, Rect, Sense,
    StrokeKind, TextureHandle, Ui, WidgetInfo, WidgetType, vec2,
};
use floe_graph_core::compiler::library::title_case;
use floe_graph_core::document::{Document, format};
use floe_graph_core::io::picture;

use super::action::Action;
use super::theme;

const GAP: f32 = 8.0;
const CAPTION: f32 = 24.0;

pub struct Starts(Vec<Start>);

struct Start {
    name: &'static str,
    title: String,
    description: String,
    picture: Option<TextureHandle>,
}

/// An example's picture, ready to be shown.
pub fn picture_of(ctx: &Context, example: &floe_examples::Example) -> Option<TextureHandle> {
    let image = picture::decode(example.picture?).ok()?;
    let size = [image.width() as usize, image.height() as usize];
    let pixels = ColorImage::from_rgba_unmultiplied(size, &image.to_srgb8());
    Some(ctx.load_texture(example.name, pixels, egui::TextureOptions::LINEAR))
}

impl Starts {
    pub fn new(ctx: &Context) -> Self {
        let start = |example: floe_examples::Example| Start {
            name: example.name,
            title: title_case(&super::file::stem(example.name.as_ref())),
            description: format::parse(example.graph).unwrap_or_default().description,
            picture: picture_of(ctx, &example),
        };
        Self(floe_examples::starts().map(start).collect())
    }

    /// Over the middle of `area`. The offer ends with the document's first node, or when declined.
    pub fn offer(
        offer: &mut Option<Self>,
        ui: &Ui,
        area: Rect,
        document: &Document,
    ) -> Option<Action> {
        offer.take_if(|_| document.graph.nodes.len() != 1);
        let starts = offer.as_ref()?;
        let frame = Frame::popup(ui.style()).inner_margin(14);
        let room = area.size() - vec2(60.0, 150.0);
        let width = ((room.x - 2.0 * GAP) / 3.0).min((room.y / 2.0 - CAPTION) * 16.0 / 9.0);
        let width = width.clamp(56.0, 190.0).floor();
        let place = egui::Area::new(Id::new("starts")).pivot(Align2::CENTER_CENTER).fade_in(false);
        let (mut chosen, mut is_declined) = (None, false);
        place.fixed_pos(area.center()).show(ui.ctx(), |ui| {
            frame.show(ui, |ui| {
                ui.set_width(3.0 * width + 2.0 * GAP);
                ui.spacing_mut().item_spacing = vec2(GAP, GAP);
                ui.heading("Start from");
                for row in starts.0.chunks(3) {
                    ui.horizontal(|ui| {
                        for start in row.iter().filter(|start| start.show(ui, width)) {
                            chosen = Some(Action::OpenExample(start.name));
                        }
                    });
                }
                ui.horizontal_wrapped(|ui| {
                    is_declined = ui.add(Button::new("Nothing")).clicked();
                    ui.weak("or press Tab over the graph, and say what you want.");
                });
            });
        });
        offer.take_if(|_| is_declined);
        chosen
    }
}

impl Start {
    /// Returns whether it was clicked.
    fn show(&self, ui: &mut Ui, width: f32) -> bool {
        let size = vec2(width, (width * 9.0 / 16.0).round());
        let (rect, response) = ui.allocate_exact_size(size + vec2(0.0, CAPTION), Sense::click());
        let label = format!("Start from {}", self.title);
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, &label));
        ui.painter().rect_filled(rect, 5, theme::CONTROL);
        if let Some(picture) = &self.picture {
            let corners = egui::CornerRadius { nw: 5, ne: 5, sw: 0, se: 0 };
            Image::new(picture)
                .corner_radius(corners)
                .paint_at(ui, Rect::from_min_size(rect.min, size));
        }
        let at = rect.center_bottom() - vec2(0.0, CAPTION / 2.0);
        ui.painter().text(
            at,
            Align2::CENTER_CENTER,
            &self.title,
            theme::bold(12.5),
            theme::TEXT_STRONG,
        );
        if response.hovered() || response.has_focus() {
            ui.painter().rect_stroke(rect, 5, (1.5, theme::ACCENT), StrokeKind::Outside);
        }
        response
            .on_hover_cursor(CursorIcon::PointingHand)
            .on_hover_text(&self.description)
            .clicked()
    }
}
