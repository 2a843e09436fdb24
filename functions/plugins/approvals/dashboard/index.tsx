import { defineDashboard, useScope } from "bullpen-agency/dashboard";
import { ApprovalsPage, WaitingCount } from "./approvals-page.tsx";
import type { Approval } from "./client.ts";
import { Request } from "./request.tsx";
import "./approvals.css";

export default defineDashboard<{ approvals: Approval[] }>({
  pages: [
    {
      path: "approvals",
      title: "Approvals",
      icon: "shield",
      position: 6,
      View: ApprovalsPage,
      Badge: WaitingCount,
    },
  ],
  Receipts({ task }) {
    const scope = useScope().of(task);
    return task.approvals.map((one) => <Request key={one.approval_id} approval={one} scope={scope} />);
  },
});
