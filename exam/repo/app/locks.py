from app import db, modem


def unlock(rider_id: int, bicycle_id: int) -> None:
    """Starts a ride, charges the starting fee and opens the lock."""
    with db.transaction() as tx:
        tx.insert("rides", rider_id=rider_id, bicycle_id=bicycle_id)
        tx.insert("charges", rider_id=rider_id, cents=100)
    modem.send(bicycle_id, "open")
