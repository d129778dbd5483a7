/** The entry point of a worker thread. */
import { once } from 'node:events';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { evaluate } from '../fleet/evaluate';
import type { Fleet } from '../fleet/fleet';
import { messageOf, UsageError } from '../model/error';
import { inspectJob } from './inspect';
import { planJob } from './plan-task';
import { Project } from './project';
import { synthJob } from './synth-task';
import { type Assignment, drain, type Job, type Message } from './threads';

const JOBS: readonly Job<never, unknown>[] = [synthJob, inspectJob, planJob];

async function serve(port: MessagePort, assignment: Assignment): Promise<void> {
  const send = (message: Message<unknown>): void => port.postMessage(message);
  try {
    const { bundle } = assignment;
    const project = new Project(bundle.root, evaluate(bundle) as Fleet, bundle);
    const job = JOBS.find(({ name }) => name === assignment.job) as Job<unknown, unknown>;
    const lane = job.start(project, assignment.input);
    send({ steps: await drain(project, lane, assignment) });
    await once(port, 'message');
    lane.finish?.();
    send({ steps: [] });
  } catch (error) {
    send({ error: { message: messageOf(error), isUsage: error instanceof UsageError } });
  }
}

if (parentPort) void serve(parentPort, workerData);
