// Drafts in local storage, on their way into IndexedDB.
//
// The first release kept every draft there. A closing page still leaves its last changes there, in the
// same form, since it cannot wait for IndexedDB.

import type { Contents, Revision, Writer } from "./types";

const SUMMARY = "passlens.summary.";
const CONTENTS = "passlens.draft.";

interface Label {
  title: string;
  saved_at: number;
  origin?: Revision;
}

export function leave({ id, origin }: Writer, link: string, title: string): boolean {
  try {
    localStorage.setItem(CONTENTS + id, link);
    localStorage.setItem(SUMMARY + id, JSON.stringify({ title, saved_at: Date.now(), origin } satisfies Label));
    return true;
  } catch {
    return false;
  }
}

export function dropLeftover({ id }: Writer): void {
  try {
    for (const prefix of [SUMMARY, CONTENTS]) localStorage.removeItem(prefix + id);
  } catch {
    // Where local storage is blocked, nothing was left in it.
  }
}

/** Each is dropped only once `keep` has stored it. One that fails stays for the next visit. */
export async function collectLeftovers(keep: (writer: Writer, contents: Contents) => Promise<unknown>): Promise<void> {
  const collect = async (name: string): Promise<void> => {
    const id = Number(name.slice(CONTENTS.length));
    const [link, label] = [localStorage.getItem(name), localStorage.getItem(SUMMARY + id)];
    if (link === null) return;
    const { title, saved_at, origin }: Label = label === null ? { title: "Untitled", saved_at: 0 } : JSON.parse(label);
    const whole = JSON.parse(link) as { document: { input: { ir: string } } };
    const { ir } = whole.document.input;
    whole.document.input.ir = "";
    await keep({ id, origin }, { link: JSON.stringify(whole), ir, title, savedAt: saved_at });
    dropLeftover({ id });
  };
  const names = await Promise.resolve().then(() => Object.keys(localStorage)).catch((): string[] => []);
  await Promise.allSettled(names.filter((name) => name.startsWith(CONTENTS)).map(collect));
}
