//! Pictures made with the `png` crate's encoder.

use ::png::{BitDepth, ColorType};

use super::*;
use crate::geometry::image::*;

fn encode(size: [u32; 2], colour: ColorType, depth: BitDepth, data: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = ::png::Encoder::new(&mut bytes, size[0], size[1]);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    if colour == ColorType::Indexed {
        encoder.set_palette(vec![0, 0, 0, 255, 255, 255]);
    }
    let mut writer = encoder.write_header().unwrap();
    match data {
        [] => writer.write_chunk(::png::chunk::IDAT, &[]).unwrap(),
        _ => writer.write_image_data(data).unwrap(),
    }
    drop(writer);
    bytes
}

fn rgba(size: [u32; 2], data: &[u8]) -> Image {
    decode(&encode(size, ColorType::Rgba, BitDepth::Eight, data)).unwrap()
}

#[test]
fn every_colour_type_and_depth_gives_the_same_pixels_with_row_0_at_the_bottom() {
    let white_over_black: [(_, _, &[u8]); 6] = [
        (ColorType::Grayscale, BitDepth::One, &[0x80, 0]),
        (ColorType::Grayscale, BitDepth::Sixteen, &[255, 255, 0, 0]),
        (ColorType::GrayscaleAlpha, BitDepth::Eight, &[255, 255, 0, 255]),
        (ColorType::Indexed, BitDepth::Four, &[0x10, 0]),
        (ColorType::Rgb, BitDepth::Eight, &[255, 255, 255, 0, 0, 0]),
        (ColorType::Rgb, BitDepth::Sixteen, &[255, 255, 255, 255, 255, 255, 0, 0, 0, 0, 0, 0]),
    ];
    for (colour, depth, data) in white_over_black {
        let image = decode(&encode([1, 2], colour, depth, data)).unwrap();
        assert_eq!([image.pixel(0, 0), image.pixel(0, 1)], [[0.0, 0.0, 0.0, 1.0], [1.0; 4]]);
        assert_eq!(image.to_srgb8(), [255, 255, 255, 255, 0, 0, 0, 255]);
    }
}

#[test]
fn every_byte_survives_the_trip_through_linear_light() {
    assert!((srgb_to_linear(0.5) - 0.214_041).abs() < 1e-6);
    for byte in 0..=255u8 {
        let back = linear_to_srgb(srgb_to_linear(f32::from(byte) / 255.0));
        assert_eq!((back * 255.0 + 0.5) as u8, byte);
    }
}

#[test]
fn sampling_blends_in_linear_light_and_obeys_the_edge() {
    let image = rgba([3, 1], &[0, 0, 0, 255, 255, 255, 255, 255, 255, 0, 0, 0]);
    assert_eq!(image.bilinear(1.0 / 3.0, 0.5, Edge::Clamp), [0.5, 0.5, 0.5, 1.0]);
    assert_eq!(image.bilinear(2.0 / 3.0, 0.5, Edge::Clamp), [1.0, 1.0, 1.0, 0.5]);
    assert_eq!(image.nearest(-0.5, 0.5, Edge::Clamp), [0.0, 0.0, 0.0, 1.0]);
    assert_eq!(image.nearest(-0.5, 0.5, Edge::Repeat), [1.0; 4]);
    assert_eq!(image.nearest(-0.5, 0.5, Edge::Transparent), [0.0; 4]);
    for wild in [f32::NAN, f32::INFINITY, -3e38] {
        assert!(image.bilinear(wild, wild, Edge::Repeat).iter().all(|part| part.is_finite()));
    }
}

#[test]
fn pixels_are_chosen_in_proportion_to_their_weight() {
    let image = rgba([3, 1], &[9, 9, 9, 51, 9, 9, 9, 0, 9, 9, 9, 153]);
    let chooser = PixelChooser::new(&image, |[.., alpha]| alpha);
    let mut counts = [0; 3];
    for random in (0..1024u32).map(|step| step << 22 | 1 << 21) {
        counts[chooser.choose(random).unwrap()[0] as usize] += 1;
    }
    assert_eq!(counts, [256, 0, 768]);
    assert_eq!(chooser.choose(u32::MAX), Some([2, 0]));
    assert_eq!(PixelChooser::new(&image, |_| 0.0).choose(5), None);
}

#[test]
fn a_false_or_huge_header_is_refused() {
    let refusal = |side| {
        let bytes = encode([side, side], ColorType::Rgba, BitDepth::Eight, &[]);
        decode(&bytes).unwrap_err().message
    };
    assert!(refusal(16_000).contains("too few bytes"));
    assert!(refusal(20_000).contains("at most 16384"));
    assert!(decode(b"GIF89a").unwrap_err().message.contains("not a PNG"));
}

/// A PNG of these RGB bytes, with more chunks.
fn described(
    size: [u32; 2],
    rgb: &[u8],
    describe: impl FnOnce(&mut ::png::Info),
) -> Result<Image, ReadError> {
    let (mut bytes, mut info) = (Vec::new(), ::png::Info::with_size(size[0], size[1]));
    info.color_type = ColorType::Rgb;
    describe(&mut info);
    let mut writer = ::png::Encoder::with_info(&mut bytes, info).unwrap().write_header().unwrap();
    writer.write_image_data(rgb).unwrap();
    drop(writer);
    decode(&bytes)
}

#[test]
fn a_pngs_gamma_gives_its_light() {
    let share = 128.0_f32 / 255.0;
    for (gamma, expected) in [(1.0, share), (1.0 / 1.8, share.powf(1.8)), (0.454_55, 0.215_86)] {
        let image = described([1, 1], &[128; 3], |info| {
            info.source_gamma = Some(::png::ScaledFloat::new(gamma))
        });
        let [red, .., alpha] = image.unwrap().pixel(0, 0);
        assert!((red - expected).abs() < 1e-4 && alpha == 1.0, "{gamma}: {red}");
    }
}

#[test]
fn a_profile_or_primaries_are_brought_to_srgb() {
    // sRGB's orange of 255, 128, 0, by the matrices of CSS Color 4.
    let orange_in_p3 = [239, 135, 51];
    let with_profile = |profile: Vec<u8>| {
        described([1, 1], &orange_in_p3, |info| info.icc_profile = Some(profile.into()))
    };
    let (white, red, green, blue) = ((0.3127, 0.329), (0.68, 0.32), (0.265, 0.69), (0.15, 0.06));
    let corners = ::png::SourceChromaticities::new(white, red, green, blue);
    for image in [
        with_profile(moxcms::ColorProfile::new_display_p3().encode().unwrap()),
        described([1, 1], &orange_in_p3, |info| info.source_chromaticities = Some(corners)),
    ] {
        let found = image.unwrap().pixel(0, 0);
        let is_orange =
            found.iter().zip([1.0, 0.215_86, 0.0, 1.0]).all(|(a, b)| (a - b).abs() < 0.006);
        assert!(is_orange, "{found:?}");
    }
    let srgb = with_profile(moxcms::ColorProfile::new_srgb().encode().unwrap());
    assert_eq!(srgb, described([1, 1], &orange_in_p3, |_| {}));
    assert!(with_profile(vec![7; 200]).unwrap_err().message.contains("a damaged ICC profile"));
}

#[test]
fn every_exif_orientation_is_undone_as_pillow_undoes_it() {
    let upright = [
        [1, 2, 3, 4, 5, 6],
        [3, 2, 1, 6, 5, 4],
        [6, 5, 4, 3, 2, 1],
        [4, 5, 6, 1, 2, 3],
        [1, 4, 2, 5, 3, 6],
        [4, 1, 5, 2, 6, 3],
        [6, 3, 5, 2, 4, 1],
        [3, 6, 2, 5, 1, 4],
    ];
    for (orientation, expected) in (1..).zip(upright) {
        let exif = [&b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0"[..], &[orientation], &[0; 7]]
            .concat();
        let stored = upright[0].map(|grey| [grey; 3]);
        let image =
            described([3, 2], stored.as_flattened(), |info| info.exif_metadata = Some(exif.into()))
                .unwrap();
        assert_eq!(image.width(), if orientation < 5 { 3 } else { 2 });
        assert_eq!(image.to_srgb8().into_iter().step_by(4).collect::<Vec<_>>(), expected);
    }
}
