//! Typing an Expression.

use eframe::egui::{self, Key, Modifiers};

use super::hands::Hands;
use crate::editor::harness::Rig;

fn typing() -> Rig {
    let mut rig = Rig::with_graph(
        r#"{ "floe": 2, "clouds": ["p"], "nodes": {
            "p": { "type": "cloud", "wires": { "steps": ["emit", "heat", "keep"] } },
            "emit": { "type": "emit_burst", "values": { "count": 1, "position": [3, 4, 0] } },
            "heat": { "type": "set", "values": { "name": "heat", "value": 2 } },
            "two": { "type": "scalar", "values": { "value": 2 } },
            "it": { "type": "expression", "values": { "formula": "gain" }, "wires": { "gain": "two" } },
            "keep": { "type": "set_position", "wires": { "position": "it" } } } }"#,
    );
    rig.select(&["it"]);
    rig.click("Formula");
    rig.press_with(Modifiers::COMMAND, Key::A);
    rig
}

fn formula(rig: &Rig) -> &str {
    rig.document().graph.nodes["it"].values["formula"].as_text().unwrap()
}

/// The text that is painted with a line under it.
fn underlined(rig: &Rig) -> Vec<String> {
    let jobs = rig.output().shapes.iter().filter_map(|clipped| match &clipped.shape {
        egui::Shape::Text(text) => Some(&text.galley.job),
        _ => None,
    });
    let marked = jobs.flat_map(|job| {
        let sections = job.sections.iter().filter(|section| section.format.underline.width > 0.0);
        sections
            .map(|section| job.text[section.byte_range.start.0..section.byte_range.end.0].into())
    });
    marked.collect()
}

#[test]
fn lines_are_typed_with_completion_and_the_wires_last_through_it() {
    let mut rig = typing();
    rig.type_text("reach = len");
    rig.press(Key::Tab);
    assert!(rig.shows("length(v)"));
    rig.type_text("pos");
    rig.press(Key::Tab);
    rig.type_text(")");
    rig.press(Key::Enter);
    rig.type_text("[rea");
    rig.press(Key::ArrowDown);
    rig.press(Key::Enter);
    rig.type_text(", he");
    rig.click("@heat");
    assert_eq!(formula(&rig), "gain", "nothing is handed in half way");
    rig.type_text(", 0] * gain");
    rig.press(Key::Enter);
    assert_eq!(formula(&rig), "reach = length(position)\n[reach, @heat, 0] * gain");
    assert_eq!(rig.positions(), [[10.0, 4.0, 0.0]]);
}

#[test]
fn escape_closes_the_offers_and_then_throws_the_text_away() {
    let mut rig = typing();
    rig.type_text("smooth");
    assert!(rig.shows("smoothstep(from"));
    assert!(rig.rect("smoothstep(from").center().x > rig.rect("Formula").left());
    rig.press(Key::Escape);
    assert!(!rig.shows("smoothstep(from") && rig.shows("Tab completes"));
    rig.press(Key::Escape);
    assert!(formula(&rig) == "gain" && !rig.shows("Tab completes"));
}

#[test]
fn a_fault_is_underlined_where_it_is() {
    let mut rig = typing();
    rig.type_text("é = gain\né + * 2");
    assert!(underlined(&rig) == ["*"] && rig.shows("Line 2, column 5"));
    for (text, wrong) in [
        ("a = gain\nlenght(a)", "lenght"),
        ("a = gain\na * @haet", "@haet"),
        ("gain + gian", "gian"),
    ] {
        rig.press_with(Modifiers::COMMAND, Key::A);
        rig.type_text(text);
        rig.press_with(Modifiers::COMMAND, Key::Enter);
        assert_eq!(underlined(&rig), [wrong]);
        rig.click("Formula");
    }
}
