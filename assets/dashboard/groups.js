// Which bot is in which group, and the oncall bindings. Listing costs Feishu calls, so it follows no events.

import { h, outward } from "../ui/dom.js";
import { call, t } from "../ui/page.js";
import { getBots, getGroups, path } from "./api.js";
import { actions, ask, button, heading, labelled, lines, perform, select } from "./widgets.js";

/** @import { Bot, Group } from "./api.js" */
/** @typedef {Group["bots"][number]} Member */

/** @param {Bot[]} bots */
const create = (bots) =>
  ask(
    { title: t("新建群", "New group"), verb: t("创建", "Create"), done: t("群已创建", "The group was created") },
    [
      labelled(t("群名称", "Name"), h("input", { class: "field", name: "name", required: true, maxlength: 60 })),
      ...bots.map((bot, i) => h("label", { class: "row" }, h("input", { type: "checkbox", name: "bots", value: bot.larkAppId, checked: i === 0 }), bot.name)),
      h("small", {}, t("群主是第一个机器人的所有者。", "The first bot's owner will own the group.")),
    ],
    (values) => call("api/groups", { name: values.get("name"), bots: values.getAll("bots") }),
  );

/**
 * @param {Group} group
 * @param {Bot[]} absent
 */
const addBot = (group, absent) =>
  ask(
    { title: t(`添加机器人到 ${group.name}`, `Add a bot to ${group.name}`), verb: t("添加", "Add"), done: t("已添加", "Added") },
    [labelled(t("机器人", "Bot"), select({ name: "bot" }, absent.map((bot) => [bot.larkAppId, bot.name])))],
    (values) => call(path("groups", group.chatId, "bots"), { bot: values.get("bot") }),
  );

/** @param {Group} group */
const disband = (group) =>
  ask(
    { title: t(`解散 ${group.name}？`, `Disband ${group.name}?`), verb: t("解散", "Disband"), done: t("群已解散", "The group is gone"), danger: true },
    [h("p", {}, t("群会对所有人消失，其中的会话随之关闭。此操作无法撤销。", "The group disappears for everyone, and its sessions are closed. This cannot be undone."))],
    () => call(path("groups", group.chatId, "disband"), {}),
  );

/**
 * @param {Group} group
 * @param {Member} bot
 */
function member(group, bot) {
  const oncall = (/** @type {unknown} */ dir) => call(path("groups", group.chatId, "oncall"), { bot: bot.larkAppId, dir });
  const risk = t(
    "绑定后，群里所有人都能和这个机器人对话。如果它跳过审批，他们就能以它的系统用户身份执行命令。",
    "Everyone in the group may then talk to this bot. If it skips approvals, they can run commands as its user.",
  );
  const bind = () =>
    ask(
      { title: t(`值班绑定 · ${bot.name}`, `On call · ${bot.name}`), verb: t("绑定", "Bind"), done: t("已绑定", "Bound") },
      [labelled(t("工作目录", "Working directory"), h("input", { class: "field", name: "dir", required: true, placeholder: "~/projects/api" })), h("p", { class: "notice warning" }, risk)],
      (values) => oncall(values.get("dir")),
    );
  const leave = () =>
    ask(
      { title: t(`让 ${bot.name} 退出 ${group.name}？`, `Have ${bot.name} leave ${group.name}?`), verb: t("退出", "Leave"), done: t("已退出", "It has left"), danger: true },
      [h("p", {}, t("它在这个群里的会话会被关闭。", "Its sessions in this group are closed."))],
      () => call(path("groups", group.chatId, "leave"), { bot: bot.larkAppId }),
    );
  return h(
    "div",
    { class: "member row wrap", "data-key": bot.larkAppId },
    lines([bot.name, " ", bot.oncallDir && h("span", { class: "badge orange" }, t("值班", "On call"))], bot.oncallDir),
    actions(
      bot.oncallDir ? button(t("解除值班", "Unbind"), () => perform(() => oncall(""), t("已解除", "Unbound"))) : button(t("值班绑定…", "Bind on call…"), bind),
      button(t("退群", "Leave"), leave),
    ),
  );
}

/**
 * @param {Group} group
 * @param {Bot[]} bots
 */
function groupPanel(group, bots) {
  const absent = bots.filter((bot) => !group.bots.some(({ larkAppId }) => larkAppId === bot.larkAppId));
  return h(
    "div",
    { class: "panel group", "data-key": group.chatId },
    h(
      "header",
      { class: "row wrap" },
      lines(h("a", outward(group.link), group.name || group.chatId), group.chatId),
      actions(absent.length > 0 && button(t("添加机器人…", "Add a bot…"), () => addBot(group, absent)), button(t("解散", "Disband"), () => disband(group), "danger")),
    ),
    group.bots.map((bot) => member(group, bot)),
  );
}

const load = () => Promise.all([getGroups(), getBots()]);

/** @type {import("./widgets.js").Page<Awaited<ReturnType<typeof load>>>} */
export const groups = {
  title: () => t("群组", "Groups"),
  icon: "people",
  follows: [],
  load,
  draw([list, all]) {
    const bots = all.filter((bot) => bot.state === "connected");
    return [
      heading(groups.title(), bots.length > 0 && button(t("新建群…", "New group…"), () => create(bots), "primary")),
      ...(list.warnings ?? []).map((warning, i) => h("p", { class: "notice warning" }, t(list.warningsZh?.[i] ?? warning, warning))),
      ...list.groups.map((group) => groupPanel(group, bots)),
      !list.groups.length && h("p", { class: "panel empty" }, t("机器人还没有加入任何群。", "The bots are in no group yet.")),
    ];
  },
};
