/** Floe's runtime. The element that plays a graph is in `floe/element`. */

export { Effect } from "./effect.js";
export { FloeError } from "./error.js";
export type * from "./types.js";
