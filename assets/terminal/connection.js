// The socket to the daemon, opened again for as long as the link is good.

/** @typedef {{title: string, cli: string, status: string, lang: string}} State */
/** @typedef {"read" | "claim" | "write"} Access */
/**
 * @typedef {object} Listener
 * @property {(access: Access, state: State) => void} admitted
 * @property {() => Promise<void>} confirm resolves when the person chooses to spend the link
 * @property {(event: any) => void} event
 * @property {(output: Uint8Array) => void} output
 * @property {() => void} lost
 */

const silenceLimit = 50_000; // the daemon speaks every 20 s
const longestPause = 5000;

/** @param {string} name */
const route = (name) => `${location.origin}${location.pathname}/${name}${location.search}`;

export class Connection {
  /** @type {WebSocket | undefined} */
  #socket;
  /** @type {((awake: boolean) => void) | undefined} */
  #answer;

  /** @param {Listener} listener */
  async run(listener) {
    for (let pause = 250; ; pause = Math.min(2 * pause, longestPause)) {
      const began = Date.now();
      try {
        if (!(await this.#enter(listener))) return location.reload(); // the server's page says why
        await this.#listen(listener);
      } catch {
        // The daemon or the network is away, which the header shows.
      }
      listener.lost();
      if (Date.now() - began > longestPause) pause = 250;
      await new Promise((resume) => setTimeout(resume, pause));
    }
  }

  /** @param {Listener} listener */
  async #enter(listener) {
    for (let method = "GET"; ; method = "POST") {
      const response = await fetch(route("access"), { method, signal: AbortSignal.timeout(silenceLimit) });
      if (response.status === 403) return false;
      const { access, state } = await response.json();
      listener.admitted(access, state);
      if (access !== "claim") return true;
      await listener.confirm();
    }
  }

  /** @param {Listener} listener */
  #listen(listener) {
    const socket = (this.#socket = new WebSocket(route("socket").replace(/^http/, "ws")));
    socket.binaryType = "arraybuffer";
    return new Promise((done) => {
      const end = () => {
        clearTimeout(silence);
        socket.onmessage = null;
        socket.close();
        this.#answer?.(false);
        done(undefined);
      };
      let silence = setTimeout(end, silenceLimit);
      socket.onclose = end;
      socket.onmessage = ({ data }) => {
        clearTimeout(silence);
        silence = setTimeout(end, silenceLimit);
        if (typeof data !== "string") return listener.output(new Uint8Array(data));
        const event = JSON.parse(data);
        if ("awake" in event) this.#answer?.(event.awake);
        listener.event(event);
      };
    });
  }

  get open() {
    return this.#socket?.readyState === WebSocket.OPEN;
  }

  /** @param {string} keys */
  type(keys) {
    if (this.open) this.#socket?.send(new TextEncoder().encode(keys));
  }

  /**
   * Asks whether a CLI would get keys now. If none would, the daemon starts one.
   * @returns {Promise<boolean>}
   */
  awake() {
    return new Promise((answer) => {
      if (!this.open) return answer(false);
      this.#answer = answer;
      this.#socket?.send("awake");
    });
  }

  askForScrollback() {
    if (this.open) this.#socket?.send("scrollback");
  }

  /** Starts again from the current screen. */
  drop() {
    this.#socket?.close();
  }
}
