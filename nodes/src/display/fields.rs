//! Drawing a field: as smoke and fire, as a slice, or as arrows.

use std::sync::Arc;

use floe_graph_core::compiler::fields;
use floe_graph_core::geometry::field::Lattice;
use glam::{Quat, UVec2, Vec3, Vec4};

use crate::prelude::*;
use crate::scene::{
    ALONG, Canvas, Column, Layer, Light, Medium, Members, Rows, Segment, Shape, Showing, Slice,
    Volume, Voxels,
};

/// Left alone, smoke of density 1 hides what is this share of the field's longest side behind it.
const DEPTH: f32 = 1.0 / 60.0;
/// Flame is this much thinner than such smoke.
const FLAME: f32 = 0.5;
/// A flat field is this many such depths thick.
const FLAT: f32 = 2.0;

/// The hues that soot goes through as it grows hotter, with its steep rise in brightness flattened
/// to what a picture can hold.
const FIRE: [[f32; 5]; 6] = [
    [0.125, 0.012, 0.0007, 0.0, 0.0],
    [0.25, 0.04, 0.004, 0.0001, 0.2],
    [0.4, 0.11, 0.017, 0.0007, 0.45],
    [0.6, 0.26, 0.056, 0.004, 0.7],
    [0.8, 0.52, 0.16, 0.022, 0.9],
    [1.0, 1.0, 0.45, 0.13, 1.0],
];

/// From deep blue to pale yellow, growing lighter all the way, so that it reads in grey too.
const SCALE: [[f32; 5]; 5] = [
    [0.0, 0.006, 0.007, 0.04, 1.0],
    [0.25, 0.02, 0.07, 0.26, 1.0],
    [0.5, 0.015, 0.28, 0.3, 1.0],
    [0.75, 0.16, 0.6, 0.14, 1.0],
    [1.0, 0.95, 0.85, 0.15, 1.0],
];

/// The stops of a gradient, in order.
struct Gradient(Vec<[f32; 5]>);

impl Gradient {
    fn read(cx: &mut NodeContext, input: Input<kind::Rows<5>>) -> Lowered<Self> {
        let mut stops = input.read(cx)?;
        stops.sort_by(|a, b| a[0].total_cmp(&b[0]));
        Ok(Self(stops))
    }

    fn at(&self, place: f32) -> Vec4 {
        let after = self.0.partition_point(|stop| stop[0] <= place);
        let colour = |stop: &[f32; 5]| Vec4::from_slice(&stop[1..]);
        match (self.0[..after].last(), self.0.get(after)) {
            (Some(a), Some(b)) => {
                colour(a) + (colour(b) - colour(a)) * ((place - a[0]) / (b[0] - a[0]))
            }
            (a, b) => a.or(b).map_or(Vec4::ZERO, colour),
        }
    }
}

pub fn draw_field() -> NodeType {
    let about = "Shows the field as smoke that is lit and casts shadows, and as fire that glows and \
        lights what is near it.";
    let aliases = ["Draw Volume", "Draw Smoke", "Draw Fire", "Pyro Shader", "Principled Volume"];
    let node = &mut NodeType::new("draw_field", "Draw Field", about).aliases(&aliases);
    let about = "How much smoke each voxel has. Left alone, `density`, or none.";
    let density = Port::scalar("density", about).or_attribute("density").input(node);
    let density_scale = Port::scalar("density_scale", "Multiplies Density.");
    let density_scale = density_scale.least(0).default(1).range(0, 10).per_step(node);
    let about = "Of the smoke: dark for soot, white for steam. It may differ between voxels.";
    let colour = Port::colour("colour", about).default([0.18, 0.175, 0.17, 1.0]).input(node);
    let about = "From 0 for cold air to 1 for the hottest flame. Left alone, `heat`, or none.";
    let heat = Port::scalar("heat", about).or_attribute("heat").input(node);
    let heat_scale = Port::scalar("heat_scale", "Multiplies Heat.");
    let heat_scale = heat_scale.least(0).default(1).range(0, 4).per_step(node);
    let about = "The colour of each heat. Alpha is how much flame there is.";
    let glow = Port::gradient("glow", about).default(FIRE.to_vec()).input(node);
    let brightness = Port::scalar("brightness", "Multiplies Glow.");
    let brightness = brightness.least(0).default(6).range(0, 30).per_step(node);
    let about =
        "How much flame thins the smoke in it: none for an oily fireball, much for a torch.";
    let clearing =
        Port::scalar("clearing", about).least(0).default(20).range(0, 100).per_step(node);
    let about = "Multiplies the light that the fire casts on smoke and on meshes.";
    let firelight =
        Port::scalar("firelight", about).least(0).default(3).range(0, 10).per_step(node);
    let about = "How much thicker the smoke is to light than to the eye. More deepens its billows.";
    let shadow = Port::scalar("shadow", about).least(0).default(3).range(0, 10).per_step(node);
    let about = "The direction towards the light that casts shadows. If the graph has lights, this \
        and the next two follow them where they are left alone.";
    let light = Port::vector("light", about).default([-0.7, 0.65, 0.25]).per_step(node);
    let light_colour = Port::colour("light_colour", "Of that light.");
    let light_colour = light_colour.default([1.0, 0.93, 0.82, 1.0]).per_step(node);
    let sky = Port::colour("sky_colour", "Of the soft light from above, which fills the shadows.");
    let sky = sky.default([0.16, 0.19, 0.26, 1.0]).per_step(node);
    let about =
        "How far one sees into a density of 1. At 0, a sixtieth of the field's longest side.";
    let depth = Port::scalar("depth", about).least(0).per_step(node);
    let about = "The share of the field's longest side over which all fades out towards an open \
        edge, other than the floor.";
    let fade = Port::scalar("fade", about).least(0).default(0.08).range(0, 0.5).per_step(node);
    node.runs(move |cx| {
        fields::own(cx)?;
        let mut showing = Showing::default();
        let density = showing.voxels(cx, density, "density")?;
        let heat = showing.voxels(cx, heat, "heat")?;
        let colour = colour.read(cx)?;
        let colour = showing.keep(cx, "colour", colour.into())?;
        let glow = Gradient::read(cx, glow)?;
        let scalars =
            [density_scale, heat_scale, brightness, depth, fade, clearing, firelight, shadow];
        let scalars = scalars.into_iter().map(|input| showing.once(cx, input));
        let scalars = scalars.collect::<Lowered<Vec<_>>>()?;
        let is_own = [light.is_given(cx), light_colour.is_given(cx), sky.is_given(cx)];
        let (light, sky) = (showing.once(cx, light)?, showing.once(cx, sky)?);
        let light_colour = showing.once(cx, light_colour)?;
        showing.show(cx, move |canvas| {
            let (field, lattice) = canvas.field()?;
            let scalars = scalars.iter().map(|it| canvas.get(it).filter(|it| it.is_finite()));
            let [density_scale, heat_scale, brightness, depth, fade, clearing, firelight, shadow] =
                scalars.collect::<Option<Vec<_>>>()?.try_into().ok()?;
            let longest = lattice.bounds().size().max_element();
            let depth = if depth > 0.0 { depth } else { DEPTH * longest };
            let glow = std::array::from_fn(|at| {
                let colour = glow.at(at as f32 / (Medium::HEATS - 1) as f32);
                (colour * brightness).with_w(colour.w)
            });
            let [[density], [heat]] = [&density, &heat].map(|each| {
                each.as_ref().and_then(|each| canvas.columns(each)).unwrap_or([Column::Same(0.0)])
            });
            let [red, green, blue, _] = canvas.columns(&colour)?;
            let medium = Medium {
                extinction: density_scale / depth,
                colour: [red, green, blue],
                heat,
                heat_scale,
                glow: Arc::new(glow),
                flame_extinction: FLAME / depth,
                clearing,
                firelight,
                shadow,
                light: canvas.get(&light)?,
                light_colour: canvas.get(&light_colour)?.truncate(),
                sky_colour: canvas.get(&sky)?.truncate(),
                fade: fade * longest,
                thickness: FLAT * depth,
                ..Medium::new(*lattice, density)
            };
            *canvas.lowest = canvas.lowest.min(lattice.corner.y);
            let field = field.to_owned();
            canvas.add_lit(move |lights| {
                let volume = Volume::new(&field, lit_by(lights, medium, is_own));
                match volume.medium().lattice.flat {
                    true => Layer::slice(Slice::of_flat(&volume)),
                    false => Layer::volume(volume),
                }
            });
            Some(())
        })
    })
}

const AXES: [&str; 3] = ["x", "y", "z"];

fn place() -> PortOf<Scalar> {
    let about = "How far along that axis it lies, from 0 at the field's low side to 1 at its high.";
    Port::scalar("place", about).default(0.5).range(0, 1)
}

/// The axis that a slice is across, and its layer of voxels. A flat field is its own slice.
fn layer_at(lattice: &Lattice, axis: usize, place: f32) -> (usize, usize) {
    let axis = if lattice.flat { 2 } else { axis };
    (axis, ((place * lattice.size[axis] as f32) as usize).min(lattice.size[axis] - 1))
}

/// Smoke takes one light from outside: the one that is brightest in its middle. `is_own` says which
/// of that light's direction, its colour and the sky's colour the node has set for itself.
fn lit_by(lights: &[Light], mut medium: Medium, is_own: [bool; 3]) -> Medium {
    if lights.is_empty() {
        return medium;
    }
    let (mut key, mut sky) = ((medium.light, Vec3::ZERO), Vec3::ZERO);
    for light in lights {
        let arriving = match *light {
            Light::Sun { towards, colour, .. } => (towards, colour),
            Light::Point { position, colour, radius, .. } => {
                let way = position - medium.lattice.bounds().centre();
                let spread = radius.max(medium.lattice.bounds().size().min_element() / 2.0);
                (way, colour / (way.length_squared() + spread * spread))
            }
            Light::Ambient { sky: above, .. } => {
                sky += above;
                continue;
            }
        };
        if arriving.1.element_sum() > key.1.element_sum() {
            key = arriving;
        }
    }
    let settings = [&mut medium.light, &mut medium.light_colour, &mut medium.sky_colour];
    for ((setting, value), is_own) in settings.into_iter().zip([key.0, key.1, sky]).zip(is_own) {
        *setting = if is_own { *setting } else { value };
    }
    medium
}

pub fn draw_field_slice() -> NodeType {
    let about = "Shows one layer of the field's voxels in colours. A flat field is its own slice.";
    let aliases = ["Heat Map", "Volume Slice", "Visualise Field", "Cross Section"];
    let node = &mut NodeType::new("draw_field_slice", "Draw Field Slice", about).aliases(&aliases);
    let about = "A colour shows as it is; a number, or a vector's length, through the gradient. \
        Left alone, the field's first scalar attribute by name, or its speed.";
    let value = Port::any("value", about).input(node);
    let about = "The value at the start of the gradient. If it equals High, the two follow the \
        least and the greatest in the slice.";
    let low = Port::scalar("low", about).per_step(node);
    let high = Port::scalar("high", "The value at its end.").per_step(node);
    let about = "Alpha is opacity. What is not a finite number is left clear.";
    let gradient = Port::gradient("gradient", about).default(SCALE.to_vec()).input(node);
    let across = Port::choice("across", &["z", "x", "y"], "The axis that it cuts.").input(node);
    let place = place().per_step(node);
    let about = "Turn it off to see each voxel as a square.";
    let smooth = Port::bool("smooth", about).default(true).per_step(node);
    node.runs(move |cx| {
        fields::own(cx)?;
        let mut showing = Showing::default();
        let value = match value.read_if_given(cx)? {
            None => None,
            Some(given) => {
                let shown = match given.ty {
                    Type::Colour => given,
                    Type::Vector => value.read_as::<Vector>(cx)?.length().into(),
                    Type::Bool => value.read_as::<Bool>(cx)?.to_scalar().into(),
                    _ => value.read_as::<Scalar>(cx)?.into(),
                };
                Some(showing.keep(cx, "value", shown)?)
            }
        };
        let (gradient, across) = (Gradient::read(cx, gradient)?, across.read(cx)?);
        let axis = AXES.iter().position(|axis| *axis == across).unwrap_or(2);
        let (low, high) = (showing.once(cx, low)?, showing.once(cx, high)?);
        let (place, smooth) = (showing.once(cx, place)?, showing.once(cx, smooth)?);
        showing.show(cx, move |canvas| {
            let (field, lattice) = canvas.field()?;
            let (axis, layer) = layer_at(lattice, axis, canvas.get(&place)?);
            let strides = [1, lattice.size[0], lattice.size[0] * lattice.size[1]];
            let ([wide, tall], [u, v]) =
                (ALONG[axis].map(|axis| lattice.size[axis]), ALONG[axis].map(|axis| strides[axis]));
            let first = layer * strides[axis];
            let rows = (0..tall).flat_map(|y| (0..wide).map(move |x| first + x * u + y * v));
            let colours: Vec<Vec4> = match value.as_ref().and_then(|each| canvas.voxels(each)) {
                Some(colours) => rows.map(|row| colours.at(row).into()).collect(),
                None => {
                    let values = match &value {
                        Some(each) => scalars(&canvas.voxels(each)?, rows),
                        None => plain_values(canvas, rows)?,
                    };
                    graded(&values, [canvas.get(&low)?, canvas.get(&high)?], &gradient)
                }
            };
            let texels = colours.into_iter().map(premultiplied).collect();
            let size = UVec2::new(wide as u32, tall as u32);
            let slice = Slice::new(field, lattice, (axis, layer), size, texels);
            canvas.add(Layer::slice(Slice { crisp: !canvas.get(&smooth)?, ..slice }));
            Some(())
        })
    })
}

fn scalars(voxels: &Voxels<1>, rows: impl Iterator<Item = usize>) -> Vec<f32> {
    rows.map(|row| voxels.at(row)[0]).collect()
}

/// What a slice shows if nothing says.
fn plain_values(canvas: &Canvas, rows: impl Iterator<Item = usize>) -> Option<Vec<f32>> {
    let cloud = canvas.cloud();
    let scalars = cloud.attributes().filter(|attribute| attribute.ty == Type::Scalar);
    if let Some(name) = scalars.map(|attribute| &attribute.name).min() {
        return cloud.floats(name).map(|[values]| rows.map(|row| values[row]).collect());
    }
    let parts = cloud.floats::<3>("velocity")?;
    Some(rows.map(|row| Vec3::from(parts.map(|part| part[row])).length()).collect())
}

fn graded(values: &[f32], [mut low, mut high]: [f32; 2], gradient: &Gradient) -> Vec<Vec4> {
    if low == high {
        let finite = values.iter().copied().filter(|value| value.is_finite());
        low = finite.clone().fold(f32::MAX, f32::min);
        high = finite.fold(f32::MIN, f32::max);
    }
    let colour = |&value: &f32| match value.is_finite() {
        true if low == high => gradient.at(0.0),
        true => gradient.at((value - low) / (high - low)),
        false => Vec4::ZERO,
    };
    values.iter().map(colour).collect()
}

fn premultiplied(colour: Vec4) -> Vec4 {
    let colour = colour.map(|part| if part > 0.0 { part.min(1e3) } else { 0.0 });
    colour.with_w(1.0) * colour.w.min(1.0)
}

pub fn draw_field_arrows() -> NodeType {
    let about = "Shows a vector as arrows, on evenly spaced voxels.";
    let aliases = ["Draw Velocity", "Vector Field", "Quiver", "Draw Flow"];
    let node =
        &mut NodeType::new("draw_field_arrows", "Draw Field Arrows", about).aliases(&aliases);
    let vector = Port::vector("vector", "For each voxel.").or_attribute("velocity").input(node);
    let about = "The most arrows. Those too short to see are left out.";
    let count = Port::integer("count", about).least(1).default(1000).range(1, 5000).per_step(node);
    let about = "The length of vector whose arrow just reaches the next; longer ones are no \
        longer. At 0, what one in twenty of them exceeds.";
    let full = Port::scalar("full", about).label("Full Length").least(0).per_step(node);
    let about = "Their colours, from no length to the full one.";
    let colours = vec![[0.0, 0.1, 0.25, 0.55, 1.0], [0.5, 0.4, 0.75, 0.9, 1.0], [1.0; 5]];
    let gradient = Port::gradient("gradient", about).default(colours).input(node);
    let about = "They fill the field, or lie in a slice that cuts this axis.";
    let across = Port::choice("across", &["none", "x", "y", "z"], about).input(node);
    let place = place().per_step(node);
    node.runs(move |cx| {
        fields::own(cx)?;
        let mut showing = Showing::default();
        let vector = showing.voxels(cx, vector, "velocity")?;
        let (gradient, across) = (Gradient::read(cx, gradient)?, across.read(cx)?);
        let axis = AXES.iter().position(|axis| *axis == across);
        let (count, full) = (showing.once(cx, count)?, showing.once(cx, full)?);
        let place = showing.once(cx, place)?;
        showing.show(cx, move |canvas| {
            let (field, lattice) = canvas.field()?;
            let vectors = canvas.voxels::<3>(vector.as_ref()?)?;
            let slice = axis.zip(canvas.get(&place)).map(|it| layer_at(lattice, it.0, it.1));
            let (rows, apart) = spaced(lattice, slice, canvas.get(&count)?.max(1) as usize);
            let arrows = rows.into_iter().map(|row| (row, Vec3::from(vectors.at(row))));
            let mut arrows = Vec::from_iter(arrows.filter(|arrow| arrow.1.length().is_normal()));
            let mut lengths = Vec::from_iter(arrows.iter().map(|arrow| arrow.1.length()));
            lengths.sort_by(f32::total_cmp);
            let typical = lengths.get(lengths.len() * 19 / 20).copied();
            let full = canvas.get(&full).filter(|&full| full > 0.0).or(typical).unwrap_or(1.0);
            arrows.retain(|arrow| arrow.1.length() > 0.04 * full);

            let (mut shafts, mut heads) = (Vec::new(), Vec::new());
            for &(row, vector) in &arrows {
                let (share, heading) = ((vector.length() / full).min(1.0), vector.normalize());
                let (length, colour) = (0.9 * apart * share, gradient.at(share));
                let (middle, head) = (lattice.centre(lattice.place(row)), 0.4 * length);
                let tail = middle - heading * (length / 2.0);
                let neck = middle + heading * ((length - head) / 2.0);
                shafts.push(Segment { ends: [tail, neck], colour });
                heads.push((neck, head, Quat::from_rotation_arc(Vec3::X, heading), colour));
            }
            let rows = Rows::Picked(Arc::new(arrows.iter().map(|arrow| arrow.0 as u32).collect()));
            let particles = Some(Members { cloud: field.into(), rows });
            canvas.add(Layer { particles, ..Layer::lines(&shafts, 1.5) });
            let necks = Column::split(heads.iter().map(|head| head.0));
            let heads = Layer {
                size: Column::Each(heads.iter().map(|head| head.1).collect()),
                orientation: Column::split(heads.iter().map(|head| head.2)),
                colour: Column::split(heads.iter().map(|head| head.3)),
                ..Layer::new(Shape::Arrow, heads.len(), necks)
            };
            canvas.add_part("heads", heads);
            // So that a camera frames the field, and not whichever arrows there are now.
            canvas.add_part("extent", Layer::outline(lattice, Vec4::ZERO));
            Some(())
        })
    })
}

/// The rows of at most `most` evenly spaced voxels, and how far apart they are.
fn spaced(lattice: &Lattice, slice: Option<(usize, usize)>, most: usize) -> (Vec<usize>, f32) {
    let along = |axis: usize, stride: usize| match slice {
        Some((across, layer)) if across == axis => (layer..layer + 1).step_by(1),
        _ => ((lattice.size[axis] - 1) % stride / 2..lattice.size[axis]).step_by(stride),
    };
    let fits =
        |&stride: &usize| (0..3).map(|axis| along(axis, stride).len()).product::<usize>() <= most;
    let stride = (1..).find(fits).unwrap_or(1);
    let mut rows = Vec::new();
    for (z, y) in along(2, stride).flat_map(|z| along(1, stride).map(move |y| (z, y))) {
        rows.extend(along(0, stride).map(|x| lattice.row([x, y, z])));
    }
    (rows, stride as f32 * lattice.voxel)
}
