// Webhooks, and what came of each recent event.

import { h, toast } from "../ui/dom.js";
import { attempt, call, t } from "../ui/page.js";
import { getBots, getGroups, getWorkflows, path } from "./api.js";
import { actions, ask, button, dialog, heading, labelled, lines, moment, perform, reload, section, select, table } from "./widgets.js";

/**
 * @typedef {object} Webhook
 * @property {string} id
 * @property {string} name
 * @property {string} bot
 * @property {string} botName
 * @property {string} [chatId]
 * @property {string[]} [allowChats]
 * @property {string} [workingDir]
 * @property {string} [prompt]
 * @property {string} [workflow]
 * @property {string[]} [mention]
 * @property {string[]} [filters]
 * @property {string} [groupBy]
 * @property {number} [investigations]
 * @property {string} [verify]
 * @property {boolean} [paused]
 * @property {{count: number, last: string, status: number}} [refused]
 */
/** @typedef {{id: string, source: string, received: string, title: string, state: string, note?: string, noteZh?: string, answer?: string, retries?: number, sessionId?: string, runId?: string}} Delivery */

/** @type {Record<string, [string, string, string]>} */
const states = {
  accepted: ["yellow", "已接收", "Accepted"],
  running: ["blue", "调查中", "Running"],
  answered: ["green", "已回答", "Answered"],
  failed: ["red", "失败", "Failed"],
  stopped: ["grey", "已停止", "Stopped"],
  workflow: ["purple", "已启动工作流", "Workflow started"],
  repeat: ["grey", "重复", "Repeat"],
  resolved: ["green", "已恢复", "Resolved"],
  filtered: ["grey", "已过滤", "Filtered"],
  ignored: ["grey", "已忽略", "Ignored"],
  summed: ["orange", "计入风暴", "Summed up"],
};

/** The id of the webhook whose deliveries are shown; empty for all. */
let only = "";

/** @param {{url: string, secret: string}} address */
function showAddress({ url, secret }) {
  /** @type {(label: string, value: string) => HTMLElement} */
  const copyable = (label, value) => {
    const box = h("textarea", { class: "field", readonly: true, rows: 2, onfocus: (event) => event.target.select() }, value);
    const copy = async () => {
      box.select();
      // Over plain HTTP there is no clipboard to write to, and the selection must do.
      if (navigator.clipboard && (await attempt(() => navigator.clipboard.writeText(value)))) toast(t("已复制", "Copied"), "success");
    };
    return h("div", { class: "stack" }, labelled(label, box), actions(button(t("复制", "Copy"), copy)));
  };
  dialog(
    t("Webhook 地址", "The webhook's address"),
    h(
      "div",
      { class: "stack" },
      h("p", { class: "notice warning" }, t("密钥只显示这一次。拿到它的人都能向机器人发事件。", "The secret is shown only now. Whoever has it can send the bot events.")),
      copyable(t("地址", "Address"), url),
      copyable(t("密钥（GitHub 的 Secret、GitLab 的 Secret token）", "Secret (for GitHub's Secret or GitLab's Secret token)"), secret),
    ),
  );
}

/** @param {Webhook} [hook] without one, it adds one */
async function edit(hook) {
  const [bots, groups, workflows] = await Promise.all([getBots(), getGroups().then((list) => list.groups, () => []), getWorkflows()]);
  /** @type {(name: string, value: string | number | undefined, more?: import("../ui/dom.js").Attributes) => HTMLElement} */
  const input = (name, value, more) => h("input", { class: "field", name, value, autocomplete: "off", ...more });
  /** @type {(name: string, value?: string, placeholder?: string) => HTMLElement} */
  const area = (name, value, placeholder) => h("textarea", { class: "field", name, rows: 2, placeholder }, value);
  const chats = groups.map((group) => [group.chatId, group.name || group.chatId]);
  if (hook && !chats.some(([id]) => id === hook.chatId)) chats.unshift([hook.chatId ?? "", hook.chatId ?? "—"]);
  const runs = [...new Set([hook?.workflow ?? "", ...workflows.map(({ name }) => name)])].filter(Boolean).map((name) => [name, t(`工作流 ${name}`, `The workflow ${name}`)]);
  const proofs = [["", t("令牌或签名", "A token or a signature")], ["signature", t("只认签名", "Only a signature")], ["token", t("只认令牌", "Only a token")]];
  const fields = [
    labelled(t("名称", "Name"), input("name", hook?.name, { required: true, maxlength: 60, placeholder: "alertmanager" })),
    labelled(t("机器人", "Bot"), select({ name: "bot" }, bots.map((bot) => [bot.larkAppId, bot.name]), hook?.bot)),
    labelled(t("群", "Chat"), chats.length ? select({ name: "chatId" }, chats, hook?.chatId) : input("chatId", "", { required: true, placeholder: "oc_…" })),
    labelled(t("每个事件启动", "Each event starts"), select({ name: "workflow" }, [["", t("一轮对话", "A turn")], ...runs], hook?.workflow)),
    labelled(t("提示词", "Prompt"), area("prompt", hook?.prompt, t("默认：只调查，不修改", "By default: investigate, and change nothing"))),
    labelled(t("回答时 @", "The answer mentions"), input("mention", hook?.mention?.join(", "), { placeholder: "ann@example.com" })),
    h(
      "details",
      {},
      h("summary", {}, t("过滤、分组等", "Filters, grouping and more")),
      h(
        "div",
        { class: "stack" },
        labelled(t("过滤条件", "Filters"), area("filters", hook?.filters?.join("\n"), "commonLabels.severity=critical"), t("每行一条，须全部满足。也可用 != =~ !~", "One on each line; all must hold. Also != =~ !~")),
        labelled(t("按字段合并重复", "Group repeats by"), input("groupBy", hook?.groupBy, { placeholder: "groupKey" })),
        labelled(t("每 10 分钟最多调查", "Investigations in 10 minutes"), input("investigations", hook?.investigations, { type: "number", min: 1, placeholder: "5" })),
        labelled(t("工作目录", "Working directory"), input("workingDir", hook?.workingDir, { placeholder: "~/projects/api" })),
        labelled(t("验证方式", "Proof of the secret"), select({ name: "verify" }, proofs, hook?.verify)),
      ),
    ),
  ];
  const words = hook
    ? { title: t(`修改 ${hook.name}`, `Edit ${hook.name}`), verb: t("保存", "Save"), done: t("已保存", "Saved") }
    : { title: t("新建 webhook", "New webhook"), verb: t("创建", "Create"), done: t("已创建", "Created") };
  ask(words, fields, async (values) => {
    const text = (/** @type {string} */ name) => String(values.get(name));
    const typed = { ...Object.fromEntries(values), mention: [text("mention")], filters: text("filters").split(/\r?\n/), investigations: Number(text("investigations")) };
    if (hook) await call(path("webhooks", hook.id, "edit"), { ...hook, ...typed });
    else showAddress(await call("api/webhooks", typed));
  });
}

/** @param {Webhook} hook */
function hookRow(hook) {
  /** @type {(verb: string, body?: object) => Promise<any>} */
  const post = (verb, body = {}) => call(path("webhooks", hook.id, verb), body);
  const rotate = () =>
    ask(
      { title: t(`更换 ${hook.name} 的密钥？`, `Give ${hook.name} a new secret?`), verb: t("更换", "Rotate"), done: t("已更换", "Rotated"), danger: true },
      [h("p", {}, t("旧地址立即失效，发送方需要改用新的。", "The old address stops at once, so its senders need the new one."))],
      async () => showAddress(await post("rotate")),
    );
  const remove = () =>
    ask(
      { title: t(`删除 ${hook.name}？`, `Remove ${hook.name}?`), verb: t("删除", "Remove"), done: t("已删除", "Removed"), danger: true },
      [h("p", {}, t("它的地址立即失效。已有的话题不受影响。", "Its address stops at once. Its topics stay."))],
      () => post("remove").then(() => (only = "")),
    );
  const pause = () => perform(() => post("edit", { ...hook, paused: !hook.paused }), hook.paused ? t("已恢复", "Resumed") : t("已暂停", "Paused"));
  const { refused } = hook;
  return {
    key: hook.id,
    cells: [
      lines(hook.name, hook.id, hook.workflow ?? hook.prompt, ...(hook.filters ?? [])),
      lines(
        h("span", { class: `badge ${hook.paused ? "yellow" : "green"}` }, hook.paused ? t("已暂停", "Paused") : t("已启用", "Active")),
        refused && t(`已拒绝 ${refused.count} 次，最近 ${moment(refused.last)}（${refused.status}）`, `${refused.count} refused, last at ${moment(refused.last)} (${refused.status})`),
      ),
      lines(hook.botName, hook.chatId ?? hook.allowChats?.join(", ")),
      actions(
        button(t("测试", "Test"), () => perform(() => post("test"), t("测试事件已发出", "A test event was sent"))),
        button(t("修改…", "Edit…"), () => attempt(() => edit(hook))),
        button(hook.paused ? t("恢复", "Resume") : t("暂停", "Pause"), pause),
        button(t("换密钥", "Rotate"), rotate),
        button(t("删除", "Remove"), remove, "danger"),
      ),
    ],
  };
}

/** @param {Delivery} d */
function deliveryRow(d) {
  const [tone, zh, en] = states[d.state] ?? ["grey", d.state, d.state];
  const locate = () => attempt(async () => open((await call(path("sessions", d.sessionId ?? "", "locate"), {})).link, "_blank", "noreferrer"));
  return {
    key: d.id,
    cells: [
      lines(d.title, d.answer),
      lines(h("span", { class: `badge ${tone}` }, t(zh, en)), d.note && t(d.noteZh ?? d.note, d.note), !!d.retries && t(`重发 ${d.retries} 次`, `retries: ${d.retries}`)),
      d.source,
      moment(d.received),
      actions(d.runId && h("a", { class: "button", href: `#run/${encodeURIComponent(d.runId)}` }, t("查看运行", "Open the run")), d.sessionId && button(t("定位", "Locate"), locate)),
    ],
  };
}

/** @returns {Promise<[Webhook[], Delivery[]]>} */
async function load() {
  const hooks = /** @type {Webhook[]} */ (await call("api/webhooks"));
  if (!hooks.some(({ id }) => id === only)) only = "";
  return [hooks, await call(`api/deliveries?webhook=${encodeURIComponent(only)}`)];
}

/** @type {import("./widgets.js").Page<[Webhook[], Delivery[]]>} */
export const alerts = {
  title: () => t("告警", "Alerts"),
  icon: "zap",
  follows: ["webhook", "delivery"],
  load,
  draw: ([hooks, deliveries]) => [
    heading(alerts.title(), button(t("新建 webhook…", "New webhook…"), () => attempt(edit), "primary")),
    table(
      ["Webhook", t("状态", "State"), t("机器人和群", "Bot and chat"), ""],
      hooks.map(hookRow),
      t("还没有 webhook。建一个，告警和 CI 就能自己开话题。", "No webhooks yet. With one, alerts and CI open topics by themselves."),
    ),
    section(
      t("最近的事件", "Recent deliveries"),
      hooks.length > 1 &&
        h(
          "div",
          { class: "row" },
          select({ "aria-label": t("来源", "Source"), onchange: (event) => ((only = event.target.value), reload()) }, [["", t("全部来源", "Every source")], ...hooks.map(({ id, name }) => [id, name])], only),
        ),
      table([t("事件", "Event"), t("结果", "What came of it"), t("来源", "Source"), t("时间", "Time"), ""], deliveries.map(deliveryRow), t("还没有收到事件。", "Nothing has come yet.")),
    ),
  ],
};
