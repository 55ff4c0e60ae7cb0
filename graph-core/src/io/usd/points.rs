//! The points of one prim, with their attributes under Floe's names.

use std::collections::{BTreeMap, BTreeSet};

use super::prim::Value;
use super::primvar::{Each, Primvar};
use super::transform::{Placement, Transform};
use super::{Role, Stage};
use crate::base::memory;
use crate::base::types::Type;
use crate::document::attributes::spelt;
use crate::io::error::{Result, refuse};
use crate::io::points::{self, Table, id_of, is_skipped};

/// Floe's attributes, and what gives each, the best first.
const KNOWN: [(&str, &[&str]); 12] = [
    ("position", &["points", "positions"]),
    ("id", &["ids", "primvars:id"]),
    ("velocity", &["velocities", "primvars:velocity"]),
    ("acceleration", &["accelerations"]),
    ("angular_velocity", &["angularVelocities"]),
    ("normal", &["primvars:normals", "normals"]),
    ("size", &["primvars:widths", "widths", "primvars:size"]),
    ("colour", &["primvars:displayColor", "primvars:color", "primvars:Color", "primvars:Col"]),
    (OPACITY, &["primvars:displayOpacity"]),
    ("orientation", &["orientationsf", "orientations", "primvars:orientation", "primvars:orient"]),
    ("scale", &["scales"]),
    ("prototype", &["protoIndices"]),
];
/// It becomes the alpha of `colour`.
const OPACITY: &str = ".opacity";
/// Floe writes this for its own preview material.
const IGNORED: &str = "primvars:softOpacity";

pub struct Points {
    pub stage: Stage,
    prim: usize,
    /// By Floe's name.
    primvars: BTreeMap<String, (Primvar, Type)>,
    transform: Transform,
    /// Whether an instancer's scales give `size`.
    sizes_by_scale: bool,
    /// The time codes at which anything but the transform has a sample, with the first and last.
    times: Vec<f64>,
}

impl Points {
    pub fn new(stage: Stage, prim: usize, skip: &str) -> Result<Self> {
        let of_prim = |cause| stage.within(prim, cause);
        let primvars = primvars(&stage, prim, skip).map_err(of_prim)?;
        let transform = Transform::of(&stage, prim)?;
        let own = primvars.values().flat_map(|(primvar, _)| primvar.attributes());
        let own = own.chain(stage.visibilities(prim)).chain(stage.attribute(prim, "invisibleIds"));
        let own = Vec::from_iter(own);
        let [start, end] = stage.range(own.iter().copied().chain(transform.attributes()))?;
        let times = own.iter().filter(|it| it.samples.len() > 1).flat_map(|it| it.samples.iter());
        let times = times.map(|sample| sample.0).filter(|time| (start..end).contains(time));
        let mut times = Vec::from_iter(times.chain([start, end]));
        times.sort_by(f64::total_cmp);
        times.dedup_by(|later, earlier| *later - *earlier < 1e-6 * stage.codes_per_frame);
        transform.at(&stage, start).map_err(of_prim)?;
        let has_scales = primvars.get("scale").is_some_and(|(it, _)| it.name == "scales");
        let sizes_by_scale =
            has_scales && !primvars.contains_key("size") && !is_skipped(skip, "size");
        Ok(Self { stage, prim, primvars, transform, sizes_by_scale, times })
    }

    /// When each of its frames is, in frames after the first.
    pub fn frames(&self) -> Vec<f64> {
        self.times.iter().map(|time| (time - self.times[0]) / self.stage.codes_per_frame).collect()
    }

    pub fn holdings(&self) -> impl Iterator<Item = (String, Type)> {
        let all = self.primvars.iter().filter_map(|(name, &(_, ty))| match &**name {
            "id" => None,
            OPACITY => Some(("colour".into(), Type::Colour)),
            _ => Some((name.clone(), ty)),
        });
        all.chain(self.sizes_by_scale.then(|| ("size".into(), Type::Scalar)))
    }

    /// What goes before the cause of a frame's error.
    pub fn describe(&self, index: usize) -> String {
        format!("in `{}` at the time code {},", self.stage.path(self.prim), self.times[index])
    }

    pub fn placement(&self, frames: f64) -> Result<Placement> {
        let (stage, time) = (&self.stage, self.times[0] + frames * self.stage.codes_per_frame);
        let matrix = self.transform.at(stage, time)?;
        let drift = self.transform.drift(stage, time, frames == 0.0)?;
        let role = |(name, (primvar, _)): (&String, &(Primvar, _))| -> Option<(String, Role)> {
            Some((name.clone(), primvar.numbers.role?))
        };
        let roles = self.primvars.iter().filter_map(role).collect();
        Ok(Placement { matrix, drift, is_z_up: stage.is_z_up, roles })
    }

    /// A frame's ids, if it has any, and its points in the prim's own space.
    pub fn read(&self, index: usize) -> Result<(Option<Vec<u64>>, Table)> {
        let (stage, time) = (&self.stage, self.times[index]);
        if stage.is_hidden(self.prim, time)? {
            return Ok(Default::default());
        }
        let ids = self.primvars.get("id").map(|(ids, _)| ids);
        let may_blend = ids.map_or(Ok(true), |ids| self.keeps_ids(ids, time))?;
        let (mut table, mut found) = (Table::default(), None);
        let (position, others): (Vec<_>, Vec<_>) =
            self.primvars.iter().partition(|(name, _)| *name == "position");
        for (name, (primvar, ty)) in position.into_iter().chain(others) {
            let (value, width) = (primvar.at(stage, time, may_blend)?, primvar.numbers.width);
            let count = value.len() / width;
            if name == "position" {
                table.rows = count;
            }
            let fits = count == table.rows || count == 1 && name != "id";
            // Samples that start late or end early are of other points than these.
            if table.rows == 0 || count == 0 || !fits && name != "id" && primvar.is_outside(time) {
                continue;
            } else if !fits {
                let (own, rows, name) = (&primvar.name, table.rows, shown(name));
                let advice = format!("to do without it, put `{name}` in Skip");
                refuse!("`{own}` has {count} values for {rows} points; {advice}");
            } else if name == "id" {
                found = Some(value.integers());
                continue;
            }
            let columns = columns(name, value, width, *ty, table.rows)?;
            table.attributes.push(points::Attribute { name: name.clone(), ty: *ty, columns });
        }
        self.finish(&mut table);
        let mut ids: Option<Vec<u64>> = found.map(|all| all.into_iter().map(id).collect());
        self.drop_hidden(&mut ids, &mut table, time)?;
        Ok((ids, table))
    }

    /// Whether the rows are the same points in the samples of the positions round a time.
    fn keeps_ids(&self, ids: &Primvar, time: f64) -> Result<bool> {
        let &[(start, _), (end, _)] = self.primvars["position"].0.around(time) else {
            return Ok(true);
        };
        Ok(time == start
            || ids.at(&self.stage, start, false)? == ids.at(&self.stage, end, false)?)
    }

    /// Makes the attributes that come from others.
    fn finish(&self, Table { rows, attributes }: &mut Table) {
        let find = |all: &[points::Attribute], name| all.iter().position(|it| it.name == name);
        if let Some(at) = find(attributes, OPACITY) {
            let alpha = attributes.remove(at).columns.remove(0);
            let colour = find(attributes, "colour").unwrap_or_else(|| {
                let (name, columns) = ("colour".into(), vec![vec![1f32.to_bits(); *rows]; 4]);
                attributes.push(points::Attribute { name, ty: Type::Colour, columns });
                attributes.len() - 1
            });
            attributes[colour].columns[3] = alpha;
        }
        if let Some(at) = find(attributes, "scale").filter(|_| self.sizes_by_scale) {
            let parts = |row| attributes[at].columns.iter().map(move |it: &Vec<u32>| it[row]);
            let largest = |row| parts(row).map(|it| f32::from_bits(it).abs()).fold(0.0, f32::max);
            let columns = vec![(0..*rows).map(|row| largest(row).to_bits()).collect()];
            attributes.push(points::Attribute { name: "size".into(), ty: Type::Scalar, columns });
        }
    }

    /// An instancer may hide some of its copies, by id or else by row.
    fn drop_hidden(&self, ids: &mut Option<Vec<u64>>, table: &mut Table, time: f64) -> Result<()> {
        let (layer, prim) = (&self.stage.layer, self.prim);
        let hidden = layer.held(self.stage.attribute(prim, "invisibleIds"), time)?.integers();
        let inactive = layer.get(&self.stage.prim(prim).metadata, "inactiveIds")?.integers();
        let hidden = BTreeSet::from_iter(hidden.into_iter().chain(inactive).map(id));
        if hidden.is_empty() && self.stage.attribute(prim, "invisibleIds").is_none() {
            return Ok(());
        }
        let ids = ids.get_or_insert_with(|| (0..table.rows as u64).collect());
        for column in table.attributes.iter_mut().flat_map(|it| &mut it.columns) {
            let mut owners = ids.iter();
            column.retain(|_| owners.next().is_some_and(|id| !hidden.contains(id)));
        }
        ids.retain(|id| !hidden.contains(id));
        table.rows = ids.len();
        Ok(())
    }
}

fn id(number: i64) -> u64 {
    id_of(number.into()).expect("every `i64` is an id")
}

/// The name to put in Skip.
fn shown(name: &str) -> &str {
    if name == OPACITY { "colour" } else { name }
}

fn primvars(stage: &Stage, prim: usize, skip: &str) -> Result<BTreeMap<String, (Primvar, Type)>> {
    let (mut all, mut used) = (BTreeMap::new(), BTreeSet::from([IGNORED.to_owned()]));
    let own = stage.prim(prim).attributes.iter().filter_map(|(name, attribute)| {
        let short = name.strip_prefix("primvars:").filter(|it| !it.ends_with(":indices"))?;
        // Floe keeps there the spelling of a name that USD cannot take.
        let spelling = stage.layer.word(&attribute.metadata, "displayName").unwrap_or_default();
        let plain = spelling.replace(|it: char| !it.is_ascii_alphanumeric(), "_");
        let is_spelling = !plain.is_empty() && plain.trim_matches('_') == short.trim_matches('_');
        let short = spelt(if is_spelling { &spelling } else { short }).trim_start_matches('.');
        Some((short.to_owned(), vec![&**name]))
    });
    let is_mesh = &*stage.prim(prim).kind == "Mesh";
    let is_curves = stage.prim(prim).kind.ends_with("Curves");
    for (name, sources) in KNOWN.iter().map(|&(name, all)| (name.into(), all.into())).chain(own) {
        let Some(primvar) = Primvar::find(stage, prim, &sources)? else { continue };
        if !used.insert(primvar.name.clone()) {
            continue;
        }
        let is_of_others = matches!(primvar.each, Some(Each::Face | Each::Corner));
        let is_left_out = is_skipped(skip, shown(&name)) && name != "position";
        if is_left_out || is_of_others && (is_mesh || is_curves) || all.contains_key(&name) {
            continue;
        }
        let ty = match (&*name, primvar.numbers.attribute().filter(|_| !primvar.has_lists)) {
            ("colour", Some(Type::Vector | Type::Colour)) => Some(Type::Colour),
            ("orientation", Some(Type::Rotation | Type::Colour)) => Some(Type::Rotation),
            ("position", ty) => ty.filter(|&ty| ty == Type::Vector),
            ("id", ty) => ty.filter(|ty| matches!(ty, Type::Integer | Type::Scalar)),
            (OPACITY, ty) => ty.filter(|&ty| ty == Type::Scalar),
            ("colour", _) => None,
            (_, ty) => ty,
        };
        let Some(ty) = ty else {
            let advice = format!("to do without it, put `{}` in Skip", shown(&name));
            refuse!("`{}` has a type that no attribute of its name can; {advice}", primvar.name)
        };
        all.insert(name, (primvar, ty));
    }
    if !all.contains_key("position") {
        refuse!("the positions are not a vector for each point");
    }
    Ok(all)
}

/// A value for all is given to each.
fn columns(name: &str, value: Value, width: usize, ty: Type, rows: usize) -> Result<Vec<Vec<u32>>> {
    let parts = ty.components().len();
    memory::ask(rows, 4 * parts)?;
    let mut columns: Vec<Vec<u32>> = match ty {
        Type::Bool => {
            vec![value.integers().into_iter().map(|it| -i32::from(it != 0) as u32).collect()]
        }
        Type::Integer => {
            let all = value.integers();
            if let Some(large) = all.iter().find(|&&it| i32::try_from(it).is_err()) {
                let (most, advice) = (i32::MAX, "to do without it, put it in Skip");
                refuse!("`{name}` reaches {large}, and integers go up to {most}; {advice}");
            }
            vec![all.into_iter().map(|it| it as u32).collect()]
        }
        _ => {
            let all = value.floats();
            let column = |part: usize| match part < width {
                true => all.chunks_exact(width).map(|it| (it[part] as f32).to_bits()).collect(),
                false => vec![f32::from(part == 3).to_bits()],
            };
            (0..parts).map(column).collect()
        }
    };
    columns.iter_mut().for_each(|column| column.resize(rows, column[0]));
    Ok(columns)
}
