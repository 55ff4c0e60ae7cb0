//! Other programs' names for positions, colours, sizes and ids.

use floe_graph_core::io::points::{Table, parse_ply};

use super::{assert_refused, ply, table, value};

#[test]
fn each_programs_headings_give_positions() {
    for header in [
        "Points:0,Points:1,Points:2",
        "Points_0,Points_1,Points_2",
        "P[0],P[1],P[2]",
        "P[x],P[y],P[z]",
        "P.x,P.y,P.z",
        "tx,ty,tz",
        "//X,Y,Z",
        "Location X,Location Y,Location Z",
        "X Position (m),Y Position (m),Z Position (m)",
        "x_coord,y_coord,z_coord",
        "POINT_X,POINT_Y,POINT_Z",
        "Easting,Northing,Elevation",
        "Easting,Northing,Z",
        "X,Y,Elevation",
    ] {
        assert_eq!(table(&format!("{header}\n1,2,3\n")), table("x,y,z\n1,2,3\n"), "{header}");
    }
}

#[test]
fn numbered_parts_make_vectors_and_a_second_set_of_coordinates_keeps_its_names() {
    let header = "Velocity:0,Velocity:1,Velocity:2,Normals_0,Normals_1,Normals_2,\
                  Curl:0,Curl:1,Curl:2,Points:0,Points:1,Points:2,t0,t1,t2";
    let points = table(&format!("{header}\n1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n"));
    for (name, first) in [("velocity", 1.0), ("normal", 4.0), ("curl", 7.0), ("position", 10.0)] {
        assert_eq!(value(&points, name, 0), [first, first + 1.0, first + 2.0]);
    }
    assert_eq!(value(&points, "t1", 0), [14.0]);
    let both = table("easting,northing,x,y,height\n1,2,3,4,5\n");
    assert_eq!(value(&both, "position", 0), [3.0, 4.0, 0.0]);
    assert_eq!([value(&both, "easting", 0), value(&both, "height", 0)], [[1.0], [5.0]]);
}

#[track_caller]
fn assert_orange(points: &Table, alpha: f64, case: &str) {
    let colour = value(points, "colour", 0);
    let is_near = colour.iter().zip([1.0, 0.215_86, 0.0, alpha]).all(|(a, b)| (a - b).abs() < 1e-4);
    assert!(is_near, "{case}: {colour:?}");
}

#[test]
fn a_colour_is_the_same_in_any_range_and_under_any_usual_name() {
    let names = [
        "red,green,blue",
        "R,G,B",
        "Rf,Gf,Bf",
        "diffuse_red,diffuse_green,diffuse_blue",
        "RGB:0,RGB:1,RGB:2",
    ];
    let ranges = [
        ("uchar", "255,128,0"),
        ("float", "255.0,128.0,0.0"),
        ("double", "1,0.50196,0"),
        ("ushort", "65535,32896,0"),
        ("int", "65535,32896,0"),
        ("float", "65535,32896,0"),
    ];
    for (names, (kind, numbers)) in
        names.iter().flat_map(|names| ranges.map(|range| (names, range)))
    {
        let case = format!("x,y,{names}\n0,0,{numbers}\n");
        assert_orange(&table(&case), 1.0, &case);
        let properties =
            format!("float x, float y, {kind} {}", names.replace(',', &format!(", {kind} ")));
        let case = ply(&properties, &[&format!("0 0 {}", numbers.replace(',', " "))]);
        assert_orange(&parse_ply(case.as_bytes()).unwrap(), 1.0, &case);
    }
    for (case, alpha) in [
        ("x,y,color_r,color_g,color_b,color_a\n0,0,255,128,0,51", 0.2),
        ("x,y,r,g,b,alpha\n0,0,255,128,0,0.2", 0.2),
        ("x,y,Cd[0],Cd[1],Cd[2],Alpha\n0,0,1,0.21586,0,0.2", 0.2),
        ("x,y,Cd.x,Cd.y,Cd.z\n0,0,1,0.21586,0", 1.0),
        ("colour,x,y\n#ff8000,0,0", 1.0),
        ("x,y,Hex Color\n0,0,#FF800033", 0.2),
    ] {
        assert_orange(&table(case), alpha, case);
    }
    assert_eq!(value(&table("x,y,Cd.r,Cd.g,Cd.b\n0,0,4,2.5,0"), "colour", 0), [4.0, 2.5, 0.0, 1.0]);
    assert_refused("x,y,r,g,b\n0,0,70000,0,0", "a colour reaches 70000");
}

#[test]
fn a_ply_property_may_have_spaces_in_its_name() {
    let points = parse_ply(ply("float x, float y, float Wet Area", &["1\u{a0}2 3"]).as_bytes());
    assert_eq!(value(&points.unwrap(), "wet area", 0), [3.0]);
}

#[test]
fn a_radius_gives_the_size_and_ids_are_kept() {
    let blender = ply("float x, float y, float z, float radius, float id", &["0 0 0 0.25 41"]);
    let houdini = table("P.x,P.y,P.z,pscale,id\n0,0,0,0.25,41\n");
    for points in [parse_ply(blender.as_bytes()).unwrap(), houdini] {
        assert_eq!([value(&points, "size", 0), value(&points, "file_id", 0)], [[0.5], [41.0]]);
    }
    let both = table("x,y,radius,size\n0,0,0.25,3\n");
    assert_eq!([value(&both, "size", 0), value(&both, "radius", 0)], [[3.0], [0.25]]);
}
