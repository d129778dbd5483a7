/** The entry point of a worker thread. */
import { workerData } from 'piscina';
import { evaluate } from '../fleet/evaluate';
import type { Fleet } from '../fleet/fleet';
import { messageOf, UsageError } from '../model/error';
import { inspectTask } from './inspect';
import { isolateUserCode } from './isolation';
import { planTask } from './plan-task';
import { Project } from './project';
import { statusTask } from './status';
import { synthTask } from './synth-task';
import { type Assignment, type Reply, type Task, takeShare } from './threads';
import { stageTask } from './write';

const TASKS: readonly Task<never, never, unknown>[] = [synthTask, stageTask, inspectTask, planTask, statusTask];

isolateUserCode();
let project: Project | undefined;

export default async function serve(assignment: Assignment): Promise<Reply<unknown>> {
  try {
    project ??= new Project(workerData, evaluate(workerData.bundle) as Fleet);
    const task = TASKS.find(({ name }) => name === assignment.task) as Task<unknown, unknown, unknown>;
    return await takeShare(project, task, assignment);
  } catch (error) {
    return { error: messageOf(error), isUsage: error instanceof UsageError };
  }
}
