// The daemon, its bots and its hosts.

import { h, outward } from "../ui/dom.js";
import { call, t } from "../ui/page.js";
import { getStatus } from "./api.js";
import { badge, button, heading, lines, moment, perform, section, table } from "./widgets.js";

/** @import { Host, InstalledCLI, Status } from "./api.js" */

/** @param {Status} status */
export function problems(status) {
  /** @type {(kind: string, text: string) => HTMLElement} */
  const notice = (kind, text) => h("p", { class: `notice ${kind}` }, text);
  return [
    ...status.bots.flatMap((bot) => (bot.error ? [notice("error", `${bot.name}: ${bot.error}`)] : [])),
    ...(status.hosts ?? []).flatMap((host) => {
      const named = t(`主机 ${host.name}：`, `Host ${host.name}: `);
      const cause = host.error ? [notice(host.state === "away" ? "error" : "warning", named + t(host.errorZh ?? host.error, host.error))] : [];
      return [...cause, ...(host.warnings ?? []).map((warning) => notice("warning", named + t(host.warningsZh?.[warning] ?? warning, warning)))];
    }),
    ...(status.warnings ?? []).map((warning) => notice("warning", warning)),
    ...status.bots.flatMap((bot) => (bot.warnings ?? []).map((warning) => notice("warning", `${bot.name}: ${t(bot.warningsZh?.[warning] ?? warning, warning)}`))),
  ];
}

/** @param {InstalledCLI} cli */
function installed({ name, path, login }) {
  /** @type {Record<string, string[]>} */
  const looks = { yes: ["green", t(`${name} 已登录`, `${name}, logged in`)], no: ["orange", t(`${name} 未登录`, `${name}, not logged in`)] };
  const [tone, label] = looks[login] ?? ["grey", name];
  return h("span", { class: `badge ${tone}`, title: path }, label);
}

/** @param {Host[]} hosts */
function hostTable(hosts) {
  const rows = hosts.map((host) => ({
    key: host.name,
    cells: [
      lines(host.name, host.version && `botmux ${host.version}`, host.platform),
      badge(host.state),
      moment(host.since),
      host.clis.length ? h("div", { class: "row wrap badges" }, host.clis.map(installed)) : host.checked ? t("没有找到", "None found") : "—",
      moment(host.checked),
    ],
  }));
  return table([t("名称", "Name"), t("状态", "State"), t("起始", "Since"), "CLI", t("检查于", "Checked")], rows, "");
}

const checkHosts = () => perform(() => call("api/hosts/check"), t("已询问已连接的主机", "The connected hosts were asked"));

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
      cells: [lines(bot.name, bot.larkAppId, bot.host && t(`主机 ${bot.host}`, `on ${bot.host}`)), badge(bot.state), bot.cliId, bot.sessions, bot.callsThisMonth],
    }));
    return [
      heading(
        health.title(),
        status.hosts && button(t("检查主机", "Check hosts"), checkHosts),
        h("a", { class: "button", ...outward("metrics") }, t("Prometheus 指标", "Prometheus metrics")),
      ),
      ...(found.length ? found : [h("p", { class: "notice success" }, t("一切正常。", "All is well."))]),
      section(
        t("机器人", "Bots"),
        table(
          [t("名称", "Name"), t("状态", "State"), "CLI", t("会话", "Sessions"), t("本月调用", "Calls this month")],
          rows,
          t("还没有机器人。运行 botmux setup 添加一个。", "No bots yet. Run botmux setup to add one."),
        ),
      ),
      status.hosts && section(t("主机", "Hosts"), hostTable(status.hosts)),
      section(t("守护进程", "Daemon"), h("dl", { class: "panel" }, facts.flatMap(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]))),
    ];
  },
};
