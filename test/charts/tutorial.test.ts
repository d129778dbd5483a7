import { spawnSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { applyBlock, blocksIn, partsOf, readDoc } from '../support/docs';
import { CHECKOUT, TestProject, testProject } from '../support/project';

test('the tutorial works as written, and pushes the promoted image', () => {
  const home = testProject();
  home.git('init', '-q', '--bare', 'pushed/gitops.git');
  home.write(
    'gitconfig',
    `[user]\nname = test\nemail = test@example.invalid\n[url "${home.path('pushed')}/"]\npushInsteadOf = https://git.example.com/platform/\n`,
  );
  const env = { ...process.env, GIT_CONFIG_GLOBAL: home.path('gitconfig'), NO_COLOR: '1', npm_config_offline: 'true' };
  let project;
  let output;

  for (const block of blocksIn(readDoc('docs/tutorial.md'))) {
    const { language, code } = block;
    if (language === 'text') for (const part of partsOf(code)) expect(output).toContain(part);
    else if (language !== 'sh') applyBlock(project, block);
    else if (code.startsWith('npm install')) {
      project = new TestProject(home.path('gitops'));
      mkdirSync(project.path('node_modules/.bin'));
      symlinkSync(`${CHECKOUT}/lib/cli.js`, project.path('node_modules/.bin/cdk8s-fleet'));
    } else if (!code.startsWith('kubectl')) {
      const run = spawnSync('sh', ['-ec', `exec 2>&1\n${code}`], {
        cwd: (project ?? home).root,
        env,
        encoding: 'utf8',
      });
      output = run.stdout;
      expect(run.status, `${code}\n${output}`).toBe(code.endsWith('# fails') ? 1 : 0);
    }
  }

  expect(home.git('-C', 'pushed/gitops.git', 'show', 'main:dist/production/web/manifests.yaml')).toContain(':1.28');
  expect(project.git('status', '--short')).toBe('');
});
