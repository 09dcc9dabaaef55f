"""Runs the real gcloud on each argument list, against a mock GKE server on the loopback device.

Prints, for each, the NodePool that gcloud sent or false if it failed. Run it in a network
namespace of its own: gcloud.py <COMMANDS.json
"""

import contextlib
import fcntl
import glob
import http.server
import json
import os
import socket
import struct
import sys
import tempfile
import threading

requests = []


class MockGkeHandler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.do_GET()

    def do_GET(self):
        body = b'{"name": "operation", "status": "DONE", "zone": "us-central1"}'
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def start_server():
    set_interface_flags, interface_up = 0x8914, 1
    fcntl.ioctl(socket.socket(), set_interface_flags, struct.pack("16sH22x", b"lo", interface_up))
    server = http.server.HTTPServer(("127.0.0.1", 0), MockGkeHandler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}/"


def load_gcloud(config_directory):
    """One instance runs all the commands, since it takes seconds to start."""
    os.environ.update(
        CLOUDSDK_CONFIG=config_directory,
        CLOUDSDK_API_ENDPOINT_OVERRIDES_CONTAINER=start_server(),
        CLOUDSDK_AUTH_DISABLE_CREDENTIALS="true",
        CLOUDSDK_CORE_CHECK_GCE_METADATA="false",
        CLOUDSDK_CORE_PROJECT="example-project",
        CLOUDSDK_CORE_DISABLE_PROMPTS="true",
        CLOUDSDK_CORE_DISABLE_USAGE_REPORTING="true",
        CLOUDSDK_COMPONENT_MANAGER_DISABLE_UPDATE_CHECK="true",
    )
    (library,) = glob.glob(f"{sys.prefix}/share/google-cloud-sdk*/lib")
    sys.path[:0] = [library, f"{library}/third_party"]
    from googlecloudsdk import gcloud_main

    return gcloud_main.CreateCLI([])


def run_command(gcloud, arguments):
    requests.clear()
    with contextlib.suppress(SystemExit):
        gcloud.Execute([*arguments, "--async", "--format=none"])
    return requests[0]["nodePool"] if requests else False


with tempfile.TemporaryDirectory() as directory:
    cli = load_gcloud(directory)
    json.dump([run_command(cli, arguments) for arguments in json.load(sys.stdin)], sys.stdout)
