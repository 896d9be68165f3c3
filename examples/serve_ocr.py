"""Serves OCR over HTTP with Ray Serve, from: pip install 'paddle-ops[ray]'

    serve run serve_ocr:build det=/models/det rec=/models/rec replicas=2
    curl --data-binary @scan.pdf http://127.0.0.1:8000/

The answer is a list with a record for each page, as `paddle-ops ocr --json` prints them.
A crafted PDF can take gigabytes to parse, so give a public service's nodes a memory limit.
"""

import asyncio
from typing import Any

from ray import serve
from starlette.requests import Request
from starlette.responses import JSONResponse

import paddle_ops

MOST_BYTES = 64 << 20


class OcrService:
    def __init__(self, models: dict[str, str], threads: int) -> None:
        self.ocr = paddle_ops.vision.Ocr(
            models["det"], models["rec"], models.get("cls"), models.get("dict"), threads=threads
        )

    def read(self, file: bytes) -> list[dict[str, Any]]:
        return [page.record for page in self.ocr(file)]

    async def __call__(self, request: Request) -> JSONResponse:
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > MOST_BYTES:
                return JSONResponse([{"error": f"the file is past {MOST_BYTES} bytes"}], 413)
        # The body goes in as bytes, so that no request can name a file of the server.
        records = await asyncio.to_thread(self.read, bytes(body))
        return JSONResponse(records, 422 if any("error" in each for each in records) else 200)


def build(arguments: dict[str, str]) -> Any:
    threads = int(arguments.get("threads", 1))
    deployment = serve.deployment(
        OcrService,
        num_replicas=int(arguments.get("replicas", 1)),
        max_ongoing_requests=1,
        ray_actor_options={"num_cpus": threads},
    )
    return deployment.bind(arguments, threads)
