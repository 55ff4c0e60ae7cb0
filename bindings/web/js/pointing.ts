/** Turns what is done on a picture into clicks, keys and camera moves. */

import type { Spot } from "./stage.js";

export interface Gestures {
  /** `click`, or `key:` and a key's name. */
  send(name: string, spot: Spot): void;
  /** The spot holds the way that the pointer went. */
  drag(way: Spot, pans: boolean): void;
  zoom(spot: Spot, factor: number): void;
  release(): void;
  /** Whether the user may move the camera. */
  steers(): boolean;
}

/** Pixels that a pointer may stray and still click. */
const SLACK = 5;

/** As the editor names it. */
function keyName({ key }: KeyboardEvent): string {
  return key === " " ? "Space" : key.length === 1 ? key.toUpperCase() : key.replace(/^Arrow/, "");
}

/** `size` gives the picture's, which has more pixels than the canvas's box on a fine screen. */
export function listen(canvas: HTMLCanvasElement, size: () => [number, number], to: Gestures): void {
  const scaled = (x: number, y: number): Spot => {
    const [width, height] = size();
    return [(x * width) / canvas.clientWidth, (y * height) / canvas.clientHeight, width, height];
  };
  let at: [number, number] | undefined;
  let strayed: number | undefined;
  canvas.onpointerdown = ({ isPrimary, pointerId, offsetX, offsetY }): void => {
    if (!isPrimary) return;
    [at, strayed] = [[offsetX, offsetY], 0];
    canvas.setPointerCapture(pointerId);
  };
  canvas.onpointermove = ({ isPrimary, offsetX, offsetY, shiftKey, buttons }): void => {
    if (!isPrimary) return;
    const [x, y] = at ? [offsetX - at[0], offsetY - at[1]] : [0, 0];
    at = [offsetX, offsetY];
    if (strayed === undefined) return;
    strayed += Math.hypot(x, y);
    if (strayed > SLACK && to.steers()) to.drag(scaled(x, y), shiftKey || buttons === 4);
  };
  canvas.onpointerup = ({ isPrimary, button, offsetX, offsetY }): void => {
    if (!isPrimary) return;
    if (strayed !== undefined && strayed <= SLACK && button === 0) to.send("click", scaled(offsetX, offsetY));
    strayed = undefined;
  };
  canvas.onpointercancel = (): void => void (strayed = undefined);
  canvas.onkeydown = (event): void => {
    if (event.key === "Home" && to.steers()) {
      event.preventDefault();
      to.release();
    } else if (!(event.repeat || event.ctrlKey || event.metaKey)) {
      to.send(`key:${keyName(event)}`, scaled(...(at ?? [canvas.clientWidth / 2, canvas.clientHeight / 2])));
    }
  };
  // Until it has been clicked, the wheel scrolls the page.
  const wheel = (event: WheelEvent): void => {
    if (!to.steers() || !canvas.matches(":focus")) return;
    event.preventDefault();
    to.zoom(scaled(event.offsetX, event.offsetY), Math.exp(-event.deltaY / 500));
  };
  canvas.addEventListener("wheel", wheel, { passive: false });
}
