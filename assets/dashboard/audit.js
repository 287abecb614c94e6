// Who did what, and by which way in.

import { t } from "../ui/page.js";
import { getAudit } from "./api.js";
import { heading, lines, moment, nameOf, table } from "./widgets.js";

/** @import { AuditEntry } from "./api.js" */

/** @type {Record<string, [string, string]>} */
const ways = {
  chat: ["消息", "Message"],
  card: ["卡片", "Card"],
  cli: ["命令行", "Command line"],
  agent: ["Agent", "Agent"],
  dashboard: ["控制台", "Dashboard"],
  schedule: ["定时任务", "Schedule"],
  workflow: ["工作流", "Workflow"],
  webhook: ["Webhook", "Webhook"],
  listener: ["群消息监听", "Message listener"],
  trigger: ["脚本", "Script"],
};

/** @type {Record<string, [string, string]>} any other action is shown as the command that it is */
const deeds = {
  turn: ["提问", "Sent a prompt"],
  passthrough: ["发送 CLI 命令", "Sent a CLI command"],
  approve: ["批准操作", "Approved"],
  deny: ["拒绝操作", "Denied"],
  answer: ["回答问题", "Answered a question"],
  key: ["按键", "Pressed a key"],
  grant: ["授权", "Granted access"],
  "grant denied": ["拒绝授权", "Denied access"],
  revoke: ["收回授权", "Revoked access"],
  stop: ["停止", "Stopped a turn"],
  restart: ["重启 CLI", "Restarted the CLI"],
  close: ["关闭会话", "Closed a session"],
  resume: ["恢复会话", "Resumed a session"],
  send: ["发消息", "Posted a message"],
  history: ["读取聊天记录", "Read the chat"],
  "get write link": ["获取可写链接", "Got a write link"],
  "dashboard link": ["获取控制台链接", "Got the dashboard's link"],
  "schedule add": ["添加定时任务", "Added a task"],
  "schedule edit": ["修改定时任务", "Edited a task"],
  "schedule remove": ["删除定时任务", "Removed a task"],
  "schedule pause": ["暂停定时任务", "Paused a task"],
  "schedule resume": ["恢复定时任务", "Resumed a task"],
  "schedule run": ["运行定时任务", "Ran a task"],
  "workflow run": ["运行工作流", "Ran a workflow"],
  "workflow cancel": ["取消工作流", "Cancelled a workflow"],
  "workflow gate": ["审批工作流", "Decided a gate"],
  "workflow approve": ["批准工作流", "Approved a gate"],
  "workflow reject": ["驳回工作流", "Rejected a gate"],
  trigger: ["用脚本开话题", "Opened a topic by script"],
  investigate: ["调查风暴中的告警", "Had a storm's alert investigated"],
  webhooks: ["添加 webhook", "Added a webhook"],
  "webhooks edit": ["修改 webhook", "Edited a webhook"],
  "webhooks rotate": ["更换 webhook 密钥", "Rotated a webhook"],
  "webhooks test": ["测试 webhook", "Tested a webhook"],
  "webhooks remove": ["删除 webhook", "Removed a webhook"],
  group: ["建群", "Created a group"],
  "group bots": ["拉机器人进群", "Added a bot"],
  "group leave": ["让机器人退群", "Removed a bot"],
  "group disband": ["解散群", "Disbanded a group"],
  "group oncall": ["修改值班绑定", "Changed an oncall binding"],
  "oncall bind": ["绑定值班群", "Bound an oncall group"],
  "oncall unbind": ["解绑值班群", "Unbound an oncall group"],
};

/** @type {(names: Record<string, [string, string]>, key: string) => string} */
const named = (names, key) => (Object.hasOwn(names, key) ? t(...names[key]) : key);

/** @param {AuditEntry} entry */
const row = (entry) => ({
  key: entry.at,
  cells: [
    lines(named(deeds, entry.action), entry.subject),
    lines(nameOf({ id: entry.who, name: entry.whoName }) ?? "—", entry.whoName && entry.who),
    named(ways, entry.via),
    lines(entry.sessionId?.slice(0, 8) ?? "—", entry.chatId),
    moment(entry.at),
  ],
});

/** @type {import("./widgets.js").Page<AuditEntry[]>} */
export const audit = {
  title: () => t("审计", "Audit"),
  icon: "file",
  follows: ["session", "schedule", "bot"],
  load: getAudit,
  draw: (entries) => [
    heading(audit.title()),
    table([t("操作", "Action"), t("谁", "Who"), t("途径", "Way in"), t("会话", "Session"), t("时间", "Time")], entries.map(row), t("还没有记录。", "Nothing has been recorded yet.")),
  ],
};
