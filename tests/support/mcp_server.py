"""An MCP server on standard input and output whose tools have long descriptions. Its argument is their number."""

import json
import sys

TOKENS_A_TOOL = 800


def mcp_row(name, tools):
    """A patch row that connects DSH to this server."""
    config = {"transport": "stdio", "serverName": name, "command": sys.executable, "args": [__file__, str(tools)]}
    return {"insert": [{"id": f"mcp-{name}", "name": "@deepseek-ai/dsh-mcp-client", "config": config}]}


def _result_of(request, count):
    if request["method"] == "initialize":
        version = request["params"]["protocolVersion"]
        return {"protocolVersion": version, "capabilities": {"tools": {}}, "serverInfo": {"name": "x", "version": "1"}}
    if request["method"] == "tools/list":
        tool = {"description": "and " * TOKENS_A_TOOL, "inputSchema": {"type": "object"}}
        return {"tools": [{"name": f"tool_{number}", **tool} for number in range(count)]}
    return None


if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            result = _result_of(request, int(sys.argv[1]))
            reply = {"result": result} if result else {"error": {"code": -32601, "message": "Method not found"}}
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
