// Draws a workflow from left to right, each node one column after the last that it waits for.

import { h, svg } from "../ui/dom.js";
import { t } from "../ui/page.js";
import { described, look } from "./widgets.js";

/** @import { Step } from "./api.js" */

const box = { width: 148, height: 52, gapX: 40, gapY: 18, margin: 8 };

/**
 * A loop is drawn after its body, and its body after whatever the loop waits for.
 * @param {Step} step
 * @param {Step[]} steps
 */
function predecessors(step, steps) {
  const body = steps.filter((s) => s.loop === step.id);
  if (body.length) return body.filter((s) => !body.some((other) => other.depends?.includes(s.id))).map((s) => s.id);
  return [...(step.depends ?? []), ...(isEntry(step, steps) ? (steps.find((s) => s.id === step.loop)?.depends ?? []) : [])];
}

/** @type {(step: Step, steps: Step[]) => boolean} whether a loop's round begins with it */
const isEntry = (step, steps) => Boolean(step.loop) && !steps.some((s) => s.loop === step.loop && step.depends?.includes(s.id));

/** @param {Step[]} steps */
function layOut(steps) {
  const before = new Map(steps.map((step) => [step.id, predecessors(step, steps)]));
  /** @type {Map<string, {column: number, x: number, y: number}>} */
  const places = new Map();
  /** @type {number[]} */
  const heights = [];
  /** @type {(id: string) => number} */
  const place = (id) => {
    if (!places.has(id)) {
      const column = Math.max(-1, ...(before.get(id) ?? []).map(place)) + 1;
      const row = (heights[column] = (heights[column] ?? 0) + 1) - 1;
      places.set(id, { column, x: box.margin + column * (box.width + box.gapX), y: box.margin + row * (box.height + box.gapY) });
    }
    return places.get(id)?.column ?? 0;
  };
  for (const step of steps) place(step.id);
  const at = (/** @type {string} */ id) => places.get(id) ?? { x: 0, y: 0 };
  return { before, at, columns: heights.length, rows: Math.max(...heights) };
}

/** @param {Step} step */
export function kindOf(step) {
  if (step.type === "loop") return t(`循环，最多 ${step.maxIterations} 轮`, `Loop of up to ${step.maxIterations}`);
  if (step.type === "decision") return t("人工决定", "Decision");
  if (step.executor === "feishu-send") return t("发送消息", "Sends a message");
  if (step.executor === "feishu-reply") return t("回复消息", "Sends a reply");
  if (step.executor) return t("添加定时任务", "Schedules a task");
  return step.bot === "@self" ? t("智能体", "Agent") : `${t("智能体", "Agent")} ${step.bot}`;
}

/** @type {(text: string, length: number) => string} */
const clip = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);

/** @param {Step[]} steps */
export function graph(steps) {
  const { before, at, columns, rows } = layOut(steps);
  const edges = steps.flatMap((step) =>
    (before.get(step.id) ?? []).map((id) => {
      const [x1, y1, x2, y2] = [at(id).x + box.width, at(id).y + box.height / 2, at(step.id).x, at(step.id).y + box.height / 2];
      const bend = x2 - box.gapX / 2;
      return svg("path", { d: `M${x1} ${y1}H${x2 - box.gapX}C${bend} ${y1} ${bend} ${y2} ${x2 - 2} ${y2}m-5 -4 5 4-5 4` });
    }),
  );
  const returns = steps
    .filter((step) => isEntry(step, steps))
    .map((step) => {
      const [from, to] = [at(step.loop ?? ""), at(step.id)];
      const floor = Math.max(from.y, to.y) + box.height + 16;
      return svg("path", { class: "return", d: `M${from.x + box.width / 2} ${from.y + box.height}V${floor}H${to.x + box.width / 2}V${to.y + box.height + 2}m-4 5 4-5 4 5` });
    });
  const nodes = steps.map((step) =>
    svg(
      "g",
      { class: step.status ? look(step.status).tone : "grey", transform: `translate(${at(step.id).x} ${at(step.id).y})` },
      svg("title", {}, [step.id, described(step)].filter(Boolean).join(": ")),
      svg("rect", { width: box.width, height: box.height, rx: 9 }),
      svg("text", { x: 12, y: 22 }, clip(step.id, step.gated ? 14 : 17), step.gated && " 🔒"),
      svg("text", { x: 12, y: 40, class: "detail" }, step.status ? look(step.status).name : clip(kindOf(step), 20)),
    ),
  );
  const width = columns * (box.width + box.gapX) - box.gapX + 2 * box.margin;
  const height = rows * (box.height + box.gapY) + box.margin;
  return h("div", { class: "graph" }, svg("svg", { width, height, role: "img", "aria-label": t("流程图", "Graph") }, edges, returns, nodes));
}
