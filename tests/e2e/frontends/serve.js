// Lets pytest play the user: one action in and one view out, each a line of JSON.
import { createInterface } from "node:readline";

/** `open(options)` returns the frontend's actions by name. Each resolves to what the page then shows. */
export async function serve(open) {
  const actions = open(JSON.parse(process.argv[2]));
  for await (const line of createInterface({ input: process.stdin })) {
    const [name, ...values] = JSON.parse(line);
    process.stdout.write(`${JSON.stringify(await actions[name](...values))}\n`);
  }
  process.exit(0);
}
