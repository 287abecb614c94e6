// An operator's comments on lines. They are kept in the browser until they are sent, since a phone reloads a page at will.

import { fill, h, toast } from "../ui/dom.js";
import { attempt, call, t } from "../ui/page.js";

/** @typedef {import("./file.js").Line} Line */
/** @typedef {{path: string, line: Line, text: string}} Comment */

const storageKey = `botmux.comments:${location.pathname}${new URLSearchParams(location.search).get("change")}`;

/** @type {(path: string, line: Line) => string} */
const keyOf = (path, line) => JSON.stringify([path, line.old, line.new]);

export class Comments {
  /** @param {HTMLElement} footer */
  constructor(footer) {
    this.footer = footer;
    /** @type {{id: string, comments: Record<string, Comment>}} the id lets the server know a repeat */
    this.draft = JSON.parse(localStorage.getItem(storageKey) ?? "null") ?? { id: "", comments: {} };
    this.button = h("button", { type: "button", class: "button primary", onclick: () => attempt(() => this.send()) }, t("发给智能体", "Send to the agent"));
    this.drawFooter();
  }

  written() {
    return Object.values(this.draft.comments).filter((comment) => comment.text.trim());
  }

  /** @param {string} path */
  hasAny(path) {
    return this.written().some((comment) => comment.path === path);
  }

  /**
   * Lets a row be commented on, and returns the comment that it has.
   * @type {import("./file.js").Dress}
   */
  dress = (row, path, line) => {
    const edit = () => {
      if (!row.nextElementSibling?.matches(".note")) row.after(this.box(path, line));
      row.nextElementSibling?.querySelector("textarea")?.focus();
    };
    row.tabIndex = 0;
    row.addEventListener("click", () => getSelection()?.toString() || edit());
    row.addEventListener("keydown", (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      edit();
    });
    return keyOf(path, line) in this.draft.comments ? this.box(path, line) : undefined;
  };

  /**
   * @param {string} path
   * @param {Line} line
   */
  box(path, line) {
    const label = t("对这一行的评论", "Comment on this line");
    const field = h("textarea", { class: "field grow", rows: 2, placeholder: label, "aria-label": label });
    field.addEventListener("input", () => this.set(path, line, field.value));
    field.value = this.draft.comments[keyOf(path, line)]?.text ?? "";
    const remove = () => {
      this.set(path, line, "");
      box.remove();
    };
    const box = h("div", { class: "note row" }, field, h("button", { type: "button", class: "button", onclick: remove }, t("删除", "Remove")));
    return box;
  }

  /**
   * @param {string} path
   * @param {Line} line
   * @param {string} text
   */
  set(path, line, text) {
    if (text) this.draft.comments[keyOf(path, line)] = { path, line, text };
    else delete this.draft.comments[keyOf(path, line)];
    this.draft.id = crypto.getRandomValues(new Uint32Array(3)).join("-");
    localStorage.setItem(storageKey, JSON.stringify(this.draft));
    this.drawFooter();
  }

  async send() {
    await call(`comments${location.search}`, { id: this.draft.id, comments: this.written() });
    this.draft.comments = {};
    localStorage.removeItem(storageKey);
    for (const box of document.querySelectorAll(".note")) box.remove();
    this.drawFooter();
    toast(t("已发给智能体。它会在话题里回答。", "Sent. The agent will answer in the topic."), "success");
  }

  drawFooter() {
    const count = this.written().length;
    const words = count ? t(`${count} 条评论`, count === 1 ? "1 comment" : `${count} comments`) : t("点按一行即可评论", "Tap a line to comment on it");
    this.button.disabled = !count;
    fill(this.footer, h("span", { class: "grow muted" }, words), this.button);
    this.footer.hidden = false;
  }
}
