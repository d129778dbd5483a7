import freshBuild from '../../scripts/fresh-build';

export default function setup() {
  freshBuild();
}
