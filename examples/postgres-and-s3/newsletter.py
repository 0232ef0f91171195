"""Erases people from a mailing list in SQLite. Run with: SECRET=... PORT=... python3 newsletter.py FILE"""

import base64, hmac, json, os, sqlite3, sys, time
from http.server import BaseHTTPRequestHandler, HTTPServer

KEY = base64.b64decode(os.environ["SECRET"].removeprefix("whsec_"))
database = sqlite3.connect(sys.argv[1])
database.execute("PRAGMA secure_delete = ON")


def is_signed(headers, body):
    sent = headers.get("webhook-timestamp", "")
    digest = hmac.digest(KEY, f"{headers.get('webhook-id')}.{sent}.".encode() + body, "sha256")
    given = headers.get("webhook-signature", "").encode().split()
    matches = any(hmac.compare_digest(each, b"v1," + base64.b64encode(digest)) for each in given)
    return matches and abs(time.time() - int(sent)) <= 300


class Receiver(BaseHTTPRequestHandler):
    timeout = 10

    def do_POST(self):
        length = int(self.headers.get("content-length", 0))
        body = self.rfile.read(length) if 0 < length <= 2**20 else b""
        if not is_signed(self.headers, body):
            return self.send_error(401)
        event = json.loads(body)
        if event["type"] != "forgetgate.purge" or event["data"]["format"] != 1:
            return self.send_error(400)
        people = [person.get("identifiers") for person in event["data"]["people"]]
        if not all(people):  # Never acknowledge someone whom the list cannot find.
            return self.send_error(422)
        with database:
            emails = [(email,) for identifiers in people for email in identifiers]
            deleted = database.executemany("DELETE FROM subscribers WHERE email = ? COLLATE NOCASE", emails)
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"count": deleted.rowcount}).encode())


server = HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Receiver)
print("Listening.", flush=True)
server.serve_forever()
