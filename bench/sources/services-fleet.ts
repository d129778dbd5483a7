import type { Chart } from 'cdk8s';
import { defineFleet } from 'cdk8s-fleet';
import { readValues, Service } from './service';
import { SERVICES } from './services';

export default defineFleet({
  repoUrl: 'https://git.example.com/fleet.git',
  environments: readValues().map((values) => ({
    name: values.name,
    cluster: { platform: 'kubernetes', kubernetesVersion: '1.31', server: `https://${values.name}.example.com` },
    components: Object.fromEntries(SERVICES.map((id) => [id, (chart: Chart) => new Service(chart, id, values)])),
  })),
});
