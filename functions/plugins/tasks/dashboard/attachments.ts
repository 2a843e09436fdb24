// The files of a message that is being written. Each is uploaded as it is chosen, so a draft holds only ids.
import { clientOf, useDraft } from "bullpen-agency/dashboard";
import type { files } from "../../files/index.ts";

const { call } = clientOf<typeof files>();

/** The server's limits, so that a file is refused before it is uploaded. */
const PART_BYTES = 750_000;
const MAX_MEGABYTES = 10;
const MAX_FILES = 10;

export interface Attachment {
  name: string;
  parts: string[];
}

export function useAttachments(conversation: string) {
  const [ready = [], setReady, readyNow] = useDraft<Attachment[]>(`files ${conversation}`);
  const [uploading = [], setUploading, uploadingNow] = useDraft<string[]>(`uploads ${conversation}`, {
    stored: false,
  });
  const [refusals = [], setRefusals, refusalsNow] = useDraft<string[]>(`refused files ${conversation}`, {
    stored: false,
  });

  const remove = (name: string) => setReady(readyNow()?.filter((file) => file.name !== name));

  async function attach(file: File): Promise<void> {
    const { name } = file;
    if (uploadingNow()?.includes(name)) return;
    // It replaces a file of the same name.
    remove(name);
    const others = (readyNow()?.length ?? 0) + (uploadingNow()?.length ?? 0);
    setUploading([...(uploadingNow() ?? []), name]);
    try {
      if (others >= MAX_FILES) throw new Error(`A message may bring ${MAX_FILES} files.`);
      const parts = await upload(file);
      setReady([...(readyNow() ?? []), { name, parts }]);
    } catch (error) {
      setRefusals([...(refusalsNow() ?? []), `${name} was not attached. ${(error as Error).message}`]);
    } finally {
      setUploading(uploadingNow()?.filter((other) => other !== name));
    }
  }

  return {
    ready,
    uploading,
    refusals,
    remove,
    add(chosen: Iterable<File>) {
      setRefusals(undefined);
      for (const file of chosen) attach(file);
    },
    clear(sent: readonly Attachment[]) {
      setRefusals(undefined);
      for (const { name } of sent) remove(name);
    },
  };
}

async function upload(file: File): Promise<string[]> {
  if (file.size === 0) throw new Error("It is empty.");
  if (file.size > MAX_MEGABYTES * 2 ** 20) throw new Error(`It is larger than ${MAX_MEGABYTES} MB.`);
  const parts: string[] = [];
  for (let start = 0; start < file.size; start += PART_BYTES) {
    const base64 = await inBase64(file.slice(start, start + PART_BYTES));
    parts.push((await call("UploadFilePart", { base64 })).part);
  }
  return parts;
}

const inBase64 = (bytes: Blob) =>
  new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^.*,/, ""));
    reader.onerror = () => reject(new Error("It could not be read."));
    reader.readAsDataURL(bytes);
  });
