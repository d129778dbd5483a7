const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const headsOf = (root) => all('th[data-nodes]', root);
const shown = (elements) => [...elements].filter((element) => !element.hidden);
const cellsOf = (row) => shown(row.cells).slice(1);
const reason = document.getElementById('reason');

/** A grid is one stop for Tab, and the arrow keys move within it. */
function makeTabStop(table, cell) {
  table.querySelector('td[tabindex]')?.removeAttribute('tabindex');
  cell?.setAttribute('tabindex', '0');
}

function explain({ target }) {
  const cell = target.closest?.('td');
  if (!cell) return;
  const head = headsOf(cell.closest('table'))[cell.cellIndex - 2];
  const nodes = head?.dataset.nodes.split(' ') ?? [];
  const place = head ? ` on ${nodes[0]}${nodes.length > 1 ? ` and ${nodes.length - 1} more` : ''}` : '';
  reason.textContent = `${cell.parentElement.dataset.name}${place}: ${cell.title}`;
}

function focusCell(cell) {
  makeTabStop(cell.closest('table'), cell);
  cell.focus();
}

function move(event) {
  const cell = event.target.closest('td');
  if (!cell) return;
  const rows = shown(cell.closest('tbody').rows);
  const cells = cellsOf(cell.parentElement);
  const [y, x] = [rows.indexOf(cell.parentElement), cells.indexOf(cell)];
  const targets = {
    ArrowLeft: [y, x - 1],
    ArrowRight: [y, x + 1],
    ArrowUp: [y - 1, x],
    ArrowDown: [y + 1, x],
    Home: [y, 0],
    End: [y, cells.length - 1],
  };
  const [row, column] = targets[event.key] ?? [];
  if (row === undefined) return;
  event.preventDefault();
  const next = rows[row] && cellsOf(rows[row])[column];
  if (next) focusCell(next);
}

/** A word that names a node or a pool narrows the columns, unless it also names a workload. */
function filterGrid(section, allWords) {
  const has = (text, word) => text.toLowerCase().includes(word);
  const words = allWords.filter((word) => !has(section.dataset.name, word));
  const [rows, heads] = [all('tbody tr', section), headsOf(section)];
  const textOf = ({ dataset }) => `${dataset.pool} ${dataset.nodes}`;
  const forColumns = words.filter(
    (word) => !rows.some((row) => has(row.dataset.name, word)) && heads.some((head) => has(textOf(head), word)),
  );
  for (const head of heads) head.hidden = !forColumns.every((word) => has(textOf(head), word));
  for (const pool of all('th.pool', section)) {
    const width = shown(heads).filter((head) => head.dataset.pool === pool.dataset.pool).length;
    pool.hidden = width === 0;
    pool.colSpan = width;
  }
  for (const row of rows) {
    row.hidden = !words.every((word) => forColumns.includes(word) || has(row.dataset.name, word));
    for (const [index, head] of heads.entries()) row.cells[index + 2].hidden = head.hidden;
  }
  section.hidden = words.length > 0 && shown(rows).length === 0;
  makeTabStop(section, shown(rows)[0]?.cells[1]);
}

function filter(text) {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  const sections = all('.environment');
  for (const section of sections) filterGrid(section, words);
  for (const item of all('#findings li')) {
    item.hidden = !words.every((word) =>
      `${item.textContent} ${item.dataset.environments}`.toLowerCase().includes(word),
    );
  }
  document.getElementById('nothing').hidden = shown(sections).length > 0;
}

document.getElementById('filter').addEventListener('input', ({ target }) => filter(target.value));
document.addEventListener('focusin', explain);
document.addEventListener('mouseover', explain);
document.addEventListener('keydown', move);
document.addEventListener('click', ({ target }) => target.closest('td') && focusCell(target.closest('td')));
for (const table of all('table')) makeTabStop(table, table.querySelector('td'));
