/** Gets a WebAssembly module, a graph and the graph's files. */

import { FloeError } from "./error.js";
import type { Bytes, Files } from "./types.js";
import type * as runtime from "./wasm/runtime.js";

/** What both modules have. */
export type Engine = Pick<typeof runtime, "Effect" | "Files" | "was_lacking">;

interface Glue {
  default(options: { module_or_path: BufferSource }): Promise<unknown>;
  install(makeError: (message: string, problems: string) => Error): void;
}

interface Node {
  getBuiltinModule(name: "node:fs/promises"): { readFile(url: URL): Promise<Uint8Array<ArrayBuffer>> };
  getBuiltinModule(name: "node:url"): { pathToFileURL(path: string): URL };
}

/** Its modules are not imported, so that bundlers find nothing to object to. */
const node = (globalThis as { process?: Partial<Node> }).process;

export const isNode = node?.getBuiltinModule !== undefined;

/** The most rounds of fetching. Each file may name others, as a mesh does its materials. */
const DEEPEST = 8;

export function bytesOf(bytes: Bytes): Uint8Array {
  if (typeof bytes === "string") return new TextEncoder().encode(bytes);
  if (ArrayBuffer.isView(bytes)) return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  if (bytes instanceof ArrayBuffer) return new Uint8Array(bytes);
  throw new TypeError("a file is text, an ArrayBuffer or a typed array");
}

/** `undefined` if there is no such file. */
async function read(url: URL): Promise<Uint8Array<ArrayBuffer> | undefined> {
  try {
    if (url.protocol === "file:" && node?.getBuiltinModule) {
      return await node.getBuiltinModule("node:fs/promises").readFile(url);
    }
    const response = await fetch(url);
    if (response.status === 404) return undefined;
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    return new Uint8Array(await response.arrayBuffer());
  } catch (cause) {
    if (["ENOENT", "ENOTDIR"].includes((cause as { code?: string }).code ?? "")) return undefined;
    throw new FloeError(`${url.href} cannot be read: ${(cause as Error).message}`);
  }
}

async function needed(url: URL): Promise<Uint8Array<ArrayBuffer>> {
  const bytes = await read(url);
  if (!bytes) throw new FloeError(`there is no file ${url.href}`);
  return bytes;
}

export async function start<G extends Glue>(glue: G, module: URL): Promise<G> {
  await glue.default({ module_or_path: await needed(module) });
  glue.install((message, problems) => new FloeError(message, JSON.parse(problems)));
  return glue;
}

/** A URL, or else a path: from the page in a browser, and from the working folder in Node.js. */
export function locate(place: string | URL): URL {
  if (place instanceof URL || /^(https?|file|blob|data):/.test(place)) return new URL(place);
  return node?.getBuiltinModule?.("node:url").pathToFileURL(place) ?? new URL(place, location.href);
}

/**
 * A path in a graph is never a URL, so it cannot lead to another server. On a server, one that is
 * absolute was so on its author's disk, and leads nowhere.
 */
function beside(graph: URL, path: string): URL | undefined {
  const parts = path.split("/").filter((part) => part !== "");
  const root = path.startsWith("/") ? "/" : "./";
  const isThere = graph.protocol === "file:" || (root === "./" && graph.protocol.startsWith("http"));
  return isThere ? new URL(root + parts.map(encodeURIComponent).join("/"), graph) : undefined;
}

/**
 * Opens a graph's text, or the graph at a URL, from beside which it fetches what `given` lacks. Gives
 * nothing if that takes a reader which the engine does not have.
 */
export async function open(engine: Engine, graph: Bytes | URL, given: Files): Promise<runtime.Effect | undefined> {
  const url = graph instanceof URL ? graph : undefined;
  const text = graph instanceof URL ? await needed(graph) : bytesOf(graph);
  // No file's name has a `/`, so this cannot hide one.
  const name = `<${url?.pathname.split("/").pop() ?? "graph"}>`;
  const files = new engine.Files();
  let isHeld = false;
  try {
    files.add(name, text);
    for (const [path, bytes] of given instanceof Map ? given : Object.entries(given)) {
      files.add(path, bytesOf(bytes));
    }
    const fetchOne = async (path: string): Promise<boolean> => {
      const place = url && beside(url, path);
      const bytes = place && (await read(place));
      return bytes !== undefined && files.add(path, bytes);
    };
    for (let round = 0; ; round++) {
      let effect: runtime.Effect | undefined;
      let refusal: unknown;
      engine.was_lacking();
      try {
        effect = new engine.Effect(files, name);
      } catch (cause) {
        // Rust never learns that its calls were cut off, and so still holds the files.
        isHeld = cause instanceof RangeError || (cause as Error).name === "InternalError";
        if (isHeld) throw new FloeError("the graph's wires run too deep for this JavaScript engine's stack");
        refusal = cause;
      }
      if (engine.was_lacking()) return void effect?.free();
      const missed = round < DEEPEST ? files.missed() : [];
      if ((await Promise.all(missed.map(fetchOne))).includes(true)) effect?.free();
      else if (effect) return effect;
      else throw refusal;
    }
  } finally {
    if (!isHeld) files.free();
  }
}
