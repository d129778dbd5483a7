import { asText } from './text';

/** A mistake in the user's input. Its message is complete, so it is shown without a stack. */
export class FleetError extends Error {
  override readonly name: string = 'FleetError';
}

/** The command was misused, or its input cannot be read. */
export class UsageError extends FleetError {
  override readonly name = 'UsageError';
}

/** Parsers quote the text around a fault, which may be a password. These are the ways in which the common ones do. */
const QUOTED_INPUT: readonly (readonly [pattern: RegExp, replacement: string])[] = [
  [/(?:Unexpected token .*?, )?(?:\.{3})?".*"(?:\.{3})? is not valid JSON/s, 'The text is not valid JSON'],
  [/( at line \d+, column \d+):\n.*/s, '$1'],
  [/( \(\d+:\d+\))\n\n.*/s, '$1'],
  [
    /((?:unidentified|unresolved) alias|(?:unknown|unresolved|undeclared)(?: \w+)? tag|tag \w+ cannot contain|block scalar header includes|unexpected \w+ token)\b.*/i,
    '$1',
  ],
];

export function withoutQuotedInput(message: string): string {
  return QUOTED_INPUT.reduce((text, [pattern, replacement]) => text.replace(pattern, replacement), message);
}

/** For anything that can be thrown. */
export function messageOf(error: unknown): string {
  const message = (error as { message?: unknown } | null | undefined)?.message;
  const text = typeof message === 'string' ? message : asText(error);
  return error instanceof FleetError ? text : withoutQuotedInput(text);
}
