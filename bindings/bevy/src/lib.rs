//! Floe's particle effects in Bevy.
//!
//! Add [`FloePlugin`], load a `.floe` file as a [`FloeGraph`], and give an entity a [`FloeEffect`]
//! of it. The graph's Display nodes say what is drawn; the camera and the lights are the game's.

mod draw;
mod effect;
mod graph;

use bevy::asset::AssetEventSystems;
use bevy::prelude::*;
pub use effect::{FloeEffect, FloeFailed, FloeRaised};
#[doc(no_inline)]
pub use floe_nodes::{self as floe, Effect};
pub use graph::FloeGraph;

/// Loads and simulates effects. Add it after `DefaultPlugins`, and it draws them too.
#[derive(Debug, Default)]
pub struct FloePlugin;

/// In `PostUpdate`, where effects are stepped and then made ready to draw.
#[derive(Clone, Debug, PartialEq, Eq, Hash, SystemSet)]
pub struct FloeSystems;

impl Plugin for FloePlugin {
    fn build(&self, app: &mut App) {
        let when = FloeSystems.before(TransformSystems::Propagate).before(AssetEventSystems);
        app.init_asset::<FloeGraph>()
            .init_asset_loader::<graph::Loader>()
            .configure_sets(PostUpdate, when)
            .add_systems(PostUpdate, (effect::start, effect::advance).chain().in_set(FloeSystems));
        if app.is_plugin_added::<bevy::pbr::PbrPlugin>() {
            app.add_plugins(draw::plugin);
        }
    }
}
