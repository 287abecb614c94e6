// Draws a Feishu card of schema 2.0, and sends its clicks.

import { h, outward, toast } from "../ui/dom.js";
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
      : h(node.tag, { class: node.class, ...(node.href && outward(node.href)) }, prose(node.children)),
  );

/** @param {Message} message */
export function card(message) {
  const { header, body } = message.card;
  return h(
    "div",
    { class: "card" },
    header &&
      h(
        "header",
        { class: header.template ?? "grey" },
        h("strong", {}, header.title.content),
        header.subtitle && h("small", { class: "clip-text" }, header.subtitle.content),
      ),
    h("div", { class: "elements" }, elements(body.elements, message)),
  );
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
  const node =
    e.tag === "input"
      ? h("input", { ...common, placeholder: hint, value: e.default_value, maxlength: e.max_length ?? 1000 })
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

/** @param {HTMLFormElement} form */
function formValues(form) {
  /** @type {Record<string, string | string[]>} */
  const values = {};
  for (const input of form.querySelectorAll("input")) values[input.name] = input.value;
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
 * Keeps what the reader has opened and typed when a card is drawn again.
 * @param {Element} old
 * @param {Element} fresh
 */
export function carryOver(old, fresh) {
  // A panel's title changes as a turn goes on, but not its first word.
  const name = (/** @type {Element} */ panel) => panel.querySelector("summary")?.textContent?.match(/\p{L}+/u)?.[0];
  const open = [...old.querySelectorAll("details[open]")].map(name);
  for (const panel of fresh.querySelectorAll("details")) panel.open ||= open.includes(name(panel));
  for (const input of fresh.querySelectorAll("input")) {
    input.value = [...old.querySelectorAll("input")].find((before) => before.name === input.name)?.value ?? input.value;
  }
}
