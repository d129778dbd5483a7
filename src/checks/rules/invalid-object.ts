import { oncePerFrozen } from '../../model/frozen';
import { describePath, groupKindOf, type KubeObject } from '../../model/object';
import { collectProblems, type Problem } from '../../model/problem';
import { kindDefinedBy, SCHEMA_VERSION } from '../../model/scope';
import { minorOf } from '../../model/version';
import { clusterMinorOf } from '../cluster-version';
import type { BuiltInRule, Violation } from '../rule';
import { definitionOf } from '../schema/built-in';
import { crdValidator } from '../schema/custom';
import { fieldsAt, isFieldAnywhere } from '../schema/definitions';
import { type NewerField, newerFieldsOf } from '../schema/newer-fields';
import { unservedKind } from '../schema/served-kinds';
import { likelyMeant } from '../schema/spelling';
import { inspectObject } from '../validation/kinds';

const problemsOf = oncePerFrozen((object: KubeObject) => collectProblems((report) => inspectObject(object, report)));

function errorAt(object: KubeObject, { path, message }: Problem): Violation {
  return { severity: 'error', object, field: path, message: `${describePath(path)} ${message}.` };
}

function unknownField(object: KubeObject, problem: Problem, minor: number | undefined): Violation {
  const { path } = problem;
  const name = String(path.at(-1));
  const violation = errorAt(object, problem);
  const meant = likelyMeant(name, fieldsAt(definitionOf(object) ?? 'core.v1.Pod', path.slice(0, -1)));
  if (meant) return { ...violation, remedy: `Did you mean ${meant}?` };
  const mayBeNewer = minor === undefined ? !isFieldAnywhere(name) : minor > (minorOf(SCHEMA_VERSION) ?? 0);
  if (!mayBeNewer) return { ...violation, remedy: 'Check its indentation and spelling, or remove it.' };
  return {
    ...violation,
    severity: 'warning',
    remedy: `Check its spelling. It is fine if the field is newer than Kubernetes ${SCHEMA_VERSION}.`,
  };
}

function tooNew(object: KubeObject, { path, since }: NewerField, minor: number): Violation {
  return {
    ...errorAt(object, { path, message: `is known from Kubernetes 1.${since} on, and the cluster runs 1.${minor}` }),
    remedy: 'Remove the field, or upgrade the cluster first.',
  };
}

export const invalidObject: BuiltInRule = {
  id: 'invalid-object',
  remedy: 'Correct the field. The API server would refuse the object, or drop the field.',
  *check(context) {
    const { schemaProblems } = context.validated;
    const minor = clusterMinorOf(context);
    for (const [object, problems] of schemaProblems) {
      for (const problem of problems)
        yield problem.unknownField ? unknownField(object, problem, minor) : errorAt(object, problem);
    }
    const { index } = context;
    const crds = index.all('apiextensions.k8s.io/CustomResourceDefinition').toReversed();
    const server = { minor, facts: context.cluster, index };
    const validators = new Map(crds.map((crd) => [kindDefinedBy(crd), crdValidator(crd)]));
    for (const object of context.objects) {
      const validate = validators.size > 0 ? validators.get(groupKindOf(object)) : undefined;
      const wrongKind = validate ? undefined : unservedKind(object, server);
      if (wrongKind) yield wrongKind;
      if (wrongKind?.severity === 'error') continue;
      if (minor !== undefined) for (const field of newerFieldsOf(object, minor)) yield tooNew(object, field, minor);
      const problems = problemsOf(object);
      for (const problem of validate ? [...problems, ...validate(object)] : problems) yield errorAt(object, problem);
    }
  },
};
