//! The panels, and where the user has docked them.

use eframe::egui::{self, Color32, Response, Stroke, Ui, Visuals, WidgetText};
use egui_tiles::{
    Behavior, EditAction, Linear, LinearDir, SimplificationOptions, TabState, Tile, TileId, Tiles,
    Tree, UiResponse,
};
use serde::{Deserialize, Serialize};

use self::Panel::*;
use super::theme;

/// Each is titled, and saved in the preferences, by its name here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Panel {
    Viewport,
    Graph,
    Properties,
    Spreadsheet,
    Trace,
    Keys,
    Problems,
}

impl Panel {
    pub const ALL: [Self; 7] = [Viewport, Graph, Properties, Spreadsheet, Trace, Keys, Problems];

    pub fn title(self) -> String {
        format!("{self:?}")
    }
}

#[derive(Serialize, Deserialize)]
pub struct Dock {
    tree: Tree<Panel>,
    /// The panel that has the whole window for now.
    #[serde(skip)]
    maximised: Option<Panel>,
}

impl Default for Dock {
    fn default() -> Self {
        let mut tiles = Tiles::default();
        let mut tabs = |panels: &[Panel]| {
            let panels = panels.iter().map(|&panel| tiles.insert_pane(panel)).collect();
            tiles.insert_tab_tile(panels)
        };
        let viewport = tabs(&[Viewport]);
        let lists = tabs(&[Spreadsheet, Trace, Keys, Problems]);
        let graph = tabs(&[Graph]);
        let properties = tabs(&[Properties]);
        let left = Linear::new_binary(LinearDir::Vertical, [viewport, lists], 0.7);
        let left = tiles.insert_container(left);
        let mut row = Linear::new(LinearDir::Horizontal, vec![left, graph, properties]);
        for (tile, share) in [(left, 1.08), (graph, 1.28), (properties, 0.64)] {
            row.shares.set_share(tile, share);
        }
        let root = tiles.insert_container(row);
        Self { tree: Tree::new("dock", root, tiles), maximised: None }
    }
}

impl Dock {
    /// Brings a panel in front of the others in its place.
    pub fn reveal(&mut self, panel: Panel) {
        self.maximised = self.maximised.filter(|&maximised| maximised == panel);
        self.bring_forward(panel);
    }

    /// As [`Self::reveal`], but a maximised panel stays so.
    pub fn bring_forward(&mut self, panel: Panel) {
        self.tree.make_active(|_, tile| matches!(tile, Tile::Pane(other) if *other == panel));
    }

    /// Gives the whole window to the panel under the pointer, or takes it back.
    pub fn toggle_maximised(&mut self, pointer: Option<egui::Pos2>) {
        let tiles = &self.tree.tiles;
        let is_hovered = |tile: &TileId| {
            tiles.rect(*tile).zip(pointer).is_some_and(|(rect, at)| rect.contains(at))
        };
        let active = self.tree.active_tiles();
        let hovered =
            active.iter().filter(|tile| is_hovered(tile)).find_map(|it| tiles.get_pane(it));
        self.maximised = self.maximised.is_none().then(|| hovered.copied().unwrap_or(Viewport));
    }

    /// Draws every visible panel with `contents`. Returns whether the user moved one.
    pub fn show(&mut self, ui: &mut Ui, problems: usize, contents: Contents) -> bool {
        // Preferences from another release may lack a panel, which could then never be opened.
        if Panel::ALL.iter().any(|panel| self.tree.tiles.find_pane(panel).is_none()) {
            *self = Self::default();
        }
        let mut tabs = Tabs { contents, problems, maximised: self.maximised, moved: false };
        match self.maximised {
            Some(panel) => Tree::new_tabs("maximised", vec![panel]).ui(&mut tabs, ui),
            None => self.tree.ui(&mut tabs, ui),
        }
        self.maximised = tabs.maximised;
        tabs.moved
    }
}

/// Draws a panel.
type Contents<'a> = &'a mut dyn FnMut(Panel, &mut Ui);

struct Tabs<'a> {
    contents: Contents<'a>,
    problems: usize,
    maximised: Option<Panel>,
    moved: bool,
}

impl Behavior<Panel> for Tabs<'_> {
    fn pane_ui(&mut self, ui: &mut Ui, _: TileId, panel: &mut Panel) -> UiResponse {
        ui.painter().rect_filled(ui.max_rect(), 0, theme::PANEL);
        (self.contents)(*panel, ui);
        UiResponse::None
    }

    fn tab_title_for_pane(&mut self, panel: &Panel) -> WidgetText {
        match (panel, self.problems) {
            (Problems, count @ 1..) => {
                egui::RichText::new(format!("Problems ({count})")).color(theme::ERROR).into()
            }
            _ => panel.title().into(),
        }
    }

    fn on_tab_button(&mut self, tiles: &mut Tiles<Panel>, tile: TileId, tab: Response) -> Response {
        if tab.double_clicked() {
            self.maximised = tiles.get_pane(&tile).copied().filter(|_| self.maximised.is_none());
        }
        tab.on_hover_text("Drag to dock elsewhere. Double-click to fill the window, or go back.")
    }

    fn on_edit(&mut self, _: EditAction) {
        self.moved = true;
    }

    fn simplification_options(&self) -> SimplificationOptions {
        SimplificationOptions { all_panes_must_have_tabs: true, ..Default::default() }
    }

    fn tab_bar_height(&self, _: &egui::Style) -> f32 {
        26.0
    }

    fn tab_title_spacing(&self, _: &Visuals) -> f32 {
        12.0
    }

    fn gap_width(&self, _: &egui::Style) -> f32 {
        3.0
    }

    fn min_size(&self) -> f32 {
        96.0
    }

    fn tab_outline_stroke(&self, _: &Visuals, _: &Tiles<Panel>, _: TileId, _: &TabState) -> Stroke {
        Stroke::NONE
    }

    fn tab_bar_hline_stroke(&self, _: &Visuals) -> Stroke {
        Stroke::NONE
    }

    fn tab_text_color(&self, _: &Visuals, _: &Tiles<Panel>, _: TileId, tab: &TabState) -> Color32 {
        if tab.active { theme::TEXT_STRONG } else { theme::TEXT_WEAK }
    }

    fn drag_preview_stroke(&self, _: &Visuals) -> Stroke {
        Stroke::new(1.0, theme::ACCENT)
    }

    fn drag_preview_color(&self, _: &Visuals) -> Color32 {
        theme::ACCENT.gamma_multiply(0.2)
    }
}
