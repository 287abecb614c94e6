// The daemon and its bots.

import { h, outward } from "../ui/dom.js";
import { t } from "../ui/page.js";
import { getStatus } from "./api.js";
import { badge, heading, lines, moment, section, table } from "./widgets.js";

/** @import { Status } from "./api.js" */

/** @param {Status} status */
export function problems(status) {
  /** @type {(kind: string, text: string) => HTMLElement} */
  const notice = (kind, text) => h("p", { class: `notice ${kind}` }, text);
  return [
    ...status.bots.flatMap((bot) => (bot.error ? [notice("error", `${bot.name}: ${bot.error}`)] : [])),
    ...(status.warnings ?? []).map((warning) => notice("warning", warning)),
    ...status.bots.flatMap((bot) => (bot.warnings ?? []).map((warning) => notice("warning", `${bot.name}: ${t(bot.warningsZh?.[warning] ?? warning, warning)}`))),
  ];
}

/** @type {import("./widgets.js").Page<Status>} */
export const health = {
  title: () => t("健康", "Health"),
  icon: "pulse",
  follows: ["bot", "session", "schedule"],
  load: getStatus,
  draw(status) {
    const found = problems(status);
    const facts = [
      [t("版本", "Version"), status.version],
      [t("启动于", "Started"), moment(status.started)],
      ["PID", status.pid],
      [t("数据目录", "Home"), status.home],
    ];
    const rows = status.bots.map((bot) => ({
      key: bot.name,
      cells: [lines(bot.name, bot.larkAppId), badge(bot.state), bot.cliId, bot.sessions, bot.callsThisMonth],
    }));
    return [
      heading(health.title(), h("a", { class: "button", ...outward("metrics") }, t("Prometheus 指标", "Prometheus metrics"))),
      ...(found.length ? found : [h("p", { class: "notice success" }, t("一切正常。", "All is well."))]),
      section(
        t("机器人", "Bots"),
        table(
          [t("名称", "Name"), t("状态", "State"), "CLI", t("会话", "Sessions"), t("本月调用", "Calls this month")],
          rows,
          t("还没有机器人。运行 botmux setup 添加一个。", "No bots yet. Run botmux setup to add one."),
        ),
      ),
      section(t("守护进程", "Daemon"), h("dl", { class: "panel" }, facts.flatMap(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]))),
    ];
  },
};
