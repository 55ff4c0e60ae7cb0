//! Saving keeps a file's comments, beside what they are about.

use floe_graph_core::document::format;

use super::EVERY_KEY;

fn saved(text: &str) -> String {
    format::to_string(&format::parse(text.as_bytes()).unwrap())
}

#[test]
fn each_comment_is_saved_above_its_entry() {
    let typed = r#"/* A fountain,
 * by hand. */
{ "floe": 2,
  "settings": { "fps": 60 }, // the usual
  "nodes": { // in running order
    // Thrown up.
    //   And indented.
    "z": { "type": "emit_rate", "values": {
      "rate": 5, // a second
      // "size": 2
    } },
    /* first */ "a": { "type": "cloud", "label": "// no /* comment */" }, // and last
  },
  "parameters": {
    "speed": { "type": "scalar", "value": 1 } /// m/s
  },
  "compounds": {
    // Ours.
    "c": { "outputs": [
      { "id": "out", "type": "scalar" }, // always 0
    ] } }
}
// The end."#;
    let wanted = r#"// A fountain,
// by hand.
{
  "floe": 2,
  // the usual
  "settings": {},
  "parameters": {
    /// m/s
    "speed": { "type": "scalar", "value": 1 }
  },
  "clouds": ["a"],
  // in running order
  "nodes": {
    // first
    // and last
    "a": { "type": "cloud", "label": "// no /* comment */" },
    // Thrown up.
    //   And indented.
    // rate: a second
    // "size": 2
    "z": { "type": "emit_rate", "values": { "rate": 5 } }
  },
  "compounds": {
    // Ours.
    "c": {
      "outputs": [
        // always 0
        { "id": "out", "type": "scalar" }
      ],
      "nodes": {}
    }
  }
}
// The end.
"#;
    assert_eq!(saved(typed), wanted);
    assert_eq!(saved(wanted), wanted);
}

/// `text` with a numbered comment between some of its tokens, and how many that is.
fn scatter(text: &str, random: &mut fastrand::Rng, one_in: u32) -> (String, usize) {
    let (mut out, mut count, mut in_text, mut escaped) = (String::new(), 0, false, false);
    for letter in text.chars() {
        let is_gap = !in_text && " \n{}[],:".contains(letter);
        if is_gap && random.u32(..one_in) == 0 {
            out += &match random.bool() {
                true => format!("// <{count}> \" */\n"),
                false => format!("/* <{count}>\n // é */"),
            };
            count += 1;
        }
        in_text ^= letter == '"' && !escaped;
        escaped = letter == '\\' && !escaped;
        out.push(letter);
    }
    (out, count)
}

#[test]
fn a_comment_anywhere_is_saved_once_and_changes_nothing_else() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut compound = format::parse(EVERY_KEY.as_bytes()).unwrap().compounds;
    let compound = format::CompoundFile {
        compound: compound.values().next().unwrap().clone(),
        nested: std::mem::take(&mut compound),
    };
    let compound = format::compound_to_string(&compound);
    let save_compound: fn(&str) -> String =
        |text| format::compound_to_string(&format::parse_compound(text.as_bytes()).unwrap());
    for (plain, save) in [(EVERY_KEY, saved as fn(&str) -> String), (&compound, save_compound)] {
        for one_in in [1, 2, 5, 30, 30, 30] {
            let (typed, count) = scatter(plain, &mut random, one_in);
            let once = save(&typed);
            assert!((0..count).all(|n| once.matches(&format!("<{n}>")).count() == 1), "{once}");
            assert_eq!(save(&once), once);
            let rest = once.lines().filter(|line| !line.trim_start().starts_with("//"));
            assert!(rest.eq(plain.lines()), "{once}");
        }
    }
}

#[test]
fn whatever_a_comment_is_edited_to_hold_stays_a_comment() {
    let mut document = format::parse(EVERY_KEY.as_bytes()).unwrap();
    document.graph.nodes.get_mut("push").unwrap().comment = "a\r\"b\": {},\n*/ }\u{2028}x".into();
    let mut again = format::parse(format::to_string(&document).as_bytes()).unwrap();
    again.graph.drop_comments();
    assert_eq!(format::to_string(&again), EVERY_KEY);
}
