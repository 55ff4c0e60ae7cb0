//! The editor's colours and type sizes. Every panel takes them from here.

use std::sync::LazyLock;

use eframe::egui::{
    self, Color32, CornerRadius, FontData, FontDefinitions, FontFamily, FontId, FontTweak, Margin,
    Shadow, Stroke, TextStyle, Theme, vec2,
};
use eframe::epaint::text::VariationCoords;
use floe_graph_core::base::types::Type;

const fn rgb(hex: u32) -> Color32 {
    Color32::from_rgb((hex >> 16) as u8, (hex >> 8) as u8, hex as u8)
}

/// Between panels, behind tabs and inside text fields.
pub const WELL: Color32 = rgb(0x121418);
/// Behind the graph.
pub const CANVAS: Color32 = rgb(0x191b20);
pub const PANEL: Color32 = rgb(0x212429);
/// Nodes, cards, menus and dialogs.
pub const RAISED: Color32 = rgb(0x2b2f36);
/// Buttons and number fields.
pub const CONTROL: Color32 = rgb(0x373c45);
pub const OUTLINE: Color32 = rgb(0x3d424c);

pub const TEXT_STRONG: Color32 = rgb(0xf4f6f9);
pub const TEXT: Color32 = rgb(0xd5d9e0);
pub const TEXT_WEAK: Color32 = rgb(0x969eab);

/// What is selected or switched on.
pub const ACCENT: Color32 = rgb(0x6cbcf5);
/// The accent as a fill behind text.
pub const ACCENT_FILL: Color32 = rgb(0x285a80);
/// The traced particle, its trail and the branches that it took.
pub const TRACE: Color32 = rgb(0x5ff2d6);
pub const WARNING: Color32 = rgb(0xf0b653);
pub const ERROR: Color32 = rgb(0xff6f6b);
/// X, Y and Z, or red, green and blue, and then alpha.
pub const AXES: [Color32; 4] = [rgb(0xf2605c), rgb(0x7ddf64), rgb(0x6c9cff), TEXT];
/// A run that is kept for comparison.
pub const GHOST: Color32 = rgb(0xc59cff);

/// The colour of a type's ports and wires, as in ICE wherever ICE has the type.
pub fn type_colour(ty: Type) -> Color32 {
    rgb(match ty {
        Type::Bool => 0xf2953a,
        Type::Integer => 0x2a9457,
        Type::Scalar => 0x7ddf64,
        Type::Vector => 0xefd94c,
        Type::Rotation => 0x84d6ea,
        Type::Colour => 0xec5454,
        Type::Location => 0x7f86f2,
        Type::Reference(_) => 0xff8fa3,
        Type::Geometry => 0xde5cd6,
        Type::Curve => 0xf5a3c7,
        Type::Image => 0xb487f0,
        Type::Neighbours | Type::Over => 0x3cc4b2,
        Type::Grid => 0xc79a6b,
        Type::Execute => 0xa3a8b1,
        Type::Number | Type::Any => 0xe4e8ee,
        _ => 0x6b9bd8,
    })
}

/// The colour of a menu's nodes. Related menus share one.
pub fn category_colour(category: &str) -> Color32 {
    let [r, g, b] = match category {
        "Emit" => [0x4f, 0xb3, 0x78],
        "Data" => [0x4f, 0x93, 0xdb],
        "Math" | "Logic" | "Random" | "Time" => [0x6f, 0x86, 0xa8],
        "Vector" | "Rotation" => [0xb8, 0xa4, 0x4e],
        "Colour" => [0xd0, 0x6c, 0x74],
        "Forces" | "Simulate" => [0xdb, 0x88, 0x48],
        "Geometry" | "Surface" | "Curves" | "Zones" => [0xb5, 0x68, 0xc2],
        "Crowd" | "Reduce" => [0x3f, 0xb0, 0xa8],
        "Cells" | "Fields" => [0xb8, 0x8c, 0x5c],
        "Display" => [0x86, 0x7c, 0xe0],
        "Compounds" | "My Library" => [0x48, 0xac, 0xd0],
        "Check" => [0x92, 0xac, 0x54],
        _ => [0x84, 0x8b, 0x98],
    };
    Color32::from_rgb(r, g, b)
}

/// The font of titles.
pub fn bold(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name("bold".into()))
}

/// For text that grows with a zoom. It is not hinted, which takes milliseconds for each new size.
pub fn zoomed(size: f32, is_bold: bool) -> FontId {
    static FAMILIES: LazyLock<[FontFamily; 2]> =
        LazyLock::new(|| ["zoomed", "zoomed bold"].map(|name| FontFamily::Name(name.into())));
    FontId::new(size, FAMILIES[usize::from(is_bold)].clone())
}

/// Inter at two weights, with egui's own fonts behind it for the symbols that it lacks.
fn fonts() -> FontDefinitions {
    let mut fonts = FontDefinitions::default();
    let fallbacks = fonts.families[&FontFamily::Proportional].clone();
    for (family, weight, hinting) in [
        (FontFamily::Proportional, 400.0, None),
        (bold(0.0).family, 600.0, None),
        (zoomed(0.0, false).family, 450.0, Some(false)),
        (zoomed(0.0, true).family, 600.0, Some(false)),
    ] {
        let name = format!("Inter {family}");
        let coords = VariationCoords::new([("wght", weight)]);
        let font = FontData::from_static(damascene_fonts_inter::INTER_VARIABLE).tweak(FontTweak {
            coords,
            hinting,
            ..FontTweak::default()
        });
        fonts.font_data.insert(name.clone(), font.into());
        fonts.families.insert(family, [name].into_iter().chain(fallbacks.clone()).collect());
    }
    fonts
}

/// Gives a context the editor's look. Call it before the first frame.
pub fn apply(ctx: &egui::Context) {
    ctx.set_fonts(fonts());
    ctx.set_theme(Theme::Dark);
    ctx.style_mut_of(Theme::Dark, |style| {
        style.text_styles = [
            (TextStyle::Small, FontId::proportional(11.0)),
            (TextStyle::Body, FontId::proportional(12.5)),
            (TextStyle::Button, FontId::proportional(12.5)),
            (TextStyle::Heading, bold(15.0)),
            (TextStyle::Monospace, FontId::monospace(12.0)),
        ]
        .into();
        style.interaction.selectable_labels = false;
        style.interaction.tooltip_delay = 0.35;

        let spacing = &mut style.spacing;
        spacing.item_spacing = vec2(6.0, 5.0);
        spacing.button_padding = vec2(8.0, 3.0);
        spacing.interact_size = vec2(40.0, 22.0);
        spacing.window_margin = Margin::same(12);
        spacing.menu_margin = Margin::same(6);
        spacing.slider_rail_height = 4.0;
        spacing.tooltip_width = 360.0;

        colour(&mut style.visuals);
    });
}

fn colour(visuals: &mut egui::Visuals) {
    let shadow =
        Shadow { offset: [0, 4], blur: 16, spread: 0, color: Color32::from_black_alpha(110) };
    visuals.panel_fill = PANEL;
    visuals.window_fill = RAISED;
    visuals.window_stroke = Stroke::new(1.0, OUTLINE);
    visuals.window_corner_radius = CornerRadius::same(8);
    visuals.menu_corner_radius = CornerRadius::same(6);
    (visuals.window_shadow, visuals.popup_shadow) = (shadow, shadow);
    visuals.extreme_bg_color = WELL;
    visuals.code_bg_color = WELL;
    visuals.faint_bg_color = rgb(0x26292f);
    visuals.weak_text_color = Some(TEXT_WEAK);
    visuals.hyperlink_color = ACCENT;
    visuals.warn_fg_color = WARNING;
    visuals.error_fg_color = ERROR;
    visuals.selection.bg_fill = ACCENT_FILL;
    visuals.selection.stroke = Stroke::new(1.0, TEXT_STRONG);
    visuals.slider_trailing_fill = true;
    visuals.indent_has_left_vline = false;

    let widgets = &mut visuals.widgets;
    for (widget, fill, outline, text) in [
        (&mut widgets.noninteractive, PANEL, OUTLINE, TEXT),
        (&mut widgets.inactive, CONTROL, Color32::TRANSPARENT, TEXT),
        (&mut widgets.hovered, rgb(0x454b56), rgb(0x59606d), TEXT_STRONG),
        (&mut widgets.active, ACCENT_FILL, ACCENT, TEXT_STRONG),
        (&mut widgets.open, CONTROL, OUTLINE, TEXT_STRONG),
    ] {
        (widget.bg_fill, widget.weak_bg_fill) = (fill, fill);
        widget.bg_stroke = Stroke::new(1.0, outline);
        widget.fg_stroke = Stroke::new(1.0, text);
        widget.corner_radius = CornerRadius::same(4);
        widget.expansion = 0.0;
    }
    // An empty check box has nothing but this fill to be seen by.
    widgets.inactive.bg_fill = rgb(0x474d59);
}
