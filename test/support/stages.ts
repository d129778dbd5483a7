import { container, deployment } from './objects';
import { testProject } from './project';

export const STAGES = ['test', 'canary', 'production'];

export const web = (tag, name = 'web') => deployment(name, 1, container({ image: `example.com/${name}:${tag}` }));

/** A fleet with stages, held as data that a test changes and then saves. */
export class StagedFleet {
  stageOf = { dev: 'test', edge: 'canary', east: 'production', west: 'production' };
  /** Every environment has these, unless it has its `own`. */
  shared = { web: [web(1)], api: [web(1, 'api')] };
  own = {};
  by = {};
  settings = { stages: STAGES };

  constructor(readonly project = testProject()) {}

  save() {
    const names = Object.keys(this.stageOf);
    const byName = (make) => Object.fromEntries(names.map((name) => [name, make(name)]));
    return this.project.withFleet(
      byName((name) => this.own[name] ?? this.shared),
      { ...this.settings, by: byName((name) => ({ stage: this.stageOf[name], ...this.by[name] })) },
    );
  }

  /** Saves, runs synth and commits. */
  async push(...args) {
    const { output } = await this.save().synth(...args);
    this.project.commit();
    return output;
  }

  async promote(...args) {
    const { code, output } = await this.project.run('promote', ...args);
    if (code !== 0) throw new Error(output);
    this.project.commit();
    return output;
  }

  /** The tag that dist has in each environment that has the component. */
  tags(component = 'web') {
    const files = Object.entries(this.project.dist()).filter(([path]) => path.endsWith(`/${component}/manifests.yaml`));
    return Object.fromEntries(
      files.map(([path, text]) => [path.split('/')[0], Number(/image: .*:(\d+)/.exec(text)[1])]),
    );
  }
}

/** With everything at tag 1, and committed. */
export async function stagedFleet(prepare = () => {}) {
  const fleet = new StagedFleet();
  prepare(fleet);
  await fleet.push();
  return fleet;
}
