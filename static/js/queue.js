// The queue's list of what waits, and its keys. live.js keeps the entries themselves current.

import { patch } from "./patch.js";

const READING_MS = 500; // a key this soon after the choice was pressed before the offer was read
const BUTTONS = { a: ".primary", o: "[data-opens=override]", r: "[data-opens=reject]" };

const list = document.getElementById("waiting");
const title = document.title;
let chosenAt = 0;

const secondsLeft = (offer) => Number(offer.querySelector("[data-countdown]").textContent);
const isCutOff = (element) => element.closest("[data-connection^=lo]");

/** Most urgent first. */
function offers() {
  const all = [...document.querySelectorAll(".offer[data-waiting]")];
  const live = all.filter((offer) => !isCutOff(offer) && secondsLeft(offer) > 0);
  return live.sort((one, other) => secondsLeft(one) - secondsLeft(other));
}

function showList() {
  const waiting = offers();
  const several = document.querySelectorAll("[data-socket]").length > 1;
  const wanted = document.createElement("div");
  const add = (tag, textContent) => wanted.appendChild(Object.assign(document.createElement(tag), { textContent }));
  for (const offer of waiting) {
    const name = several ? offer.ariaLabel : offer.closest(".entry").querySelector("h3").textContent;
    add("button", `${name}: ${secondsLeft(offer)} ${list.dataset.seconds}`).dataset.key = offer.dataset.key;
  }
  if (document.querySelector("#live .stale, #live [data-connection^=lo]")) add("span", list.dataset.unknown);
  else if (!waiting.length) add("span", list.dataset.none);
  patch(list, wanted.innerHTML);
  document.title = waiting.length ? `(${waiting.length}) ${title}` : title;
}

function choose(offer) {
  offer?.focus({ focusVisible: true });
}

function pressKey(event) {
  const typing = event.target.closest("input, textarea, select, dialog");
  if (typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  const chosen = event.target.closest(".offer[data-waiting]");
  if (key === "n") {
    const waiting = offers();
    choose(waiting[(waiting.indexOf(chosen) + 1) % waiting.length]);
  } else if (key in BUTTONS && chosen && performance.now() - chosenAt > READING_MS) {
    event.preventDefault(); // or the letter would land in the dialog that it opens
    chosen.querySelector(BUTTONS[key])?.click();
  }
}

list.addEventListener("click", ({ target }) => {
  choose(offers().find((offer) => offer.dataset.key === target.dataset.key));
});
document.addEventListener("focusin", () => (chosenAt = performance.now()));
document.addEventListener("keydown", pressKey);
document.addEventListener("frame", showList, { capture: true });
setInterval(showList, 500);
showList();
