//! Brings a picture from the colour space that its file names to sRGB.
//!
//! `moxcms` reads the profiles. The arithmetic is ours, since its own depends on the processor.

use glam::{DMat3, Mat3, Vec3};
use moxcms::{ColorProfile, DataColorSpace, ParametricCurve, ToneReprCurve};

use super::error::PictureError;
use crate::geometry::image::{Image, linear_to_srgb};

/// Profiles for sRGB differ from one another by less than this.
const SAME: f32 = 0.002;

pub struct Space {
    /// From each channel to linear light.
    curves: [Curve; 3],
    /// From that to sRGB's primaries.
    matrix: Mat3,
}

enum Curve {
    Formula(ParametricCurve),
    /// At least two evenly spaced samples.
    Table(Vec<u16>),
}

impl Space {
    pub fn of_icc(bytes: &[u8]) -> Result<Self, PictureError> {
        let damaged = |_| PictureError::Colours("a damaged ICC profile");
        Self::of(&ColorProfile::new_from_slice(bytes).map_err(damaged)?)
    }

    pub fn of(profile: &ColorProfile) -> Result<Self, PictureError> {
        let to_xyz =
            |of: &ColorProfile| DMat3::from_cols_array_2d(&of.colorant_matrix().v).transpose();
        let (curves, matrix) = match profile.color_space {
            DataColorSpace::Gray => ([&profile.gray_trc; 3], Mat3::IDENTITY),
            DataColorSpace::Rgb => (
                [&profile.red_trc, &profile.green_trc, &profile.blue_trc],
                (to_xyz(&ColorProfile::new_srgb()).inverse() * to_xyz(profile)).as_mat3(),
            ),
            _ => return Err(PictureError::Colours("a profile for print")),
        };
        let matrix = if matrix.abs_diff_eq(Mat3::IDENTITY, SAME) { Mat3::IDENTITY } else { matrix };
        match curves.map(|curve| Curve::of(curve.as_ref()?)) {
            [Some(red), Some(green), Some(blue)] if matrix.determinant().is_normal() => {
                Ok(Self { curves: [red, green, blue], matrix })
            }
            _ => Err(PictureError::Colours("a profile that has no curves and primaries")),
        }
    }

    /// An sRGB picture keeps its samples. Any other gets 16 bits, and loses the colours that
    /// sRGB lacks to the nearest that it has.
    pub fn convert(&self, image: Image) -> Image {
        let bytes = || (0..=255_u8).map(|byte| f32::from(byte) / 255.0);
        let is_srgb =
            |curve: &Curve| bytes().all(|x| (linear_to_srgb(curve.light(x)) - x).abs() < SAME);
        if self.matrix == Mat3::IDENTITY && self.curves.iter().all(is_srgb) {
            return image;
        }
        let shares = || (0..=u16::MAX).map(|sample| f32::from(sample) / 65_535.0);
        let light =
            self.curves.each_ref().map(|curve| Vec::from_iter(shares().map(|x| curve.light(x))));
        let nearest = |share: f32| (share * 65_535.0 + 0.5) as u16;
        // By the square root of the light, which spaces the entries much as the eye does.
        let shown: Vec<u16> = shares().map(|root| nearest(linear_to_srgb(root * root))).collect();
        let mut samples = Vec::with_capacity(image.width as usize * image.height as usize * 8);
        for (x, row) in (0..image.height).flat_map(|row| (0..image.width).map(move |x| (x, row))) {
            let stored = image.stored(x, row);
            let own = [0, 1, 2].map(|channel| light[channel][usize::from(stored[channel])]);
            let linear = (self.matrix * Vec3::from(own)).to_array();
            let rgb = linear.map(|light| shown[usize::from(nearest(light.sqrt()))]);
            samples.extend(rgb.into_iter().chain([stored[3]]).flat_map(u16::to_be_bytes));
        }
        Image { samples, grey: false, deep: true, ..image }
    }
}

impl Curve {
    fn of(curve: &ToneReprCurve) -> Option<Self> {
        let formula = |parameters: &[f32]| ParametricCurve::new(parameters).map(Self::Formula);
        match curve {
            ToneReprCurve::Parametric(parameters) if parameters.is_empty() => None,
            ToneReprCurve::Parametric(parameters) => formula(parameters),
            ToneReprCurve::Lut(table) => match table[..] {
                [] => formula(&[1.0]),
                [gamma] => formula(&[f32::from(gamma) / 256.0]),
                _ => Some(Self::Table(table.clone())),
            },
        }
    }

    fn light(&self, x: f32) -> f32 {
        match self {
            Self::Formula(ParametricCurve { c, d, f, .. }) if x < *d => c * x + f,
            Self::Formula(ParametricCurve { g, a, b, e, .. }) => libm::powf(a * x + b, *g) + e,
            Self::Table(table) => {
                let at = x * (table.len() - 1) as f32;
                let below = (at as usize).min(table.len() - 2);
                let [from, to] = [below, below + 1].map(|entry| f32::from(table[entry]));
                (from + (to - from) * (at - below as f32)) / 65_535.0
            }
        }
    }
}
