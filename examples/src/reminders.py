"""The nightly reminder loop that the example ADRs are about."""

from collections.abc import Iterable
from dataclasses import dataclass
from smtplib import SMTP


@dataclass
class Loan:
    member_address: str
    title: str
    days_overdue: int


def send_reminder(relay: SMTP, loan: Loan) -> None:
    relay.sendmail("desk@library.example", loan.member_address, f"Subject: Overdue\n\nPlease return {loan.title}.")


def run_nightly(relay: SMTP, loans: Iterable[Loan]) -> None:
    for loan in loans:
        if loan.days_overdue == 1:
            send_reminder(relay, loan)
