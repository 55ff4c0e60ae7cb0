/** Calls a stage in a worker of its own. */

import { FloeError } from "./error.js";
import type { Stage } from "./stage.js";
import type { Problem } from "./types.js";

export interface Call {
  method: keyof Stage;
  given: unknown[];
}

export type Answer = { value: unknown } | { message: string; problems: Problem[] | undefined };

export class Remote {
  #worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  /** Answers come in the order of the calls. */
  #waiting: { resolve(value: unknown): void; reject(cause: Error): void }[] = [];
  #end: Error | undefined;

  constructor() {
    this.#worker.onmessage = ({ data }: MessageEvent<Answer>): void => {
      const caller = this.#waiting.shift();
      if ("value" in data) caller?.resolve(data.value);
      else caller?.reject(new FloeError(data.message, data.problems));
    };
    this.#worker.onerror = ({ message }): void => {
      this.close(new FloeError(`Floe's worker stopped: ${message ?? "its script cannot be loaded"}`));
    };
  }

  call<M extends keyof Stage>(method: M, ...given: Parameters<Stage[M]>): Promise<Awaited<ReturnType<Stage[M]>>> {
    return new Promise((resolve, reject) => {
      if (this.#end) throw this.#end;
      this.#worker.postMessage({ method, given } satisfies Call);
      this.#waiting.push({ resolve, reject });
    });
  }

  /** Gives all its memory back, even in the middle of a step. */
  close(why: Error = new DOMException("the effect was closed", "AbortError")): void {
    this.#worker.terminate();
    this.#end = why;
    for (const caller of this.#waiting.splice(0)) caller.reject(why);
  }
}
