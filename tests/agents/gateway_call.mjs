// Usage: node gateway_call.mjs PORT METHOD PARAMS. For chat.send, waits for the end of the turn.
const [port, method, params] = process.argv.slice(2);
const socket = new WebSocket(`ws://127.0.0.1:${port}`);
const send = (id, method, params) => socket.send(JSON.stringify({ type: "req", id, method, params }));
const end = (status, frame) => process.stdout.write(JSON.stringify(frame), () => process.exit(status));

socket.onclose = () => process.exit(1);
socket.onmessage = ({ data }) => {
  const frame = JSON.parse(data);
  if (frame.event === "connect.challenge") {
    send("connect", "connect", {
      minProtocol: 3,
      maxProtocol: 4,
      client: { id: "cli", mode: "cli", version: "0.1.0", platform: "linux" },
      role: "operator",
      scopes: ["operator.read", "operator.write", "operator.admin"],
      auth: { token: "stand-in" },
    });
  } else if (frame.type === "res") {
    if (!frame.ok) end(1, frame);
    else if (frame.id === "connect") send("call", method, JSON.parse(params));
    else if (method !== "chat.send") end(0, frame.payload);
  } else if (frame.event === "chat" && frame.payload.runId === JSON.parse(params).idempotencyKey) {
    if (["final", "error"].includes(frame.payload.state)) end(+(frame.payload.state === "error"), frame);
  }
};
