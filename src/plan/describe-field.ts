import { isRecord } from '../model/collections';
import { describeRequirement, type Requirement } from '../model/selector';
import type { FieldChange } from './diff';
import { Hidden } from './secrets';

const MAX_VALUE_LENGTH = 200;
const MAX_TEXT_LINES = 20;
export const MOSTLY_NEW = '(most of the text changes)';

const shorten = (text: string): string =>
  text.length > MAX_VALUE_LENGTH ? `${text.slice(0, MAX_VALUE_LENGTH)}…` : text;

function show(value: unknown, other: unknown): string {
  if (value == null) return 'unset';
  if (value instanceof Hidden) return value.toJSON();
  if (isRecord(value) && 'key' in value && Array.isArray(value.values))
    return describeRequirement(value as unknown as Requirement);
  // Quotes are added only where their absence would mislead.
  const isBare =
    typeof value === 'string' && /^\S(?:.*\S)?$/.test(value) && value !== 'unset' && value !== String(other ?? '');
  return isBare ? value : JSON.stringify(value);
}

function changedLines(before: string, after: string): string[] {
  // Loaded late, since every fleet imports this module and few runs need it.
  const { structuredPatch } = require('diff') as typeof import('diff');
  const patch = structuredPatch('', '', before, after, '', '', { context: 0, maxEditLength: 1000 });
  const lines = patch?.hunks.flatMap((hunk) => hunk.lines).filter((line) => !line.startsWith('\\')) ?? [MOSTLY_NEW];
  const rest = lines.length > MAX_TEXT_LINES ? [`… and ${lines.length - MAX_TEXT_LINES} more lines`] : [];
  return [...lines.slice(0, MAX_TEXT_LINES).map(shorten), ...rest];
}

const isHash = (value: unknown): boolean => typeof value === 'string' && /^[0-9a-f]{8,}$/.test(value);

export function describeField({ fields, label: fullLabel, before, after, form }: FieldChange): string {
  const label = fullLabel.replace('DuringSchedulingIgnoredDuringExecution', '');
  // The values say nothing, and would keep one change to many environments from being shown once.
  if (/hash|checksum/i.test(fields.at(-1) ?? '') && isHash(before) && isHash(after)) return `${label} changes`;
  if (form === 'order') return `${label}: the order or the spelling changes`;
  if (typeof before === 'string' && typeof after === 'string' && (before.includes('\n') || after.includes('\n'))) {
    return [`${label}:`, ...changedLines(before, after)].join('\n');
  }
  let [from, to] = [show(before, after), show(after, before)];
  if (Math.max(from.length, to.length) > MAX_VALUE_LENGTH) {
    // Starts near the first difference, which would otherwise be cut off.
    let same = 0;
    while (same < from.length && from[same] === to[same]) same++;
    if (same > 40) [from, to] = [`…${from.slice(same - 40)}`, `…${to.slice(same - 40)}`];
  }
  return `${label}: ${shorten(from)} → ${shorten(to)}`;
}

/** Whether a summary from `describeField` is of something that was not there. */
export function isAddition(summary: string): boolean {
  return /^[^\n→]*: unset → /.test(summary);
}
