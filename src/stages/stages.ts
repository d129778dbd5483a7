import type { Fleet } from '../fleet/fleet';
import { UsageError } from '../model/error';
import { quote } from '../model/text';
import type { StageRecord } from './record';

/** Which stage each environment is in, also one that only dist still has. */
export class Stages {
  /** Empty for a fleet without stages. */
  readonly order: readonly string[];
  private readonly declared: ReadonlyMap<string, string | undefined>;

  constructor(
    { stages = [], environments }: Fleet,
    readonly records: ReadonlyMap<string, StageRecord>,
  ) {
    this.order = stages;
    this.declared = new Map(environments.map(({ name, stage }) => [name, stage]));
  }

  /** A removed environment whose stage is not known, or is gone too, waits longest. */
  of(environment: string): string | undefined {
    if (this.declared.has(environment)) return this.declared.get(environment);
    return this.order.find((stage) => stage === this.records.get(environment)?.stage) ?? this.order.at(-1);
  }

  /** Whether only a promotion changes it. */
  isLater(environment: string): boolean {
    return this.of(environment) !== this.order[0];
  }

  /** Throws for a stage that the fleet does not have. */
  before(stage: string): readonly string[] {
    if (this.order.includes(stage)) return this.order.slice(0, this.order.indexOf(stage));
    throw new UsageError(
      this.order.length > 0
        ? `There is no stage ${quote(stage)}. There are: ${this.order.join(', ')}.`
        : 'This fleet has no `stages`, so synth writes all of it.',
    );
  }
}
