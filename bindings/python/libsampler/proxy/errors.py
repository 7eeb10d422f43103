"""The proxy's own errors, in OpenAI's shape, which clients show to their users."""

from aiohttp import web

from .chunks import Json


def error_body(message: str, code: str, status: int) -> Json:
    kind = "invalid_request_error" if status < 500 else "server_error"
    return {"error": {"message": f"libsampler proxy: {message}", "type": kind, "code": code}}


def error_response(message: str, code: str, status: int) -> web.Response:
    return web.json_response(error_body(message, code, status), status=status)
