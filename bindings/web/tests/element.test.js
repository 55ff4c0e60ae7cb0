/** The element and the gallery in Chromium, with real clicks. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";

import { browse, WEBGPU } from "./browser.js";

const SIZE = [320, 180];
let browser;
before(async () => (browser = await browse({ examples: process.env.EXAMPLES, site: "site" }, WEBGPU)));
after(() => browser.close());

async function play(src, attributes, [width, height] = SIZE) {
  const page = await browser.open();
  await page.evaluate((html) => (document.body.innerHTML = html), `<floe-effect src="${src}" ${attributes} style="width: ${width}px; height: ${height}px"></floe-effect>`);
  return { page, element: page.locator("floe-effect") };
}

/** Runs in the page: the mean difference of a channel from a picture's, out of 255, once a frame is drawn in full. */
async function difference(element, [frame, url]) {
  await element.seek(frame);
  while (element.frame !== frame || !element.drawn.isFinal) await new Promise((go) => element.addEventListener("frame", go, { once: true }));
  const pixels = (picture) => {
    const context = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
    context.drawImage(picture, 0, 0);
    return context.getImageData(0, 0, picture.width, picture.height).data;
  };
  const [own, other] = [element.shadowRoot.querySelector("canvas"), await createImageBitmap(await (await fetch(url)).blob())].map(pixels);
  return { ...element.drawn, mean: own.reduce((sum, byte, at) => sum + Math.abs(byte - other[at]), 0) / (0.75 * other.length) };
}

for (const name of ["campfire", "ants", "trails", "smoke", "shot", "tower_defence", "thaw"]) {
  test(`${name} has the command line's picture: to the byte on the CPU, and nearly with WebGPU`, async (context) => {
    const graph = join(process.env.EXAMPLES, `${name}.floe`);
    execFileSync(process.env.FLOE, ["render", graph, "--frames", "30", "--size", SIZE.join("x"), "--shutter", "0", "--out", `${name}.png`], { stdio: "pipe" });
    browser.served.set(`/${name}.png`, readFileSync(`${name}.png`));
    browser.served.set(`/examples/sharp ${name}.floe`, readFileSync(graph, "utf8").replace('"type": "motion_blur"', '$&, "muted": true'));
    for (const [renderer, most] of [["cpu", 0], ["card", 1.5]]) {
      const { page, element } = await play(`/examples/sharp ${name}.floe`, `paused renderer="${renderer}"`);
      const drawn = await element.evaluate(difference, [30, `/${name}.png`]);
      context.diagnostic(`${renderer}: ${drawn.mean}`);
      assert.deepEqual([drawn.renderer, drawn.fault], [renderer, undefined]);
      assert.ok(drawn.mean <= most, `${renderer}: ${drawn.mean}`);
      await page.close();
    }
  });
}

const CLICKS = {
  floe: 2,
  parameters: {
    "<b>worth": { type: "scalar", value: 1, range: [0, 8], description: '"><img src=x onerror=alert(1)>' },
    count: { type: "integer", value: 1 },
  },
  nodes: {
    dots: { type: "cloud", wires: { steps: ["click", "key", "camera"] } },
    click: { type: "emit_event", parameters: { count: "count" }, wires: { on_birth: "tell" } },
    key: { type: "emit_event", values: { name: "key:A", count: 1 }, wires: { on_birth: "tell_key" } },
    tell: { type: "raise_event", parameters: { value: "<b>worth" } },
    tell_key: { type: "raise_event", values: { name: "key" } },
    camera: { type: "camera_2d", values: { height: 40 } },
  },
};

test("controls set parameters, clicks and keys are events, and a graph's words stay text", async () => {
  browser.served.set("/clicks.floe", JSON.stringify(CLICKS));
  const { page, element } = await play("/clicks.floe", "controls", [640, 400]);
  await element.evaluate((it) => {
    window.raised = [];
    it.addEventListener("raised", ({ detail }) => window.raised.push(detail));
    return it.ready;
  });
  await element.locator("input[type=range]").fill("6");
  await page.waitForFunction(() => document.querySelector("floe-effect").parameters[0].value === 6);
  assert.equal(await element.locator("input[type=number]").first().inputValue(), "6");
  assert.equal(await element.locator("b, img").count(), 0);
  await element.locator("input[name=count]").fill("-1");
  await page.keyboard.press("Tab");
  await element.locator("input:invalid").waitFor();

  await page.mouse.click(420, 100);
  await page.waitForFunction(() => window.raised.length > 0);
  await page.keyboard.press("a");
  await page.waitForFunction(() => window.raised.length > 1);
  const raised = await page.evaluate(() => window.raised.map(({ name, position, value }) => [name, position, value]));
  assert.deepEqual(raised, [["hit", [10, 10, 0], 6], ["key", [10, 10, 0], 0]]);

  await element.getByText("Pause").click();
  const stood = () => element.evaluate((it) => new Promise((go) => setTimeout(() => go(it.frame), 500)));
  assert.equal(await stood(), await stood());
  await page.close();
});

test("a broken graph says why, asks no other server, and gives way to a good one", async () => {
  const path = "//127.0.0.2:9/a.obj";
  const nodes = { all: { type: "cloud", wires: { steps: ["draw"] } }, draw: { type: "draw_mesh", wires: { mesh: "file" } } };
  for (const written of [path, `http:${path}`]) {
    browser.served.set("/broken.floe", JSON.stringify({ floe: 2, nodes: { ...nodes, file: { type: "mesh_from_file", values: { path: written } } } }));
    const { page, element } = await play("/broken.floe", "");
    assert.match(await element.getByRole("alert").textContent(), /a\.obj.*no such file/s);
    await element.evaluate((it) => (it.src = "/examples/rope.floe"));
    await page.waitForFunction(() => document.querySelector("floe-effect").frame > 5);
    assert.ok(await element.getByRole("alert").isHidden());
    await element.evaluate((it) => it.remove());
    while (page.workers().length > 0) await page.waitForTimeout(50);
    await page.close();
  }
  assert.deepEqual(browser.asked.filter((it) => it.endsWith("a.obj")), ["/http:/127.0.0.2:9/a.obj"]);
});

test("the gallery plays every example, and a click in the tower defence changes the game", async () => {
  const page = await browser.open("/site/index.html", { width: 1000, height: 560 });
  const [element, cards] = [page.locator("floe-effect"), page.locator("nav a")];
  await cards.first().waitFor();
  assert.ok((await cards.count()) >= 30);
  for (const card of await cards.all()) {
    await card.click();
    const src = `examples/${(await card.getAttribute("href")).slice(1)}.floe`;
    await page.waitForFunction((src) => document.querySelector(`floe-effect[src="${src}"]`)?.frame > 2, src);
  }
  await page.getByText("tower defence", { exact: true }).last().click();
  await page.waitForFunction(() => document.querySelector("floe-effect:not([loop])")?.frame > 2);
  await element.evaluate((it) => (it.paused = true));
  const played = async (play) => {
    await element.evaluate((it) => it.restart().then(() => it.seek(200)));
    await play();
    return element.evaluate((it) => it.seek(210).then(() => it.hash()));
  };
  const [alone, again] = [await played(() => {}), await played(() => {})];
  assert.equal(alone, again);
  assert.notEqual(await played(() => element.click({ position: { x: 200, y: 150 } })), alone);
  await page.close();
});
