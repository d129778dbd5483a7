import { execFileSync } from 'node:child_process';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { daemonSet, deployment, node, poolObject, roles, times } from '../support/objects';
import { testProject } from '../support/project';

let browser;
beforeAll(async () => {
  const executablePath =
    process.env.CHROMIUM ??
    execFileSync('sh', ['-c', 'command -v chromium || command -v google-chrome'], { encoding: 'utf8' }).trim();
  browser = await chromium.launch({ executablePath });
});
afterAll(() => browser.close());

/** Opens the page, and fails the test on any request, dialog or error. */
async function open(project, ...args) {
  project.write('page.html', (await project.run('where', ...args, '--format', 'html')).stdout);
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  const trouble = [];
  page.on('request', (request) => request.url().endsWith('/page.html') || trouble.push(request.url()));
  for (const event of ['dialog', 'pageerror', 'console'])
    page.on(event, (cause) => trouble.push(`${event} ${cause.text?.() ?? cause}`));
  onTestFinished(() => expect(trouble).toEqual([]));
  await page.goto(`file://${project.path('page.html')}`);
  return page;
}

const visible = (page, selector) => page.locator(`${selector}:visible`).allInnerTexts();

test('the keyboard alone filters, moves through the grid and reads reasons', async () => {
  const page = await open(testProject().withExamples());
  await page.keyboard.press('Tab');
  await page.keyboard.type('production exporter');
  expect(await visible(page, 'tbody th b')).toEqual(['topology-exporter-worker', 'topology-exporter-worker-cnf']);
  for (const key of ['Tab', 'End']) await page.keyboard.press(key);
  expect(await page.innerText('#reason')).toBe(
    'DaemonSet/topology-exporter/topology-exporter-worker on cnf-1: node affinity rules out node-role.kubernetes.io/worker-cnf=',
  );
  await page.keyboard.press('ArrowDown');
  expect(await page.innerText('#reason')).toContain('worker-cnf on cnf-1: Gets a pod');
});

test('500 nodes fit the screen, say yes and no without colour, and can be found by name', async () => {
  const pools = ['master', 'worker', 'worker-cnf'].map((name) =>
    poolObject({ name, nodeSelector: { matchLabels: roles(name) } }),
  );
  const all = times(500, (index) =>
    node(`node-${index}`, roles(index < 3 ? 'master' : 'worker', ...(index >= 450 ? ['worker-cnf'] : [])), {
      unschedulable: index === 77,
    }),
  );
  const page = await open(
    testProject().write('in.json', [
      ...pools,
      ...all,
      daemonSet('agent', { nodeSelector: roles('worker-cnf') }),
      deployment('web', 2),
    ]),
    'in.json',
  );
  expect(await visible(page, 'th[data-nodes]')).toEqual([
    '3 nodes alike',
    '446 nodes alike',
    'node-77',
    '50 nodes alike',
  ]);
  expect(await page.locator('.scroll').evaluate((box) => box.scrollWidth <= box.clientWidth)).toBe(true);
  expect(await visible(page, '#findings li')).toEqual([expect.stringContaining('warning: replicas-can-share-node')]);
  await page.fill('#filter', 'node-77');
  expect(await visible(page, 'td:not(.verdict)')).toEqual(['✗ selector', '✗ cordon']);
  await page.fill('#filter', 'nothing-like-it');
  expect(await page.isVisible('#nothing')).toBe(true);
});

test('markup in names, labels and values stays text', async () => {
  const markup = '"></td></script><img src=x onerror=alert(1)>';
  const page = await open(
    testProject().write('in.json', [node(markup), deployment(markup, 1, { nodeSelector: { [markup]: markup } })]),
    'in.json',
  );
  await page.click('td.no');
  expect([
    await page.locator('img').count(),
    await page.innerText('tbody th b'),
    await page.innerText('#reason'),
  ]).toEqual([0, markup, expect.stringContaining(`wants ${markup}=${markup}`)]);
});
