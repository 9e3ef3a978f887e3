"""Sends a store signed requests with wrk, to find what it can serve with no server in the way."""

import hashlib
import hmac
import re
import time
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote, urlencode, urlsplit

from bench.lakes import BucketLake
from bench.processes import BenchmarkError, output_of

_CONNECTIONS = 128
_SECONDS = 5
_SCRIPT = """
local requests, sent = {}, 0
function init(args)
  local body = wrk.method == "PUT" and string.rep("x", 1000) or nil
  for path in io.lines(args[1]) do
    requests[#requests + 1] = wrk.format(nil, path, nil, body)
  end
end
function request()
  sent = sent + 1
  return requests[sent % #requests + 1]
end
"""


def requests_a_second(lake: BucketLake, method: str, keys: Iterable[str], folder: Path) -> float:
    """Through the delay. A GET reads a file's last kilobyte, and a PUT writes a kilobyte."""
    script, paths = folder / "requests.lua", folder / "paths"
    script.write_text(f'wrk.method = "{method}"{_SCRIPT}')
    paths.write_text("".join(_presigned(lake, method, key) + "\n" for key in keys))
    command = ["wrk", "-t1", f"-c{_CONNECTIONS}", f"-d{_SECONDS}s", "--timeout=30s", f"-s{script}"]
    if method == "GET":
        command.append("-HRange: bytes=-1000")
    report = output_of([*command, str(lake.storage["endpoint"]), "--", str(paths)])
    rate = re.search(r"Requests/sec:\s+([\d.]+)", report)
    if not rate or "Non-2xx" in report or "Socket errors" in report:
        raise BenchmarkError(f"the store failed requests:\n{report}")
    return float(rate[1])


def _presigned(lake: BucketLake, method: str, key: str) -> str:
    """A path and query, by AWS's Signature Version 4."""
    now = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
    scope = f"{now[:8]}/{lake.storage['region']}/s3/aws4_request"
    path = quote(f"/{lake.bucket}/{key}")
    query = urlencode(
        {
            "X-Amz-Algorithm": "AWS4-HMAC-SHA256",
            "X-Amz-Credential": f"{lake.storage['access-key-id']}/{scope}",
            "X-Amz-Date": now,
            "X-Amz-Expires": 3600,
            "X-Amz-SignedHeaders": "host",
        }
    )
    host = urlsplit(str(lake.storage["endpoint"])).netloc
    request = f"{method}\n{path}\n{query}\nhost:{host}\n\nhost\nUNSIGNED-PAYLOAD"
    text = f"AWS4-HMAC-SHA256\n{now}\n{scope}\n{hashlib.sha256(request.encode()).hexdigest()}"
    signature = f"AWS4{lake.storage['secret-access-key']}".encode()
    for part in [*scope.split("/"), text]:
        signature = hmac.digest(signature, part.encode(), "sha256")
    return f"{path}?{query}&X-Amz-Signature={signature.hex()}"
