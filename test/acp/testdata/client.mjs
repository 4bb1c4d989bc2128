// A client on the protocol's official TypeScript library. It has one unsaved buffer, allows
// all that it is asked, and prints what it was told. Its arguments: agentd, a path, a text.
import { spawn } from "node:child_process";
import { Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk";

const [program, path, text] = process.argv.slice(2);
const buffers = new Map([[path, text]]);
const child = spawn(program, ["acp"], { stdio: ["pipe", "pipe", "inherit"] });
const { agent, client } = acp.methods;
const print = (...words) => console.log(words.filter(Boolean).join(" "));

await acp
  .client({ name: "test" })
  .onNotification(client.session.update, ({ params: { update } }) => {
    const diff = update.sessionUpdate === "tool_call_update" && update.content?.find((c) => c.type === "diff");
    print(update.sessionUpdate, update.title, update.status, update.content?.text, diff && JSON.stringify([diff.oldText, diff.newText]));
  })
  .onRequest(client.session.requestPermission, ({ params }) => {
    print("asked", params.toolCall.title);
    return { outcome: { outcome: "selected", optionId: params.options.find((o) => o.kind === "allow_once").optionId } };
  })
  .onRequest(client.fs.readTextFile, ({ params }) => {
    if (!buffers.has(params.path)) throw acp.RequestError.resourceNotFound(params.path);
    return { content: buffers.get(params.path) };
  })
  .onRequest(client.fs.writeTextFile, ({ params }) => {
    buffers.set(params.path, params.content);
    return {};
  })
  .connectWith(acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout)), async (to) => {
    const place = { cwd: process.cwd(), mcpServers: [] };
    const clientCapabilities = { fs: { readTextFile: true, writeTextFile: true }, auth: { terminal: true } };
    const { authMethods } = await to.request(agent.initialize, { protocolVersion: acp.PROTOCOL_VERSION, clientCapabilities });
    print("sign in:", authMethods[0].type, ...authMethods[0].args);
    const { sessionId } = await to.request(agent.session.new, place);
    await to.request(agent.session.setMode, { sessionId, modeId: "ask" });
    print((await to.request(agent.session.prompt, { sessionId, prompt: [{ type: "text", text: "fix it" }] })).stopReason);
    await to.request(agent.session.load, { sessionId, ...place });
    print("buffer", JSON.stringify(buffers.get(path)));
  });
child.stdin.end();
