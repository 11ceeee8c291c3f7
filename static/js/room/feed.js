// The socket: notices when it is dead or only silent, and never gives up on it.

const SILENCE_MS = 8000; // the server sends a frame at least every 4 s
const LOGIN_ENDED = 4401;
const RETRY_MS = [250, 1000, 2000, 4000];

export class Feed {
  #url;
  #onFrame;
  #onState;
  #socket;
  #timer;
  #failures = 0;
  #state;

  constructor(path, onFrame, onState) {
    this.#url = `${location.origin.replace(/^http/, "ws")}${path}`;
    this.#onFrame = onFrame;
    this.#onState = onState;
    this.#connect();
    // Browsers slow the timers of a hidden tab down to one a minute.
    document.addEventListener("visibilitychange", () => {
      if (!document.hidden && this.#failures) this.#connect();
    });
  }

  #connect() {
    this.#hangUp();
    this.#socket = new WebSocket(this.#url);
    this.#socket.onclose = ({ code }) => {
      if (code === LOGIN_ENDED) this.#report("logged-out");
      this.#fail();
    };
    this.#socket.onmessage = ({ data }) => {
      this.#after(SILENCE_MS, () => this.#fail());
      this.#failures = 0;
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
    if (this.#state !== "logged-out") this.#report("lost");
    this.#checkLogin();
  }

  // A refused socket gives no reason, but a page that needs a login is redirected.
  async #checkLogin() {
    const options = { method: "HEAD", redirect: "manual", signal: AbortSignal.timeout(SILENCE_MS) };
    const answer = await fetch("/", options).catch(() => null);
    if (answer?.type === "opaqueredirect" && this.#failures) this.#report("logged-out");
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
