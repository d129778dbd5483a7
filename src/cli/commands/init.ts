import { resolve } from 'node:path';
import { scaffoldFleet } from '../../fleet/scaffold';
import { EXIT, print } from '../terminal';

export function initCommand(folder = '.'): number {
  const { steps, notes } = scaffoldFleet(resolve(folder));
  print(
    [
      ...steps.map(({ action, path }) => `${action.padEnd(8)}${path}`),
      '',
      ...notes,
      'Next: npm install && npm run synth',
    ].join('\n'),
  );
  return EXIT.fine;
}
