// The socket: notices when it is dead or only silent, and never gives up on it.

import { loginHasEnded } from "./session.js";

const SILENCE_MS = 8000; // the server sends a frame at least every 4 s
const WITHDRAWN = [4401, 4403]; // by a logout, a revocation, or a change of user or roles
const RETRY_MS = [250, 1000, 2000, 4000];

export class Feed {
  #path;
  #onFrame;
  #onState;
  #socket;
  #timer;
  #failures = 0;
  #withdrawn = false;
  #state;

  /** `path` is a function, since a new user may be shown another screen. */
  constructor(path, onFrame, onState) {
    this.#path = path;
    this.#onFrame = onFrame;
    this.#onState = onState;
    this.#connect();
    document.addEventListener("userchange", () => this.#connect());
    // Browsers slow the timers of a hidden tab down to one a minute.
    document.addEventListener("visibilitychange", () => {
      if (!document.hidden && this.#failures) this.#connect();
    });
  }

  #connect() {
    this.#hangUp();
    this.#socket = new WebSocket(location.origin.replace(/^http/, "ws") + this.#path());
    this.#socket.onclose = ({ code }) => {
      // After a change of user or of roles, the next socket is let in, and nothing need be said.
      this.#withdrawn ||= WITHDRAWN.includes(code);
      if (WITHDRAWN.includes(code)) this.#connect();
      else this.#fail();
    };
    this.#socket.onmessage = ({ data }) => {
      this.#after(SILENCE_MS, () => this.#fail());
      this.#failures = 0;
      this.#withdrawn = false;
      this.#onFrame(JSON.parse(data));
      this.#report("live");
    };
    this.#after(SILENCE_MS, () => this.#fail());
  }

  #fail() {
    this.#hangUp();
    const wait = RETRY_MS[Math.min(this.#failures++, RETRY_MS.length - 1)];
    // At random, so that a room of screens does not return to a restarted server all at once.
    this.#after(wait * (0.5 + Math.random() / 2), () => this.#connect());
    // A refused socket gives no reason, but the alarm banner's request does.
    this.#report(loginHasEnded || this.#withdrawn ? "logged-out" : "lost");
  }

  #hangUp() {
    if (!this.#socket) return;
    this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
  }

  #after(ms, then) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(then, ms);
  }

  #report(state) {
    if (state !== this.#state) this.#onState((this.#state = state));
  }
}
