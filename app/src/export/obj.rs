//! The meshes of a scene as Wavefront OBJ: an object for each layer, with every copy in its place.

use std::io::{self, BufWriter, Write};
use std::sync::Arc;

use floe_graph_core::base::limits::TRIANGLES;
use floe_graph_core::geometry::image::linear_to_srgb;
use floe_nodes::scene::{Layer, Mesh, Scene, Shape};
use glam::{Vec3, Vec4};

/// The layers that show a mesh, with its poses.
pub(super) struct Meshes<'a>(Vec<(&'a Layer, &'a [Arc<Mesh>])>);

impl<'a> Meshes<'a> {
    pub fn of(scene: &'a Scene) -> Self {
        let shown = scene.layers.iter().filter_map(|layer| match &layer.shape {
            // What has no faces yet stands as a point.
            Shape::Mesh(poses) if poses[0].area() > 0.0 => Some((layer, &poses[..])),
            _ => None,
        });
        Self(shown.filter(|(layer, _)| copies(layer).next().is_some()).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn write(&self, out: impl Write) -> io::Result<()> {
        let each = |(layer, poses): &(&Layer, &[Arc<Mesh>])| {
            copies(layer).count() as u64 * poses[0].triangles().len() as u64
        };
        let triangles: u64 = self.0.iter().map(each).sum();
        if triangles > TRIANGLES as u64 {
            return Err(io::Error::other(format!(
                "it would have {triangles} triangles, and the limit is {TRIANGLES}; \
                 a .usda file holds copies of a mesh in far less room"
            )));
        }
        let mut out = Writer { out: BufWriter::with_capacity(1 << 16, out), counts: [1; 3] };
        writeln!(out.out, "# Written by Floe")?;
        let mut names = Vec::new();
        for &(layer, _) in &self.0 {
            // A name is one word, and neither starts a comment nor continues the line.
            let is_plain = |letter: char| letter.is_alphanumeric() || "-.".contains(letter);
            let mut name = layer.name.replace(|letter| !is_plain(letter), "_");
            while names.contains(&name) {
                name.push('_');
            }
            writeln!(out.out, "o {name}")?;
            names.push(name);
            copies(layer).try_for_each(|row| out.copy(layer, row))?;
        }
        out.out.flush()
    }
}

/// The rows that can be seen.
fn copies(layer: &Layer) -> impl Iterator<Item = usize> {
    (0..layer.count).filter(|&row| {
        let (position, width) = (layer.position(row), layer.width(row));
        layer.colour(row).w > 0.0 && width > 0.0 && (position + width).is_finite()
    })
}

struct Writer<W: Write> {
    out: BufWriter<W>,
    /// The numbers that the next position, UV and normal will have.
    counts: [usize; 3],
}

impl<W: Write> Writer<W> {
    /// They read back exactly.
    fn line(&mut self, keyword: &str, numbers: impl IntoIterator<Item = f32>) -> io::Result<()> {
        self.out.write_all(keyword.as_bytes())?;
        for number in numbers {
            self.out.write_all(b" ")?;
            self.out.write_all(zmij::Buffer::new().format(number).as_bytes())?;
        }
        self.out.write_all(b"\n")
    }

    fn copy(&mut self, layer: &Layer, row: usize) -> io::Result<()> {
        let Some(posed) = layer.posed(row) else { return Ok(()) };
        let (mesh, stretch) = (posed.mesh(), layer.stretch(row));
        let vertices = 0..mesh.positions().len();
        let (turn, width, tint) = (layer.orientation(row), layer.width(row), layer.colour(row));
        for vertex in vertices.clone() {
            let mut at = posed.position(vertex);
            if !layer.is_one_mesh() {
                at = layer.position(row) + turn * (at * stretch * width);
            }
            let colour = mesh.colours().map_or(Vec4::ONE, |colours| colours[vertex]) * tint;
            // Readers take a channel above 1 to mean that all run to 255.
            let shown = colour.truncate().map(|light| linear_to_srgb(light).clamp(0.0, 1.0));
            let shown = (shown * 1e4).round() / 1e4;
            self.line("v", at.to_array().into_iter().chain(shown.to_array()))?;
        }
        let (uvs, normals) = (mesh.uvs(), mesh.normals());
        uvs.into_iter().flatten().try_for_each(|uv| self.line("vt", uv.to_array()))?;
        // A mirrored copy's faces wind the other way round, so that they still face outwards.
        let hand = stretch.element_product().signum();
        for normal in vertices.filter_map(|vertex| posed.normal(vertex)) {
            let normal = layer.normal_placing(row) * normal * hand;
            self.line("vn", normal.normalize_or(Vec3::Y).to_array())?;
        }
        for &[a, b, c] in mesh.triangles() {
            self.out.write_all(b"f")?;
            for vertex in if hand < 0.0 { [a, c, b] } else { [a, b, c] } {
                let [position, uv, normal] = self.counts.map(|first| first + vertex as usize);
                match (uvs, normals) {
                    (None, None) => write!(self.out, " {position}"),
                    (Some(_), None) => write!(self.out, " {position}/{uv}"),
                    (None, Some(_)) => write!(self.out, " {position}//{normal}"),
                    (Some(_), Some(_)) => write!(self.out, " {position}/{uv}/{normal}"),
                }?;
            }
            self.out.write_all(b"\n")?;
        }
        for (count, has) in self.counts.iter_mut().zip([true, uvs.is_some(), normals.is_some()]) {
            *count += usize::from(has) * mesh.positions().len();
        }
        Ok(())
    }
}
