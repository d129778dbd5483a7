// Narrows the page to the words of the filter, and keeps them in the URL.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const wordsIn = (text) => text.split(/\s+/).filter(Boolean);
const input = document.getElementById('filter');

const findings = all('#findings li').map((element) => {
  const { rule, object, node, environments } = element.dataset;
  return {
    element,
    names: [rule, element.className, object],
    environments: wordsIn(environments),
    text: `${object} ${node} ${element.querySelector('p span').textContent}`.toLowerCase(),
    hasLink: element.querySelector('a') !== null,
  };
});

const sections = all('.environment').map((element) => ({
  element,
  name: element.dataset.name,
  pools: all('th.pool', element),
  columns: all('th[data-nodes]', element).map((head) => ({
    head,
    pool: head.dataset.pool,
    nodes: JSON.parse(head.dataset.nodes),
  })),
  rows: all('tbody tr', element).map((row) => {
    const [kind, ...parts] = row.dataset.name.split('/');
    return {
      element: row,
      kind,
      names: [row.dataset.name, ...parts],
      findings: wordsIn(row.dataset.findings).map((index) => findings[index]),
    };
  }),
}));

/** The names that a word can stand for, by category. Where two categories fit equally well, the earlier wins. */
const NAMES = Object.entries({
  environment: [...sections.map(({ name }) => name), ...findings.flatMap(({ environments }) => environments)],
  node: sections.flatMap(({ columns }) => columns.flatMap(({ pool, nodes }) => [pool, ...nodes])),
  kind: sections.flatMap(({ rows }) => rows.map(({ kind }) => kind)),
  workload: sections.flatMap(({ rows }) => rows.flatMap(({ names }) => names)),
  finding: findings.flatMap(({ names }) => names),
}).map(([category, names]) => [category, [...new Set(names)]]);

/** Whether the word is in the text with no letter or digit next to it, so that `worker-1` is not in `worker-10`. */
function hasWhole(text, word) {
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1))
    if (!/[a-z0-9]/.test(text.charAt(at - 1) + text.charAt(at + word.length))) return true;
  return false;
}

const BEST_FIT_FIRST = [(name, word) => name === word, hasWhole, (name, word) => name.includes(word)];

function meaningOf(word) {
  for (const fits of BEST_FIT_FIRST) {
    for (const [category, known] of NAMES) {
      const names = known.filter((name) => fits(name.toLowerCase(), word));
      if (names.length > 0) return { category, names };
    }
  }
  return { category: 'workload', names: [] };
}

/** By category, the words and the names that they stand for. Words of one category add up, and categories narrow. */
function queryOf(text) {
  const query = {};
  for (const word of wordsIn(text.toLowerCase())) {
    const { category, names } = meaningOf(word);
    query[category] ??= { words: [], names: new Set() };
    query[category].words.push(word);
    for (const name of names) query[category].names.add(name);
  }
  return query;
}

const allows = (wanted, names) => !wanted || names.some((name) => wanted.names.has(name));

function show(element, isShown) {
  if (element.hidden === isShown) element.hidden = !isShown;
}

function setCount(root, name, count) {
  const total = root.querySelector(`[data-count="${name}"]`);
  const text = count === Number(total?.dataset.total) ? '' : `${count} of `;
  if (total && total.firstChild.textContent !== text) total.firstChild.textContent = text;
}

/** A column that several nodes share names those that were picked. */
function showColumn({ head, nodes }, index, picked, rows) {
  const isShown = picked.length > 0;
  if (head.hidden === isShown) for (const { element } of rows) show(element.cells[index + 2], isShown);
  show(head, isShown);
  if (nodes.length === 1) return;
  const isWhole = picked.length === nodes.length;
  const [details, label] = head.children;
  head.dataset.picked = isWhole ? '' : JSON.stringify(picked);
  show(details, isWhole);
  label.textContent = isWhole
    ? ''
    : picked.length > 3
      ? `${picked[0]} and ${picked.length - 1} more`
      : picked.join(', ');
}

function showColumns({ element, columns, pools, rows }, picks) {
  for (const [index, column] of columns.entries()) showColumn(column, index, picks[index], rows);
  for (const head of pools) {
    const own = picks.filter((picked, index) => picked.length > 0 && columns[index].pool === head.dataset.pool);
    show(head, own.length > 0);
    if (own.length > 0 && head.colSpan !== own.length) head.colSpan = own.length;
    setCount(head, 'pool', own.flat().length);
  }
  setCount(element, 'node', picks.flat().length);
}

/** Returns the rows that it leaves. */
function filterSection(section, { environment, node, kind, workload, finding }) {
  const picks = section.columns.map(({ pool, nodes }) => nodes.filter((name) => allows(node, [pool, name])));
  const isInScope = allows(environment, [section.name]) && (!node || picks.some((picked) => picked.length > 0));
  const landsThere = ({ cells }) =>
    picks.some((picked, index) => picked.length > 0 && cells[index + 2].matches('.yes, .wrong'));
  const rows = new Set(
    (isInScope ? section.rows : []).filter(
      (row) =>
        allows(kind, [row.kind]) &&
        allows(workload, row.names) &&
        (!finding || row.findings.some(({ names }) => allows(finding, names))) &&
        // A workload that is asked for stays, to show why it cannot land there.
        (!node || workload || landsThere(row.element)),
    ),
  );
  show(section.element, rows.size > 0 || (isInScope && !kind && !workload && !finding));
  if (section.element.hidden) return [];
  showColumns(section, picks);
  for (const row of section.rows) show(row.element, rows.has(row));
  setCount(section.element, 'workload', rows.size);
  return [...rows];
}

/** A finding follows its rows. One that has none must mention what is asked for. */
function filterFindings({ environment, node, kind, workload, finding }, rows) {
  const ofRows = new Set(rows.flatMap((row) => row.findings));
  const isMentioned = ({ environments, text }) =>
    allows(environment, environments) &&
    [node, kind, workload].every((wanted) => !wanted || wanted.words.some((word) => hasWhole(text, word)));
  const left = new Set(
    findings.filter((each) => allows(finding, each.names) && (each.hasLink ? ofRows.has(each) : isMentioned(each))),
  );
  for (const each of findings) show(each.element, left.has(each));
  for (const severity of ['error', 'warning', 'unknown'])
    setCount(
      document.getElementById('findings'),
      severity,
      [...left].filter(({ element }) => element.className === severity).length,
    );
}

function filter() {
  const query = queryOf(input.value);
  const rows = sections.flatMap((section) => filterSection(section, query));
  filterFindings(query, rows);
  const heading = document.querySelector('h1');
  setCount(heading, 'environment', sections.filter(({ element }) => !element.hidden).length);
  setCount(heading, 'workload', rows.length);
  show(document.getElementById('nothing'), rows.length === 0 && input.value.trim() !== '');
  document.dispatchEvent(new Event('filtered'));
}

/** One edit of the filter is one step for Back, however many keys it takes. */
let isEditing = false;

function readUrl() {
  isEditing = false;
  input.value = new URLSearchParams(location.hash.slice(1)).get('filter') ?? '';
  filter();
}

input.addEventListener('input', () => {
  filter();
  scrollTo(0, 0);
  history[isEditing ? 'replaceState' : 'pushState'](null, '', `#${new URLSearchParams({ filter: input.value })}`);
  isEditing = true;
});
input.addEventListener('blur', () => {
  isEditing = false;
});
input.addEventListener('keydown', ({ key }) => {
  if (key === 'Enter') document.querySelector('.environment:not([hidden]) td[tabindex]')?.focus();
});
document.addEventListener('click', (event) => {
  const link = event.target.closest('a');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  history.pushState(null, '', link.hash);
  readUrl();
  scrollTo(0, 0);
});
addEventListener('popstate', readUrl);
readUrl();
