import type { Construct } from 'constructs';
import { type ClusterFacts, PLATFORMS, TOPOLOGIES } from '../../src/model/cluster';
import { FleetError, messageOf } from '../../src/model/error';
import { dnsLabel, type Syntax } from '../../src/model/names';
import { describePath } from '../../src/model/object';
import { collectProblems, inspectChoice, inspectSyntax, type Report } from '../../src/model/problem';
import { quote } from '../../src/model/text';
import { minorOf } from '../../src/model/version';

export function refuse(construct: Construct, message: string): never {
  throw new FleetError(`${construct.node.path}: ${message}`);
}

/** Runs `build`, and puts the construct's path before any complaint. */
export function onBehalfOf<Result>(construct: Construct, build: () => Result): Result {
  try {
    return build();
  } catch (error) {
    if (error instanceof FleetError) refuse(construct, messageOf(error));
    throw error;
  }
}

/** Throws every problem that `inspect` reports, together. */
export function checkProps(construct: Construct, inspect: (report: Report) => void): void {
  const problems = collectProblems(inspect).map(({ path, message }) => `${describePath(path)} ${message}`);
  if (problems.length > 0) refuse(construct, `${problems.join('; ')}.`);
}

export function inspectIdentity(
  { name, namespace }: { name: string; namespace: string },
  report: Report,
  nameSyntax: Syntax = dnsLabel,
): void {
  inspectSyntax(name, nameSyntax, ['name'], report);
  inspectSyntax(namespace, dnsLabel, ['namespace'], report);
}

export function inspectCount(count: number | undefined, min: number, prop: string, report: Report): void {
  if (count !== undefined && !(Number.isInteger(count) && count >= min)) {
    report([prop], `is ${quote(count)}, but must be a whole number of at least ${min}`);
  }
}

export function inspectCluster(cluster: ClusterFacts | undefined, report: Report): void {
  inspectChoice(cluster?.platform, PLATFORMS, ['cluster', 'platform'], report);
  if (cluster?.topology !== undefined) inspectChoice(cluster.topology, TOPOLOGIES, ['cluster', 'topology'], report);
  if (minorOf(cluster?.kubernetesVersion) === undefined) {
    report(['cluster', 'kubernetesVersion'], `is ${quote(cluster?.kubernetesVersion)}, but must look like "1.31"`);
  }
}
