// The list of chats, and who is speaking.

import { h, icon, iconButton, outward } from "../ui/dom.js";
import { attempt, call, otherLang, t, themeButton } from "../ui/page.js";
import { avatar, preview } from "./message.js";
import { go } from "./navigate.js";
import { chatName, hasTopics, messagesIn, myChats, others, state, unreadIn, update } from "./state.js";

/** @import { Chat } from "./state.js" */

/** @param {Chat} chat */
export const chatKind = (chat) =>
  chat.mode === "p2p" ? t("私聊", "Direct message") : hasTopics(chat) ? t("话题群", "Topic group") : t("普通群", "Ordinary group");

/** @param {Chat} chat */
function chatRow(chat) {
  const last = messagesIn(chat).at(-1);
  const unread = unreadIn(chat);
  return h(
    "button",
    {
      class: "chat-row row",
      "data-key": chat.id,
      "aria-current": chat.id === state.chat && "true",
      onclick: () => go({ chat: chat.id, topic: "" }),
    },
    chat.mode === "p2p"
      ? avatar(others(chat)[0])
      : h("span", { class: `avatar ${hasTopics(chat) ? "blue" : "green"}` }, icon(hasTopics(chat) ? "hash" : "people")),
    h("span", { class: "grow" }, h("strong", { class: "clip-text" }, chatName(chat)), h("small", { class: "clip-text" }, last ? preview(last) : chatKind(chat))),
    unread > 0 && h("span", { class: "unread" }, unread),
  );
}

function speakers() {
  const people = state.world.accounts.filter((a) => !a.bot);
  return h(
    "section",
    {},
    h("h3", {}, t("当前身份", "Speaking as")),
    h(
      "div",
      { class: "speakers" },
      people.map((person) =>
        h(
          "button",
          { "aria-current": person.id === state.me && "true", onclick: () => update({ me: person.id }) },
          h("strong", {}, person.name),
          h("small", {}, person.operator ? t("管理员", "Operator") : t("普通同事", "Colleague")),
        ),
      ),
    ),
  );
}

let firing = false;

/** @param {boolean} resolved */
const sendAlert = (resolved) =>
  attempt(async () => {
    const { chat } = await call("api/alert", { resolved });
    firing = !resolved;
    go({ chat, topic: chat === state.chat ? state.topic : "" });
  });

function daemon() {
  const { cli, mode, accounts } = state.world;
  const online = state.connected && accounts.every((a) => !a.bot || a.online);
  const waiting = state.connected ? t("botmux 正在启动…", "botmux is starting…") : t("演示已结束", "The demo has ended");
  const behind = {
    real: t(`真实的 ${cli}，用你自己的账号`, `The real ${cli}, on your own account`),
    mock: t(`真实的 ${cli}，接模拟模型`, `The real ${cli}, with a mock model`),
    scripted: t("脚本化的 CLI，不是真的 AI", "A scripted CLI, not a real AI"),
  };
  return h(
    "section",
    { class: "daemon" },
    h("div", { class: `light row ${online ? "green" : "orange"}` }, online ? t("botmux 运行中", "botmux is running") : waiting),
    h("small", {}, behind[mode]),
    h(
      "button",
      {
        class: "button",
        disabled: !online,
        title: t("在回答途中 kill -9 守护进程：重启后回答照样送达，且只有一次", "kill -9 the daemon in mid-turn: it restarts, and the answer still arrives, once"),
        onclick: () => attempt(() => call("api/crash", {})),
      },
      icon("zap"),
      t("让它崩溃一次", "Crash it"),
    ),
    h(
      "div",
      { class: "row" },
      h(
        "button",
        { class: "button", disabled: !online, title: t("扮演 Alertmanager。再按一次，同一张卡片上计数", "Plays Alertmanager. Press it again, and the same card counts up"), onclick: () => sendAlert(false) },
        icon("pulse"),
        t("触发告警", "Fire an alert"),
      ),
      firing && h("button", { class: "button", disabled: !online, onclick: () => sendAlert(true) }, t("恢复", "Resolve")),
    ),
  );
}

export const sidebar = () => [
  h("header", { class: "brand" }, "botmux", h("span", { class: "badge blue" }, t("演示", "demo"))),
  h("nav", { class: "grow" }, myChats().map(chatRow)),
  speakers(),
  daemon(),
  h(
    "footer",
    { class: "row" },
    h("a", { class: "row grow", ...outward("dashboard") }, icon("grid"), t("控制台", "Dashboard")),
    iconButton("globe", t("English", "中文"), () => attempt(() => call("api/lang", { lang: otherLang() }))),
    themeButton(),
  ),
];
