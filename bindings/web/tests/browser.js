/** Serves folders on this machine to a headless Chromium, which is found on the PATH or in CHROMIUM. */

import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { delimiter, dirname, extname, join } from "node:path";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };
const PAGE = '<!doctype html><script type="module" src="/floe/element.js"></script><body style="margin: 0">';

/** `roots` maps a URL's first part to a folder. `served` holds further files, and `asked` notes each URL. */
export async function browse(roots, flags = []) {
  const folders = { floe: dirname(fileURLToPath(import.meta.resolve("floe"))), ...roots };
  const [served, asked] = [new Map([["/index.html", PAGE]]), []];
  const server = createServer(async (request, response) => {
    const path = decodeURIComponent(new URL(request.url, "http://localhost").pathname);
    const [, root, ...rest] = path.split("/");
    asked.push(path);
    const body = served.get(path) ?? (folders[root] && (await readFile(join(folders[root], ...rest)).catch(() => {})));
    response.writeHead(body ? 200 : 404, { "content-type": TYPES[extname(path)] ?? "application/octet-stream" });
    response.end(body);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? onPath.find(existsSync), args: flags });
  const origin = `http://127.0.0.1:${server.address().port}`;
  return {
    served,
    asked,
    async open(path = "/index.html", viewport = { width: 640, height: 400 }) {
      const page = await browser.newPage({ viewport });
      page.setDefaultTimeout(180_000);
      await page.goto(origin + path);
      return page;
    },
    async close() {
      await browser.close();
      server.close();
    },
  };
}

/** WebGPU on Chromium's own imitation of a card. */
export const WEBGPU = ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader", "--enable-features=Vulkan", "--use-vulkan=swiftshader", "--use-angle=swiftshader"];
