import { z } from "../../lib.ts";

const WRITTEN = /^[+-]?(?:\d{1,3}(?:,\d{3})+|\d*)(?:\.\d+)?(?<=\d)$/;

/** Takes a number as people and models write it too, such as "$1,250.50" or "5%". */
const written = (unit: string, number: z.ZodNumber) =>
  z.preprocess((given) => {
    const text = typeof given === "string" && given.replace(unit, "").trim();
    return text && WRITTEN.test(text) ? Number(text.replaceAll(",", "")) : given;
  }, number);

export const levelInput = written(
  "$",
  z.number("give a price in dollars, such as 62.5").positive("give a price above zero").max(1e9),
);

export const percentInput = written(
  "%",
  z
    .number("give a percentage, such as 5")
    .max(100_000)
    .refine((percent) => Math.abs(percent) >= 0.01, "give a move of at least 0.01, where 5 is 5%"),
);
