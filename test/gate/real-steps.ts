import { diffOf, savedLogs } from "./logs.ts";
import { plan, runScripts } from "./steps/project.ts";

/** Runs a one-step check as the gate would, on a project and again after `edits`, and judges the two logs. */
export function realSteps() {
  const { compare } = savedLogs();
  return (check, files, edits) => {
    const [{ script, command }] = plan(check, files);
    const run = (tree) => {
      const [{ exit, output }] = runScripts([`exec 2>&1\n${script}`], tree);
      return { exit, log: output.replaceAll("ROOT", "/tmp/tree") };
    };
    const diff = Object.entries(edits).map(([path, text]) => diffOf(path, files[path], text));
    return compare({ command, base: run(files), head: run({ ...files, ...edits }), diff: diff.join("") });
  };
}
