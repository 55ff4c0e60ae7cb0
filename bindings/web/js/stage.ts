/** One element's effect and renderer, which live in a worker so that the page never waits for them. */

import { open, start } from "./loading.js";
import type { Files, Parameter, PlainValue, Raised } from "./types.js";
import * as player from "./wasm/player.js";

/** `card` also takes a driver that only imitates one. */
export type Renderer = "auto" | "card" | "cpu";

/** A place in the picture, and the picture's size. */
export type Spot = [x: number, y: number, width: number, height: number];

export interface Opened {
  parameters: Parameter[];
  warnings: string[];
}

export interface Shown {
  picture: ImageBitmap;
  renderer: "card" | "cpu";
  /** Why the card was given up, if it was. */
  fault: string | undefined;
  /** Whether a still effect's picture will get no better. */
  isFinal: boolean;
  frame: number;
  raised: Raised[];
  variables: Record<string, PlainValue>;
}

/** Milliseconds that simulating, and then drawing on the CPU, may take for each picture. */
const BUDGET = 25;
/** A draft has about this many pixels at least. Below that, time goes to the particles, and not to pixels. */
const FEWEST_PIXELS = 200_000;

export class Stage {
  #effect!: player.Effect;
  #viewer!: player.Viewer;
  #canvas = new OffscreenCanvas(1, 1);
  /** Milliseconds that the last frame took to simulate, and the last pixel to draw. */
  #frameTime = 0;
  #pixelTime = 0;
  #raised: Raised[] = [];
  #files = 0;

  async open(url: string, files: Files, renderer: Renderer): Promise<Opened> {
    await start(player, new URL("./wasm/player_bg.wasm", import.meta.url));
    this.#effect = (await open(player, new URL(url), files)) as player.Effect;
    this.#viewer = await player.Viewer.open(renderer === "cpu" ? undefined : this.#canvas, renderer === "card");
    return { parameters: JSON.parse(this.#effect.parameters()), warnings: this.#effect.warnings() };
  }

  set(name: string, value: PlainValue): void {
    this.#effect.set(name, value);
  }

  /** Sets a path parameter to a file that the user has chosen. */
  async choose(name: string, file: File): Promise<void> {
    const path = `<chosen ${++this.#files}>/${file.name}`;
    this.#effect.add_file(path, new Uint8Array(await file.arrayBuffer()));
    this.#effect.set(name, path);
  }

  send(name: string, [x = 0, y = 0, z = 0]: number[], value: number): void {
    this.#effect.send(name, x, y, z, value);
  }

  /** Sends an event from what a spot shows, and gives that place. */
  sendFrom(name: string, spot: Spot): number[] {
    const position = [...this.#viewer.point(...spot)];
    this.send(name, position, 1);
    return position;
  }

  /** Goes to the first frame that the graph shows. */
  restart(): void {
    this.#rewind();
    this.seek(this.#effect.frames()[0] ?? 1);
  }

  #rewind(): void {
    this.#effect.rewind();
    this.#effect.forget();
  }

  seek(frame: number): void {
    if (frame >>> 0 !== frame) throw new RangeError(`a frame is a whole number from 0, not ${frame}`);
    if (frame < this.#effect.frame()) this.#rewind();
    this.#effect.run(frame - this.#effect.frame());
    this.#look();
  }

  hash(): string {
    return this.#effect.hash();
  }

  drag(spot: Spot, pans: boolean): void {
    this.#viewer.drag(...spot, pans);
  }

  zoom(spot: Spot, factor: number): void {
    this.#viewer.zoom(...spot, factor);
  }

  release(): void {
    this.#viewer.release();
  }

  #look(): void {
    this.#raised = this.#raised.concat(JSON.parse(this.#effect.raised()));
    this.#viewer.look_at(this.#effect);
  }

  /** An effect that cannot keep up runs slowly, and does not fall ever further behind. */
  #advance(seconds: number, loops: boolean): void {
    if (loops && this.#effect.frame() >= (this.#effect.frames()[1] ?? 0)) return this.restart();
    const affordable = Math.max(1, Math.floor(BUDGET / this.#frameTime)) / this.#effect.fps();
    const began = performance.now();
    const frames = this.#effect.advance(Math.min(seconds, affordable));
    if (frames > 0) this.#frameTime = (performance.now() - began) / frames;
    this.#look();
  }

  /** Lets seconds pass, unless it is paused, and draws. A draft is as rough as it must be to be quick. */
  async show(seconds: number | null, loops: boolean, size: [number, number], isDraft: boolean): Promise<Shown> {
    if (seconds !== null) this.#advance(seconds, loops);
    const isBusy = this.#viewer.show(...size);
    const picture = isBusy === undefined ? await this.#render(size, isDraft) : this.#canvas.transferToImageBitmap();
    return {
      picture,
      renderer: isBusy === undefined ? "cpu" : "card",
      fault: this.#viewer.fault(),
      isFinal: !(isBusy ?? isDraft),
      frame: this.#effect.frame(),
      raised: this.#raised.splice(0),
      variables: JSON.parse(this.#effect.variables()),
    };
  }

  #render([width, height]: [number, number], isDraft: boolean): Promise<ImageBitmap> {
    const affordable = Math.max(BUDGET / this.#pixelTime, FEWEST_PIXELS);
    const shrinking = isDraft ? Math.max(Math.round(Math.sqrt((width * height) / affordable)), 1) : 1;
    const began = performance.now();
    const { buffer, length } = this.#viewer.render(width, height, shrinking, isDraft);
    // Smoothed, so that the size does not flicker between two.
    if (isDraft) this.#pixelTime += ((performance.now() - began) / (length / 4) - this.#pixelTime) / 4;
    const pixels = new Uint8ClampedArray(buffer as ArrayBuffer);
    return createImageBitmap(new ImageData(pixels, Math.ceil(width / shrinking)));
  }
}
