// The diff page: a change by file, made for a phone.

import { fill, h } from "../ui/dom.js";
import { attempt, call, setLang, t, themeButton } from "../ui/page.js";
import { Comments } from "./comments.js";
import { drawFile, figures, lineCount } from "./file.js";

/** Files are open until so many lines are, which a phone draws at once. */
const openLines = 1500;

/** @param {string} selector */
const part = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** @param {{access: string, state: {title: string, lang: string}}} visit */
async function enter({ access, state }) {
  setLang(state.lang || "zh");
  if (access === "claim") {
    // It takes a click, or a link preview would spend the link.
    const claim = () => attempt(async () => enter(await call(`access${location.search}`, {})));
    fill(part("header"), h("span", { class: "brand" }, "botmux"));
    fill(part("main"), h("div", { class: "claim" },
      h("p", {}, t("这个链接只能在一个浏览器里使用。之后在这里写的评论，会以你的名义发给智能体。", "This link works in one browser only. What you then write here goes to the agent in your name.")),
      h("button", { type: "button", class: "button primary", onclick: claim }, t("在这个浏览器里评论", "Comment in this browser"))));
    return;
  }
  /** @type {{title: string, change: {count: number, added: number, deleted: number, files?: import("./file.js").File[]}}} */
  const { title, change } = await call(`files${location.search}`);
  const files = change.files ?? [];
  const comments = access === "write" ? new Comments(part("footer")) : undefined;
  document.title = `${title} · ${state.title}`;
  document.body.classList.toggle("writable", Boolean(comments));
  fill(part("header"),
    h("div", { class: "grow" },
      h("h1", { class: "clip-text" }, title),
      h("div", { class: "muted clip-text" }, t(`${change.count} 个文件 `, change.count === 1 ? "1 file " : `${change.count} files `), figures(change), " · ", state.title)),
    themeButton());
  let room = openLines;
  const boxes = files.map((file) => {
    const open = lineCount(file) <= room || files.length === 1 || Boolean(comments?.hasAny(file.path));
    if (open) room -= Math.max(lineCount(file), 10);
    return drawFile(file, open, comments?.dress ?? (() => undefined));
  });
  const unlisted = change.count - files.length;
  fill(part("main"), boxes,
    unlisted > 0 && h("p", { class: "notice yellow" }, t(`还有 ${unlisted} 个文件没有列出。`, `${unlisted} more files are not listed.`)),
    !comments && h("p", { class: "remark muted" }, t("只读。管理员可以在改动卡片上点击「获取评论链接」来逐行评论。", "Read-only. To comment on lines, an operator clicks “Get comment link” on the diff's card.")));
}

try {
  await enter(await call(`access${location.search}`));
} catch (error) {
  fill(part("main"), h("p", { class: "notice red" }, error instanceof Error ? error.message : String(error)));
}
