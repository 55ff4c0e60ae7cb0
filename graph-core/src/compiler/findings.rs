//! What one compilation found out, in a form that outlasts an edit.

use std::collections::BTreeMap;

use super::flatten::Site;
use super::lower::Given;
use super::schema::Schema;
use crate::base::NodePath;

/// A graph's attributes, variables and notes, which a [`draft`](super::draft) starts from.
#[derive(Clone, Default)]
pub struct Findings {
    schema: Schema,
    clouds: Vec<NodePath>,
    /// The path and type of each site that made a note.
    makers: BTreeMap<usize, (NodePath, String)>,
}

impl Findings {
    pub(super) fn new(schema: &mut Schema, given: Given) -> Self {
        let mut schema = std::mem::take(schema);
        schema.prune();
        let maker = |site: &Site| (site.path.clone(), site.node.ty.clone());
        let makers = schema.notes().iter().map(|&(.., at)| (at, maker(&given.flat.sites[at])));
        Self { makers: makers.collect(), clouds: clouds(given).cloned().collect(), schema }
    }

    /// For another version of the graph, if that has the same clouds.
    pub(super) fn schema_for(&self, given: Given) -> Option<Schema> {
        let sites = &given.flat.sites;
        let moved = |was: usize| {
            let (path, ty) = &self.makers[&was];
            let fits = |site: &Site| site.node.ty == *ty && site.path == *path && !site.broken;
            sites.get(was).is_some_and(fits).then_some(was).or_else(|| sites.iter().position(fits))
        };
        clouds(given).eq(&self.clouds).then(|| self.schema.with_sites(moved))
    }
}

fn clouds<'d>(given: Given<'d>) -> impl Iterator<Item = &'d NodePath> {
    given.roots.iter().map(move |&root| &given.flat.sites[root].path)
}
