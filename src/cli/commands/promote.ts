import { readPaths, requireObjects, requireReadable } from '../../files/read-paths';
import { objectsIn } from '../../model/object-file';
import { promote } from '../../pipeline/promote';
import { runAndReport } from './synth';

export interface PromoteFlags {
  readonly environment?: string[];
  readonly component?: string[];
  readonly applications?: string;
  readonly force?: boolean;
  readonly dropRetired?: boolean;
  readonly threads?: number;
}

export async function promoteCommand(stage: string, flags: PromoteFlags): Promise<number> {
  const { environment: environments, component: components, applications: path, force, dropRetired } = flags;
  const applications =
    path === undefined ? undefined : objectsIn(requireObjects(requireReadable(await readPaths([path])), [path]).files);
  return runAndReport(flags, (project, threads, guards) =>
    promote(project, { ...threads, stage, environments, components, applications, force, dropRetired }, guards),
  );
}
