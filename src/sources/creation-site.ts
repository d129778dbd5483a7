import { App, Chart, type ChartProps } from 'cdk8s';

/** Notes a stack whenever a new object asks for the chart's labels. If none asks, an error only loses its line. */
class TracingChart extends Chart {
  readonly sites = new Map<string, Error>();

  override get labels(): Chart['labels'] {
    const site = new Error();
    for (const { node } of this.node.findAll()) if (!this.sites.has(node.path)) this.sites.set(node.path, site);
    return super.labels;
  }
}

/**
 * cdk8s validates and serialises a construct long after the user's code has made it, so those errors
 * have no line of the user's. This runs the component again, to find the stack that made the construct.
 */
export function creationSiteOf(
  path: string,
  id: string,
  props: ChartProps,
  build: (chart: Chart) => unknown,
): Error | undefined {
  const chart = new TracingChart(new App(), id, props);
  try {
    build(chart);
  } catch {
    // The first error is the one to report.
  }
  return chart.sites.get(path);
}
