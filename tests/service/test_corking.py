import socket

import httpx


def connect(server):
    url = httpx.URL(server.url)
    return socket.create_connection((url.host, url.port), timeout=60)


def test_pipelined_replies_all_arrive_before_the_connection_closes(shop):
    with connect(shop) as client:
        client.sendall(
            b"HEAD /health/live HTTP/1.1\r\nhost: localhost\r\n\r\n"
            b"GET /health/ready HTTP/1.1\r\nhost: localhost\r\nconnection: close\r\n\r\n"
        )
        replies = b"".join(iter(lambda: client.recv(4096), b""))
    assert replies.count(b"HTTP/1.1 200 OK") == 2
    assert replies.endswith(b'\r\n\r\n{"status":"ready"}')


def test_a_client_that_waits_to_send_its_body_is_told_to_go_on(shop):
    with connect(shop) as client:
        client.sendall(
            b"POST /v1/predict HTTP/1.1\r\nhost: localhost\r\nexpect: 100-continue\r\n"
            b"content-type: application/json\r\ncontent-length: 2\r\n\r\n"
        )
        assert client.recv(4096).startswith(b"HTTP/1.1 100 Continue")
        client.sendall(b"[]")
        assert client.recv(4096).endswith(b'{"predictions":[]}')


def test_a_large_file_arrives_whole(shop):
    reply = shop.http.get("/docs/static/swagger-ui-bundle.js").raise_for_status()
    assert len(reply.content) == int(reply.headers["content-length"]) > 1_000_000
