import { defineAgency, defineAgent } from "bullpen-agency";
import { feedback } from "./feedback.ts";

const helper = defineAgent({
  name: "Helper",
  description: "Answers questions.",
  instructions: "Answer each question in a few plain sentences.",
});

export default defineAgency({ name: "Helpdesk", agents: [helper], plugins: [feedback] });
