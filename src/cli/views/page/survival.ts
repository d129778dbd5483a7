import { type SurvivalAnswer, type SurvivalReport, verdictOf } from '../../../pipeline/survival-report';
import { type Html, html } from './html';

const LABELS = { survives: '✓ Survives', fails: '✗ Does not survive', unknown: '? Not proved to survive' } as const;

function answerItem(answer: SurvivalAnswer): Html {
  const { title, isRequired, findings, notes } = answer;
  const verdict = verdictOf(answer);
  const isExcused = !isRequired && verdict !== 'survives';
  const label = html`<span class="${!isExcused && verdict}">${LABELS[verdict]} ${title}${isExcused && ' (not promised)'}</span>`;
  const items = [
    ...findings.map(
      ({ severity, object, message, remedy }) =>
        html`<li class="${severity}">${object}<p>${message} <i>${remedy}</i></p></li>`,
    ),
    ...notes.map((note) => html`<li>${note}</li>`),
  ];
  return items.length > 0 ? html`<details><summary>${label}</summary><ul>${items}</ul></details>` : label;
}

/** The verdicts of `survive`, each of which opens to its reasons. */
export function survivalVerdicts({ answers }: SurvivalReport): Html {
  return html`<div class="survival">${answers.map(answerItem)}</div>`;
}
