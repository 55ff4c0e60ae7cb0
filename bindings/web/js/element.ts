/** Defines `<floe-effect>`, which plays a graph. */

import { control, make, type Control } from "./controls.js";
import { FloeError } from "./error.js";
import { listen } from "./pointing.js";
import { Remote } from "./remote.js";
import type { Renderer, Shown } from "./stage.js";
import { STYLE } from "./style.js";
import type { Files, Parameter, PlainValue, Raised } from "./types.js";

/** The most seconds that one picture lets pass, as when a tab is shown again. */
const LONGEST = 0.1;
/** Milliseconds for which the camera must be still before a paused picture is drawn in full. */
const REST = 250;
/** Pixels along the picture's longer side. */
const LARGEST = 4096;

export interface FloeEventMap extends HTMLElementEventMap {
  /** A picture has been shown. */
  frame: CustomEvent<number>;
  /** A Raise Event node has reported something. */
  raised: CustomEvent<Raised>;
  /** A click or a key has been sent to the graph, from this place in its world. */
  sent: CustomEvent<{ name: string; position: number[] }>;
}

// A server that renders pages imports this too.
const Base = globalThis.HTMLElement ?? Object;

export class FloeEffectElement extends Base {
  static readonly observedAttributes = ["src", "renderer", "paused"];

  /** Files that are not to be fetched, such as those of a numbered sequence. Set it before `src`. */
  files: Files = {};
  /** The graph's, with their values now, once it is `ready`. */
  parameters: Parameter[] = [];

  #remote: Remote | undefined;
  #ready: Promise<Remote> | undefined;
  #shown: Omit<Shown, "picture"> | undefined;
  #controls = new Map<string, Control>();
  #isInView = true;
  #isDrawing = false;
  /** Whether the picture is out of date, though time stands still. */
  #isStale = true;
  #steeredAt = -Infinity;
  #canvas = make("canvas", { tabIndex: 0 });
  #message = make("pre", { hidden: true, role: "alert" });
  #counter = make("output");
  #button = make("button", { type: "button", textContent: "Pause", onclick: () => (this.paused = !this.paused) });
  #restart = make("button", { type: "button", textContent: "Restart", onclick: () => this.#attempt(this.restart()) });
  #form = make("form", { onsubmit: (event) => event.preventDefault() });
  #watchers = [
    new ResizeObserver(() => this.#redraw()),
    new IntersectionObserver((changes) => {
      this.#isInView = changes.at(-1)?.isIntersecting ?? true;
      this.#redraw();
    }),
  ];

  constructor() {
    super();
    const [root, sheet] = [this.attachShadow({ mode: "open" }), new CSSStyleSheet()];
    sheet.replaceSync(STYLE);
    root.adoptedStyleSheets = [sheet];
    this.#canvas.part.add("picture");
    this.#form.part.add("controls");
    root.append(this.#canvas, this.#form, this.#message);
    const steer = (move: (remote: Remote) => Promise<void>): void => {
      this.#steeredAt = performance.now();
      this.#attempt(this.#with(move));
    };
    listen(this.#canvas, () => this.#size(), {
      send: (name, spot) => {
        const sent = this.#with((remote) => remote.call("sendFrom", name, spot));
        this.#attempt(sent.then((position) => this.#tell("sent", { name, position })));
      },
      drag: (way, pans) => steer((remote) => remote.call("drag", way, pans)),
      zoom: (spot, factor) => steer((remote) => remote.call("zoom", spot, factor)),
      release: () => steer((remote) => remote.call("release")),
      steers: () => this.hasAttribute("orbit"),
    });
  }

  /** The graph's URL. Its files are fetched from beside it. */
  get src(): string {
    return this.getAttribute("src") ?? "";
  }

  set src(url: string) {
    this.setAttribute("src", url);
  }

  get paused(): boolean {
    return this.hasAttribute("paused");
  }

  set paused(isPaused: boolean) {
    this.toggleAttribute("paused", isPaused);
  }

  /** Settles once the graph is open. */
  get ready(): Promise<void> {
    return this.#with(async () => undefined);
  }

  /** The frame that is shown. */
  get frame(): number {
    return this.#shown?.frame ?? 0;
  }

  /** What the graph's Set Variable nodes had kept by then. */
  get variables(): Record<string, PlainValue> {
    return this.#shown?.variables ?? {};
  }

  /** What drew the last picture, and whether it is as good as it will get. */
  get drawn(): Pick<Shown, "renderer" | "fault" | "isFinal"> | undefined {
    return this.#shown;
  }

  /** Sets a parameter from the next frame on. A `File` is for a path. */
  async set(name: string, value: PlainValue | File): Promise<void> {
    await this.#with((it) => (value instanceof File ? it.call("choose", name, value) : it.call("set", name, value)));
    const now = value instanceof File ? value.name : value;
    this.parameters = this.parameters.map((it) => (it.name === name ? { ...it, value: now } : it));
    this.#controls.get(name)?.show(now);
  }

  /** Sends an event, which the graph sees in the next frame. */
  send(name: string, position: number[] = [], value = 0): Promise<void> {
    return this.#with((remote) => remote.call("send", name, position, value));
  }

  /** Simulates up to a frame, from the start if that is past. */
  seek(frame: number): Promise<void> {
    return this.#with((remote) => remote.call("seek", frame));
  }

  /** Starts again, with the parameters as they are. */
  restart(): Promise<void> {
    this.#message.hidden = true;
    return this.#with((remote) => remote.call("restart"));
  }

  /** The text that `floe run` prints for this frame. */
  hash(): Promise<string> {
    return this.#with((remote) => remote.call("hash"));
  }

  connectedCallback(): void {
    for (const watcher of this.#watchers) watcher.observe(this);
    this.#load();
  }

  disconnectedCallback(): void {
    for (const watcher of this.#watchers) watcher.disconnect();
    this.#load();
  }

  attributeChangedCallback(name: string, before: string | null, now: string | null): void {
    this.#button.textContent = this.paused ? "Play" : "Pause";
    if (name === "paused") this.#redraw();
    else if (before !== now) this.#load();
  }

  /** Several changes in a row open the graph once. */
  #load(): void {
    this.#remote?.close();
    this.#remote = this.#ready = this.#shown = undefined;
    if (!this.isConnected || !this.src) return;
    const ready = (this.#ready = Promise.resolve().then(() => {
      if (this.#ready !== ready) throw new DOMException("another graph was chosen", "AbortError");
      return this.#open((this.#remote = new Remote()));
    }));
    this.#attempt(ready);
  }

  async #open(remote: Remote): Promise<Remote> {
    const renderer = (this.getAttribute("renderer") ?? "auto") as Renderer;
    this.#message.hidden = true;
    this.#form.replaceChildren();
    const opened = await remote.call("open", new URL(this.src, document.baseURI).href, this.files, renderer);
    for (const warning of opened.warnings) console.warn(warning);
    await remote.call("restart");
    this.parameters = opened.parameters;
    this.#controls = new Map(this.parameters.map((it) => [it.name, control(it, (to) => this.#turn(it, to))]));
    const rows = [...this.#controls.values()].map(({ row }) => row);
    this.#form.replaceChildren(make("span", {}, this.#button, " ", this.#restart), this.#counter, ...rows);
    this.#redraw();
    this.dispatchEvent(new Event("load"));
    return remote;
  }

  /** A count or a file mostly decides what is born at the start, so the effect starts again. */
  async #turn({ name, kind }: Parameter, value: PlainValue | File): Promise<void> {
    await this.set(name, value);
    if (["integer", "path", "text"].includes(kind)) await this.restart();
  }

  async #with<T>(work: (remote: Remote) => Promise<T>): Promise<T> {
    if (!this.#ready) throw new FloeError("the element has no graph: give it a `src`, and put it in the page");
    const done = await work(await this.#ready);
    this.#redraw();
    return done;
  }

  #tell(type: string, detail: unknown): void {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }

  /** For work that nobody waits for. */
  #attempt(work: Promise<unknown>): void {
    work.catch((error: Error) => {
      if (error.name === "AbortError") return;
      Object.assign(this.#message, { hidden: false, textContent: error.message });
      this.dispatchEvent(new ErrorEvent("error", { error, message: error.message }));
    });
  }

  #size(): [number, number] {
    const sides = [this.clientWidth, this.clientHeight];
    const scale = Math.min(devicePixelRatio, LARGEST / Math.max(...sides));
    return sides.map((side) => Math.max(1, Math.round(side * scale))) as [number, number];
  }

  #redraw(): void {
    this.#isStale = true;
    if (this.#isDrawing) return;
    this.#isDrawing = true;
    this.#attempt(this.#draw());
  }

  /** One picture at a time, for as long as it is in view and has something new to show. */
  async #draw(): Promise<void> {
    const remote = this.#remote;
    const isDue = (): boolean => !this.paused || this.#isStale || !this.#shown?.isFinal;
    try {
      await this.#ready;
      for (let before: number | undefined; remote && this.#isInView && this.#message.hidden && isDue(); ) {
        const now = await new Promise(requestAnimationFrame);
        const seconds = this.paused ? null : Math.min((now - (before ?? now)) / 1000, LONGEST);
        const isDraft = !this.paused || performance.now() - this.#steeredAt < REST;
        [before, this.#isStale] = [now, false];
        const { picture, ...shown } = await remote.call("show", seconds, this.hasAttribute("loop"), this.#size(), isDraft);
        Object.assign(this.#canvas, { width: picture.width, height: picture.height });
        this.#canvas.getContext("bitmaprenderer")?.transferFromImageBitmap(picture);
        [this.#shown, this.#counter.value] = [shown, String(shown.frame)];
        for (const raised of shown.raised) this.#tell("raised", raised);
        this.#tell("frame", shown.frame);
      }
    } finally {
      this.#isDrawing = false;
      if (this.#remote && this.#remote !== remote) this.#redraw();
    }
  }

  override addEventListener<K extends keyof FloeEventMap>(type: K, listener: (event: FloeEventMap[K]) => void, options?: boolean | AddEventListenerOptions): void;
  override addEventListener(...given: Parameters<HTMLElement["addEventListener"]>): void;
  override addEventListener(...given: Parameters<HTMLElement["addEventListener"]>): void {
    super.addEventListener(...given);
  }
}

declare global {
  interface HTMLElementTagNameMap {
    "floe-effect": FloeEffectElement;
  }
}

if (globalThis.customElements && !customElements.get("floe-effect")) {
  customElements.define("floe-effect", FloeEffectElement);
}
