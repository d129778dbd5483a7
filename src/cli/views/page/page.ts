import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { Finding } from '../../../checks/rule';
import { templatePath } from '../../../files/package-paths';
import { groupBy } from '../../../model/collections';
import { plural } from '../../../model/text';
import type { EnvironmentReport, Inspection } from '../../../pipeline/inspection';
import type { ExplainedWorkload } from '../../../placement/report';
import { environmentList, locationOf, tally } from '../findings';
import { verdictOf, workloadName } from '../where';
import { type Column, columnsOf } from './columns';
import { Html, html } from './html';

/** The word in a cell, by how its reason starts. */
const SHORT_REASONS = [
  [/^nodeSelector|^nodeName/, 'selector'],
  [/^node affinity|^no pod that/, 'affinity'],
  [/^taint/, 'taint'],
  [/cordoned$/, 'cordon'],
  [/^anti-affinity/, 'anti-affinity'],
  [/^host port/, 'host port'],
  [/topology label/, 'topology'],
] as const;

function cell(reason: string | undefined, { kind }: ExplainedWorkload): Html {
  if (reason === undefined) {
    return kind === 'DaemonSet'
      ? html`<td class="yes" title="Gets a pod">● runs</td>`
      : html`<td class="yes" title="Can take a pod">✓ can</td>`;
  }
  return html`<td class="no" title="${reason}">✗ ${SHORT_REASONS.find(([start]) => start.test(reason))?.[1] ?? 'room'}</td>`;
}

function row(workload: ExplainedWorkload, columns: readonly Column[]): Html {
  const { kind, namespace, name, scheduled, wanted, rollout } = workload;
  const reasons = new Map<string | undefined, string | undefined>(columns.map(({ nodes }) => [nodes[0], undefined]));
  for (const { reason, nodes } of workload.rejected)
    for (const node of nodes) if (reasons.has(node)) reasons.set(node, reason);
  const isBad = scheduled !== null && (scheduled !== wanted || rollout === 'deadlocks');
  const isUnknown = scheduled === null || rollout === 'unknown';
  return html`<tr data-name="${workloadName(workload)}">
    <th scope="row"><b>${name}</b><small>${kind} in ${namespace}</small></th>
    <td class="verdict ${isBad && 'bad'}" title="${verdictOf(workload)}">${isBad ? '⚠ ' : isUnknown && '? '}${verdictOf(workload)}</td>
    ${columns.map(({ nodes }) => cell(reasons.get(nodes[0]), workload))}
  </tr>`;
}

function columnHead({ pool, nodes }: Column): Html {
  const label =
    nodes.length === 1
      ? nodes[0]
      : html`<details><summary>${nodes.length} nodes alike</summary><p>${nodes.join(' ')}</p></details>`;
  return html`<th scope="col" data-pool="${pool}" data-nodes="${nodes.join(' ')}">${label}</th>`;
}

function grid(cluster: EnvironmentReport): Html {
  const { environment = 'Input', nodes, workloads } = cluster;
  const columns = columnsOf(cluster);
  const pools = Array.from(
    groupBy(columns, ({ pool }) => pool),
    ([pool, own]) => {
      const count = own.reduce((total, column) => total + column.nodes.length, 0);
      return html`<th scope="colgroup" class="pool" colspan="${own.length}" data-pool="${pool}">${pool} <small>${plural(count, 'node')}</small></th>`;
    },
  );
  return html`<section class="environment" data-name="${environment}">
    <h2>${environment} <small>${plural(nodes.length, 'node')}, ${plural(workloads.length, 'workload')}</small></h2>
    <div class="scroll"><table role="grid" aria-label="Workloads by nodes in ${environment}">
      <thead><tr><th scope="col" rowspan="2">Workload</th><th scope="col" rowspan="2">Result</th>${pools}</tr><tr>${columns.map(columnHead)}</tr></thead>
      <tbody>${workloads.map((workload) => row(workload, columns))}</tbody>
    </table></div>
  </section>`;
}

function findingItem(finding: Finding): Html {
  const { severity, rule, object, message, remedy, environments = [] } = finding;
  const place = [environmentList(environments), locationOf(finding)].filter(Boolean).join(', ');
  return html`<li class="${severity}" data-environments="${environments.join(' ')}">
    <b>${severity}: ${rule}</b> ${object} <small>${place}</small><p>${message} <i>${remedy}</i></p>
  </li>`;
}

/** One page that needs no network. Its policy would stop any other script, and any request. */
export function placementPage({ clusters, findings }: Inspection): string {
  const [style = '', script = ''] = ['page.css', 'page.js'].map((name) =>
    readFileSync(templatePath(name), 'utf8').replaceAll('\r\n', '\n'),
  );
  const allow = (source: string): string => `'sha256-${createHash('sha256').update(source).digest('base64')}'`;
  return html`<!doctype html><html lang="en">
  <head>
    <meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src ${allow(style)}; script-src ${allow(script)}">
    <title>Where pods can land</title><style>${new Html(style)}</style>
  </head>
  <body>
    <header>
      <h1>Where pods can land</h1>
      <label>Filter <input type="search" id="filter" placeholder="environment, workload, pool or node"></label>
    </header>
    <main>
      <section id="findings"><h2>Findings <small>${tally(findings)}</small></h2><ul>${findings.map(findingItem)}</ul></section>
      ${clusters.map(grid)}
      <p id="nothing" hidden>No workload matches the filter.</p>
    </main>
    <footer id="reason" role="status">Point at a cell, or Tab into a grid and use the arrow keys, to read its reason.</footer>
    <script>${new Html(script)}</script>
  </body></html>`.source;
}
