import {
  Badge,
  Card,
  clientOf,
  defineDashboard,
  Empty,
  JobButton,
  Loaded,
  Markdown,
  Page,
  Time,
} from "bullpen-agency/dashboard";
import type { Answer, feedback } from "./feedback.ts";

const { call, useAction } = clientOf<typeof feedback>();

function AnswerCard({ id, question, text, at, helpful }: Answer) {
  const rate = (rating: boolean) => (request_id: string) =>
    call("RateAnswer", { id, helpful: rating, request_id });
  return (
    <Card title={question}>
      <Markdown text={text} />
      <div class="row">
        <JobButton job={rate(true)}>Helpful</JobButton>
        <JobButton job={rate(false)}>Not helpful</JobButton>
        <Time iso={at} />
        {helpful !== undefined && <Badge value={helpful ? "helpful" : "not helpful"} />}
      </div>
    </Card>
  );
}

function Answers({ answers }: { answers: Answer[] }) {
  if (answers.length === 0) return <Empty icon="chat" title="No answers yet" />;
  const rated = answers.filter(({ helpful }) => helpful !== undefined);
  const share = Math.round((100 * rated.filter(({ helpful }) => helpful).length) / rated.length);
  return (
    <>
      <p>{rated.length ? `${share}% helpful, out of ${rated.length} rated.` : "None is rated yet."}</p>
      {answers.map((answer) => (
        <AnswerCard key={answer.id} {...answer} />
      ))}
    </>
  );
}

function FeedbackPage() {
  const reply = useAction("ListAnswers", {});
  return (
    <Page title="Feedback" about="Your latest 50 answers.">
      <Loaded from={reply}>{({ answers }) => <Answers answers={answers} />}</Loaded>
    </Page>
  );
}

export default defineDashboard({
  pages: [{ path: "feedback", title: "Feedback", icon: "check", View: FeedbackPage }],
});
