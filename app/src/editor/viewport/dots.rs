//! A wire's values as a coloured dot on each particle.

use eframe::egui::{self, Rect, RichText, Ui, vec2};
use floe_graph_core::base::types::Type;
use floe_nodes::scene::{Camera, Column, Layer, Scene, Shape};
use glam::{Vec3, Vec4};

use super::lens::Lens;
use crate::editor::player::Sample;
use crate::editor::values;

/// Hiding a dot behind a mesh costs a ray. For more than this, the camera would not move smoothly.
const MOST_HIDDEN: usize = 50_000;

/// Dots are drawn over everything, so that their own particles do not cover them. This takes out
/// those behind the scenery, once for each frame and view.
#[derive(Default)]
pub struct Dots {
    asked: Option<(Vec<Layer>, Camera, Rect)>,
    seen: Vec<Layer>,
}

impl Dots {
    pub fn in_sight(&mut self, all: Vec<Layer>, lens: &Lens, list: &Scene) -> Vec<Layer> {
        let asked = (all, lens.camera, lens.rect);
        if self.asked.as_ref() != Some(&asked) {
            self.seen = asked.0.clone();
            for dots in self.seen.iter_mut().filter(|dots| dots.count <= MOST_HIDDEN) {
                let is_seen = |at| lens.project(at).is_some_and(|seen| !lens.hides(at, seen, list));
                let alphas = (0..dots.count).map(|row| f32::from(is_seen(dots.position(row))));
                dots.colour[3] = Column::Each(alphas.collect());
            }
            self.asked = Some(asked);
        }
        self.seen.clone()
    }
}

/// Colours as they are; anything else by its place in the range.
pub fn dots(sample: &Sample) -> Layer {
    let [least, most] = sample.range;
    let colour = |row| match sample.ty {
        Type::Colour => values::vector(sample.values[row]).extend(1.0),
        _ => {
            let above = values::magnitude(sample.values[row]) - least;
            heat(above / (most - least).max(f32::MIN_POSITIVE)).extend(1.0)
        }
    };
    let marks = Layer::marks(Shape::Point, &sample.positions, Vec4::ONE, 4.0);
    Layer { colour: Column::split((0..marks.count).map(colour)), on_top: true, ..marks }
}

/// What the two ends of the dots' colours stand for.
pub fn colour_key(ui: &mut Ui, sample: &Sample) {
    let [least, most] = match sample.ty {
        Type::Bool => ["false".into(), "true".into()],
        _ => sample.range.map(|end| values::short(end, 3)),
    };
    ui.label(RichText::new(least).small());
    let (strip, _) = ui.allocate_exact_size(vec2(48.0, 8.0), egui::Sense::hover());
    for step in 0..48 {
        let [r, g, b] = heat(step as f32 / 47.0).to_array();
        let line = strip.with_min_x(strip.left() + step as f32);
        ui.painter().rect_filled(line, 0, egui::Rgba::from_rgb(r, g, b));
    }
    ui.label(RichText::new(most).small());
}

/// From blue at 0 to yellow at 1, in linear light.
fn heat(share: f32) -> Vec3 {
    Vec3::new(0.02, 0.12, 0.9).lerp(Vec3::new(1.0, 0.75, 0.03), share.clamp(0.0, 1.0).powi(2))
}

#[cfg(test)]
mod tests {
    use floe_graph_core::geometry::{Mesh, MeshData};

    use super::*;

    #[test]
    fn a_wall_hides_the_dots_on_its_far_side_and_not_those_on_it() {
        let positions = vec![Vec3::new(-2.0, -2.0, 0.0), Vec3::new(2.0, -2.0, 0.0), 2.0 * Vec3::Y];
        let wall =
            Mesh::new(MeshData { positions, triangles: vec![[0, 1, 2]], ..MeshData::default() })
                .unwrap();
        let list = Scene { layers: vec![Layer::mesh(wall.into(), Vec4::ONE)], ..Scene::default() };
        let all = Layer::marks(Shape::Point, &[Vec3::Z, Vec3::ZERO, -Vec3::Z], Vec4::ONE, 4.0);
        let mut dots = Dots::default();
        for (eye, alphas) in [(5.0, [1.0, 1.0, 0.0]), (-5.0, [0.0, 1.0, 1.0])] {
            let camera = Camera::looking(eye * Vec3::Z, Vec3::ZERO, 40.0);
            let lens = Lens::new(camera, Rect::from_min_size(egui::Pos2::ZERO, vec2(400.0, 400.0)));
            let seen = dots.in_sight(vec![all.clone()], &lens, &list);
            assert_eq!(seen[0].colour[3].values(3), alphas);
        }
    }
}
