// xterm.js as this page needs it: colours, wide characters, links and the clipboard.

import { Unicode11Addon } from "../third_party/xterm/addon-unicode11.mjs";
import { WebLinksAddon } from "../third_party/xterm/addon-web-links.mjs";
import { Terminal } from "../third_party/xterm/xterm.mjs";

export const fontFamily = getComputedStyle(document.documentElement).getPropertyValue("--mono");
export const foreground = "#e6e9f0";
export const background = "#0f1218";

const named = {
  black: "#2b3240", red: "#ff7b82", green: "#4fd08b", yellow: "#ecc452",
  blue: "#7ba2ff", magenta: "#c79bff", cyan: "#5ad0e0", white: "#ccd2de",
  brightBlack: "#7c869a", brightRed: "#ff9fa4", brightGreen: "#83e6b0", brightYellow: "#f7dc8a",
  brightBlue: "#a4bfff", brightMagenta: "#dbbdff", brightCyan: "#8fe4ef", brightWhite: "#ffffff",
};

/** @param {number} index in the palette of 256 */
export function paletteColor(index) {
  if (index < 16) return Object.values(named)[index];
  const cube = (/** @type {number} */ step) => (Math.floor((index - 16) / step) % 6) * 40;
  const levels = index < 232 ? [36, 6, 1].map((step) => cube(step) && cube(step) + 55) : Array(3).fill(8 + (index - 232) * 10);
  return `rgb(${levels.join(" ")})`;
}

/** @typedef {import("@xterm/xterm").IUnicodeVersionProvider} Widths */

const zeroWidthJoiner = 0x200d;
// xterm.js packs what it knows of a character into bits, of which the higher ones are ours.
const bits = { joins: 1, width: 6, afterJoiner: 8 };

/**
 * Keeps emoji that a joiner ties together in one cell, as the pane does. Otherwise the two disagree about all columns after it.
 * @param {Widths} widths
 * @returns {Widths}
 */
const joiningEmoji = (widths) => ({
  version: widths.version,
  wcwidth: (character) => widths.wcwidth(character),
  charProperties(character, preceding) {
    if (preceding & bits.afterJoiner && /\p{Extended_Pictographic}/u.test(String.fromCodePoint(character))) return (preceding & bits.width) | bits.joins;
    return widths.charProperties(character, preceding) | (character === zeroWidthJoiner ? bits.afterJoiner : 0);
  },
});

/** @param {import("@xterm/xterm").ITerminalOptions & import("@xterm/xterm").ITerminalInitOnlyOptions} options */
export function newEmulator(options) {
  const theme = { ...named, foreground, background, cursor: foreground };
  const terminal = new Terminal({ allowProposedApi: true, fontFamily, theme, scrollback: 0, ...options });
  const register = (/** @type {Widths} */ widths) => terminal.unicode.register(joiningEmoji(widths));
  new Unicode11Addon().activate(/** @type {any} */ ({ unicode: { register } }));
  terminal.unicode.activeVersion = "11";
  return terminal;
}

/**
 * The emulator that shows the pane. Its scrollback is the pane's, which is fetched when wanted.
 * @param {HTMLElement} parent
 * @param {() => boolean} writable
 */
export function openEmulator(parent, writable) {
  const terminal = newEmulator({ cols: 160, rows: 50, macOptionClickForcesSelection: true });
  terminal.loadAddon(new WebLinksAddon());
  terminal.open(parent);

  // For a reader the mouse selects text, whatever the program asks for.
  const isMouseMode = (/** @type {number | number[]} */ mode) => [1000, 1002, 1003].includes(Number(mode));
  terminal.parser.registerCsiHandler({ prefix: "?", final: "h" }, (modes) => !writable() && modes.every(isMouseMode));
  terminal.parser.registerOscHandler(52, (request) => {
    const encoded = request.slice(request.indexOf(";") + 1);
    if (writable() && /^[\w+/]+=*$/.test(encoded)) {
      copy(new TextDecoder().decode(Uint8Array.from(atob(encoded), (c) => c.charCodeAt(0))));
    }
    return true;
  });
  // Returning false leaves a key to the browser, which then copies or pastes.
  terminal.attachCustomKeyEventHandler(({ ctrlKey, key }) => {
    return writable() && !(ctrlKey && (key === "v" || (key === "c" && terminal.hasSelection())));
  });
  return terminal;
}

/** @param {string} text */
function copy(text) {
  if (navigator.clipboard) return void navigator.clipboard.writeText(text).catch(() => {});
  // Plain HTTP has no clipboard API.
  const supply = (/** @type {ClipboardEvent} */ event) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
    event.stopPropagation();
  };
  document.addEventListener("copy", supply, true);
  document.execCommand("copy");
  document.removeEventListener("copy", supply, true);
}
