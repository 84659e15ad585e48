// Plays OpenCode's side of its plug-in interface: node opencode_driver.mjs VERSION PLUGIN FOLDER
// Each line of input is [step, arguments], and is answered by one line. A hook that throws ends the process.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import process from "node:process";
import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";

const [version, file, directory] = process.argv.slice(2);
const exported = await import(`data:text/javascript,${encodeURIComponent(readFileSync(file, "utf8"))}`);
assert.deepEqual(Object.keys(exported), ["default"]);
const plugin = exported.default;
assert.equal(typeof plugin.id, "string");

const SYSTEM = "You are OpenCode.";
const TITLE_SYSTEM = "You are a title generator. Be brief.";
const sessions = new Map();
let count = 0;
const newId = (prefix) => `${prefix}_${String(++count).padStart(26, "0")}`;
const tick = () => new Promise((done) => setTimeout(done));

async function version1() {
  const get = ({ path: { id } }) => {
    const { parent, folder, lost } = sessions.get(id);
    return Promise.resolve(lost ? { error: {} } : { data: { id, parentID: parent, directory: folder } });
  };
  const hooks = await plugin.server({ client: { session: { get } }, directory, worktree: directory });
  await plugin.setup({ options: {} });
  const emit = (type, properties) => {
    hooks.event({ event: { type, properties } }); // Never awaited.
    return tick();
  };
  return {
    async prompt({ session: sessionID, text, extra, command }) {
      const message = { id: newId("msg"), sessionID, role: "user" };
      const drafts = [{ type: "text", text }, ...extra];
      if (command) await hooks["command.execute.before"]({ sessionID, ...command }, { parts: drafts });
      const parts = drafts.map((part) => ({ ...part, id: newId("prt"), sessionID, messageID: message.id }));
      await hooks["chat.message"]({ sessionID }, { message, parts });
      assert.equal(new Set(parts.map((part) => part.id)).size, parts.length);
      for (const part of parts) {
        assert.match(part.id, /^prt_/);
        assert.deepEqual([part.sessionID, part.messageID], [sessionID, message.id]);
      }
      parts.sort((a, b) => (a.id < b.id ? -1 : 1));
      sessions.get(sessionID).messages.push(parts);
      return parts;
    },
    async request({ session: sessionID, kind }) {
      const system = [kind === "title" ? TITLE_SYSTEM : SYSTEM];
      if (kind === "compaction") await hooks["experimental.session.compacting"]({ sessionID }, { context: [] });
      await hooks["experimental.chat.system.transform"]({ sessionID, model: {} }, { system });
      return { system, messages: sessions.get(sessionID).messages.map((parts) => parts.map((part) => part.text)) };
    },
    async tool({ session: sessionID, tool, input, output }) {
      const result = { title: tool, output, metadata: {} };
      await hooks["tool.execute.after"]({ tool, sessionID, callID: newId("call"), args: input }, result);
      return result.output;
    },
    compacted: ({ session }) => emit("session.compacted", { sessionID: session }),
    idle: ({ session }) => emit("session.idle", { sessionID: session }),
    unload: () => hooks.dispose?.(),
  };
}

class Message {
  constructor(id, text) {
    Object.assign(this, { id, role: "user", content: [{ type: "text", text }] });
  }
}

async function version2() {
  const hooks = {};
  const hook = (name, callback) => {
    hooks[name] = callback;
    return Promise.resolve({ dispose() {} });
  };
  const get = ({ sessionID }) => {
    const { parent, folder, lost } = sessions.get(sessionID);
    if (lost) return Promise.reject(new Error("Session not found"));
    return Promise.resolve({ id: sessionID, parentID: parent, location: { directory: folder } });
  };
  const events = new PassThrough({ objectMode: true });
  const subscribe = ({ signal }) => {
    signal.addEventListener("abort", () => events.destroy(signal.reason));
    return events;
  };
  const cleanup = await plugin.setup({
    location: { directory },
    options: {},
    session: { get, hook },
    tool: { hook },
    event: { subscribe },
  });
  const emit = (type, sessionID) => {
    events.write({ id: newId("evt"), type, data: { sessionID } });
    return tick();
  };
  events.write({ type: "config.updated" });
  return {
    async prompt({ session: sessionID, text }) {
      const event = { sessionID, messageID: newId("msg"), prompt: { text }, delivery: "steer" };
      await hooks.prompt(event);
      sessions.get(sessionID).messages.push(new Message(event.messageID, event.prompt.text));
      return [{ type: "text", text: event.prompt.text }];
    },
    async request({ session: sessionID, kind }) {
      const system = [{ type: "text", text: kind === "title" ? TITLE_SYSTEM : SYSTEM }];
      const event = { sessionID, model: {}, system, messages: [...sessions.get(sessionID).messages], options: {} };
      await hooks[kind]?.(event);
      assert.ok(event.messages.every((message) => message instanceof Message));
      const texts = (parts) => parts.filter((part) => part.type === "text").map((part) => part.text);
      return { system: texts(event.system), messages: event.messages.map((message) => texts(message.content)) };
    },
    async tool({ session: sessionID, tool, input, output, outcome }) {
      const result = { output, content: [{ type: "text", text: output }] };
      const event = { tool, sessionID, id: newId("call"), input, ...(outcome ?? { status: "completed", result }) };
      await hooks["execute.after"](event);
      return event.error?.message ?? event.result.content.map((block) => block.text).join("\n\n");
    },
    compacted: ({ session }) => emit("session.compaction.ended", session),
    idle: ({ session, event }) => emit(event ?? "session.execution.succeeded", session),
    async unload() {
      await cleanup();
      assert.ok(events.destroyed);
    },
  };
}

const steps = {
  ...(await (version === "1" ? version1() : version2())),
  create: ({ session, ...fields }) => void sessions.set(session, { messages: [], ...fields }),
  // As `opencode run` does.
  async finish(fields) {
    await steps.idle(fields);
    await steps.unload();
    process.exit(0);
  },
};
for await (const line of createInterface({ input: process.stdin })) {
  const [step, fields] = JSON.parse(line);
  console.log(JSON.stringify((await steps[step](fields)) ?? null));
}
