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
  link: string;
  /** It takes the place of the link's own, unless it is empty. */
  ir?: string;
  title: string;
  savedAt: number;
}
