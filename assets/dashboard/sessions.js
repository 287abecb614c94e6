// Sessions: find, watch, locate, close and resume.

import { h, outward } from "../ui/dom.js";
import { call, t } from "../ui/page.js";
import { getSessions, path } from "./api.js";
import { actions, ask, badge, button, heading, lines, look, moment, perform, redraw, reload, select, table } from "./widgets.js";

/** @import { Session } from "./api.js" */

const pageSize = 50;
const filter = { text: "", status: "open", cli: "", adopted: false, limit: pageSize };
/** @type {Set<string>} */
const picked = new Set();

/** @type {(a: Session, b: Session) => number} */
export const byActivity = (a, b) => Date.parse(b.lastActive) - Date.parse(a.lastActive);

/** @param {Session} s */
const cliOf = (s) => s.cliName ?? s.cli ?? "";

/** @param {Session} s */
function passes(s) {
  const words = [s.id, s.title, s.host, s.dir, s.branch, s.model, s.owner?.name, s.botName, cliOf(s)].join(" ").toLowerCase();
  const status = filter.status === "open" ? s.status !== "closed" : !filter.status || s.status === filter.status;
  const matches = filter.text.toLowerCase().split(/\s+/).every((word) => words.includes(word));
  return status && matches && (!filter.cli || cliOf(s) === filter.cli) && (!filter.adopted || s.foreign?.adopted);
}

/** @param {string[]} ids */
function close(ids) {
  const title = ids.length === 1 ? t("关闭这个会话？", "Close this session?") : t(`关闭 ${ids.length} 个会话？`, `Close ${ids.length} sessions?`);
  const effect = t("CLI 会结束，之后可以恢复对话。接入的 CLI 只会断开。", "The CLI ends, and the conversation can be resumed later. An adopted CLI is only disconnected.");
  ask({ title, verb: t("关闭会话", "Close"), done: t("已关闭", "Closed"), danger: true }, [h("p", {}, effect)], async () => {
    const results = await Promise.allSettled(ids.map((id) => call(path("sessions", id, "close"), {}).then(() => picked.delete(id))));
    for (const result of results) if (result.status === "rejected") throw result.reason;
  });
}

/** @param {Session} s */
const locate = (s) =>
  perform(async () => {
    const { link } = await call(path("sessions", s.id, "locate"), {});
    open(link, "_blank", "noreferrer");
  }, t("已在话题里发了一条标记", "A marker was posted in the topic"));

/** @param {Session} s */
function buttons(s) {
  const closed = s.status === "closed";
  const resume = () => perform(() => call(path("sessions", s.id, "resume"), {}), t("已恢复", "Resumed"));
  if (s.status === "failed") return actions(button(t("关闭", "Close"), () => close([s.id]), "danger"));
  return actions(
    !closed && s.terminalUrl && h("a", { class: "button", ...outward(s.terminalUrl) }, t("终端", "Terminal")),
    s.chatId && button(t("定位", "Locate"), () => locate(s)),
    closed ? !s.foreign?.adopted && button(t("恢复", "Resume"), resume) : button(t("关闭", "Close"), () => close([s.id]), "danger"),
  );
}

/**
 * @param {string} label
 * @param {boolean} checked
 * @param {() => void} toggle
 */
const checkbox = (label, checked, toggle) => h("input", { type: "checkbox", "aria-label": label, checked, onchange: () => (toggle(), redraw()) });

/** @param {Session[]} list */
export function sessionTable(list, { pickable = false, filtered = false } = {}) {
  const rows = list.map((s) => ({
    key: s.id,
    cells: [
      h(
        "div",
        { class: "row" },
        pickable && s.status !== "closed" && checkbox(t("选择", "Select"), picked.has(s.id), () => picked.delete(s.id) || picked.add(s.id)),
        lines(s.title || s.id.slice(0, 8), s.id.slice(0, 8), s.owner?.name, s.branch, s.dir),
      ),
      h(
        "div",
        { class: "row wrap badges" },
        badge(s.status),
        s.foreign?.adopted && h("span", { class: "badge grey" }, t("接入", "Adopted")),
        s.host && h("span", { class: "badge grey host", title: s.host }, t(`主机 ${s.host}`, `On ${s.host}`)),
        s.sandboxed && h("span", { class: "badge grey" }, t("沙箱", "Sandboxed")),
      ),
      lines(s.botName, cliOf(s), s.model, s.approvals && (s.approvals === "on" ? t("需要审批", "asks first") : t("跳过审批", "skips approvals"))),
      moment(s.lastActive),
      buttons(s),
    ],
  }));
  const columns = [t("会话", "Session"), t("状态", "Status"), t("机器人", "Bot"), t("最近活动", "Last active"), ""];
  const empty = filtered
    ? t("没有符合条件的会话。请换个关键词，或放宽筛选。", "No session matches. Try other words, or a wider filter.")
    : t("这里没有会话。在飞书里 @ 机器人就能开始一个。", "No sessions here. Mention a bot in Feishu to start one.");
  return table(columns, rows, empty);
}

/** @param {Session[]} all */
function filters(all) {
  /** @type {(name: "text" | "status" | "cli") => (event: any) => void} */
  const set = (name) => (event) => (Object.assign(filter, { [name]: event.target.value, limit: pageSize }), redraw(), name === "status" && reload());
  const statuses = ["working", "needs_input", "ready", "asleep", "failed", "closed"].map((status) => [status, look(status).name]);
  const clis = [...new Set([...all.map(cliOf), filter.cli])].filter(Boolean).sort();
  const placeholder = t("搜索标题、机器人、目录或 id", "Search title, bot, directory or id");
  return h(
    "div",
    { class: "filters row wrap" },
    h("input", { class: "field grow", type: "search", placeholder, value: filter.text, oninput: set("text") }),
    select({ "aria-label": t("状态", "Status"), onchange: set("status") }, [["open", t("未关闭", "Open")], ...statuses, ["", t("全部", "All")]], filter.status),
    select({ "aria-label": "CLI", onchange: set("cli") }, [["", t("所有 CLI", "Every CLI")], ...clis.map((cli) => [cli, cli])], filter.cli),
    h("label", { class: "row" }, checkbox(t("仅接入的", "Adopted only"), filter.adopted, () => (filter.adopted = !filter.adopted)), t("仅接入的", "Adopted only")),
  );
}

/** @type {import("./widgets.js").Page<Session[]>} */
export const sessions = {
  title: () => t("会话", "Sessions"),
  icon: "terminal",
  follows: ["session"],
  load: () => getSessions(filter.status === "closed" || !filter.status),
  draw(all) {
    const found = all.filter(passes).sort(byActivity);
    const shown = found.slice(0, filter.limit);
    const closable = shown.filter((s) => s.status !== "closed").map((s) => s.id);
    for (const id of picked) if (!closable.includes(id)) picked.delete(id);
    const pickAll = () => (closable.forEach((id) => picked.add(id)), redraw());
    return [
      heading(
        sessions.title(),
        h(
          "div",
          { class: "row" },
          picked.size < closable.length && button(t("全选", "Select all"), pickAll),
          picked.size > 0 && button(t(`关闭所选 (${picked.size})`, `Close selected (${picked.size})`), () => close([...picked]), "danger"),
        ),
      ),
      filters(all),
      sessionTable(shown, { pickable: true, filtered: Boolean(filter.text.trim() || filter.cli || filter.adopted || !["open", ""].includes(filter.status)) }),
      found.length > shown.length &&
        actions(button(t(`显示更多（共 ${found.length} 个）`, `Show more (${found.length} in all)`), () => ((filter.limit += pageSize), redraw()))),
    ];
  },
};
