// Decisions and modes: send them, show the answer, and let no click land on an offer unseen.

import { restFocusOn } from "../patch.js";

const ARMING_MS = 1000; // longer than it takes to stop a click that is under way
const ANSWER_MS = 8000;
const PATIENCE_MS = 15000;

const act = document.getElementById("act");
const answer = document.getElementById("answer");
const live = document.getElementById("live");
const arming = new WeakMap();
let answerTimer;
let sending = false;

// Not the disabled attribute, which would take the keyboard's focus away.
document.addEventListener("click", (event) => {
  if (event.target.closest("[aria-disabled=true]")) event.preventDefault();
});

export function enableActions() {
  act.addEventListener("submit", async (event) => {
    event.preventDefault();
    const button = event.submitter;
    // Leaving auto never waits for another request.
    if (sending && !("always" in button.dataset)) return;
    showAnswer(await send(button.formAction, new FormData(act, button)));
  });
  document.addEventListener("click", ({ target, defaultPrevented }) => {
    if (defaultPrevented) return;
    if (target.dataset.opens) openDialog(target);
    else if ("closes" in target.dataset) target.closest("dialog").close();
  });
  document.getElementById("dialogs").addEventListener("submit", submitDialog);
  answer.addEventListener("click", () => (answer.hidden = true));
}

/** Make a change to the page. Buttons that it adds or moves take no click for a moment. */
export function guardButtons(change) {
  const places = () => new Map(buttons().map((it) => [it, it.getBoundingClientRect().top]));
  const before = places();
  change();
  for (const [button, top] of places()) {
    if (Math.abs(top - before.get(button)) < 1) continue;
    clearTimeout(arming.get(button));
    arming.set(button, setTimeout(arm, ARMING_MS, button));
  }
  enableButtons();
  noteEndedOffer();
}

function arm(button) {
  arming.delete(button);
  enableButtons();
}

function buttons() {
  return [...live.querySelectorAll("button:not([data-always])")];
}

function enableButtons() {
  for (const button of buttons()) {
    const connection = button.closest("[data-connection]")?.dataset.connection ?? "live";
    button.ariaDisabled = connection !== "live" || arming.has(button) ? "true" : null;
  }
}

function noteEndedOffer() {
  const form = document.querySelector("#dialogs [open] form");
  if (!form || sending) return;
  const stands = live.querySelector(`[data-action="${form.getAttribute("action")}"]`);
  form.querySelector("[data-ended]").hidden = Boolean(stands);
}

function openDialog(button) {
  const dialog = document.getElementById(`${button.dataset.opens}-dialog`);
  const form = dialog.querySelector("form");
  const panel = button.closest("[data-stove]");
  const { stove } = panel.dataset;
  if (form.dataset.stove !== stove) form.reset();
  form.dataset.stove = stove;
  form.setAttribute("action", button.dataset.action);
  for (const valve of ["gas", "air"]) {
    if (form.elements[valve]) form.elements[valve].value = button.dataset[valve] ?? "";
  }
  const offer = button.closest(".task")?.querySelector(".headline");
  form.querySelector("[data-shows=stove]").textContent = stove;
  form.querySelector("[data-shows=subject]").textContent = offer?.textContent ?? "";
  for (const notice of form.querySelectorAll(".notice")) notice.hidden = true;
  // The browser gives the focus back to the button, but the answer may have removed it by then.
  dialog.onclose = () => button.isConnected || restFocusOn(panel);
  dialog.showModal();
}

async function submitDialog(event) {
  event.preventDefault();
  if (sending) return;
  const form = event.target;
  const dialog = form.closest("dialog");
  const body = new FormData(form);
  for (const [name, token] of new FormData(act)) body.set(name, token);
  const result = await send(form.getAttribute("action"), body);
  if (result.ok || !dialog.open) {
    dialog.close();
    form.reset();
    showAnswer(result);
  } else {
    Object.assign(form.querySelector("[data-refusal]"), {
      textContent: result.text,
      hidden: false,
    });
  }
}

/** Once, and never again by itself: a request that got no answer may have moved a valve. */
async function send(url, body) {
  sending = true;
  try {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    const response = await fetch(url, { method: "POST", body, redirect: "error", signal });
    if (response.headers.get("Content-Type")?.startsWith("text/plain")) {
      return { ok: response.ok, text: await response.text() };
    }
  } catch {
    // Told below, like any other answer that is not ours.
  } finally {
    sending = false;
  }
  return { ok: false, text: act.dataset.unanswered };
}

/** A refusal stays until it is clicked away, or another answer comes. */
function showAnswer({ ok, text }) {
  clearTimeout(answerTimer);
  answer.className = `notice ${ok ? "success" : "error"}`;
  answer.hidden = false;
  answer.textContent = text;
  if (ok) answerTimer = setTimeout(() => (answer.hidden = true), ANSWER_MS);
}
