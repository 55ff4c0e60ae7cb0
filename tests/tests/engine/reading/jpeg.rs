//! JPEG files that another encoder wrote.

use floe_graph_core::io::picture;
use floe_tests::root;

fn bytes(kind: &str) -> Vec<u8> {
    std::fs::read(root(&format!("tests/fixtures/files/quarters{kind}.jpg"))).unwrap()
}

#[test]
fn every_kind_of_jpeg_is_read_upright() {
    let colours = [[255, 128, 0], [0, 200, 0], [90, 90, 90], [0, 64, 255]];
    let greys = [151, 117, 90, 67].map(|grey| [grey; 3]);
    for kind in ["", "_progressive", "_cmyk", "_turned", "_grey"] {
        let image = picture::decode(&bytes(kind)).unwrap();
        assert_eq!([image.width(), image.height()], [32, 16], "{kind}");
        let (pixels, expected) = (image.to_srgb8(), if kind == "_grey" { greys } else { colours });
        for ([x, y], expected) in [[4, 4], [28, 4], [4, 12], [28, 12]].into_iter().zip(expected) {
            let found = &pixels[(y * 32 + x) * 4..][..4];
            let is_near = found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 3);
            assert!(is_near && found[3] == 255, "{kind}: {found:?} is not {expected:?}");
        }
    }
}

#[test]
fn a_jpeg_that_is_cut_short_is_refused_and_a_damaged_one_causes_no_panic() {
    let mut random = fastrand::Rng::with_seed(3);
    for kind in ["", "_progressive", "_turned"] {
        let whole = bytes(kind);
        for end in 0..whole.len() - 8 {
            assert!(
                picture::decode(&whole[..end]).is_err(),
                "{kind}, cut at {end} of {}",
                whole.len()
            );
        }
        for _ in 0..200 {
            let mut damaged = whole.clone();
            damaged[random.usize(..whole.len())] = random.u8(..);
            picture::decode(&damaged).map(|image| image.to_srgb8()).ok();
        }
    }
}
