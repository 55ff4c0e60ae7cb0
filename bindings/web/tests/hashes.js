/** Prints a hash for each graph: hashes.js node|chromium FRAMES GRAPH... */

import { basename, dirname } from "node:path";

import { Effect } from "floe";

import { browse } from "./browser.js";

const [host, count, ...graphs] = process.argv.slice(2);
const frames = Number(count);

if (host === "node") {
  for (const graph of graphs) {
    const effect = await Effect.open(graph, {}, { complete: false });
    effect.run(frames);
    console.log(effect.hash());
    effect.free();
  }
} else {
  // Through the element, so that this covers the complete module, and fetching.
  const browser = await browse({ examples: dirname(graphs[0]) });
  const page = await browser.open();
  const hashOf = async ([src, frames]) => {
    document.body.innerHTML = '<floe-effect paused hidden renderer="cpu"></floe-effect>';
    const element = Object.assign(document.querySelector("floe-effect"), { src });
    await element.seek(frames);
    return element.hash();
  };
  for (const graph of graphs) console.log(await page.evaluate(hashOf, [`/examples/${basename(graph)}`, frames]));
  await browser.close();
}
