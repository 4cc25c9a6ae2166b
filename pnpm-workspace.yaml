packages:
  - packages/*
  - scripts
  - test
  - test/libp2p2

# Every native part ships prebuilt, and the root's `prepare` would start the install again.
ignoreScripts: true
confirmModulesPurge: false
updateNotifier: false

# TypeScript 7 has no JavaScript interface, and dependency-cruiser parses through that.
packageExtensions:
  dependency-cruiser:
    dependencies:
      typescript: ^5.9.3

# Each patch adds an option or a type and changes no default. The build bundles the patched code into dist/.
# Change one with `pnpm patch NAME` and `pnpm patch-commit`, and drop it once a release offers the same.
patchedDependencies:
  # Yamux answers every frame with a window update, which doubles the packets of an exchange of small messages:
  # the patch adds `minWindowUpdate`. It also makes a stream's `maxStreamWindowSize` public, so that a download
  # can size its window by the round trip. Tested in packages/daemon/src/network/transport.test.ts.
  "@chainsafe/libp2p-yamux@8.0.1": patches/@chainsafe__libp2p-yamux@8.0.1.patch
  # libp2p writes a frame's length, body and tag to the socket one by one, and each write wakes the peer: the patch
  # adds `corkWrites`, and declares `highWaterMark`. Tested in the same file.
  "@libp2p/tcp@11.0.30": patches/@libp2p__tcp@11.0.30.patch
  # libp2p reserves only at relays that are configured at the start or that it discovers, but ours are members that
  # announce it later. The patch only declares the type of the transport's `reservationStore`.
  "@libp2p/circuit-relay-v2@4.2.13": patches/@libp2p__circuit-relay-v2@4.2.13.patch
