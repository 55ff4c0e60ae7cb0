//! A layer as a scene: its times, units and axes, which prims show, and what Floe does not compose.

use super::layer::Layer;
use super::prim::{Attribute, Prim};
use crate::base::extras;
use crate::base::limits;
use crate::base::problem::hint;
use crate::io::AssetFile;
use crate::io::error::{ReadError, Result, refuse};
use crate::io::parts::Parts;

/// Metadata that brings in other prims or files, as text and binary name it, and as users do.
const COMPOSITION: [(&str, &str); 9] = [
    ("references", "a reference"),
    ("payload", "a payload"),
    ("inherits", "an inherited class"),
    ("inheritPaths", "an inherited class"),
    ("specializes", "a specialised prim"),
    ("variantSets", "variants"),
    ("variantSetNames", "variants"),
    ("clips", "value clips"),
    ("clipAssetPaths", "value clips"),
];
const FLATTEN: &str = "which Floe does not compose; flatten it, as `usdcat --flatten` does, or \
                       export it with no instancing";

pub struct Stage {
    pub(super) layer: Layer,
    /// The first and last time codes, where the file gives them.
    range: [Option<f64>; 2],
    codes_per_second: f64,
    pub(super) codes_per_frame: f64,
    pub(super) metres_per_unit: f64,
    pub(super) is_z_up: bool,
}

impl Stage {
    pub fn open(file: &AssetFile) -> Result<Self> {
        extras::need("USD")?;
        let layer = Layer::open(Parts::open(file)?)?;
        let root = &layer.prims[0].metadata;
        if let Some(other) = layer.get(root, "subLayers")?.words().first() {
            refuse!("it has the sublayer `{other}`, {FLATTEN}");
        }
        let number = |key: &str, least: f64| match layer.number(root, key)? {
            Some(number) if !(least..1e12).contains(&number) => refuse!("its `{key}` is {number}"),
            number => Ok(number),
        };
        let (codes, frames) =
            (number("timeCodesPerSecond", 1e-6)?, number("framesPerSecond", 1e-6)?);
        Ok(Self {
            range: [number("startTimeCode", -1e12)?, number("endTimeCode", -1e12)?],
            codes_per_second: codes.or(frames).unwrap_or(24.0),
            codes_per_frame: codes.zip(frames).map_or(1.0, |(codes, frames)| codes / frames),
            // USD would assume centimetres, but a file that is silent rarely means them.
            metres_per_unit: number("metersPerUnit", 1e-12)?.unwrap_or(1.0),
            is_z_up: &*layer.word(root, "upAxis")? == "Z",
            layer,
        })
    }

    /// Frames in a second.
    pub fn rate(&self) -> f64 {
        self.codes_per_second / self.codes_per_frame
    }

    pub(super) fn prim(&self, index: usize) -> &Prim {
        &self.layer.prims[index]
    }

    /// If it has a value.
    pub(super) fn attribute(&self, prim: usize, name: &str) -> Option<&Attribute> {
        let given = |it: &&Attribute| it.has_value() || it.metadata.contains_key("spline");
        self.prim(prim).attributes.get(name).filter(given)
    }

    /// A prim and its ancestors, without the root.
    pub(super) fn line(&self, prim: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(prim), |&at| Some(self.prim(at).parent))
            .take_while(|&at| at != 0)
    }

    pub fn path(&self, prim: usize) -> String {
        let names = Vec::from_iter(self.line(prim).map(|at| &*self.prim(at).name));
        names.iter().rev().flat_map(|name| ["/", name]).collect()
    }

    /// Says in which prim a fault lies.
    pub(super) fn within(&self, prim: usize, cause: ReadError) -> ReadError {
        cause.after(format!("in `{}`,", self.path(prim)))
    }

    /// The first and last time codes of an animation that is made of these attributes.
    pub(super) fn range<'a>(&self, all: impl Iterator<Item = &'a Attribute>) -> Result<[f64; 2]> {
        let ends = all.filter_map(|it| Some([it.samples.first()?.0, it.samples.last()?.0]));
        let sampled = ends.reduce(|[a, b], [c, d]| [a.min(c), b.max(d)]);
        let start = self.range[0].or(sampled.map(|[first, _]| first)).unwrap_or(0.0);
        let last = sampled.map_or(start, |[_, last]| last.max(start));
        let end = self.range[1].filter(|&end| end > start && sampled.is_some()).unwrap_or(last);
        if (end - start) / self.codes_per_frame > limits::FRAMES.into() {
            refuse!("it runs from {start} to {end}, and the limit is {} frames", limits::FRAMES);
        }
        Ok([start, end])
    }

    /// What hides a prim for a while, on it and above it.
    pub(super) fn visibilities(&self, prim: usize) -> impl Iterator<Item = &Attribute> {
        let all = self.line(prim).filter_map(|at| self.attribute(at, "visibility"));
        all.filter(|visibility| visibility.samples.len() > 1)
    }

    /// Whether an attribute of text has one of these values at a time.
    fn says(&self, attribute: Option<&Attribute>, time: f64, any: &[&str]) -> Result<bool> {
        Ok(self.layer.held(attribute, time)?.words().iter().any(|word| any.contains(&&**word)))
    }

    pub(super) fn is_hidden(&self, prim: usize, time: f64) -> Result<bool> {
        let hides = |any, visibility| Ok(any || self.says(Some(visibility), time, &["invisible"])?);
        self.visibilities(prim).try_fold(false, hides)
    }

    /// Whether a final render would ever show it, if it showed its parent.
    fn is_rendered(&self, prim: usize) -> Result<bool> {
        let Prim { metadata, kind, .. } = self.prim(prim);
        let visibility = self.attribute(prim, "visibility").filter(|it| it.samples.len() < 2);
        let is_composed = self.check_plain(prim).is_err();
        let is_class_or_over = !self.prim(prim).is_defined && !is_composed;
        Ok(!(is_class_or_over
            || self.layer.number(metadata, "active")? == Some(0.0)
            || ["Material", "Shader", "NodeGraph", "Camera"].contains(&&**kind)
            || kind.ends_with("Light")
            || self.says(visibility, 0.0, &["invisible"])?
            || self.says(self.attribute(prim, "purpose"), 0.0, &["guide", "proxy"])?))
    }

    /// A prim and those that show below it, in the file's order. What an instancer copies does not.
    pub(super) fn shown(&self, top: usize) -> Result<Vec<usize>> {
        let (mut shown, mut waiting) = (Vec::new(), vec![top]);
        while let Some(prim) = waiting.pop() {
            if prim == top || self.is_rendered(prim)? {
                shown.push(prim);
                let Prim { children, kind, .. } = self.prim(prim);
                waiting.extend(children.iter().rev().filter(|_| &**kind != "PointInstancer"));
            }
        }
        Ok(shown)
    }

    /// Refuses a prim that has more to it than this file's own words for it.
    pub(super) fn check_plain(&self, prim: usize) -> Result<()> {
        let metadata = &self.prim(prim).metadata;
        match COMPOSITION.iter().find(|(key, _)| metadata.contains_key(*key)) {
            Some((_, what)) => refuse!("the prim `{}` has {what}, {FLATTEN}", self.path(prim)),
            None => Ok(()),
        }
    }

    /// The prim with this path, or the only one with this name; the root for none. The inner error
    /// says that there is no such prim.
    pub(super) fn find(&self, wanted: &str) -> Result<Result<usize>> {
        let wanted = wanted.trim().trim_end_matches('/');
        let is_it = |&prim: &usize| {
            let mut names = self.line(prim).map(|at| &*self.prim(at).name);
            wanted.rsplit('/').all(|name| names.next().unwrap_or("") == name)
        };
        let all = 0..self.layer.prims.len();
        match Vec::from_iter(all.clone().filter(is_it).take(2))[..] {
            [prim] | [prim @ 0, _] => {
                self.line(prim).try_for_each(|prim| self.check_plain(prim)).map(|()| Ok(prim))
            }
            [first, second] => {
                let [first, second] = [first, second].map(|prim| self.path(prim));
                refuse!("`{wanted}` could be `{first}` or `{second}`; give the whole path")
            }
            _ => {
                self.shown(0)?.into_iter().try_for_each(|prim| self.check_plain(prim))?;
                let shapes = all.filter(|&prim| self.positions(prim).is_some());
                let paths = Vec::from_iter(shapes.take(1000).map(|prim| self.path(prim)));
                let hint = hint(wanted, "it has", paths.iter().map(String::as_str));
                Ok(Err(ReadError::new(format!("it has no prim `{wanted}`{hint}"))))
            }
        }
    }

    /// Of a prim that is made of points.
    pub(super) fn positions(&self, prim: usize) -> Option<&Attribute> {
        self.attribute(prim, "points").or(self.attribute(prim, "positions"))
    }

    /// The first Points or PointInstancer at or below a prim, or else the first that has vertices.
    /// The inner error says that there is none.
    pub fn find_points(&self, wanted: &str) -> Result<Result<usize>> {
        let top = match self.find(wanted)? {
            Ok(top) if self.positions(top).is_none() => top,
            found => return Ok(found),
        };
        let shown = self.shown(top)?;
        let is_cloud =
            |&prim: &usize| ["Points", "PointInstancer"].contains(&&*self.prim(prim).kind);
        let mut shapes = shown.iter().copied().filter(|&prim| self.positions(prim).is_some());
        if let Some(prim) = shapes.clone().find(is_cloud) {
            return self.line(prim).try_for_each(|at| self.check_plain(at)).map(|()| Ok(prim));
        }
        shown.iter().try_for_each(|&prim| self.check_plain(prim))?;
        Ok(shapes.next().ok_or_else(|| self.lack(top, "Points, PointInstancer or Mesh")))
    }

    /// Says that nothing of some kinds shows at or below a prim.
    pub(super) fn lack(&self, top: usize, kinds: &str) -> ReadError {
        let place = if top == 0 { "it".into() } else { format!("`{}`", self.path(top)) };
        let other = (0..self.layer.prims.len()).find(|&prim| self.positions(prim).is_some());
        let other = other.map_or(String::new(), |prim| {
            let (path, kind) = (self.path(prim), &self.prim(prim).kind);
            format!("; the file has the {kind} `{path}`, and Prim can name a hidden one")
        });
        ReadError::new(format!("{place} shows no {kinds}{other}"))
    }
}
