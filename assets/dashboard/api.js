// The shapes of the daemon's API, as far as the pages use them. Package control declares the routes.

import { call } from "../ui/page.js";

/** @typedef {{name: string, larkAppId: string, cliId: string, host?: string, state: string, error?: string, warnings?: string[], warningsZh?: Record<string, string>, sessions: number, callsThisMonth: number}} Bot */
/** @typedef {{home: string, version: string, pid: number, started: string, bots: Bot[], hosts?: Host[], warnings?: string[]}} Status */
/** @typedef {{cliId: string, name: string, path: string, login: string}} InstalledCLI */
/** @typedef {{name: string, state: string, since?: string, error?: string, errorZh?: string, version?: string, platform?: string, clis: InstalledCLI[], checked?: string, warnings?: string[], warningsZh?: Record<string, string>}} Host */
/**
 * @typedef {object} Session
 * @property {string} id
 * @property {string} title
 * @property {string} botName
 * @property {string} dir
 * @property {string} status
 * @property {string} lastActive
 * @property {string} [cli]
 * @property {string} [cliName]
 * @property {string} [approvals]
 * @property {string} [host]
 * @property {string} [branch]
 * @property {string} [model]
 * @property {boolean} [sandboxed]
 * @property {string} [chatId]
 * @property {string} [terminalUrl]
 * @property {number} [waiting]
 * @property {{name?: string}} [owner]
 * @property {{adopted?: boolean}} [foreign]
 */
/**
 * @typedef {object} Task
 * @property {string} id
 * @property {string} name
 * @property {string} prompt
 * @property {string} state
 * @property {string} when
 * @property {string} whenZh
 * @property {string} zone
 * @property {string} [next]
 * @property {string} [blocked] why it cannot run
 * @property {string} [blockedZh]
 * @property {{at: string, outcome: string, error?: string, errorZh?: string}} [last]
 */
/** @typedef {{errorMessage: string, errorMessageZh?: string}} Failure */
/** @typedef {{description?: string, descriptionZh?: string}} About */
/**
 * @typedef {object} Step a node of a workflow; in a run it also has a status
 * @property {string} id
 * @property {string} type
 * @property {string} [description]
 * @property {string} [descriptionZh]
 * @property {string[]} [depends]
 * @property {string} [loop]
 * @property {number} [maxIterations]
 * @property {string} [bot]
 * @property {string} [executor]
 * @property {boolean} [gated]
 * @property {string} [status]
 * @property {number} [round]
 * @property {number} [attempts]
 * @property {string} [attemptId]
 * @property {string} [sessionId]
 * @property {number} [startedAt]
 * @property {number} [finishedAt]
 * @property {unknown} [output]
 * @property {Failure} [error]
 */
/** @typedef {About & {name: string, type: string, required?: boolean, default?: unknown}} Param */
/** @typedef {About & {name: string, params?: Param[], nodes: Step[] | null, error?: string, errorZh?: string}} Workflow */
/** @typedef {{id?: string, name?: string}} Person */
/** @typedef {{id: string, nodeId: string, prompt: string, approvers?: string[], deadlineAt?: number, resolution?: string, by?: Person, comment?: string}} Gate */
/** @typedef {{runId: string, workflowId: string, status: string, initiator?: Person, createdAt: number, updatedAt: number, nodesSucceeded: number, nodesTotal: number, error?: Failure}} RunSummary */
/** @typedef {RunSummary & {nodes: Step[], gates?: Gate[], params?: Record<string, unknown>}} Run */
/** @typedef {{eventId: string, timestamp: number, type: string, payload: {nodeId?: string, error?: Failure, comment?: string, reason?: string}}} RunEvent */
/** @typedef {{chatId: string, name: string, link: string, bots: {larkAppId: string, name: string, oncallDir?: string}[]}} Group */
/** @typedef {{at: string, via: string, who?: string, whoName?: string, action: string, subject?: string, chatId?: string, sessionId?: string}} AuditEntry */
/** @typedef {{host?: string, dir: string, branch: string, title: string, made: string, kept: boolean, bytes: number, atLeast?: boolean}} Worktree */

/** @param {string} path */
const list = async (path) => (await call(path)) ?? [];

/** @type {() => Promise<Status>} */
export const getStatus = () => call("api/status");
/** @type {() => Promise<Bot[]>} */
export const getBots = () => list("api/bots");
/** @type {(closedToo?: boolean) => Promise<Session[]>} */
export const getSessions = (closedToo) => list(closedToo ? "api/sessions" : "api/sessions?only=open");
/** @type {() => Promise<Worktree[]>} */
export const getWorktrees = () => list("api/worktrees");
/** @type {() => Promise<Task[]>} */
export const getTasks = () => list("api/schedules");
/** @type {() => Promise<AuditEntry[]>} */
export const getAudit = () => list("api/audit");
/** @type {() => Promise<Workflow[]>} */
export const getWorkflows = () => list("api/workflows");
/** @type {() => Promise<RunSummary[]>} */
export const getRuns = () => list("api/workflow-runs");
/** @type {() => Promise<{groups: Group[], warnings?: string[], warningsZh?: string[]}>} */
export const getGroups = () => call("api/groups");

/** @param {string[]} parts */
export const path = (...parts) => ["api", ...parts.map(encodeURIComponent)].join("/");
