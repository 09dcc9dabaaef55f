"""Prints a plan of the working directory as JSON. Run it under `unshare -rn`, with tofu's path.

The google provider requests the user's identity, and retries for minutes without a response. So
it uses a proxy on the namespace's loopback device, which rejects every request immediately.
"""

import fcntl
import http.server
import os
import socket
import struct
import subprocess
import sys
import threading

SIOCSIFFLAGS, IFF_UP = 0x8914, 1

fcntl.ioctl(socket.socket(), SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
proxy = http.server.HTTPServer(("127.0.0.1", 0), http.server.BaseHTTPRequestHandler)
threading.Thread(target=proxy.serve_forever, daemon=True).start()
os.environ["HTTPS_PROXY"] = f"http://127.0.0.1:{proxy.server_port}"

tofu = sys.argv[1]
subprocess.run([tofu, "plan", "-out", "plan"], check=True, stdout=sys.stderr, timeout=300)
subprocess.run([tofu, "show", "-json", "plan"], check=True)
