// The box in which one writes, mentions and attaches.

import { fill, h, icon, iconButton } from "../ui/dom.js";
import { attempt, call, t } from "../ui/page.js";
import { preview } from "./message.js";
import { others, state } from "./state.js";

/** @import { Chat, Message } from "./state.js" */

/**
 * What one person has not yet sent in one chat or topic.
 * @typedef {{as: string, chat: string, topic: string, text: string, files: File[], quoted?: Message}} Draft
 */

export class Composer {
  /** @type {Map<string, Draft>} */
  #drafts = new Map();
  /** @type {Draft} the one in the box */
  #draft = { as: "", chat: "", topic: "", text: "", files: [] };
  #aimedAt = "";
  #onSent;
  #pending = h("div", { class: "row wrap" });
  #tools = h("div", { class: "row" });
  #picker = h("input", { type: "file", multiple: true, hidden: true, onchange: (event) => this.#attach(event.target.files) });
  #text = h("textarea", {
    rows: 1,
    onkeydown: (event) => this.#key(event),
    onpaste: (event) => this.#attach(event.clipboardData.files),
  });
  node = h(
    "form",
    {
      class: "composer",
      onsubmit: (event) => (event.preventDefault(), this.#send()),
      ondragover: (event) => event.preventDefault(),
      ondrop: (event) => (event.preventDefault(), this.#attach(event.dataTransfer.files)),
    },
    this.#pending,
    this.#text,
    this.#tools,
    this.#picker,
  );

  /** @param {(id: string) => void} onSent */
  constructor(onSent) {
    this.#onSent = onSent;
  }

  /**
   * Points the box at a chat, or at a topic in it.
   * @param {Chat} chat
   * @param {string} topic
   * @param {string} hint
   */
  aim(chat, topic, hint) {
    const target = JSON.stringify([state.me, chat, topic, hint]);
    if (target === this.#aimedAt) return;
    this.#aimedAt = target;
    const key = [state.me, chat.id, topic].join();
    this.#draft.text = this.#text.value;
    this.#draft = this.#drafts.get(key) ?? { as: state.me, chat: chat.id, topic, text: "", files: [] };
    this.#drafts.set(key, this.#draft);
    this.#text.value = this.#draft.text;
    this.#text.placeholder = this.#text.ariaLabel = hint;
    const mentionable = chat.mode === "p2p" ? [] : others(chat).sort((a, b) => Number(b.bot) - Number(a.bot));
    fill(
      this.#tools,
      iconButton("clip", t("添加图片或文件", "Attach an image or a file"), () => this.#picker.click()),
      h(
        "div",
        { class: "mentions row grow" },
        mentionable.map(({ name }) => h("button", { type: "button", onclick: () => this.#insert(`@${name} `) }, `@${name}`)),
      ),
      h("button", { class: "icon-button send", "aria-label": t("发送", "Send") }, icon("send")),
    );
    this.#drawPending();
  }

  /** @param {Message | undefined} message */
  quote(message) {
    this.#draft.quoted = message;
    this.#drawPending();
    if (message) this.#text.focus();
  }

  /**
   * Sends text by itself, and leaves the draft alone.
   * @param {string} text
   */
  say(text, as = this.#draft.as) {
    return this.#post({ ...this.#draft, as, text, files: [], quoted: undefined });
  }

  /** @param {string} text */
  #insert(text) {
    this.#text.setRangeText(text, this.#text.selectionStart, this.#text.selectionEnd, "end");
    this.#text.focus();
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    // Enter also confirms a word in a Chinese input method, which Safari reports only as key 229.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
    event.preventDefault();
    this.#send();
  }

  /**
   * @param {FileList | null} files
   * @returns {void}
   */
  #attach(files) {
    this.#draft.files.push(...(files ?? []));
    this.#picker.value = "";
    this.#drawPending();
  }

  #drawPending() {
    /** @type {(label: string, remove: () => void) => Node} */
    const chip = (label, remove) =>
      h("button", { type: "button", class: "badge blue row", onclick: () => (remove(), this.#drawPending()) }, h("span", { class: "clip-text" }, label), icon("close"));
    const draft = this.#draft;
    fill(
      this.#pending,
      draft.quoted && chip(t("引用：", "Quoting: ") + preview(draft.quoted), () => (draft.quoted = undefined)),
      draft.files.map((file, i) => chip(file.name, () => draft.files.splice(i, 1))),
    );
  }

  async #send() {
    const draft = this.#draft;
    const sent = { ...draft, text: this.#text.value.trim() };
    if (!sent.text && !sent.files.length) return;
    [this.#text.value, draft.files] = ["", []];
    this.quote(undefined);
    if (await this.#post(sent)) return;
    // It goes back where it was written, ahead of whatever has been added since.
    this.#draft.text = this.#text.value;
    draft.text = [sent.text, draft.text].filter(Boolean).join("\n");
    draft.files.unshift(...sent.files);
    draft.quoted ??= sent.quoted;
    this.#text.value = this.#draft.text;
    this.#drawPending();
  }

  /** @param {Draft} draft */
  #post({ as, chat, topic, text, files, quoted }) {
    const form = new FormData();
    for (const [name, value] of Object.entries({ as, chat, topic, text, quote: quoted?.id ?? "" })) form.set(name, value);
    for (const file of files) form.append("file", file);
    const from = this.#draft;
    return attempt(async () => {
      const { id } = await call("api/say", form);
      if (from === this.#draft) this.#onSent(id);
    });
  }
}
