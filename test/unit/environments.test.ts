import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ofKind, podOf } from '../support/objects';
import { CHECKOUT, parseYaml } from '../support/project';

test("the management example leaves the snapshot controller to HyperShift, and has the EBS driver's timeouts", () => {
  const [controller, ...others] = ofKind(
    parseYaml(readFileSync(`${CHECKOUT}/dist/management/blue-storage/manifests.yaml`, 'utf8')),
    'Deployment',
  );
  expect(others).toEqual([]);
  expect(
    Object.fromEntries(
      podOf(controller).containers.map(({ name, args }) => [name, args.filter((arg) => /timeout|inuse/.test(arg))]),
    ),
  ).toEqual({
    'ebs-plugin': [],
    'csi-provisioner': ['--timeout=60s'],
    'csi-attacher': ['--timeout=6m'],
    'csi-resizer': ['--timeout=60s', '--handle-volume-inuse-error=false'],
    'csi-snapshotter': [],
    livenessprobe: ['--probe-timeout=60s'],
  });
});
