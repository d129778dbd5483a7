import { readFileSync } from 'node:fs';
import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { packagePath } from '../files/package-paths';
import { codeOf } from '../files/text-file';
import { FleetError, messageOf, UsageError } from '../model/error';
import { dnsLabel } from '../model/names';
import { isolateUserCode, takeStrayErrors } from '../pipeline/isolation';
import { EXIT, flushOutput, plain, reserveStandardOutput } from './terminal';

const format = (...choices: string[]): Option =>
  new Option('-f, --format <format>', 'what to print').choices(['text', ...choices]).default('text');
const inventory = (): Option => new Option('-i, --inventory <file>', "the cluster's nodes and pools");
const namespace = (): Option =>
  new Option('-n, --namespace <name>', 'with paths, the namespace of objects that name none').argParser((name) => {
    if (!dnsLabel.accepts(name)) throw new InvalidArgumentError(`Give ${dnsLabel.expected}.`);
    return name;
  });
const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];
const environment = (description: string): Option =>
  new Option('-e, --environment <glob>', description).argParser(collect);
const threads = (): Option =>
  new Option('--threads <count>', 'how many threads render (default: by the size of the fleet)').argParser((text) => {
    if (!/^[1-9]\d?$/.test(text)) throw new InvalidArgumentError('Give a number from 1 to 99.');
    return Number(text);
  });

const exit = process.exit.bind(process);
let exitCode: number = EXIT.fine;

/** Each command's code is loaded only when it runs. */
function run<Arguments extends unknown[]>(load: () => Promise<(...args: Arguments) => number | Promise<number>>) {
  return async (...args: Arguments): Promise<void> => {
    reserveStandardOutput();
    isolateUserCode();
    exitCode = await (await load())(...args);
    for (const error of takeStrayErrors()) throw new FleetError(`A callback failed: ${messageOf(error)}`);
  };
}

const program = new Command('cdk8s-fleet')
  .description('Render a fleet of clusters, and prove where pods can land before the merge.')
  .version(JSON.parse(readFileSync(packagePath('package.json'), 'utf8')).version)
  .addHelpText('after', '\nExit codes: 0 fine; 1 errors found, or stale output; 2 bad usage or unreadable input.')
  .exitOverride();

program
  .command('synth')
  .description('render and check the fleet, then bring dist up to date')
  .argument('[environment...]', 'names or globs (default: all)')
  .option('--check', 'write nothing, and exit 1 if dist is stale')
  .option('--drop-retired', 'drop the grants and empty shards that were kept for pruning')
  .addOption(threads())
  .action(run(async () => (await import('./commands/synth')).synthCommand));

program
  .command('promote')
  .description("write one stage's part of dist, once the stages before it have the change")
  .argument('<stage>', "one of the fleet's stages")
  .addOption(environment('part of the stage'))
  .option('-c, --component <name>', 'only this component; may be repeated', collect)
  .option(
    '--applications <file>',
    'a dump of the Applications, in which the stages before it must be Synced and Healthy',
  )
  .option('--force', 'go ahead of the stages before it, for an urgent fix')
  .option('--drop-retired', 'drop the grants that were kept for pruning')
  .addOption(threads())
  .action(run(async () => (await import('./commands/promote')).promoteCommand));

program
  .command('status')
  .description('show, for each component and stage, whether dist is current or waiting')
  .addOption(format('json'))
  .addOption(environment('part of the fleet'))
  .addOption(threads())
  .action(run(async () => (await import('./commands/status')).statusCommand));

program
  .command('show')
  .description('print a file of dist as it would render now, whatever the findings')
  .argument('<path>', 'a file as a finding names it, or <environment>/<component>')
  .action(run(async () => (await import('./commands/show')).showCommand));

function addInspection(name: string, description: string, formats: Option): Command {
  return program
    .command(name)
    .description(description)
    .argument('[path...]', 'files, folders, or - for standard input (default: the fleet)')
    .addOption(formats)
    .addOption(inventory())
    .addOption(environment('part of the fleet; with paths, the environment whose cluster, inventory and rules apply'))
    .addOption(namespace())
    .option('--waivers <file>', 'with paths, a YAML list of { rule, object, reason }')
    .addOption(threads());
}

addInspection('check', "run every rule on the fleet, or on anyone's YAML", format('json', 'sarif'))
  .option('--all', 'show each finding in full, and not grouped by rule')
  .action(run(async () => (await import('./commands/inspect')).checkCommand));
addInspection(
  'where',
  'show the nodes that each workload can reach, and why not the others',
  format('json', 'html'),
).action(run(async () => (await import('./commands/inspect')).whereCommand));
addInspection(
  'survive',
  'show whether each cluster survives the loss of a node or a zone, and an upgrade',
  format('json'),
)
  .option('--lose <node>', 'ask only about losing these nodes at once; may be repeated', collect)
  .option('--drain <node>', 'ask only about draining these nodes in turn; may be repeated', collect)
  .option('--all', 'show every workload that fails, and not just the worst')
  .action(run(async () => (await import('./commands/survive')).surviveCommand));

program
  .command('plan')
  .description('show what the fleet would change against dist at a Git ref, or compare two folders')
  .argument('[before]', 'a folder or file of manifests')
  .argument('[after]', 'the same, later')
  .option('--base <ref>', 'the commit to compare with (default: HEAD)')
  .option('--promote <stage>', 'take this stage as promoted')
  .option('--all', 'list every change under its own object, however long the plan gets')
  .addOption(format('markdown', 'json'))
  .addOption(environment('part of the fleet'))
  .addOption(namespace())
  .addOption(inventory())
  .addOption(threads())
  .action(run(async () => (await import('./commands/plan')).planCommand));

program
  .command('vendor')
  .description(
    "fetch a chart into charts/ and lock its digest; with no arguments, restore the locked charts and record Helm's version",
  )
  .argument('[repository]', 'an https:// or oci:// URL')
  .argument('[chart]', 'its name')
  .argument('[version]', 'an exact version')
  .action(run(async () => (await import('./commands/vendor')).vendorCommand));

program
  .command('inventory')
  .description('turn `oc get nodes,mcp -o yaml` into a small file to commit')
  .argument('[path...]', 'YAML or JSON (default: standard input)')
  .option('-o, --output <file>', 'write here, and only on success (default: standard output)')
  .action(run(async () => (await import('./commands/inventory')).inventoryCommand));

program
  .command('init')
  .description('start a small fleet, overwriting nothing')
  .argument('[folder]', 'an empty folder or an npm project (default: here)')
  .action(run(async () => (await import('./commands/init')).initCommand));

function exitCodeFor(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.fine : EXIT.usage;
  // Anything else that is neither the user's nor the system's is our fault, and its stack belongs in the report.
  const isExpected = error instanceof FleetError || codeOf(error) !== undefined;
  console.error(isExpected ? `error: ${plain(messageOf(error))}` : error);
  return error instanceof FleetError && !(error instanceof UsageError) ? EXIT.errors : EXIT.usage;
}

// A reader such as `head` may close the pipe early.
process.stdout.on('error', (error) => {
  if (codeOf(error) !== 'EPIPE') throw error;
});
// It would reorder keys, and the output must not depend on who runs it.
delete process.env.CDK8S_DISABLE_SORT;

// Stands if the process ends by running out of work.
process.exitCode = EXIT.errors;

program
  .parseAsync()
  .then(() => exitCode, exitCodeFor)
  // A timer that the user's code has left would otherwise hold the process.
  .then((code) => flushOutput().then(() => exit(code)));
