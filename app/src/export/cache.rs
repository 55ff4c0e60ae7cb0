//! Particles for other programs: CSV, PLY and USD, frame by frame as they are simulated.

use floe_graph_core::base::disk::{extension, write_atomically_with};
use floe_graph_core::base::problem::did_you_mean;
use floe_graph_core::io::points::{AttributeRef, write_csv, write_ply};
use floe_graph_core::program::Cloud;

use super::reel::Reel;
use super::run::{Failure, Result};
use super::target::Target;
use super::usd::{Take, Takes, Usd};
use super::{Export, unwritten};

/// Refuses at once whatever is sure to fail, rather than after the simulation.
pub(super) fn write(target: &Target, reel: &mut Reel) -> Result {
    let (path, kind) = (&target.export.path, extension(&target.export.path));
    if !["csv", "ply", "usda"].contains(&&*kind) {
        let reason = "the name must end in .csv, .ply or .usda; for pictures, use `floe render`";
        return Err(Failure::usage(format!("{}: {reason}", path.display())));
    }
    let cloud = chosen_cloud(reel.state().clouds(), target.export)?;
    target.check()?;
    if kind == "usda" {
        return write_usd(target, reel);
    }
    target.progress.begin("simulating", *target.frames.end());
    for frame in target.stills() {
        reel.go_to(frame)?;
        let cloud = &reel.state().clouds()[cloud];
        let (ids, attributes) = (cloud.ids(), attributes(cloud));
        target.write(frame, |path| match &*kind {
            "csv" => write_atomically_with(path, |out| write_csv(out, ids, &attributes)),
            _ => write_atomically_with(path, |out| write_ply(out, ids, &attributes)),
        })?;
    }
    Ok(())
}

/// USD gets each frame once the next is known. A file that is not numbered appears only at the end.
fn write_usd(target: &Target, reel: &mut Reel) -> Result {
    let Target { job, export: export @ Export { path, .. }, progress, frames, .. } = target;
    let whole = (!target.is_sequence()).then(|| Usd::new(path, job.document.settings.fps));
    let mut whole = whole.transpose().map_err(unwritten(path))?;
    let mut keep = |take: Take| match &mut whole {
        Some(usd) => usd.frame(&take).map_err(unwritten(path)),
        None => target.write(take.number(), |path| Usd::write_one(path, &take)),
    };
    let mut takes = Takes::new(job, export, frames.clone(), progress);
    progress.begin("simulating", *frames.end());
    // The frame before the first shows how things move into that.
    for frame in frames.start().saturating_sub(1).max(1)..=*frames.end() {
        reel.go_to(frame)?;
        takes.push(reel.run.simulation()).map_or(Ok(()), &mut keep)?;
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
