// Tokens and cost by day, bot, person and topic, and how much of each account's quota is gone.

import { h, svg } from "../ui/dom.js";
import { call, lang, t } from "../ui/page.js";
import { heading, lines, moment, redraw, reload, section, select, table } from "./widgets.js";

/** @typedef {{tokens: number, input: number, cached: number, output: number, cost: number}} Figures */
/** @typedef {Figures & {id: string, name?: string}} Row */
/** @typedef {{cli: string, bots: string[], quotas: {minutes: number, percent: number, resets: string}[], limitedUntil?: string}} Account */
/** @typedef {{zone: string, total: Figures, days: Row[], topics: Row[], people: Row[], bots: Row[], accounts: Account[]}} Report */

const mostRows = 20;
/** @type {["input" | "cached" | "output", string, string, string][]} each kind of token, with its tone and its names */
const kinds = [
  ["input", "blue", "输入", "Input"],
  ["cached", "purple", "缓存读取", "Read from cache"],
  ["output", "green", "输出", "Output"],
];

const chosen = { days: "30", measure: "tokens", day: "" };

/** @param {number} n */
const count = (n) => n.toLocaleString("en");
/** @param {number} n */
const brief = (n) => n.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 });
/** @param {number} cost */
const dollars = (cost) => (cost ? `$${cost.toFixed(cost < 0.01 ? 4 : 2)}` : "—");
/** @param {string} id */
const dayName = (id) => new Date(`${id}T12:00`).toLocaleDateString(lang(), { month: "short", day: "numeric" });
/** @param {Row} day */
const spelled = (day) => [dayName(day.id), `${count(day.tokens)} tokens`, day.cost && dollars(day.cost)].filter(Boolean).join(" · ");

/**
 * @param {string} label
 * @param {string} value
 * @param {string} detail
 */
const figure = (label, value, detail) => h("div", { class: "panel figure" }, h("span", {}, label), h("strong", {}, value), h("small", {}, detail));

/** @param {Row[]} days */
function plot(days) {
  const byCost = chosen.measure === "cost";
  const top = Math.max(...days.map((day) => (byCost ? day.cost : day.tokens)));
  const shown = days.find((day) => day.id === chosen.day) ?? days[days.length - 1];
  const columns = days.map((day, x) => {
    const parts = byCost ? [{ tone: "orange", size: day.cost }] : kinds.map(([kind, tone]) => ({ tone, size: day[kind] }));
    let y = 100;
    const stack = parts.map(({ tone, size }) => {
      const height = top && (100 * size) / top;
      return svg("rect", { class: tone, x: x + 0.14, y: (y -= height), width: 0.72, height });
    });
    const point = () => ((chosen.day = day.id), redraw());
    const slot = svg("rect", { class: day === shown ? "slot shown" : "slot", x, y: 0, width: 1, height: 100 });
    return svg("g", { "data-key": day.id, onpointerenter: point, onclick: point }, slot, stack);
  });
  const legend = byCost ? [] : kinds.map(([, tone, zh, en]) => h("span", { class: `badge ${tone}` }, t(zh, en)));
  return h(
    "div",
    { class: "panel padded stack plot" },
    h("div", { class: "row wrap" }, h("b", { class: "grow" }, spelled(shown)), legend),
    h("small", {}, byCost ? dollars(top) : brief(top)),
    svg("svg", { viewBox: `0 0 ${days.length} 100`, preserveAspectRatio: "none", role: "img", "aria-label": t("每日用量", "Usage by day") }, columns),
    h("div", { class: "row" }, h("small", { class: "grow" }, dayName(days[0].id)), h("small", {}, dayName(days[days.length - 1].id))),
  );
}

/**
 * @param {number} percent
 * @param {string} tone
 */
const bar = (percent, tone) => svg("svg", { class: `bar ${tone}` }, svg("rect", { width: `${Math.min(percent, 100)}%`, height: "100%" }));

/**
 * @param {string} title
 * @param {string} column
 * @param {Row[]} rows
 */
function ranking(title, column, rows) {
  const row = (/** @type {Row} */ r) => ({
    key: r.id,
    cells: [lines(r.name || r.id || t("终端里输入的", "Typed in the terminal")), count(r.tokens), dollars(r.cost), bar((100 * r.tokens) / (rows[0].tokens || 1), "blue")],
  });
  const more = rows.length - mostRows;
  return section(
    title,
    table([column, "Tokens", t("费用", "Cost"), ""], rows.slice(0, mostRows).map(row), ""),
    more > 0 && h("small", {}, t(`还有 ${more} 项，见 botmux usage --json`, `${more} more: see botmux usage --json`)),
  );
}

/**
 * @param {Account} account
 * @param {number} i
 */
function quotaRows({ cli, bots, quotas, limitedUntil }, i) {
  const row = (/** @type {string} */ name, /** @type {number} */ percent, /** @type {string} */ resets) => ({
    key: `${i} ${name}`,
    cells: [lines(`${cli} · ${name}`, ...bots), `${Math.round(percent)}%`, moment(resets), bar(percent, percent < 80 ? "green" : percent < 100 ? "orange" : "red")],
  });
  const rows = quotas.map(({ minutes, percent, resets }) => {
    const [hours, days] = [Math.round(minutes / 60), Math.round(minutes / 1440)];
    return row(hours < 48 ? t(`${hours} 小时`, `${hours} hours`) : t(`${days} 天`, `${days} days`), percent, resets);
  });
  return limitedUntil ? [row(t("已达用量上限", "At its usage limit"), 100, limitedUntil), ...rows] : rows;
}

/**
 * @param {"days" | "measure"} name
 * @param {string} label
 * @param {string[][]} options
 */
const choice = (name, label, options) =>
  select({ "aria-label": label, onchange: (event) => ((chosen[name] = event.target.value), reload()) }, options, chosen[name]);

/** @type {import("./widgets.js").Page<Report>} */
export const usage = {
  title: () => t("用量", "Usage"),
  icon: "chart",
  follows: ["usage", "session"],
  load: () => call(`api/usage?days=${chosen.days}`),
  draw({ total, days, bots, people, topics, accounts, zone }) {
    const today = days[days.length - 1];
    const quotas = accounts.flatMap(quotaRows);
    return [
      heading(
        usage.title(),
        choice("measure", t("指标", "Measure"), [["tokens", "Tokens"], ["cost", t("费用", "Cost")]]),
        choice("days", t("时间范围", "Period"), ["7", "30", "90", "365"].map((n) => [n, t(`近 ${n} 天`, `Last ${n} days`)])),
      ),
      h(
        "div",
        { class: "figures" },
        figure(t("今天的 tokens", "Tokens today"), brief(today.tokens), zone),
        figure(t("今天的费用", "Cost today"), dollars(today.cost), t("CLI 的估算", "The CLIs' estimate")),
        figure(t(`${days.length} 天的 tokens`, `Tokens in ${days.length} days`), brief(total.tokens), t(`输出 ${brief(total.output)}`, `${brief(total.output)} output`)),
        figure(t(`${days.length} 天的费用`, `Cost in ${days.length} days`), dollars(total.cost), t("不含未报告费用的 CLI", "Of the CLIs that report one")),
      ),
      bots.length ? plot(days) : h("p", { class: "panel empty" }, t("这段时间没有用量。", "Nothing was used in this period.")),
      quotas.length > 0 && section(t("额度", "Quota"), table([t("账号", "Account"), t("已用", "Used"), t("重置时间", "Resets"), ""], quotas, "")),
      bots.length > 0 && ranking(t("按机器人", "By bot"), t("机器人", "Bot"), bots),
      bots.length > 0 && ranking(t("按人", "By person"), t("谁", "Who"), people),
      bots.length > 0 && ranking(t("按话题", "By topic"), t("话题", "Topic"), topics),
    ];
  },
};
