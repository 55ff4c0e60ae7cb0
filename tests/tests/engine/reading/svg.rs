//! SVG, against the places that the standard gives.

use floe_graph_core::geometry::curves::Curve;
use floe_graph_core::io::import::read_curve;
use floe_tests::Graph;
use glam::Vec2;
use serde_json::json;

const PAGE: &str = r#"xmlns="http://www.w3.org/2000/svg" viewBox="0 0 200 100""#;

fn read(root: &str, body: &str) -> Result<Curve, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.svg");
    std::fs::write(&path, format!("<svg {root}>\n{body}</svg>")).unwrap();
    read_curve(&path).map_err(|error| error.to_string())
}

/// That the drawing is one line, from 10, 20 to 40, 20 on a page 100 high.
#[track_caller]
fn assert_the_line(root: &str, body: &str) {
    let curve = read(root, body).unwrap_or_else(|error| panic!("{body}: {error}"));
    let ends = [0.0, curve.length()].map(|along| curve.at(along).position.truncate());
    let is_there = ends[0].distance(Vec2::new(10.0, 80.0)) < 1e-3
        && ends[1].distance(Vec2::new(40.0, 80.0)) < 1e-3;
    assert!(is_there && (curve.length() - 30.0).abs() < 1e-3, "{root} {body}: {ends:?}");
}

#[test]
fn units_copies_nested_drawings_and_css_transforms_place_a_line() {
    for body in [
        r#"<line x1="5%" y1="20%" x2="30pt" y2="1.25em"/>"#,
        r##"<defs><path id="a" d="M0 0h30"/></defs><use href="#a" x="10" y="20"/>"##,
        r##"<symbol id="a" viewBox="0 0 3 3"><path d="M0 1h3"/></symbol>
            <use href="#a" x="10" y="10" width="30" height="30"/>"##,
        r#"<svg x="10" y="10" width="30" height="30" viewBox="0 0 3 3"><path d="M0 1h3"/></svg>"#,
        r#"<path style="transform: translate(10px, 20px) scale(200%)" d="M0 0h15"/>"#,
        r#"<style><![CDATA[ .a { transform: translateX(7.5pt) translateY(20px) rotate(-0.25turn) } ]]></style>
           <g class="a"><path d="M0 0v30"/></g>"#,
        r#"<path style="transform: rotate(180deg); transform-origin: 25px 20px" d="M40 20h-30"/>"#,
        r#"<path fill="none" d="M10 20h30"/>"#,
    ] {
        assert_the_line(PAGE, body);
    }
}

#[test]
fn the_page_keeps_its_user_units_and_its_corner_at_the_origin() {
    assert_the_line(
        r#"width="200mm" height="300mm" viewBox="0 0 200 100""#,
        r#"<path d="M10 20h30"/>"#,
    );
    assert_the_line(r#"viewBox="-10 -20 200 100""#, r#"<path d="M0 0h30"/>"#);
    assert_the_line(r#"width="2in" height="75pt""#, r#"<path d="M10 20h30"/>"#);
}

#[test]
fn what_is_hidden_or_only_decorates_is_left_out() {
    for other in [
        r#"<style>.off, #b { display: none }</style><g class="off"><circle r="5"/></g><circle id="b" r="5"/>"#,
        r#"<g visibility="hidden"><circle r="5"/></g><circle opacity="0" r="5"/>"#,
        r#"<marker id="m"><circle r="5"/></marker><style>path { marker-end: url(#m); stroke: red }</style>"#,
        r#"<clipPath id="c"><circle r="500"/></clipPath><style>path { clip-path: url(#c) }</style>"#,
    ] {
        assert_the_line(PAGE, &format!(r#"{other}<path d="M10 20h30"/>"#));
    }
    assert_the_line(
        &format!(r#"{PAGE} style="background-color: white""#),
        r#"<path d="M10 20h30"/>"#,
    );
    assert_the_line(
        PAGE,
        r#"<g visibility="hidden"><path visibility="visible" d="M10 20h30"/></g>"#,
    );
}

#[test]
fn a_rectangle_has_its_round_corners() {
    let length = read(PAGE, r#"<rect width="50" height="30" rx="10"/>"#).unwrap().length();
    assert!((length - (80.0 + 20.0 * std::f32::consts::PI)).abs() < 0.02, "{length}");
}

#[test]
fn what_would_be_misplaced_or_missing_is_refused_with_its_line() {
    let doubling =
        |n: u32| format!(r##"<g id="g{}"><use href="#g{n}"/><use href="#g{n}"/></g>"##, n + 1);
    let copies =
        r#"<path id="g0" d="M0 0h1"/>"#.to_owned() + &(0..40).map(doubling).collect::<String>();
    for (body, cause) in [
        (
            r#"<path style="transform: translate(50%)" d="M0 0h1"/>"#,
            "line 2: Floe cannot apply `transform: translate(50%)`",
        ),
        (r#"<style>path { transform-box: fill-box }</style>"#, "`transform-box: fill-box`"),
        (r#"<path transform="spin(3)" d="M0 0h1"/>"#, "`transform: spin(3)`"),
        (r#"<use href="parts.svg#a"/>"#, "`parts.svg#a` from another file"),
        (&copies, "pass the limit"),
    ] {
        let message = read(PAGE, body).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn text_that_shows_is_left_out_only_on_request() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.svg");
    let problems = |text: &str, skips: bool| {
        std::fs::write(&path, format!(r#"<svg {PAGE}><path d="M0 0h1"/>{text}</svg>"#)).unwrap();
        let file =
            json!({ "type": "curve_from_file", "values": { "path": path, "skip_text": skips } });
        let nodes = r#""on": {"type": "point_on_curve", "wires": {"curve": "file"}},
            "emit": {"type": "emit_burst", "wires": {"position": "on"}}"#;
        Graph::of(&["emit"], &format!(r#""file": {file}, {nodes}"#)).problems()
    };
    let label = "<text x='1'><tspan>Start</tspan></text>";
    assert!(problems(label, false).contains("convert it to outlines"));
    assert_eq!(problems(label, true), "");
    assert_eq!(problems(&format!("<g display='none'>{label}</g><text> </text>"), false), "");
}
