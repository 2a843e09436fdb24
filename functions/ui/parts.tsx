// What a plug-in adds to the dashboard.
import { type ComponentChildren, type ComponentType, createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Fields, Values } from "./form-state.ts";
import type { IconName } from "./icon.tsx";
import type { Route } from "./route.ts";

export interface DashboardPage {
  /** Its address is `#/path`. */
  path: string;
  title: string;
  icon: IconName;
  /** Its place in the menu, from 0 to 100. The default is 60. */
  position?: number;
  /** The heading that it goes under in the menu, with the other pages that name it. */
  group?: string;
  View: ComponentType<Route>;
  /** Shown beside its title in the menu. */
  Badge?: ComponentType;
}

/** The places on other pages that a plug-in can fill. `Task` has the fields that its `view` adds. */
interface Slots<Task> {
  /** Above the menu. */
  Sidebar?: ComponentType;
  /** In the bar that a phone shows in place of the menu. */
  TopBar?: ComponentType;
  /** List items under a task's answer. */
  Receipts?: ComponentType<{ task: Task }>;
  /** A few words in a task's row in the list of runs. */
  TaskFacts?: ComponentType<{ task: Task }>;
}

/** Shows and edits what a task may do. The plug-in that has the `authority` provides it. */
export interface AllowPart<Allow = object> {
  words(allow: Allow): string;
  /** Fields for a form, which `values` fills and `read` reads. */
  Controls: ComponentType;
  values(allow: Allow): Values;
  read(fields: Fields): Allow;
}

export interface DashboardPart<Task = never> extends Slots<Task> {
  pages?: readonly DashboardPage[];
  /** Wraps the whole dashboard, to give its pages shared state. */
  Provider?: ComponentType<{ children: ComponentChildren }>;
  allow?: AllowPart;
  /** Messages that an empty chat suggests. */
  openers?: readonly string[];
}

/** A plug-in's dashboard module exports this as its default. */
export const defineDashboard = <Task,>(part: DashboardPart<Task>) => part;

export const PartsContext = createContext<readonly DashboardPart<unknown>[]>([]);

export const useParts = () => useContext(PartsContext);

/** Draws what each plug-in has for one place. */
export function Slot({ name, task }: { name: keyof Slots<unknown>; task?: object }) {
  return useParts().map(({ [name]: filler }) => {
    const Filler = filler as ComponentType<{ task: unknown }> | undefined;
    return Filler && <Filler task={task} />;
  });
}
