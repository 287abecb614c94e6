// The parts that the dashboard's pages are made of.

import { h, iconButton, toast } from "../ui/dom.js";
import { attempt, lang, t } from "../ui/page.js";

/** @import { Child, IconName, Leaf } from "../ui/dom.js" */
/**
 * @template Data
 * @typedef {object} Page
 * @property {() => string} title
 * @property {IconName} [icon] without one, it has no tab of its own
 * @property {string[]} follows the events after which it is loaded again
 * @property {(id: string) => Promise<Data>} load
 * @property {(data: Data) => Leaf[]} draw
 */

/** What pages ask of the frame around them, which fills this in. */
export const frame = { draw() {}, async load() {} };
export const redraw = () => frame.draw();
export const reload = () => frame.load();

/**
 * Does what a person asked for, says how it went, and loads the page again. Its button is busy until the page shows the result.
 * @param {() => Promise<unknown>} work
 * @param {string} done
 */
export async function perform(work, done) {
  const ok = await attempt(work);
  if (ok) toast(done, "success");
  await reload();
  return ok;
}

/**
 * @param {string} label
 * @param {() => unknown} onclick
 * @param {string} look primary or danger
 */
export const button = (label, onclick, look = "") => h("button", { type: "button", class: `button ${look}`, onclick }, label);

/**
 * @param {string} title
 * @param {Child[]} actions
 */
export const heading = (title, ...actions) => h("header", { class: "row wrap" }, h("h1", { class: "grow" }, title), ...actions);

/**
 * @param {string} title
 * @param {Child[]} content
 */
export const section = (title, ...content) => h("section", {}, h("h2", {}, title), ...content);

/**
 * A main line with details under it.
 * @param {Child} first
 * @param {(string | false | undefined)[]} details
 */
export const lines = (first, ...details) =>
  h("div", { class: "lines" }, h("div", {}, first), h("small", {}, details.filter(Boolean).join(" · ")));

/** @param {Child[]} buttons */
export const actions = (...buttons) => h("div", { class: "actions row wrap" }, ...buttons);

/**
 * On a phone each row becomes a block, and each cell shows its column's name.
 * @param {string[]} columns
 * @param {{key: string, cells: Child[]}[]} rows
 * @param {string} empty what to say if there are none
 */
export function table(columns, rows, empty) {
  if (!rows.length) return h("p", { class: "panel empty" }, empty);
  return h(
    "div",
    { class: "panel" },
    h(
      "table",
      {},
      h("thead", {}, h("tr", {}, columns.map((name) => h("th", {}, name)))),
      h("tbody", {}, rows.map(({ key, cells }) => h("tr", { "data-key": key }, cells.map((cell, i) => h("td", { "data-label": columns[i] }, cell))))),
    ),
  );
}

/** @type {Record<string, [string, string, string]>} the tone and the names of sessions', tasks', runs', bots' and hosts' states */
const statuses = {
  starting: ["yellow", "启动中", "Starting"],
  working: ["blue", "工作中", "Working"],
  needs_input: ["orange", "等待输入", "Needs input"],
  limited: ["yellow", "等待额度", "Waiting for quota"],
  ready: ["green", "就绪", "Ready"],
  asleep: ["purple", "休眠", "Asleep"],
  closed: ["grey", "已关闭", "Closed"],
  active: ["green", "已启用", "Active"],
  paused: ["yellow", "已暂停", "Paused"],
  done: ["grey", "已结束", "Done"],
  ok: ["green", "已触发", "Fired"],
  error: ["red", "出错", "Error"],
  blocked: ["red", "无法运行", "Cannot run"],
  missed: ["orange", "已错过", "Missed"],
  pending: ["grey", "未开始", "Pending"],
  running: ["blue", "运行中", "Running"],
  waiting: ["orange", "等待审批", "Waiting"],
  retrying: ["yellow", "重试中", "Retrying"],
  succeeded: ["green", "成功", "Succeeded"],
  failed: ["red", "失败", "Failed"],
  cancelled: ["grey", "已取消", "Cancelled"],
  skipped: ["grey", "已跳过", "Skipped"],
  unreadable: ["red", "无法读取", "Unreadable"],
  approved: ["green", "已批准", "Approved"],
  rejected: ["red", "已驳回", "Rejected"],
  connecting: ["yellow", "连接中", "Connecting"],
  connected: ["green", "已连接", "Connected"],
  away: ["red", "连不上", "Away"],
  unused: ["grey", "未使用", "Not in use"],
  stopped: ["grey", "已停止", "Stopped"],
};

/** @param {string} status */
export function look(status) {
  const [tone, zh, en] = statuses[status] ?? ["grey", status, status];
  return { tone, name: t(zh, en) };
}

/** @param {string} status */
export const badge = (status, tone = look(status).tone) => h("span", { class: `badge ${tone}` }, look(status).name);

/** @param {import("./api.js").About} thing */
export const described = ({ description = "", descriptionZh = "" }) => t(descriptionZh || description, description || descriptionZh);

/** @param {import("./api.js").Failure} [failure] */
export const causeOf = (failure) => failure && t(failure.errorMessageZh ?? failure.errorMessage, failure.errorMessage);

/** @param {import("./api.js").Person} [person] */
export function nameOf({ id, name } = {}) {
  if (!id && name === "dashboard") return t("控制台", "Dashboard");
  if (!id && name === "shell") return t("命令行", "Command line");
  return name ?? id;
}

/** @param {string} [timeZone] */
function knownZone(timeZone) {
  try {
    return new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone;
  } catch {
    return undefined;
  }
}

/**
 * A moment: the time alone if it is today.
 * @param {string | number | undefined} time
 * @param {string} [zone] by default, or if it is not a known name, the browser's
 */
export function moment(time, zone) {
  if (!time) return "—";
  const date = new Date(time);
  const timeZone = knownZone(zone);
  const today = date.toLocaleDateString("en", { timeZone }) === new Date().toLocaleDateString("en", { timeZone });
  const day = today ? {} : /** @type {const} */ ({ month: "short", day: "numeric" });
  return date.toLocaleString(lang(), { ...day, timeZone, hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
}

/** @param {number} ms */
export function duration(ms) {
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${(ms / 1000).toFixed(1)}s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
  return `${Math.floor(seconds / 3600)}h ${Math.floor(seconds / 60) % 60}m`;
}

/**
 * @param {string} title
 * @param {Child[]} content
 */
export function dialog(title, ...content) {
  /** @type {HTMLDialogElement} */
  const node = h(
    "dialog",
    { onclose: (event) => event.target.remove() },
    h("div", { class: "row" }, h("h2", { class: "grow" }, title), iconButton("close", t("关闭", "Close"), () => node.close())),
    ...content,
  );
  document.body.append(node);
  node.showModal();
  /** @type {HTMLElement | null} */ (node.querySelector(".field"))?.focus();
  return node;
}

/**
 * A form in a dialog. It stays open, with what was typed, if submit fails.
 * @param {{title: string, verb: string, done: string, danger?: boolean}} words
 * @param {Leaf[]} fields
 * @param {(values: FormData) => Promise<unknown>} submit
 */
export function ask({ title, verb, done, danger }, fields, submit) {
  const problem = h("p", { class: "notice error", role: "alert", hidden: true });
  const confirm = h("button", { class: `button ${danger ? "danger" : "primary"}` }, verb);
  const form = h("form", { class: "stack" }, fields, problem, actions(button(t("取消", "Cancel"), () => node.close()), confirm));
  const node = dialog(title, form);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    confirm.disabled = true;
    try {
      await submit(new FormData(form));
      node.close();
      toast(done, "success");
    } catch (error) {
      [problem.hidden, problem.textContent] = [false, error instanceof Error ? error.message : String(error)];
    }
    confirm.disabled = false;
    reload();
  });
}

/**
 * @param {string} label
 * @param {Node} control
 * @param {string} [hint]
 */
export const labelled = (label, control, hint) => h("label", { class: "labelled" }, label, control, hint && h("small", {}, hint));

/**
 * @param {import("../ui/dom.js").Attributes} attributes
 * @param {string[][]} options pairs of a value and its label
 * @param {string} [chosen]
 */
export const select = (attributes, options, chosen) =>
  h("select", { class: "field", ...attributes }, options.map(([value, label]) => h("option", { value, selected: value === chosen }, label)));
