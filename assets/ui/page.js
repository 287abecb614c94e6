// What every page has: a language, a theme and calls to its server.

import { iconButton, toast } from "./dom.js";

const root = document.documentElement;

export const lang = () => (root.lang.startsWith("zh") ? "zh" : "en");
export const otherLang = () => (lang() === "zh" ? "en" : "zh");

/** The language that the reader chose here, or else their browser's. */
export const preferredLang = () => localStorage.getItem("botmux.lang") ?? navigator.language;

/** @param {string} code */
export function setLang(code) {
  root.lang = code.startsWith("zh") ? "zh-CN" : "en";
}

/**
 * Picks the phrase of the page's language.
 * @param {string} zh
 * @param {string} en
 */
export const t = (zh, en) => (lang() === "zh" ? zh : en);

const storedTheme = localStorage.getItem("botmux.theme");
if (storedTheme) root.dataset.theme = storedTheme;

export const themeButton = () =>
  iconButton("moon", t("切换深浅色", "Light or dark"), () => {
    const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    root.dataset.theme = dark ? "light" : "dark";
    localStorage.setItem("botmux.theme", root.dataset.theme);
  });

/**
 * Calls the server: a GET, or with a body a POST. A failure throws its cause in the page's language.
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<any>}
 */
export async function call(path, body) {
  const init = body && { method: "POST", body: body instanceof FormData ? body : JSON.stringify(body) };
  const response = await fetch(path, init).catch(() => {
    throw new Error(t("连不上 botmux，它还在运行吗？", "botmux does not answer. Is it still running?"));
  });
  if (response.status === 401) {
    location.reload(); // what the page holds goes, and the server says how to get in again
    throw new Error(t("这个链接已失效。", "This link no longer works."));
  }
  const answer = await response.json().catch(() => undefined);
  if (response.ok && answer !== undefined) return answer;
  if (answer?.error) throw new Error(t(answer.errorZh ?? `操作没有成功：${answer.error}`, answer.error));
  throw new Error(t("没有收到 botmux 的应答。请检查它是否在运行，以及它前面的代理。", "The answer was not botmux's. Check that it is running, and any proxy in front of it."));
}

/**
 * Follows the server's events for as long as the page is open, and connects again after each break.
 * @param {(name: string, data: any) => void} onEvent
 * @param {() => void} onDown
 */
export function listen(onEvent, onDown) {
  const socket = new WebSocket(new URL("events", location.href).href.replace(/^http/, "ws"));
  socket.addEventListener("message", (message) => {
    const { event, data } = JSON.parse(message.data);
    onEvent(event, data);
  });
  socket.addEventListener("close", () => {
    onDown();
    // A socket does not say why it was refused, so ask the page itself.
    fetch("./", { method: "HEAD" }).then(({ status }) => status === 401 && location.reload(), () => {});
    setTimeout(() => listen(onEvent, onDown), 1500);
  });
}

/**
 * Runs what a person asked for, and shows a failure as a toast.
 * @param {() => Promise<unknown>} work
 * @returns {Promise<boolean>} whether it went well
 */
export async function attempt(work) {
  try {
    await work();
    return true;
  } catch (error) {
    toast(error instanceof Error ? error.message : String(error), "error");
    return false;
  }
}
