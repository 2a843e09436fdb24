// Published as "bullpen-agency/dashboard": what dashboard pages are written with. It runs in the browser.
export * from "./api.ts";
export * from "./controls.tsx";
export * from "./data.ts";
export * from "./dialog.tsx";
export * from "./form.tsx";
export * from "./format.ts";
export * from "./icon.tsx";
export * from "./layout.tsx";
export * from "./markdown.tsx";
export * from "./parts.tsx";
export * from "./preferences.ts";
export * from "./route.ts";
export * from "./session.ts";
export * from "./session-view.ts";
export * from "./states.tsx";
