// The web terminal: a header, the stage and, for those who may type, the key bar.

import { fill, h } from "../ui/dom.js";
import { setLang, t } from "../ui/page.js";
import { Connection } from "./connection.js";
import { keyBar } from "./keybar.js";
import { Stage } from "./stage.js";

const noticeTime = 6000;

const header = h("header", { class: "row" });
const hint = h("div", { id: "hint", class: "notice yellow", role: "status", hidden: true });
const main = h("main", {}, hint);
document.body.append(header, main);

const connection = new Connection();
const stage = new Stage(main, connection);

let state = { title: "", cli: "", status: "", lang: navigator.language };
let online = true;
let notice = "";
let noticeTimer = 0;

/** @returns {[label: string, tone: string]} */
function statusBadge() {
  if (!online) return [t("重新连接中…", "Reconnecting…"), "red"];
  /** @type {Record<string, [string, string]>} */
  const badges = {
    starting: [t("启动中", "Starting"), "yellow"],
    working: [t("工作中", "Working"), "blue"],
    needs_input: [t("等待输入", "Needs input"), "orange"],
    ready: [t("就绪", "Ready"), "green"],
    asleep: [t("休眠中", "Asleep"), "grey"],
  };
  return badges[state.status] ?? [t("连接中…", "Connecting…"), "grey"];
}

function toggleWrap() {
  stage.toggleWrap();
  draw();
}

function draw() {
  setLang(state.lang || "zh");
  document.title = [state.title, "botmux"].filter(Boolean).join(" · ");
  const [status, tone] = statusBadge();
  fill(header,
    h("span", { class: "brand" }, "botmux"),
    h("h1", { class: "clip-text" }, state.title),
    h("span", { id: "cli", class: "muted clip-text" }, state.cli),
    h("span", { class: "grow" }),
    h("span", { id: "status", class: `badge ${tone}` }, status),
    h("span", { id: "access", class: `badge ${stage.writable ? "purple" : "grey"}` }, stage.writable ? t("可操作", "Writable") : t("只读", "Read-only")),
    h("button", { id: "wrap", class: "button", onclick: toggleWrap }, stage.wrapped ? t("原样", "Grid") : t("折行", "Wrap")),
  );
  stage.latest.textContent = t("↓ 回到最新", "↓ Latest");
  const asleep = state.status === "asleep" && (stage.writable
    ? t("CLI 正在休眠，按回车即可唤醒。", "The CLI is asleep. Enter wakes it.")
    : t("CLI 正在休眠，在话题里发条消息即可唤醒。", "The CLI is asleep. A message in the topic wakes it."));
  hint.textContent = notice || asleep || "";
  hint.hidden = !hint.textContent;
}

/** @param {string} text */
function showNotice(text) {
  notice = text;
  clearTimeout(noticeTimer);
  if (text) noticeTimer = setTimeout(() => showNotice(""), noticeTime);
  draw();
}

/** A click, and not the visit, spends the link: a preview may run scripts too. */
function confirm() {
  return new Promise((confirmed) => {
    const onclick = () => {
      door.remove();
      confirmed(undefined);
    };
    const door = h("div", { class: "door" },
      h("p", {}, t("这个链接只能使用一次。进入后，只有当前浏览器可以操作这个终端。", "This link works once. After that, only this browser can type in the terminal.")),
      h("button", { id: "enter", class: "button primary", onclick }, t("在此浏览器中进入终端", "Enter in this browser")),
    );
    main.append(door);
  });
}

// iOS lays its keyboard over the page instead of shrinking it.
function keepAboveKeyboard() {
  if (visualViewport?.scale !== 1) return;
  Object.assign(document.body.style, { top: `${visualViewport.offsetTop}px`, height: `${visualViewport.height}px` });
}
visualViewport?.addEventListener("resize", keepAboveKeyboard);
visualViewport?.addEventListener("scroll", keepAboveKeyboard);

draw();
connection.run({
  confirm,
  admitted(access, first) {
    const unlocked = access === "write" && !stage.writable;
    state = first;
    stage.writable = access === "write";
    draw();
    if (!unlocked) return;
    document.body.append(keyBar(stage, { status: () => state.status, notify: showNotice }));
    stage.focus();
  },
  event(event) {
    if (event.screen) stage.startScreen(event.screen);
    if (event.scrollback) stage.showScrollback(event.scrollback);
    if (event.notice) showNotice(t(event.notice.Zh, event.notice.En));
    if (!event.state) return;
    state = event.state;
    online = true;
    draw();
  },
  output: (output) => stage.write(output),
  lost() {
    online = false;
    draw();
  },
});
