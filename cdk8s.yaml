language: typescript
app: npx ts-node cdk8s-app.ts
# `cdk8s synth` deletes this folder before each run, so it must never be dist.
output: cdk8s.out
