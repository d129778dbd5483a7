import { App, Chart } from 'cdk8s';
import { readValues, Service } from './service';
import { SERVICES } from './services';

const app = new App({ outdir: 'out' });
for (const values of readValues()) {
  const chart = new Chart(app, values.name);
  for (const id of SERVICES) new Service(chart, id, values);
}
app.synth();
