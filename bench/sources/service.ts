import { readFileSync } from 'node:fs';
import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { manifestsOf, type Values } from './services';

export class Service extends Construct {
  constructor(scope: Construct, id: string, values: Values) {
    super(scope, id);
    for (const manifest of manifestsOf(id, values)) new ApiObject(this, manifest.kind, manifest);
  }
}

/** From the file that Helm is given too. */
export function readValues(): Values[] {
  return JSON.parse(readFileSync('values.json', 'utf8')).environments;
}
