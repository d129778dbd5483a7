/** What a cluster can promise to survive: the loss of any one node, of any one zone, and a drain of every node in turn. */
export const SCENARIOS = ['node', 'zone', 'upgrade'] as const;
export type Scenario = (typeof SCENARIOS)[number];

export const SCENARIO_TITLES: Readonly<Record<Scenario, string>> = {
  node: 'the loss of any one node',
  zone: 'the loss of any one zone',
  upgrade: 'an upgrade',
};
