import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, type Surroundings } from './agent';
import { inClusterApi } from './api';
import { readCpus } from './cpuset';
import { metricsText } from './metrics';
import { PORT, type Settings } from './settings';

const TICK_SECONDS = 2;
const MAX_RETRY_SECONDS = 60;
/** Longer than any step, whose calls all time out. */
const STUCK_SECONDS = 300;

const { NODE_NAME = '', POD_NAMESPACE = '', POD_NAME = '', SETTINGS = '{}' } = process.env;
const settings: Settings = JSON.parse(SETTINGS);
const now = (): number => performance.now() / 1000;
const log: Surroundings['log'] = (level, message, fields) => {
  process.stdout.write(
    `${JSON.stringify({ time: new Date().toISOString(), level, message, node: NODE_NAME, ...fields })}\n`,
  );
};
const agent = new Agent(settings, {
  api: inClusterApi(NODE_NAME, POD_NAMESPACE),
  readCpus,
  now,
  log,
  namespace: POD_NAMESPACE,
  podName: POD_NAME,
});
let tickedAt = now();

/** Slows down while a step keeps failing, so that a fleet of agents does not crowd an API server in trouble. */
async function repeat(step: () => Promise<void>): Promise<never> {
  for (let pause = TICK_SECONDS; ; await sleep(pause * 1000)) {
    const { errors } = agent.metrics;
    const startedAt = now();
    await step();
    const failedQuickly = agent.metrics.errors > errors && now() - startedAt < MAX_RETRY_SECONDS;
    pause = failedQuickly ? Math.min(MAX_RETRY_SECONDS, pause * (1.5 + Math.random())) : TICK_SECONDS;
  }
}

createServer(({ url }, response) => {
  const isWell = url === '/healthz' ? now() - tickedAt < STUCK_SECONDS : agent.isReady;
  response.setHeader('content-type', 'text/plain; version=0.0.4');
  if (url === '/metrics') response.end(metricsText(agent.metrics));
  else if (url === '/healthz' || url === '/readyz')
    response.writeHead(isWell ? 200 : 503).end(isWell ? 'ok\n' : 'not ok\n');
  else response.writeHead(404).end();
}).listen(PORT);

// As process 1 it has no default handlers.
for (const signal of ['SIGTERM', 'SIGINT']) {
  process.on(signal, () => {
    log('info', 'stopping', { signal });
    process.exit(0);
  });
}

log('info', 'started', settings);
void repeat(() => agent.watch());
void repeat(async () => {
  await agent.tick();
  tickedAt = now();
});
