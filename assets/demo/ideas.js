// Things to try, and what an empty chat says about itself.

import { h } from "../ui/dom.js";
import { t } from "../ui/page.js";
import { account, hasTopics, others, state } from "./state.js";

/** @import { Chat, Message } from "./state.js" */

/** @param {Chat} chat */
function suggestions(chat) {
  const bot = others(chat).find((a) => a.bot);
  if (!bot) return [];
  const mention = chat.mode === "p2p" ? "" : `@${bot.name} `;
  return state.world.ideas.filter(({ only }) => !only || only === chat.mode).map((idea) => ({ ...idea, message: mention + idea.prompt }));
}

/**
 * @param {Chat} chat
 * @param {(text: string) => unknown} say
 */
export const ideas = (chat, say) =>
  suggestions(chat).map((idea) => h("button", { title: idea.about, "data-key": idea.message, onclick: () => say(idea.message) }, `${idea.emoji} ${idea.title}`));

/**
 * The next step of the idea that opened a topic, if it has steps.
 * @param {Chat} chat
 * @param {Message[]} messages of the topic
 * @param {(text: string, as?: string) => unknown} say
 */
export function nextStep(chat, messages, say) {
  const walk = suggestions(chat).find((idea) => idea.then && messages[0].text.endsWith(idea.prompt));
  const said = messages.filter((m) => !account(m.sender).bot);
  const step = walk?.then?.find(({ prompt }) => !said.some((m) => m.text.endsWith(prompt)));
  const message = walk && step && walk.message.replace(walk.prompt, step.prompt);
  return message && h("button", { "data-key": message, onclick: () => say(message, step.as) }, `${step.emoji} ${step.title}`);
}

/** @param {Chat} chat */
function introduction(chat) {
  if (chat.mode === "p2p") return [t("私聊不用 @", "No @ needed here"), t("每条新消息都是一个新会话，回复在它的话题里。", "Each new message starts a session, which answers in a thread under it.")];
  if (!hasTopics(chat)) return [t("整个群共用一个会话", "One session for the whole group"), t("@ 机器人来提问；以 /t 开头则另开一个话题。", "Mention a bot to talk to it. Begin with /t to open a topic of its own.")];
  return [
    t("在聊天里驱动你的编程 CLI", "Drive your coding CLI from a chat"),
    t(
      "这个页面扮演飞书，背后是真正的 botmux 守护进程。每个话题都有自己的 CLI 会话。挑一个试试：",
      "This page stands in for Feishu; behind it runs the real botmux daemon. Each topic gets a CLI session of its own. Pick something to try:",
    ),
  ];
}

/**
 * @param {Chat} chat
 * @param {(text: string) => unknown} say
 */
export function welcome(chat, say) {
  const [title, text] = introduction(chat);
  const tiles = suggestions(chat).map((idea) =>
    h("button", { onclick: () => say(idea.message) }, h("span", {}, idea.emoji), h("strong", {}, idea.title), h("small", {}, idea.about)),
  );
  return h("div", { class: "welcome" }, h("h1", {}, title), h("p", {}, text), h("div", {}, tiles));
}
