//! Every row of a CSV file is read as written, or the file is refused with the row named.

use floe_graph_core::io::points::{parse_csv, parse_ply};

use super::{assert_refused, ply, table, value};

#[test]
fn a_quote_that_swallows_rows_is_refused_at_its_line() {
    for name_comes_first in [true, false] {
        let file = |names: &[(usize, &str)]| {
            let line = |name: &str, rest: &str| match name_comes_first {
                true => format!("{name},{rest}\n"),
                false => format!("{rest},{name}\n"),
            };
            let name = |row| names.iter().find(|(at, _)| *at == row).map_or("p", |(_, name)| name);
            let rows = (1..=1000).map(|row| line(name(row), &format!("{row},0.5,2")));
            line("name", "x,y,z") + &rows.collect::<String>()
        };
        assert_refused(&file(&[(10, "\"open")]), "line 11 opens a quote");
        assert_refused(&file(&[(999, "\"open")]), "line 1000 opens a quote");
        assert_refused(&file(&[(10, "\"open"), (11, "5\"")]), "line 11 opens a quote");
        assert_refused(&file(&[(10, "\"open"), (500, "\"shut\"")]), "line 11 opens a quote");
        let honest = file(&[(10, "\"two\nlines, \"\"quoted\"\"\""), (11, "5\" nail")]);
        assert_eq!(table(&honest), table(&file(&[])));
    }
    assert_refused("x,y\n1,2\n# a note,\"half quoted\n3,4\n", "line 3 opens a quote");
}

#[test]
fn a_hash_starts_a_comment_only_where_no_row_could_be_meant() {
    let points = table("tag,x,y\n#1,1,2\n# a note, or two\n#note\n#plain,,\n#ff0000,3,4\n#,,\n");
    assert_eq!(points, table("x,y\n1,2\n3,4\n"));
    assert_eq!(table("x,y\n1,2\n# 5,6\n3,4\n"), points);
    assert_refused("x,y\n1,2\n#5,6\n", "line 3, column `x`: `#5` is not a number");
    assert_refused("x,y\n1,2\n####,6\n", "line 3, column `x`");
    assert_refused("tag,x,y\n#1,1,2\n#2,n/a,n/a\n", "line 3, column `x`");
    assert_refused("tag,x,y\na,1,2\n# b,3,4\n", "line 3 could be a point or a comment");
}

#[test]
fn whole_numbers_are_kept_exactly_or_refused() {
    let fault = "line 3, column `serial`: 3000000001 cannot be kept exactly";
    assert_refused("x,y,serial\n0,0,7\n0,0,3000000001\n0,0,3000000002\n", fault);
    assert_refused("x,y,serial\n0,0,7.0\n0,0,3.000000001E+09\n", fault);
    assert_refused("x,y,id\n0,0,9007199254740993\n", "line 2, column `id`");
    assert_refused("x,y,n\n0,0,0.5\n0,0,16777219\n0,0,16777221\n", "cannot be kept exactly");
    assert_eq!(value(&table("x,y,n\n0,0,2147483647\n"), "n", 0), [2_147_483_647.0]);
    assert_eq!(value(&table("x,y,n\n0,0,6.02e23\n"), "n", 0), [f64::from(6.02e23_f32)]);
    let serials = |kind, rows: &[&str]| {
        parse_ply(ply(&format!("float x, float y, {kind} n"), rows).as_bytes())
    };
    let message = serials("uint", &["0 0 1", "0 0 3000000001"]).unwrap_err().message;
    assert!(message.contains("vertex 1, column `n`"), "{message}");
    assert_eq!(value(&serials("double", &["0 0 16777217"]).unwrap(), "n", 0), [16_777_217.0]);
}

#[test]
fn a_number_is_rounded_to_a_scalar_only_once() {
    for text in ["7.038531e-26", "1.00000005960464477539062500000001", "1.000000178813934326171874"]
    {
        let expected = f64::from(text.parse::<f32>().unwrap());
        assert_eq!(value(&table(&format!("x,y\n{text},0\n")), "position", 0)[0], expected);
    }
}

#[test]
fn rows_that_sum_up_others_are_no_points() {
    let points = "name,x,y\na,0.5,1\nb,1.5,2\nc,4,6.25\n";
    for below in [
        "Total,6,9.25",
        "SUMME:,6,9.25",
        "Grand Total,,",
        ",Total,9.25",
        "Total,6,9.25\nAverage,2,3.08\nMax,4,6.25",
    ] {
        assert_eq!(table(&format!("{points}{below}")), table(points), "{below}");
    }
    let grouped = "name,x,y\na,0.5,1\nb,1.5,2\nNorth Total,2,3\nc,4,6.25\nSouth Total,4,6.25\n";
    assert_eq!(table(grouped), table(points));
    for point in ["Max,1,1", "Total Station,7,7", "d,6,9"] {
        assert_eq!(table(&format!("{points}{point}")).rows, 4, "{point}");
    }
    assert_eq!(table("x,y\n0,0\n1,0\n0,1\n1,1\n").rows, 4);
    assert_refused(&format!("{points}Total,1,1"), "line 5 is labelled `Total`");
    assert_refused(&format!("{points},6,9.25"), "line 5 holds the sums");
}

#[test]
fn units_rules_and_accountants_numbers_give_the_same_points() {
    for text in ["x,y\nm,[m]\n-1.5,2\n", "x|y\n---|---\n(1.5)|２\n", "x,y\n1.5-,2\n"] {
        assert_eq!(table(text), table("x,y\n-1.5,2\n"), "{text}");
    }
    assert_refused("name,x,y\na,-,-\nb,1,2\n", "line 2, column `x`");
}

#[test]
fn another_encoding_is_refused_only_where_a_name_would_be_garbled() {
    let harmless = b"Relev\xe9\nname,x,y,heat (\xb0C)\nZo\xeb,1,2,3\n";
    assert_eq!(parse_csv(harmless), Ok(table("x,y,heat\n1,2,3\n")));
    let message = parse_csv(b"x,y,temp\xe9rature\n1,2,3\n").unwrap_err().message;
    assert!(message.contains("line 1") && message.contains("save the file as UTF-8"), "{message}");
}

#[test]
fn a_ply_file_loses_no_row_or_list_in_silence() {
    let refusal = |text: String| parse_ply(text.as_bytes()).unwrap_err().message;
    let message = refusal(ply("float x, float y", &["1 2"]) + "3 4\n");
    assert!(message.contains("line 8 follows the last row"), "{message}");
    let message = refusal(ply("float x, float y, list uchar int views", &["1 2 1 7"]));
    assert!(message.contains("column `views`: it holds a list"), "{message}");
}
