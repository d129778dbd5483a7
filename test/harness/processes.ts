import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, openSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { until } from './until';

/** Servers that share a scratch folder, and end together. */
export class Processes {
  readonly folder: string;
  private readonly children: ChildProcess[] = [];

  constructor() {
    const sandbox = process.env.FLEET_SANDBOX;
    if (!sandbox)
      throw new Error('This suite starts servers on fixed ports, so it runs only in its sandbox. Use its npm script.');
    this.folder = mkdtempSync(join(sandbox, 'servers-'));
  }

  path(name: string): string {
    return join(this.folder, name);
  }

  start(name: string, [command = name, ...args]: readonly string[], env: Record<string, string> = {}): void {
    const log = openSync(this.path(`${name}.log`), 'a');
    const { folder } = this;
    const child = spawn(command, args, {
      cwd: folder,
      stdio: ['ignore', log, log],
      env: { PATH: process.env.PATH, HOME: folder, TMPDIR: folder, ...env },
    });
    child.on(
      'exit',
      (code) =>
        code &&
        console.error(`${name} exited with ${code}:\n${readFileSync(this.path(`${name}.log`), 'utf8').slice(-2000)}`),
    );
    this.children.push(child);
  }

  async listening(port: number): Promise<void> {
    await until(`port ${port}`, async () => {
      const socket = connect(port, '127.0.0.1');
      return once(socket, 'connect').finally(() => socket.destroy());
    });
  }

  async stop(): Promise<void> {
    const running = this.children.splice(0).filter((child) => child.exitCode === null && child.kill('SIGKILL'));
    await Promise.all(running.map((child) => once(child, 'exit')));
  }
}

export function flags(values: Record<string, string | number | boolean>): string[] {
  return Object.entries(values).map(([name, value]) => `--${name}=${value}`);
}
