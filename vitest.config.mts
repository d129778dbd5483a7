import { defineConfig } from 'vitest/config';

const suite = (name: string, minutes: number, fileParallelism = true) => ({
  test: {
    name,
    include: [`test/${name}/**/*.test.ts`],
    testTimeout: minutes * 60_000,
    hookTimeout: minutes * 60_000,
    fileParallelism,
  },
});

export default defineConfig({
  test: {
    maxWorkers: '100%',
    globalSetup: 'test/support/build.ts',
    // The real systems listen on fixed ports, so their files take turns.
    projects: [
      suite('unit', 1),
      suite('browser', 1),
      suite('charts', 1),
      suite('package', 5),
      suite('cluster', 5, false),
      suite('kubelet', 5, false),
    ],
  },
});
