// Turns an emulator's cells into ordinary text, which a browser can wrap, scroll and select.

import { h } from "../ui/dom.js";
import { background, foreground, paletteColor } from "./emulator.js";

/** @typedef {import("@xterm/xterm").IBufferCell} Cell */
/** @typedef {import("@xterm/xterm").IBufferLine} Line */
/** @typedef {{text: string, style: string, cursor: boolean}} Run */

/** @param {number} value */
const hex = (value) => `#${value.toString(16).padStart(6, "0")}`;

/** @param {Cell} cell */
function styleOf(cell) {
  let ink = cell.isFgDefault() ? "" : (cell.isFgRGB() ? hex : paletteColor)(cell.getFgColor());
  let paper = cell.isBgDefault() ? "" : (cell.isBgRGB() ? hex : paletteColor)(cell.getBgColor());
  if (cell.isInverse()) [ink, paper] = [paper || background, ink || foreground];
  return [
    ink && `color:${ink}`,
    paper && `background:${paper}`,
    cell.isBold() && "font-weight:bold",
    cell.isItalic() && "font-style:italic",
    cell.isDim() && "opacity:.6",
    cell.isUnderline() && "text-decoration:underline",
    cell.isInvisible() && "visibility:hidden",
  ].filter(Boolean).join(";");
}

/**
 * Splits a line where its style changes, leaving out the blanks at its end.
 * @param {Line} line
 * @param {number} cursorX
 */
function runsOf(line, cursorX) {
  let end = line.length;
  while (end > cursorX + 1 && !line.getCell(end - 1)?.getChars().trim()) end--;
  /** @type {Run[]} */
  const runs = [];
  for (let x = 0; x < end; x++) {
    const cell = line.getCell(x);
    if (!cell?.getWidth()) continue;
    const run = { text: cell.getChars() || " ", style: styleOf(cell), cursor: x === cursorX };
    const last = runs.at(-1);
    if (last?.style === run.style && last.cursor === run.cursor) last.text += run.text;
    else runs.push(run);
  }
  return runs;
}

/** @param {string} text */
const withLinks = (text) =>
  text
    .split(/(https?:\/\/[!#-;=?-~]*[\w/=#-])/)
    .map((part, i) => (i % 2 ? h("a", { href: part, target: "_blank", rel: "noreferrer" }, part) : part));

/**
 * Shortens the padding and the rules with which a program fills 160 columns. Indentation stays,
 * also behind a frame or a line number, unless it pushes the text into the right half of the screen.
 * @param {Run[]} runs
 * @param {number} cols
 */
function squeeze(runs, cols) {
  const margin = /^[\s\d│┃|⎿+-]*/.exec(runs.map((run) => run.text).join(""))?.[0].length ?? 0;
  let indent = margin < cols / 2 ? margin : 0;
  return runs.map((run) => {
    const kept = run.text.slice(0, indent);
    indent -= kept.length;
    return { ...run, text: kept + run.text.slice(kept.length).replace(/ {25,}/g, "  ").replace(/([─━═╌▀▄])\1{24,}/g, "$1".repeat(8)) };
  });
}

/**
 * Returns a row for each line of the emulator, its scrollback included.
 * @param {import("@xterm/xterm").Terminal} terminal
 * @param {{wrapped: boolean, cursor: boolean}} options
 */
export function rowsOf(terminal, { wrapped, cursor }) {
  const buffer = terminal.buffer.active;
  const rows = [];
  for (let y = 0, blanks = 0; y < buffer.length; y++) {
    const line = /** @type {Line} */ (buffer.getLine(y));
    const runs = runsOf(line, cursor && y === buffer.baseY + buffer.cursorY ? buffer.cursorX : -1);
    blanks = runs.length ? 0 : blanks + 1;
    if (wrapped && blanks > 1) continue;
    const rule = /^\s*[\u2500-\u259f]{25,}\s*$/.test(line.translateToString());
    const spans = (wrapped && !rule ? squeeze(runs, terminal.cols) : runs).map(({ text, style, cursor }) =>
      h("span", { style: style || undefined, class: cursor && "cursor" }, withLinks(text)),
    );
    rows.push(h("div", { class: rule && "rule" }, spans));
  }
  return rows;
}
