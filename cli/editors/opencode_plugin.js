// Remora's plug-in for OpenCode. `remora setup` writes this file, and `remora setup --undo` removes it.
// It turns OpenCode's hooks into events for Remora's hook command, and hands the replies to the model.
// OpenCode 1 (from 1.18.29) calls `server`, and OpenCode 2 calls `setup`.
import { execFile } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import process from "node:process";

const COMMAND = ["remora", "hook", "opencode"];

// Longer than any deadline that the command can be given, so only a hang reaches it.
const TIMEOUT_MS = 10_000;
// After a hang, nothing waits for the command for this long.
const REST_MS = 60_000;

const FILE_TOOLS = new Set(["read", "edit", "write", "multiedit", "patch", "apply_patch"]);
const SHELL_TOOLS = new Set(["bash", "shell"]);
const IDLE_EVENTS = new Set([
  "session.idle",
  "session.execution.succeeded",
  "session.execution.failed",
  "session.execution.interrupted",
]);
const COMPACTED_EVENTS = new Set(["session.compacted", "session.compaction.ended"]);
// Version 1 tells a request for a title from the others only by its system prompt.
const TITLE_PROMPT = "You are a title generator";

/**
 * @typedef {object} Session
 * @property {{session_id: string, cwd: string, agent_id?: string}} place How every event names the session.
 * @property {"startup" | "compact"} source Why the next briefing is asked for.
 * @property {Promise<string | null>} [briefing]
 * @property {Map<string, string>} recalled What each prompt brought, by its message's id. Only in version 2.
 * @property {string} [command] What was typed for the slash command that is on its way. Only in version 1.
 */

/** @typedef {(id: string) => Promise<{parent?: string, folder?: string}>} Describe */

/**
 * What `work` gives, or null if it fails or takes too long.
 * @template T
 * @param {() => T | Promise<T>} work
 * @returns {Promise<T | null>}
 */
async function attempt(work) {
  let timer;
  try {
    return await Promise.race([work(), new Promise((done) => (timer = setTimeout(done, TIMEOUT_MS, null)))]);
  } catch {
    return null;
  } finally {
    clearTimeout(timer);
  }
}

/**
 * OpenCode fails the user's request if a hook throws, so none may.
 * @param {(...values: any[]) => unknown} hook
 * @returns {(...values: any[]) => Promise<void>}
 */
function harmless(hook) {
  return async (...values) => {
    try {
      await hook(...values);
    } catch {
      // The request goes on without memory.
    }
  };
}

/**
 * OpenCode's database, unless it is in memory. Each release channel may have a file of its own, and a plug-in is not
 * told which, so it is the one that was written last.
 * @returns {string | undefined}
 */
function databasePath() {
  const folder = resolve(process.env.XDG_DATA_HOME || join(homedir(), ".local/share"), "opencode");
  const chosen = process.env.OPENCODE_DB;
  if (chosen) return chosen === ":memory:" ? undefined : resolve(folder, chosen);
  let latest = { name: "opencode.db", time: 0 };
  try {
    for (const file of readdirSync(folder)) {
      const name = /^(opencode(?:-.+)?\.db)(?:-wal)?$/.exec(file)?.[1];
      const time = name && statSync(join(folder, file), { throwIfNoEntry: false })?.mtimeMs;
      if (time && time > latest.time) latest = { name, time };
    }
  } catch {
    // OpenCode has stored nothing yet.
  }
  return join(folder, latest.name);
}

/**
 * Runs the command, and gives the text that it has for the model.
 * @param {object} event
 * @returns {Promise<string>}
 */
async function run(event) {
  const output = await new Promise((done, fail) => {
    const options = { timeout: TIMEOUT_MS, killSignal: "SIGKILL" };
    const child = execFile(COMMAND[0], COMMAND.slice(1), options, (error, text) => (error ? fail(error) : done(text)));
    child.stdin.on("error", () => {}); // Unhandled, a closed pipe would end OpenCode.
    child.stdin.end(JSON.stringify(event));
  });
  const text = output.trim() && JSON.parse(output).hookSpecificOutput?.additionalContext;
  return typeof text === "string" ? text : "";
}

/** The sessions of one instance of the plug-in, and what Remora says about them. It is the same in both versions. */
class Memory {
  /** @type {Map<string, Promise<Session>>} */
  #sessions = new Map();
  #restUntil = 0;
  #folder;
  #describe;

  /**
   * @param {string} folder Stands in for the folder of a session that OpenCode cannot describe.
   * @param {Describe} describe
   */
  constructor(folder, describe) {
    this.#folder = folder;
    this.#describe = describe;
  }

  /**
   * @param {string} id
   * @returns {Promise<Session>}
   */
  session(id) {
    if (!this.#sessions.has(id)) this.#sessions.set(id, this.#open(id));
    return this.#sessions.get(id);
  }

  /**
   * The same text for every request until a compaction, which keeps the provider's cache of the prompt valid.
   * @param {Session} session
   * @returns {Promise<string | null>}
   */
  async briefing(session) {
    const asked = (session.briefing ??= this.#ask(session, "SessionStart", { source: session.source }));
    const text = await asked;
    if (text === null && session.briefing === asked) session.briefing = undefined;
    return text;
  }

  /**
   * @param {Session} session
   * @param {string} prompt
   * @returns {Promise<string | null>}
   */
  async prompted(session, prompt) {
    // A subagent's prompts are written by the model.
    if (session.place.agent_id || !prompt.trim()) return null;
    await this.briefing(session); // First, so that the prompt does not bring what the briefing holds.
    return this.#ask(session, "UserPromptSubmit", { prompt });
  }

  /**
   * @param {string} id
   * @param {string} tool
   * @param {unknown} input
   * @param {{output: unknown, exitCode: unknown}} result
   * @returns {Promise<string | null>}
   */
  async used(id, tool, input, result) {
    if (!FILE_TOOLS.has(tool) && !SHELL_TOOLS.has(tool)) return null;
    const call = { tool_name: tool, tool_input: input, tool_response: SHELL_TOOLS.has(tool) ? result : undefined };
    return this.#ask(await this.session(id), "PostToolUse", call);
  }

  /** @param {Session} session */
  async compacting(session) {
    if (!session.place.agent_id) await this.#ask(session, "PreCompact");
  }

  /**
   * An event of OpenCode's. Those of other folders come too, and are left to their own instances.
   * @param {string} type
   * @param {string | undefined} id
   */
  async observe(type, id) {
    const session = await this.#sessions.get(id);
    if (!session) return;
    if (type === "session.deleted") {
      this.#sessions.delete(id);
    } else if (COMPACTED_EVENTS.has(type)) {
      session.source = "compact";
      session.briefing = undefined;
    } else if (IDLE_EVENTS.has(type) && !session.place.agent_id) {
      this.#send(session, "Stop"); // Nothing waits for it, and it outlives an OpenCode that exits now.
    }
  }

  /**
   * @param {string} id
   * @returns {Promise<Session>}
   */
  async #open(id) {
    const { parent, folder } = (await attempt(() => this.#describe(id))) ?? {};
    const above = parent && (await attempt(() => this.session(parent)));
    const names = parent ? { session_id: above?.place.session_id ?? parent, agent_id: id } : { session_id: id };
    return { place: { ...names, cwd: folder || this.#folder }, source: "startup", recalled: new Map() };
  }

  /**
   * For the events that OpenCode waits for.
   * @param {Session} session
   * @param {string} name
   * @param {object} [fields]
   * @returns {Promise<string | null>}
   */
  async #ask(session, name, fields) {
    const start = Date.now();
    if (start < this.#restUntil) return null;
    const text = await this.#send(session, name, fields);
    if (text === null && Date.now() - start > TIMEOUT_MS / 2) this.#restUntil = Date.now() + REST_MS;
    return text;
  }

  /**
   * @param {Session} session
   * @param {string} name
   * @param {object} [fields]
   * @returns {Promise<string | null>} Null if the command failed.
   */
  #send(session, name, fields) {
    return attempt(() => run({ hook_event_name: name, ...session.place, transcript_path: databasePath(), ...fields }));
  }
}

/**
 * Version 1.
 * @param {{client: any, directory: string}} context
 * @returns {Promise<Record<string, (...values: any[]) => Promise<void>>>}
 */
function server({ client, directory }) {
  const memory = new Memory(directory, async (id) => {
    const { data } = await client.session.get({ path: { id } });
    return { parent: data.parentID, folder: data.directory };
  });
  return Promise.resolve({
    "experimental.chat.system.transform": harmless(async ({ sessionID }, { system }) => {
      if (!sessionID || system[0]?.startsWith(TITLE_PROMPT)) return;
      const text = await memory.briefing(await memory.session(sessionID));
      if (text) system.push(text);
    }),

    // The message that follows holds the command's template, which the user did not type.
    "command.execute.before": harmless(async (input) => {
      const session = await memory.session(input.sessionID);
      session.command = input.arguments?.trim() ? `/${input.command} ${input.arguments}` : "";
    }),

    "chat.message": harmless(async ({ sessionID }, { message, parts }) => {
      const session = await memory.session(sessionID);
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic && !part.ignored);
      const prompt = session.command ?? typed.map((part) => part.text).join("\n\n");
      session.command = undefined;
      const text = await memory.prompted(session, prompt);
      if (!text) return;
      // Parts are kept in the order of their ids.
      const id = `${parts.map((part) => part.id).sort().at(-1)}r`;
      parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    }),

    "tool.execute.after": harmless(async ({ sessionID, tool, args }, result) => {
      const text = await memory.used(sessionID, tool, args, { output: result.output, exitCode: result.metadata?.exit });
      if (text) result.output = `${result.output}\n\n${text}`;
    }),

    "experimental.session.compacting": harmless(async ({ sessionID }) => {
      await memory.compacting(await memory.session(sessionID));
    }),

    event: harmless(({ event: { type, properties } }) =>
      memory.observe(type, properties?.sessionID ?? properties?.info?.id)
    ),
  });
}

/**
 * Version 2. It stores a prompt as one text, all of it the user's, so what a prompt brings is kept here instead, and
 * joins its message in each request.
 * @param {any} context
 * @returns {Promise<(() => void) | undefined>} What ends the subscription.
 */
async function setup(context) {
  if (!context.session?.hook) return undefined; // Late releases of version 1 call this too, with less to offer.
  const memory = new Memory(context.location.directory, async (sessionID) => {
    const session = await context.session.get({ sessionID });
    return { parent: session.parentID, folder: session.location?.directory };
  });

  /** @param {{sessionID: string, system: object[], messages: any[]}} request */
  async function enrich({ sessionID, system, messages }) {
    const session = await memory.session(sessionID);
    const briefing = await memory.briefing(session);
    if (briefing) system.push({ type: "text", text: briefing });
    messages.forEach((message, index) => {
      const text = message.role === "user" && session.recalled.get(message.id);
      if (!text) return;
      // A copy, of the same class: OpenCode may use the message again.
      const content = [...message.content, { type: "text", text: `\n\n${text}` }];
      messages[index] = Object.assign(Object.create(Object.getPrototypeOf(message)), message, { content });
    });
  }

  const hooks = {
    async prompt({ sessionID, messageID, prompt }) {
      const session = await memory.session(sessionID);
      const text = await memory.prompted(session, prompt.text);
      if (text) session.recalled.set(messageID, text);
    },
    context: enrich,
    generate: enrich,
    async compaction(request) {
      await enrich(request);
      await memory.compacting(await memory.session(request.sessionID));
    },
  };
  for (const [name, hook] of Object.entries(hooks)) await context.session.hook(name, harmless(hook));

  await context.tool.hook(
    "execute.after",
    harmless(async (call) => {
      if (call.status !== "completed") return;
      // Without content, the model is shown the output.
      const { output = "", content = typeof output === "string" ? output : JSON.stringify(output) } = call.result;
      const blocks = typeof content === "string" ? [{ type: "text", text: content }] : content;
      const printed = { output: blocks.map((block) => block.text ?? "").join("\n"), exitCode: output?.exit };
      const text = await memory.used(call.sessionID, call.tool, call.input, printed);
      if (text) call.result = { ...call.result, content: [...blocks, { type: "text", text }] };
    }),
  );

  const subscription = new AbortController();
  harmless(async () => {
    for await (const { type, data } of context.event.subscribe({ signal: subscription.signal })) {
      await memory.observe(type, data?.sessionID);
    }
  })();
  return () => subscription.abort();
}

export default { id: "remora", server, setup };
