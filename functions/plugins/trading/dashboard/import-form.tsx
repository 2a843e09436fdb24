import {
  count,
  dollars,
  Field,
  type Fields,
  FormButton,
  Icon,
  Input,
  Notice,
  pathTo,
  plainly,
  plural,
  TextArea,
  useField,
} from "bullpen-agency/dashboard";
import { useState } from "preact/hooks";
import { call, type Reply } from "./client.ts";
import { FigureTable } from "./figure-table.tsx";

/** The server takes 200,000 characters, which is this much in any encoding. */
const MAX_FILE_BYTES = 800_000;

const inputOf = (fields: Fields) => ({ account: fields("account"), csv: fields("csv") });

export function ImportPositions() {
  return (
    <FormButton
      label={[<Icon name="upload" />, "Import positions"]}
      kind="primary"
      title="Import positions"
      submit="Import"
      draft="import"
      preview={async (fields) => <Preview reply={await call("PreviewImport", inputOf(fields))} />}
      onSubmit={(fields, request_id) => call("ImportPositions", { ...inputOf(fields), request_id })}
      result={(reply) => (
        <div class="form">
          <p>
            Opened <a href={pathTo("portfolio", { account: reply.account })}>{reply.account}</a> with{" "}
            {contentsOf(reply)}.
          </p>
          <Doubts reply={reply} />
        </div>
      )}
    >
      <p class="muted">This opens a new paper account with what you really own. Its return starts today.</p>
      <Input name="account" label="Name of the new account" maxLength={60} required />
      <FileChooser />
      <TextArea
        name="csv"
        label="Or paste the positions"
        rows={5}
        wrap="off"
        placeholder={"AAPL 10\nVTI 2.5\nCASH 2000"}
        spellcheck={false}
        required
      />
    </FormButton>
  );
}

function FileChooser() {
  const [, setText] = useField("csv");
  const [problem, setProblem] = useState<string>();
  async function read({ currentTarget: { files } }: { currentTarget: HTMLInputElement }) {
    const [file] = files ?? [];
    if (!file) return;
    setProblem(undefined);
    // An earlier file's text must not be imported in place of one that cannot be read.
    setText("");
    await textOf(file).then(setText, (error: Error) => setProblem(error.message));
  }
  return (
    <>
      <Field label="Your broker’s export, as CSV or text">
        <input type="file" onChange={read} />
      </Field>
      {problem && <Notice tone="bad">{problem}</Notice>}
    </>
  );
}

async function textOf(file: File): Promise<string> {
  if (file.size > MAX_FILE_BYTES)
    throw new Error(`“${file.name}” is too large. An import takes 200,000 characters.`);
  const text = await readAs(file, "utf-8");
  if (!text.trim()) throw new Error(`“${file.name}” is empty.`);
  if (/\0|^%PDF/.test(text))
    throw new Error(
      `“${file.name}” is not plain text. Open it in a spreadsheet program, and save it as CSV UTF-8.`,
    );
  // Excel on Windows saves CSV in the system's own encoding, and nothing in the file says so.
  return text.includes("\ufffd") ? readAs(file, "windows-1252") : text;
}

/** A byte order mark, which UTF-16 files have, outranks the encoding. */
const readAs = (file: File, encoding: string) =>
  new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsText(file, encoding);
  });

type Imported = { reply: Reply<"ImportPositions"> };

const contentsOf = ({ imported, also_imported, cash }: Imported["reply"]) =>
  `${plural(imported.length + (also_imported?.count ?? 0), "holding")} and ${dollars(cash)} in cash`;

function Preview({ reply }: Imported) {
  const { account, imported, also_imported: rest } = reply;
  return (
    <div class="preview">
      <p>
        <strong>
          “{account}” would have {contentsOf(reply)}.
        </strong>{" "}
        Nothing is stored yet.
      </p>
      <Doubts reply={reply} />
      <FigureTable
        label="Holdings to import"
        headings={["Symbol", "Quantity", "Cost", "Value"]}
        rows={imported.map((one) => [
          one.symbol,
          count(one.quantity),
          dollars(one.cost_basis),
          dollars(one.value),
        ])}
      />
      {rest && (
        <p class="muted">
          And {plural(rest.count, "smaller holding")}, worth {dollars(rest.value)}.
        </p>
      )}
    </div>
  );
}

function Doubts({ reply: { skipped, warnings = [] } }: Imported) {
  if (skipped.length + warnings.length === 0) return null;
  return (
    <Notice tone="warn">
      <ul>
        {skipped.map(({ line, symbol, reason }) => (
          <li key={`${line} ${symbol}`}>
            Line {line} {symbol && `(${symbol}) `}is left out. {plainly(reason)}
          </li>
        ))}
        {warnings.map((warning) => (
          <li key={warning}>{plainly(warning)}</li>
        ))}
      </ul>
    </Notice>
  );
}
