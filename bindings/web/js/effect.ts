import { FloeError } from "./error.js";
import { bytesOf, isNode, locate, open, start, type Engine } from "./loading.js";
import type * as Types from "./types.js";
import * as runtime from "./wasm/runtime.js";

/** The types whose values are whole numbers. */
const WHOLE = ["bool", "integer", "reference"];
/** The small module, and the one with every reader. Each is loaded when it is first needed. */
const started = new Map<boolean, Promise<Engine>>();

function engine(isComplete: boolean): Promise<Engine> {
  const load = async (): Promise<Engine> =>
    isComplete
      ? start(await import("./wasm/player.js"), new URL("./wasm/player_bg.wasm", import.meta.url))
      : start(runtime, new URL("./wasm/runtime_bg.wasm", import.meta.url));
  const forget = (cause: unknown): never => {
    started.delete(isComplete);
    throw cause;
  };
  const loading = started.get(isComplete) ?? load().catch(forget);
  started.set(isComplete, loading);
  return loading;
}

async function opened(graph: Types.Bytes | URL, files: Types.Files, { complete }: Types.Options): Promise<runtime.Effect> {
  const small = (complete ?? isNode) ? undefined : await open(await engine(false), graph, files);
  return small ?? ((await open(await engine(true), graph, files)) as runtime.Effect);
}

/** WebAssembly would take any number, and wrap it round. */
function whole(number: number, name: string): number {
  if (number >>> 0 !== number) throw new RangeError(`${name} is a whole number from 0, not ${number}`);
  return number;
}

function text(name: string): string {
  if (typeof name !== "string") throw new TypeError(`a name is text, not ${name}`);
  return name;
}

function floats(numbers: ArrayLike<number> = []): Float32Array {
  return numbers instanceof Float32Array ? numbers : Float32Array.from(numbers);
}

interface Table extends Omit<Types.Attribute, "values"> {
  name: string;
  words: Uint32Array;
}

/** A graph that is being simulated. Every array that it gives is a copy, and yours for ever. */
export class Effect {
  #inner: runtime.Effect | undefined;

  private constructor(inner: runtime.Effect) {
    this.#inner = inner;
  }

  get #it(): runtime.Effect {
    if (!this.#inner) throw new FloeError("the effect has been freed");
    return this.#inner;
  }

  /** Opens a graph's text, with its files by their paths in it. Nothing is fetched. */
  static async fromBytes(graph: Types.Bytes, files: Types.Files = {}, options: Types.Options = {}): Promise<Effect> {
    return new Effect(await opened(bytesOf(graph), files, options));
  }

  /** Opens the graph at a URL, or in Node.js a path, and gets from beside it what `files` lacks. */
  static async open(graph: string | URL, files: Types.Files = {}, options: Types.Options = {}): Promise<Effect> {
    return new Effect(await opened(locate(graph), files, options));
  }

  /** Another effect at the same moment, which shares the compiled graph and its files. */
  copy(): Effect {
    return new Effect(this.#it.copy());
  }

  /** Gives its memory back now, and not when the garbage is next collected. */
  free(): void {
    this.#inner?.free();
    this.#inner = undefined;
  }

  /** Adds a file, for a path parameter to be set to. */
  addFile(path: string, bytes: Types.Bytes): void {
    if (!this.#it.add_file(text(path), bytesOf(bytes))) {
      throw new FloeError(`it has a file \`${path}\` already; give this one another path`);
    }
  }

  parameters(): Types.Parameter[] {
    return JSON.parse(this.#it.parameters());
  }

  /** Sets a parameter from the next frame on. */
  set(name: string, value: Types.Value): void {
    this.#it.set(text(name), value);
  }

  /** Uses a mesh in place of the file that a path parameter names. */
  setMesh(parameter: string, mesh: Types.MeshArrays): void {
    const corners = Uint32Array.from(mesh.triangles, (vertex) => whole(vertex, "a triangle's corner"));
    const shading = [floats(mesh.normals), floats(mesh.uvs), floats(mesh.colours)] as const;
    this.#it.set_mesh(text(parameter), floats(mesh.positions), corners, ...shading);
  }

  /** Moves that mesh's vertices there during the next frame. Nothing is compiled. */
  setPose(parameter: string, positions: ArrayLike<number>): void {
    this.#it.set_pose(text(parameter), floats(positions));
  }

  /** Uses a picture in place of the file that a path parameter names. */
  setImage(parameter: string, { width, height, data }: Types.Picture): void {
    this.#it.set_image(text(parameter), whole(width, "width"), whole(height, "height"), bytesOf(data));
  }

  /** Sends an event, which the graph sees in the next frame. */
  send(name: string, position: Iterable<number> = [], value = 0): void {
    const [x = 0, y = 0, z = 0] = position;
    this.#it.send(text(name), x, y, z, value);
  }

  /** Simulates one frame. */
  step(): void {
    this.#it.run(1);
  }

  /** Simulates several. */
  run(frames: number): void {
    this.#it.run(whole(frames, "frames"));
  }

  /** Lets seconds pass, and gives the frames that took. `layers` then shows that very moment. */
  advance(seconds: number): number {
    return this.#it.advance(seconds);
  }

  /** What Raise Event nodes reported during the last `step`, `run` or `advance`. */
  raised(): Types.Raised[] {
    return JSON.parse(this.#it.raised());
  }

  /** Goes back to before the first frame. */
  rewind(): void {
    this.#it.rewind();
  }

  /** The most particles that a cloud may hold. */
  setParticleLimit(limit: number): void {
    this.#it.set_particle_limit(whole(limit, "the limit"));
  }

  /** What the graph's files are used without, such as a texture that is missing. */
  warnings(): string[] {
    return this.#it.warnings();
  }

  /** The last frame that was simulated; 0 before the first. */
  frame(): number {
    return this.#it.frame();
  }

  /** The first and the last frame that the graph was made to show. */
  frames(): [number, number] {
    return [...this.#it.frames()] as [number, number];
  }

  fps(): number {
    return this.#it.fps();
  }

  /** The text that `floe run` prints. It covers every attribute of every particle. */
  hash(): string {
    return this.#it.hash();
  }

  /** What Set Variable nodes have kept. */
  variables(): Record<string, Types.PlainValue> {
    return JSON.parse(this.#it.variables());
  }

  /** Their names, in running order. */
  clouds(): string[] {
    return this.#it.clouds();
  }

  cloud(name: string): Types.Cloud {
    const ids = this.#it.ids(text(name));
    const entries = (this.#it.tables(name) as Table[]).map(({ name, words, ...rest }) => {
      const isWhole = WHOLE.includes(rest.kind);
      const values = isWhole ? new Int32Array(words.buffer) : new Float32Array(words.buffer);
      if (rest.kind === "location") {
        // Its first part is a triangle's number.
        for (let at = 0; at < words.length; at += rest.width) values[at] = (words[at] ?? 0) | 0;
      }
      return [name, { ...rest, values }];
    });
    return { count: ids.length, ids, attributes: Object.fromEntries(entries) };
  }

  /** Replaces an attribute of every particle: all parts of the first one's, then those of the next. */
  write(cloud: string, attribute: string, values: ArrayLike<number>): void {
    this.#it.write(text(cloud), text(attribute), this.#typed(cloud, attribute, values));
  }

  /** Adds a particle for each three numbers of `position`, and gives the first one's id. */
  add(cloud: string, attributes: { position: ArrayLike<number> } & Record<string, ArrayLike<number>>): bigint {
    const arrays = Object.entries(attributes).map(([name, values]) => this.#typed(cloud, name, values));
    const count = Math.ceil(attributes.position.length / 3);
    return this.#it.add(text(cloud), count, Object.keys(attributes), arrays);
  }

  #typed(cloud: string, attribute: string, values: ArrayLike<number>): Float32Array | Int32Array {
    const kind = new Map<string, string>(JSON.parse(this.#it.kinds(text(cloud)))).get(attribute);
    if (!WHOLE.includes(kind ?? "")) return floats(values);
    const integers = Int32Array.from(values);
    if (integers.some((integer, at) => integer !== Number(values[at]))) {
      throw new FloeError(`\`${attribute}\` of \`${cloud}\` takes whole numbers that fit in 32 bits`);
    }
    return integers;
  }

  /** What the Display nodes show, for a renderer of your own. */
  layers(): Types.Layer[] {
    return this.#it.layers();
  }

  /** All that `loadState` needs to go on from here to the same bits, in any browser or in Node.js. */
  saveState(): Uint8Array {
    return this.#it.save_state();
  }

  loadState(state: Types.Bytes): void {
    this.#it.load_state(bytesOf(state));
  }
}
