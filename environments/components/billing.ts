import { Size } from 'cdk8s';
import {
  ConfigMap,
  Cpu,
  Deployment,
  DeploymentStrategy,
  Env,
  Namespace,
  PercentOrAbsolute,
  Topology,
} from 'cdk8s-plus-28';
import { Construct } from 'constructs';

/** A team's own workload, in plain cdk8s-plus. It is held to the same rules as the built-in patterns. */
export class Billing extends Construct {
  constructor(scope: Construct, id: string) {
    super(scope, id);
    const metadata = { name: 'billing', namespace: 'billing' };
    new Namespace(this, 'namespace', { metadata: { name: 'billing' } });
    const settings = new ConfigMap(this, 'settings', { metadata, data: { CURRENCY: 'EUR', COUNTRY: 'NO' } });
    const deployment = new Deployment(this, 'deployment', {
      metadata,
      replicas: 2,
      strategy: DeploymentStrategy.rollingUpdate({ maxUnavailable: PercentOrAbsolute.absolute(1) }),
      securityContext: { user: 10001 },
      containers: [
        {
          image: 'registry.example.com/billing:1.4.2',
          portNumber: 8080,
          envFrom: [Env.fromConfigMap(settings)],
          resources: { cpu: { request: Cpu.millis(100) }, memory: { request: Size.mebibytes(128) } },
        },
      ],
    });
    deployment.scheduling.spread({ topology: Topology.HOSTNAME });
    deployment.node.addDependency(settings);
    deployment.exposeViaService({ name: 'billing' });
  }
}
