import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { templatePath } from '../../../files/package-paths';
import { sum } from '../../../model/collections';
import { plural } from '../../../model/text';
import type { Inspection } from '../../../pipeline/inspection';
import { findingList } from './findings';
import { grid } from './grid';
import { Html, html } from './html';
import { commaList, count } from './parts';
import { type Section, sectionsOf } from './rows';
import { survivalVerdicts } from './survival';

const template = (name: string): string => readFileSync(templatePath(name), 'utf8').replaceAll('\r\n', '\n');
const allow = (source: string): string => `'sha256-${createHash('sha256').update(source).digest('base64')}'`;

function counts(totals: Readonly<Record<string, number>>): Html {
  return commaList(Object.entries(totals).map(([noun, total]) => count(noun, total, plural(total, noun))));
}

function environmentSection(section: Section): Html {
  const { environment, nodes, workloads } = section.cluster;
  return html`<section class="environment" data-name="${environment}">
    <h2>${environment ?? 'Input'} <small>${counts({ node: nodes.length, workload: workloads.length })}</small></h2>
    ${section.survival && survivalVerdicts(section.survival)}
    ${grid(section)}
  </section>`;
}

/** One page that needs no network. Its policy would stop any other script, and any request. */
export function placementPage(inspection: Inspection): string {
  const sections = sectionsOf(inspection);
  const style = template('page.css');
  const scripts = ['page.grid.js', 'page.filter.js'].map(template);
  return html`<!doctype html><html lang="en">
  <head>
    <meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src ${allow(style)}; script-src ${scripts.map(allow).join(' ')}">
    <title>Where pods can land</title><style>${new Html(style)}</style>
  </head>
  <body>
    <header>
      <h1>Where pods can land <small>${counts({ environment: sections.length, workload: sum(sections, ({ rows }) => rows.length) })}</small></h1>
      <label>Filter <input type="search" id="filter" autocomplete="off" placeholder="environment, pool, node, workload or rule"></label>
    </header>
    <main>
      ${findingList(inspection.findings, sections)}
      ${sections.map(environmentSection)}
      <p id="nothing" hidden>No workload matches the filter.</p>
    </main>
    <footer id="reason" role="status">Point at a cell to read its reason. A click or the arrow keys pin it, and Escape lets go.</footer>
    ${scripts.map((script) => html`<script type="module">${new Html(script)}</script>`)}
  </body></html>`.source;
}
