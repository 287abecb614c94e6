// Draws one file of a change.

import { h } from "../ui/dom.js";
import { t } from "../ui/page.js";
import { highlighter } from "./highlight.js";
import { changedWords } from "./words.js";

/** @typedef {import("./highlight.js").Span} Span */
/** @typedef {{old?: number, new?: number, text: string, noNewline?: boolean}} Line an added one has no old number, a removed one no new */
/** @typedef {{heading?: string, lines: Line[]}} Hunk */
/**
 * @typedef {object} File
 * @property {string} path
 * @property {string} [oldPath]
 * @property {string} status
 * @property {string} [kind]
 * @property {string} [oldMode]
 * @property {string} [mode]
 * @property {number} added
 * @property {number} deleted
 * @property {Hunk[]} [hunks]
 * @property {boolean} [cut]
 */
/** @typedef {(row: HTMLElement, path: string, line: Line) => Node | undefined} Dress returns what goes below the row */

/** @param {{added: number, deleted: number}} counted */
export const figures = ({ added, deleted }) =>
  h("span", { class: "figures" }, h("span", { class: "green" }, `+${added}`), " ", h("span", { class: "red" }, `−${deleted}`));

/** @param {File} file */
export const lineCount = (file) => (file.hunks ?? []).reduce((sum, hunk) => sum + hunk.lines.length, 0);

/**
 * Cuts a line wherever a span begins or ends.
 * @param {string} text
 * @param {Span[]} spans
 */
function paint(text, spans) {
  const cuts = [...new Set([0, text.length, ...spans.flatMap((span) => [span.from, span.to])])].sort((a, b) => a - b);
  return cuts.slice(1).map((to, i) => {
    const kinds = spans.filter((span) => span.from <= cuts[i] && to <= span.to).map((span) => span.kind);
    const part = text.slice(cuts[i], to);
    return kinds.length ? h(kinds.includes("changed") ? "mark" : "span", { class: kinds.join(" ") }, part) : part;
  });
}

/**
 * Characters that reorder or hide text could make a line read as something else.
 * @param {string} text
 */
const visible = (text) =>
  text.replace(/\r$/, "").replace(/(?!\t)[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (c) => `‹U+${c.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}›`);

/**
 * @param {File} file
 * @param {Hunk} hunk
 * @param {Dress} dress
 */
function drawHunk(file, hunk, dress) {
  const lines = hunk.lines.map((line) => ({ ...line, text: visible(line.text) }));
  const [before, after, words] = [highlighter(file.oldPath ?? file.path), highlighter(file.path), changedWords(lines)];
  const rows = lines.flatMap((line) => {
    const colours = [line.old ? before(line.text) : [], line.new ? after(line.text) : []][line.new ? 1 : 0];
    const [kind, sign] = !line.old ? ["added", "+"] : !line.new ? ["removed", "−"] : ["", ""];
    const row = h("div", { class: `line ${kind}` },
      h("span", { class: "number" }, line.new ?? line.old),
      h("span", { class: "sign" }, sign),
      h("code", {}, paint(line.text, [...colours, ...(words.get(line) ?? [])]),
        line.noNewline && h("small", { class: "ending" }, t("（末尾没有换行）", "(no newline at the end)"))));
    return [row, dress(row, file.path, line)];
  });
  const atTop = (lines[0]?.old || lines[0]?.new) === 1;
  return h("div", { class: "hunk" }, !atTop && h("div", { class: "heading clip-text" }, "⋯ ", hunk.heading), rows);
}

/** @param {File} file */
function badges(file) {
  /** @type {Record<string, [string, string]>} */
  const known = {
    added: [t("新增", "new"), "green"],
    deleted: [t("删除", "deleted"), "red"],
    renamed: [t("改名", "renamed"), "blue"],
    binary: [t("二进制", "binary"), "grey"],
    large: [t("过大", "too large"), "orange"],
    symlink: [t("符号链接", "link"), "grey"],
    submodule: [t("子模块", "submodule"), "grey"],
  };
  return [file.status, file.kind ?? ""].filter((key) => key in known).map((key) => h("span", { class: `badge ${known[key][1]}` }, known[key][0]));
}

/** @param {File} file */
function remarks(file) {
  return [
    file.oldMode && file.mode && file.oldMode !== file.mode && t(`权限：${file.oldMode} → ${file.mode}`, `Mode: ${file.oldMode} → ${file.mode}`),
    file.kind === "large" && t("超过 8 MB 或无法读取，快照里没有它的内容。", "It has over 8 MB or cannot be read, so the snapshots do not hold it."),
    file.kind !== "large" && !file.hunks && !file.cut && t("没有可显示的行。", "There are no lines to show."),
    file.cut && t("这个文件没有显示完。完整内容见话题里的补丁文件。", "There is more of this file. The patch file in the topic has all of it."),
  ].map((text) => text && h("p", { class: "remark muted" }, text));
}

/**
 * Its lines are drawn when it is first opened.
 * @param {File} file
 * @param {boolean} open
 * @param {Dress} dress
 */
export function drawFile(file, open, dress) {
  const name = visible(file.oldPath ? `${file.oldPath} → ${file.path}` : file.path);
  const summary = h("summary", { class: "row" }, h("span", { class: "path grow" }, name), badges(file), file.added + file.deleted > 0 && figures(file));
  const box = h("details", { class: "file", open }, summary);
  const widest = Math.max(0, ...(file.hunks?.at(-1)?.lines ?? []).map((line) => line.new ?? line.old ?? 0));
  box.style.setProperty("--digits", String(String(widest).length));
  const drawLines = () => {
    if (box.open && box.childElementCount === 1) box.append(h("div", {}, (file.hunks ?? []).map((hunk) => drawHunk(file, hunk, dress)), remarks(file)));
  };
  box.addEventListener("toggle", drawLines);
  drawLines();
  return box;
}
