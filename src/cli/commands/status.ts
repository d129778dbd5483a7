import { FleetError } from '../../model/error';
import { withProject } from '../../pipeline/open-project';
import { fleetStatus } from '../../pipeline/status';
import { EXIT, print, withProgress } from '../terminal';
import { findingsText } from '../views/findings';
import { statusText } from '../views/status';

export async function statusCommand(options: {
  format: string;
  environment?: string[];
  threads?: number;
}): Promise<number> {
  const status = await withProject({ root: process.cwd() }, (project) =>
    withProgress(options.threads, (threads) => fleetStatus(project, options.environment ?? [], threads)),
  );
  const { stages, environments, failures } = status;
  if (failures.length > 0)
    throw new FleetError(`There is no status, because the fleet does not render.\n\n${findingsText(failures)}`);
  print(options.format === 'json' ? JSON.stringify({ stages, environments }, undefined, 2) : statusText(status));
  return EXIT.fine;
}
