import { FleetError } from '../model/error';

/** Makes `process.exit` throw, since the user's code must not end a run as if it had passed. Returns the way back. */
export function forbidExit(): () => void {
  const { exit } = process;
  process.exit = () => {
    throw new FleetError(
      'process.exit was called, which would end the run before it is checked. Throw an error instead.',
    );
  };
  return () => {
    process.exit = exit;
  };
}
