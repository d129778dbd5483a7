import type { Finding } from '../../../checks/rule';
import { groupBy, sortedUnique } from '../../../model/collections';
import { environmentList, locationOf, tally } from '../findings';
import { workloadName } from '../where';
import { type Html, html } from './html';
import { commaList, count, filterLink } from './parts';
import type { Section } from './rows';

function item(finding: Finding, workloads: readonly string[]): Html {
  const { severity, rule, object, node, message, remedy, environments = [] } = finding;
  const place = [environmentList(environments), locationOf(finding)].filter(Boolean).join(', ');
  const subject = workloads.length > 0 ? html`<a href="${filterLink([rule, ...workloads])}">${object}</a>` : object;
  return html`<li class="${severity}" data-rule="${rule}" data-object="${object}" data-node="${node}" data-environments="${environments.join(' ')}">
    <b>${severity}: ${rule}</b> ${subject} <small>${place}</small><p><span>${message}</span> <i>${remedy}</i></p>
  </li>`;
}

/** Each finding that has rows links to them. */
export function findingList(findings: readonly Finding[], sections: readonly Section[]): Html {
  const links = groupBy(
    sections.flatMap(({ rows }) => rows).flatMap((row) => row.findings.map(({ index }) => ({ index, row }))),
    ({ index }) => index,
  );
  const workloadsOf = (index: number): string[] =>
    sortedUnique(links.get(index)?.map(({ row }) => workloadName(row.workload)) ?? []);
  const counts = Array.from(
    groupBy(findings, ({ severity }) => severity),
    ([severity, alike]) => count(severity, alike.length, tally(alike)),
  );
  return html`<section id="findings">
    <h2>Findings <small>${counts.length > 0 ? commaList(counts) : 'none'}</small></h2>
    <ul>${findings.map((finding, index) => item(finding, workloadsOf(index)))}</ul>
  </section>`;
}
