import { type Html, html } from './html';

export const MARKS = { error: '⚠', warning: '△', unknown: '?' } as const;

/** A total, such as `8 nodes`. While some are filtered out, the script makes it `3 of 8 nodes`. */
export function count(name: string, total: number, text: string): Html {
  return html`<span data-count="${name}" data-total="${total}"><span></span>${text}</span>`;
}

export function commaList(items: readonly Html[]): Html {
  return html`${items.map((item, index) => [index > 0 && ', ', item])}`;
}

/** The address of this page under a filter. */
export function filterLink(words: readonly string[]): string {
  return `#${new URLSearchParams({ filter: words.join(' ') })}`;
}
