import { Agent, Logo, onFirstClick, pathTo, Time, useParts, useSession } from "bullpen-agency/dashboard";
import { useAction } from "./client.ts";

const CHATS_SHOWN = 4;

export function Welcome({ onPick }: { onPick(message: string): void }) {
  const { agency } = useSession();
  const openers = useParts().flatMap((part) => part.openers ?? []);
  return (
    <div class="welcome">
      <Logo />
      <h2>What should the team work on?</h2>
      <p class="muted">{agency.description}</p>
      <ul class="roster">
        {agency.agents.map(({ name, description }) => (
          <li key={name}>
            <Agent name={name} />
            <span class="muted">{description}</span>
          </li>
        ))}
      </ul>
      <div class="row">
        {openers.map((opener) => (
          <button key={opener} type="button" class="opener" onClick={onFirstClick(() => onPick(opener))}>
            {opener}
          </button>
        ))}
      </div>
      <EarlierChats />
    </div>
  );
}

/** Lists the chats with recent tasks. An older chat is reached from any of its runs. */
function EarlierChats() {
  const { entry } = useSession().agency;
  const tasks = useAction("ListTasks", {}).data?.tasks.filter(({ recipient }) => recipient === entry) ?? [];
  const chats = [...Map.groupBy(tasks, (task) => task.conversation_id)].slice(0, CHATS_SHOWN);
  if (chats.length === 0) return null;
  return (
    <nav class="earlier" aria-label="Earlier chats">
      <h3>Earlier chats</h3>
      {chats.map(([conversation, [latest]]) => (
        <a key={conversation} href={pathTo("chat", conversation)}>
          <span class="clipped">{latest?.message}</span>
          {latest?.created_at && <Time iso={latest.created_at} />}
        </a>
      ))}
    </nav>
  );
}
