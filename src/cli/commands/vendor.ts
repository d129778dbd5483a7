import { requireEntry } from '../../fleet/bundle';
import { UsageError } from '../../model/error';
import { plural } from '../../model/text';
import { LOCK_FILE } from '../../sources/helm/lock';
import { vendor } from '../../sources/helm/vendor';
import { EXIT, print } from '../terminal';

export function vendorCommand(
  repository: string | undefined,
  name: string | undefined,
  version: string | undefined,
): number {
  const added = repository && name && version ? { repository, name, version } : undefined;
  if (repository !== undefined && !added) {
    throw new UsageError(
      'Give the repository, the chart and its version, as in `vendor https://charts.jetstack.io cert-manager v1.19.0`.',
    );
  }
  requireEntry(process.cwd());
  const { charts, helm } = vendor(process.cwd(), added, ({ action, path }) => print(`${action.padEnd(8)}${path}`));
  print(
    `${LOCK_FILE} has ${plural(Object.keys(charts).length, 'chart')}, for Helm ${helm}. Commit it with the archives.`,
  );
  return EXIT.fine;
}
