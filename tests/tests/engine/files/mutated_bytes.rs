//! Every parser is given the fuzzers' seeds, damaged at random. It may refuse them, but not panic.

#[path = "../../../fuzz/parsers.rs"]
mod parsers;

use std::path::Path;
use std::{fs, panic};

use fastrand::Rng;

const ROUNDS: u64 = 400;

/// Numbers and marks that parsers trip over.
const AWKWARD: [&[u8]; 16] = [
    b"0",
    b"-1",
    b"1e39",
    b"1e-45",
    b"nan",
    b"inf",
    b"4294967295",
    b"1000000000",
    b"99999999999999999999",
    b"\n",
    b"\"",
    b"((((",
    b"\xc3",
    b"\xff\xff\xff\x7f",
    b"\0\0\x80\x7f",
    b"",
];

fn damage(bytes: &mut Vec<u8>, random: &mut Rng) {
    let start = random.usize(..=bytes.len());
    let end = (start + random.usize(..12)).min(bytes.len());
    let awkward = random.choice(AWKWARD).unwrap();
    match random.u8(..8) {
        0 => bytes.truncate(start),
        1 => drop(bytes.splice(start..start, bytes[start..end].to_vec())),
        2 => drop(bytes.splice(start..end, awkward.iter().copied())),
        3 => bytes[start..].iter_mut().zip(awkward).for_each(|(old, new)| *old = *new),
        4 => bytes[start..end].iter_mut().take(1).for_each(|byte| *byte ^= 1 << random.u8(..8)),
        // Replacing just a number keeps the syntax whole, and so reaches further in.
        _ => {
            let start = start + bytes[start..].iter().take_while(|b| !b.is_ascii_digit()).count();
            let end = start + bytes[start..].iter().take_while(|b| b.is_ascii_digit()).count();
            bytes.splice(start..end, AWKWARD[random.usize(..9)].iter().copied());
        }
    }
}

fn survives(target: &str, parse: fn(&[u8]) -> bool) {
    let seeds = Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz/seeds").join(target);
    let mut outcomes = [0, 0];
    for entry in fs::read_dir(seeds).unwrap() {
        let path = entry.unwrap().path();
        let seed = fs::read(&path).unwrap();
        let is_bad = path.file_name().unwrap().as_encoded_bytes().starts_with(b"bad_");
        assert_eq!(parse(&seed), !is_bad, "{}", path.display());
        for round in 0..ROUNDS {
            let (mut bytes, mut random) = (seed.clone(), Rng::with_seed(round));
            (0..random.u8(1..4)).for_each(|_| damage(&mut bytes, &mut random));
            let Ok(accepted) = panic::catch_unwind(|| parse(&bytes)) else {
                panic!("{}, round {round}: {}", path.display(), bytes.escape_ascii());
            };
            outcomes[usize::from(accepted)] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count >= 20), "refused and accepted: {outcomes:?}");
}

macro_rules! tests {
    ($($name:ident: $target:ident,)*) => {$(
        #[test]
        fn $name() {
            survives(stringify!($target), parsers::$target);
        }
    )*};
}

tests! {
    a_damaged_graph_is_refused_or_saves_as_it_loaded: graph,
    a_damaged_formula_is_refused_or_leaves_one_value: expression,
    a_damaged_csv_is_refused_or_gives_a_whole_table: csv,
    a_damaged_ply_is_refused_or_gives_points_or_a_mesh: ply,
    a_damaged_obj_is_refused_or_gives_a_mesh_or_a_curve: obj,
    a_damaged_stl_is_refused_or_gives_a_mesh: stl,
    a_damaged_gltf_is_refused_or_can_be_posed: gltf,
    a_damaged_svg_is_refused_or_gives_a_curve: svg,
    a_damaged_usd_is_refused_or_can_be_played: usd,
    a_damaged_vdb_is_refused_or_can_be_sampled: vdb,
}
