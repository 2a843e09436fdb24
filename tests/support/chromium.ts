import { findChromium } from "../../functions/plugins/research/browser-setup.ts";
import { describeGiven } from "./optional.ts";

const executable = process.env.BULLPEN_TEST_CHROMIUM ?? findChromium(process.env);

/** A suite that drives Chromium, given its path. It says that it was skipped where there is none. */
export function describeWithChromium(title: string, suite: (executablePath: string) => void): void {
  describeGiven(executable, "no Chromium on PATH (or set BULLPEN_TEST_CHROMIUM)", title, suite);
}
