// The dashboard: one page at a time, fetched again when the daemon reports a change.

import { h, icon, iconButton, ignoreDoubleClicks, patch } from "../ui/dom.js";
import { listen, otherLang, preferredLang, setLang, t, themeButton } from "../ui/page.js";
import { alerts } from "./alerts.js";
import { audit } from "./audit.js";
import { groups } from "./groups.js";
import { health } from "./health.js";
import { overview } from "./overview.js";
import { roles } from "./roles.js";
import { run } from "./run.js";
import { schedules } from "./schedules.js";
import { sessions } from "./sessions.js";
import { usage } from "./usage.js";
import { frame } from "./widgets.js";
import { workflows } from "./workflows.js";
import { worktrees } from "./worktrees.js";

/** @import { Page } from "./widgets.js" */

/** The least time between two fetches, however many changes come. */
const pace = 400;

/** @type {Record<string, Page<any>>} */
const pages = { overview, sessions, worktrees, schedules, workflows, alerts, groups, roles, usage, audit, health, run };
const aside = /** @type {HTMLElement} */ (document.querySelector("aside"));
const main = /** @type {HTMLElement} */ (document.querySelector("main"));

/** @type {{hash: string, data?: any, error?: string}} */
let loaded = { hash: "" };
let live = true;
let loading = false;
let stale = false;
/** @type {(() => void)[]} who waits for the next fetch to be drawn */
const awaiting = [];

function route() {
  const [name, id = ""] = location.hash.slice(1).split("/");
  return { page: Object.hasOwn(pages, name) ? pages[name] : overview, id: decodeURIComponent(id) };
}

function switchLang() {
  localStorage.setItem("botmux.lang", otherLang());
  setLang(otherLang());
  draw();
}

function draw() {
  const { page } = route();
  const { data, error } = loaded.hash === location.hash ? loaded : {};
  const tabs = Object.entries(pages).map(
    ([name, tab]) =>
      tab.icon &&
      h("a", { href: `#${name}`, "aria-current": tab.title() === page.title() && "page" }, icon(tab.icon), tab.title()),
  );
  document.title = `${page.title()} · botmux`;
  patch(
    aside,
    h("a", { class: "brand", href: "#overview" }, "botmux"),
    h("nav", {}, tabs),
    h(
      "footer",
      { class: "row" },
      h("span", { class: "grow" }, h("span", { class: `badge ${live ? "green" : "red"}` }, live ? t("实时", "Live") : t("已断开", "Offline"))),
      iconButton("globe", t("English", "中文"), switchLang),
      themeButton(),
    ),
  );
  patch(
    main,
    h("div", { class: "stack" }, error && h("p", { class: "notice error", role: "alert" }, error)),
    h("div", { class: "stack", "data-key": location.hash }, data ? page.draw(data) : !error && h("p", { class: "muted" }, t("加载中…", "Loading…"))),
  );
}

async function load() {
  stale = true;
  if (loading || document.hidden) return;
  loading = true;
  while (stale) {
    stale = false;
    const [hash, { page, id }, served] = [location.hash, route(), awaiting.splice(0)];
    try {
      loaded = { hash, data: await page.load(id) };
    } catch (error) {
      loaded = { ...(loaded.hash === hash && loaded), hash, error: error instanceof Error ? error.message : String(error) };
    }
    draw();
    for (const drawn of served) drawn();
    if (stale && hash === location.hash) await new Promise((resume) => setTimeout(resume, pace));
  }
  loading = false;
}

/**
 * Changes may have been missed before each "ready".
 * @param {string} name
 */
function onEvent(name) {
  const { follows } = route().page;
  if (name === "ready" ? !live || follows.length : follows.includes(name)) load();
  if (!live) setLive(true);
}

/** @param {boolean} connected */
function setLive(connected) {
  live = connected;
  draw();
}

/** On a phone the tabs scroll sideways. */
function revealTab() {
  aside.querySelector("nav [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
}

setLang(preferredLang());
ignoreDoubleClicks();
addEventListener("hashchange", () => (draw(), revealTab(), load()));
document.addEventListener("visibilitychange", () => stale && load());
frame.draw = draw;
frame.load = () => new Promise((drawn) => (awaiting.push(drawn), load()));
draw();
revealTab();
load();
listen(onEvent, () => setLive(false));
