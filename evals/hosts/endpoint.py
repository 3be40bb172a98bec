"""A model endpoint on loopback that plays a script, in the wire formats of Anthropic, OpenAI and Google."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Endpoint(ThreadingHTTPServer):
    """Each move is ("say", text), ("shell", line) or ("cycle", arguments). `heard` holds the request before each."""

    def __init__(self, moves):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.moves, self.heard = list(moves), []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def next_move(self, request):
        # Hosts also ask for titles and the like, without tools.
        if not request.get("tools"):
            return "say", "{}"
        self.heard.append(json.dumps(request))
        kind, content = self.moves.pop(0) if self.moves else ("say", "Done.")
        if kind == "cycle" and content["action"] != "start":
            content = content | {"sessionId": re.findall(r"\bt[0-9a-f]{14}\b", self.heard[-1])[-1]}
        return kind, content


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        speak = next((speak for end, speak in _FORMATS.items() if path.endswith(end)), None)
        if speak is None:
            self.send_error(404)
            return
        kind, content = self.server.next_move(request)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in speak(kind, content, f"call_{len(self.server.heard)}"):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *arguments):
        pass


def _anthropic(kind, content, call):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{call}", "type": "message", "role": "assistant", "model": "scripted", "content": []}
    yield {"type": "message_start", "message": message | {"usage": usage}}
    if kind == "say":
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": content}
    else:
        name, sent = ("Bash", {"command": content}) if kind == "shell" else ("mcp__think-cycle__think_cycle", content)
        block = {"type": "tool_use", "id": call, "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(sent)}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {
        "type": "message_delta",
        "delta": {"stop_reason": "end_turn" if kind == "say" else "tool_use"},
        "usage": usage,
    }
    yield {"type": "message_stop"}


def _openai(kind, content, call):
    if kind == "say":
        item = {
            "type": "message",
            "role": "assistant",
            "id": call,
            "content": [{"type": "output_text", "text": content}],
        }
    elif kind == "shell":
        item = {"type": "function_call", "name": "exec_command", "arguments": json.dumps({"cmd": content})}
    else:
        item = {"type": "function_call", "namespace": "mcp__think_cycle", "name": "think_cycle"}
        item["arguments"] = json.dumps(content)
    yield {"type": "response.created", "response": {"id": call}}
    yield {"type": "response.output_item.done", "item": item | {"call_id": call}}
    yield {"type": "response.completed", "response": {"id": call}}


def _google(kind, content, call):
    if kind == "say":
        part = {"text": content}
    elif kind == "shell":
        part = {"functionCall": {"name": "run_shell_command", "args": {"command": content}}}
    else:
        part = {"functionCall": {"name": "mcp_think-cycle_think_cycle", "args": content}}
    yield {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}


_FORMATS = {"/messages": _anthropic, "/responses": _openai, ":streamGenerateContent": _google}
