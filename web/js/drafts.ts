// Drafts, in IndexedDB. web/app/src/state/drafts.rs is the other half.
//
// Nothing here overwrites work that this tab has not seen. Each piece of work that a tab opens has a writer,
// a random number. It may save over the draft that it wrote last, or over the revision that it was opened
// from. Otherwise it goes on in a new draft.

import { type DBSchema, type IDBPDatabase, openDB } from "idb";

import { collectLeftovers, dropLeftover, leave } from "./drafts/leftovers";
import type { Contents, Revision, Summary, Writer } from "./drafts/types";

interface Schema extends DBSchema {
  /** All that a list of drafts reads. */
  summaries: { key: number; value: Summary; indexes: { writer: number } };
  /** A link's JSON without its IR, so that looking around rewrites little. */
  links: { key: number; value: string };
  texts: { key: number; value: string };
}

const STORES = ["summaries", "links", "texts"] as const;

/** What the history keeps of each piece of work, so that a reload and Back return to it. */
interface Entry {
  writer: number;
  key?: number;
  /** A whole link's JSON, for work that has no draft since nothing was typed into it. */
  link?: string;
}

export interface Stored {
  link: string;
  ir?: string;
  origin?: Revision;
}

const randomKey = (): number => Math.floor(Math.random() * 2 ** 52);

let opened: Promise<IDBPDatabase<Schema>> | undefined;

async function open(): Promise<IDBPDatabase<Schema>> {
  const db = await openDB<Schema>("passlens", 1, {
    upgrade(fresh) {
      fresh.createObjectStore("summaries", { keyPath: "key" }).createIndex("writer", "writer");
      fresh.createObjectStore("links");
      fresh.createObjectStore("texts");
    },
    terminated: () => (opened = undefined),
  });
  await collectLeftovers((writer, contents) => write(db, writer, contents));
  return db;
}

const database = (): Promise<IDBPDatabase<Schema>> => (opened ??= open());

/** Without the IR, only the view has changed. Then nothing is written unless the draft is still the writer's. */
async function write(db: IDBPDatabase<Schema>, { id, origin }: Writer, contents: Contents): Promise<number | undefined> {
  const transaction = db.transaction(STORES, "readwrite");
  const summaries = transaction.objectStore("summaries");
  const change = async (): Promise<number | undefined> => {
    const base = origin && (await summaries.get(origin.key));
    const own = (await summaries.index("writer").get(id)) ?? (base?.revision === origin?.revision ? base : undefined);
    if (own?.writer === id && own.savedAt > contents.savedAt) return own.key;
    const { link, ir, title, savedAt } = contents;
    if (ir === undefined && !own) return undefined;
    const key = own?.key ?? randomKey();
    await transaction.objectStore("links").put(link, key);
    if (ir !== undefined) {
      await transaction.objectStore("texts").put(ir, key);
      await summaries.put({ key, revision: (own?.revision ?? 0) + 1, writer: id, title, savedAt });
    }
    return key;
  };
  return (await Promise.all([change(), transaction.done]))[0];
}

async function read(db: IDBPDatabase<Schema>, key: number | undefined): Promise<Stored | undefined> {
  if (key === undefined) return undefined;
  const transaction = db.transaction(STORES);
  const origin = await transaction.objectStore("summaries").get(key);
  const [link, ir] = await Promise.all([transaction.objectStore("links").get(key), transaction.objectStore("texts").get(key)]);
  return link === undefined ? undefined : { link, ir, origin };
}

/** Where storage is blocked there are no drafts. Saving says so. */
async function ifAllowed<T>(use: (db: IDBPDatabase<Schema>) => Promise<T>): Promise<T | undefined> {
  return database().then(use).catch(() => undefined);
}

async function newestFirst(db: IDBPDatabase<Schema>): Promise<Summary[]> {
  return (await db.getAll("summaries")).sort((one, other) => other.savedAt - one.savedAt);
}

export const listDrafts = async (): Promise<string> => JSON.stringify((await ifAllowed(newestFirst)) ?? []);

export const loadDraft = (key: number): Promise<Stored | undefined> => ifAllowed((db) => read(db, key));

export async function deleteDraft(key: number): Promise<void> {
  await ifAllowed((db) => Promise.all(STORES.map((store) => db.delete(store, key))));
}

/** The work that this entry of the history was showing, if it has shown any. */
export async function workOfEntry(): Promise<Stored | undefined> {
  const entry = history.state as Entry | null;
  if (!entry) return undefined;
  const draft = await ifAllowed(async (db) => read(db, (await db.getKeyFromIndex("summaries", "writer", entry.writer)) ?? entry.key));
  return draft ?? (entry.link === undefined ? undefined : { link: entry.link });
}

export function latestDraft(): Promise<Stored | undefined> {
  return ifAllowed(async (db) => {
    const drafts = await newestFirst(db);
    // The first release noted each tab's draft here.
    const own = drafts.find(({ writer }) => String(writer) === sessionStorage.getItem("passlens.current"));
    return read(db, (own ?? drafts[0])?.key);
  });
}

/** Chromium forgets an entry's state if that is replaced while a reload is under way. The user may yet stay. */
let isLeaving = false;
for (const name of ["beforeunload", "pageshow", "keydown", "pointerdown"]) {
  addEventListener(name, () => (isLeaving = name === "beforeunload"), { capture: true });
}

/** Keeps one piece of work, from when it is opened until another is. */
export class Keeper {
  private readonly writer: Writer;
  private readonly entry: Entry;

  /** `origin` is the JSON of a revision, or of null. */
  constructor(origin: string, isNewEntry: boolean) {
    this.writer = { id: randomKey(), origin: JSON.parse(origin) ?? undefined };
    this.entry = { writer: this.writer.id, key: this.writer.origin?.key };
    if (isNewEntry) history.pushState(this.entry, "", location.pathname + location.search);
    else history.replaceState({ ...history.state, ...this.entry }, "");
  }

  private note(address?: string): void {
    if ((history.state as Entry | null)?.writer !== this.writer.id) return;
    try {
      history.replaceState(this.entry, "", address);
    } catch {
      // A browser limits the size and the rate. A reload then opens the link again, or the latest draft.
    }
  }

  /** For work that can be had again by clicking. */
  remember(link: string): void {
    if (link === this.entry.link) return;
    this.entry.link = link;
    this.note();
  }

  /** Gives "saved", "taken" if the IR is needed for a new draft, or the name of the error. */
  async save(link: string, ir: string | undefined, title: string): Promise<string> {
    try {
      const key = await write(await database(), this.writer, { link, ir, title, savedAt: Date.now() });
      if (key === undefined) return "taken";
      dropLeftover(this.writer);
      Object.assign(this.entry, { key, link: undefined });
      // A link in the address no longer describes the work.
      if (!isLeaving) this.note(location.pathname + location.search);
      return "saved";
    } catch (error) {
      return (error as Error).name;
    }
  }

  /** Saves a whole link's JSON at once, for a page that is closing. Gives whether there was room. */
  saveAtOnce(link: string, title: string): boolean {
    return leave(this.writer, link, title);
  }
}
