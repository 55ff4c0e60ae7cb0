/** What a user's TypeScript sees of the package. It is checked, and not run. */

import { Effect, FloeError, type Layer } from "floe";
import "floe/element";

export async function use(): Promise<[Layer[], string | null]> {
  const element = document.createElement("floe-effect");
  element.addEventListener("raised", ({ detail }) => element.set("emitter", detail.position));
  const effect = await Effect.open("graph.floe");
  // @ts-expect-error A count is a number.
  effect.run("3");
  return [effect.layers(), new FloeError("").node];
}
