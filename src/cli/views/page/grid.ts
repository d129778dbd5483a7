import { groupBy, sum, uniqueBy } from '../../../model/collections';
import { plural } from '../../../model/text';
import { verdictOf, workloadName } from '../where';
import { type Column, columnsOf } from './columns';
import { type Html, html } from './html';
import { count, filterLink, MARKS } from './parts';
import { placementSeverityOf, type Row, type Section } from './rows';

/** The word in a cell, by how its reason starts. */
const SHORT_REASONS = [
  [/^nodeSelector|^nodeName/, 'selector'],
  [/^node affinity|^no pod that/, 'affinity'],
  [/^taint/, 'taint'],
  [/cordoned$/, 'cordon'],
  [/^anti-affinity/, 'anti-affinity'],
  [/^host port/, 'host port'],
  [/topology label/, 'topology'],
  [/^its pods are refused/, 'refused'],
] as const;

function cell({ workload, findings }: Row, { pool }: Column, reason: string | undefined): Html {
  const { kind, nodes, pools, doubt } = workload;
  if (reason === undefined && nodes.length === 0) return html`<td class="invalid" title="Unknown: ${doubt}">?</td>`;
  const isDaemonSet = kind === 'DaemonSet';
  // Only while the finding stands, so that a waiver clears the cells too.
  const meantFor = findings.some(({ rule, severity }) => rule === 'wrong-pool' && severity === 'error')
    ? pools
    : undefined;
  if (reason === undefined) {
    const [title, word] = isDaemonSet ? ['Gets a pod', '● runs'] : ['Can take a pod', '✓ can'];
    return meantFor && !meantFor.includes(pool)
      ? html`<td class="yes wrong" title="${title}, but is outside pool ${meantFor.join(', ')}">${MARKS.error} outside</td>`
      : html`<td class="yes" title="${title}">${word}</td>`;
  }
  const word = SHORT_REASONS.find(([start]) => start.test(reason))?.[1] ?? 'room';
  return isDaemonSet && meantFor?.includes(pool)
    ? html`<td class="no wrong" title="Is in its pool, but gets no pod: ${reason}">${MARKS.error} ${word}</td>`
    : html`<td class="no" title="${reason}">✗ ${word}</td>`;
}

function resultCell({ workload, findings }: Row, environment: string | undefined): Html {
  const href = filterLink([...(environment ? [environment] : []), workloadName(workload)]);
  const links = uniqueBy(findings, ({ rule }) => rule).map(
    ({ rule, severity }) => html`<a class="${severity}" href="${href}" tabindex="-1">${MARKS[severity]} ${rule}</a>`,
  );
  const severity = placementSeverityOf(workload);
  return html`<td class="verdict" title="${verdictOf(workload)}">${links}${severity && `${MARKS[severity]} `}${verdictOf(workload)}</td>`;
}

function tableRow(row: Row, columns: readonly Column[], environment: string | undefined): Html {
  const { workload, findings, severity } = row;
  const { kind, namespace, name, rejected } = workload;
  const reasons = new Map<string | undefined, string | undefined>(columns.map(({ nodes }) => [nodes[0], undefined]));
  for (const { reason, nodes } of rejected) for (const node of nodes) if (reasons.has(node)) reasons.set(node, reason);
  return html`<tr class="${severity}" data-name="${workloadName(workload)}" data-findings="${findings.map(({ index }) => index).join(' ')}">
    <th scope="row"><div><b>${name}</b><small>${kind} in ${namespace}</small></div></th>
    ${resultCell(row, environment)}
    ${columns.map((column) => cell(row, column, reasons.get(column.nodes[0])))}
  </tr>`;
}

/** The script names the nodes of a shared column that a filter picks out, in the `span`. */
function columnHead({ pool, nodes }: Column): Html {
  const label =
    nodes.length === 1
      ? nodes[0]
      : html`<details><summary>${nodes.length} nodes alike</summary><p>${nodes.join(' ')}</p></details><span></span>`;
  return html`<th scope="col" data-pool="${pool}" data-nodes="${JSON.stringify(nodes)}">${label}</th>`;
}

/** Workloads by nodes. */
export function grid({ cluster, rows }: Section): Html {
  const columns = columnsOf(cluster);
  const pools = Array.from(
    groupBy(columns, ({ pool }) => pool),
    ([pool, own]) => {
      const nodes = sum(own, (column) => column.nodes.length);
      return html`<th scope="colgroup" class="pool" colspan="${own.length}" data-pool="${pool}">${pool} <small>${count('pool', nodes, plural(nodes, 'node'))}</small></th>`;
    },
  );
  return html`<div class="scroll"><table role="grid" aria-label="Workloads by nodes in ${cluster.environment ?? 'the input'}">
    <thead><tr><th scope="col" rowspan="2">Workload</th><th scope="col" rowspan="2">Result</th>${pools}</tr><tr>${columns.map(columnHead)}</tr></thead>
    <tbody>${rows.map((row) => tableRow(row, columns, cluster.environment))}</tbody>
  </table></div>`;
}
