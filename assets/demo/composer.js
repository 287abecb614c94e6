// The box in which one writes, mentions and attaches.

import { fill, h, icon, iconButton } from "../ui/dom.js";
import { attempt, call, t } from "../ui/page.js";
import { preview } from "./message.js";
import { others, state } from "./state.js";

/** @import { Chat, Message } from "./state.js" */

export class Composer {
  /** @type {File[]} */
  #files = [];
  /** @type {Message | undefined} */
  #quoted;
  /** @type {{chat: Chat, topic: string, hint: string} | undefined} */
  #target;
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
    const target = { chat, topic, hint: `${hint} · ${state.me}` };
    if (JSON.stringify(target) === JSON.stringify(this.#target)) return;
    this.#target = target;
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
    this.quote(undefined);
  }

  /** @param {Message | undefined} message */
  quote(message) {
    this.#quoted = message;
    this.#drawPending();
    if (message) this.#text.focus();
  }

  /** @param {string} text */
  say(text) {
    this.#text.value = text;
    return this.#send();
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
    this.#files.push(...(files ?? []));
    this.#picker.value = "";
    this.#drawPending();
  }

  #drawPending() {
    /** @type {(label: string, remove: () => void) => Node} */
    const chip = (label, remove) =>
      h("button", { type: "button", class: "badge blue row", onclick: () => (remove(), this.#drawPending()) }, h("span", { class: "clip-text" }, label), icon("close"));
    fill(
      this.#pending,
      this.#quoted && chip(t("引用：", "Quoting: ") + preview(this.#quoted), () => (this.#quoted = undefined)),
      this.#files.map((file, i) => chip(file.name, () => this.#files.splice(i, 1))),
    );
  }

  async #send() {
    const [text, files] = [this.#text.value.trim(), this.#files];
    if (!this.#target || (!text && !files.length)) return;
    const form = new FormData();
    const fields = { as: state.me, chat: this.#target.chat.id, topic: this.#target.topic, quote: this.#quoted?.id ?? "", text };
    for (const [name, value] of Object.entries(fields)) form.set(name, value);
    for (const file of files) form.append("file", file);
    [this.#text.value, this.#files] = ["", []];
    this.quote(undefined);
    if (await attempt(async () => this.#onSent((await call("api/say", form)).id))) return;
    [this.#text.value, this.#files] = [text, files];
    this.#drawPending();
  }
}
