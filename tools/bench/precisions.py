"""Which runtimes are worth timing in a precision other than float32 on this CPU."""

import json
import subprocess
from dataclasses import dataclass

from workers import BFLOAT16, FLOAT32, OURS, PEER_WORKER, variant

OUR_BFLOAT16 = variant(OURS, BFLOAT16)
PEER_BFLOAT16 = variant("OpenVINO", BFLOAT16)


@dataclass
class Precisions:
    has_bfloat16: bool
    # What each peer computes in when it is told nothing.
    defaults: dict[str, str]

    @staticmethod
    def of(peers: list[str]) -> "Precisions":
        reply = json.loads(subprocess.check_output(PEER_WORKER))
        return Precisions(reply["has_bfloat16"], {peer: reply["defaults"][peer] for peer in peers})

    def at_defaults(self) -> list[str]:
        return [variant(peer, precision) for peer, precision in self.defaults.items()]

    def narrow_defaults(self) -> list[str]:
        return [variant(peer, own) for peer, own in self.defaults.items() if own != FLOAT32]

    def variants(self, kind: str) -> list[str]:
        """Each is named once, so a default that is bfloat16 serves both comparisons."""
        names = self.narrow_defaults()
        if self.has_bfloat16 and kind != "quantised":
            names += [OUR_BFLOAT16, *([PEER_BFLOAT16] if "OpenVINO" in self.defaults else [])]
        return list(dict.fromkeys(names))
