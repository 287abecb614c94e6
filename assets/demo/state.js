// What the server has told the page, and where the reader is.

/** @typedef {string | {tag: keyof HTMLElementTagNameMap, class?: string, href?: string, start?: string, children?: Prose[]}} Prose */
/** @typedef {{id: string, name: string, bot: boolean, operator: boolean, online: boolean}} Account */
/** @typedef {{id: string, name: string, mode: string, members: string[]}} Chat */
/** @typedef {{emoji: string, title: string, about: string, prompt: string, only?: string, as?: string, then?: Idea[]}} Idea */
/** @typedef {{name: string, url: string, size: number, image: boolean}} Attachment */
/**
 * @typedef {object} Message
 * @property {string} id
 * @property {number} revision
 * @property {string} chat
 * @property {string} sender
 * @property {number} time
 * @property {string} text
 * @property {string} [topic] the opener, of a reply in a topic
 * @property {string} [quote]
 * @property {boolean} [recalled]
 * @property {Prose[]} [prose]
 * @property {any} [card] in Feishu's form, with `prose` beside Markdown and `control` on each control
 * @property {Attachment[]} [files]
 * @property {{title: string, color: string}} [state] what it says of its topic's session or run; without a title, that none is known
 */
/** @typedef {{lang: string, cli: string, ideas: Idea[], mode: "real" | "mock" | "scripted", accounts: Account[], chats: Chat[]}} World */

export const state = {
  /** @type {World} */
  world: { lang: "zh", cli: "", ideas: [], mode: "scripted", accounts: [], chats: [] },
  /** @type {Map<string, Message>} oldest first */
  messages: new Map(),
  connected: true,
  me: "",
  chat: "",
  topic: "",
  /** On a phone, the list of chats is in front. */
  browsing: false,
};

export const changes = new EventTarget();

/** @param {Partial<typeof state>} change */
export function update(change) {
  Object.assign(state, change);
  changes.dispatchEvent(new Event("change"));
}

/** @param {string} id */
export const account = (id) => /** @type {Account} */ (state.world.accounts.find((a) => a.id === id));

export const myChats = () => state.world.chats.filter((chat) => chat.members.includes(state.me));

/** @param {Chat} chat */
export const others = (chat) => chat.members.filter((id) => id !== state.me).map(account);

/** @param {Chat} chat */
export const chatName = (chat) => chat.name || others(chat)[0].name;

/** @param {Chat} chat */
export const hasTopics = (chat) => chat.mode === "topic" || chat.mode === "thread";

/** @param {Chat} chat */
export const messagesIn = (chat) => [...state.messages.values()].filter((m) => m.chat === chat.id);

/**
 * Where the browser keeps the time of the last message that the reader has seen in a chat.
 * @param {Chat} chat
 */
const seenKey = (chat) => `botmux.seen.${state.me}.${chat.id}`;

/** @param {Chat} chat */
export const markSeen = (chat) => localStorage.setItem(seenKey(chat), String(messagesIn(chat).at(-1)?.time ?? 0));

/** @param {Chat} chat */
export function unreadIn(chat) {
  const seen = Number(localStorage.getItem(seenKey(chat)));
  return messagesIn(chat).filter((m) => m.time > seen && m.sender !== state.me).length;
}
