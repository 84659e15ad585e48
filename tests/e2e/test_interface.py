"""What other programs rely on: the RPCs, the tools' arguments, the commands and the settings.

interface.txt lists it, one fact to a line, and a line once released is never taken out. To add the new facts, run
this test with REMORA_TEST_RECORD=1.
"""

import os
import re
from pathlib import Path

from google.protobuf import descriptor_pb2

RECORD = Path(__file__).with_name("interface.txt")
PROGRAMS = ["remora", "remora-index", "remora-mcp"]


def rpc_facts(methods):
    pending, seen = [], set()
    for method in methods:
        sides = [(method.client_streaming, method.input_type), (method.server_streaming, method.output_type)]
        yield f"rpc {method.full_name} " + " -> ".join("stream " * streams + kind.name for streams, kind in sides)
        pending += [method.input_type, method.output_type]
    while pending:
        if (message := pending.pop()).full_name in seen:
            continue
        seen.add(message.full_name)
        for field in message.fields:
            named = field.message_type or field.enum_type
            kind = named.name if named else descriptor_pb2.FieldDescriptorProto.Type.Name(field.type)[5:].lower()
            yield f"field {message.name}.{field.name} = {field.number} {'repeated ' * field.is_repeated}{kind}"
            if field.message_type:
                pending.append(field.message_type)
            elif field.enum_type:
                yield from (f"enum {named.name}.{value.name} = {value.number}" for value in named.values)


def schema_facts(path, schema):
    """What an object requires is one fact, so that asking for more breaks it."""
    bounds = "".join(f", {key} {schema[key]}" for key in ("minimum", "maximum") if key in schema)
    required = f", requires {' '.join(sorted(schema['required']))}" if schema.get("required") else ""
    yield f"tool {path} is {schema.get('type')}{bounds}{required}"
    yield from (f"tool {path} may be {choice}" for choice in schema.get("enum", []))
    for name, child in schema.get("properties", {}).items():
        yield from schema_facts(f"{path}.{name}", child)
    if "items" in schema:
        yield from schema_facts(f"{path}[]", schema["items"])


def command_facts(store):
    """From the manual pages, which are made from the parsers."""
    for program in PROGRAMS:
        page = store.run("--manual-page", program=program).stdout.replace("\\&", "").replace("\\-", "-")
        command = program
        for heading, names, value in re.findall(r"^\.SS (.*)|^\.TP\n\\fB(.*?)\\fR(.*)", page, re.MULTILINE):
            command = heading or command
            for name in names.split(","):
                yield f"command {command} {name}{' VALUE' * bool(value)}".strip()


def test_nothing_that_was_released_has_gone_or_changed(store, shim, rpc):
    facts = {*rpc_facts(rpc.methods.values()), *command_facts(store)}
    for tool in shim.request("tools/list")["result"]["tools"]:
        facts.update(schema_facts(tool["name"], tool["inputSchema"]))
    settings = re.findall(r"^\| `([A-Z_]+)`", store.run("reference", "settings").stdout, re.MULTILINE)
    facts.update(f"setting {name}" for name in settings)

    recorded = set(RECORD.read_text().splitlines())
    assert sorted(recorded - facts) == [], "these would break other people's programs"
    if os.environ.get("REMORA_TEST_RECORD"):
        RECORD.write_text("".join(f"{fact}\n" for fact in sorted(facts)))
    else:
        assert sorted(facts - recorded) == [], "these are new: record them"
