//! The plug-in in an app with no window.

use std::fs;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_floe::{Effect, FloeEffect, FloeFailed, FloePlugin, FloeRaised};
use tempfile::TempDir;

/// One dot in each frame of a tenth of a second, at `emitter` plus the top of `art/a.obj`.
const GRAPH: &str = r#"{ "floe": 2, "settings": { "fps": 10, "last_frame": 3 },
  "parameters": { "emitter": { "type": "vector" }, "lift": { "type": "scalar" } },
  "nodes": {
    "dots": { "type": "cloud", "wires": { "steps": ["emit", "tell"] } },
    "mesh": { "type": "mesh_from_file", "values": { "path": "../art/a.obj" } },
    "spot": { "type": "random_point_on_mesh", "wires": { "mesh": "mesh" } },
    "place": { "type": "expression", "values": { "formula": "emitter + [0, spot.y + lift, 0]" },
      "parameters": { "emitter": "emitter", "lift": "lift" }, "wires": { "spot": "spot" } },
    "emit": { "type": "emit_burst", "values": { "count": 1 }, "wires": { "position": "place" } },
    "tell": { "type": "raise_event" } } }"#;

struct Game {
    app: App,
    folder: TempDir,
    raised: Arc<Mutex<Vec<Vec3>>>,
    errors: Arc<Mutex<Vec<String>>>,
}

impl Game {
    fn new() -> Self {
        let (folder, mut app) = (tempfile::tempdir().unwrap(), App::new());
        ["fx", "art"].iter().for_each(|name| fs::create_dir(folder.path().join(name)).unwrap());
        let game = Self { app: App::new(), folder, raised: default(), errors: default() };
        game.write("fx/g.floe", GRAPH);
        game.write_mesh(1.0);
        let (file_path, raised, errors) =
            (game.folder.path().to_str().unwrap().into(), game.raised.clone(), game.errors.clone());
        app.add_plugins((MinimalPlugins, AssetPlugin { file_path, ..default() }, FloePlugin))
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(100)))
            .add_observer(move |it: On<FloeRaised>| raised.lock().unwrap().push(it.position))
            .add_observer(move |it: On<FloeFailed>| {
                errors.lock().unwrap().push(it.error.to_string())
            });
        Self { app, ..game }
    }

    fn write(&self, path: &str, text: &str) {
        fs::write(self.folder.path().join(path), text).unwrap();
    }

    fn write_mesh(&self, y: f32) {
        self.write("art/a.obj", &format!("v 0 {y} 0\nv 1 {y} 0\nv 0 {y} 1\nf 1 2 3\n"));
    }

    fn effect(&self) -> FloeEffect {
        FloeEffect::new(self.app.world().resource::<AssetServer>().load("fx/g.floe"))
    }

    fn running(&self, entity: Entity) -> Option<&Effect> {
        self.app.world().get::<FloeEffect>(entity)?.effect()
    }

    /// Files load, and changes to them are noticed, on other threads.
    fn until(&mut self, is_done: impl Fn(&Self) -> bool) {
        let began = Instant::now();
        while !is_done(self) {
            assert!(
                began.elapsed().as_secs() < 120,
                "raised: {:?}",
                self.raised.lock().unwrap().last()
            );
            self.app.update();
            std::thread::sleep(Duration::from_millis(2));
        }
    }

    fn until_at(&mut self, place: Vec3) {
        self.until(|game| {
            game.raised.lock().unwrap().last().is_some_and(|it| it.abs_diff_eq(place, 1e-5))
        });
    }
}

#[test]
fn an_effect_moves_with_its_entity_unless_it_is_in_the_world() {
    for (in_world, later) in [(false, Vec3::new(5.0, 2.0, 7.0)), (true, Vec3::new(5.0, 1.0, 0.0))] {
        let mut game = Game::new();
        let effect = if in_world { game.effect().in_world("emitter") } else { game.effect() };
        let parent = game.app.world_mut().spawn(Transform::from_xyz(5.0, 0.0, 0.0)).id();
        let entity = game.app.world_mut().spawn((effect, ChildOf(parent))).id();
        game.until_at(Vec3::new(5.0, 1.0, 0.0));
        let moved = Transform::from_xyz(0.0, 0.0, 7.0).with_scale(Vec3::splat(2.0));
        game.app.world_mut().entity_mut(entity).insert(moved);
        game.app.update();
        assert!(game.raised.lock().unwrap().last().unwrap().abs_diff_eq(later, 1e-5));
        let emitter = game.running(entity).unwrap().parameters().next().unwrap().value.numbers();
        assert_eq!(emitter, if in_world { [5.0, 0.0, 7.0] } else { [0.0; 3] });
    }
}

#[test]
fn a_changed_graph_or_mesh_is_played_with_the_same_values_and_a_broken_one_is_not() {
    let mut game = Game::new();
    let effect = game.effect().with("lift", 10);
    let entity = game.app.world_mut().spawn(effect).id();
    game.until_at(Vec3::Y * 11.0);
    game.write_mesh(2.0);
    game.until_at(Vec3::Y * 12.0);
    game.write("fx/g.floe", &GRAPH[..100]);
    let (graph, before) = (
        game.app.world().resource::<AssetServer>().get_path_id("fx/g.floe").unwrap(),
        game.running(entity).unwrap().frame(),
    );
    game.until(|game| game.app.world().resource::<AssetServer>().load_state(graph).is_failed());
    assert!(game.running(entity).unwrap().frame() > before);
    game.write("fx/g.floe", &GRAPH.replace("+ lift", "- lift"));
    game.until_at(Vec3::Y * -8.0);
}

#[test]
fn a_refused_value_is_told_once_and_one_shots_go_after_their_last_frame() {
    let mut game = Game::new();
    let effect = game.effect().with("lfit", 1).once();
    let entity = game.app.world_mut().spawn(effect).id();
    game.until(|game| game.app.world().get_entity(entity).is_err());
    assert_eq!(game.raised.lock().unwrap().len(), 4);
    assert!(
        matches!(&game.errors.lock().unwrap()[..], [one] if one.contains("did you mean `lift`"))
    );
}
