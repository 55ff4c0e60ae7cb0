//! Round trips, and files as other programs and people write them.

use super::*;
use crate::base::types::Type;

fn scalars(table: &Table, name: &str) -> Vec<Vec<f32>> {
    let attribute = table.attributes.iter().find(|a| a.name == name).expect(name);
    let column = |column: &Vec<u32>| column.iter().map(|&bits| f32::from_bits(bits)).collect();
    attribute.columns.iter().map(column).collect()
}

fn refusal(text: &str) -> String {
    parse_csv(text.as_bytes()).unwrap_err().message
}

fn random_table(rows: usize) -> Table {
    let mut random = fastrand::Rng::with_seed(7);
    let names = [
        ("position", Type::Vector),
        ("velocity", Type::Vector),
        ("colour", Type::Colour),
        ("orientation", Type::Rotation),
        ("Spin", Type::Rotation),
        ("home", Type::Location),
        ("stuck", Type::Bool),
        ("kind", Type::Integer),
        ("x", Type::Scalar),
        ("red", Type::Integer),
        ("=SUM(A1)", Type::Scalar),
        ("a \"b\", c;\nd 50%25 ", Type::Vector),
        ("chaleur é", Type::Bool),
    ];
    let mut attribute = |(name, ty): (&str, Type)| {
        let mut value = |part: &str| match ty {
            Type::Bool => [0, !0][random.usize(..2)],
            _ if ty == Type::Integer || part == "triangle" => random.u32(..),
            _ => {
                let any = Some(f32::from_bits(random.u32(..))).filter(|x| !x.is_nan());
                [any.unwrap_or(f32::NAN), 3.0, -0.0, f32::INFINITY][random.usize(..4)].to_bits()
            }
        };
        let columns = ty.components().iter().map(|part| (0..rows).map(|_| value(part)).collect());
        Attribute { name: name.into(), ty, columns: columns.collect() }
    };
    Table { rows, attributes: names.into_iter().map(&mut attribute).collect() }
}

#[test]
fn what_is_written_reads_back_with_the_same_names_types_and_bits() {
    for rows in [20, 500] {
        let table = random_table(rows);
        let attributes =
            table.attributes.iter().map(|Attribute { name, ty, columns }| AttributeRef {
                offsets: None,
                name,
                ty: *ty,
                columns: columns.iter().map(Vec::as_slice).collect(),
            });
        let attributes: Vec<_> = attributes.collect();
        let ids: Vec<u64> = (0..rows as u64).map(|row| row << 30).collect();
        let (mut csv, mut ply) = (Vec::new(), Vec::new());
        write_csv(&mut csv, &ids, &attributes).unwrap();
        write_ply(&mut ply, &ids, &attributes).unwrap();
        assert_eq!(parse_csv(&csv).unwrap(), table);
        assert_eq!(parse_ply(&ply).unwrap(), table);
        let csv = String::from_utf8(csv).unwrap();
        assert!(csv.starts_with("id,position.x,position.y,position.z,velocity.x,"));
        assert!(csv.contains(",'=SUM(A1),"));
    }
}

#[test]
fn csv_as_people_save_it_gives_the_same_points() {
    let clean = "position.x,position.y,position.z,heat\n1.5,-2,0,7\n1234.5,0.25,0,8\n";
    let expected = parse_csv(clean.as_bytes()).unwrap();
    assert_eq!(scalars(&expected, "position"), [[1.5, 1234.5], [-2.0, 0.25], [0.0, 0.0]]);
    assert_eq!(expected.attributes[1].ty, Type::Integer);
    for text in [
        "x;y;z;heat\r\n1,5;-2;0;7\r\n1.234,5;0,25;0;8",
        "\u{feff}X\tY\tHEAT\r1,5\t\u{2212}2\t7\r1 234,5\t0,25\t8\r",
        "Points, by x and y\n\n\"Pos X (m)\", \"Pos Y (m)\",Heat,\n\
         \"1,5\",-2,7,\n,,,\n\"1234,5\",\"0,25\",8,",
        "sep=;\n;x;y;name;heat\n9;1.5;-2;first;7\n# note\n4;1,234.5;2.5E-1;;8\n",
        "# x  y z heat\n  1.5 -2   0 7\n1234.5 .25 0 8\n",
        "x|y|heat\n1.5|-2|7\nx|y|heat\n+1234.5|0.25|8\n",
    ] {
        assert_eq!(parse_csv(text.as_bytes()).as_ref(), Ok(&expected), "{text}");
    }
    let utf16 = format!("\u{feff}{clean}");
    let utf16: Vec<u8> = utf16.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(parse_csv(&utf16).unwrap(), expected);
}

#[test]
fn the_values_of_a_column_decide_its_type_and_not_their_spelling() {
    let column = |name: &str, cells: [&str; 2]| {
        let text = format!("x;y;{name}\n0;0;{}\n0;0;{}\n", cells[0], cells[1]);
        let Attribute { ty, columns, .. } =
            parse_csv(text.as_bytes()).unwrap().attributes.remove(1);
        (ty, columns.concat())
    };
    for cells in [["2", "16777217"], ["2.0", "16777217.00"], ["2,0", "1,6777217E+07"]] {
        assert_eq!(column("kind", cells), (Type::Integer, vec![2, 16_777_217]));
    }
    for (name, cell, value) in
        [("heat", "2.5", 2.5), ("heat", "3e9", 3e9), ("heat", "-0", -0.0), ("lifetime", "3", 3.0)]
    {
        let bits = [2.0, value].map(f32::to_bits).into();
        assert_eq!(column(name, ["2", cell]), (Type::Scalar, bits));
    }
}

#[test]
fn csv_that_is_ambiguous_or_broken_names_the_line_and_the_cause() {
    for (text, expected) in [
        ("1,2,3\n4,5,6\n", "put a header"),
        ("", "empty"),
        ("x,y\n1,5,2,5\n", "line 2 has 4 values"),
        ("x\ty\n1,234\t2\n", "line 2, column `x`: `1,234` could have"),
        ("x;y\n1,5;2\n1.5;2\n", "line 3, column `x`: `1.5` has another decimal mark"),
        ("title\r\nx,y\r\n1,2\r\n\r\n3,oops\r\n", "line 5, column `y`: `oops` is not a number"),
        ("x,y,heat\n1,2,\n1,2,3\n", "line 2, column `heat`: the value is missing"),
        ("x,y\n#N/A,2\n", "`#N/A` is not a number"),
        ("id,x,y\n0,1,2\n1,3,4\nlast,4,6\n", "line 4, column `id`: `last` is not a number"),
        ("x,y\n1e50,2\n", "too large"),
        ("x,y,px\n1,2,3\n", "two columns both give `position.x`"),
        ("x,y,velocity\n1,2,3\n", "`velocity.x`"),
    ] {
        assert!(refusal(text).contains(expected), "{text}: {}", refusal(text));
    }
}

#[test]
fn other_programs_colours_become_linear_light() {
    let ply = "ply\nformat ascii 1.0\nelement vertex 1\nproperty double x\nproperty int y\n\
               property float z\nproperty uchar red\nproperty uchar green\nproperty uchar blue\n\
               end_header\n1 2 3 255 128 0\n";
    let table = parse_ply(ply.as_bytes()).unwrap();
    assert_eq!(scalars(&table, "position").concat(), [1.0, 2.0, 3.0]);
    let colour = scalars(&table, "colour").concat();
    assert!((colour[1] - 0.215_86).abs() < 1e-5);
    assert_eq!([colour[0], colour[2], colour[3]], [1.0, 0.0, 1.0]);
    assert_eq!(parse_csv(b"X,Y,Z,R,G,B,A\n1,2,3,255,128,0,1").unwrap(), table);
}
