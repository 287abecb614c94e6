// Scheduled tasks: run now, pause and resume.

import { call, t } from "../ui/page.js";
import { getTasks, path } from "./api.js";
import { actions, badge, button, heading, lines, moment, perform, table } from "./widgets.js";

/** @import { Task } from "./api.js" */

/** @param {Task} task */
function row(task) {
  /** @type {(label: string, verb: string, done: string) => HTMLElement} */
  const action = (label, verb, done) => button(label, () => perform(() => call(path("schedules", task.id, verb), {}), done));
  const { last, blocked } = task;
  return {
    key: task.id,
    cells: [
      lines(task.name, task.id, task.prompt !== task.name && task.prompt),
      blocked ? lines(badge(task.state === "active" ? "blocked" : task.state), t(task.blockedZh ?? blocked, blocked)) : badge(task.state),
      lines(t(task.whenZh, task.when), task.zone),
      moment(blocked ? undefined : task.next, task.zone),
      last ? lines([badge(last.outcome, blocked && last.outcome === "ok" ? "grey" : undefined), " ", moment(last.at, task.zone)], last.error && t(last.errorZh ?? last.error, last.error)) : "—",
      actions(
        action(t("立即运行", "Run now"), "run", t("已触发", "It has fired")),
        task.state === "active" && action(t("暂停", "Pause"), "pause", t("已暂停", "Paused")),
        task.state === "paused" && action(t("恢复", "Resume"), "resume", t("已恢复", "Resumed")),
      ),
    ],
  };
}

/** @type {import("./widgets.js").Page<Task[]>} */
export const schedules = {
  title: () => t("定时任务", "Schedules"),
  icon: "clock",
  follows: ["schedule", "bot"],
  load: getTasks,
  draw: (tasks) => [
    heading(schedules.title()),
    table(
      [t("任务", "Task"), t("状态", "State"), t("规则", "Rule"), t("下次运行", "Next run"), t("上次运行", "Last run"), ""],
      tasks.map(row),
      t("还没有定时任务。在话题里发 /schedule 每天9点 … 就能添加。", "No tasks yet. Send /schedule in a topic to add one."),
    ),
  ],
};
