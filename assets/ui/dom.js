// Builds nodes. A string is always text, never markup.

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | Leaf[]} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} Attributes */

/** @type {WeakMap<EventTarget, Map<string, (event: Event) => unknown>>} each element's listeners, by event, which patch renews */
const listeners = new WeakMap();

/**
 * Calls the current listener. A button whose listener returns a promise takes no click until that settles.
 * It is not disabled, since it would lose the focus.
 * @param {Event} event
 */
function dispatch(event) {
  const element = /** @type {Element} */ (event.currentTarget);
  const pressed = event.type === "click" && element.matches("button");
  if (pressed && element.hasAttribute("aria-busy")) return;
  const result = listeners.get(element)?.get(event.type)?.(event);
  if (pressed && result instanceof Promise) {
    element.setAttribute("aria-busy", "true");
    result.finally(() => element.removeAttribute("aria-busy"));
  }
}

/**
 * @param {Element} element
 * @param {Map<string, (event: Event) => unknown>} byEvent
 */
function setListeners(element, byEvent) {
  listeners.set(element, byEvent);
  for (const type of byEvent.keys()) element.addEventListener(type, dispatch);
}

/**
 * An attribute named on… is a listener; false and undefined are left out.
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function dress(element, attributes, children) {
  const byEvent = new Map();
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") byEvent.set(name.slice(2), value);
    else if (value !== false && value !== undefined) element.setAttribute(name, value === true ? "" : String(value));
  }
  if (byEvent.size) setListeners(element, byEvent);
  return fill(element, ...children);
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export const h = (tag, attributes = {}, ...children) => dress(document.createElement(tag), attributes, children);

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export const svg = (tag, attributes = {}, ...children) =>
  dress(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/**
 * Sets an element's children. Those that stay are not moved, so they keep focus and scroll position.
 * @template {Element} E
 * @param {E} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  const nodes = children
    .flat()
    .filter((child) => child || child === 0)
    .map((child) => (child instanceof Node ? child : new Text(String(child))));
  const staying = new Set(nodes);
  for (const old of [...element.childNodes]) if (!staying.has(old)) old.remove();
  nodes.forEach((node, i) => {
    if (element.childNodes[i] !== node) element.insertBefore(node, element.childNodes[i] ?? null);
  });
  return element;
}

/**
 * Like fill, but brings the old nodes up to date, so that a redraw swallows no click and keeps
 * the focus. A listener moves to the old node, so it finds its element in event.currentTarget.
 * Give a data-key to whatever may move, or must not be taken for its neighbour.
 * @param {Element} element
 * @param {Child[]} children
 */
export function patch(element, ...children) {
  const focused = document.activeElement;
  const parent = focused?.parentElement;
  const position = parent ? [...parent.children].indexOf(focused) : -1;
  renewChildren(element, fill(h("div"), ...children));
  if (focused === document.activeElement) return;
  // It has moved, or given way to another button, as Pause does to Resume.
  const heir = focused?.isConnected ? focused : parent?.children[position];
  if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
}

/**
 * What a node shares with its successor. A button with other words is another button: a click that began on one must not end on the other.
 * @param {Node} node
 */
const identity = (node) =>
  node instanceof Element
    ? JSON.stringify([node.tagName, node.id, node.getAttribute("data-key"), node.getAttribute("type"), node.matches("button") && [node.textContent, node.getAttribute("aria-label")]])
    : "text";

/**
 * @param {Element} element
 * @param {Element} model
 */
function renewChildren(element, model) {
  /** @type {Map<string, Node[]>} */
  const unused = new Map();
  for (const old of element.childNodes) {
    const id = identity(old);
    if (!unused.get(id)?.push(old)) unused.set(id, [old]);
  }
  const nodes = [...model.childNodes].map((fresh) => {
    const old = unused.get(identity(fresh))?.shift();
    if (old instanceof Element && fresh instanceof Element) renew(old, fresh);
    else if (old && old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return old ?? fresh;
  });
  fill(element, nodes);
}

/**
 * @param {Element} old
 * @param {Element} fresh
 */
function renew(old, fresh) {
  // Once a person has used a control, it shows its properties and no longer its attributes.
  const value = fresh instanceof HTMLSelectElement ? fresh.querySelector("option[selected]") && fresh.value : fresh.getAttribute("value");
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && name !== "open" && name !== "aria-busy") old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  if (listeners.has(old) || listeners.has(fresh)) setListeners(old, listeners.get(fresh) ?? new Map());
  renewChildren(old, fresh);
  if (old instanceof HTMLInputElement) old.checked = fresh.hasAttribute("checked");
  if ((old instanceof HTMLInputElement || old instanceof HTMLSelectElement) && value !== null && old.value !== value) old.value = value;
}

/**
 * Makes a double click, or a key held down, press a .button once. The answer to the first
 * press may already have put another button in its place.
 */
export function ignoreDoubleClicks() {
  const [soon, near] = [500, 12]; // in ms and px; not every phone counts the taps in event.detail
  let last = { timeStamp: -Infinity, x: 0, y: 0 };
  /** @param {Event} event */
  const onButton = (event) => event.target instanceof Element && event.target.closest(".button");
  /** @param {MouseEvent} event */
  const onClick = (event) => {
    if (!event.detail) return; // not a pointer's
    const close = event.timeStamp - last.timeStamp < soon && Math.hypot(event.x - last.x, event.y - last.y) < near;
    const again = event.detail > 1 || (close && matchMedia("(pointer: coarse)").matches);
    if (again && onButton(event)) {
      event.preventDefault();
      event.stopPropagation();
    } else {
      last = event;
    }
  };
  addEventListener("click", onClick, true);
  addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && onButton(event) && event.preventDefault(), true);
}

/** @param {string} href */
export const outward = (href) => ({ href, target: "_blank", rel: "noreferrer" });

const icons = {
  back: "m15 5-7 7 7 7",
  chart: "M4 4v16h16M8.5 16v-4m4.5 4V8m4.5 8v-6",
  branch: "M7 4v12m0 0a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5zM17 4a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5zm0 5c0 4-10 2-10 7",
  chat: "M21 12a8 8 0 0 1-11.7 7.1L4 20.5l1.4-4.8A8 8 0 1 1 21 12z",
  clip: "m20 11.5-8.2 8.2a5 5 0 0 1-7.1-7.1l8.5-8.5a3.4 3.4 0 0 1 4.8 4.8l-8.5 8.5a1.7 1.7 0 0 1-2.4-2.4L15 7",
  clock: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zm0 4.5V12l3 2",
  close: "M6 6l12 12M18 6 6 18",
  file: "M14 3H7a2 2 0 0 0-2 2v14a2 2 0 0 0 2 2h10a2 2 0 0 0 2-2V8zm0 0v5h5",
  flow: "M3 4h6v6H3zm12 10h6v6h-6zM9 7h5a4 4 0 0 1 4 4v3",
  globe: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM3 12h18M12 3c-4.5 5-4.5 13 0 18 4.5-5 4.5-13 0-18",
  grid: "M4 4h6.5v6.5H4zm9.5 0H20v6.5h-6.5zM4 13.5h6.5V20H4zm9.5 0H20V20h-6.5z",
  hash: "M10 4 8 20m8-16-2 16M5 9h15M4 15h15",
  moon: "M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5z",
  people: "M9 4.5a3.5 3.5 0 1 0 0 7 3.5 3.5 0 0 0 0-7zM2.5 20a6.5 5.5 0 0 1 13 0M16 4.8a3.5 3.5 0 0 1 0 6.4m2.5 4.2c1.8 1 3 2.6 3 4.6",
  pulse: "M3 12h4l3-7 4 14 3-7h4",
  quote: "M10 6 4 12l6 6m-6-6h10a6 6 0 0 1 6 6",
  send: "M12 19V5m-6 6 6-6 6 6",
  terminal: "m5 7 5 5-5 5m8 0h6",
  undo: "M4 5v5h5M4.5 10A8 8 0 1 1 5 16",
  zap: "M13 3 5 13.5h6L10 21l9-11h-6.5z",
};

/** @typedef {keyof typeof icons} IconName */

/** @param {IconName} name */
export const icon = (name) =>
  svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: icons[name] }));

/**
 * @param {IconName} name
 * @param {string} label
 * @param {() => unknown} onclick
 */
export const iconButton = (name, label, onclick) =>
  h("button", { type: "button", class: `icon-button ${name}`, title: label, "aria-label": label, onclick }, icon(name));

/**
 * @param {string} text
 * @param {string} kind info, success, warning or error
 */
export function toast(text, kind = "info") {
  const note = h("div", { class: `toast ${kind}`, role: "status" }, text);
  document.querySelector("#toasts")?.replaceChildren(note);
  setTimeout(() => note.remove(), kind === "error" ? 8000 : 4000);
}
