// One run of a workflow: its gates, graph, timeline and events.

import { h, outward, svg } from "../ui/dom.js";
import { attempt, call, lang, t } from "../ui/page.js";
import { getSessions, path } from "./api.js";
import { eventName } from "./events.js";
import { graph, kindOf } from "./graph.js";
import { actions, ask, badge, button, causeOf, described, dialog, duration, heading, labelled, lines, look, moment, nameOf, section, table } from "./widgets.js";
import { workflows } from "./workflows.js";

/** @import { Gate, Run, RunEvent, Session, Step } from "./api.js" */

const shownEvents = 300;

/** @param {Run} run */
const underWay = (run) => run.status === "running" || run.status === "waiting";

/**
 * @param {Run} run
 * @param {Gate} gate
 */
function gatePanel(run, gate) {
  /** @type {(resolution: string, verb: string) => () => void} */
  const decide = (resolution, verb) => () =>
    ask(
      { title: `${verb} · ${gate.nodeId}`, verb, done: look(resolution).name, danger: resolution === "rejected" },
      [labelled(t("意见（可不填）", "Comment (optional)"), h("textarea", { class: "field", name: "comment", rows: 3 }))],
      (values) => call(path("workflow-runs", run.runId, "gates", gate.id), { resolution, comment: values.get("comment") }),
    );
  const open = !gate.resolution && underWay(run);
  const [approve, reject] = [t("批准", "Approve"), t("驳回", "Reject")];
  const deadline = open && Boolean(gate.deadlineAt) && t(`截止 ${moment(gate.deadlineAt)}`, `until ${moment(gate.deadlineAt)}`);
  return h(
    "div",
    { class: `panel padded stack gate ${open ? "open" : ""}`, "data-key": gate.id },
    h("div", { class: "row" }, lines(gate.nodeId, deadline, nameOf(gate.by), gate.comment), badge(gate.resolution ?? (open ? "waiting" : "cancelled"))),
    h("pre", {}, gate.prompt),
    open &&
      (gate.approvers?.length
        ? h("small", {}, t("这一步指定了审批人，请在飞书卡片上处理。", "This gate names its approvers, so it is answered on its card in Feishu."))
        : actions(button(reject, decide("rejected", reject), "danger"), button(approve, decide("approved", approve), "primary"))),
  );
}

/**
 * @param {Run} run
 * @param {Step} step
 */
function bar(run, step) {
  if (!step.startedAt) return "";
  const end = underWay(run) ? Date.now() : run.updatedAt;
  const share = (/** @type {number} */ ms) => (100 * ms) / Math.max(1, end - run.createdAt);
  const length = (step.finishedAt ?? end) - step.startedAt;
  const span = { x: `${Math.min(98, share(step.startedAt - run.createdAt))}%`, width: `${Math.max(2, share(length))}%`, height: 8, rx: 4 };
  return h("div", { class: "row" }, svg("svg", { class: `bar ${look(step.status ?? "").tone}` }, svg("rect", span)), h("small", {}, duration(length)));
}

/**
 * @param {Run} run
 * @param {Step} step
 * @param {Session[]} sessions
 */
function stepRow(run, step, sessions) {
  const live = sessions.find((s) => s.id === step.sessionId)?.terminalUrl;
  const showLog = () =>
    attempt(async () => {
      const { text } = await call(`${path("workflow-runs", run.runId, "terminal")}?attempt=${encodeURIComponent(step.attemptId ?? "")}`);
      dialog(step.id, h("pre", { class: "screen" }, text));
    });
  const round = Boolean(step.round) && t(`第 ${step.round} 轮`, `round ${step.round}`);
  const retried = (step.attempts ?? 0) > 1 && t(`第 ${step.attempts} 次尝试`, `attempt ${step.attempts}`);
  return {
    key: step.id,
    cells: [
      lines(step.id, described(step), kindOf(step), round, retried, causeOf(step.error)),
      badge(step.status ?? ""),
      bar(run, step),
      actions(
        live ? h("a", { class: "button", ...outward(live) }, t("终端", "Terminal")) : step.sessionId && button(t("终端记录", "Terminal log"), showLog),
        step.output !== undefined && button(t("输出", "Output"), () => dialog(step.id, h("pre", {}, JSON.stringify(step.output, null, 2)))),
      ),
    ],
  };
}

/** @param {RunEvent} event */
const eventLine = ({ timestamp, type, payload }) =>
  h(
    "li",
    {},
    h("small", {}, new Date(timestamp).toLocaleTimeString(lang(), { hourCycle: "h23" })),
    h("span", { title: type }, eventName(type)),
    h("span", { class: "muted" }, [payload.nodeId, causeOf(payload.error), payload.comment, payload.reason].filter(Boolean).join(" · ")),
  );

/** @param {Run} run */
function parameters(run) {
  const rows = Object.entries(run.params ?? {}).flatMap(([name, value]) => [h("dt", {}, name), h("dd", {}, typeof value === "string" ? value : JSON.stringify(value))]);
  return rows.length > 0 && section(t("参数", "Parameters"), h("dl", { class: "panel" }, rows));
}

/** @param {Run} run */
const cancel = (run) =>
  ask(
    { title: t("终止这次运行？", "Cancel this run?"), verb: t("终止运行", "Cancel run"), done: t("正在终止", "It is stopping"), danger: true },
    [labelled(t("原因（可不填）", "Reason (optional)"), h("input", { class: "field", name: "reason" }))],
    (values) => call(path("workflow-runs", run.runId, "cancel"), { reason: values.get("reason") }),
  );

/** @type {import("./widgets.js").Page<[Run, RunEvent[], Session[]]>} */
export const run = {
  title: workflows.title,
  follows: ["workflow-run", "session"],
  load: (id) => Promise.all([call(path("workflow-runs", id)), call(path("workflow-runs", id, "events")), getSessions()]),
  draw: ([r, events, sessions]) => [
    heading(r.workflowId, badge(r.status), underWay(r) && button(t("终止运行", "Cancel run"), () => cancel(r), "danger")),
    h("p", { class: "muted" }, [r.runId, nameOf(r.initiator), moment(r.createdAt)].filter(Boolean).join(" · ")),
    r.error && h("p", { class: "notice error" }, causeOf(r.error)),
    parameters(r),
    h("div", { class: "panel padded" }, graph(r.nodes)),
    r.gates && section(t("审批", "Gates"), r.gates.toReversed().map((gate) => gatePanel(r, gate))),
    section(t("节点", "Nodes"), table([t("节点", "Node"), t("状态", "Status"), t("时间线", "Timeline"), ""], r.nodes.map((step) => stepRow(r, step, sessions)), "")),
    section(
      events.length > shownEvents ? t(`最近 ${shownEvents} 条事件`, `The last ${shownEvents} events`) : t("事件", "Events"),
      h("ol", { class: "panel padded events" }, events.slice(-shownEvents).map(eventLine)),
    ),
  ],
};
