import type { Problem } from "./types.js";

/** Why a graph could not be opened, changed or stepped. Its message names the node and the port. */
export class FloeError extends Error {
  override name = "FloeError";
  /** At least one. */
  readonly problems: Problem[];
  /** Those of the first problem. */
  readonly node: string | null;
  readonly port: string | null;

  constructor(message: string, problems?: Problem[]) {
    super(message);
    this.problems = problems ?? [{ node: null, port: null, line: null, message }];
    this.node = this.problems[0]?.node ?? null;
    this.port = this.problems[0]?.port ?? null;
  }
}
