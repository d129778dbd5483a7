import { execFileSync } from 'node:child_process';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { BROWSERS, filterBy, press, useBrowser, visible } from '../support/browser';
import {
  avoiding,
  budget,
  daemonSet,
  deployment,
  masters,
  node,
  nodes,
  object,
  poolObject,
  roles,
  rolling,
  term,
  times,
} from '../support/objects';
import { TestProject } from '../support/project';

const MARKUP = '"></td></script><img src=x onerror=alert(1)>';
const LONG_NAME = 'kube-prometheus-stack-prometheus-node-exporter-for-the-edge';
const NAMES = 'tbody th b';
const CELLS = 'td:not(.verdict)';
const FINDINGS = '#findings li b';
const HEADS = 'th[data-nodes]:not(:has(details)), th[data-nodes] summary, th[data-nodes] span:not(:empty)';

const pools = ['master', 'worker', 'worker-cnf'].map((name) =>
  poolObject({ name, nodeSelector: { matchLabels: roles(name) } }),
);
const forPool = (pool, name, pod) => ({
  ...daemonSet(name, pod),
  metadata: { name, namespace: 'demo', annotations: { 'cdk8s-fleet/pool': pool } },
});
const stuck = (name, pod = {}) => [deployment(name, 1, pod), budget(`${name}-budget`, name, { minAvailable: 1 })];

const INPUTS = {
  broken: [
    ...masters(1),
    ...nodes(2),
    deployment('fine', 1),
    deployment('unsure', 1, { schedulerName: 'other' }),
    deployment('quoted', '2'),
    ...stuck('stuck'),
  ],
  large: [
    ...pools,
    ...times(500, (index) =>
      node(`node-${index}`, roles(index < 3 ? 'master' : 'worker', ...(index >= 450 ? ['worker-cnf'] : [])), {
        unschedulable: index === 77,
      }),
    ),
    daemonSet('agent', { nodeSelector: roles('worker-cnf') }),
    ...stuck('web'),
    ...stuck('api', { nodeSelector: roles('master') }),
  ],
  missed: [
    ...pools,
    node('a', roles('worker')),
    node('b', roles('worker'), { taints: [{ key: 'gpu', effect: 'NoSchedule' }] }),
    forPool('worker', 'agent'),
  ],
  tainted: [...masters(1), deployment('web', 1)],
  long: [
    ...times(12, (index) => node(`worker-${index}.eu-central-1.compute.internal`)),
    daemonSet(LONG_NAME),
    ...times(45, (index) => (index < 32 ? stuck(`app${index}x`) : deployment(`app${index}x`, 1))).flat(),
  ],
  markup: [node(MARKUP), deployment(MARKUP, 1, { nodeSelector: { [MARKUP]: MARKUP } })],
};

const project = new TestProject();
const write = async (name, ...args) =>
  project.write(`${name}.html`, (await project.run('where', ...args, '--format', 'html')).stdout);

beforeAll(async () => {
  for (const [name, objects] of Object.entries(INPUTS)) {
    project.write(`${name}.json`, objects);
    await write(name, `${name}.json`);
  }
  project.write('unreadable.yaml', 'a: [');
  await write('holes', 'broken.json', 'unreadable.yaml');

  project.withExamples();
  await write('examples');
  await write('swapped', 'staging', '--inventory', 'environments/inventory/production.yaml');

  // Every environment has the same objects. Only team-400 lacks the nodes for them.
  const app = [
    object('v1', 'Namespace', 'demo', {}, {}),
    deployment('web', 2, avoiding(term('web')), rolling(0, 1)),
    ...times(2, (index) => deployment(`app-${index}`, 1)),
  ];
  const workers = times(11, (index) => node(`worker-${index}`));
  project.write('workers.json', workers).write('two.json', workers.slice(0, 2)).write('one.json', workers.slice(0, 1));
  project.withFleet(Object.fromEntries(times(500, (index) => [`team-${index}`, { app }])), {
    each: { inventory: 'workers.json' },
    by: { 'team-400': { inventory: 'one.json' }, 'team-7': { inventory: 'two.json', survives: ['upgrade'] } },
  });
  await write('fleet');
});
afterAll(() => project.remove());

describe.each(Object.keys(BROWSERS))('in %s', (browser) => {
  const openFile = useBrowser(browser);
  const open = (name, width = undefined) => openFile(project.path(`${name}.html`), width);
  const footer = async (page) => (await visible(page, '#reason'))[0];
  const environments = (page) =>
    page.$$eval('.environment:not([hidden])', (all) => all.map(({ dataset }) => dataset.name));
  const row = (name) => `tr[data-name$="/${name}"]`;

  /** The hue of each cell's background, from the row's name on. */
  const colours = (page, name) =>
    page.$$eval(`${row(name)} > *`, (cells) =>
      cells.map((cell) => {
        const [red, green] = getComputedStyle(cell).backgroundColor.match(/\d+/g).map(Number);
        return red > green + 10 ? 'red' : green > red + 10 ? 'green' : 'plain';
      }),
    );

  describe('what is broken', () => {
    test('an invalid workload has no green cell', async () => {
      const page = await open('broken');
      expect(await colours(page, 'quoted')).toEqual(['red', 'red', 'plain', 'plain', 'plain']);
      expect(await visible(page, `${row('quoted')} ${CELLS}`)).toEqual(['?', '?', '?']);
      expect(await colours(page, 'fine')).toEqual(['plain', 'plain', 'plain', 'green', 'green']);
    });

    test('a DaemonSet outside its pool stands out, and so do those nodes', async () => {
      const page = await open('swapped');
      expect(await colours(page, 'topology-exporter-worker')).toEqual([
        'red',
        'red',
        ...times(6, () => 'plain'),
        'red',
        'red',
      ]);
      await page.click('td.wrong');
      expect(await footer(page)).toContain('on cnf-0: Gets a pod, but is outside pool worker');
    });

    test('so does a node of its pool that it misses', async () => {
      expect(await visible(await open('missed'), CELLS)).toEqual(['● runs', '⚠ taint']);
    });

    test("errors come first, a budget's among them, and then what is unknown", async () => {
      const page = await open('broken');
      expect(await visible(page, NAMES)).toEqual(['stuck', 'quoted', 'unsure', 'fine']);
      expect(await colours(page, 'stuck')).toEqual(['red', 'red', 'plain', 'plain', 'plain']);
      await page.focus('td');
      expect(await footer(page)).toContain('so a node drain hangs');
    });

    test('a finding links to its rows, and a row to its findings', async () => {
      const page = await open('broken');
      await page.click('li[data-rule="drain-blocked"] a');
      expect(await visible(page, NAMES)).toEqual(['stuck']);
      await filterBy(page, '');
      await press(page, 'Enter', 'ArrowDown', 'Enter');
      expect(await visible(page, FINDINGS)).toEqual(['error: invalid-object']);
    });

    test('the YAML of a remedy is copied on a line of its own', async () => {
      const remedy = await (await open('tainted')).$eval('#findings i', (element) => {
        getSelection().selectAllChildren(element);
        return getSelection().toString();
      });
      expect(remedy).toMatch(/^Add .* tolerations: /m);
    });

    test('the verdicts of survive open to their reasons', async () => {
      const page = await open('broken');
      expect((await visible(page, '.survival span')).at(-1)).toBe('✗ Does not survive an upgrade');
      expect(await visible(page, '.survival li')).toEqual([]);
      await page.click('.survival details:last-child summary');
      expect((await visible(page, '.survival li'))[0]).toContain('stuck');
    });

    test('there is no verdict while a file cannot be read', async () => {
      const page = await open('holes');
      expect([await visible(page, '.survival'), await visible(page, FINDINGS)]).toEqual([
        [],
        expect.arrayContaining(['error: unreadable']),
      ]);
    });
  });

  describe('the filter', () => {
    test('a node is named, with only the workloads that land there and their findings', async () => {
      const page = await open('large');
      await filterBy(page, 'node-30');
      expect([await visible(page, HEADS), await visible(page, NAMES)]).toEqual([['node-30'], ['web']]);
      expect(await visible(page, '#findings li')).toEqual([
        expect.stringContaining('drain-blocked PodDisruptionBudget/demo/web-budget'),
      ]);
      await press(page, 'Enter', 'End');
      expect(await footer(page)).toBe('Deployment/demo/web on node-30: Can take a pod');
    });

    test('a node and a workload show why the one is kept off the other', async () => {
      const page = await open('large');
      await filterBy(page, 'node-77 web agent');
      expect(await visible(page, CELLS)).toEqual(['✗ cordon', '✗ selector']);
    });

    test('a pool gives its columns and its workloads, though a workload has the word too', async () => {
      const page = await open('examples');
      await filterBy(page, 'production worker-cnf');
      expect(await visible(page, HEADS)).toEqual(['cnf-0', 'cnf-1']);
      expect((await visible(page, NAMES)).sort()).toEqual([
        'cpu-reclaimer-agent',
        'cpu-reclaimer-sentinel',
        'topology-exporter-worker-cnf',
      ]);
    });

    test('a word is a whole part of a name if it can be, and else any piece of one', async () => {
      const page = await open('long');
      await filterBy(page, 'worker-1');
      expect(await visible(page, HEADS)).toEqual(['worker-1.eu-central-1.compute.internal']);
      await filterBy(page, 'PROMETH');
      expect(await visible(page, NAMES)).toEqual([LONG_NAME]);
      await filterBy(page, 'nothing-like-it');
      expect([await visible(page, '#nothing'), await visible(page, FINDINGS)]).toEqual([
        ['No workload matches the filter.'],
        [],
      ]);
    });

    test('the counts and the footer follow it', async () => {
      const page = await open('large');
      const hint = await footer(page);
      await page.click('td.no');
      await filterBy(page, 'node-30');
      expect(await visible(page, 'h1 small, h2 small, .pool small, #reason')).toEqual([
        '1 environment, 1 of 3 workloads',
        '1 of 2 errors',
        '1 of 500 nodes, 1 of 3 workloads',
        '1 of 447 nodes',
        hint,
      ]);
    });

    test('the URL keeps it, and Back restores the one before', async () => {
      const page = await open('examples');
      const back = async (value) => {
        await page.evaluate(() => history.back());
        await expect.poll(() => page.$eval('#filter', (input) => input.value)).toBe(value);
      };
      await page.type('#filter', 'staging');
      await filterBy(page, 'edge');
      await page.reload();
      expect(await environments(page)).toEqual(['edge']);
      await back('staging');
      expect(await environments(page)).toEqual(['staging']);
      await back('');
      expect(await environments(page)).toHaveLength(5);
    });
  });

  describe('the grid', () => {
    test('the keyboard alone filters, moves and reads reasons', async () => {
      const page = await open('examples');
      await press(page, 'Tab');
      await page.keyboard.type('production exporter');
      expect(await visible(page, NAMES)).toEqual(['topology-exporter-worker', 'topology-exporter-worker-cnf']);
      await press(page, 'Enter', 'End');
      expect(await footer(page)).toBe(
        'DaemonSet/topology-exporter/topology-exporter-worker on cnf-1: node affinity rules out node-role.kubernetes.io/worker-cnf=',
      );
      await press(page, 'ArrowDown');
      expect(await footer(page)).toContain('worker-cnf on cnf-1: Gets a pod');
    });

    test('a focused cell keeps the footer from the mouse, until Escape', async () => {
      const page = await open('long');
      const names = await visible(page, NAMES);
      await page.click(CELLS);
      await page.hover(`tbody tr:nth-child(3) ${CELLS}`);
      for (const name of names.slice(0, 20)) {
        // The browser tells what has scrolled under the mouse with the next frame.
        await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
        expect(await footer(page)).toContain(`/${name} on`);
        await press(page, 'ArrowDown');
      }
      await press(page, 'Escape');
      await page.hover(`${row(names[18])} ${CELLS}`);
      expect(await footer(page)).toContain(`/${names[18]} on`);
    });

    test('500 nodes fit the screen', async () => {
      const page = await open('large');
      expect(await visible(page, HEADS)).toEqual(['3 nodes alike', '446 nodes alike', 'node-77', '50 nodes alike']);
      expect(await page.$eval('.scroll', (box) => box.scrollWidth <= box.clientWidth)).toBe(true);
    });

    test('at 390 px, a long name covers no cell', async () => {
      const page = await open('long', 390);
      await filterBy(page, LONG_NAME);
      await press(page, 'Enter');
      for (const key of ['End', 'ArrowLeft', 'Home', 'ArrowRight']) {
        await press(page, key);
        const isUncovered = await page.$eval('td:focus', (cell) => {
          const { left, top } = cell.getBoundingClientRect();
          return document.elementFromPoint(left + 15, top + 3)?.closest('td') === cell;
        });
        expect([key, isUncovered]).toEqual([key, true]);
      }
      expect(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth)).toBe(true);
    });
  });

  test('paper has every finding, row and column, and the reasons of the verdicts', async () => {
    const page = await open('long');
    const text = execFileSync('pdftotext', ['-raw', '-', '-'], { input: await page.pdf(), encoding: 'utf8' }).replace(
      /\s/g,
      '',
    );
    const wanted = [/error:drain-blocked/g, /Deploymentindemo/g, /DaemonSetindemo/g, /✓can/g];
    expect(wanted.map((pattern) => text.match(pattern)?.length)).toEqual([32, 45, 1, 45 * 12]);
    expect(text).toContain(await page.$eval('.survival li p', (reason) => reason.textContent.replace(/\s/g, '')));
  });

  test('of 500 environments the broken one comes first, and any can be picked by its whole name', async () => {
    const page = await open('fleet');
    expect((await environments(page))[0]).toBe('team-400');
    await page.click('li.error a');
    expect([await environments(page), await visible(page, NAMES)]).toEqual([['team-400'], ['web']]);
    await filterBy(page, 'team-3 team-4 worker-1');
    expect([await environments(page), await visible(page, HEADS)]).toEqual([
      ['team-3', 'team-4'],
      ['worker-1', 'worker-1'],
    ]);
    await filterBy(page, 'team-7');
    expect(await visible(page, '.survival span')).toEqual([
      '✗ Does not survive the loss of any one node (not promised)',
      expect.stringContaining('zone'),
      '✓ Survives an upgrade',
    ]);
  });

  test('markup in names, labels and values stays text', async () => {
    const page = await open('markup');
    await page.click('#findings a');
    await page.click('td.no');
    expect([await visible(page, 'img'), await visible(page, NAMES), await footer(page)]).toEqual([
      [],
      [MARKUP],
      expect.stringContaining(`wants ${MARKUP}=${MARKUP}`),
    ]);
  });
});
