import { ApiObject, App, Chart } from 'cdk8s';

const SHAPES = 40;
let isDone = false;

/**
 * cdk8s copies each object with a spread, which is slow on Node 20 until it has seen several shapes: see `merged`.
 * This shows it some, once on each thread. Nothing that is rendered depends on it.
 */
export function warmUpCdk8s(): void {
  if (isDone) return;
  isDone = true;
  const chart = new Chart(new App(), 'warm-up');
  for (let index = 0; index < SHAPES; index++) {
    const own = { [`field${index}`]: '' };
    new ApiObject(chart, `${index}`, {
      apiVersion: 'v1',
      kind: 'WarmUp',
      metadata: { name: 'a', ...own },
      ...own,
    }).toJson();
  }
}
