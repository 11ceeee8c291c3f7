// Asks the server again and again, and never gives up.

const EVERY_MS = 2000;
const PATIENCE_MS = 8000;
const LOST_AFTER_FAILURES = 2;

// A redirect is to the login page, and a refusal means that the user's last role has gone.
const isShutOut = (response) => response?.type === "opaqueredirect" || response?.status === 403;

/**
 * Calls `show(state, text, headers)`, where `state` is "live", or else "lost" or "logged-out" with
 * no text. `everyMs` may be a function. Gives a function that asks at once.
 */
export function poll(url, show, everyMs = EVERY_MS) {
  let failures = 0;
  let asked = 0;
  const pause = () => (typeof everyMs === "function" ? everyMs() : everyMs);
  let timer = setTimeout(ask, pause());

  async function ask() {
    clearTimeout(timer);
    const number = ++asked;
    const options = { redirect: "manual", signal: AbortSignal.timeout(PATIENCE_MS) };
    const response = await fetch(url, options).catch(() => null);
    const text = response?.ok ? await response.text().catch(() => null) : null;
    if (number !== asked) return; // a newer answer is on its way
    failures = text === null ? failures + 1 : 0;
    // Once the answer is shown, since that may change the pause, and even if showing it fails.
    queueMicrotask(() => (timer = setTimeout(ask, failures ? EVERY_MS : pause())));
    if (!failures) show("live", text, response.headers);
    else if (failures >= LOST_AFTER_FAILURES) show(isShutOut(response) ? "logged-out" : "lost");
  }

  for (const event of ["visibilitychange", "userchange"]) document.addEventListener(event, ask);
  return ask;
}
