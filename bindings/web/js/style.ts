/** The element's own look. A page reaches in through `::part(picture)` and `::part(controls)`. */
export const STYLE = `
:host { display: block; position: relative; aspect-ratio: 16 / 9; overflow: hidden; background: #15171d;
  color: #d7dae0; font: 13px system-ui, sans-serif; color-scheme: dark; accent-color: #62b8f0; }
:host([hidden]), [hidden] { display: none !important; }
canvas { position: absolute; inset: 0; width: 100%; height: 100%; outline: none; }
:host([orbit]) canvas { touch-action: none; }
form { position: absolute; inset: auto 0 0; display: flex; flex-wrap: wrap; align-items: center; gap: 6px 18px;
  box-sizing: border-box; max-height: 50%; overflow: auto; padding: 7px 10px; background: #101218c0; }
:host(:not([controls])) form { display: none; }
label { display: flex; align-items: center; gap: 6px; }
input, button { font: inherit; color: inherit; }
input[type=number], input[type=text], button { padding: 3px 6px; border: 0; border-radius: 4px; background: #ffffff1c; }
input[type=number] { width: 5em; }
input[type=range] { width: 8em; }
input[type=file] { width: 14em; }
button { min-width: 4.6em; cursor: pointer; }
output { min-width: 2.6em; font-variant-numeric: tabular-nums; opacity: 0.7; }
pre { position: absolute; inset: 0 0 auto; margin: 0; padding: 12px; max-height: 70%; overflow: auto;
  white-space: pre-wrap; color: #ffb4a8; background: #101218e0; }
`;
