//! A graph as an asset.

use std::path::Path;
use std::sync::Arc;

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, AssetPath, LoadContext};
use bevy::prelude::*;
use floe_nodes::{Effect, FetchedFiles};

/// A `.floe` file, compiled once for all the effects that use it. With Bevy's `file_watcher`
/// feature it is loaded again when it changes, or a mesh or picture that it reads does.
#[derive(Asset, Debug, TypePath)]
pub struct FloeGraph(pub(crate) Effect);

/// For a graph that does not come from the asset server.
impl From<Effect> for FloeGraph {
    fn from(mut effect: Effect) -> Self {
        effect.forget();
        Self(effect)
    }
}

#[derive(Default, TypePath)]
pub(crate) struct Loader;

impl AssetLoader for Loader {
    type Asset = FloeGraph;
    type Settings = ();
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        (): &(),
        context: &mut LoadContext<'_>,
    ) -> Result<FloeGraph> {
        let (files, mut text) = (Arc::new(FetchedFiles::default()), Vec::new());
        let (path, source) = (
            context.path().path().to_string_lossy().into_owned(),
            context.path().source().clone_owned(),
        );
        reader.read_to_end(&mut text).await?;
        files.add(&path, text);
        loop {
            let (opened, mut has_more) = (Effect::from_source(files.clone(), &path), false);
            for missed in files.missed() {
                let file = AssetPath::from_path(Path::new(&missed)).with_source(source.clone());
                // As for any asset, nothing is read from outside the source.
                if !file.is_unapproved()
                    && let Ok(bytes) = context.read_asset_bytes(file).await
                {
                    has_more |= files.add(&missed, bytes);
                }
            }
            if !has_more {
                let effect = opened.map_err(|error| error.to_string())?;
                effect.warnings().iter().for_each(|warning| warn!("{warning}"));
                return Ok(effect.into());
            }
        }
    }

    fn extensions(&self) -> &[&str] {
        &["floe"]
    }
}
