// What every page has: a language, a theme and calls to its server.

import { iconButton, toast } from "./dom.js";

const root = document.documentElement;

export const lang = () => (root.lang.startsWith("zh") ? "zh" : "en");
export const otherLang = () => (lang() === "zh" ? "en" : "zh");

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
  const answer = await response.json().catch(() => ({ error: response.statusText }));
  if (!response.ok) throw new Error(t(answer.errorZh ?? answer.error, answer.error));
  return answer;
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
