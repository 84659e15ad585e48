"""The official Python SDK as the client."""

import asyncio
import json

import pytest
from harness import AGENT, BIN, MODERN, PATIENCE, contents
from mcp import Client, StdioServerParameters


@pytest.mark.parametrize(("mode", "revision"), [("legacy", "2025-11-25"), ("auto", MODERN)])
def test_the_sdk_stores_and_recalls(store, mode, revision):
    server = StdioServerParameters(command=str(BIN / "remora-mcp"), env=store.environment(), cwd=store.home)

    async def converse():
        async with Client(server, mode=mode, read_timeout_seconds=PATIENCE) as client:
            assert client.protocol_version == revision
            assert "recall" in client.instructions
            assert {"store", "recall"} <= {tool.name for tool in (await client.list_tools()).tools}

            stored = await client.call_tool("store", {"agent_id": AGENT, "content": "Releases ship on Tuesdays"})
            assert json.loads(stored.content[0].text)["result"] == "stored"
            recalled = await client.call_tool("recall", {"agent_id": AGENT, "query": "when do releases ship?"})
            assert contents(json.loads(recalled.content[0].text)["messages"]) == ["Releases ship on Tuesdays"]
            assert (await client.call_tool("recall", {"agent_id": AGENT})).is_error

            await client.call_tool("store", {"content": "Never edit vendor/", "kind": "rule"})
            [resource] = (await client.list_resources()).resources
            assert "Never edit vendor/" in (await client.read_resource(resource.uri)).contents[0].text
            [prompt] = (await client.list_prompts()).prompts
            assert "Never edit vendor/" in (await client.get_prompt(prompt.name)).messages[0].content.text

    asyncio.run(converse())
