export interface Revision {
  key: number;
  revision: number;
}

export interface Summary extends Revision {
  /** Who wrote this revision. */
  writer: number;
  title: string;
  /** In milliseconds since 1970. */
  savedAt: number;
}

export interface Writer {
  id: number;
  /** What the work was opened from. A link or an example has none. */
  origin?: Revision;
}

export interface Contents {
  /** A link's JSON, with no IR in it. */
  link: string;
  /** Left out if it is as it was. */
  ir?: string;
  title: string;
  savedAt: number;
}
