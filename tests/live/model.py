"""A scripted model on loopback, which speaks each editor's protocol and keeps the requests that it gets."""

import itertools
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from harness import PATIENCE

SUMMARY = "Condensed history of this conversation."
COMPACTION_SIGNS = ["create a detailed summary", "CONTEXT CHECKPOINT COMPACTION", "The summary should include the"]
INJECTED = re.compile(r"<remora-memory>.*?</remora-memory>", re.DOTALL)


@dataclass
class Call:
    """A step in which the model uses a tool. Any other step is the text of a reply."""

    tool: str
    arguments: dict | str
    namespace: str | None = None


def flatten(value):
    """Every string in a JSON value, a line each."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return "\n".join(filter(None, map(flatten, value)))
    return value if isinstance(value, str) else ""


class Request:
    def __init__(self, body):
        self.body = body
        self.text = flatten(body)
        self.messages = body.get("messages") or body.get("input") or []
        self.injected = "\n".join(INJECTED.findall(self.text))

    @property
    def tools(self):
        """The names and descriptions of the tools on offer."""
        return flatten([self.body.get("tools"), *(m for m in self.messages if m.get("type") == "additional_tools")])

    @property
    def results(self):
        """What each tool returned, oldest first."""
        found = []
        for message in self.messages:
            if message.get("role") == "tool" or message.get("type", "").endswith("_call_output"):
                found.append(message)
            elif isinstance(message.get("content"), list):
                found += [block for block in message["content"] if block.get("type") == "tool_result"]
        return [flatten(result) for result in found]

    def asks(self, prompt):
        """Whether the model is being told this, as opposed to having said it or being reminded of it."""
        told = [m for m in self.messages if m.get("role") == "user" or m.get("type") == "agent_message"]
        return prompt in INJECTED.sub("", flatten(told))


@dataclass
class Script:
    """How the model answers one prompt: a step for each request. While `free` is clear, it keeps the editor waiting."""

    prompt: str
    steps: tuple
    toolless: bool = False  # Its requests offer no tools, and so look like those for a title.
    requests: list = field(default_factory=list)
    free: threading.Event = field(default_factory=threading.Event)

    @property
    def finished(self):
        return len(self.requests) >= len(self.steps)


def messages_stream(step, number):
    """Anthropic's Messages."""
    tokens = {"input_tokens": 10, "output_tokens": 10}
    opening = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "scripted", "usage": tokens}
    yield "message_start", {"message": opening | {"content": []}}
    if isinstance(step, Call):
        empty = {"type": "tool_use", "id": f"toolu_{number}", "name": step.tool, "input": {}}
        filling = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
    else:
        empty = {"type": "text", "text": ""}
        filling = {"type": "text_delta", "text": step}
    yield "content_block_start", {"index": 0, "content_block": empty}
    yield "content_block_delta", {"index": 0, "delta": filling}
    yield "content_block_stop", {"index": 0}
    reason = "tool_use" if isinstance(step, Call) else "end_turn"
    yield "message_delta", {"delta": {"stop_reason": reason}, "usage": tokens}
    yield "message_stop", {}


def responses_stream(step, number):
    """OpenAI's Responses."""
    response = {"id": f"resp_{number}"}
    yield "response.created", {"response": response}
    if isinstance(step, Call):
        output = {"call_id": f"call_{number}", "name": step.tool, "namespace": step.namespace}
        if isinstance(step.arguments, str):
            output |= {"type": "custom_tool_call", "input": step.arguments}
        else:
            output |= {"type": "function_call", "arguments": json.dumps(step.arguments)}
    else:
        output = {"type": "message", "id": f"msg_{number}", "role": "assistant"}
        output["content"] = [{"type": "output_text", "text": step}]
    yield "response.output_item.done", {"item": output}
    yield "response.completed", {"response": response}


def completions_stream(step, number):
    """OpenAI's Chat Completions, whose events have no names."""
    if isinstance(step, Call):
        function = {"name": step.tool, "arguments": json.dumps(step.arguments)}
        said = {"tool_calls": [{"index": 0, "id": f"call_{number}", "type": "function", "function": function}]}
    else:
        said = {"content": step}
    reason = "tool_calls" if isinstance(step, Call) else "stop"
    choice = {"index": 0, "delta": {"role": "assistant", **said}, "finish_reason": reason}
    yield (
        None,
        {"id": f"chatcmpl-{number}", "object": "chat.completion.chunk", "model": "scripted", "choices": [choice]},
    )


STREAMS = {
    "/v1/messages": messages_stream,
    "/v1/responses": responses_stream,
    "/v1/chat/completions": completions_stream,
}


class Endpoint(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        stream = STREAMS.get(self.path.partition("?")[0])
        if not stream:
            self.send_error(404)
            return
        step, number = self.server.next_step(Request(json.loads(body)))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for name, fields in stream(step, number):
            heading, data = (f"event: {name}\n", {"type": name, **fields}) if name else ("", fields)
            self.wfile.write(f"{heading}data: {json.dumps(data)}\n\n".encode())

    def log_message(self, *arguments):
        pass


class Model(ThreadingHTTPServer):
    """Every request is also written to `record`, a line each, for whoever looks into a failure."""

    def __init__(self, record):
        super().__init__(("127.0.0.1", 0), Endpoint)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.compactions = 0
        self._record = record
        self._scripts = []
        self._numbers = itertools.count(1)
        self._lock = threading.Lock()
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def expect(self, prompt, *steps, held=False, toolless=False):
        """Of several scripts that fit a request, the newest unfinished one answers."""
        script = Script(prompt, steps, toolless)
        if not held:
            script.free.set()
        self._scripts.insert(0, script)
        return script

    def next_step(self, request):
        with self._lock:
            with self._record.open("a") as record:
                record.write(json.dumps(request.body) + "\n")
            number = next(self._numbers)
            script = next((s for s in self._scripts if not s.finished and request.asks(s.prompt)), None)
            if not (script and script.toolless) and (chore := self._chore(request)):
                return chore, number
            if not script:
                return "Nothing to add.", number
            step = script.steps[len(script.requests)]
            script.requests.append(request)
        script.free.wait(PATIENCE)
        return step, number

    def _chore(self, request):
        """The answer to a request that the editor makes on its own account, for a summary or a title."""
        ending = flatten(request.messages[-2:])
        if any(sign in ending for sign in COMPACTION_SIGNS):
            self.compactions += 1
            return f"<summary>{SUMMARY}</summary>"
        if "single-line task title" in ending or not request.tools:
            return json.dumps({"title": "Bakery work"})
        return None

    def close(self):
        for script in self._scripts:
            script.free.set()
        self.shutdown()
        self.server_close()
