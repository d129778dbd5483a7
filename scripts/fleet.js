// The cdk8s-fleet command, as this checkout's source has it now.
require('./fresh-build')();
require('../lib/cli');
