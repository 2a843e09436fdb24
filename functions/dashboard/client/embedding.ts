import { createContext } from "preact";

/** Who signs users in, where the dashboard is part of another app. It is undefined on Bullpen's own server. */
export type Embedding = { hasAppSignIn: boolean; isAppUser: boolean } | undefined;

export const EmbeddingContext = createContext<Embedding>(undefined);
