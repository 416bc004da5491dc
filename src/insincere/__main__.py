"""The entry of the kernel. The bundle defines SETTINGS and SOURCE_HASH before it runs this."""

from insincere.cli import main

if __name__ == "__main__":
    main(globals().get("SETTINGS", {}), globals().get("SOURCE_HASH", "unbundled"))
