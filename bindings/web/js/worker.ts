/** Answers an element's calls to its stage, one after another. */

import { FloeError } from "./error.js";
import type { Answer, Call } from "./remote.js";
import { Stage, type Shown } from "./stage.js";

const stage = new Stage();
let turn = Promise.resolve();

async function answer({ method, given }: Call): Promise<void> {
  try {
    const value = await (stage[method] as (...given: unknown[]) => unknown)(...given);
    const transfer = method === "show" ? [(value as Shown).picture] : [];
    postMessage({ value } satisfies Answer, { transfer });
  } catch (cause) {
    const problems = cause instanceof FloeError ? cause.problems : undefined;
    postMessage({ message: (cause as Error).message, problems } satisfies Answer);
  }
}

addEventListener("message", ({ data }: MessageEvent<Call>) => {
  turn = turn.then(() => answer(data));
});
