import { expect, test } from 'vitest';
import { hidesUnstableCalls, withUnstableCallsFailing } from '../../../src/sources/helm/unstable-functions';

test.each([
  ['{{ randAlphaNum 8 | quote }}', '{{ fail 8 | quote }}'],
  ['{{- $a := (now) -}}', '{{- $a := (fail) -}}'],
  ['{{ printf "}} %s" uuidv4 }}', '{{ printf "}} %s" fail }}'],
  ['{{ printf "\\"" uuidv4 "\\"" }}', '{{ printf "\\"" fail "\\"" }}'],
  ["{{ list '\"'\n uuidv4 '\"' }}", "{{ list '\"'\n fail '\"' }}"],
  ["{{/* it's */}}{{ now }}{{/* it's */}}", "{{/* it's */}}{{ fail }}{{/* it's */}}"],
  ['{{ keys .a | first }}', '{{ fail .a | first }}'],
  ['{{ sortAlpha (keys .a | first) }}', '{{ sortAlpha (fail .a | first) }}'],
])('the call in %j is made to fail', (template, guarded) => expect(withUnstableCallsFailing(template)).toBe(guarded));

test.each([
  'now: {{ .Values.now }} {{ $date }} {{ "now" }} {{ `uuidv4` }} {{/* now */}}',
  '{{ keys .Values.a | sortAlpha }} {{ sortAlpha (keys $a .b) }} {{ len (keys .) }}',
])('%j stays as it is', (template) => expect(withUnstableCallsFailing(template)).toBe(template));

test.each([
  ['values.yaml', 'a: "{{ randAlpha 3 }}"', true],
  ['files/config.txt', '{{ now }}', true],
  ['templates/a.yaml', '{{ tpl "{{ uuidv4 }}" . }}', true],
  ['templates/a.yaml', '{{ uuidv4 }}', false],
  ['values.yaml', 'now: "{{ .Release.Name }}"', false],
  ['charts/sub/values.yaml', '# Escape "{{" in these values.\na: 1', false],
  ['values.yaml', 'a: |\n  # {{\n  now }}', true],
  ['values.yaml', 'a: "{{ now }}"\nb: [', true],
  ['files/values.yaml', '# {{ now }}', true],
  ['README.md', '{{ now }}', false],
])('whether %s with %j can get a call past that through tpl', (path, text, hides) =>
  expect(hidesUnstableCalls({ files: new Map([[path, Buffer.from(text)]]) })).toBe(hides),
);
