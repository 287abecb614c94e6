// The part of the page that shows the pane. The grid is the emulator itself. The
// reader covers it to show the scrollback, or the live screen wrapped for a phone.

import { h } from "../ui/dom.js";
import { fontFamily, newEmulator, openEmulator } from "./emulator.js";
import { rowsOf } from "./reader.js";

const fontSizes = { smallest: 10, wrapped: 13, largest: 16 };
const narrowWidth = 700; // px; below it the page opens wrapped
const lineHeight = 1.2; // the most that a monospaced font takes
const padding = 16;
const dragPerWheel = 24; // px
const maxUnparsed = 8 << 20;

/** @param {HTMLElement} box */
const atEnd = (box) => box.scrollHeight - box.scrollTop - box.clientHeight < 4;

function cellWidthPerFontSize() {
  const pen = /** @type {CanvasRenderingContext2D} */ (h("canvas").getContext("2d"));
  pen.font = `100px ${fontFamily}`;
  return pen.measureText("W").width / 100;
}

export class Stage {
  writable = false;
  wrapped = innerWidth < narrowWidth;
  #inScrollback = false;
  #asked = 0;
  #unparsed = 0;
  #repaint = 0;
  #grid = h("div", { id: "grid" });
  #reader = h("div", { id: "reader" });
  latest = h("button", { id: "latest", class: "button primary", hidden: true, onclick: () => this.showLatest() });

  /**
   * @param {HTMLElement} element
   * @param {import("./connection.js").Connection} connection
   */
  constructor(element, connection) {
    this.element = element;
    this.connection = connection;
    element.append(this.#grid, this.#reader, this.latest);
    this.terminal = openEmulator(this.#grid, () => this.writable);
    this.terminal.onData((keys) => this.writable && connection.type(keys));
    this.terminal.onKey(() => this.#inScrollback && this.showLatest());
    this.terminal.onWriteParsed(() => this.#repaintSoon());
    this.terminal.attachCustomWheelEventHandler(() => this.#programScrolls());
    new ResizeObserver(() => this.#layOut()).observe(element);
    document.addEventListener("selectionchange", () => this.#repaintSoon());
    this.#followGestures();
  }

  /** @param {{cols: number, rows: number}} size */
  startScreen({ cols, rows }) {
    this.terminal.write("\x18\x1bc", () => {
      this.terminal.resize(cols, rows);
      this.#layOut();
    });
  }

  /** @param {Uint8Array} output */
  write(output) {
    if (this.#unparsed > maxUnparsed) return this.connection.drop();
    this.#unparsed += output.length;
    this.terminal.write(output, () => (this.#unparsed -= output.length));
  }

  toggleWrap() {
    this.wrapped = !this.wrapped;
    this.showLatest();
  }

  showLatest() {
    if (this.#selecting) getSelection()?.removeAllRanges();
    this.#inScrollback = false;
    this.#layOut();
    this.focus();
  }

  /** On a touch screen the key bar has the keyboard. */
  focus() {
    if (this.writable && !matchMedia("(pointer: coarse)").matches) this.terminal.focus();
  }

  /** @param {string} text the scrollback and the screen, with their colours */
  showScrollback(text) {
    const { cols, rows } = this.terminal;
    const past = newEmulator({ cols, rows, scrollback: text.split("\n").length });
    past.write(`\x1b[?7l${text}`, () => {
      if (past.buffer.active.baseY > 0) {
        const fromEnd = this.wrapped ? this.#reader.scrollHeight : this.#reader.clientHeight;
        this.#inScrollback = true;
        this.#layOut();
        this.#reader.replaceChildren(...rowsOf(past, { wrapped: this.wrapped, cursor: false }));
        this.#reader.scrollTop = this.#reader.scrollHeight - Math.max(fromEnd, this.element.clientHeight) - 3 * dragPerWheel;
      }
      past.dispose();
    });
  }

  #layOut() {
    const { cols, rows } = this.terminal;
    const { clientWidth, clientHeight, classList } = this.element;
    const fit = Math.min((clientWidth - padding) / cols / cellWidthPerFontSize(), (clientHeight - padding) / rows / lineHeight);
    const fontSize = Math.max(fontSizes.smallest, Math.min(fontSizes.largest, Math.floor(fit * 2) / 2));
    this.terminal.options.fontSize = fontSize;
    this.#reader.style.fontSize = `${this.wrapped ? fontSizes.wrapped : fontSize}px`;
    this.#reader.style.setProperty("--width", `${cols}ch`);
    classList.toggle("wrapped", this.wrapped);
    classList.toggle("reading", this.wrapped || this.#inScrollback);
    this.latest.hidden = !this.#inScrollback;
    if (this.#inScrollback) return;
    this.#paint();
    if (this.#selecting) return;
    this.#scroller.scrollTop = this.#scroller.scrollHeight;
  }

  get #scroller() {
    return this.wrapped || this.#inScrollback ? this.#reader : this.#grid;
  }

  #repaintSoon() {
    if (this.#repaint) return;
    this.#repaint = setTimeout(() => {
      this.#repaint = 0;
      this.#paint();
    }, 50);
  }

  get #selecting() {
    const selection = getSelection();
    return !!selection && !selection.isCollapsed && selection.containsNode(this.#reader, true);
  }

  /** The text stands still while some of it is selected. Rows that have not changed stay, and with them a finger that is on them. */
  #paint() {
    if (!this.wrapped || this.#inScrollback) return;
    this.latest.hidden = !this.#selecting;
    if (this.#selecting) return;
    const following = atEnd(this.#reader);
    const old = [...this.#reader.children];
    const rows = rowsOf(this.terminal, { wrapped: true, cursor: this.writable });
    rows.forEach((row, i) => (old[i] ? old[i].isEqualNode(row) || old[i].replaceWith(row) : this.#reader.append(row)));
    old.slice(rows.length).forEach((row) => row.remove());
    if (following) this.#reader.scrollTop = this.#reader.scrollHeight;
  }

  /** A full-screen program keeps its own history, and asks for the mouse to scroll it. */
  #programScrolls() {
    return this.writable && !this.#inScrollback && this.terminal.modes.mouseTrackingMode !== "none";
  }

  /**
   * Takes over where the page's own scroller ends.
   * @param {boolean} up
   */
  #overscroll(up) {
    if (up ? this.#scroller.scrollTop > 0 : !atEnd(this.#scroller)) return;
    if (this.#programScrolls()) {
      this.connection.type(`\x1b[<${up ? 64 : 65};${this.terminal.cols >> 1};${this.terminal.rows >> 1}M`);
    } else if (this.#inScrollback) {
      if (!up) this.showLatest();
    } else if (up && Date.now() - this.#asked > 1000) {
      this.#asked = Date.now();
      this.connection.askForScrollback();
    }
  }

  #followGestures() {
    const passive = { passive: true, capture: true };
    this.element.addEventListener("wheel", ({ deltaY }) => {
      if (deltaY && (this.wrapped || !this.#programScrolls())) this.#overscroll(deltaY < 0);
    }, passive);
    this.element.addEventListener("touchstart", ({ target, touches }) => {
      let lastY = touches[0].clientY;
      const move = (/** @type {Event} */ event) => {
        const { touches } = /** @type {TouchEvent} */ (event);
        const dragged = touches[0].clientY - lastY;
        if (touches.length > 1 || Math.abs(dragged) < dragPerWheel) return;
        lastY += dragged;
        this.#overscroll(dragged > 0);
      };
      // A touch stays with the row on which it began, even once a repaint has removed that row.
      target?.addEventListener("touchmove", move, passive);
      for (const end of ["touchend", "touchcancel"]) {
        target?.addEventListener(end, () => target.removeEventListener("touchmove", move, passive), { once: true });
      }
    }, passive);
  }
}
