// Who may call, how much they may spend, and how their data is erased.
import { definePlugin } from "../../lib.ts";
import { createKey, getUsage, listKeys, revokeKey } from "./actions.ts";
import { budgetService } from "./budgets.ts";
import { deleteMyData, deleteOwner } from "./erase.ts";
import { limitHooks } from "./hooks.ts";
import { keyRecords } from "./keys.ts";
import { limitsService } from "./limits.ts";
import { erasures, revocations } from "./revocations.ts";
import { getDashboardLink, signIns } from "./sessions.ts";
import { slots } from "./slots.ts";
import { spending } from "./spending.ts";

export { createKey, listKeys, revokeKey } from "./actions.ts";
export { appCaller, appOwner, isAppUser, type UserId } from "./app-users.ts";
export { deleteOwner } from "./erase.ts";
export { Gate } from "./gate.ts";
export { isGuest, isRevoked, keyRecords, keysNamed, ownerName } from "./keys.ts";
export { describeBudget, limitsService } from "./limits.ts";
export { countRequest, invokeFromDoor } from "./requests.ts";
export { erasures, hasErased, noteErasure, noteRevocations, revocations } from "./revocations.ts";
export { endSession, findSession, issueSignIn, SIGN_IN_LIFE_MS, signIns, spendLink } from "./sessions.ts";

export const keys = definePlugin({
  name: "keys",
  actions: (agency) => [
    getUsage(agency),
    deleteMyData,
    createKey,
    listKeys,
    revokeKey,
    deleteOwner,
    getDashboardLink,
  ],
  services: [limitsService, budgetService],
  collections: [keyRecords, spending, slots, signIns, revocations, erasures],
  hooks: limitHooks,
  dashboard: new URL("./dashboard.tsx", import.meta.url),
});
