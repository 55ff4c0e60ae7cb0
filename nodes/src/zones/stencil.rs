//! The pixels of a picture that make up a zone.
//!
//! Coordinates have their origin in the picture's middle, and its width as their unit.

use std::sync::Arc;

use floe_graph_core::base::{Resource, Word, hash};
use floe_graph_core::geometry::image::{Image, PixelChooser, linear_to_srgb};
use floe_graph_core::program::{Arguments, Builder, Kernel, Lanes};

struct Stencil {
    image: Arc<Image>,
    by: MakeStencil,
    threshold: f32,
    chooser: PixelChooser,
}

/// Arguments: the picture, and the weight that a pixel must pass.
#[derive(Clone, Copy, Debug)]
pub enum MakeStencil {
    Alpha,
    Brightness,
    Darkness,
}

impl MakeStencil {
    fn weight(self, [red, green, blue, alpha]: [f32; 4], threshold: f32) -> f32 {
        let grey = || linear_to_srgb((red + green + blue) / 3.0);
        let weight = match self {
            Self::Alpha => alpha,
            Self::Brightness => alpha * grey(),
            Self::Darkness => alpha * (1.0 - grey()),
        };
        // White comes back from linear light a rounding error short of 1.
        if weight > threshold && weight > 1e-5 { weight } else { 0.0 }
    }
}

impl Builder for MakeStencil {
    fn build(&self, arguments: Arguments, _: Option<&Resource>) -> Result<Resource, String> {
        let image: Arc<Image> = arguments.shared(0).get_shared().expect("the port takes a picture");
        let threshold = arguments.value(1);
        let chooser = PixelChooser::new(&image, |pixel| self.weight(pixel, threshold));
        if chooser.choose(0).is_none() {
            return Err(
                "no pixel of the picture belongs to the zone; change By or Threshold".into()
            );
        }
        Ok(Resource::new(Stencil { image, by: *self, threshold, chooser }))
    }
}

#[derive(Debug)]
pub enum OnStencil {
    /// From the stencil and random bits to a point's x and y, and its colour.
    Choose,
    /// From the stencil, x and y to whether that pixel belongs.
    Test,
}

impl Kernel for OnStencil {
    fn run(&self, lanes: &mut Lanes) {
        let Stencil { image, by, threshold, chooser } = lanes.resource(0);
        let (width, height) = (image.width() as f32, image.height() as f32);
        match self {
            Self::Choose => {
                let bits = lanes.argument::<u32>(0);
                lanes.each_live(|lane| {
                    let [column, row] = chooser.choose(bits[lane]).unwrap_or_default();
                    // Clear of the pixel's edges, so that rounding leaves the point inside it.
                    let within = |axis| {
                        0.01 + 0.98 * (hash::pair(bits[lane], axis) >> 8) as f32 / 16_777_216.0
                    };
                    let x = (column as f32 + within(0) - 0.5 * width) / width;
                    let y = (row as f32 + within(1) - 0.5 * height) / width;
                    let [red, green, blue, alpha] = image.pixel(column, row);
                    [x, y, red, green, blue, alpha].map(Word::word)
                });
            }
            Self::Test => {
                let [x, y] = [0, 1].map(|index| lanes.argument::<f32>(index));
                lanes.each_live(|lane| {
                    let (column, row) = ((x[lane] + 0.5) * width, y[lane] * width + 0.5 * height);
                    let belongs = (0.0..width).contains(&column)
                        && (0.0..height).contains(&row)
                        && by.weight(image.pixel(column as u32, row as u32), *threshold) > 0.0;
                    [belongs.word()]
                });
            }
        }
    }
}
