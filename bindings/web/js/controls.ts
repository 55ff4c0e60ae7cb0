/** A graph's parameters as form controls. Names and descriptions are only ever set as text. */

import type { Parameter, PlainValue } from "./types.js";

/** Sets the parameter, and fails if the graph refuses the value. */
type Setter = (value: PlainValue | File) => Promise<void>;

export interface Control {
  row: HTMLElement;
  show(value: PlainValue): void;
}

export function make<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  properties: Partial<HTMLElementTagNameMap[K]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[K] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function toHex(colour: number[]): string {
  const curve = (light: number): number => (light <= 0.0031308 ? 12.92 * light : 1.055 * light ** (1 / 2.4) - 0.055);
  const byte = (light: number): number => Math.round(255 * curve(Math.min(Math.max(light, 0), 1)));
  return `#${colour.slice(0, 3).map((light) => byte(light).toString(16).padStart(2, "0")).join("")}`;
}

function fromHex(hex: string): number[] {
  const shares = [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16) / 255);
  return shares.map((share) => (share <= 0.04045 ? share / 12.92 : ((share + 0.055) / 1.055) ** 2.4));
}

/** An input, with the ways from it to the whole value and back. */
interface Field {
  input: HTMLInputElement;
  read(old: PlainValue): PlainValue | File | undefined;
  show(value: PlainValue): void;
}

function field(properties: Partial<HTMLInputElement>, read: (input: HTMLInputElement, old: PlainValue) => PlainValue | File | undefined, text: (value: PlainValue) => string = String): Field {
  const input = make("input", properties);
  return { input, read: (old) => read(input, old), show: (value) => void (input.value = text(value)) };
}

function fields({ kind, range, value }: Parameter): Field[] {
  const step = kind === "integer" ? "1" : "any";
  const number = ({ valueAsNumber }: HTMLInputElement): number => valueAsNumber;
  const part = (at: number): Field =>
    field(
      { type: "number", step },
      (input, old) => (old as number[]).with(at, number(input)),
      (whole) => String((whole as number[])[at]),
    );
  switch (kind) {
    case "bool": {
      const input = make("input", { type: "checkbox" });
      return [{ input, read: () => input.checked, show: (is) => void (input.checked = is === true) }];
    }
    case "integer":
    case "scalar": {
      const typed = field({ type: "number", step }, number);
      if (!range) return [typed];
      const [min, max] = range.map(String);
      const slid = (input: HTMLInputElement): number => Number(number(input).toPrecision(step === "1" ? 12 : 3));
      return [field({ type: "range", min, max, step }, slid), typed];
    }
    case "vector":
    case "rotation":
      return Array.isArray(value) ? [0, 1, 2].map(part) : [];
    case "colour": {
      const read = (input: HTMLInputElement, old: PlainValue): number[] => [...fromHex(input.value), (old as number[])[3] ?? 1];
      return Array.isArray(value) ? [field({ type: "color" }, read, (now) => toHex(now as number[]))] : [];
    }
    case "path": {
      const input = make("input", { type: "file" });
      return [{ input, read: () => input.files?.[0], show: () => undefined }];
    }
    default:
      return typeof value === "string" ? [field({ type: "text" }, (input) => input.value)] : [];
  }
}

/** Any other value, such as a gradient's rows, as a graph file has it. */
function written(): Field {
  const read = ({ value }: HTMLInputElement): PlainValue => JSON.parse(value);
  return field({ type: "text" }, read, (value) => JSON.stringify(value));
}

export function control(parameter: Parameter, set: Setter): Control {
  const own = fields(parameter);
  const all = own.length > 0 ? own : [written()];
  const name = parameter.name.replaceAll("_", " ");
  let current = parameter.value;
  for (const { input, read } of all) {
    input.name = parameter.name;
    input.ariaLabel = name;
    const isLive = input.type === "range" || input.type === "color";
    input.addEventListener(isLive ? "input" : "change", async () => {
      try {
        const value = read(current);
        if (value !== undefined) await set(value);
        input.setCustomValidity("");
      } catch (cause) {
        input.setCustomValidity((cause as Error).message);
        input.reportValidity();
      }
    });
  }
  const show = (value: PlainValue): void => {
    current = value;
    // A slider that is being dragged may be ahead of the answers.
    for (const it of all) if (!(it.input.type === "range" && it.input.matches(":active"))) it.show(value);
  };
  show(current);
  const row = make("label", { title: parameter.description }, make("span", {}, name), ...all.map((it) => it.input));
  return { row, show };
}
