//! Reads the MTL files that an OBJ file names.

use std::sync::{Arc, OnceLock};

use glam::{Affine2, Vec2, Vec3, Vec4};
use rustc_hash::{FxHashMap, FxHashSet};

use super::palette::{Palette, Picture, Placed, Recipe, Stored, placed_apart};
use super::words::{coordinate, quoted};
use crate::base::disk::decode_text;
use crate::geometry::{Alpha, Material, MeshData, Wrap};
use crate::io::AssetFile;

/// What an OBJ file says of its materials. No vertex is in faces of two of them.
pub struct Libraries {
    /// What follows each `mtllib`.
    pub lines: Vec<String>,
    /// Of the materials that faces have.
    pub names: Vec<String>,
    /// One for each triangle, into `names`.
    pub indices: Arc<[u32]>,
    /// Whether each vertex has a colour of its own.
    pub is_coloured: Vec<bool>,
    /// One for each name, or none if the files have none of them.
    pub coats: OnceLock<Vec<Coat>>,
}

/// A material, and what it does to the vertices that have it.
pub struct Coat {
    recipe: Recipe,
    colour: Vec4,
    uv_transform: Affine2,
}

/// One material's statements: by keyword in lower case, the rest of the line.
struct Block {
    file: AssetFile,
    statements: FxHashMap<String, String>,
}

impl Libraries {
    /// The materials, from the files beside `origin`. Their colours and placing go into the vertices.
    pub fn apply(&self, mesh: &mut MeshData, origin: &AssetFile) -> Palette {
        let coats = self.coats.get_or_init(|| self.read(origin));
        if coats.is_empty() {
            return Palette::default();
        }
        let mut of_vertex = vec![None; mesh.positions.len()];
        for (corners, &index) in mesh.triangles.iter().zip(&*self.indices) {
            corners.iter().for_each(|&at| of_vertex[at as usize] = coats.get(index as usize));
        }
        if coats.iter().any(|coat| coat.colour != Vec4::ONE) {
            mesh.colours.resize(of_vertex.len(), Vec4::ONE);
        }
        for (vertex, coat) in of_vertex.into_iter().enumerate() {
            let Some(&Coat { colour, uv_transform, .. }) = coat else { continue };
            if let Some(uv) = mesh.uvs.get_mut(vertex) {
                *uv = uv_transform.transform_point2(*uv);
            }
            // Scanners write a grey material beside the vertices' own colours.
            if let Some(own) = mesh.colours.get_mut(vertex) {
                let has_own = self.is_coloured.get(vertex) == Some(&true);
                *own = if has_own { own.with_w(colour.w) } else { colour };
            }
        }
        let recipes = coats.iter().map(|coat| coat.recipe.clone()).collect();
        Palette { recipes, indices: self.indices.clone() }
    }

    fn read(&self, origin: &AssetFile) -> Vec<Coat> {
        let (mut blocks, mut seen, mut is_whole) =
            (FxHashMap::default(), FxHashSet::default(), true);
        for name in self.lines.iter().flat_map(|line| file_names(line, origin)) {
            let file = origin.sought(name);
            if !seen.insert(file.path.clone()) {
                continue;
            }
            match file.bytes() {
                Ok(bytes) => add_blocks(&decode_text(&bytes), &file, &mut blocks),
                Err(cause) => {
                    origin.warn(format!("the materials in {} are left out: {cause}", quoted(name)));
                    is_whole = false;
                }
            };
        }
        let coat = |name: &String| match blocks.get(name) {
            Some(block) => block.coat(name, origin),
            None => {
                // Exporters have these words for no material.
                let is_none = ["", "(null)", "none", "default"].contains(&&*name.to_lowercase());
                if is_whole && !is_none {
                    origin.warn(format!("its MTL file has no material {}", quoted(name)));
                }
                Coat {
                    recipe: Recipe::default(),
                    colour: Vec4::ONE,
                    uv_transform: Affine2::IDENTITY,
                }
            }
        };
        let coats = self.names.iter().map(coat).collect();
        if self.names.iter().any(|name| blocks.contains_key(name)) { coats } else { Vec::new() }
    }
}

/// Spaces part several names by the standard, but exporters leave them in one name too.
fn file_names<'a>(line: &'a str, origin: &AssetFile) -> Vec<&'a str> {
    if origin.sought(unquoted(line)).exists() {
        return vec![unquoted(line)];
    }
    let (mut names, mut start, lower) = (Vec::new(), 0, line.to_ascii_lowercase());
    for (at, space) in line.match_indices([' ', '\t']) {
        if lower[start..at].trim_end_matches('"').ends_with(".mtl") {
            names.push(unquoted(&line[start..at]));
            start = at + space.len();
        }
    }
    names.push(unquoted(&line[start..]));
    names
}

fn unquoted(name: &str) -> &str {
    name.trim().trim_matches('"')
}

/// A line's first word, and the rest.
pub fn first_word(line: &str) -> (&str, &str) {
    let line = line.trim();
    line.split_once(char::is_whitespace)
        .map_or((line, ""), |(word, rest)| (word, rest.trim_start()))
}

fn add_blocks(text: &str, file: &AssetFile, blocks: &mut FxHashMap<String, Block>) {
    let mut current = None;
    for (keyword, rest) in text.split(['\n', '\r']).map(first_word) {
        let (keyword, rest) = (keyword.to_ascii_lowercase(), without_remark(rest));
        if keyword == "newmtl" {
            let block = Block { file: file.clone(), statements: FxHashMap::default() };
            current = Some(blocks.entry(rest.into()).or_insert(block));
        } else if let Some(block) = &mut current {
            block.statements.entry(keyword).or_insert_with(|| rest.into());
        }
    }
}

/// A name may hold a `#`, as 3ds Max's `Material #25` does, so a remark needs a space after it.
pub fn without_remark(text: &str) -> &str {
    text.split_once(" # ").map_or(text, |(before, _)| before.trim_end())
}

impl Block {
    fn numbers(&self, keyword: &str) -> impl Iterator<Item = f32> {
        let words = self.statements.get(keyword).into_iter().flat_map(|it| it.split_whitespace());
        words.filter(|&word| word != "-halo").map_while(|word| coordinate(word).ok())
    }

    fn share(&self, keyword: &str) -> Option<f32> {
        self.numbers(keyword).next().map(|share| share.clamp(0.0, 1.0))
    }

    /// One number is a grey.
    fn colour(&self, keyword: &str) -> Option<Vec3> {
        let mut numbers = self.numbers(keyword).map(|channel| channel.max(0.0));
        let red = numbers.next()?;
        Some(Vec3::new(red, numbers.next().unwrap_or(red), numbers.next().unwrap_or(red)))
    }

    fn map(&self, keyword: &str) -> Option<MapLine<'_>> {
        self.statements
            .get(keyword)
            .map(|line| MapLine::parse(line))
            .filter(|it| !it.name.is_empty())
    }

    fn placed(&self, line: &MapLine) -> Placed {
        let stored = Stored::File(self.file.sought(line.name));
        let picture = Picture::new(quoted(line.name), stored, &self.file);
        Placed { picture, wrap: [line.wrap; 2], crisp: false }
    }

    fn coat(&self, name: &str, origin: &AssetFile) -> Coat {
        let (texture, mut glow) = (self.map("map_kd"), self.map("map_ke"));
        // A picture takes the place of the colour, which Maya then writes as black.
        let stands_in = |line: &MapLine| {
            self.colour("kd") == Some(Vec3::ZERO) || self.file.sought(line.name).exists()
        };
        let colour = self.colour("kd").filter(|_| !texture.as_ref().is_some_and(stands_in));
        let mut emission = self.colour("ke").unwrap_or_default();
        if glow.is_some() && emission == Vec3::ZERO {
            emission = Vec3::ONE;
        }
        let uv_transform = texture.as_ref().or(glow.as_ref()).map(|line| line.transform);
        if glow.take_if(|line| Some(line.transform) != uv_transform).is_some() {
            origin.warn(placed_apart(name));
            emission = Vec3::ZERO;
        }
        // Programs disagree on which way `Tr` runs, and nobody exports what cannot be seen.
        let opacity = self.share("d").or(self.share("tr").map(|clear| 1.0 - clear));
        let opacity = opacity.filter(|&opacity| opacity > 0.0).unwrap_or(1.0);
        // Blender's rule, both when it writes and when it reads.
        let shine = self.numbers("ns").next().map(|power| (power / 1000.0).clamp(0.0, 1.0).sqrt());
        let material = Material {
            name: name.into(),
            emission,
            roughness: self.share("pr").or(shine.map(|shine| 1.0 - shine)).unwrap_or(1.0),
            metallic: self.share("pm").unwrap_or(0.0),
            alpha: match (self.map("map_d"), &texture) {
                (Some(cutout), Some(texture)) if cutout.name == texture.name => Alpha::Blend,
                _ => Alpha::Opaque,
            },
            ..Material::default()
        };
        let [texture, emission] = [texture, glow].map(|line| line.map(|line| self.placed(&line)));
        Coat {
            recipe: Recipe { material, texture, emission, finish: None },
            colour: colour.unwrap_or(Vec3::ONE).extend(opacity),
            uv_transform: uv_transform.unwrap_or(Affine2::IDENTITY),
        }
    }
}

/// Options, and then a file's name, which may hold spaces.
struct MapLine<'a> {
    name: &'a str,
    transform: Affine2,
    wrap: Wrap,
}

impl<'a> MapLine<'a> {
    fn parse(mut line: &'a str) -> Self {
        let (mut scale, mut offset, mut wrap) = (Vec2::ONE, Vec2::ZERO, Wrap::Repeat);
        loop {
            let (option, rest) = first_word(line);
            let (word, after_word) = first_word(rest);
            line = match option {
                "-s" => take_numbers(rest, 3, scale.as_mut()),
                "-o" => take_numbers(rest, 3, offset.as_mut()),
                "-t" => take_numbers(rest, 3, &mut [0.0; 2]),
                "-mm" => take_numbers(rest, 2, &mut [0.0; 2]),
                "-clamp" => {
                    wrap = if word == "on" { Wrap::Clamp } else { Wrap::Repeat };
                    after_word
                }
                "-blendu" | "-blendv" | "-cc" | "-bm" | "-boost" | "-texres" | "-imfchan"
                | "-type" | "-colorspace" => after_word,
                _ => break,
            };
        }
        let transform = Affine2::from_translation(offset) * Affine2::from_scale(scale);
        Self { name: unquoted(line), transform, wrap }
    }
}

/// Reads up to `most` numbers, keeps the first two, and gives the rest of the line.
fn take_numbers<'a>(mut line: &'a str, most: usize, kept: &mut [f32; 2]) -> &'a str {
    for index in 0..most {
        let (word, rest) = first_word(line);
        let Ok(number) = coordinate(word) else { break };
        if let Some(kept) = kept.get_mut(index) {
            *kept = number;
        }
        line = rest;
    }
    line
}
