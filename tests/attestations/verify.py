"""Has third-party in-toto and DSSE libraries verify what the program at the path given signs."""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import load_ssh_public_key
from google.protobuf.json_format import Parse
from in_toto_attestation.v1 import statement_pb2
from in_toto_attestation.v1.statement import Statement
from securesystemslib.dsse import Envelope
from securesystemslib.signer import SSlibKey

ROOT = Path(__file__).resolve().parents[2]
ADR = "docs/adr/0103-record-each-reminder-in-the-database.md"


def digests(attestation: Path) -> list[str]:
    """The SHA-256 of each subject, once the signature and the statement are found sound."""
    envelope = Envelope.from_dict(json.loads(attestation.read_bytes()))
    (keyid,) = envelope.signatures
    key = load_ssh_public_key(keyid.encode())
    assert isinstance(key, Ed25519PublicKey)
    envelope.verify([SSlibKey.from_crypto(key, keyid)], 1)
    assert envelope.payload_type == "application/vnd.in-toto+json"
    statement = Statement.copy_from_pb(Parse(envelope.payload, statement_pb2.Statement()))
    statement.validate()
    return [subject.digest["sha256"] for subject in statement.pb.subject if "sha256" in subject.digest]


def trial(program: Path, home: Path, text: bytes) -> None:
    repo = home / "repo"
    (repo / ADR).parent.mkdir(parents=True)
    (repo / ADR).write_bytes(text)
    (repo / "assize.toml").write_text('policy.min_assurance = "checks"\n')
    env = {"HOME": str(home), "PATH": os.environ["PATH"]}
    subprocess.run(["git", "init", "--quiet"], cwd=repo, env=env, check=True)
    for kind, args in [("record", ["review", ADR]), ("waiver", ["waive", ADR, "--by", "Team", "--why", "A trial"])]:
        run = subprocess.run([program, *args], cwd=repo, env=env, capture_output=True, check=False)
        (attestation,) = repo.glob(f".agents/critique/*-{kind}.json")
        assert hashlib.sha256((repo / ADR).read_bytes()).hexdigest() in digests(attestation), (kind, run)


if __name__ == "__main__":
    sound = (ROOT / "examples" / ADR).read_bytes()
    for variant in [sound, b"\xef\xbb\xbf" + sound.replace(b"\n", b"\r\n"), sound.decode().encode("utf-16")]:
        with tempfile.TemporaryDirectory() as scratch:
            trial(Path(sys.argv[1]).resolve(), Path(scratch), variant)
    for sample in (ROOT / "tests/samples/v3").glob("*/*.json"):
        assert bool(digests(sample)) == (sample.parent.name == "adr"), sample
    print("ok")
