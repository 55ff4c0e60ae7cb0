/** Times graphs against one thread of the command line: benchmark.mjs FLOE GRAPH... SMALL=1 takes the small module. */

import { execFileSync } from "node:child_process";
import { basename } from "node:path";

import { Effect } from "./pkg/index.js";

const [floe, ...graphs] = process.argv.slice(2);
const ROUNDS = Number(process.env.ROUNDS ?? 3);
const MOST_FRAMES = 120;

/** Each frame's least time in any round, added up. */
function total(timeFrames) {
  const rounds = Array.from({ length: ROUNDS }, timeFrames);
  return rounds[0].reduce((sum, _, frame) => sum + Math.min(...rounds.map((round) => round[frame])), 0);
}

const ratios = [];
for (const graph of graphs) {
  const effect = await Effect.open(graph, {}, { complete: !process.env.SMALL });
  const frames = Math.min(effect.frames()[1], MOST_FRAMES);
  const words = ["run", graph, "--frames", String(frames), "--threads", "1", "--json"];
  const native = total(() => JSON.parse(execFileSync(floe, words, { stdio: "pipe" })).frame_ms.slice(1));
  const wasm = total(() => {
    effect.rewind();
    effect.step();
    return Array.from({ length: frames - 1 }, () => {
      const began = performance.now();
      effect.step();
      return performance.now() - began;
    });
  });
  ratios.push(wasm / native);
  const [a, b] = [native, wasm].map((time) => (time / (frames - 1)).toFixed(3).padStart(8));
  console.log(`${basename(graph).padEnd(20)} native ${a} ms, WebAssembly ${b} ms: ${ratios.at(-1).toFixed(2)}`);
  effect.free();
}
const mean = Math.exp(ratios.reduce((sum, ratio) => sum + Math.log(ratio), 0) / ratios.length);
console.log(`geometric mean ${mean.toFixed(2)}, most ${Math.max(...ratios).toFixed(2)}`);
