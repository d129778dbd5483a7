import { readdirSync, readFileSync } from 'node:fs';
import { check } from 'cdk8s-fleet';
import { expect, test } from 'vitest';
import { BUILT_IN_RULES } from '../../src/checks/rules';
import { CHECKOUT, parseYaml, testProject } from '../support/project';

const read = (path) => readFileSync(`${CHECKOUT}/${path}`, 'utf8');
const blocksIn = (text, language) =>
  Array.from(text.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'gms')), ([, code]) => code);

test.each(BUILT_IN_RULES)('the example of $id fails it', ({ id }) => {
  const section = read('docs/rules.md')
    .split(/^## /m)
    .find((each) => each.startsWith(`\`${id}\``));
  const options = id === 'not-survived' ? { survives: ['node'] } : {};
  expect(check(parseYaml(blocksIn(section, 'yaml')[0]), options).map(({ rule }) => rule)).toContain(id);
});

test('the TypeScript in the docs compiles and renders', async () => {
  const project = testProject();
  const [fleet] = blocksIn(read('README.md'), 'ts');
  const snippets = readdirSync(`${CHECKOUT}/docs`)
    .filter((name) => name.endsWith('.md'))
    .flatMap((name) => blocksIn(read(`docs/${name}`), 'ts'));
  for (const [index, snippet] of snippets.entries()) project.write(`environments/snippet${index}.ts`, snippet);
  const components = snippets.flatMap((snippet, index) =>
    /: Component = /.test(snippet) ? [`...Object.entries(s${index})`] : [],
  );
  project
    .write('environments/readme.ts', fleet)
    .write('environments/inventory/production.yaml', read('environments/inventory/production.yaml'));
  project.write(
    'environments/index.ts',
    `import fleet from './readme';
    ${snippets.map((_, index) => `import * as s${index} from './snippet${index}';`).join('\n')}
    const [first] = fleet.environments;
    const alone = [${components}].map(([, component], index) => ({ name: 'e' + index, cluster: { ...first.cluster, server: 'https://e' + index }, components: { component } }));
    export default { ...fleet, environments: [first, ...alone] };`,
  );
  project.write('vendor/agent.yaml', read('test/fixtures/vendor-agent.yaml'));
  expect((await project.synth()).stdout).toMatch(new RegExp(`${components.length + 1} environments`));
});
