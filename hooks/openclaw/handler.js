// @SIGNATURE@: passes OpenClaw's events to `gitmem hook`, which decides who may see what.
import { execFile } from "node:child_process";
import { join } from "node:path";

const [PROGRAM, ...ARGUMENTS] = @COMMAND@;
const STATE = @STATE@;
const MOST_CONVERSATIONS = 200;

// The same text on every turn keeps the provider's prompt cache warm.
const briefings = new Map();

function ask(name, fields) {
  return new Promise((resolve, reject) => {
    const child = execFile(PROGRAM, ARGUMENTS, { timeout: 10_000 }, (error, stdout) =>
      error ? reject(error) : resolve(stdout),
    );
    const event = { hook_event_name: name, state: STATE, ...fields };
    child.stdin.on("error", reject).end(JSON.stringify(event));
  });
}

async function handle({ type, action, sessionKey, context }) {
  const event = `${type}:${action}`;
  const kept = briefings.get(sessionKey);
  briefings.delete(sessionKey);
  if (event === "session:compact:after") return;
  if (event !== "agent:bootstrap") return void (await ask(event, { sessionKey }));

  const { sessionId, workspaceDir: workspace, bootstrapFiles } = context;
  const loaded = bootstrapFiles.filter((file) => !file.missing).map((file) => file.name);
  const reply = await ask(event, { sessionKey, sessionId, workspace, loaded, stamp: kept?.stamp });
  if (!reply) return;
  const briefing = { ...kept, ...JSON.parse(reply) };
  briefings.set(sessionKey, briefing);
  if (briefings.size > MOST_CONVERSATIONS) briefings.delete(briefings.keys().next().value);

  const name = `${"@NAME@".toUpperCase()}.md`;
  const file = { name, path: join(workspace, name), content: briefing.text, missing: false };
  // A new array: some releases reuse theirs, and would gain a copy on each turn.
  context.bootstrapFiles = [...bootstrapFiles, file];
}

export default (event) => handle(event).catch((error) => console.warn(`[gitmem] ${error.message}`));
