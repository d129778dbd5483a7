import { defineFleet } from 'cdk8s-fleet';
import { dev } from './dev';
import { edge } from './edge';
import { management } from './management';
import { production } from './production';
import { staging } from './staging';

export default defineFleet({
  repoUrl: 'https://git.example.com/platform/gitops.git',
  stages: ['test', 'canary', 'production'],
  environments: [dev, staging, production, management, edge],
});
