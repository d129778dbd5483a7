// Moves through the grids, and tells a cell's reason in the footer.
const shown = (elements) => [...elements].filter((element) => !element.hidden);
const cellsOf = (row) => shown(row.cells).slice(1);
const reason = document.getElementById('reason');
const hint = reason.textContent;
const messages = document.querySelectorAll('#findings li p span');

/** A grid is one stop for Tab, and the arrow keys move within it. */
function makeTabStop(table, cell) {
  const old = table.querySelector('td[tabindex]');
  if (old === cell) return;
  old?.removeAttribute('tabindex');
  cell?.setAttribute('tabindex', '0');
}

function reasonOf(cell) {
  const { name, findings } = cell.parentElement.dataset;
  const head = cell.closest('table').tHead.rows[1].cells[cell.cellIndex - 2];
  if (!head) {
    const own = findings ? findings.split(' ').map((index) => messages[index].textContent) : [];
    return [`${name}: ${cell.title}.`, ...own].join(' ');
  }
  const [first, ...others] = JSON.parse(head.dataset.picked || head.dataset.nodes);
  return `${name} on ${first}${others.length > 0 ? ` and ${others.length} more` : ''}: ${cell.title}`;
}

function explain({ target }) {
  const cell = target.closest?.('td');
  if (cell) reason.textContent = reasonOf(cell);
}

function focusCell(cell) {
  makeTabStop(cell.closest('table'), cell);
  cell.focus({ preventScroll: true });
  // Focus alone would leave a cell that is partly under the pinned column where it is.
  cell.scrollIntoView({ block: 'nearest', inline: 'nearest' });
}

function press(event) {
  const cell = event.target.closest('td');
  // Alt and an arrow is the browser's Back.
  if (!cell || event.altKey || event.metaKey) return;
  if (event.key === 'Escape') cell.blur();
  if (event.key === 'Enter') cell.querySelector('a')?.click();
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

document.addEventListener('focusin', explain);
// A focused cell keeps the footer: scrolling to it moves other cells under a mouse that is at rest.
document.addEventListener('mouseover', (event) => document.activeElement.matches('td') || explain(event));
document.addEventListener('keydown', press);
document.addEventListener('click', ({ target }) => target.matches('td') && focusCell(target));
document.addEventListener('filtered', () => {
  reason.textContent = hint;
  for (const table of document.querySelectorAll('.environment:not([hidden]) table'))
    makeTabStop(table, table.querySelector('tbody tr:not([hidden]) td'));
});

addEventListener('beforeprint', () => {
  const closed = document.querySelectorAll('details:not([open])');
  for (const details of closed) details.open = true;
  addEventListener(
    'afterprint',
    () => {
      for (const details of closed) details.open = false;
    },
    { once: true },
  );
});
