"""The installed wheel, against its own command line and against arithmetic."""

import gc
import json
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest

import floe

FLOE = Path(sys.executable).with_name("floe")


def command(*words):
    return subprocess.run(
        [FLOE, *map(str, words)], capture_output=True, text=True, check=True
    ).stdout


@pytest.fixture(scope="session")
def examples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    command("examples", folder)
    return folder


def drift():
    graph = floe.Graph()
    graph.configure(fps=10)
    emit = graph.add("emit_burst", count=0, on_birth=[graph.add("set", name="kind", value=True)])
    graph.append(emit, graph.add("simulate"), graph.add("raise_event", name="here"))
    return graph, emit


def test_a_run_has_the_hash_the_particles_and_the_picture_of_the_command_line(examples, tmp_path):
    effect = floe.Effect.open(examples / "crawl.floe")
    effect.set("count", np.int64(200))
    effect.run(12)
    options = [examples / "crawl.floe", "--set", "count=200", "--frames", 12]
    said = command("run", *options, "--json", "--out", tmp_path / "a.csv")
    table = np.genfromtxt(tmp_path / "a.csv", delimiter=",", skip_header=1, usecols=range(4))
    cloud = effect.cloud(effect.clouds()[0])
    assert effect.hash() == json.loads(said)["hash"] and np.array_equal(cloud["id"], table[:, 0])
    assert np.array_equal(cloud["position"], table[:, 1:].astype(np.float32))
    command("render", *options, "--size", "640x360", "--out", tmp_path / "a.png")
    assert effect._repr_png_() == (tmp_path / "a.png").read_bytes()
    assert effect.parameters()["count"].value == 200


def test_arrays_outlive_their_effect_and_belong_to_the_caller(examples):
    effect = floe.Effect.open(examples / "trails.floe")
    effect.run(20)
    cloud, before = effect.cloud("sparks"), effect.hash()
    kept, (offsets, points) = cloud["position"].copy(), cloud["strand"]
    cloud["velocity"][:] = 0
    assert effect.hash() == before
    effect.run(20)
    del effect
    gc.collect()
    assert np.array_equal(cloud["position"], kept) and np.array_equal(points[offsets[:-1]], kept)


def test_arrays_of_any_layout_go_in_and_events_come_out():
    graph, _ = drift()
    effect, (name,) = graph.effect(), graph.clouds()
    assert effect.cloud(name)["position"].shape == (0, 3)
    places = np.arange(12.0).reshape(3, 4).T[::-1]
    assert effect.add(name, places, kind=[True, False, True, False]) == range(4)
    effect.write(name, "velocity", [[10, 0, 0]] * 4)
    other = effect.copy()
    effect.run(2)
    assert np.array_equal(effect.cloud(name)["position"], places + np.array([2, 0, 0]))
    assert effect.cloud(name)["kind"].tolist() == [True, False, True, False]
    assert len(effect.raised()) == 8 and effect.raised()[-1] == ("here", 2, 3, (2, 4, 8), 0)
    other.load_state(effect.save_state())
    assert other.hash() == effect.hash()


@pytest.mark.parametrize(
    ("attribute", "values", "cause"),
    [
        ("velocity", np.zeros((3, 2)), r"\(count, 3\)"),
        ("velocity", np.zeros((1, 3)), "each of 2 rows"),
        ("velocity", np.full((2, 3), 1e300), "inf"),
        ("velocity", [["a"] * 3] * 2, "takes numbers"),
        ("kind", [0.5, 1], "whole numbers"),
        ("velocty", np.zeros((2, 3)), "did you mean `velocity`"),
    ],
)
def test_a_bad_array_is_refused_with_its_cause(attribute, values, cause):
    effect = drift()[0].effect()
    effect.add(effect.clouds()[0], np.ones((2, 3)))
    before = effect.hash()
    with pytest.raises(floe.Error, match=cause):
        effect.write(effect.clouds()[0], attribute, values)
    assert effect.hash() == before


def test_an_error_names_its_node_and_its_port():
    graph, emit = drift()
    name, effect = graph.expose(emit, "count"), graph.effect()
    with pytest.raises(floe.Error) as raised:
        effect.set(name, -1)
    assert (raised.value.node, raised.value.port) == (emit.id, "count")
    assert pickle.loads(pickle.dumps(raised.value)).problems == raised.value.problems
    endless = []
    endless.append(endless)
    for value in (None, object(), endless):
        with pytest.raises(TypeError):
            effect.set(name, value)
    with pytest.raises(floe.Error, match="pixels a side"):
        effect.render(0, 5)


def test_a_graph_is_built_changed_undone_and_saved(tmp_path):
    graph, emit = drift()
    text = graph.text()
    for kind, inputs in [
        ("gravty", {}),
        ("gravity", {"no": 1}),
        ("gravity", {"acceleration": emit}),
    ]:
        with pytest.raises(floe.Error):
            graph.add(kind, **inputs)
    with pytest.raises(floe.Error, match="did you mean `count`"):
        graph.set(emit, "cuont", 5)
    assert graph.text() == text
    graph.set(emit, "count", 5)
    graph.connect(graph.add("random_direction"), emit, "velocity")
    graph.key(graph.expose(emit, "position"), 1, (1, 2, 3))
    graph.save(tmp_path / "g.floe")
    effect = floe.Graph.open(tmp_path / "g.floe").effect()
    effect.run(3)
    distances = np.linalg.norm(effect.cloud(graph.clouds()[0])["position"] - (1, 2, 3), axis=1)
    assert distances == pytest.approx([0.3] * 5, abs=1e-5)
    assert (
        effect.hash()
        == json.loads(command("run", tmp_path / "g.floe", "--frames", 3, "--json"))["hash"]
    )
    assert all(graph.undo() for _ in range(5)) and graph.text() == text


def test_files_come_from_memory(examples):
    files = {f"assets/{file.name}": file.read_bytes() for file in (examples / "assets").iterdir()}
    given = floe.Effect.from_bytes((examples / "ants.floe").read_text(), files)
    opened = floe.Effect.open(examples / "ants.floe")
    for effect in (given, opened):
        effect.run(3)
    assert np.array_equal(given.render(64, 36, linear=True), opened.render(64, 36, linear=True))


def test_other_threads_run_during_a_step_and_ctrl_c_stops_it_between_frames(examples):
    effect = floe.Effect.open(examples / "flock.floe")

    def interrupt():
        time.sleep(0.2)
        os.kill(os.getpid(), signal.SIGINT)

    # A shell's background job starts with Ctrl-C ignored, and this would then never end.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        effect.run(100_000_000)
    unbroken = floe.Effect.open(examples / "flock.floe")
    unbroken.run(effect.frame())
    assert effect.frame() > 0 and effect.hash() == unbroken.hash()


def test_farm_jobs_start_the_command_and_not_the_interpreter(examples, tmp_path):
    command("sweep", examples / "crawl.floe", "--vary", "seed=1,2", "--farm", "--out", tmp_path)
    assert str(FLOE) in (tmp_path / "slurm.sh").read_text()


def test_a_mesh_and_its_poses_come_from_arrays_and_go_back_as_layers(examples):
    effect = floe.Effect.open(examples / "crawl.floe")
    corners = np.array([[0, 0, 0], [4, 0, 0], [0, 0, 4]])
    effect.set_mesh("mesh", corners, [[0, 2, 1]], uvs=corners[:, ::2] / 4)
    effect.run(2)
    effect.set_pose("mesh", corners + [0, 5, 0])
    effect.run(2)
    layers = {layer.shape: layer for layer in effect.layers()}
    assert np.array_equal(layers.pop("mesh").arrays["vertices"], corners + [0, 5, 0])
    places = effect.cloud(effect.clouds()[0])["position"]
    assert np.allclose(places[:, 1], 5, atol=1e-3)
    assert np.array_equal(layers.popitem()[1].arrays["position"], places)
    with pytest.raises(floe.Error, match="whole numbers"):
        effect.set_mesh("mesh", corners, [[0, -1, 1]])
    with pytest.raises(floe.Error, match=r"shape \(count, 3\)"):
        effect.set_pose("mesh", corners.ravel())


def test_a_picture_from_an_array_is_a_floor_plan(examples):
    effect = floe.Effect.open(examples / "evacuation.floe")
    plan = np.full((20, 40, 4), 255)
    plan[:5, :10, :2], plan[:, -2:, [0, 2]] = 0, 0
    effect.set_image("plan", plan)
    effect.set("count", 5)
    effect.step()
    places = effect.cloud(effect.clouds()[0])["position"] / effect.parameters()["pixel"].value
    assert len(places) == 5 and (places[:, 0] < 11).all() and (places[:, 1] > 14).all()
    with pytest.raises(floe.Error, match="shape"):
        effect.set_image("plan", plan[..., :3])
