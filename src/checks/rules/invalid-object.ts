import { oncePerFrozen } from '../../model/frozen';
import { describePath, groupKindOf, type KubeObject } from '../../model/object';
import { collectProblems, type Problem } from '../../model/problem';
import { isCrd, kindDefinedBy, SCHEMA_VERSION } from '../../model/scope';
import { minorOf } from '../../model/version';
import { clusterMinorOf } from '../cluster-version';
import type { BuiltInRule, Violation } from '../rule';
import { definitionOf } from '../schema/built-in';
import { crdValidator } from '../schema/custom';
import { fieldsAt, isFieldAnywhere } from '../schema/definitions';
import { kindViolation, likelyMeant } from '../schema/kinds';
import type { ValidatedObjects } from '../validated-objects';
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

/** It takes the validated objects because it alone also sees the malformed objects. */
export function invalidObject({ schemaProblems }: ValidatedObjects): BuiltInRule {
  return {
    id: 'invalid-object',
    remedy: 'Correct the field. The API server would refuse the object, or drop the field.',
    *check(context) {
      const minor = clusterMinorOf(context);
      for (const [object, problems] of schemaProblems) {
        for (const problem of problems)
          yield problem.unknownField ? unknownField(object, problem, minor) : errorAt(object, problem);
      }
      const crds = [...context.evidence, ...context.objects].filter(isCrd);
      const validators = new Map(crds.map((crd) => [kindDefinedBy(crd), crdValidator(crd)]));
      for (const object of context.objects) {
        const validate = validators.size > 0 ? validators.get(groupKindOf(object)) : undefined;
        const wrongKind = validate ? undefined : kindViolation(object, minor);
        if (wrongKind) yield wrongKind;
        const problems = problemsOf(object);
        for (const problem of validate ? [...problems, ...validate(object)] : problems) yield errorAt(object, problem);
      }
    },
  };
}
