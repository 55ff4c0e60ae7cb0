//! Results for other programs: CSV, PLY, OBJ, OpenVDB and USD, frame by frame as they are simulated.

use std::ops::RangeInclusive;

use floe_graph_core::base::disk::{extension, write_atomically_with};
use floe_graph_core::base::problem::did_you_mean;
use floe_graph_core::compiler::Options;
use floe_graph_core::io::points::{AttributeRef, write_csv, write_ply};
use floe_graph_core::program::Cloud;

use super::obj::Meshes;
use super::reel::Reel;
use super::run::{Failure, Result};
use super::target::Target;
use super::usd::{Take, Takes, Usd, left_out};
use super::vdb::Grids;
use super::{Export, unwritten};

pub(super) const KINDS: [&str; 5] = ["csv", "ply", "obj", "vdb", "usda"];

/// Those that are still to be written.
type Frames = RangeInclusive<u32>;

/// Refuses at once whatever is sure to fail, rather than after the simulation. Gives any warnings.
pub(super) fn write(target: &Target, reel: &mut Reel) -> Result<Vec<String>> {
    let (path, kind) = (&target.export.path, extension(&target.export.path));
    if !KINDS.contains(&&*kind) {
        let reason = "the name must end in .csv, .ply, .obj, .vdb, .usda or .glb; for pictures, use `floe render`";
        return Err(Failure::usage(format!("{}: {reason}", path.display())));
    }
    let cloud = chosen_cloud(reel.state().clouds(), target.export)?;
    target.check()?;
    if kind == "usda" {
        return write_usd(target, reel).map(|()| left_out(reel.state()));
    }
    let frames = target.resume(target.stills(), 0)?;
    target.progress.begin("simulating", *target.frames.end());
    match &*kind {
        "obj" => write_meshes(target, reel, frames),
        "vdb" => write_fields(target, reel, frames, cloud),
        _ => write_rows(target, reel, frames, cloud, &kind).map(|()| Vec::new()),
    }
}

fn write_rows(
    target: &Target,
    reel: &mut Reel,
    frames: Frames,
    cloud: usize,
    kind: &str,
) -> Result {
    reel.write_states(target, frames, |frame, state| {
        let cloud = &state.clouds()[cloud];
        let (ids, attributes) = (cloud.ids(), attributes(cloud));
        target.write(frame, |path| match kind {
            "csv" => write_atomically_with(path, |out| write_csv(out, ids, &attributes)),
            _ => write_atomically_with(path, |out| write_ply(out, ids, &attributes)),
        })
    })
}

/// A sequence has a file for every frame, even for one with nothing in it yet.
fn write_meshes(target: &Target, reel: &mut Reel, frames: Frames) -> Result<Vec<String>> {
    const HAS_ANY: &str = "has a mesh";
    let (advice, keeping) =
        ("OBJ holds what Draw Mesh and Draw Instances show", &target.job.keeping);
    let mut has_any = keeping.gathered(HAS_ANY).unwrap_or(false)
        || frames.is_empty() && !Meshes::of(&reel.list()).is_empty();
    for frame in frames.clone() {
        reel.go_to(frame)?;
        let scene = reel.list();
        let meshes = Meshes::of(&scene);
        if meshes.is_empty() && !target.is_sequence() {
            let cause = format!("not written: frame {frame} draws no mesh; {advice}");
            return Err(Failure::at(&target.export.path, cause));
        }
        has_any |= !meshes.is_empty();
        keeping.gather(HAS_ANY, has_any);
        let write =
            || target.write(frame, |path| write_atomically_with(path, |out| meshes.write(out)));
        target.write_during(write, || reel.go_to((frame + 1).min(*frames.end())))?;
    }
    Ok(Vec::from_iter((!has_any).then(|| format!("no frame draws a mesh; {advice}"))))
}

/// All the fields, unless one was asked for by name.
fn write_fields(
    target: &Target,
    reel: &mut Reel,
    frames: Frames,
    chosen: usize,
) -> Result<Vec<String>> {
    let (Export { path, cloud: asked, .. }, clouds) = (target.export, reel.state().clouds());
    let is_wanted = |&at: &usize| clouds[at].is_field() && (asked.is_none() || at == chosen);
    let fields = Vec::from_iter((0..clouds.len()).filter(is_wanted));
    if fields.is_empty() {
        let cause = match asked {
            Some(name) => format!("`{name}` is a cloud of particles, not a field"),
            None => "the graph has no field".into(),
        };
        return Err(Failure::at(path, format!("not written: {cause}; for particles, use .ply")));
    }
    reel.go_to(1)?;
    // Which field's velocity gets the plain name is settled by the first frame.
    let grids = if fields.len() > 1 && reel.state().frame() > 1 {
        let mut again = target.job.simulation(&Options::default())?;
        again.step().map_err(|problem| target.job.locate(&[problem]))?;
        Grids::of(again.state().clouds(), &fields)
    } else {
        Grids::of(reel.state().clouds(), &fields)
    };
    reel.write_states(target, frames, |frame, state| {
        target.write(frame, |path| {
            write_atomically_with(path, |out| grids.write(out, state.clouds()))
        })
    })?;
    Ok(grids.warnings)
}

/// USD gets each frame once the next is known. A file that is not numbered appears only at the end.
fn write_usd(target: &Target, reel: &mut Reel) -> Result {
    let Target { job, export: export @ Export { path, .. }, progress, frames, .. } = target;
    // A frame's motion is judged by the two before it.
    let unwritten_frames = target.resume(frames.clone(), 1)?;
    if unwritten_frames.is_empty() {
        return Ok(());
    }
    let whole = (!target.is_sequence()).then(|| Usd::new(path, job.document.settings.fps));
    let mut whole = whole.transpose().map_err(unwritten(path))?;
    let mut keep = |take: Take| match &mut whole {
        _ if !unwritten_frames.contains(&take.number()) => Ok(()),
        Some(usd) => usd.frame(&take).map_err(unwritten(path)),
        None => target.write(take.number(), |path| Usd::write_one(path, &take)),
    };
    let mut takes = Takes::new(job, export, job.keeping.shot(frames.clone()), progress);
    progress.begin("simulating", *frames.end());
    // The frame before the first shows how things move into that.
    for frame in frames.start().saturating_sub(1).max(1).max(reel.state().frame())..=*frames.end() {
        reel.go_to(frame)?;
        let take = takes.push(reel.run.simulation());
        let next = || reel.go_to((frame + 1).min(*frames.end()));
        target.write_during(|| take.map_or(Ok(()), &mut keep), next)?;
    }
    takes.finish().map_or(Ok(()), keep)?;
    whole.map_or(Ok(()), |usd| target.write(*frames.end(), |_| usd.finish()))
}

/// The index of the cloud that CSV and PLY hold.
fn chosen_cloud(clouds: &[Cloud], Export { path, cloud, .. }: &Export) -> Result<usize> {
    let names: Vec<&str> = clouds.iter().map(Cloud::name).collect();
    let Some(&first) = names.first() else {
        return Err(Failure::at(path, "not written: the graph has no cloud"));
    };
    let wanted = cloud.as_deref().unwrap_or(first);
    names.iter().position(|name| *name == wanted).ok_or_else(|| {
        let (known, guess) = (names.join(", "), did_you_mean(wanted, names.clone()));
        Failure::new(format!("there is no cloud `{wanted}` (the graph has {known}){guess}"))
    })
}

fn attributes(cloud: &Cloud) -> Vec<AttributeRef<'_>> {
    let all = cloud.attributes().map(|attribute| AttributeRef {
        offsets: None,
        name: &attribute.name,
        ty: attribute.ty,
        columns: attribute.columns().map(|column| cloud.column(column)).collect(),
    });
    let arrays = cloud.array_attributes().map(|(name, arrays)| AttributeRef {
        offsets: Some(arrays.offsets()),
        name,
        ty: arrays.ty(),
        columns: (0..arrays.ty().components().len()).map(|part| arrays.column(part)).collect(),
    });
    all.chain(arrays).collect()
}
