import { defineAgency, defineAgent, openApiTools } from "bullpen-agency";

const beside = (path: string) => new URL(path, import.meta.url);

const shop = openApiTools({
  name: "shop",
  spec: beside("shop.yaml"),
  url: (settings) => settings.SHOP_URL ?? "http://127.0.0.1:8790",
  approval: ["refundOrder"],
});

const triage = defineAgent({
  name: "Triage",
  description: "Greets the customer and finds the right colleague.",
  instructions: "Transfer questions about an order or a refund to Billing, and all others to Support.",
});

const support = defineAgent({
  name: "Support",
  description: "Answers questions about products, delivery and returns.",
  instructions:
    "Search your knowledge, and answer only from it. For an order or a refund, transfer to Billing.",
  knowledge: beside("policies"),
});

const billing = defineAgent({
  name: "Billing",
  description: "Looks up orders and gives refunds.",
  instructions: `Look the order up first, and search your knowledge for the returns policy. If the policy allows a
refund, call refundOrder. A colleague approves each one. For anything but orders, transfer to Support.`,
  knowledge: beside("policies"),
  tools: [shop],
});

const CARD_NUMBER = /\b(\d[ -]?){15}\d\b/;

export default defineAgency({
  name: "Helpdesk",
  description: "Answers a shoe shop's customers.",
  agents: [triage, support, billing],
  links: [
    [triage, "lasting handoff", support],
    [triage, "lasting handoff", billing],
    [support, "lasting handoff", billing],
    [billing, "lasting handoff", support],
  ],
  sharedInstructions: "You work at a shoe shop's helpdesk. Be brief and kind.",
  hooks: {
    guardMessage: (message) =>
      CARD_NUMBER.test(message) ? "Please send that again without the card number." : undefined,
  },
});
