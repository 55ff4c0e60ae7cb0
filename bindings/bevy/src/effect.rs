//! An effect as a component, and the systems that start and step it.

use std::collections::BTreeMap;

use bevy::math::Affine3A;
use bevy::prelude::*;
use bevy::transform::helper::TransformHelper;
use floe_nodes::{Effect, Error, ParameterValue, Raised};

use crate::FloeGraph;

/// A running copy of a graph. It starts once the graph has loaded, and starts again, with the same
/// values, whenever that is loaded anew.
///
/// It is simulated in its entity's own space, so all of it moves with the entity, unless it is
/// [`in_world`](Self::in_world).
#[derive(Component, Debug)]
#[require(Transform, Visibility)]
pub struct FloeEffect {
    /// What the game's time is multiplied by. At 0 it stands still.
    pub speed: f32,
    graph: Handle<FloeGraph>,
    values: BTreeMap<String, ParameterValue>,
    emitter: Option<String>,
    is_once: bool,
    pub(crate) running: Option<Effect>,
    has_failed: bool,
    /// From the entity's space to the world's, in this frame.
    pub(crate) placing: Affine3A,
    /// Where the entity was when the effect last advanced.
    emitted_at: Option<Vec3A>,
    /// These two have yet to be told.
    raised: Vec<Raised>,
    error: Option<Error>,
}

/// What a Raise Event node reported. Observe it on the effect's entity, or on the app.
#[derive(Clone, Debug, EntityEvent)]
pub struct FloeRaised {
    /// That has the effect.
    pub entity: Entity,
    /// In the world.
    pub position: Vec3,
    /// With its name and value.
    pub raised: Raised,
}

/// A value was refused, or a step failed and the effect has stopped. It is logged too.
#[derive(Clone, Debug, EntityEvent)]
pub struct FloeFailed {
    /// That has the effect.
    pub entity: Entity,
    /// It names the node and the port.
    pub error: Error,
}

impl FloeEffect {
    /// With the graph's own values.
    pub fn new(graph: Handle<FloeGraph>) -> Self {
        Self {
            speed: 1.0,
            graph,
            values: BTreeMap::new(),
            emitter: None,
            is_once: false,
            running: None,
            has_failed: false,
            placing: Affine3A::IDENTITY,
            emitted_at: None,
            raised: Vec::new(),
            error: None,
        }
    }

    /// [`Self::set`], while it is being made.
    pub fn with(mut self, parameter: &str, value: impl Into<ParameterValue>) -> Self {
        self.set(parameter, value);
        self
    }

    /// Simulates it in the world's space, and sets a vector parameter to the entity's position in
    /// each frame. So what it emits stays behind.
    pub fn in_world(self, emitter: &str) -> Self {
        Self { emitter: Some(emitter.into()), ..self }
    }

    /// Despawns the entity after the graph's last frame.
    pub fn once(self) -> Self {
        Self { is_once: true, ..self }
    }

    /// Sets a parameter, now or as soon as the graph has loaded. A refusal is a [`FloeFailed`].
    pub fn set(&mut self, parameter: &str, value: impl Into<ParameterValue>) {
        let value = value.into();
        match self.running.as_mut().map(|effect| effect.set(parameter, value.clone())) {
            Some(Err(error)) => self.error = Some(error),
            _ => drop(self.values.insert(parameter.into(), value)),
        }
    }

    /// Sends an event from a place in the world. Before the graph has loaded, nothing hears it.
    pub fn send(&mut self, name: &str, position: Vec3, value: f32) {
        let position = self.to_world().inverse().transform_point3(position).to_array();
        if let Some(Err(error)) = self.running.as_mut().map(|it| it.send(name, position, value)) {
            self.error = Some(error);
        }
    }

    /// Starts again.
    pub fn restart(&mut self) {
        (self.running, self.has_failed, self.emitted_at) = (None, false, None);
    }

    /// The particles, variables and the rest, once the graph has loaded.
    pub fn effect(&self) -> Option<&Effect> {
        self.running.as_ref()
    }

    /// The same, to write particles or give a mesh. That lasts until it starts again.
    pub fn effect_mut(&mut self) -> Option<&mut Effect> {
        self.running.as_mut()
    }

    /// From the space that it is simulated in.
    pub(crate) fn to_world(&self) -> Affine3A {
        if self.emitter.is_some() { Affine3A::IDENTITY } else { self.placing }
    }

    fn advance(&mut self, seconds: f64) -> Result<(), Error> {
        let seconds = seconds * f64::from(self.speed);
        let is_running = |_: &&mut Effect| !self.has_failed && self.speed != 0.0;
        let Some(effect) = self.running.as_mut().filter(is_running) else { return Ok(()) };
        let now = self.placing.translation;
        // An emitter goes a share of its way in each frame, or a slow game would leave beads.
        let before = self.emitted_at.replace(now).filter(|_| self.emitter.is_some());
        let pieces = before.map_or(1.0, |_| (seconds * effect.fps()).round().clamp(1.0, 1e3));
        for piece in 1..=pieces as u32 {
            if let Some(emitter) = &self.emitter {
                let at = before
                    .map_or(now, |before| now.lerp(before, 1.0 - piece as f32 / pieces as f32));
                effect.set(emitter, at.to_array())?;
            }
            effect.advance(seconds / pieces)?;
            self.raised.extend_from_slice(effect.raised());
        }
        Ok(())
    }
}

pub(crate) fn start(
    mut changes: MessageReader<AssetEvent<FloeGraph>>,
    graphs: Res<Assets<FloeGraph>>,
    places: TransformHelper,
    mut effects: Query<(Entity, &mut FloeEffect)>,
) {
    let changes = Vec::from_iter(changes.read());
    for (entity, mut it) in &mut effects {
        let it = &mut *it;
        it.placing = places.compute_global_transform(entity).map_or(it.placing, |at| at.affine());
        if changes.iter().any(|change| change.is_modified(&it.graph)) {
            it.restart();
        }
        if let (None, Some(FloeGraph(graph))) = (&it.running, graphs.get(&it.graph)) {
            it.running = Some(graph.clone());
            // One that is refused is kept, since the graph's next version may take it.
            it.values.clone().into_iter().for_each(|(name, value)| it.set(&name, value));
        }
    }
}

pub(crate) fn advance(
    time: Res<Time>,
    mut effects: Query<(Entity, &mut FloeEffect)>,
    mut commands: Commands,
) {
    effects.par_iter_mut().for_each(|(_, mut it)| {
        if let Err(error) = it.advance(time.delta_secs_f64()) {
            (it.error, it.has_failed) = (Some(error), true);
        }
    });
    for (entity, mut it) in &mut effects {
        if let Some(error) = it.error.take() {
            error!("{error}");
            commands.trigger(FloeFailed { entity, error });
        }
        for raised in std::mem::take(&mut it.raised) {
            let position = it.to_world().transform_point3(raised.position.into());
            commands.trigger(FloeRaised { entity, position, raised });
        }
        let Some(effect) = it.effect() else { continue };
        if it.is_once && (it.has_failed || effect.frame() > *effect.frames().end()) {
            commands.entity(entity).try_despawn();
        }
    }
}
