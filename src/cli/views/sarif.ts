import { isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Finding } from '../../checks/rule';
import { uniqueBy } from '../../model/collections';
import { environmentList } from './findings';

const LEVELS = { error: 'error', warning: 'warning', unknown: 'note' } as const;

function resultOf({ rule, severity, message, remedy, object, node, file, line, environments }: Finding): object {
  const text = [
    object && `${object}:`,
    message,
    node && `Example node: ${node}.`,
    environments && `In ${environmentList(environments)}.`,
    remedy,
  ];
  const uri = file && (isAbsolute(file) ? pathToFileURL(file).href : file.split('/').map(encodeURIComponent).join('/'));
  const location = {
    physicalLocation: uri && { artifactLocation: { uri }, region: line && { startLine: line } },
    logicalLocations: object && [{ fullyQualifiedName: object, kind: 'resource' }],
  };
  return {
    ruleId: rule,
    level: LEVELS[severity],
    // SARIF reads square brackets as a link.
    message: {
      text: text
        .filter(Boolean)
        .join(' ')
        .replace(/\[([^\]]*)\](?=\()/g, '\\[$1\\]'),
    },
    locations: uri || object ? [location] : undefined,
  };
}

export function sarifOf(findings: readonly Finding[]): object {
  const rules = uniqueBy(findings, ({ rule }) => rule).map(({ rule, remedy }) => ({
    id: rule,
    // The lines after the first are about one object.
    help: { text: String(remedy).split('\n')[0] },
  }));
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [{ tool: { driver: { name: 'cdk8s-fleet', rules } }, results: findings.map(resultOf) }],
  };
}
