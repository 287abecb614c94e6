// The demo's chat: a sidebar, one chat, and one of its topics.

import { fill, h, iconButton, ignoreDoubleClicks, patch } from "../ui/dom.js";
import { listen, setLang, t } from "../ui/page.js";
import { Composer } from "./composer.js";
import { ideas, nextStep, welcome } from "./ideas.js";
import { line, topicTile } from "./message.js";
import { arrive, go, phone, record, up } from "./navigate.js";
import { chatKind, sidebar } from "./sidebar.js";
import { account, changes, chatName, hasTopics, markSeen, messagesIn, myChats, state, update } from "./state.js";

/** @import { Chat, Message, World } from "./state.js" */
/** @import { Child } from "../ui/dom.js" */

/** A header, a list that follows its newest entry, and a composer. */
class Pane {
  header = h("header", { class: "row" });
  list = h("div", { class: "list" });
  extras = h("div", { class: "ideas" });
  #subject = "";
  #length = 0;
  /** Where the list stood when it last followed. A reader who scrolls above that is left in peace. */
  #followedAt = 0;

  /**
   * @param {string} id
   * @param {(id: string) => void} onSent
   */
  constructor(id, onSent) {
    this.composer = new Composer((sent) => {
      this.list.scrollTop = this.list.scrollHeight;
      onSent(sent);
    });
    this.node = h("section", { id, class: "pane" }, this.header, this.list, this.extras, this.composer.node);
  }

  /**
   * @param {string} subject
   * @param {Child[]} entries
   */
  show(subject, ...entries) {
    const { list } = this;
    const opened = subject !== this.#subject;
    const following = opened || list.scrollTop > this.#followedAt - 60 || list.scrollHeight - list.scrollTop - list.clientHeight < 60;
    fill(list, ...entries);
    // To follow a card as it grows would carry its Stop upwards. The style sheet keeps room for it instead.
    const streaming = !opened && list.children.length === this.#length && list.querySelector(".card.running");
    [this.#subject, this.#length] = [subject, list.children.length];
    if (!following || streaming) return;
    list.scrollTop = list.querySelector(".welcome") ? 0 : list.scrollHeight;
    this.#followedAt = list.scrollTop;
  }
}

const app = /** @type {HTMLElement} */ (document.querySelector("#app"));
const aside = h("aside");
const topicPane = new Pane("topic", () => {});
const chatPane = new Pane("chat", (id) => {
  if (myChats().some((chat) => chat.id === state.chat && hasTopics(chat))) go({ topic: id });
});

/**
 * @param {Chat} chat
 * @param {Message[]} messages
 */
function drawChat(chat, messages) {
  const members = chat.members.map((id) => account(id).name).join(t("、", ", "));
  patch(
    chatPane.header,
    iconButton("back", t("返回", "Back"), up),
    h("div", { class: "grow" }, h("h2", { class: "clip-text" }, chatName(chat)), h("small", { class: "clip-text" }, `${chatKind(chat)} · ${members}`)),
  );
  const say = (/** @type {string} */ text) => chatPane.composer.say(text);
  const onQuote = (/** @type {Message} */ m) => chatPane.composer.quote(m);
  const entries = messages
    .filter((m) => !m.topic)
    .map((m) => {
      const replies = messages.filter((reply) => reply.topic === m.id);
      return hasTopics(chat) ? topicTile(m, replies) : line(m, { replies, onQuote });
    });
  chatPane.node.classList.toggle("topics", hasTopics(chat));
  patch(chatPane.extras, entries.length > 0 && ideas(chat, say));
  const hint = chat.mode === "p2p" ? t("发消息…", "Write a message…") : t("@ 一个机器人，它才会回答…", "Mention a bot to have it answer…");
  chatPane.composer.aim(chat, "", hasTopics(chat) ? t("发起新话题…", "Start a new topic…") : hint);
  chatPane.show(chat.id, entries.length ? entries : welcome(chat, say));
}

/**
 * @param {Chat} chat
 * @param {Message[]} messages of the topic
 */
function drawTopic(chat, messages) {
  patch(
    topicPane.header,
    iconButton("back", t("返回", "Back"), up),
    h("div", { class: "grow" }, h("h2", {}, t("话题", "Topic")), h("small", { class: "clip-text" }, t("一个话题，一个 CLI 会话", "One topic, one CLI session"))),
    iconButton("close", t("关闭", "Close"), up),
  );
  patch(topicPane.extras, nextStep(chat, messages, (text, as) => topicPane.composer.say(text, as)));
  topicPane.composer.aim(chat, state.topic, t("回复话题，或输入 /help", "Reply, or type /help"));
  topicPane.show(state.topic, messages.map((m) => line(m)));
}

function draw() {
  const chat = myChats().find(({ id }) => id === state.chat) ?? myChats()[0];
  if (chat.id !== state.chat) Object.assign(state, { chat: chat.id, topic: "" });
  const messages = messagesIn(chat);
  const inTopic = messages.filter((m) => m.id === state.topic || m.topic === state.topic);
  if (!(state.browsing && phone.matches)) markSeen(chat);
  record();

  setLang(state.world.lang);
  app.dataset.front = state.browsing ? "chats" : inTopic.length ? "topic" : "chat";
  fill(app, aside, chatPane.node, inTopic.length > 0 && topicPane.node);
  patch(aside, sidebar());
  drawChat(chat, messages);
  if (inTopic.length) drawTopic(chat, inTopic);
}

/**
 * @param {string} _name
 * @param {{world: World, messages: Message[]}} news
 */
function hear(_name, { world, messages }) {
  for (const message of messages) state.messages.set(message.id, message);
  Object.assign(state, { world, connected: true });
  if (state.me) update({});
  else arrive();
}

listen(hear, () => state.me && update({ connected: false }));
ignoreDoubleClicks(); // the second half of one on Stop would open the terminal, which takes its place
changes.addEventListener("change", draw);

// A link to a chat of the demo, as /group gives, opens it in this tab.
app.addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest("a");
  if (link && link.href.startsWith(`${location.origin}/#`)) link.target = "_self";
});
