import { Agent, Empty, Loaded, More, Page, pathTo, useScope } from "bullpen-agency/dashboard";
import { usePages } from "./client.ts";
import { Request } from "./request.tsx";

const useWaiting = () =>
  usePages("ListApprovals", {}, { items: ({ approvals }) => approvals, id: (one) => one.approval_id });

export function WaitingCount() {
  const { data, more } = useWaiting();
  return data?.length ? <span class="badge warn">{`${data.length}${more ? "+" : ""}`}</span> : null;
}

export function ApprovalsPage() {
  const waiting = useWaiting();
  const scope = useScope();
  return (
    <Page title="Approvals" about="Tool calls that run only if you agree, oldest first.">
      <Loaded from={waiting}>
        {(approvals) =>
          approvals.length ? (
            <ul class="receipts" aria-label="Waiting calls">
              {approvals.map((one) => (
                <Request key={one.approval_id} approval={one} scope={scope.of(one)}>
                  <p class="asker">
                    <Agent name={one.agent} />
                    {one.owner ? (
                      <span>{`For ${one.owner}: ${one.message}`}</span>
                    ) : (
                      <a class="clipped" href={pathTo("runs", one.task_id)}>
                        {one.message}
                      </a>
                    )}
                  </p>
                </Request>
              ))}
            </ul>
          ) : (
            <div class="card">
              <Empty icon="shield" title="No tool call waits for you">
                When an agent calls a tool that needs your approval, the call shows here.
              </Empty>
            </div>
          )
        }
      </Loaded>
      <More of={waiting} />
    </Page>
  );
}
