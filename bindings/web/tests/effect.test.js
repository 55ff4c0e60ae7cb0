/** The runtime in Node.js, against the command line and against arithmetic. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { brotliCompressSync, constants } from "node:zlib";

import { Effect, FloeError } from "floe";

const example = (name) => join(process.env.EXAMPLES, name);
const command = (...words) => execFileSync(process.env.FLOE, words, { encoding: "utf8", stdio: "pipe" });

const DRIFT = JSON.stringify({
  floe: 2,
  settings: { fps: 10 },
  parameters: { count: { type: "integer", value: 1, range: [0, 9], description: "Dots." } },
  nodes: {
    dots: { type: "cloud", wires: { steps: ["emit", "tag", "move", "tell"] } },
    emit: { type: "emit_event", parameters: { count: "count" } },
    tag: { type: "set", values: { name: "on", value: true } },
    move: { type: "simulate" },
    tell: { type: "raise_event", values: { value: 7 } },
  },
});

test("files from memory give the command line's hash, with a parameter set", async () => {
  const files = Object.fromEntries(["assets/ant.glb", "assets/hound.glb"].map((it) => [it, readFileSync(example(it))]));
  const effect = await Effect.fromBytes(readFileSync(example("ants.floe")), files);
  effect.set("count", 70);
  effect.run(9);
  const said = command("run", example("ants.floe"), "--set", "count=70", "--frames", "9", "--json");
  assert.equal(effect.hash(), JSON.parse(said).hash);
});

test("a state goes from one module to the other, and on to the command line's bits", async () => {
  for (const name of ["campfire", "cloth", "hourglass", "thaw"]) {
    const graph = example(`${name}.floe`);
    const [effect, other] = await Promise.all([false, true].map((complete) => Effect.open(graph, {}, { complete })));
    effect.run(6);
    other.loadState(effect.saveState());
    other.run(6);
    assert.equal(other.hash(), JSON.parse(command("run", graph, "--frames", "12", "--json")).hash);
  }
});

test("a state that the command line saved goes on to its bits", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "floe-"));
  t.after(() => rmSync(folder, { recursive: true }));
  for (const name of ["flock", "rope", "sugar", "thaw"]) {
    const [graph, state] = [example(`${name}.floe`), join(folder, name)];
    command("run", graph, "--frames", "6", "--state", state);
    const effect = await Effect.open(graph);
    effect.loadState(readFileSync(state));
    effect.run(6);
    assert.equal(effect.hash(), JSON.parse(command("run", graph, "--frames", "12", "--json")).hash);
  }
});

test("particles go in and out as arrays that stay valid", async () => {
  const effect = await Effect.fromBytes(DRIFT);
  assert.deepEqual(effect.parameters(), [{ name: "count", kind: "integer", range: [0, 9], description: "Dots.", value: 1 }]);
  effect.send("click", [1, 2, 3]);
  effect.step();
  assert.equal(effect.add("dots", { position: [9, 0, 0], on: [0] }), 1n);
  effect.write("dots", "velocity", [10, 0, 0, 20, 0, 0]);
  const copy = effect.copy();
  effect.step();
  const { count, ids, attributes } = effect.cloud("dots");
  assert.deepEqual(effect.raised()[1], { name: "hit", frame: 2, id: 1, position: [11, 0, 0], value: 7 });
  effect.free();
  // Makes the module's memory grow, which would empty a view of it.
  copy.copy().add("dots", { position: new Float32Array(9e6) });
  assert.deepEqual([count, [...ids], [...attributes.position.values]], [2, [0n, 1n], [2, 2, 3, 11, 0, 0]]);
  assert.deepEqual(attributes.on.values, Int32Array.of(-1, -1));
  assert.equal(copy.advance(0.05), 1);
  assert.deepEqual([...copy.layers()[0].position], [1.5, 2, 3, 10, 0, 0]);
  assert.throws(() => effect.step(), /freed/);
});

test("a mesh and its pose come from arrays", async () => {
  const effect = await Effect.open(example("crawl.floe"));
  effect.setMesh("mesh", { positions: [0, 0, 0, 4, 0, 0, 0, 0, 4], triangles: [0, 2, 1] });
  effect.step();
  effect.setPose("mesh", [0, 5, 0, 4, 5, 0, 0, 5, 4]);
  effect.step();
  const heights = effect.cloud(effect.clouds()[0]).attributes.position.values.filter((_, at) => at % 3 === 1);
  assert.ok(heights.length > 0 && heights.every((y) => Math.abs(y - 5) < 1e-3));
});

test("bad input is an error that names its cause, and the effect goes on", async () => {
  const missing = await Effect.fromBytes(readFileSync(example("ants.floe"))).catch((error) => error);
  assert.ok(missing instanceof FloeError && missing.node && missing.port && missing.problems[0].line > 1);
  assert.match(missing.message, /no such file/);
  await assert.rejects(Effect.fromBytes("{"), FloeError);
  await assert.rejects(Effect.fromBytes(3), TypeError);
  await assert.rejects(Effect.open("no such.floe"), /there is no file/);
  const effect = await Effect.fromBytes(DRIFT);
  const circle = [];
  circle.push(circle);
  const refusals = [
    [() => effect.set("cuont", 2), /did you mean `count`/],
    [() => effect.set("count", NaN), /count/],
    [() => effect.set("count", {}), /a value is/],
    [() => effect.set("count", circle), /a value is/],
    [() => effect.set(undefined, 1), /a name is text/],
    [() => effect.run(-1), /whole number/],
    [() => effect.advance(NaN), /can advance by/],
    [() => effect.cloud("dot"), /did you mean `dots`/],
    [() => effect.add("dots", { position: [1, 2] }), /3 numbers for each/],
    [() => effect.add("dots", { position: [1, 2, 3], on: [0.5] }), /whole numbers/],
    [() => effect.loadState("nothing"), /state/],
  ];
  for (const [call, cause] of refusals) assert.throws(call, cause);
  effect.set("count", 2e9);
  effect.send("click");
  assert.throws(() => effect.step(), /limit/);
  effect.setParticleLimit(2e9);
  effect.rewind();
  effect.send("click");
  assert.throws(() => effect.step(), /memory/);
  effect.rewind();
  effect.run(2);
  assert.equal(effect.frame(), 2);
});

test("a chain of wires that is too long for the stack is refused, and harms nothing", async () => {
  const chain = (length) => {
    const nodes = { n0: { type: "random" }, emit: { type: "emit_burst", values: { count: 1 } } };
    for (let at = 1; at < length; at++) nodes[`n${at}`] = { type: "expression", values: { formula: "x + 1" }, wires: { x: `n${at - 1}` } };
    nodes.keep = { type: "set", values: { name: "sum" }, wires: { value: `n${length - 1}` } };
    nodes.all = { type: "cloud", wires: { steps: ["emit", "keep"] } };
    return JSON.stringify({ floe: 2, nodes });
  };
  await assert.rejects(Effect.fromBytes(chain(5000)), FloeError);
  const effect = await Effect.fromBytes(chain(500));
  effect.step();
  assert.equal(Math.floor(effect.cloud("all").attributes.sum.values[0]), 499);
});

test("a graph that needs a rare reader gets the complete module, even for a texture", async () => {
  const title = await Effect.open(example("title.floe"), {}, { complete: false });
  title.run(2);
  assert.equal(title.hash(), JSON.parse(command("run", example("title.floe"), "--frames", "2", "--json")).hash);
  const files = { "a.obj": "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n", "a.mtl": "newmtl a\nmap_Kd a.jpg\n", "a.jpg": Uint8Array.of(255, 216, 255, 0) };
  const graph = readFileSync(example("crawl.floe"), "utf8");
  const painted = await Effect.fromBytes(graph.replace('"value": ""', '"value": "a.obj"'), files, { complete: false });
  assert.match(painted.warnings().join(), /damaged/);
  for (const [complete, cause] of [[false, /complete: true/], [true, /a\.usda.*no Mesh/]]) {
    const effect = await Effect.fromBytes(graph, {}, { complete });
    effect.addFile("a.usda", "#usda 1.0\n");
    assert.throws(() => effect.set("mesh", "a.usda"), (error) => cause.test(error.message) && /complete/.test(error.message) !== complete);
  }
});

test("a graph that fills a curve gets the complete module", async () => {
  const nodes = {
    outline: { type: "curve_through_points", values: { points: [[0, 0, 0], [1, 0, 0], [0, 1, 0]], smoothness: 0, closed: true } },
    zone: { type: "curve_zone", wires: { curve: "outline" } },
    emit: { type: "emit_burst", values: { count: 50 }, wires: { position: "zone.point" } },
    all: { type: "cloud", wires: { steps: ["emit"] } },
  };
  const effect = await Effect.fromBytes(JSON.stringify({ floe: 2, nodes }), {}, { complete: false });
  effect.step();
  const places = effect.cloud("all").attributes.position.values;
  assert.equal(places.length, 150);
  for (let at = 0; at < 150; at += 3) assert.ok(places[at] > 0 && places[at + 1] > 0 && places[at] + places[at + 1] < 1);
});

test("the small module is under 1.5 MB with Brotli", () => {
  const module = readFileSync(new URL("wasm/runtime_bg.wasm", import.meta.resolve("floe")));
  assert.ok(brotliCompressSync(module, { params: { [constants.BROTLI_PARAM_LGWIN]: 24 } }).length < 1.5e6);
});
