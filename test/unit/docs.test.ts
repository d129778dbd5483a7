import { readdirSync } from 'node:fs';
import { check } from 'cdk8s-fleet';
import { expect, test } from 'vitest';
import { BUILT_IN_RULES } from '../../src/checks/rules';
import { applyBlock, blocksIn, readDoc } from '../support/docs';
import { CHECKOUT, parseYaml, testProject } from '../support/project';

const codeIn = (text, wanted) => blocksIn(text).flatMap(({ language, code }) => (language === wanted ? code : []));

test.each(BUILT_IN_RULES)('the example of $id fails it', ({ id }) => {
  const section = readDoc('docs/rules.md')
    .split(/^## /m)
    .find((each) => each.startsWith(`\`${id}\``));
  const options = id === 'not-survived' ? { survives: ['node'] } : {};
  expect(check(parseYaml(codeIn(section, 'yaml')[0]), options).map(({ rule }) => rule)).toContain(id);
});

test('the TypeScript in the docs compiles and renders', async () => {
  const project = testProject();
  const [fleet] = codeIn(readDoc('README.md'), 'ts');
  const snippets = readdirSync(`${CHECKOUT}/docs`)
    // The tutorial needs Helm, and has a test of its own.
    .filter((name) => name.endsWith('.md') && name !== 'tutorial.md')
    .flatMap((name) => codeIn(readDoc(`docs/${name}`), 'ts'));
  for (const [index, snippet] of snippets.entries()) project.write(`environments/snippet${index}.ts`, snippet);
  const components = snippets.flatMap((snippet, index) =>
    /: Component = /.test(snippet) ? [`...Object.entries(s${index})`] : [],
  );
  project
    .write('environments/readme.ts', fleet)
    .write('environments/inventory/production.yaml', readDoc('environments/inventory/production.yaml'));
  project.write(
    'environments/index.ts',
    `import fleet from './readme';
    ${snippets.map((_, index) => `import * as s${index} from './snippet${index}';`).join('\n')}
    const [first] = fleet.environments;
    const alone = [${components}].map(([, component], index) => ({ name: 'e' + index, cluster: { ...first.cluster, server: 'https://e' + index }, components: { component } }));
    export default { ...fleet, environments: [first, ...alone] };`,
  );
  project.write('vendor/agent.yaml', readDoc('test/fixtures/vendor-agent.yaml'));
  const count = snippets.join().match(/: Component = /g).length;
  expect((await project.synth()).stdout).toMatch(new RegExp(`^${count + 1} environments,`, 'm'));
});

test("the README's mistake is refused in the words that it shows", async () => {
  const [mistake, refusal] = blocksIn(readDoc('README.md'));
  const project = testProject();
  await project.run('init');
  applyBlock(project, mistake);
  expect((await project.run('synth')).output).toContain(refusal.code);
});
