// Draws a Feishu card of schema 2.0, and sends its clicks.

import { fill, h, outward, toast } from "../ui/dom.js";
import { attempt, call } from "../ui/page.js";
import { state } from "./state.js";

/** @import { Message, Prose } from "./state.js" */

/**
 * @param {Prose[]} nodes
 * @returns {(Node | string)[]}
 */
export const prose = (nodes = []) =>
  nodes.map((node) =>
    typeof node === "string"
      ? node
      : h(node.tag, { class: node.class, start: node.start, ...(node.href && outward(node.href)) }, prose(node.children)),
  );

/** One card. A part that an update leaves as it was keeps its node, so that no click or keystroke is lost. */
export class CardView {
  #body = h("div", { class: "elements" });
  #node = h("div", { class: "card" });
  #revision = 0;
  /** @type {Map<string, Node | null>} by their JSON */
  #parts = new Map();

  /** @param {Message} message */
  show(message) {
    if (message.revision === this.#revision) return this.#node;
    this.#revision = message.revision;
    const { header, body } = message.card;
    const before = this.#parts;
    this.#parts = new Map();
    for (const e of body.elements) {
      let key = JSON.stringify(e);
      while (this.#parts.has(key)) key += " again";
      this.#parts.set(key, before.get(key) ?? carryOver(this.#body, element(e, message)));
    }
    fill(this.#body, [...this.#parts.values()]);
    this.#node.classList.toggle("running", ["yellow", "blue"].includes(message.state?.color ?? ""));
    return fill(
      this.#node,
      header &&
        h(
          "header",
          { class: header.template ?? "grey" },
          h("strong", {}, header.title.content),
          header.subtitle && h("small", { class: "clip-text" }, header.subtitle.content),
        ),
      this.#body,
    );
  }
}

/**
 * @param {any[]} list
 * @param {Message} message
 * @returns {(Node | null)[]}
 */
const elements = (list, message) => (list ?? []).map((e) => element(e, message));

/**
 * @param {any} e
 * @param {Message} message
 * @returns {Node | null}
 */
function element(e, message) {
  switch (e.tag) {
    case "markdown":
    case "lark_md":
      return h("div", { class: `prose ${e.text_size === "notation" ? "notation" : ""}` }, prose(e.prose));
    case "plain_text":
      return h("div", { class: "plain" }, e.content);
    case "div":
      return element(e.text, message);
    case "hr":
      return h("hr");
    case "column_set":
      if (e.background_style) return shaded(e.columns[0].elements);
      return h("div", { class: "row wrap" }, elements(e.columns, message));
    case "column":
      return h("div", { class: e.width === "auto" ? "column" : "column grow" }, elements(e.elements, message));
    case "collapsible_panel":
      return h(
        "details",
        { open: Boolean(e.expanded) },
        h("summary", {}, element(e.header.title, message)),
        h("div", { class: "column" }, elements(e.elements, message)),
      );
    case "form":
      return h("form", { class: "column", onsubmit: (event) => event.preventDefault() }, elements(e.elements, message));
    case "button":
      return button(e, message);
    case "input":
    case "select_static":
    case "multi_select_static":
      return field(e, message);
    default:
      return null; // images are shown below the card
  }
}

/**
 * Plain text on a ground of its own, which wraps as it does in Feishu. A code block does not.
 * @param {any[]} divs
 */
const shaded = (divs) =>
  h("div", { class: "shaded" }, divs.map(({ text }) => h("pre", { class: `plain ${text.text_color ?? ""}` }, text.content)));

/**
 * @param {any} e
 * @param {Message} message
 */
function button(e, message) {
  const look = `button ${e.type ?? ""}`;
  const link = e.behaviors?.find((/** @type {any} */ b) => b.type === "open_url");
  if (link) return h("a", { class: look, ...outward(link.default_url) }, e.text.content);
  const submits = e.form_action_type === "submit";
  const node = h("button", { class: look, type: submits ? "submit" : "button", disabled: Boolean(e.disabled) }, e.text.content);
  node.addEventListener("click", async () => {
    if (submits && !node.form?.checkValidity()) return;
    const form = submits && node.form ? formValues(node.form) : undefined;
    node.disabled = true;
    await act(message, e, { form });
    node.disabled = false;
  });
  return node;
}

/**
 * @param {any} e
 * @param {Message} message
 */
function field(e, message) {
  const hint = e.placeholder?.content ?? "";
  const common = { class: "field", name: e.name, required: Boolean(e.required), "aria-label": hint };
  const multiple = e.tag === "multi_select_static";
  const box = { ...common, placeholder: hint, maxlength: e.max_length ?? 1000 };
  if (e.input_type === "multiline_text") return h("textarea", { ...box, rows: e.rows }, e.default_value);
  const node =
    e.tag === "input"
      ? h("input", { ...box, value: e.default_value })
      : h(
          "select",
          { ...common, multiple },
          !multiple && h("option", { value: "" }, hint),
          (e.options ?? []).map((/** @type {any} */ o) =>
            h("option", { value: o.value, selected: o.value === e.initial_option }, o.text.content),
          ),
        );
  node.addEventListener("change", () => node.form || !node.value || act(message, e, { input: node.value }));
  return node;
}

/** @param {Element} root */
const boxes = (root) => [...root.querySelectorAll("input"), ...root.querySelectorAll("textarea")];

/** @param {HTMLFormElement} form */
function formValues(form) {
  /** @type {Record<string, string | string[]>} */
  const values = {};
  for (const input of boxes(form)) values[input.name] = input.value;
  for (const select of form.querySelectorAll("select")) {
    if (select.multiple) values[select.name] = [...select.selectedOptions].map((o) => o.value);
    else if (select.value) values[select.name] = select.value;
  }
  return values;
}

/**
 * @param {Message} message
 * @param {any} e
 * @param {object} values
 */
const act = (message, e, values) =>
  attempt(async () => {
    const answer = await call("api/act", { as: state.me, message: message.id, control: e.control, ...values });
    if (answer.content) toast(answer.content, answer.type);
  });

/**
 * Gives a part that is drawn again what the reader had opened and typed.
 * @param {Element} old all the parts before
 * @param {Node | null} fresh
 */
function carryOver(old, fresh) {
  // A panel's title changes as a turn goes on, but not its first word.
  const name = (/** @type {Element} */ panel) => panel.querySelector("summary")?.textContent?.match(/\p{L}+/u)?.[0];
  if (fresh instanceof HTMLDetailsElement) fresh.open ||= [...old.querySelectorAll("details[open]")].map(name).includes(name(fresh));
  for (const box of fresh instanceof Element ? boxes(fresh) : []) {
    box.value = boxes(old).find((before) => before.name === box.name)?.value ?? box.value;
  }
  return fresh;
}
