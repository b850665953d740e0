from contextlib import contextmanager

import dataset


@contextmanager
def transaction():
    with dataset.connect() as connection:
        yield Transaction(connection)


class Transaction:
    def __init__(self, connection) -> None:
        self.connection = connection

    def insert(self, table: str, **row: int) -> None:
        self.connection[table].insert(row)
