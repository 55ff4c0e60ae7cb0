//! Reading fonts, and setting text in them.

use floe_graph_core::geometry::curves::Curve;
use floe_graph_core::geometry::region::{Region, Rule};
use floe_graph_core::io::font::{Block, Font};
use glam::Vec3;

use super::{PLAIN, Setting, bounds, exact, set};

#[track_caller]
fn assert_close(found: f32, expected: f32) {
    assert!((found - expected).abs() < 1e-5, "{found} is not {expected}");
}

#[test]
fn size_and_spacing_are_in_ems_and_an_accent_stays_on_its_letter() {
    let size = |text, how| bounds(&set(text, how)).size();
    let spaced = Setting { size: 2.0, letter_spacing: 0.25, line_spacing: 1.5, ..PLAIN };
    assert_close(size("HH H", spaced).x, 2.0 * (size("HH H", PLAIN).x + 3.0 * 0.25));
    assert_close(size("H\n\nH\n", spaced).y, 2.0 * (size("H", PLAIN).y + 2.0 * 1.5));
    assert_close(size("Hx\u{301}H", spaced).x, size("HxH", spaced).x);
    assert_eq!(size("H\r\nH", PLAIN), size("H\nH", PLAIN));
}

#[test]
fn each_line_is_aligned_and_the_block_is_anchored() {
    let of = |text, align, block| bounds(&set(text, Setting { align, block, ..PLAIN }));
    let height = of("H", 0.0, Block::FirstBaseline).max.y;
    for (block, top) in [
        (Block::Top, 0.0),
        (Block::Middle, (height + 1.2) / 2.0),
        (Block::FirstBaseline, height),
        (Block::LastBaseline, height + 1.2),
    ] {
        assert!((of("H\nHHH", 0.0, block).max.y - top).abs() < 1e-3, "{block:?}");
    }
    let right = |text| of(text, 1.0, Block::Top).max.x;
    assert_close(right("H"), right("HHH"));
    assert!((-0.15..0.0).contains(&right("H")));
    assert!(of("HHH\nH", 0.5, Block::Top).centre().x.abs() < 1e-3);
}

#[test]
fn what_a_font_lacks_is_named() {
    let message = |style, text| Font::built_in().check_text(style, text).unwrap_err().to_string();
    assert_eq!(
        message("", "a水b水 ש"),
        "Noto Sans has no `水` (U+6C34), `ש` (U+05E9); choose a font that has"
    );
    assert_eq!(message("Thin", "a"), "the font has no style `Thin`; its styles are `Bold`");
    assert!(message("", " \n").contains("there is no text"));
    assert!(message("", &"a".repeat(4001)).contains("the limit is 4000"));
    let unseen = Font::built_in().outlines("", "\u{200b}", PLAIN).unwrap_err();
    assert!(unseen.message.contains("has an outline"), "{unseen}");
    // A byte order mark, a soft hyphen, a joiner and a variation selector show nothing.
    assert_eq!(
        Font::built_in().check_text("noto sans BOLD", "\u{feff}a\u{ad}b\u{200d}\tc\u{fe0f}"),
        Ok(())
    );
}

#[test]
fn a_damaged_font_is_refused_or_read_but_never_panics() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(4));
    let read = |bytes: &[u8]| {
        let path = folder.path().join("a.ttf");
        std::fs::write(&path, bytes).unwrap();
        let font = Font::open(&path).map_err(|error| error.to_string())?;
        let strands = font.outlines("", "fiÅ8", PLAIN).map_err(|error| error.to_string())?;
        let curve = Curve::new(strands).map_err(|error| error.to_string())?;
        Region::new(&curve, Rule::AsDrawn, 0.001).map(drop).map_err(|error| error.to_string())
    };
    assert!(read(b"wOF2....").unwrap_err().contains("a.ttf`: it is a web font"));
    assert!(read(b"<html></html>").unwrap_err().contains("not a TTF, OTF or TTC"));
    assert!(read(&notosans::BOLD_TTF[..3000]).unwrap_err().contains("cut short"));
    let outcomes = (0..150).map(|case| {
        let mut bytes = notosans::BOLD_TTF.to_vec();
        let (reach, count) = [(400, 3), (bytes.len(), 3000)][case % 2];
        (0..count).for_each(|_| bytes[random.usize(..reach)] = random.u8(..));
        read(&bytes)
    });
    assert!((1..150).contains(&outcomes.filter(Result::is_ok).count()));
}

#[test]
#[ignore = "needs Debian's DejaVu and URW fonts, and fontTools in the folder that FLOE_PEERS names"]
fn areas_and_boxes_agree_with_font_tools() {
    let folder = tempfile::tempdir().unwrap();
    let cases = crate::meshes::python("pipeline", "text/font_tools.py", &[folder.path()]);
    let cases: Vec<(String, String, String, f64, [f32; 4])> =
        serde_json::from_value(cases).unwrap();
    assert_eq!(cases.len(), 10);
    for (path, style, text, area, [left, bottom, right, top]) in cases {
        let curve =
            Curve::new(Font::open(&path).unwrap().outlines(&style, &text, PLAIN).unwrap()).unwrap();
        let (found, share) = (bounds(&curve), exact(&curve).area() / area - 1.0);
        println!("{text}: the area differs by {share:e}");
        assert!(share.abs() < 1e-4, "{text}: {share}");
        assert!(found.min.abs_diff_eq(Vec3::new(left, bottom, 0.0), 1e-4), "{text}: {found:?}");
        assert!(found.max.abs_diff_eq(Vec3::new(right, top, 0.0), 1e-4), "{text}: {found:?}");
    }
}
