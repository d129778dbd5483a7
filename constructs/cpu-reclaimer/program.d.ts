/** The agent, bundled from src/reclaimer by scripts/build.ts. */
declare module '#reclaimer-program' {
  const program: string;
  export default program;
}
