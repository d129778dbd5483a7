import { describe, expect, test } from 'vitest';
import { testProject } from '../../support/project';

describe('init', () => {
  test('gives a fleet that renders, and knows its place in the repository', async () => {
    const repository = testProject();
    repository.commit();
    repository.git('remote', 'add', 'origin', 'https://token@git.example.com/team/a.git');
    const project = testProject(repository.path('fleet'));
    await project.run('init');
    expect((await project.synth()).stdout).toContain('no findings');
    expect(project.objects('dist/_argocd/root.yaml')[1].spec.source).toMatchObject({
      repoURL: 'https://git.example.com/team/a.git',
      path: 'fleet/dist/_argocd/apps',
    });
    const { defaults, steps } = repository.objects('.github/workflows/fleet.yml')[0].jobs.plan;
    expect([defaults.run['working-directory'], steps.at(-2).run, steps.at(-1).run]).toEqual([
      'fleet',
      expect.stringContaining('synth --check'),
      expect.stringContaining('GITHUB_STEP_SUMMARY'),
    ]);
  });

  test('overwrites nothing, in a project with settings of its own', async () => {
    const own = { name: 'mine', type: 'module', scripts: { synth: 'mine' }, dependencies: { cdk8s: '2.70.0' } };
    const project = testProject()
      .write('package.json', own)
      .write('.gitignore', 'mine')
      .write('tsconfig.json', { compilerOptions: { moduleResolution: 'node', baseUrl: '.' } });
    expect((await project.run('init')).stdout).toContain('Your own synth script is kept');
    expect([JSON.parse(project.read('package.json')), project.read('.gitignore')]).toMatchObject([own, 'mine']);
    project.remove('environments/tsconfig.json');
    await project.replace('environments/dev.ts', 'replicas: 2', 'replicas: 1').run('init');
    await project.synth();
    expect(project.objects('dist/dev/hello/manifests.yaml')[1].spec.replicas).toBe(1);
  });
});
