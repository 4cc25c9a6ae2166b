packages:
  - packages/*
  - test
  - test/libp2p2

# Every native part ships prebuilt, and the root's `prepare` would start the install again.
ignoreScripts: true
confirmModulesPurge: false
updateNotifier: false
