"""A server of OpenAI's API on loopback, which refuses what Ollama and OpenAI refuse."""

import json
from http.server import BaseHTTPRequestHandler

KEY = "made-up/key-4411"


def completion(**message):
    return 200, {"choices": [{"index": 0, "message": {"role": "assistant", **message}}]}


class Completions(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.asked.append(request["messages"])
        status, body = self.reply_to(request)
        self.send_response(status)
        self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write(json.dumps(body).replace("/", "\\/").encode())

    def reply_to(self, request):
        if self.path != "/v1/chat/completions" or self.headers["Content-Type"] != "application/json":
            return 404, "404 page not found"
        if (given := self.headers["Authorization"]) != self.server.authorization:
            return 401, {"error": {"message": f"Incorrect API key provided: {str(given)[:14]}***"}}
        if request["model"] != self.server.model:
            return 404, {"error": {"message": f"model '{request['model']}' not found"}}
        return self.server.script.pop(0) if self.server.script else completion(content="Paris")

    def log_message(self, *arguments):
        pass
