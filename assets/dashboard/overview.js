// Counts, and whatever waits for a person.

import { h } from "../ui/dom.js";
import { t } from "../ui/page.js";
import { getRuns, getSessions, getStatus, getTasks } from "./api.js";
import { problems } from "./health.js";
import { byActivity, sessionTable } from "./sessions.js";
import { heading, section } from "./widgets.js";
import { runTable } from "./workflows.js";

const load = () => Promise.all([getStatus(), getSessions(), getTasks(), getRuns()]);

/**
 * @param {string} page
 * @param {string} label
 * @param {string | number} value
 * @param {string} detail
 */
const figure = (page, label, value, detail) =>
  h("a", { class: "panel figure", href: `#${page}` }, h("span", {}, label), h("strong", {}, value), h("small", {}, detail));

/** @type {import("./widgets.js").Page<Awaited<ReturnType<typeof load>>>} */
export const overview = {
  title: () => t("概览", "Overview"),
  icon: "grid",
  follows: ["session", "schedule", "workflow-run", "bot"],
  load,
  draw([status, sessions, tasks, runs]) {
    const open = sessions.sort(byActivity);
    const working = open.filter((s) => s.status === "working").length;
    const asking = open.filter((s) => s.status === "needs_input");
    const gated = runs.filter((r) => r.status === "waiting");
    const paused = tasks.filter((task) => task.state === "paused").length;
    const connected = status.bots.filter((bot) => bot.state === "connected").length;
    const calls = status.bots.reduce((sum, bot) => sum + bot.callsThisMonth, 0);
    return [
      heading(overview.title()),
      ...problems(status),
      h(
        "div",
        { class: "figures" },
        figure("sessions", t("活跃会话", "Open sessions"), open.length, t(`${working} 个工作中`, `${working} working`)),
        figure("schedules", t("定时任务", "Scheduled tasks"), tasks.length, t(`${paused} 个已暂停`, `${paused} paused`)),
        figure("workflows", t("进行中的工作流", "Runs under way"), gated.length + runs.filter((r) => r.status === "running").length, t(`${gated.length} 个等待审批`, `${gated.length} waiting for approval`)),
        figure("health", t("在线机器人", "Bots connected"), `${connected}/${status.bots.length}`, t(`本月调用 ${calls} 次`, `${calls} calls this month`)),
      ),
      gated.length > 0 && section(t("等待审批", "Waiting for approval"), runTable(gated)),
      asking.length > 0 && section(t("等待输入", "Waiting for input"), sessionTable(asking)),
      section(t("最近的会话", "Recent sessions"), sessionTable(open.slice(0, 6))),
    ];
  },
};
