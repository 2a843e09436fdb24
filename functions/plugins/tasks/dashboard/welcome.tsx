import { Agent, Logo, onFirstClick, useParts, useSession } from "bullpen-agency/dashboard";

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
    </div>
  );
}
