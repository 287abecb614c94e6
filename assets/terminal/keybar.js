// The keys that a phone lacks, and a real text box. Input methods compose and
// correct in the box as anywhere else, and only the finished text is sent.

import { h } from "../ui/dom.js";
import { t } from "../ui/page.js";
import { sendText } from "./typist.js";

/**
 * @param {import("./stage.js").Stage} stage
 * @param {{status: () => string, notify: (text: string) => void}} page
 */
export function keyBar(stage, page) {
  const { terminal, connection } = stage;
  // An <input> would join pasted lines.
  const box = h("textarea", {
    class: "field grow", rows: "1", placeholder: t("输入内容，回车发送", "Type, then Enter"), "aria-label": t("输入", "Input"),
    enterkeyhint: "send", autocapitalize: "off", autocomplete: "off", autocorrect: "off", spellcheck: "false",
  });
  const fit = () => (box.rows = Math.min(4, box.value.split("\n").length));
  box.addEventListener("input", fit);
  // A phone's keyboard tells its Enter only by what that is about to insert.
  box.addEventListener("beforeinput", (event) => {
    if (event.inputType !== "insertLineBreak" && event.inputType !== "insertParagraph") return;
    event.preventDefault();
    press("\r");
  });

  let turn = Promise.resolve(); // so that no key overtakes one that waits behind a text
  let keptTexts = 0;

  /** @param {string} keys */
  function send(keys) {
    stage.showLatest();
    const keptBefore = keptTexts;
    // A key that was meant to follow a text stays back with it.
    turn = turn.then(() => void (keptTexts === keptBefore && connection.type(keys)));
  }

  /** @param {string} key sent after what is in the box, so that Tab can complete it */
  function press(key) {
    const text = box.value;
    if (!text) return send(key);
    stage.showLatest();
    box.value = "";
    fit();
    turn = turn.then(async () => {
      const outcome = await sendText(stage, text, page.status);
      if (outcome === "typed") return connection.type(key);
      keptTexts++;
      if (outcome === "unsure") page.notify(t("文字已输入，但没有按回车。请看一下屏幕再按。", "The text went in, but not Enter. Look at the screen, then press it."));
      if (outcome === "ignored") page.notify(t("CLI 没有接收这段文字。如果有菜单，请先用数字或方向键回答。", "The CLI did not take the text. If it shows a menu, answer that first, with a digit or the arrows."));
      if (outcome === "ignored" || outcome === "asleep") box.value = text + box.value;
      fit();
    });
  }

  /**
   * @param {string} label
   * @param {string} name
   * @param {() => unknown} onclick
   */
  const button = (label, name, onclick) =>
    // Without preventDefault the box would lose the focus, and the keyboard would close.
    h("button", { type: "button", class: "button", "aria-label": name, onclick, onmousedown: (event) => event.preventDefault() }, label);
  /** @type {(label: string, name: string, keys: string) => HTMLElement} */
  const bare = (label, name, keys) => button(label, name, () => send(keys));
  /** @type {(label: string, name: string, letter: string) => HTMLElement} */
  const arrow = (label, name, letter) =>
    button(label, name, () => send((terminal.modes.applicationCursorKeysMode ? "\x1bO" : "\x1b[") + letter));

  return h("div", { id: "keys" },
    h("div", { class: "row" },
      bare("Esc", "Esc", "\x1b"), bare("^C", "Ctrl+C", "\x03"), button("Tab", "Tab", () => press("\t")), bare("⇧Tab", "Shift+Tab", "\x1b[Z"),
      arrow("←", "Left", "D"), arrow("↑", "Up", "A"), arrow("↓", "Down", "B"), arrow("→", "Right", "C"), bare("⌫", "Backspace", "\x7f")),
    h("div", { id: "compose", class: "row" }, box, button("Enter", "Enter", () => press("\r"))),
  );
}
