/** Compiled from the definitions by scripts/build-validators.ts. */
declare module '#validators' {
  import type { ValidateFunction } from 'ajv';

  export function validatorFor(definition: string): ValidateFunction | undefined;
}
