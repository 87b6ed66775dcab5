"""A scripted model server on loopback, which speaks the APIs of Anthropic, OpenAI and Google.
It is also an npm registry with one package, `tidy`, whose program trims the lines of a file.

Usage: model.py SCRIPT.json REQUESTS.jsonl. It prints its port, and answers each request with the script's next step.
The last step repeats. Every answer counts 100 tokens in and 20 out.

    {"write": PATH, "text": TEXT}     edit a file with the CLI's own tool
    {"read": PATH}                    read one
    {"run": COMMAND}                  run a shell command
    {"tool": NAME, "with": OBJECT}    call a tool of `rota mcp`
    {"call": NAME, "with": OBJECT}    call one of Gemini's own tools
    {"result": OBJECT}                give the typed result
    {"say": TEXT}                     end with plain words
    {"status": CODE, "headers": {}, "body": {}}
    {"events": [OBJECT]}              send exactly this stream
    {"hang": true}
"""

import io
import json
import re
import sys
import tarfile
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

LIFETIME_SECONDS = 300


def anthropic(step, request):
    if "write" in step:
        call = "Write", {"file_path": step["write"], "content": step["text"]}
    elif "read" in step:
        call = "Read", {"file_path": step["read"]}
    elif "run" in step:
        call = "Bash", {"command": step["run"]}
    elif "tool" in step:
        call = f"mcp__rota__{step['tool']}", step["with"]
    else:
        call = ("StructuredOutput", step["result"]) if "result" in step else None
    if call:
        block = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step["say"]}
    usage = {"input_tokens": 100, "output_tokens": 20}
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "content": [], "usage": usage}
    return [
        {"type": "message_start", "message": {**message, "model": request["model"]}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def openai(step, _request):
    command = step.get("run")
    if "write" in step:
        lines = "".join(f"+{line}\n" for line in step["text"].splitlines())
        command = f"apply_patch <<'END'\n*** Begin Patch\n*** Add File: {step['write']}\n{lines}*** End Patch\nEND"
    elif "read" in step:
        command = f"cat {step['read']}"
    if command:
        arguments = json.dumps({"cmd": command, "login": False})
        item = {"type": "function_call", "call_id": uuid.uuid4().hex, "name": "exec_command", "arguments": arguments}
    elif "tool" in step:
        call = {"namespace": "mcp__rota", "name": step["tool"], "arguments": json.dumps(step["with"])}
        item = {"type": "function_call", "call_id": uuid.uuid4().hex, **call}
    else:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": words(step)}]}
    usage = {"input_tokens": 100, "output_tokens": 20, "total_tokens": 120}
    return [
        {"type": "response.created", "response": {"id": "resp"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "resp", "usage": usage}},
    ]


def google(step, _request):
    if "write" in step:
        part = {"functionCall": {"name": "write_file", "args": {"file_path": step["write"], "content": step["text"]}}}
    elif "read" in step:
        part = {"functionCall": {"name": "read_file", "args": {"file_path": step["read"]}}}
    elif "run" in step:
        part = {"functionCall": {"name": "run_shell_command", "args": {"command": step["run"]}}}
    elif "tool" in step:
        part = {"functionCall": {"name": f"mcp_rota_{step['tool']}", "args": step["with"]}}
    elif "call" in step:
        part = {"functionCall": {"name": step["call"], "args": step["with"]}}
    else:
        part = {"text": words(step)}
    usage = {"promptTokenCount": 100, "candidatesTokenCount": 20, "totalTokenCount": 120}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return [{"candidates": [candidate], "usageMetadata": usage}]


def chat(step, request):
    """Each agent that speaks this API has its own names for its tools, and for their arguments."""
    tools = {tool["function"]["name"]: tool["function"]["parameters"] for tool in request["tools"]}

    def call(names, values):
        name = next(name for name in names if name in tools)
        arguments = {key: value for key, value in values.items() if key in tools[name]["properties"]}
        function = {"name": name, "arguments": json.dumps(arguments)}
        return {"tool_calls": [{"index": 0, "id": uuid.uuid4().hex, "type": "function", "function": function}]}

    def paths(path):
        workspace = re.search(r'Your workspace is \\"(.+?)\\"', json.dumps(request["messages"]))
        return dict.fromkeys(["filePath", "file_path", "path"], str(Path(workspace[1], path)))

    if "write" in step:
        texts = {"content": step["text"], "file_text": step["text"]}
        delta = call(["write", "write_file", "create"], paths(step["write"]) | texts)
    elif "read" in step:
        delta = call(["read", "read_file", "view"], paths(step["read"]))
    elif "run" in step:
        delta = call(["bash", "run_shell_command"], {"command": step["run"], "description": "Run it."})
    else:
        delta = {"content": words(step)}
    return chat_chunks(delta)


def chat_chunks(delta):
    chunk = {"id": uuid.uuid4().hex, "object": "chat.completion.chunk", "created": 0, "model": "scripted"}
    end = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if "tool_calls" in delta else "stop"}
    usage = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120}
    return [
        chunk | {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]},
        chunk | {"choices": [end], "usage": usage},
    ]


def words(step):
    return json.dumps(step["result"]) if "result" in step else step["say"]


APIS = {
    "/v1/messages": anthropic,
    "/v1/responses": openai,
    "/v1/chat/completions": chat,
    ":streamGenerateContent": google,
}


TIDY = {
    "package.json": json.dumps({"name": "tidy", "version": "1.0.0", "bin": {"tidy": "tidy.js"}}),
    "tidy.js": "#!/usr/bin/env node\nconst fs = require('fs'), file = process.argv[2];\n"
    "fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace(/ +$/gm, ''));\n",
}


def tarball(files):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        for name, text in files.items():
            entry = tarfile.TarInfo(f"package/{name}")
            entry.size = len(text)
            tar.addfile(entry, io.BytesIO(text.encode()))
    return archive.getvalue().decode()


class Model(BaseHTTPRequestHandler):
    steps = json.loads(Path(sys.argv[1]).read_text())

    def do_GET(self):
        if self.path == "/npm/tidy":
            dist = {"tarball": f"http://{self.headers['host']}/npm/tidy/-/tidy-1.0.0.tgz"}
            versions = {"1.0.0": json.loads(TIDY["package.json"]) | {"dist": dist}}
            package = {"name": "tidy", "dist-tags": {"latest": "1.0.0"}, "versions": versions}
            return self.answer(200, "application/json", json.dumps(package))
        if self.path == "/npm/tidy/-/tidy-1.0.0.tgz":
            return self.answer(200, "application/octet-stream", tarball(TIDY))
        self.answer(404, "application/json", "{}")

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        api = next((api for end, api in APIS.items() if self.path.split("?")[0].endswith(end)), None)
        if not api:
            return self.answer(404, "application/json", "{}")
        # A request with no tools asks for a title or the like, and takes no step.
        if api is chat and not request.get("tools"):
            return self.stream(chat_chunks({"content": "Untitled"}))
        with open(sys.argv[2], "a") as requests:
            print(json.dumps(request), file=requests)
        step = self.steps.pop(0) if len(self.steps) > 1 else self.steps[0]
        if "hang" in step:
            return time.sleep(LIFETIME_SECONDS)
        if "events" in step:
            return self.stream(step["events"])
        if "status" in step:
            return self.answer(step["status"], "application/json", json.dumps(step["body"]), step.get("headers"))
        self.stream(api(step, request))

    def stream(self, events):
        names = [(f"event: {event['type']}\n" if "type" in event else "", event) for event in events]
        self.answer(200, "text/event-stream", "".join(f"{name}data: {json.dumps(event)}\n\n" for name, event in names))

    def log_message(self, *_):
        """Requests are in REQUESTS.jsonl."""

    def answer(self, status, content_type, body, headers=None):
        self.send_response(status)
        for name, value in {"content-type": content_type, "content-length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body.encode())


server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
print(server.server_port, flush=True)
threading.Thread(target=server.serve_forever, daemon=True).start()
time.sleep(LIFETIME_SECONDS)
