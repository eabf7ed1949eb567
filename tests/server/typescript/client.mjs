// Lists and calls the tools with the official client, and prints what it saw as JSON.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const { url, headers, command, mode } = JSON.parse(process.argv[2]);
const transport = url
  ? new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } })
  : new StdioClientTransport({ command: command[0], args: command.slice(1), env: process.env });
const client = new Client({ name: "typescript", version: "1" }, { versionNegotiation: { mode } });

try {
  await client.connect(transport);
  const call = (name, given) => client.callTool({ name, arguments: given });
  const { tools } = await client.listTools();
  const { session_id } = (await call("create_session", {})).structuredContent;
  const read = await call("query_data", { session_id, sql: "SELECT sum(price) FROM items" });
  const write = await call("query_data", { session_id, sql: "DELETE FROM items" });
  console.log(JSON.stringify({ tools: tools.map((tool) => tool.name), read, write }));
} catch (error) {
  console.log(JSON.stringify({ status: error.status ?? error.data?.status, error: `${error}` }));
} finally {
  await client.close();
}
