packages:
  - packages/*
  - test

# Every native part ships prebuilt, and the root's `prepare` would start the install again.
ignoreScripts: true
confirmModulesPurge: false
updateNotifier: false
