// Draws one message: as a line of a conversation, or as a topic in a list.

import { h, icon, iconButton, outward } from "../ui/dom.js";
import { attempt, call, lang, t } from "../ui/page.js";
import { CardView, prose } from "./card.js";
import { go } from "./navigate.js";
import { account, state } from "./state.js";

/** @import { Account, Attachment, Message } from "./state.js" */

/** @param {Account} who */
export function avatar(who) {
  const tone = ["orange", "green", "blue", "purple"][state.world.accounts.indexOf(who) % 4];
  return h("span", { class: `avatar ${tone} ${who.bot ? "bot" : ""}`, "aria-hidden": "true" }, who.bot ? icon("terminal") : who.name[0]);
}

/** @param {Message} m */
export function preview(m) {
  if (m.recalled) return t("[已撤回]", "[recalled]");
  const title = m.card?.header?.title.content;
  const words = m.card?.config?.summary?.content || (m.card ? m.text.replace(/[*`#]/g, "") : m.text);
  return title || words || m.files?.[0]?.name || t("[图片]", "[image]");
}

/** @param {Message} m */
function byline(m) {
  const sender = account(m.sender);
  return h(
    "div",
    { class: "byline row" },
    h("strong", {}, sender.name),
    sender.bot && h("span", { class: "badge purple" }, t("机器人", "Bot")),
    h("small", {}, new Date(m.time).toLocaleTimeString(lang(), { hour: "2-digit", minute: "2-digit", hour12: false })),
  );
}

/** @param {Attachment} file */
const attachment = (file) =>
  file.image
    ? h("a", outward(file.url), h("img", { class: "picture", src: file.url, alt: t("图片", "Image") }))
    : h("a", { class: "file row", href: file.url, download: file.name }, icon("file"), file.name, h("small", {}, `${Math.ceil(file.size / 1024)} KB`));

/**
 * @param {Message} m
 * @param {HTMLElement | undefined} card
 */
function content(m, card) {
  if (m.recalled) return [h("small", {}, t("此消息已撤回", "This message was recalled"))];
  const quoted = state.messages.get(m.quote ?? "");
  return [
    quoted && h("small", { class: "quoted clip-text" }, `${account(quoted.sender).name}: ${preview(quoted)}`),
    card,
    m.prose && h("div", { class: "bubble plain prose" }, prose(m.prose)),
    ...(m.files ?? []).map(attachment),
  ];
}

/**
 * Nodes are drawn again only when what they show has changed.
 * @type {Map<string, {version: string, node: HTMLElement}>}
 */
const drawn = new Map();

/**
 * @param {string} key
 * @param {unknown[]} inputs
 * @param {() => HTMLElement} draw
 */
function cached(key, inputs, draw) {
  const version = [lang(), state.me, ...inputs].join();
  const old = drawn.get(key);
  if (old?.version === version) return old.node;
  const node = draw();
  drawn.set(key, { version, node });
  return node;
}

/**
 * Each person has their own view of a card, with what they have opened and typed in it.
 * @type {Map<string, CardView>}
 */
const cards = new Map();

/**
 * @param {string} key
 * @param {Message} m
 */
function cardOf(key, m) {
  if (!m.card || m.recalled) return undefined;
  const view = cards.get(state.me + key) ?? new CardView();
  cards.set(state.me + key, view);
  return view.show(m);
}

/** @param {Message[]} replies */
const replyCount = ({ length }) => t(`${length} 条回复`, `${length} ${length === 1 ? "reply" : "replies"}`);

/**
 * @param {Message} m
 * @param {{replies: Message[], onQuote: (m: Message) => void}} [topLevel] for a message outside any topic
 */
export function line(m, topLevel) {
  const open = () => go({ topic: m.id });
  const mine = m.sender === state.me;
  const key = `${topLevel ? "chat" : "topic"} ${m.id}`;
  const card = cardOf(key, m);
  return cached(key, [card ? "card" : m.revision, topLevel?.replies.length], () =>
    h(
      "article",
      { class: `message ${mine ? "mine" : ""}` },
      avatar(account(m.sender)),
      h(
        "div",
        { class: "said grow" },
        byline(m),
        content(m, card),
        Boolean(topLevel?.replies.length) &&
          h("button", { class: "replies row", onclick: open }, icon("chat"), replyCount(topLevel?.replies ?? [])),
      ),
      !m.recalled &&
        h(
          "div",
          { class: "tools" },
          topLevel && iconButton("quote", t("引用回复", "Quote"), () => topLevel.onQuote(m)),
          topLevel && iconButton("chat", t("在话题中回复", "Reply in a thread"), open),
          mine && iconButton("undo", t("撤回", "Recall"), () => attempt(() => call("api/recall", { message: m.id }))),
        ),
    ),
  );
}

/**
 * @param {Message} opener
 * @param {Message[]} replies
 */
export function topicTile(opener, replies) {
  const current = state.topic === opener.id;
  const states = [opener, ...replies].flatMap((m) => (m.state && !m.recalled ? [m.state] : []));
  const status = states.findLast(({ color }) => ["yellow", "blue", "orange"].includes(color)) ?? states.at(-1); // what still runs comes first
  return cached(`tile ${opener.id}`, [current, opener.revision, replies.length, status?.title, status?.color], () =>
    h(
      "button",
      { class: "tile", "aria-current": current && "true", onclick: () => go({ topic: opener.id }) },
      h("div", { class: "row" }, avatar(account(opener.sender)), byline(opener)),
      h("div", { class: "opening" }, opener.prose && !opener.recalled ? prose(opener.prose) : preview(opener)),
      h(
        "div",
        { class: "row" },
        h("span", { class: "grow row" }, status?.title && h("span", { class: `badge clip-text ${status.color}` }, status.title)),
        h("small", {}, replyCount(replies)),
      ),
    ),
  );
}
