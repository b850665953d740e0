import socket


def send(bicycle_id: int, command: str) -> None:
    with socket.create_connection(("localhost", 7000), timeout=5) as gateway:
        gateway.sendall(f"{bicycle_id} {command}\n".encode())
