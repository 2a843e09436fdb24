// Published as "bullpen-agency": what agencies and plug-ins are written with. The built-in ones use nothing else.

// Defining an agency.
export { z } from "zod";
// Calling actions, tools and models directly.
export {
  type Action,
  type ActionContext,
  type Caller,
  defineAction,
  OPERATOR,
  OPERATOR_CALLER,
  paging,
} from "./actions/action.ts";
export { type AgencyDefinition, defineAgency } from "./actions/agency.ts";
export { attachmentFields } from "./actions/attachments.ts";
export { type Backend, type Invocation, invoke } from "./actions/invoke.ts";
export { requestRecords } from "./actions/once.ts";
// Defining a plug-in.
export {
  type Agency,
  allOf,
  type Condition,
  definePlugin,
  merged,
  type Plugin,
  type RunningAgency,
  type Site,
  type SummaryLine,
  scopeName,
  type TaskViewPart,
} from "./actions/plugin.ts";
// Small helpers.
export { type Clock, DAY_MS, HOUR_MS, isoTime, MINUTE_MS, sleep } from "./core/clock.ts";
export { bullpenCommand } from "./core/command.ts";
export { BullpenError, isUnavailable, parseOrRefuse, publicError } from "./core/errors.ts";
export { FairQueue } from "./core/fair-queue.ts";
export { onFirstUse } from "./core/first-use.ts";
export { HelperThread, OverLimit } from "./core/helper-thread.ts";
export { html, PAGE_POLICY, page } from "./core/html.ts";
export { derivedId } from "./core/ids.ts";
export { isObject, jsonOrText, withoutNulls } from "./core/json.ts";
export { pacer } from "./core/pacer.ts";
export { RateLimit } from "./core/rate-limit.ts";
export { type Environment, httpUrl, positiveNumber, readSettings } from "./core/settings.ts";
export { clip, firstFew, firstWords, lines, sameName, withShortTexts } from "./core/text.ts";
export { type Agent, type Answer, type AnswerCheck, defineAgent, type FirstCall } from "./engine/agent.ts";
// Reading tasks and what they have used.
export { taskIdIn } from "./engine/approvals.ts";
export { inOneForm, parametersOf, parseArguments } from "./engine/arguments.ts";
export { USER } from "./engine/chart.ts";
export type * from "./engine/claim-check.ts";
export type { CommitContext, Hooks, ToolCall } from "./engine/hooks.ts";
export { loadSteps } from "./engine/journal.ts";
export { agentName, MAX_MESSAGE_LENGTH } from "./engine/links.ts";
export { liveWords, type TaskEvent } from "./engine/live.ts";
export {
  type Call,
  isFinished,
  pendingApprovals,
  type Step,
  stepIdsOf,
  stepRecords,
  TASK_STATUSES,
  type Task,
  taskErrorSchema,
  taskRecords,
  threadIdOf,
  threadRecords,
} from "./engine/records.ts";
export type { Authority, OwnerContext, RunningTask, TaskContext } from "./engine/task-context.ts";
export { allowField } from "./engine/task-context.ts";
export {
  defineTool,
  isSourceReceipt,
  type Receipt,
  report,
  sourceReceipt,
  type Tool,
  type ToolContext,
  type ToolSource,
  toReport,
} from "./engine/tool.ts";
export {
  addUsage,
  mapSpend,
  NO_SPEND,
  NO_USAGE,
  SPEND_UNITS,
  type Spend,
  spendSchema,
  type Usage,
} from "./engine/usage.ts";
export { isUnsettled, sourcesIn, totalUsage, withCollected } from "./engine/work.ts";
export type { ModelEndpoint } from "./models/endpoint.ts";
export { dollarsFor, type Price } from "./models/prices.ts";
export { tokensOf } from "./models/responses.ts";
export { modelService } from "./models/service.ts";
// Reaching addresses that a user or a model chose.
export { type AddressGuard, hostPortOf } from "./net/guard.ts";
export { startGuardProxy } from "./net/guard-proxy.ts";
export { type GuardedReply, type GuardedWeb, guardedWeb, readUpTo, webUrl } from "./net/guarded-web.ts";
export { McpClient } from "./net/mcp-client.ts";
export { defineService, type Platform } from "./platform.ts";
// Storing records.
export {
  type AnyCollection,
  type Collection,
  defineCollection,
  defineTallies,
  type Identified,
} from "./store/collection.ts";
export { withDraft } from "./store/draft.ts";
export { encodeRecord, upgradeRecord } from "./store/encoding.ts";
export {
  type Effect,
  mapEffect,
  type Page,
  type Query,
  queryAll,
  queryBatches,
  type Reader,
  type Store,
  type Transaction,
} from "./store/store.ts";
// Tools from other people's servers.
export { type McpServerConfig, mcpServer } from "./tool-sources/mcp-server.ts";
export { type OpenApiConfig, openApiTools } from "./tool-sources/openapi/index.ts";
