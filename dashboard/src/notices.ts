/** What became of an action. */

import { Store } from "./store";

const SHOWN = 4;
const GOOD_NEWS_MS = 6_000;

export interface Notice {
  text: string;
  isBad: boolean;
}

export const notices = new Store<Notice[]>([]);

export function dismiss(notice: Notice): void {
  notices.set(notices.value.filter((other) => other !== notice));
}

/** Bad news stays until it is dismissed. */
export function notify(text: string, isBad = false): void {
  const notice = { text, isBad };
  notices.set([...notices.value, notice].slice(-SHOWN));
  if (!isBad) setTimeout(() => dismiss(notice), GOOD_NEWS_MS);
}
