/** The gallery page: one large player, and a card for each example. It is not part of the package. */

const player = document.querySelector("floe-effect") as HTMLElementTagNameMap["floe-effect"];
const cards = document.querySelector("nav") as HTMLElement;
const names = (await (await fetch("examples.txt")).text()).match(/[^\n]+(?=\.floe)/g) ?? ([] as string[]);

function say(selector: string, text: string): void {
  for (const element of document.querySelectorAll(selector)) element.textContent = text;
}

async function play(): Promise<void> {
  const name = names.find((it) => `#${it}` === location.hash) ?? "campfire";
  const url = `examples/${name}.floe`;
  for (const card of cards.querySelectorAll("a")) card.ariaCurrent = card.hash === `#${name}` ? "page" : null;
  say("h2", name.replaceAll("_", " "));
  document.querySelector("#graph")?.setAttribute("href", url);
  player.setAttribute("src", url);
  const text = await (await fetch(url)).text();
  if (player.src !== url) return;
  say("#about", JSON.parse(text).description ?? "");
  // A graph that takes clicks is a game, and goes on for as long as it is played.
  player.toggleAttribute("loop", !/"type": "(emit_)?event"/.test(text));
}

for (const name of names) {
  const picture = Object.assign(new Image(), { src: `examples/pictures/${name}.png`, alt: "", loading: "lazy" });
  const card = Object.assign(document.createElement("a"), { href: `#${name}` });
  card.append(picture, name.replaceAll("_", " "));
  cards.append(card);
}
player.addEventListener("frame", () => {
  say("#renderer", player.drawn?.renderer === "card" ? "Drawn with WebGPU." : "Drawn on the CPU.");
  const numbers = Object.entries(player.variables).filter(([, value]) => Number.isInteger(value));
  say("#score", numbers.map(([name, value]) => `${name.replaceAll("_", " ")} ${value}`).join("   "));
});
addEventListener("hashchange", play);
await play();

export {};
