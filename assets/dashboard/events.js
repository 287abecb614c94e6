// The events of a run's log, in words.

import { t } from "../ui/page.js";

/** @type {Record<string, [string, string]>} */
const names = {
  runCreated: ["创建运行", "Run created"],
  runStarted: ["开始运行", "Run started"],
  resumeStarted: ["继续运行", "Run resumed"],
  cancelRequested: ["请求终止", "Asked to cancel"],
  runSucceeded: ["运行成功", "Run succeeded"],
  runFailed: ["运行失败", "Run failed"],
  runCanceled: ["运行已取消", "Run cancelled"],
  waitCreated: ["等待审批", "Waiting for approval"],
  waitResolved: ["审批完成", "Decided"],
  waitDeadlineExceeded: ["审批超时", "Not decided in time"],
  attemptCreated: ["开始尝试", "Attempt begun"],
  activityRunning: ["智能体开始工作", "Agent at work"],
  effectAttempted: ["正在提交", "Submitting"],
  activitySucceeded: ["尝试成功", "Attempt succeeded"],
  activityFailed: ["尝试失败", "Attempt failed"],
  activityCanceled: ["尝试已取消", "Attempt cancelled"],
  backoffScheduled: ["等待重试", "Waiting to retry"],
  loopStarted: ["开始循环", "Loop started"],
  loopIterationStarted: ["开始新一轮", "Round started"],
  loopIterationFinished: ["一轮结束", "Round finished"],
  nodeSucceeded: ["节点成功", "Node succeeded"],
  nodeFailed: ["节点失败", "Node failed"],
  nodeSkipped: ["节点已跳过", "Node skipped"],
  nodeCanceled: ["节点已取消", "Node cancelled"],
};

/** @param {string} type */
export const eventName = (type) => t(...(names[type] ?? [type, type]));
