//! Particles for other programs: CSV, PLY and USD, frame by frame as they are simulated.

use std::path::Path;

use floe_graph_core::base::disk::{extension, write_atomically_with};
use floe_graph_core::base::problem::did_you_mean;
use floe_graph_core::cpu::{Simulation, State};
use floe_graph_core::io::points::{AttributeRef, write_csv, write_ply};
use floe_graph_core::program::Cloud;

use super::run::Failure;
use super::target::Target;
use super::unwritten;
use super::usd::{Take, Takes, Usd};

pub(super) struct Cache<'a> {
    target: &'a Target<'a>,
    format: Format,
    /// The cloud that CSV and PLY hold.
    cloud: usize,
    /// The one USD file of all frames, if that is what is being written.
    whole: Option<Usd>,
    /// For USD, which gets each frame once the next is known.
    takes: Option<Takes<'a>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Csv,
    Ply,
    Usd,
}

impl<'a> Cache<'a> {
    /// Refuses at once whatever is sure to fail, rather than after the simulation.
    pub fn create(
        target: &'a Target,
        simulation: &Simulation,
        takes: impl FnOnce() -> Takes<'a>,
    ) -> Result<Self, Failure> {
        let (path, cloud) = (&target.export.path, target.export.cloud.as_deref());
        let format = match extension(path).as_str() {
            "csv" => Format::Csv,
            "ply" => Format::Ply,
            "usda" => Format::Usd,
            _ => {
                let reason =
                    "the name must end in .csv, .ply or .usda; for pictures, use `floe render`";
                return Err(Failure::usage(format_args!("{}: {reason}", path.display())));
            }
        };
        let names: Vec<&str> = simulation.state().clouds().iter().map(Cloud::name).collect();
        if names.is_empty() {
            return Err(Failure::at(path, "not written: the graph has no cloud"));
        }
        let Some(index) = names.iter().position(|name| cloud.is_none_or(|wanted| wanted == *name))
        else {
            let (wanted, known) = (cloud.unwrap_or_default(), names.join(", "));
            let guess = did_you_mean(wanted, names);
            return Err(Failure::new(format_args!(
                "there is no cloud `{wanted}` (the graph has {known}){guess}"
            )));
        };
        target.check()?;
        let whole = format == Format::Usd && !target.is_sequence();
        let whole = whole.then(|| Usd::new(path, simulation.program().settings.fps));
        let whole = whole.transpose().map_err(unwritten(path))?;
        let takes = (format == Format::Usd).then(takes);
        Ok(Self { target, format, cloud: index, whole, takes })
    }

    /// Takes the frame before the first, which shows how things move into that.
    pub fn precede(&mut self, simulation: &Simulation) {
        if let Some(takes) = &mut self.takes {
            takes.push(simulation);
        }
    }

    /// Takes the frame that has just been simulated.
    pub fn frame(&mut self, simulation: &Simulation) -> Result<(), Failure> {
        let state = simulation.state();
        if let Some(takes) = &mut self.takes {
            return takes.push(simulation).map_or(Ok(()), |take| self.take(&take));
        }
        let target = self.target;
        match target.is_sequence() {
            true => target.write(state.frame(), |path| self.write(path, state)),
            false => Ok(()),
        }
    }

    /// A file that is not numbered appears only now.
    pub fn finish(mut self, simulation: &Simulation) -> Result<(), Failure> {
        if let Some(take) = self.takes.as_mut().and_then(Takes::finish) {
            self.take(&take)?;
        }
        let target = self.target;
        match self.whole.take() {
            Some(usd) => target.write_whole(|path| usd.finish().map_err(unwritten(path))),
            None if target.is_sequence() => Ok(()),
            None => target.write_whole(|path| self.write(path, simulation.state())),
        }
    }

    fn take(&mut self, take: &Take) -> Result<(), Failure> {
        let write = |path: &Path| Usd::write_one(path, take).map_err(unwritten(path));
        match &mut self.whole {
            Some(usd) => usd.frame(take).map_err(unwritten(&self.target.export.path)),
            None => self.target.write(take.number(), write),
        }
    }

    fn write(&mut self, path: &Path, state: &State) -> Result<(), Failure> {
        let cloud = &state.clouds()[self.cloud];
        let (ids, attributes) = (cloud.ids(), attributes(cloud));
        let written = match self.format {
            Format::Csv => write_atomically_with(path, |out| write_csv(out, ids, &attributes)),
            _ => write_atomically_with(path, |out| write_ply(out, ids, &attributes)),
        };
        written.map_err(unwritten(path))
    }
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
