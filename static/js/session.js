// Keeps an open page in step with its login and with the server's release, and changes the user
// without leaving the page.

const PATIENCE_MS = 15000;
const NOT_FOR_THIS_USER = [403, 404, 405];
const TOKEN = "[name=csrfmiddlewaretoken]";
const LIVE = "[data-socket], [data-refresh]";

const known = document.getElementById("alarm-banner").dataset;
let following = false;
let typed = false;

// Not a reload, which would send again the form that led to this page.
const loadAnew = () => location.replace(location.pathname + location.search);

export let loginHasEnded = false;

/** Take note of an answer to the alarm banner, which every page asks for. */
export function noteAnswer(state, headers) {
  if (state !== "lost") loginHasEnded = state === "logged-out";
  if (state !== "live") return;
  const unattended = document.querySelector(LIVE) && !document.querySelector("dialog[open]");
  if (headers.get("StoveOps-Release") !== known.release && unattended && !typed) loadAnew();
  else if (known.login && headers.get("StoveOps-Login") !== known.login) followLogin();
}

/** Fetches the page as the new user, and takes from it what belongs to a user. */
async function followLogin() {
  if (following) return;
  following = true;
  const { response, page } = (await ask(location.href)) ?? {};
  following = false;
  if (NOT_FOR_THIS_USER.includes(response?.status)) return location.assign("/");
  const login = response?.ok && page.getElementById("alarm-banner")?.dataset.login;
  if (!login) return; // the banner's next answer tries again
  const liveIds = (root) => String([...root.querySelectorAll(LIVE)].map(({ id }) => id));
  // A page that is not live is loaded anew, unless that would lose what has been typed on it.
  if (liveIds(page) !== liveIds(document) || !(liveIds(page) || typed)) return loadAnew();
  known.login = login;
  takeOver(page);
}

function takeOver(page) {
  const { value } = page.querySelector(TOKEN);
  for (const token of document.querySelectorAll(TOKEN)) token.value = value;
  for (const part of document.querySelectorAll("[data-socket]")) {
    part.dataset.socket = page.getElementById(part.id).dataset.socket;
  }
  for (const part of document.querySelectorAll("[data-per-user]")) {
    part.replaceChildren(...(page.getElementById(part.id)?.childNodes ?? []));
  }
  loginHasEnded = false;
  document.dispatchEvent(new Event("userchange"));
}

async function ask(url, options = {}) {
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(PATIENCE_MS), ...options });
    return { response, page: new DOMParser().parseFromString(await response.text(), "text/html") };
  } catch {
    return null;
  }
}

// Made anew each time, so that no password stays in the page.
function openLogin() {
  const dialog = document.getElementById("change-user").content.firstElementChild.cloneNode(true);
  dialog.addEventListener("close", () => dialog.remove());
  dialog.addEventListener("submit", (event) => logIn(event, dialog));
  dialog.querySelector("[data-closes]").addEventListener("click", () => dialog.close());
  document.body.appendChild(dialog).showModal();
}

/** Through the login page's own view, so its throttling and its audit apply. */
async function logIn(event, dialog) {
  event.preventDefault();
  const form = event.target;
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  // This page's token may be older than the last login.
  const token = (await ask(form.action))?.page.querySelector(TOKEN)?.value;
  const body = new FormData(form);
  body.set("csrfmiddlewaretoken", token);
  const answer = token && (await ask(form.action, { method: "POST", body, redirect: "manual" }));
  form.ariaBusy = null;
  if (answer?.response.type === "opaqueredirect") {
    dialog.close();
    await followLogin();
    return document.querySelector(".user")?.closest("summary").focus();
  }
  const refusal = form.querySelector("[role=alert]");
  const said = answer?.page.querySelector("main :is(.errorlist, .notice.error, [role=alert])");
  refusal.textContent = said?.textContent ?? refusal.dataset.otherwise;
  refusal.hidden = false;
  form.elements.password.value = "";
  form.elements.password.focus();
}

document.addEventListener("input", ({ target }) => (typed ||= !target.closest("dialog")));
document.addEventListener("click", (event) => {
  if (!event.target.closest("[data-change-user]") || !document.getElementById("change-user")) return;
  event.preventDefault();
  openLogin();
});
