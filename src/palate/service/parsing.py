"""Turning a request into what its handler asks for, as the handler's annotation declares it."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, get_args, get_type_hints
from urllib.parse import unquote_plus

from fastapi import params
from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic_core import from_json
from starlette.exceptions import HTTPException
from starlette.types import Receive, Scope

from palate.data.wording import printable
from palate.errors import InputError
from palate.service import limits
from palate.service.guard import Headers

Parser = Callable[[Scope, Receive, Headers], Awaitable[Any]]

_unquoted = partial(unquote_plus, errors="strict")


def parser_for(handler: Callable[..., Any]) -> Parser | None:
    """The parser of the handler's `asked`, if it has one."""
    declared = get_type_hints(handler, include_extras=True).get("asked")
    if declared is None:
        return None
    kind, *marks = get_args(declared) or [declared]
    if any(isinstance(mark, params.Query) for mark in marks):
        return _query_parser(kind)
    return _body if kind is bytes else _json_parser(TypeAdapter(declared))


def _query_parser(model: type[BaseModel]) -> Parser:
    check = TypeAdapter(model).validator.validate_python
    fields = model.model_json_schema()["properties"]
    lists = {name for name, schema in fields.items() if "'array'" in str(schema)}

    async def parse(scope: Scope, receive: Receive, headers: Headers) -> Any:
        given: dict[str, Any] = {}
        for name, _, value in _query_fields(scope["query_string"]):
            if name in lists:
                given.setdefault(name, []).append(value)
            elif given.setdefault(name, value) != value:
                raise InputError(f"{printable(name)}: give it once.")
        return _checked(check, given)

    return parse


def _query_fields(query: bytes) -> list[tuple[str, str, str]]:
    """Each field's name, equals sign and value. `parse_qsl` takes longer than a prediction."""
    try:
        text = query.decode()
        fields = [field.partition("=") for field in text.split("&") if field]
        if "%" in text or "+" in text:
            return [(_unquoted(name), sign, _unquoted(value)) for name, sign, value in fields]
    except UnicodeError:
        raise HTTPException(400, "The query is not UTF-8.") from None
    return fields


def _json_parser(adapter: TypeAdapter[Any]) -> Parser:
    async def parse(scope: Scope, receive: Receive, headers: Headers) -> Any:
        # A form on another site can post any text, but cannot give it this type.
        if not headers.get(b"content-type", b"").lower().startswith(b"application/json"):
            raise HTTPException(415, "Send JSON, with the header Content-Type: application/json.")
        body = await _body(scope, receive, headers)
        try:
            given = from_json(body, allow_inf_nan=False, cache_strings="keys")
        except ValueError as error:
            raise HTTPException(400, f"The body is not JSON: {error}.") from None
        return _checked(adapter.validator.validate_python, given)

    return parse


async def _body(scope: Scope, receive: Receive, headers: Headers) -> bytes:
    declared, body = int(headers.get(b"content-length", 0)), bytearray()
    while max(declared, len(body)) <= limits.BODY_BYTES:
        message = await receive()
        if message["type"] == "http.disconnect":
            raise HTTPException(400, "The body was cut off.")
        body += message["body"]
        if not message.get("more_body") and len(body) <= limits.BODY_BYTES:
            return bytes(body)
    raise HTTPException(413, f"A body is at most {limits.BODY_BYTES:,} bytes. Send it in parts.")


def _checked(check: Callable[[Any], Any], given: Any) -> Any:
    """What was given, or its first fault as one sentence that says where it is."""
    try:
        return check(given)
    except ValidationError as faults:
        fault = faults.errors(include_url=False, include_input=False, include_context=False)[0]
    steps = fault["loc"][isinstance(given, dict) and fault["loc"][:1] == (0,) :]
    where = "".join(f"[{s}]" if isinstance(s, int) else f".{printable(s)}" for s in steps)
    problem = fault["msg"].removeprefix("Value error, ").rstrip(".")
    raise InputError(f"{where.lstrip('.') or 'The body'}: {problem}.")
