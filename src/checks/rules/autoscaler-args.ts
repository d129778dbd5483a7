import { type Argument, isSubstituted, meaningOf, readArguments } from '../../model/autoscaler/arguments';
import { accumulates, FLAGS_BY_NAME, NEWEST_MINOR, OLDEST_MINOR } from '../../model/autoscaler/flags';
import { flagValuesOf, settingsOfResource } from '../../model/autoscaler/options';
import { COLOCATION_LABEL } from '../../model/control-plane';
import type { Container } from '../../model/kubernetes.generated';
import { type FieldPath, isKind, type KubeObject, nameOf } from '../../model/object';
import { minorOf } from '../../model/version';
import type { Workload } from '../../model/workload';
import { clusterMinorOf } from '../cluster-version';
import type { BuiltInRule, Violation } from '../rule';
import { likelyMeant } from '../schema/spelling';

const PROGRAM = /(?:^|\/)cluster-autoscaler$/;
const IMAGE = /(?:^|\/)cluster-autoscaler(?:-(?:amd64|arm64|s390x))?(?::([^@]+))?(?:@.*)?$/;

/** OpenShift's operator writes these by itself, or adds to them. */
const OPERATOR_DEFAULTS = ['v', 'balancing-ignore-label', 'enforce-node-group-min-size'];

interface Autoscaler {
  readonly workload: Workload;
  readonly container: Container;
  readonly words: readonly string[];
  readonly pathOf: (index: number) => FieldPath;
}

function* autoscalersIn(workloads: readonly Workload[]): Iterable<Autoscaler> {
  for (const workload of workloads) {
    for (const [position, container] of workload.pod.containers.entries()) {
      const command = container.command ?? [];
      const first = command[0] ?? container.args?.[0] ?? '';
      const isNamed = PROGRAM.test(first);
      // Behind a shell or a wrapper the arguments cannot be read.
      if (!isNamed && !(command.length === 0 && IMAGE.test(container.image ?? ''))) continue;
      const skipped = Number(isNamed);
      const base = [...workload.templatePath, 'spec', 'containers', position];
      yield {
        workload,
        container,
        words: [...command, ...(container.args ?? [])].slice(skipped).map((word) => word ?? ''),
        pathOf: (index) =>
          index + skipped < command.length
            ? [...base, 'command', index + skipped]
            : [...base, 'args', index + skipped - command.length],
      };
    }
  }
}

function* disagreements(
  resource: KubeObject,
  given: readonly Argument[],
  { workload, pathOf }: Autoscaler,
): Iterable<Violation> {
  for (const setting of settingsOfResource(resource.spec)) {
    const { name, flag, value } = setting;
    const all = given.filter((argument) => argument.name === name);
    const effective = accumulates(flag) ? all : all.slice(-1);
    if (effective.some((argument) => isSubstituted(argument.value))) continue;
    const expected = value === undefined ? [] : flagValuesOf(setting);
    const [wanted = [], actual = []] = [expected, effective.map((argument) => argument.value)].map((values) =>
      values.map((text) => meaningOf(flag, text)),
    );
    const mayAdd = OPERATOR_DEFAULTS.includes(name);
    if (wanted.every((one) => actual.includes(one)) && (mayAdd || actual.every((one) => wanted.includes(one))))
      continue;
    const says = value === undefined ? `leaves ${flag.field} unset` : `sets ${flag.field} to ${expected.join(', ')}`;
    const has =
      effective.length === 0
        ? `there is no --${name}, so the autoscaler's default applies`
        : `--${name} is ${effective.map((argument) => argument.value).join(', ')}`;
    yield {
      severity: 'error',
      object: workload.object,
      field: effective[0] && pathOf(effective[0].index),
      message: `ClusterAutoscaler ${nameOf(resource)} ${says}, but ${has}.`,
      remedy:
        value === undefined
          ? `Remove --${name}, or set the field.`
          : `Pass ${expected.map((text) => `--${name}=${text}`).join(' ')}.`,
    };
  }
}

export const autoscalerArgs: BuiltInRule = {
  id: 'autoscaler-args',
  remedy:
    'Give each flag once, as one --name=value argument that this version has. The ClusterAutoscaler construct does.',
  *check(context) {
    const autoscalers = [...autoscalersIn(context.workloads)];
    if (autoscalers.length === 0) return;
    const resource = [...context.objects, ...context.evidence].find((object) =>
      isKind(object, 'autoscaling.openshift.io', 'ClusterAutoscaler'),
    );
    const managed =
      resource && autoscalers.find(({ workload }) => workload.name === `cluster-autoscaler-${nameOf(resource)}`);
    for (const autoscaler of autoscalers) {
      const { workload, container, words, pathOf } = autoscaler;
      const imageMinor = minorOf(IMAGE.exec(container.image ?? '')?.[1]);
      const minor = imageMinor ?? clusterMinorOf(context);
      const isDescribed = imageMinor !== undefined && imageMinor >= OLDEST_MINOR && imageMinor <= NEWEST_MINOR;
      const read = readArguments(words, minor);
      for (const { index, message, unknownFlag } of read.problems) {
        const meant =
          unknownFlag && !FLAGS_BY_NAME.has(unknownFlag) && likelyMeant(unknownFlag, [...FLAGS_BY_NAME.keys()]);
        // A fork, or a release outside the table, may have flags of its own.
        const isSure =
          !unknownFlag || isDescribed || meant || (FLAGS_BY_NAME.has(unknownFlag) && imageMinor !== undefined);
        yield {
          severity: isSure ? 'error' : 'warning',
          object: workload.object,
          field: pathOf(index),
          message: `${message}.`,
          remedy: meant ? `Did you mean --${meant}?` : undefined,
        };
      }
      // A hosted control plane's autoscaler scales another cluster.
      const followsResource = managed ? autoscaler === managed : workload.podLabels[COLOCATION_LABEL] === undefined;
      if (resource && followsResource) yield* disagreements(resource, read.arguments, autoscaler);
    }
  },
};
