// The keys that a phone lacks, and a real text box. Input methods compose and
// correct in the box as anywhere else, and only the finished text is sent.

import { h } from "../ui/dom.js";
import { t } from "../ui/page.js";

const afterText = 150; // ms; some CLIs take an Enter that follows a paste at once for part of it
const echoPatience = 1000; // ms

/**
 * Resolves once the program has shown what it was sent, so that a slow network cannot join that to the next key.
 * @param {import("@xterm/xterm").Terminal} terminal
 */
async function echo(terminal) {
  /** @type {import("@xterm/xterm").IDisposable | undefined} */
  let listener;
  await new Promise((resume) => {
    listener = terminal.onWriteParsed(resume);
    setTimeout(resume, echoPatience);
  });
  listener?.dispose();
}

/** @param {import("./stage.js").Stage} stage */
export function keyBar(stage) {
  const { terminal, connection } = stage;
  const box = h("input", {
    class: "field grow", placeholder: t("输入内容，回车发送", "Type, then Enter"), "aria-label": t("输入", "Input"),
    enterkeyhint: "send", autocapitalize: "off", autocomplete: "off", autocorrect: "off", spellcheck: "false",
  });

  let turn = Promise.resolve(); // so that no key overtakes one that waits behind a text
  const send = (/** @type {string} */ keys) => (turn = turn.then(() => connection.type(keys)));

  /** @param {string} keys sent after what is in the box, so that Tab can complete it */
  function press(keys) {
    if (!connection.open) return; // the text stays for when it is
    stage.showLatest();
    const text = box.value;
    box.value = "";
    if (text) {
      turn = turn.then(async () => {
        if (text.length > 1) terminal.paste(text);
        else connection.type(text); // as a key, which can answer a menu
        await echo(terminal);
        await new Promise((resume) => setTimeout(resume, afterText));
      });
    }
    send(keys);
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

  const submit = (/** @type {Event} */ event) => {
    event.preventDefault();
    press("\r");
  };
  return h("div", { id: "keys" },
    h("div", { class: "row" },
      bare("Esc", "Esc", "\x1b"), bare("^C", "Ctrl+C", "\x03"), button("Tab", "Tab", () => press("\t")), bare("⇧Tab", "Shift+Tab", "\x1b[Z"),
      arrow("←", "Left", "D"), arrow("↑", "Up", "A"), arrow("↓", "Down", "B"), arrow("→", "Right", "C"), bare("⌫", "Backspace", "\x7f")),
    h("form", { class: "row", onsubmit: submit }, box, button("Enter", "Enter", () => press("\r"))),
  );
}
