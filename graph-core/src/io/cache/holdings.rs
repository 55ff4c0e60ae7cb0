//! The attributes of a whole cache, each with a type that holds its values in every frame.

use std::collections::BTreeMap;

use super::Frame;
use crate::base::types::Type;
use crate::document::attributes::standard;
use crate::io::error::{ReadError, Result, refuse};
use crate::io::points::Attribute;
use crate::io::usd::Points;

#[derive(Clone, Debug, PartialEq)]
pub struct Holding {
    pub name: String,
    /// For arrays, that of their elements.
    pub ty: Type,
    pub is_array: bool,
}

/// By name, with whether a frame that has values has shown the type.
#[derive(Default)]
pub struct Holdings(BTreeMap<String, (Holding, bool)>);

/// Whether every value of the one type stands for one of the other.
fn widens(from: Type, to: Type) -> bool {
    from <= to && to <= Type::Scalar || from == to
}

impl Holdings {
    pub fn iter(&self) -> impl Iterator<Item = &Holding> {
        // An empty CSV file has headings for its columns of text, too.
        let any_is_sure = self.0.get("position").is_some_and(|&(_, is_sure)| is_sure);
        let kept =
            self.0.values().filter(move |(it, is_sure)| *is_sure || it.is_array || !any_is_sure);
        kept.map(|(holding, _)| holding)
    }

    pub fn is_scalar(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(|(holding, is_sure)| *is_sure && holding.ty == Type::Scalar)
    }

    pub fn add(&mut self, mut new: Holding, is_sure: bool) -> Result<()> {
        let standard = standard(&new.name).map(|initial| initial.ty());
        if let Some(ty) = standard {
            if new.is_array || !widens(new.ty, ty) {
                return Err(misfit(&new.name, new.ty, &format!("Floe's is {ty}")));
            }
            new.ty = ty;
        }
        let (known, was_sure) = self.0.entry(new.name.clone()).or_insert((new.clone(), false));
        if known.is_array != new.is_array {
            let name = new.name;
            refuse!("`{name}` holds arrays in only some frames; to do without it, put it in Skip");
        }
        if is_sure && (!*was_sure || widens(known.ty, new.ty)) {
            (known.ty, *was_sure) = (new.ty, true);
        } else if is_sure && !widens(new.ty, known.ty) {
            return Err(misfit(
                &new.name,
                new.ty,
                &format!("in earlier frames it is {}", known.ty),
            ));
        }
        Ok(())
    }

    pub fn add_prim(&mut self, points: &Points) -> Result<()> {
        let mut all = points.holdings();
        all.try_for_each(|(name, ty)| self.add(Holding { name, ty, is_array: false }, true))
    }

    /// Gives a frame's attributes the types of the whole.
    pub fn fit(&self, frame: &mut Frame) -> Result<()> {
        frame.attributes.retain(|_| !frame.ids.is_empty());
        frame.arrays.retain(|of| !of.elements.columns[0].is_empty());
        for Attribute { name, ty, columns } in frame.all_mut() {
            let known = self.0.get(name).map(|(holding, _)| holding.ty);
            let Some(known) = known.filter(|&known| widens(*ty, known)) else {
                return Err(misfit(name, *ty, "it is not where the files start"));
            };
            for word in columns[0].iter_mut().filter(|_| *ty != known) {
                let whole = if *ty == Type::Bool { i32::from(*word != 0) } else { *word as i32 };
                if known == Type::Scalar && f64::from(whole as f32) != f64::from(whole) {
                    refuse!(
                        "`{name}` is a scalar in other frames, and so cannot keep {whole} \
                         exactly; to do without it, put it in Skip"
                    );
                }
                *word = if known == Type::Scalar { (whole as f32).to_bits() } else { whole as u32 };
            }
            *ty = known;
        }
        Ok(())
    }
}

fn misfit(name: &str, ty: Type, other: &str) -> ReadError {
    let advice = "to do without it, put it in Skip";
    ReadError::new(format!("`{name}` is {ty}, but {other}; {advice}"))
}
