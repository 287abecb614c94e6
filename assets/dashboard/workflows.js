// Workflow definitions, and their runs.

import { h } from "../ui/dom.js";
import { attempt, call, t } from "../ui/page.js";
import { getGroups, getRuns, getWorkflows } from "./api.js";
import { graph } from "./graph.js";
import { ask, badge, button, causeOf, described, heading, labelled, lines, moment, nameOf, section, select, table } from "./widgets.js";

/** @import { Param, RunSummary, Workflow } from "./api.js" */

/** @param {string} id */
const runLink = (id) => `#run/${encodeURIComponent(id)}`;

/** @param {RunSummary[]} runs */
export const runTable = (runs) =>
  table(
    [t("运行", "Run"), t("状态", "Status"), t("进度", "Progress"), t("发起人", "Started by"), t("更新于", "Updated")],
    runs.map((r) => ({
      key: r.runId,
      cells: [
        lines(h("a", { href: runLink(r.runId) }, r.workflowId || r.runId), r.runId, causeOf(r.error)),
        badge(r.status),
        `${r.nodesSucceeded}/${r.nodesTotal}`,
        nameOf(r.initiator),
        moment(r.updatedAt),
      ],
    })),
    t("还没有运行过工作流。", "No workflow has run yet."),
  );

/** @param {Param} param */
function paramField(param) {
  /** @type {Record<string, string>} */
  const types = { string: t("文本", "text"), number: t("数字", "number"), boolean: t("true 或 false", "true or false"), object: t("JSON 对象", "JSON object"), array: t("JSON 数组", "JSON array") };
  const placeholder = typeof param.default === "string" ? param.default : JSON.stringify(param.default);
  const input = h("input", { class: "field", name: `param:${param.name}`, required: param.required && param.default === undefined, placeholder });
  return labelled(`${param.name} (${types[param.type]})`, input, described(param));
}

/** @param {Workflow} workflow */
async function start(workflow) {
  const { groups } = await getGroups();
  const places = groups.flatMap((group) => group.bots.map((bot) => [`${bot.larkAppId} ${group.chatId}`, `${group.name} · ${bot.name}`]));
  const params = workflow.params ?? [];
  const where = labelled(
    t("群和机器人", "Chat and bot"),
    select({ name: "place" }, [...places, ["", t("不发到群里", "No chat")]]),
    t("进度和审批卡片会发到这里", "Progress and approval cards go there"),
  );
  const words = { title: t(`运行 ${workflow.name}`, `Run ${workflow.name}`), verb: t("开始", "Start"), done: t("已开始", "Started") };
  ask(words, [...params.map(paramField), where], async (values) => {
    const [bot, chatId] = String(values.get("place")).split(" ");
    const given = params.map(({ name, type }) => ({ name, value: values.get(`param:${name}`), json: type === "object" || type === "array" }));
    const run = await call("api/workflow-runs", { workflow: workflow.name, bot, chatId, params: given.filter((param) => param.value) });
    location.hash = runLink(run.runId);
  });
}

/** @param {Workflow} workflow */
const definition = (workflow) =>
  h(
    "div",
    { class: "panel padded stack definition", "data-key": workflow.name },
    h("div", { class: "row" }, lines(workflow.name, described(workflow)), !workflow.error && button(t("运行…", "Run…"), () => attempt(() => start(workflow)))),
    workflow.error ? h("pre", { class: "notice error" }, t(workflow.errorZh ?? workflow.error, workflow.error)) : graph(workflow.nodes ?? []),
  );

/** @type {import("./widgets.js").Page<[Workflow[], RunSummary[]]>} */
export const workflows = {
  title: () => t("工作流", "Workflows"),
  icon: "flow",
  follows: ["workflow-run"],
  load: () => Promise.all([getWorkflows(), getRuns()]),
  draw: ([definitions, runs]) => [
    heading(workflows.title()),
    section(t("定义", "Definitions"), definitions.map(definition)),
    section(t("运行记录", "Runs"), runTable(runs)),
  ],
};
