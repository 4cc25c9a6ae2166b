packages:
  - packages/*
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
