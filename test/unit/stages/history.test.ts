/** Plays random histories, and holds every commit's dist to what Argo CD needs. */
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { object } from '../../support/objects';
import { parseYaml } from '../../support/project';
import { STAGES, stagedFleet, web } from '../../support/stages';

const SEED = Number(process.env.FLEET_TEST_SEED ?? 1);
const STEPS = 24;

const EXTRAS = [
  (name) => object('v1', 'ConfigMap', name, {}, { namespace: 'other' }),
  (name) => object('v1', 'ServiceAccount', name),
  (name) => object('rbac.authorization.k8s.io/v1', 'ClusterRole', name, {}, {}),
];

const pick = (list, index) => list[index % list.length];
const renamed = (record, from, to) =>
  Object.fromEntries(Object.entries(record).map(([name, value]) => [name === from ? to : name, value]));

/** Each changes the source. `id` is new at every step. */
const EDITS = {
  objects({ fleet, component, id, choice }) {
    const name = fleet.shared[component][0].metadata.name;
    fleet.shared[component] = [web(id, name), ...(choice % 4 ? [pick(EXTRAS, choice)(name)] : [])];
  },
  addComponent: ({ fleet, id }) => Object.assign(fleet.shared, { [`c${id}`]: [web(id, `c${id}`)] }),
  removeComponent: ({ fleet, component }) => Object.keys(fleet.shared).length > 1 && delete fleet.shared[component],
  renameComponent: ({ fleet, component, id }) =>
    Object.assign(fleet, { shared: renamed(fleet.shared, component, `c${id}`) }),
  addEnvironment: ({ fleet, id, stage }) => Object.assign(fleet.stageOf, { [`e${id}`]: stage }),
  removeEnvironment: ({ fleet, environment }) =>
    Object.keys(fleet.stageOf).length > 2 && delete fleet.stageOf[environment],
  renameEnvironment({ fleet, environment, id }) {
    fleet.by[`e${id}`] = fleet.by[environment] ?? { cluster: { server: `https://${environment}.example.com` } };
    fleet.stageOf = renamed(fleet.stageOf, environment, `e${id}`);
  },
  moveEnvironment: ({ fleet, environment, stage }) => Object.assign(fleet.stageOf, { [environment]: stage }),
  settings: ({ fleet, id, choice }) =>
    Object.assign(fleet.settings, { argocd: { labels: { step: `${id}` }, shards: pick([undefined, 2], choice) } }),
};

const weighted = (weights) =>
  fc.oneof(...Object.entries(weights).map(([kind, weight]) => ({ weight, arbitrary: fc.constant(kind) })));
const step = fc.record({
  kind: weighted({
    ...Object.fromEntries(Object.keys(EDITS).map((name) => [name, 1])),
    objects: 4,
    promote: 8,
    revert: 2,
  }),
  choices: fc.array(fc.noBias(fc.nat(1000)), { minLength: 4, maxLength: 4 }),
});

/** What Argo CD finds when it follows the root: by environment, its project and its Applications with their objects. */
function follow(dist) {
  const objectsAt = (path) =>
    Object.keys(dist)
      .filter((file) => `dist/${file}`.replace(/\/[^/]+$/, '') === path)
      .flatMap((file) => parseYaml(dist[file]));
  const found = new Map();
  const visit = (objects) => {
    for (const { metadata, spec } of objects.filter(({ kind }) => kind === 'Application')) {
      const held = objectsAt(spec.source.path);
      const [, environment] = spec.source.path.split('/');
      if (environment === '_argocd') visit(held);
      else {
        const project = objects.find((each) => each.kind === 'AppProject' && each.metadata.name === spec.project);
        if (!found.has(environment)) found.set(environment, { project: project.spec, applications: {} });
        found.get(environment).applications[metadata.name] = { metadata, spec, objects: held };
      }
    }
  };
  visit(parseYaml(dist['_argocd/root.yaml']));
  return found;
}

const allows = (project, server, { kind, metadata: { namespace } }) =>
  namespace
    ? project.namespaceResourceWhitelist.some((each) => each.kind === kind) &&
      project.destinations.some((each) => each.server === server && each.namespace === namespace)
    : project.clusterResourceWhitelist.some((each) => each.kind === kind);

function expectToSync(dist, earlier) {
  const owned = [];
  const paths = [];
  for (const [environment, { project, applications }] of follow(dist)) {
    for (const [name, { spec, objects }] of Object.entries(applications)) {
      const { server } = spec.destination;
      const pruned = earlier?.get(environment)?.applications[name]?.objects ?? [];
      expect(objects).not.toEqual([]);
      expect([...objects, ...pruned].filter((each) => !allows(project, server, each))).toEqual([]);
      owned.push(...objects.map(({ kind, metadata }) => `${server} ${kind} ${metadata.name}`));
      paths.push(`${spec.source.path}/manifests.yaml`);
    }
  }
  expect(owned).toEqual([...new Set(owned)]);
  expect(paths.sort()).toEqual(
    Object.keys(dist)
      .filter((path) => !path.startsWith('_'))
      .map((path) => `dist/${path}`)
      .sort(),
  );
}

test.each(
  fc
    .sample(fc.array(step, { minLength: STEPS, maxLength: STEPS }), { seed: SEED, numRuns: 3 })
    .map((steps, index) => [index, steps]),
)(
  'history %i: only a promotion changes a later stage, and dist always syncs',
  async (_, steps) => {
    const fleet = await stagedFleet();
    const { project } = fleet;
    // It remembers the environments that the source has dropped.
    const stageOf = { ...fleet.stageOf };
    let [isRevertible, promotions] = [false, 0];
    for (const [index, { kind, choices }] of steps.entries()) {
      const before = follow(project.dist());
      const [component, environment, stage] = [Object.keys(fleet.shared), Object.keys(fleet.stageOf), STAGES].map(
        (list, at) => pick(list, choices[at]),
      );
      const choice = choices[3];
      if (kind === 'revert') {
        if (!isRevertible) continue;
        project.git('revert', '--no-edit', 'HEAD');
        expectToSync(project.dist());
        await project.synth('--check');
        isRevertible = false;
        continue;
      }
      const open = kind === 'promote' ? pick(STAGES.slice(1), choices[2]) : STAGES[0];
      if (kind === 'promote') {
        const part = pick([[], [], ['-c', component], ['-e', environment], ['--force']], choice);
        await project.run('promote', open, ...part);
        isRevertible = project.git('status', '--porcelain') !== '';
        promotions += Number(isRevertible);
        project.commit();
      } else {
        const source = structuredClone({ ...fleet, project: undefined });
        EDITS[kind]({ fleet, component, environment, stage, choice, id: index + 2 });
        const { code, output } = await fleet.save().run('synth');
        if (code !== 0) {
          // A new name in the first stage, while the old one waits in a later stage, takes two steps.
          expect(output).toMatch(/^error duplicate-object.*only while the rest waits/s);
          Object.assign(fleet, source, { project }).save();
        }
        Object.assign(stageOf, fleet.stageOf);
        project.commit();
        isRevertible = false;
      }
      const after = follow(project.dist());
      for (const [name, was] of before)
        if (stageOf[name] !== open) expect(after.get(name), `${kind} changed ${name}`).toEqual(was);
      expectToSync(project.dist(), before);
    }
    for (const stage of STAGES.slice(1)) await fleet.promote(stage);
    expect((await project.synth('--check')).output).not.toContain('Waiting');
    expect([...follow(project.dist()).keys()].sort()).toEqual(Object.keys(fleet.stageOf).sort());
    expect(promotions).toBeGreaterThan(0);
  },
  180_000,
);
