//! Vertex animation textures: a mesh, and pictures that say where its vertices are in each frame.
//!
//! `record` keeps what each layer of the scene shows, frame by frame. Once all are known, `bake`
//! makes a mesh and textures of each layer, which `glb` and `texture` write.

mod bake;
mod glb;
mod pose;
mod record;
mod slots;
mod texture;

use std::path::{Path, PathBuf};

use clap::Args;
use floe_graph_core::base::disk::{Batch, path_to_text};
use floe_graph_core::base::limits::PICTURE_SIDE;
use floe_graph_core::geometry::Bounds;
use serde_json::{Value, json};

use self::bake::Baked;
use self::glb::Glb;
use self::record::{Kind, Part, Recording};
use self::texture::Layout;
pub use self::texture::Texels;
use super::reel::Reel;
use super::run::{Failure, Result, count};
use super::target::Target;

/// How vertex animation is stored.
#[derive(Args, Clone, Copy, Debug, PartialEq)]
pub struct Vat {
    /// For a .glb: what its animation's textures are
    #[arg(long = "textures", value_name = "KIND", default_value = "float")]
    pub texels: Texels,
    /// For a .glb: the most texels that a side of them may have
    #[arg(long = "texture-side", value_name = "N", default_value_t = Vat::default().side)]
    #[arg(value_parser = count(1, PICTURE_SIDE))]
    pub side: u32,
}

impl Vat {
    /// That of the path that asks for it.
    pub const ENDING: &str = "glb";
}

impl Default for Vat {
    fn default() -> Self {
        Self { texels: Texels::Float, side: 8192 }
    }
}

/// Writes all the files or none. Gives any warnings.
pub(super) fn write(target: &Target, reel: &mut Reel, vat: &Vat) -> Result<Vec<String>> {
    let (path, frames) = (&target.export.path, target.frames.clone());
    let (description, count) = (path.with_extension("json"), frames.end() - frames.start() + 1);
    let unfit = |why: String| Failure::at(path, format_args!("not written: {why}"));
    if target.is_sequence() {
        let why = "one file holds all the frames; leave out every #";
        return Err(Failure::usage(format!("{}: {why}", path.display())));
    }
    if count > vat.side {
        let side = vat.side;
        return Err(unfit(format!(
            "a texture of {side} a side holds at most {side} frames, not {count}"
        )));
    }
    target.check()?;
    target.check_file(&description)?;
    if target.resume(frames.clone(), 0)?.is_empty() {
        return Ok(Vec::new());
    }

    let mut recording = Recording::default();
    target.progress.begin("simulating", *frames.end());
    for frame in frames.clone() {
        reel.go_to(frame)?;
        recording.add(&reel.list(), reel.state());
        recording
            .check(count, vat.side)
            .map_err(|why| unfit(format!("by frame {frame}, {why}")))?;
    }
    let (parts, warnings) = recording.finish();
    if parts.is_empty() {
        return Err(unfit("no frame shows a mesh or a particle".into()));
    }

    let (mut batch, mut glb, mut described) = (Batch::default(), Glb::default(), Vec::new());
    let mut all = Bounds::EMPTY;
    target.progress.begin("writing", parts.len() as u32);
    for part in parts {
        let layout = Layout::new(part.slots().max(1), count, vat.side);
        let layout = layout.map_err(|why| unfit(why.to_string()))?;
        let (baked, mut textures) = (Baked::of(&part, layout), json!({}));
        for &channel in &baked.channels {
            target.progress.check()?;
            let file = beside(path, &part.name, channel.name(), vat.texels.ending());
            let values = bake::texels(&part, channel, layout);
            let [min, max] = vat.texels.range(&values).map_err(|why| Failure::at(&file, why))?;
            target.check_file(&file)?;
            batch.write(&file, |out| vat.texels.write(out, layout, &values, [min, max]))?;
            let file = path_to_text(file.file_name().unwrap_or_default());
            textures[channel.name()] =
                json!({ "file": file, "min": min.to_array(), "max": max.to_array() });
        }
        glb.add(&part, &baked.mesh).map_err(|why| unfit(why.to_string()))?;
        all = all.union(baked.bounds);
        described.push(describe(&part, &baked, layout, textures));
        target.progress.advance()?;
    }
    let json = json!({
        "floe_vertex_animation": 1,
        "mesh": path_to_text(path.file_name().unwrap_or_default()),
        "first_frame": frames.start(),
        "frames": count,
        "fps": target.job.document.settings.fps,
        "axes": { "up": "+Y", "handedness": "right", "unit": "metre" },
        "lookup": { "uv_set": "TEXCOORD_1", "origin": "top left", "v_per_frame": 1.0 / f64::from(count) },
        "texels": vat.texels.name(),
        "bounds": corners(all),
        "parts": described,
    });
    target.check_file(path)?;
    target.check_file(&description)?;
    batch.write(path, |out| glb.write(out))?;
    batch.write(&description, |out| writeln!(out, "{json:#}"))?;
    target.progress.check()?;
    batch.commit()?;
    Ok(warnings)
}

fn beside(mesh: &Path, part: &str, channel: &str, ending: &str) -> PathBuf {
    let mut name = mesh.file_stem().unwrap_or_default().to_owned();
    name.push(format!("_{part}_{channel}.{ending}"));
    mesh.with_file_name(name)
}

fn corners(Bounds { min, max }: Bounds) -> Value {
    json!({ "min": min.to_array(), "max": max.to_array() })
}

fn describe(part: &Part, baked: &Baked, layout: Layout, textures: Value) -> Value {
    let mut json = json!({
        "name": part.name,
        "kind": part.kind().name(),
        "bounds": corners(baked.bounds),
        "additive": part.additive,
        "unlit": part.unlit,
    });
    if let Some((shape, frames)) = part.quad {
        (json["shape"], json["sprite_frames"]) = (shape.into(), frames.into());
    }
    if part.kind() != Kind::Still {
        json["slots"] = part.slots().into();
        json["size"] = json!([layout.width, layout.height()]);
        json["rows_per_frame"] = layout.rows.into();
    }
    json["textures"] = textures;
    json
}
