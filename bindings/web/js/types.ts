/** The plain data that the package takes and gives. */

/** A boolean, a number, text or a path, the parts of a vector or a colour, or rows of those. */
export type Value = boolean | number | string | Iterable<number> | Iterable<Iterable<number>>;

/** The same, as it comes back. */
export type PlainValue = boolean | number | string | number[] | number[][];

/** A file's content. Text is taken as UTF-8. */
export type Bytes = string | ArrayBuffer | ArrayBufferView;

/** Files, by their paths in a graph. */
export type Files = Record<string, Bytes> | Map<string, Bytes>;

export interface Options {
  /**
   * Takes the complete module, which is faster and reads every format, and not the small one. That is
   * the default in Node.js, and happens anyway if the graph needs one of its readers to open.
   */
  complete?: boolean;
}

/** An exposed parameter. */
export interface Parameter {
  name: string;
  /** Its type, as a graph file names it: `scalar`, `vector`, `path` and so on. */
  kind: string;
  /** The ends of a slider. Values beyond them are allowed. */
  range: [number, number] | null;
  description: string;
  value: PlainValue;
}

/** What a Raise Event node reported. */
export interface Raised {
  name: string;
  frame: number;
  id: number;
  position: [number, number, number];
  value: number;
}

/** One thing that is wrong, with as much of its place as is known. */
export interface Problem {
  /** The node's id, after those of its compounds and a `/`. */
  node: string | null;
  port: string | null;
  /** In the graph's text, counted from 1. */
  line: number | null;
  message: string;
}

/** One attribute of a cloud: all parts of the first particle's, then those of the next. */
export interface Attribute {
  /** Its type's name. A `bool` is 0 or -1, and a `reference` an id or -1. */
  kind: string;
  /** Numbers in each row. */
  width: number;
  values: Float32Array | Int32Array;
  /** If each particle has an array: the first row of each, and then the number of rows. */
  offsets?: Uint32Array;
}

/** A copy of a cloud's particles, in id order. */
export interface Cloud {
  count: number;
  ids: BigUint64Array;
  attributes: Record<string, Attribute>;
}

/** A mesh as flat arrays. */
export interface MeshArrays {
  positions: ArrayLike<number>;
  /** Three vertices for each, anticlockwise from outside. */
  triangles: ArrayLike<number>;
  normals?: ArrayLike<number>;
  uvs?: ArrayLike<number>;
  /** Four parts for each vertex, in linear light. */
  colours?: ArrayLike<number>;
}

/** Four bytes to a pixel, top row first. An `ImageData` is one. */
export interface Picture {
  width: number;
  height: number;
  data: ArrayBufferView;
}

/** What one Display node shows: `count` copies of a shape. The manual says what each array holds. */
export interface Layer {
  name: string;
  shape: string;
  count: number;
  additive: boolean;
  minPixels: number;
  position: Float32Array;
  width: Float32Array;
  colour: Float32Array;
  orientation: Float32Array;
  way?: Float32Array;
  frame?: Uint32Array;
  stretch?: Float32Array;
  poses?: Uint32Array;
  weights?: Float32Array;
  vertices?: Float32Array;
  normals?: Float32Array;
  uvs?: Float32Array;
  vertex_colours?: Float32Array;
  triangles?: Uint32Array;
  offsets?: Uint32Array;
  texels?: Float32Array;
  size?: Uint32Array;
  corner?: Float32Array;
  sides?: Float32Array;
}
