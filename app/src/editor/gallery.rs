//! The first screen: the examples, with their pictures, and the recent files.

use std::path::PathBuf;
use std::sync::Arc;

use eframe::egui::{
    self, Button, Context, CornerRadius, CursorIcon, FontId, Galley, Rect, RichText, ScrollArea,
    Sense, StrokeKind, TextureHandle, Ui, WidgetInfo, WidgetType, vec2,
};
use floe_graph_core::compiler::library::title_case;
use floe_graph_core::document::format;

use super::action::Action;
use super::file::stem;
use super::{theme, widgets};

const NARROWEST_CARD: f32 = 220.0;
const GAP: f32 = 14.0;
/// Of a caption, without the lines of its description.
const CAPTION_HEIGHT: f32 = 38.0;

pub struct Gallery {
    cards: Vec<Card>,
}

struct Card {
    name: &'static str,
    description: String,
    picture: Option<TextureHandle>,
}

impl Gallery {
    pub fn new(ctx: &Context) -> Self {
        let card = |example: floe_examples::Example| Card {
            name: example.name,
            description: format::parse(example.graph).unwrap_or_default().description,
            picture: super::starts::picture_of(ctx, &example),
        };
        Self { cards: floe_examples::gallery().map(card).collect() }
    }

    /// `back_to` names the open document, if it is worth going back to.
    pub fn show(&self, ui: &mut Ui, recent: &[PathBuf], back_to: Option<&str>) -> Option<Action> {
        let side = egui::Frame::new().fill(theme::PANEL).inner_margin(20);
        let side = egui::Panel::left("welcome").resizable(false).exact_size(236.0).frame(side);
        let from_side = side.show(ui, |ui| welcome(ui, recent, back_to)).inner;
        let from_cards = ScrollArea::vertical()
            .auto_shrink(false)
            .show(ui, |ui| egui::Frame::new().inner_margin(20).show(ui, |ui| self.cards(ui)).inner);
        from_side.or(from_cards.inner)
    }

    fn cards(&self, ui: &mut Ui) -> Option<Action> {
        ui.horizontal(|ui| {
            ui.heading("Examples");
            ui.weak("Each opens as a copy. Play it, look inside, and change anything.");
        });
        ui.spacing_mut().item_spacing = vec2(GAP, GAP);
        ui.add_space(6.0);
        let room = ui.available_width() + GAP;
        let columns = (room / (NARROWEST_CARD + GAP)).floor().clamp(1.0, 5.0);
        let mut chosen = None;
        for row in self.cards.chunks(columns as usize) {
            let width = (room / columns - GAP).floor();
            let lines = row.iter().map(|card| card.summary(ui, width).size().y).fold(0.0, f32::max);
            ui.horizontal(|ui| {
                for card in row {
                    if card.show(ui, width, CAPTION_HEIGHT + lines) {
                        chosen = Some(Action::OpenExample(card.name));
                    }
                }
            });
        }
        chosen
    }
}

fn welcome(ui: &mut Ui, recent: &[PathBuf], back_to: Option<&str>) -> Option<Action> {
    ui.label(RichText::new("Floe").font(theme::bold(30.0)).color(theme::TEXT_STRONG));
    ui.weak("Particles from node graphs");
    ui.add_space(16.0);
    let mut chosen = None;
    let mut offer = |ui: &mut Ui, button: Button, height: f32, action: Action| {
        let response = ui.add_sized([ui.available_width(), height], button.truncate());
        if response.clicked() {
            chosen = Some(action);
        }
        response
    };
    offer(ui, widgets::primary("New Effect"), 30.0, Action::New);
    offer(ui, Button::new("Open…"), 30.0, Action::Open);
    if let Some(name) = back_to {
        offer(ui, Button::new(format!("Back to {name}")), 30.0, Action::Gallery);
    }
    if !recent.is_empty() {
        ui.add_space(16.0);
        ui.label(RichText::new("Recent").font(theme::bold(12.5)));
    }
    for path in recent {
        let button = Button::selectable(false, (stem(path), egui::Atom::grow()));
        offer(ui, button, 22.0, Action::OpenFile(path.clone()))
            .on_hover_text(path.display().to_string());
    }
    chosen
}

impl Card {
    /// The first sentence of the description, for a card of this width.
    fn summary(&self, ui: &Ui, width: f32) -> Arc<Galley> {
        let text = self.description.split_inclusive(". ").next().unwrap_or_default();
        ui.painter().layout(text.into(), FontId::proportional(11.5), theme::TEXT_WEAK, width - 20.0)
    }

    /// Returns whether it was clicked.
    fn show(&self, ui: &mut Ui, width: f32, caption_height: f32) -> bool {
        let picture_size = vec2(width, (width * 9.0 / 16.0).round());
        let size = picture_size + vec2(0.0, caption_height);
        let (rect, response) = ui.allocate_exact_size(size, Sense::click());
        let title = title_case(self.name);
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, &title));

        let painter = ui.painter();
        let picture = Rect::from_min_size(rect.min, picture_size);
        let top_corners = CornerRadius { nw: 6, ne: 6, sw: 0, se: 0 };
        painter.rect_filled(rect, 6, theme::RAISED);
        painter.rect_filled(picture, top_corners, theme::WELL);
        if let Some(texture) = &self.picture {
            egui::Image::new(texture).corner_radius(top_corners).paint_at(ui, picture);
        }
        let corner = picture.left_bottom() + vec2(10.0, 8.0);
        painter.text(corner, egui::Align2::LEFT_TOP, &title, theme::bold(13.0), theme::TEXT_STRONG);
        painter.galley(corner + vec2(0.0, 20.0), self.summary(ui, width), theme::TEXT_WEAK);
        if response.hovered() || response.has_focus() {
            painter.rect_stroke(rect, 6, (1.5, theme::ACCENT), StrokeKind::Outside);
        }
        response.on_hover_cursor(CursorIcon::PointingHand).clicked()
    }
}
