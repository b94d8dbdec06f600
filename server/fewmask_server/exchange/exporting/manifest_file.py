"""Writing an export's last file."""

import json
from typing import IO

from fewmask_server.exchange.exporting.archive import Archive
from fewmask_server.exchange.manifest import MANIFEST, ManifestHead


def write_manifest(archive: Archive, head: ManifestHead, images: IO[bytes]) -> None:
    """`images` is the inside of their list. The checksums tell a later export which files were edited."""
    opening = head.model_dump_json(indent=1).removesuffix("\n}") + ',\n "images": [\n'
    checksums = json.dumps(archive.checksums(), indent=0)
    archive.join(MANIFEST, [opening, images, f'\n],\n "files": {checksums}}}\n'])
