// Each bot's capability, its default role, and its roles for single chats.

import { h } from "../ui/dom.js";
import { call, t } from "../ui/page.js";
import { getGroups, path } from "./api.js";
import { actions, ask, button, heading, labelled, lines, select } from "./widgets.js";

/** @import { Leaf } from "../ui/dom.js" */
/** @import { Group } from "./api.js" */
/** @typedef {{chatId: string, direct?: boolean, text: string}} ChatRole */
/** @typedef {{larkAppId: string, name: string, capability: string, default: string, chats: ChatRole[]}} Cast */

/**
 * @param {Cast} bot
 * @param {unknown} chatId empty for the default role
 * @param {unknown} text empty to delete it
 */
const setRole = (bot, chatId, text) => call(path("roles", bot.larkAppId, "set"), { chatId, text });

/** @param {string} text */
const roleField = (text) =>
  labelled(
    t("角色", "Role"),
    h("textarea", { class: "field", name: "text", rows: 12, required: true }, text),
    t("从下一轮起生效，已有的话题也一样。", "It holds from the next turn, in open topics too."),
  );

/**
 * @param {string} title
 * @param {Leaf[]} fields
 * @param {(values: FormData) => Promise<unknown>} submit
 */
const edit = (title, fields, submit) => ask({ title, verb: t("保存", "Save"), done: t("已保存", "Saved") }, fields, submit);

/**
 * One text, with the buttons that edit and delete it.
 * @param {{key: string, title: string, text: string, hint?: string, field: () => Leaf, save: (text: unknown) => Promise<unknown>}} entry
 */
function row({ key, title, text, hint, field, save }) {
  const remove = () =>
    ask(
      { title: t(`删除「${title}」？`, `Delete “${title}”?`), verb: t("删除", "Delete"), done: t("已删除", "Deleted"), danger: true },
      [h("p", {}, t("删除后无法找回。", "Its text cannot be brought back."))],
      () => save(""),
    );
  return h(
    "div",
    { class: "member row wrap", "data-key": key },
    lines(title, text || hint),
    actions(
      button(text ? t("编辑…", "Edit…") : t("设置…", "Set…"), () => edit(title, [field()], (values) => save(values.get("text")))),
      Boolean(text) && button(t("删除", "Delete"), remove, "danger"),
    ),
  );
}

/**
 * @param {Cast} bot
 * @param {Group[]} free its groups that have no role yet
 */
const addRole = (bot, free) =>
  edit(
    t(`${bot.name} 在一个群里的角色`, `${bot.name}'s role in a group`),
    [labelled(t("群", "Group"), select({ name: "chat" }, free.map((group) => [group.chatId, group.name || group.chatId]))), roleField("")],
    (values) => setRole(bot, values.get("chat"), values.get("text")),
  );

/**
 * @param {Cast} bot
 * @param {Group[]} groups
 */
function panel(bot, groups) {
  const free = groups.filter((group) => group.bots.some((b) => b.larkAppId === bot.larkAppId) && !bot.chats.some((c) => c.chatId === group.chatId));
  /** @param {ChatRole} chat */
  const nameOf = ({ chatId, direct }) => groups.find((group) => group.chatId === chatId)?.name || (direct ? t(`私聊 ${chatId}`, `DM ${chatId}`) : chatId);
  return h(
    "div",
    { class: "panel group", "data-key": bot.larkAppId },
    h("header", { class: "row wrap" }, lines(bot.name, bot.larkAppId), actions(free.length > 0 && button(t("为群添加角色…", "Add a role for a group…"), () => addRole(bot, free)))),
    row({
      key: "capability",
      title: t("能力说明", "Capability"),
      text: bot.capability,
      hint: t("一句话，告诉其他机器人什么事该找它。", "One line that tells other bots what to ask it."),
      field: () => labelled(t("一句话", "One line"), h("input", { class: "field", name: "text", required: true, value: bot.capability })),
      save: (text) => call(path("roles", bot.larkAppId, "cap"), { text }),
    }),
    row({
      key: "default",
      title: t("默认角色", "Default role"),
      text: bot.default,
      hint: t("用于没有单独角色的聊天。", "For each chat that has none of its own."),
      field: () => roleField(bot.default),
      save: (text) => setRole(bot, "", text),
    }),
    bot.chats.map((chat) => row({ key: chat.chatId, title: nameOf(chat), text: chat.text, field: () => roleField(chat.text), save: (text) => setRole(bot, chat.chatId, text) })),
  );
}

/** @type {() => Promise<[Cast[], {groups: Group[]}]>} */
const load = () => Promise.all([call("api/roles"), getGroups()]);

/** @type {import("./widgets.js").Page<Awaited<ReturnType<typeof load>>>} */
export const roles = {
  title: () => t("角色", "Roles"),
  icon: "chat",
  follows: ["role"],
  load,
  draw: ([bots, { groups }]) => [heading(roles.title()), ...bots.map((bot) => panel(bot, groups))],
};
